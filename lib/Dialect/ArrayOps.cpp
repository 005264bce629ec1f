//===- ArrayOps.cpp - Tensor arrays ---------------------------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

constexpr int64_t handleSize = 2;

static Shape getHandleShape() { return Dims{handleSize}; }

Shape qgraph::readElementShape(Value operand) {
  std::optional<Dims> dims = getConstantInts(operand);
  if (!dims || getShapeOf(operand).getDims().empty())
    return Shape();
  for (int64_t &dim : *dims)
    if (dim < 0)
      dim = ShapedType::kDynamic;
  return Shape(*dims);
}

/// The array's element shape, if `handle` leads to one that is fully known.
static Shape getKnownElementShape(Value handle) {
  auto create = handle.getDefiningOp<ArrayCreateOp>();
  Shape shape = create ? readElementShape(create.getElementShape()) : Shape();
  return shape.hasRank() && ShapedType::isStaticShape(shape.getDims())
             ? shape
             : Shape();
}

/// Checks the handle, and those of the operands that many ops share.
template <typename Adaptor>
static LogicalResult verifyOperands(Adaptor op, EmitErrorFn emitError) {
  FailureOr<Dims> handle =
      getDimsOfRank(op.getHandle(), 1, "handle", emitError);
  if (failed(handle))
    return failure();
  if (failed(mergeDim(handle->front(), handleSize)))
    return emitError() << "the handle's length must be " << handleSize
                       << ", is " << handle->front();
  if constexpr (requires { op.getIndex(); })
    if (failed(getDimsOfRank(op.getIndex(), 0, "index", emitError)))
      return failure();
  if constexpr (requires { op.getIndices(); })
    if (failed(getDimsOfRank(op.getIndices(), 1, "indices", emitError)))
      return failure();
  // TensorFlow's rule for the size leaves its flow unchecked.
  if constexpr (requires { op.getFlow(); } &&
                !std::is_same_v<Adaptor, ArraySizeOp::Adaptor>)
    return getDimsOfRank(op.getFlow(), 0, "flow", emitError);
  return success();
}

template <typename Adaptor>
static FailureOr<Shapes> give(Adaptor op, Shapes results,
                              EmitErrorFn emitError) {
  if (failed(verifyOperands(op, emitError)))
    return failure();
  return results;
}

FailureOr<Shapes> ArrayCreateOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (failed(getDimsOfRank(op.getSize(), 0, "size", emitError)))
    return failure();
  return Shapes{getHandleShape(), getScalarShape()};
}

FailureOr<Shapes> ArrayCopyOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return give(op, {getHandleShape()}, emitError);
}

FailureOr<Shapes> ArrayGradOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return give(op, {getHandleShape(), getScalarShape()}, emitError);
}

FailureOr<Shapes> ArrayCloseOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return give(op, {}, emitError);
}

FailureOr<Shapes> ArraySizeOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return give(op, {getScalarShape()}, emitError);
}

FailureOr<Shapes> ArrayWriteOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (failed(mergeEqual(getShapeOf(op.getValue()),
                        getKnownElementShape(op.getHandle()),
                        "the value's and the elements' shapes", emitError)))
    return failure();
  return give(op, {getScalarShape()}, emitError);
}

FailureOr<Shapes> ArrayScatterOp::inferShape(Adaptor op,
                                             EmitErrorFn emitError) {
  if (failed(verifyOperands(op, emitError)))
    return failure();
  Shape value = getShapeOf(op.getValue());
  int64_t count =
      getDimsOfRank(op.getIndices(), 1, "indices", emitError)->front();
  if (value.hasRank() &&
      (failed(normalizeAxis(0, std::ssize(value.getDims()), emitError)) ||
       failed(mergeInto(count, value.getDims().front(),
                        "the numbers of indices and of rows", emitError))))
    return failure();
  return Shapes{getScalarShape()};
}

FailureOr<Shapes> ArrayUnpackOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return give(op, {getScalarShape()}, emitError);
}

FailureOr<Shapes> ArraySplitOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (failed(getDimsOfRank(op.getLengths(), 1, "lengths", emitError)))
    return failure();
  return give(op, {getScalarShape()}, emitError);
}

FailureOr<Shapes> ArrayReadOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return give(op, {getKnownElementShape(op.getHandle())}, emitError);
}

FailureOr<Shapes> ArrayGatherOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (failed(verifyOperands(op, emitError)))
    return failure();
  FailureOr<Shape> element = mergeEqual(readElementShape(op.getElementShape()),
                                        getKnownElementShape(op.getHandle()),
                                        "the element shapes", emitError);
  if (failed(element))
    return failure();
  if (!element->hasRank())
    return Shapes(1);
  Dims dims = *getDimsOfRank(op.getIndices(), 1, "indices", emitError);
  llvm::append_range(dims, element->getDims());
  return Shapes{Shape(dims)};
}

FailureOr<Shapes> ArrayPackOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return give(op, {Shape()}, emitError);
}

FailureOr<Shapes> ArrayConcatOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return give(op, {Shape(), Shape(Dims{ShapedType::kDynamic})}, emitError);
}
