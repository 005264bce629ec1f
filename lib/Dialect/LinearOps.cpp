//===- LinearOps.cpp - Ops whose scales are operands ----------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

/// Whether `tensor` has one element, or may turn out to.
static bool mayBeSingle(Value tensor) {
  Shape shape = getShapeOf(tensor);
  return !shape.hasRank() || llvm::all_of(shape.getDims(), [](int64_t size) {
    return succeeded(mergeDim(size, 1));
  });
}

template <typename Adaptor>
static FailureOr<Shapes> inferLinearCast(Adaptor op, EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  Shape scale = getShapeOf(op.getScale());
  if (!mayBeSingle(op.getZeroPoint()) &&
      failed(mergeEqual(scale, getShapeOf(op.getZeroPoint()),
                        "the scale's and the zero point's shapes", emitError)))
    return failure();
  if (!input.hasRank() || mayBeSingle(op.getScale()))
    return Shapes{input};

  Dims wanted(input.getDims());
  FailureOr<int64_t> axis =
      normalizeAxis(op.getAxis(), std::ssize(wanted), emitError);
  if (failed(axis))
    return failure();
  auto block = static_cast<int64_t>(op.getBlockSize());
  if (block == 0)
    wanted = {input.getDims()[*axis]};
  else if (ShapedType::isStatic(wanted[*axis]))
    wanted[*axis] = llvm::divideCeilSigned(wanted[*axis], block);
  if (failed(mergeShapes(scale, Shape(wanted))))
    return emitError() << "scale must have shape " << formatDims(wanted)
                       << " or one element, has "
                       << formatDims(scale.getDims());
  return Shapes{input};
}

FailureOr<Shapes> LinearQuantizeOp::inferShape(Adaptor op,
                                               EmitErrorFn emitError) {
  return inferLinearCast(op, emitError);
}

FailureOr<Shapes> LinearDequantizeOp::inferShape(Adaptor op,
                                                 EmitErrorFn emitError) {
  return inferLinearCast(op, emitError);
}

FailureOr<Shapes> DynamicQuantizeOp::inferShape(Adaptor op, EmitErrorFn) {
  return Shapes{getShapeOf(op.getInput()), getScalarShape(), getScalarShape()};
}

static LogicalResult verifyZeroPoint(Value zeroPoint, ArrayRef<int64_t> dims,
                                     EmitErrorFn emitError) {
  return verifyBroadcastsTo(zeroPoint, dims, "a zero point", emitError);
}

FailureOr<Shapes> IntegerConv2DOp::inferShape(Adaptor op,
                                              EmitErrorFn emitError) {
  FailureOr<Shape> result = inferConv2D(op.getLhs(), op.getRhs(), {},
                                        getWindowAttributes(op), emitError);
  if (failed(result) ||
      failed(verifyZeroPoint(op.getLhsZeroPoint(), 1, emitError)) ||
      failed(verifyZeroPoint(op.getRhsZeroPoint(), result->getDims().back(),
                             emitError)))
    return failure();
  return Shapes{*result};
}

FailureOr<Shapes> IntegerMatMulOp::inferShape(Adaptor op,
                                              EmitErrorFn emitError) {
  FailureOr<Shape> result =
      inferBatchMatMul(op.getLhs(), op.getRhs(), emitError);
  if (failed(result))
    return failure();
  if (!result->hasRank())
    return Shapes{*result};
  Dims rows(getShapeOf(op.getLhs()).getDims());
  Dims columns(getShapeOf(op.getRhs()).getDims());
  rows.back() = columns[columns.size() - 2] = 1;
  if (failed(verifyZeroPoint(op.getLhsZeroPoint(), rows, emitError)) ||
      failed(verifyZeroPoint(op.getRhsZeroPoint(), columns, emitError)))
    return failure();
  return Shapes{*result};
}
