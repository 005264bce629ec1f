//===- FoldQDQ.cpp - Exact folds of Quantize/Dequantize pairs -------------===//

#include "FoldSet.h"
#include "mlir/Pass/PassManager.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_FOLDBYDEFAULTPASS
#define GEN_PASS_DEF_FOLDQDQPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

namespace {
struct FoldQDQ : qgraph::impl::FoldQDQPassBase<FoldQDQ> {
  void runOnOperation() override {
    FoldSet folds;
    addExactFolds(folds);
    if (failed(folds.apply(getOperation())))
      return signalPassFailure();
    folds.explainRefusals(getOperation());
  }
};

struct FoldByDefault : qgraph::impl::FoldByDefaultPassBase<FoldByDefault> {
  void runOnOperation() override {
    StringRef fold = getDefaultFold(getOperation());
    if (fold == "none")
      return;
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addNestedPass<func::FuncOp>(fold == "integer" ? createFuseQDQPass()
                                                     : createFoldQDQPass());
    if (fold == "integer")
      pm.addNestedPass<func::FuncOp>(createFuseAttentionPass());
    if (failed(runPipeline(pm, getOperation())))
      signalPassFailure();
  }
};
} // namespace

StringRef qgraph::getDefaultFold(ModuleOp module) {
  auto fold = module->getAttrOfType<StringAttr>(QGraphDialect::foldAttrName);
  return fold ? fold.getValue() : "exact";
}
