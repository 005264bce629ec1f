//===- Polynomial.cpp - Sizes as formulas ---------------------------------===//

#include "Polynomial.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::qgraph;
using llvm::DynamicAPInt;

static bool fits64Bits(const DynamicAPInt &value) {
  return value >= llvm::minIntN(64) && value <= llvm::maxIntN(64);
}

Polynomial::Polynomial(const Factors &factors,
                       const DynamicAPInt &coefficient) {
  if (coefficient != 0)
    terms[factors] = coefficient;
}

std::optional<Polynomial> Polynomial::from(AffineExpr expression) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return constant.getValue();
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return getSize(symbol.getPosition());
  bool isSum = expression.getKind() == AffineExprKind::Add;
  if (!isSum && expression.getKind() != AffineExprKind::Mul)
    return std::nullopt;
  auto binary = cast<AffineBinaryOpExpr>(expression);
  std::optional<Polynomial> lhs = from(binary.getLHS());
  std::optional<Polynomial> rhs = from(binary.getRHS());
  if (!lhs || !rhs)
    return std::nullopt;
  Polynomial result = isSum ? *lhs + *rhs : *lhs * *rhs;
  return result.isModest() ? std::optional(result) : std::nullopt;
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[factors, coefficient] : other.terms) {
    sum.terms[factors] += coefficient;
    if (sum.terms[factors] == 0)
      sum.terms.erase(factors);
  }
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  for (const auto &[own, lhs] : terms) {
    for (const auto &[others, rhs] : other.terms) {
      Factors factors;
      std::ranges::merge(own, others, std::back_inserter(factors));
      product = product + Polynomial(factors, lhs * rhs);
    }
  }
  return product;
}

// Long division, which takes the term with the most factors first.
std::optional<Polynomial> Polynomial::divide(const Polynomial &divisor) const {
  auto getLeading = [](const Polynomial &of) {
    return *std::ranges::max_element(of.terms, {}, [](const auto &term) {
      return std::pair(term.first.size(), term.first);
    });
  };
  if (divisor.terms.empty())
    return std::nullopt;
  auto [by, step] = getLeading(divisor);
  Polynomial quotient;
  for (Polynomial rest = *this; !rest.terms.empty();) {
    auto [factors, coefficient] = getLeading(rest);
    if (!std::ranges::includes(factors, by) || coefficient % step != 0)
      return std::nullopt;
    Factors left;
    std::ranges::set_difference(factors, by, std::back_inserter(left));
    Polynomial term(left, coefficient / step);
    quotient = quotient + term;
    rest = rest - term * divisor;
  }
  return quotient;
}

Polynomial Polynomial::substitute(ArrayRef<Polynomial> sizes) const {
  Polynomial sum;
  for (const auto &[factors, coefficient] : terms) {
    Polynomial term({}, coefficient);
    for (unsigned size : factors)
      term = term * sizes[size];
    sum = sum + term;
  }
  return sum;
}

std::optional<int64_t> Polynomial::getConstant() const {
  if (terms.empty())
    return 0;
  const auto &[factors, coefficient] = *terms.rbegin();
  if (!factors.empty() || !fits64Bits(coefficient))
    return std::nullopt;
  return static_cast<int64_t>(coefficient);
}

bool Polynomial::isModest() const {
  constexpr size_t most = 32;
  return terms.size() <= most && llvm::all_of(terms, [](const auto &term) {
           return term.first.size() <= most && fits64Bits(term.second);
         });
}

bool Polynomial::isRising() const {
  return llvm::all_of(terms, [](const auto &term) {
    return term.first.empty() || term.second > 0;
  });
}

AffineExpr Polynomial::toAffine(MLIRContext *context) const {
  AffineExpr sum = getAffineConstantExpr(0, context);
  for (const auto &[factors, coefficient] : terms) {
    AffineExpr term = getAffineConstantExpr(1, context);
    for (unsigned size : factors)
      term = term * getAffineSymbolExpr(size, context);
    sum = sum + term * static_cast<int64_t>(coefficient);
  }
  return sum;
}

std::string Polynomial::format(ArrayRef<StringRef> names) const {
  SmallVector<std::string> summands;
  for (const auto &[factors, coefficient] : terms) {
    SmallVector<std::string> words;
    if (coefficient != 1 || factors.empty())
      llvm::raw_string_ostream(words.emplace_back()) << coefficient;
    for (unsigned size : factors)
      words.push_back(names[size].str());
    summands.push_back(llvm::join(words, " * "));
  }
  return summands.empty() ? "0" : llvm::join(summands, " + ");
}

Polynomial qgraph::multiplyAll(ArrayRef<Polynomial> factors) {
  Polynomial product = 1;
  for (const Polynomial &factor : factors)
    product = product * factor;
  return product;
}

Sizes qgraph::getStrides(ArrayRef<Polynomial> sizes) {
  return llvm::map_to_vector<4>(llvm::seq(sizes.size()), [&](size_t axis) {
    return multiplyAll(sizes.drop_front(axis + 1));
  });
}

std::optional<Sizes> qgraph::readSizes(AffineMap map) {
  Sizes sizes;
  for (AffineExpr result : map.getResults()) {
    std::optional<Polynomial> size = Polynomial::from(result);
    if (!size)
      return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

AffineMap qgraph::toAffineMap(ArrayRef<Polynomial> sizes, size_t numSymbols,
                              MLIRContext *context) {
  auto results = llvm::map_to_vector(
      sizes, [&](const Polynomial &size) { return size.toAffine(context); });
  return AffineMap::get(/*dimCount=*/0, numSymbols, results, context);
}
