//===- Polynomial.h - Sizes as formulas -------------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_DIALECT_POLYNOMIAL_H
#define QUANT_OPT_LIB_DIALECT_POLYNOMIAL_H

#include "mlir/IR/AffineMap.h"
#include "llvm/ADT/DynamicAPInt.h"

#include <map>

namespace mlir::qgraph {

/// Sums and products of integers and of the sizes of a run. Unlike an
/// `AffineExpr` it has one form, so equal formulas compare equal.
class Polynomial {
public:
  /// The numbers of the sizes that a term multiplies, in order.
  using Factors = SmallVector<unsigned, 2>;

  Polynomial(int64_t constant = 0)
      : Polynomial({}, llvm::DynamicAPInt(constant)) {}
  Polynomial(const Factors &factors, const llvm::DynamicAPInt &coefficient);
  // No moves: `SmallVector` may move an element onto itself, which would empty
  // the map.
  Polynomial(const Polynomial &) = default;
  Polynomial &operator=(const Polynomial &) = default;
  static Polynomial getSize(unsigned number) {
    return {{number}, llvm::DynamicAPInt(1)};
  }
  /// Nothing if it divides, or is not `isModest`.
  static std::optional<Polynomial> from(AffineExpr expression);

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const {
    return *this + other * -1;
  }
  bool operator==(const Polynomial &other) const = default;
  /// Nothing unless there is no remainder, whatever the sizes.
  std::optional<Polynomial> divide(const Polynomial &divisor) const;
  Polynomial substitute(ArrayRef<Polynomial> sizes) const;

  std::optional<int64_t> getConstant() const;
  bool isConstant() const { return getConstant().has_value(); }
  /// Whether it has few terms, of few factors, with coefficients of 64 bits.
  bool isModest() const;
  /// Whether it never falls as a size rises.
  bool isRising() const;
  const auto &getTerms() const { return terms; }

  AffineExpr toAffine(MLIRContext *context) const;
  /// "2 * seq + past"
  std::string format(ArrayRef<StringRef> names) const;

private:
  std::map<Factors, llvm::DynamicAPInt> terms;
};

using Sizes = SmallVector<Polynomial, 4>;

Polynomial multiplyAll(ArrayRef<Polynomial> factors);
/// Of a dense array.
Sizes getStrides(ArrayRef<Polynomial> sizes);

/// The results of `map`; nothing unless it has only symbols, sums and products.
std::optional<Sizes> readSizes(AffineMap map);
AffineMap toAffineMap(ArrayRef<Polynomial> sizes, size_t numSymbols,
                      MLIRContext *context);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_POLYNOMIAL_H
