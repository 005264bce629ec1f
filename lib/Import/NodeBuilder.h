//===- NodeBuilder.h - Builds the ops of one source node --------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_NODEBUILDER_H
#define QUANT_OPT_LIB_IMPORT_NODEBUILDER_H

#include "Dialect/InputCauses.h"
#include "quant-opt/Dialect/Formula.h"

namespace mlir::qgraph {

using Values = SmallVector<Value, 3>;

/// What a translation gives. It may stop at an error, by returning that or
/// nothing.
struct Results : Values {
  using Values::Values;
  Results(Values values) : Values(std::move(values)) {}
  Results(InFlightDiagnostic &&) {}
};

/// Every importer reports a node's errors through this. Most nodes become
/// several ops. So that a translation need not check each, the first error
/// marks the node as failed and silences the rest; the values that follow are
/// placeholders of unknown rank.
class NodeBuilder {
public:
  NodeBuilder(ImplicitLocOpBuilder &b, std::string operatorName)
      : b(b), operatorName(std::move(operatorName)) {}

  InFlightDiagnostic emitError();
  /// Reports `what` as unsupported, since `tensor` is not known well enough.
  void emitUnknown(const Twine &what, Value tensor, Need need);
  bool hasFailed() const { return isFailed; }
  /// The results of nodes inside this one, which report their own errors.
  Results adopt(FailureOr<Values> results);

  /// Null if the input is left out.
  Value operator[](size_t input) const {
    return input < inputs.size() ? inputs[input] : Value();
  }
  Type getElement(size_t input) const {
    return getElementTypeOrSelf(inputs[input]);
  }
  /// An error unless `tensors` have one element type. Null ones are ignored.
  void requireSameElement(ArrayRef<Value> tensors);

  /// An error, and no dimensions, if the rank is unknown.
  ArrayRef<int64_t> getDims(Value tensor);
  int64_t getRank(Value tensor) { return std::ssize(getDims(tensor)); }
  /// An error unless `tensor` has `rank` sizes, all known; they are then ones.
  Dims getStaticDims(Value tensor, int64_t rank, StringRef role);
  /// An error unless `tensor` is null or may have `dims`.
  void requireDims(Value tensor, const Dims &dims, StringRef role);
  FailureOr<int64_t> normalize(int64_t axis, int64_t rank);

  /// Builds an op with a result of `element`, its shape inferred.
  template <typename OpT, typename... Args>
  Value create(Type element, Args &&...args) {
    return finish(OpT::create(b, UnrankedTensorType::get(element),
                              std::forward<Args>(args)...))
        .front();
  }
  /// Likewise, with the element type of the first operand.
  template <typename OpT, typename... Args>
  Value apply(Value input, Args &&...args) {
    return create<OpT>(getElementTypeOrSelf(input), input,
                       std::forward<Args>(args)...);
  }
  /// A float add, sub or mul.
  template <typename OpT>
  Value combine(Value lhs, Value rhs) {
    return apply<OpT>(lhs, rhs, ArrayAttr(), RescaleAttr());
  }
  /// Verifies a new op and infers its shapes.
  Values check(Operation *op);
  /// Likewise, and folds shape arithmetic, as later nodes may need its values.
  Values finish(Operation *op);
  /// A tensor of `element`, by default of the formula's own type.
  Value evaluate(const Formula &formula, Type element = {});

  /// Makes the run fail unless `valid` holds everywhere.
  void requireDomain(const Formula &valid);
  /// An error with `complaint` if `valid` is known not to hold; if it is not
  /// known yet, as `requireDomain`.
  void require(const Formula &valid, const Twine &complaint);
  /// The integer `divisor`, after a check that fails the run if it is zero.
  Formula requireDivisor(const Formula &divisor);

  Value constant(DenseElementsAttr value) {
    return ConstantOp::create(b, value.getType(), value);
  }
  Value index(int64_t value) { return createIndex(b, b.getLoc(), value); }
  Value indices(ArrayRef<int64_t> values) {
    return createIndexVector(b, b.getLoc(), values);
  }
  Value floats(ArrayRef<float> values) {
    return constant(DenseElementsAttr::get(
        RankedTensorType::get(std::ssize(values), b.getF32Type()), values));
  }
  /// The size of an axis as a scalar, which is constant if it is known.
  Value getSize(Value tensor, int64_t axis);
  /// 0, 1, 2... below the scalar `limit`.
  Value countTo(Value limit);
  /// `start + i * step` for as long as that lies before `limit`.
  Value countFloats(Value start, Value limit, Value step);
  /// Reshapes to scalar `sizes`.
  Value reshape(Value tensor, ArrayRef<Value> sizes);
  /// Reshapes `count` axes from `first` on to `sizes`, of which one may be -1.
  Value regroup(Value tensor, int64_t first, int64_t count,
                ArrayRef<int64_t> sizes);
  Value reshapeLike(Value tensor, Value other) {
    return apply<ReshapeOp>(tensor, create<ShapeOp>(b.getI64Type(), other));
  }
  /// New cells hold `filler`, or zero if that is null.
  Value pad(Value tensor, int64_t axis, int64_t before, int64_t after,
            Value filler = {});
  Value expandDims(Value tensor, int64_t axis) {
    return apply<ExpandDimsOp>(tensor, index(axis));
  }
  Value squeeze(Value tensor, ArrayRef<int64_t> axes) {
    return apply<SqueezeOp>(tensor, axes);
  }
  Value transpose(Value tensor, ArrayRef<int64_t> order) {
    return apply<TransposeOp>(tensor, order);
  }
  Value gather(Value tensor, Value positions, int64_t axis) {
    return apply<GatherOp>(tensor, positions, index(axis));
  }
  Value concat(ValueRange tensors, int64_t axis);
  /// The part from `begin` up to `end` along an axis.
  Value slice(Value tensor, int64_t axis, Value begin, Value end);
  Value slice(Value tensor, int64_t axis, int64_t begin, int64_t size) {
    Value first = index(begin);
    return slice(tensor, axis, first, index(begin + size));
  }
  // These two work along the first axis, and fold weights of any size.
  Value takeRows(Value tensor, int64_t begin, int64_t count);
  Value joinRows(ArrayRef<Value> tensors);
  Value scan(Reduction kind, Value tensor, int64_t axis, bool isExclusive,
             bool isReversed);
  /// The `count` best values along the last axis, and their positions.
  Values takeBest(Reduction kind, Value tensor, int64_t count, Type position);
  Value reinterpret(Value tensor, Type element) {
    return create<ReinterpretOp>(element, tensor);
  }
  /// A vector, shaped to broadcast along `axis` of a tensor of `rank`.
  Value alongAxis(Value vector, int64_t axis, int64_t rank);
  /// `tensor` as a matrix, with the axes before `axis` as its rows.
  Value flatten(Value tensor, int64_t axis);

  ImplicitLocOpBuilder &b;
  std::string operatorName;
  SmallVector<Value> inputs;

private:
  bool isFailed = false;
};

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_IMPORT_NODEBUILDER_H
