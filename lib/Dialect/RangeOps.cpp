//===- RangeOps.cpp - Ops whose ranges are operands -----------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

FailureOr<Shape> qgraph::inferRangeShape(const Shape &input, Value min,
                                         Value max, std::optional<int64_t> axis,
                                         EmitErrorFn emitError) {
  FailureOr<Dims> low = getDimsOfRank(min, axis ? 1 : 0, "min", emitError);
  if (failed(low))
    return failure();
  FailureOr<Dims> high = getDimsOfRank(max, axis ? 1 : 0, "max", emitError);
  if (failed(high))
    return failure();
  if (!axis)
    return getScalarShape();
  if (failed(mergeInto(low->front(), high->front(),
                       "the lengths of min and max", emitError)))
    return failure();
  if (!input.hasRank())
    return Shape(*low);
  FailureOr<int64_t> at =
      normalizeAxis(*axis, std::ssize(input.getDims()), emitError);
  if (failed(at) ||
      failed(mergeInto(low->front(), input.getDims()[*at],
                       "the range's length and the input's channels",
                       emitError)))
    return failure();
  return Shape(*low);
}

/// `codes` and a scalar range, once every float operand is seen to be a scalar.
static FailureOr<Shapes> withScalarRange(ValueRange operands,
                                         const FailureOr<Shape> &codes,
                                         EmitErrorFn emitError) {
  if (failed(codes))
    return failure();
  for (auto [i, operand] : llvm::enumerate(operands))
    if (getElementTypeOrSelf(operand).isF32() &&
        failed(getDimsOfRank(operand, 0,
                             "the range bound at operand " + std::to_string(i),
                             emitError)))
      return failure();
  return Shapes{*codes, getScalarShape(), getScalarShape()};
}

static FailureOr<Shapes> keepShape(ValueRange operands, EmitErrorFn emitError) {
  return withScalarRange(operands, getShapeOf(operands[0]), emitError);
}

template <typename Adaptor>
static LogicalResult verifyCast(Adaptor op, EmitErrorFn emitError) {
  if (op.getAxis() && op.getMode() == RangeMode::MinFirst)
    return emitError() << "the mode min_first takes no axis";
  return inferRangeShape(getShapeOf(op.getInput()), op.getMin(), op.getMax(),
                         op.getAxis(), emitError);
}

FailureOr<Shapes> RangeQuantizeOp::inferShape(Adaptor op,
                                              EmitErrorFn emitError) {
  if (op.getTiesEven() && op.getMode() != RangeMode::Scaled)
    return emitError() << "ties_even needs the mode scaled";
  if (failed(verifyCast(op, emitError)))
    return failure();
  Shape range =
      *getDimsOfRank(op.getMax(), op.getAxis() ? 1 : 0, "max", emitError);
  return Shapes{getShapeOf(op.getInput()), range, range};
}

FailureOr<Shapes> RangeDequantizeOp::inferShape(Adaptor op,
                                                EmitErrorFn emitError) {
  if (failed(verifyCast(op, emitError)))
    return failure();
  return Shapes{getShapeOf(op.getInput())};
}

FailureOr<Shapes> RangeUsedOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (failed(keepShape(op.getOperands(), emitError)))
    return failure();
  return Shapes(2, getScalarShape());
}

FailureOr<Shapes> RangeRequantizeOp::inferShape(Adaptor op,
                                                EmitErrorFn emitError) {
  return keepShape(op.getOperands(), emitError);
}

FailureOr<Shapes> RangeShrinkOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return keepShape(op.getOperands(), emitError);
}

FailureOr<Shapes> RangeReluOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return keepShape(op.getOperands(), emitError);
}

FailureOr<Shapes> RangeConv2DOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  FailureOr<Dims> image = getDimsOfRank(op.getLhs(), 4, "input", emitError);
  if (failed(image))
    return failure();
  FailureOr<Dims> weights = getDimsOfRank(op.getRhs(), 4, "weights", emitError);
  if (failed(weights) ||
      failed(mergeInto(image->back(), (*weights)[2],
                       "the input's and the weights' channels", emitError)))
    return failure();
  return withScalarRange(
      op.getOperands(),
      inferWindowShape(
          *image, ArrayRef(*weights).take_front(2), weights->back(),
          {op.getStrides(), {}, {}, op.getSamePadding()}, emitError),
      emitError);
}

FailureOr<Shapes> RangeMatMulOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  FailureOr<Dims> lhs = getDimsOfRank(op.getLhs(), 2, "lhs", emitError);
  if (failed(lhs))
    return failure();
  FailureOr<Dims> rhs = getDimsOfRank(op.getRhs(), 2, "rhs", emitError);
  if (failed(rhs))
    return failure();
  if (op.getTransposeLhs())
    std::swap(lhs->front(), lhs->back());
  if (op.getTransposeRhs())
    std::swap(rhs->front(), rhs->back());
  if (failed(
          mergeInto(lhs->back(), rhs->front(), "the inner sizes", emitError)))
    return failure();
  return withScalarRange(op.getOperands(),
                         Shape(Dims{lhs->front(), rhs->back()}), emitError);
}

FailureOr<Shapes> RangeMulOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return withScalarRange(op.getOperands(),
                         inferBroadcast({op.getLhs(), op.getRhs()}, emitError),
                         emitError);
}

FailureOr<Shapes> RangeAddOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return withScalarRange(op.getOperands(),
                         inferBroadcast({op.getLhs(), op.getRhs()}, emitError),
                         emitError);
}

/// Merges the length of `vector` into the last of `dims`.
static LogicalResult mergeChannels(Dims &dims, Value vector, StringRef role,
                                   EmitErrorFn emitError) {
  FailureOr<Dims> length = getDimsOfRank(vector, 1, role, emitError);
  if (failed(length))
    return failure();
  return mergeInto(dims.back(), length->front(),
                   "the input's channels and the length of " + role, emitError);
}

FailureOr<Shapes> RangeBiasAddOp::inferShape(Adaptor op,
                                             EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getLhs());
  Dims dims =
      input.hasRank() ? Dims(input.getDims()) : Dims(2, ShapedType::kDynamic);
  if (dims.size() < 2)
    return emitError() << "input must be at least rank 2, has shape "
                       << formatDims(dims);
  if (failed(mergeChannels(dims, op.getRhs(), "bias", emitError)))
    return failure();
  return withScalarRange(op.getOperands(),
                         input.hasRank() ? Shape(dims) : input, emitError);
}

FailureOr<Shapes> RangeBatchNormOp::inferShape(Adaptor op,
                                               EmitErrorFn emitError) {
  FailureOr<Dims> dims = getDimsOfRank(op.getInput(), 4, "input", emitError);
  if (failed(dims) ||
      failed(mergeChannels(*dims, op.getMean(), "mean", emitError)) ||
      failed(mergeChannels(*dims, op.getVariance(), "variance", emitError)) ||
      failed(mergeChannels(*dims, op.getBeta(), "beta", emitError)) ||
      failed(mergeChannels(*dims, op.getGamma(), "gamma", emitError)))
    return failure();
  // TensorFlow's rule leaves this op's ranges unchecked until it runs.
  return Shapes{Shape(*dims), getScalarShape(), getScalarShape()};
}

FailureOr<Shapes> RangePoolOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return withScalarRange(
      op.getOperands(),
      inferPool(op.getInput(), op.getWindow(),
                {op.getStrides(), {}, {}, op.getSamePadding()}, emitError),
      emitError);
}

FailureOr<Shapes> RangeReshapeOp::inferShape(Adaptor op,
                                             EmitErrorFn emitError) {
  return withScalarRange(op.getOperands(),
                         inferReshape(op.getInput(), op.getShape(), emitError),
                         emitError);
}

FailureOr<Shapes> RangeConcatOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (op.getOperands().size() % 3 != 1)
    return emitError() << "needs a min and a max for each input";
  return withScalarRange(op.getOperands(),
                         inferConcat(op.getInputs(), op.getAxis(), emitError),
                         emitError);
}
