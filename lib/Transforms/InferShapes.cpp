//===- InferShapes.cpp - Propagate shapes through a graph -----------------===//

#include "Expansion.h"

#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_INFERSHAPESPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

/// Whether `value` may change its type. Other dialects tie operand types to
/// types that this pass does not see.
static bool canRefine(Value value, bool ownsSignature) {
  return llvm::all_of(value.getUsers(), [&](Operation *user) {
    return isa_and_present<QGraphDialect>(user->getDialect()) ||
           (ownsSignature && isa<func::ReturnOp>(user));
  });
}

static LogicalResult inferShapes(func::FuncOp function, bool isCalled) {
  bool ownsSignature = !isCalled && function.getBody().hasOneBlock();
  // Definitions come before uses, so one walk reaches the fixed point.
  OperationFolder folder(function.getContext());
  WalkResult walk = function.walk([&](InferShapedTypeOpInterface op) {
    if (!isa<QGraphDialect>(op->getDialect()) ||
        !llvm::all_of(op->getResults(), [&](Value result) {
          return canRefine(result, ownsSignature);
        }))
      return WalkResult::advance();
    return WalkResult(refineAndFold(op, folder));
  });
  if (walk.wasInterrupted())
    return failure();
  if (ownsSignature)
    updateSignature(function);
  return success();
}

namespace {
struct InferShapes : qgraph::impl::InferShapesPassBase<InferShapes> {
  void runOnOperation() override {
    SymbolTableCollection tables;
    SymbolUserMap users(tables, getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(inferShapes(function, !users.useEmpty(function))))
        return signalPassFailure();
  }
};
} // namespace
