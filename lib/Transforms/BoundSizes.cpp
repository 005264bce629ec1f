//===- BoundSizes.cpp - Open shapes as their largest ----------------------===//

#include "Dialect/ControlFlow.h"
#include "Expansion.h"
#include "SizeAnalysis.h"
#include "mlir/Transforms/RegionUtils.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_BOUNDSIZESPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

static void fixShapeOperands(Operation *op, const SizeAnalysis &known) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  SmallVector<Value> deciding = getCompileTimeOperands(op);
  for (OpOperand &operand : llvm::drop_begin(op->getOpOperands())) {
    Value tensor = operand.get();
    if (!llvm::is_contained(deciding, tensor) ||
        !tensor.getDefiningOp<SizesOp>())
      continue;
    Sizes most = *getSizeValues(tensor);
    for (Polynomial &value : most)
      value = known.ranges.getAtMost(value);
    operand.set(
        known.create(b, most, cast<RankedTensorType>(tensor.getType())));
  }
}

static LogicalResult boundSizes(func::FuncOp graph) {
  FailureOr<SizeAnalysis> known = SizeAnalysis::run(graph);
  if (failed(known))
    return failure();
  SmallVector<Value> tensors(graph.getArguments());
  for (Operation *op : getGraphOps(graph)) {
    llvm::append_range(tensors, op->getResults());
    if (op->getNumOperands() != 0)
      fixShapeOperands(op, *known);
  }
  for (Value tensor : tensors) {
    auto type = dyn_cast<TensorType>(tensor.getType());
    if (!type || type.hasStaticShape() || !known->knows(tensor))
      continue;
    FailureOr<RankedTensorType> bounded =
        getBoundedType(known->get(tensor), type.getElementType(), known->ranges,
                       [&] { return emitError(tensor.getLoc()); });
    if (failed(bounded))
      return failure();
    tensor.setType(*bounded);
  }
  updateSignature(graph);
  IRRewriter rewriter(graph.getContext());
  (void)runRegionDCE(rewriter, graph.getBody());
  return success();
}

namespace {
struct BoundSizes : qgraph::impl::BoundSizesPassBase<BoundSizes> {
  void runOnOperation() override {
    if (!Ranges(getOperation()).getDims().empty() &&
        failed(boundSizes(getOperation())))
      signalPassFailure();
  }
};
} // namespace
