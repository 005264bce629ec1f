//===- ElementwiseOps.cpp - Elementwise arithmetic ------------------------===//

#include "OpSupport.h"

#include "mlir/Dialect/Traits.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;

//===----------------------------------------------------------------------===//
// AddOp, SubOp and MulOp
//===----------------------------------------------------------------------===//

static FailureOr<Shape> inferBroadcast(ValueRange operands,
                                       EmitErrorFn emitError) {
  Shape lhs = getShapeOf(operands[0]);
  Shape rhs = getShapeOf(operands[1]);
  if (!lhs.hasRank() || !rhs.hasRank())
    return Shape();
  Dims dims;
  if (!OpTrait::util::getBroadcastedShape(lhs.getDims(), rhs.getDims(), dims))
    return emitError() << "shapes " << formatDims(lhs.getDims()) << " and "
                       << formatDims(rhs.getDims()) << " do not broadcast";
  return Shape(dims);
}

template <typename OpT>
static LogicalResult verifyBinary(OpT op) {
  return verifyArithmetic(op, op->getOperands(), op.getClampAttr(),
                          op.getRescaleAttr());
}

FailureOr<Shape> AddOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferBroadcast(op.getOperands(), emitError);
}

FailureOr<Shape> SubOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferBroadcast(op.getOperands(), emitError);
}

FailureOr<Shape> MulOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferBroadcast(op.getOperands(), emitError);
}

LogicalResult AddOp::verify() { return verifyBinary(*this); }
LogicalResult SubOp::verify() { return verifyBinary(*this); }
LogicalResult MulOp::verify() { return verifyBinary(*this); }

//===----------------------------------------------------------------------===//
// LookupOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> LookupOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape table = getShapeOf(op.getTable());
  if (failed(mergeShapes(table, Shape(Dims{256}))))
    return emitError() << "table must have shape [256], has "
                       << formatDims(table.getDims());
  return getShapeOf(op.getInput());
}

// lookup(lookup(x, f), g) -> lookup(x, g . f)
LogicalResult LookupOp::canonicalize(LookupOp op, PatternRewriter &rewriter) {
  auto inner = op.getInput().getDefiningOp<LookupOp>();
  DenseElementsAttr first;
  DenseElementsAttr second;
  if (!inner || !matchPattern(inner.getTable(), m_Constant(&first)) ||
      !matchPattern(op.getTable(), m_Constant(&second)))
    return rewriter.notifyMatchFailure(op, "not two constant tables in a row");

  int32_t least = getQuantization(inner.getType()).getStorageRange().min;
  SmallVector<char, 0> outer = getConstantBytes(second);
  SmallVector<char, 0> composed = getConstantBytes(first);
  for (char &entry : composed)
    entry = outer[static_cast<uint8_t>(entry - least)];
  TensorType type = op.getTable().getType();
  Value table = ConstantOp::create(rewriter, op.getLoc(), type,
                                   getConstantFromBytes(type, composed));
  rewriter.replaceOpWithNewOp<LookupOp>(op, op.getType(), inner.getInput(),
                                        table);
  return success();
}
