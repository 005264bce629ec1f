//===- DropQDQ.cpp - The float model behind a quantized one ---------------===//

#include "FoldSet.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_DROPQDQPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

static Outcome bypass(Operation *op, Value real, FoldBuilder &b) {
  if (real.getType() != op->getResult(0).getType())
    return Outcome::refused("the shapes are not settled; run --infer-shapes");
  b.rewriter.replaceOp(op, real);
  return Outcome::made("dropped a rounding");
}

// dequantize(quantize(x)) -> x
static Outcome dropPair(DequantizeOp op, FoldBuilder &b) {
  auto quantize = op.getInput().getDefiningOp<QuantizeOp>();
  if (!quantize)
    return Outcome::skipped();
  if (!quantize.getClampAttr())
    return bypass(op, quantize.getInput(), b);
  // An activation that was absorbed comes back.
  Quantization type = getQuantization(quantize.getType());
  auto getReal = [&](int32_t stored) {
    return static_cast<float>(stored - type.zeroPoint) * type.scale;
  };
  auto [low, high] =
      getClampedRange(quantize.getType(), quantize.getClampAttr());
  b.rewriter.replaceOpWithNewOp<ClampOp>(
      op, op.getType(), quantize.getInput(),
      b.getF64ArrayAttr({getReal(low), getReal(high)}));
  return Outcome::made("dropped a rounding, and kept its clamp");
}

static Outcome dropLinearPair(LinearDequantizeOp op, FoldBuilder &b) {
  auto quantize = op.getInput().getDefiningOp<LinearQuantizeOp>();
  if (!quantize)
    return Outcome::skipped();
  if (quantize.getScale() != op.getScale() ||
      quantize.getZeroPoint() != op.getZeroPoint() ||
      quantize.getAxis() != op.getAxis() ||
      quantize.getBlockSize() != op.getBlockSize())
    return Outcome::refused("the two casts have different parameters");
  return bypass(op, quantize.getInput(), b);
}

template <typename OpT>
static Outcome dropFakeQuant(OpT op, FoldBuilder &b) {
  return bypass(op, op.getInput(), b);
}

static Outcome dequantizeConstant(Operation *op, FoldBuilder &b) {
  DenseElementsAttr stored;
  if (!isa<DequantizeOp, LinearDequantizeOp>(op) || !hasStaticShapes(op) ||
      !llvm::all_of(op->getOperands(),
                    [](Value v) { return matchPattern(v, m_Constant()); }))
    return Outcome::skipped();
  if (isa<DequantizeOp>(op) &&
      matchPattern(op->getOperand(0), m_Constant(&stored)))
    b.rewriter.replaceOpWithNewOp<ConstantOp>(op, op->getResult(0).getType(),
                                              evaluate(op, stored));
  else
    b.rewriter.replaceOp(op, expandLinearOp(b, op));
  return Outcome::made("dequantized a constant");
}

namespace {
struct DropQDQ : qgraph::impl::DropQDQPassBase<DropQDQ> {
  void runOnOperation() override {
    FoldSet folds;
    folds.add("drop-pair", dropPair);
    folds.add("drop-pair", dropLinearPair);
    folds.add("drop-pair", dropFakeQuant<FakeQuantOp>);
    folds.add("drop-pair", dropFakeQuant<FakeQuantScaledOp>);
    folds.add("dequantize-constant", dequantizeConstant);
    if (failed(folds.apply(getOperation())))
      return signalPassFailure();
    folds.explainRefusals(getOperation());
  }
};
} // namespace
