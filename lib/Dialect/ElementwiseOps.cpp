//===- ElementwiseOps.cpp - Elementwise arithmetic ------------------------===//

#include "OpSupport.h"
#include "quant-opt/Dialect/Evaluate.h"

#include "mlir/Dialect/Traits.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;

//===----------------------------------------------------------------------===//
// AddOp, SubOp and MulOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> qgraph::inferBroadcast(ValueRange operands,
                                        EmitErrorFn emitError) {
  Dims dims;
  for (Value operand : operands) {
    Shape shape = getShapeOf(operand);
    if (!shape.hasRank())
      return Shape();
    Dims joint;
    if (!OpTrait::util::getBroadcastedShape(dims, shape.getDims(), joint))
      return emitError() << "shapes " << formatDims(dims) << " and "
                         << formatDims(shape.getDims())
                         << " do not broadcast: sizes must be equal or 1";
    dims = joint;
  }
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

OpFoldResult qgraph::foldPointwise(Operation *op,
                                   ArrayRef<Attribute> operands) {
  auto type = cast<TensorType>(op->getResult(0).getType());
  // Weights of any size fold, except through a map, which is slow to evaluate.
  bool replacesWeights =
      !isa<MapOp>(op) && type.hasStaticShape() &&
      llvm::is_contained(op->getOperandTypes(), type) &&
      llvm::all_of(operands, llvm::IsaAndPresentPred<DenseElementsAttr>);
  if (!replacesWeights && !isFoldable(type, operands))
    return {};
  DenseElementsAttr result = evaluate(op, operands);
  return result && result.getType() == type ? result : nullptr;
}

OpFoldResult AddOp::fold(FoldAdaptor adaptor) {
  return foldPointwise(*this, adaptor.getOperands());
}
OpFoldResult SubOp::fold(FoldAdaptor adaptor) {
  return foldPointwise(*this, adaptor.getOperands());
}
OpFoldResult MulOp::fold(FoldAdaptor adaptor) {
  return foldPointwise(*this, adaptor.getOperands());
}

//===----------------------------------------------------------------------===//
// ClampOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> ClampOp::inferShape(Adaptor op, EmitErrorFn) {
  return getShapeOf(op.getInput());
}

LogicalResult ClampOp::verify() { return verifyClamp(*this, getClamp()); }

OpFoldResult ClampOp::fold(FoldAdaptor adaptor) {
  return foldPointwise(*this, adaptor.getOperands());
}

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

  TensorType type = op.getTable().getType();
  Value table = ConstantOp::create(rewriter, op.getLoc(), type,
                                   evaluate(op, {first, second}));
  rewriter.replaceOpWithNewOp<LookupOp>(op, op.getType(), inner.getInput(),
                                        table);
  return success();
}

//===----------------------------------------------------------------------===//
// CompareOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> CompareOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferBroadcast(op.getOperands(), emitError);
}

LogicalResult CompareOp::verify() {
  bool quantized = isQuantized(getLhs()) && isQuantized(getRhs());
  if (!quantized &&
      getElementTypeOrSelf(getLhs()) != getElementTypeOrSelf(getRhs()))
    return emitOpError("operands must be both quantized or of one type");
  if (quantized != (getRescaleAttr() != nullptr))
    return emitOpError(
        "takes a rescale clause if, and only if, it is quantized");
  if (quantized && getRescaleAttr().getMethod() != RescaleMethod::TwoStep)
    return emitOpError("rescales only by the method two_step");
  return success();
}
