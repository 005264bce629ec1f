//===- StripEdgeCasts.cpp - Quantized inputs and outputs ------------------===//

#include "Expansion.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_STRIPEDGECASTSPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

static void stripQuantize(BlockArgument input) {
  auto users = llvm::to_vector(input.getUsers());
  if (users.empty() || !llvm::all_of(users, [&](Operation *user) {
        return isa<QuantizeOp>(user) &&
               user->getResultTypes() == users.front()->getResultTypes() &&
               (!user->hasAttr("clamp") ||
                !getQuantizedAxis(user->getResult(0).getType()));
      }))
    return;
  input.setType(users.front()->getResult(0).getType());
  for (Operation *user : users) {
    ImplicitLocOpBuilder b(user->getLoc(), user);
    Value stored = input;
    // A clamp that the quantize had absorbed must still act.
    if (ArrayAttr clamp = cast<QuantizeOp>(user).getClampAttr())
      stored = RequantizeOp::create(
          b, input.getType(), input, clamp,
          b.getAttr<RescaleAttr>(RescaleMethod::TwoStep, RatioPrecision::F32));
    user->getResult(0).replaceAllUsesWith(stored);
    user->erase();
  }
}

namespace {
struct StripEdgeCasts : qgraph::impl::StripEdgeCastsPassBase<StripEdgeCasts> {
  void runOnOperation() override {
    SymbolTableCollection tables;
    SymbolUserMap callers(tables, getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (!function.getBody().hasOneBlock() || !callers.useEmpty(function))
        continue;
      llvm::for_each(function.getArguments(), stripQuantize);
      for (OpOperand &result : function.front().back().getOpOperands()) {
        auto cast = result.get().getDefiningOp<DequantizeOp>();
        if (!cast)
          continue;
        result.set(cast.getInput());
        if (cast->use_empty())
          cast.erase();
      }
      function.setType(
          FunctionType::get(&getContext(), function.front().getArgumentTypes(),
                            function.front().back().getOperandTypes()));
    }
  }
};
} // namespace
