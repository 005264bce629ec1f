//===- FoldQDQ.cpp - Exact folds of Quantize/Dequantize pairs -------------===//

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "quant-opt/Dialect/QGraph.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_FOLDQDQPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

/// Whether every stored value of `type` comes back from a trip through float32.
static bool survivesFloat(Type type) {
  return llvm::all_of(getChannelQuantizations(type), [](const Quantization &q) {
    int32_t farthest =
        std::max(q.range.max - q.zeroPoint, q.zeroPoint - q.range.min);
    return std::isnormal(q.scale) &&
           std::isfinite(q.scale * static_cast<float>(farthest));
  });
}

// quantize(dequantize(x)) -> x. Exact, as the product and the quotient each
// err by half a float32 ulp, far less than the half step that would round away.
static LogicalResult cancelRoundTrip(QuantizeOp op, PatternRewriter &rewriter) {
  auto dequantize = op.getInput().getDefiningOp<DequantizeOp>();
  if (!dequantize)
    return rewriter.notifyMatchFailure(op, "input is not a dequantize");
  if (dequantize.getInput().getType() != op.getType())
    return rewriter.notifyMatchFailure(op, "the types differ");
  if (!survivesFloat(op.getType()))
    return rewriter.notifyMatchFailure(op, "float32 does not hold every value");
  rewriter.replaceOp(op, dequantize.getInput());
  return success();
}

namespace {
struct FoldQDQ : qgraph::impl::FoldQDQPassBase<FoldQDQ> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(cancelRoundTrip);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
