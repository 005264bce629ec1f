//===- CastOps.cpp - Changes of element type ------------------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

FailureOr<Shape> QuantizeOp::inferShape(Adaptor op, EmitErrorFn) {
  return getShapeOf(op.getInput());
}

LogicalResult QuantizeOp::verify() {
  return verifyClamp(*this, getClampAttr());
}

FailureOr<Shape> DequantizeOp::inferShape(Adaptor op, EmitErrorFn) {
  return getShapeOf(op.getInput());
}

FailureOr<Shape> RequantizeOp::inferShape(Adaptor op, EmitErrorFn) {
  return getShapeOf(op.getInput());
}

LogicalResult RequantizeOp::verify() {
  return verifyArithmetic(*this, getInput(), getClampAttr(), getRescale());
}

// A ratio of 1 rounds nothing, so between equal types only a clamp can act.
OpFoldResult RequantizeOp::fold(FoldAdaptor) {
  if (getInput().getType() == getType() &&
      getClampedRange(getType(), getClampAttr()) ==
          getQuantization(getType()).getStorageRange())
    return getInput();
  return {};
}

FailureOr<Shape> ReinterpretOp::inferShape(Adaptor op, EmitErrorFn) {
  return getShapeOf(op.getInput());
}

LogicalResult ReinterpretOp::verify() {
  auto getWidth = [](Value tensor) {
    return getStorageType(getElementTypeOrSelf(tensor)).getIntOrFloatBitWidth();
  };
  if (getWidth(getInput()) != getWidth(getOutput()))
    return emitOpError("elements must keep their width, go from ")
           << getWidth(getInput()) << " to " << getWidth(getOutput())
           << " bits";
  return success();
}

OpFoldResult ReinterpretOp::fold(FoldAdaptor adaptor) {
  if (auto inner = getInput().getDefiningOp<ReinterpretOp>()) {
    getInputMutable().assign(inner.getInput());
    return getOutput();
  }
  return foldView(*this, adaptor.getInput());
}
