//===- Sizes.h - Sizes that arrive with each run ----------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_DIALECT_SIZES_H
#define QUANT_OPT_LIB_DIALECT_SIZES_H

#include "Polynomial.h"
#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// The `qgraph.dims` of a function or a program, and what they allow.
class Ranges {
public:
  /// Those of `op`, or of the function around it.
  explicit Ranges(Operation *op);
  void store(Operation *function) const;

  ArrayRef<DimAttr> getDims() const { return dims; }
  /// In terms of the sizes that equal no others.
  Polynomial simplify(const Polynomial &size) const {
    return size.substitute(meanings);
  }
  /// With each size at its most.
  Polynomial getAtMost(const Polynomial &size) const;
  /// Nothing unless that holds for all sizes, or for none.
  std::optional<bool> isLess(const Polynomial &lhs,
                             const Polynomial &rhs) const;
  bool isAtMost(const Polynomial &lhs, const Polynomial &rhs) const {
    return isLess(rhs, lhs) == false;
  }
  /// Makes the two equal, if one size can be held to a sum of others for that.
  LogicalResult unify(const Polynomial &lhs, const Polynomial &rhs,
                      EmitErrorFn emitError);

  std::string format(const Polynomial &size) const;
  AffineMap toMap(ArrayRef<Polynomial> sizes) const {
    return toAffineMap(sizes, dims.size(), context);
  }

  /// If set, `unify` only compares.
  bool isClosed = false;

private:
  MLIRContext *context;
  SmallVector<DimAttr> dims;
  Sizes meanings;
};

LogicalResult verifyDims(Operation *function, Attribute dims);

// A tensor is *bounded* if its shape is the most that it can be, and its
// encoding is a map with the sizes that it has in a run. Its elements lie
// densely, as those sizes have them.

bool isBounded(Type tensor);
/// Whether an operand or a result is.
bool isBounded(Operation *op);
/// Of a tensor that is static or bounded.
Sizes getSizes(Type tensor);
inline Sizes getSizes(Value tensor) { return getSizes(tensor.getType()); }
/// The product of those from `first` up to `end`, which may count from the
/// back.
Polynomial countElements(Value tensor, int64_t first = 0,
                         int64_t end = maxRank);
/// How many elements a slice takes along each axis of its input.
Sizes getSliceSizes(StridedSliceOp slice);
/// A static type, if the sizes are constants.
FailureOr<RankedTensorType> getBoundedType(ArrayRef<Polynomial> sizes,
                                           Type element, const Ranges &ranges,
                                           EmitErrorFn emitError);

/// `formula` as an integer of `type`, which `sizes` have too.
Value emitPolynomial(ImplicitLocOpBuilder &b, const Polynomial &formula,
                     ValueRange sizes, Type type);

/// The elements of a short constant of integers, or of a `qgraph.sizes`.
std::optional<Sizes> getSizeValues(Value tensor);

/// On how many leading axes `op` treats each item of its first operand alike
/// and apart, for the same item of its result.
int64_t getItemRank(Operation *op);

using GetSizesFn = function_ref<Sizes(Value)>;

/// The sizes of the first result of `op`, if that has one. Its type must have
/// been through its shape rule, and shape operands through `--infer-sizes`.
FailureOr<Sizes> inferSizes(Operation *op, Ranges &ranges, GetSizesFn getSizes);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_SIZES_H
