//===- Compilable.cpp - What a graph needs to be lowered ------------------===//

#include "quant-opt/Conversion/Layers.h"
#include "quant-opt/Dialect/QGraph.h"

using namespace mlir;
using namespace mlir::qgraph;

static LogicalResult verifyStatic(Value tensor, const Twine &role) {
  auto emitError = [&] { return mlir::emitError(tensor.getLoc()); };
  auto type = dyn_cast<TensorType>(tensor.getType());
  if (!type || !isSupportedElement(type.getElementType()))
    return emitError() << role << " has the unsupported type "
                       << tensor.getType();
  if (!type.hasStaticShape())
    return emitError() << role << " needs a static shape to be compiled, has "
                       << (type.hasRank() ? formatDims(type.getShape())
                                          : "unknown rank");
  return verifyTensorType(type, emitError);
}

static LogicalResult verifyOp(Operation *op) {
  if (!isa_and_present<QGraphDialect>(op->getDialect()))
    return op->emitError("unsupported op '")
           << op->getName() << "': a graph may hold only qgraph ops";
  bool isSettledView =
      op->hasTrait<IsView>() &&
      cast<ShapedType>(op->getResult(0).getType()).hasStaticShape();
  if (!isSettledView && failed(verifyCompileTimeOperands(op)))
    return failure();
  for (Value result : op->getResults())
    if (failed(verifyStatic(result, "the result")))
      return failure();
  if (isa<TransposeConv2DOp>(op))
    return op->emitOpError(
        "is unsupported unless --expand-image-ops has run, which needs "
        "constant weights and strides within the limits");
  if (op->hasTrait<IsFrontEndOp>() || op->hasTrait<IsArrayOp>())
    return op->emitOpError(
        "has no lowering of its own; run --optimize-graph first");
  if (op->hasTrait<IsView>() && getTensorBytes(op->getOperand(0).getType()) !=
                                    getTensorBytes(op->getResult(0).getType()))
    return op->emitOpError("changes the number of elements");
  return success();
}

LogicalResult qgraph::verifyCompilable(func::FuncOp graph) {
  if (!graph.getBody().hasOneBlock())
    return graph.emitError("control flow is unsupported");
  for (BlockArgument input : graph.getArguments())
    if (failed(verifyStatic(input, "input " + Twine(input.getArgNumber()))))
      return failure();
  for (Operation &op : graph.front().without_terminator())
    if (failed(verifyOp(&op)))
      return failure();
  return success();
}
