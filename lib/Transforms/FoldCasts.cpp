//===- FoldCasts.cpp - Pairs, constants and clamps ------------------------===//

#include "FoldSet.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

bool qgraph::survivesFloat(Type type) {
  return llvm::all_of(getChannelQuantizations(type), [](const Quantization &q) {
    return std::isnormal(q.scale) &&
           std::isfinite(q.scale * static_cast<float>(q.getReach()));
  });
}

// quantize(dequantize(x)) -> x. Exact, as the product and the quotient each
// err by half a float32 ulp, far less than the half step that would round away.
static Outcome cancelRoundTrip(QuantizeOp op, FoldBuilder &b) {
  auto dequantize = op.getInput().getDefiningOp<DequantizeOp>();
  if (!dequantize || op.getClampAttr())
    return Outcome::skipped();
  if (dequantize.getInput().getType() != op.getType())
    return Outcome::refused(
        "the types before the dequantize and after the quantize differ");
  if (!survivesFloat(op.getType()))
    return Outcome::refused("float32 does not hold every value of the type");
  b.rewriter.replaceOp(op, dequantize.getInput());
  return Outcome::made("cancelled a dequantize and a quantize of equal types");
}

static Outcome keepRounding(DequantizeOp op, FoldBuilder &) {
  if (!op.getInput().getDefiningOp<QuantizeOp>())
    return Outcome::skipped();
  return Outcome::refused("a quantize before a dequantize rounds and clips");
}

// quantize(constant) -> constant
static Outcome quantizeConstant(QuantizeOp op, FoldBuilder &b) {
  DenseElementsAttr reals;
  if (!matchPattern(op.getInput(), m_Constant(&reals)))
    reals = evaluateIfConstant(op.getInput());
  if (!reals || !op.getType().hasStaticShape())
    return Outcome::skipped();
  b.rewriter.replaceOpWithNewOp<ConstantOp>(op, op.getType(),
                                            evaluate(op, reals));
  return Outcome::made("quantized a constant");
}

bool qgraph::clampsFiniteValues(Operation *op) {
  auto clamp = op->getAttrOfType<ArrayAttr>("clamp");
  if (!clamp || isQuantized(op->getResult(0)))
    return clamp != nullptr;
  auto [low, high] = getFloatBounds(clamp);
  return std::min(-low, high) < std::numeric_limits<float>::max();
}

StoredRange qgraph::getRangeAfterClamp(QuantizeOp op, ArrayAttr clamp) {
  Quantization type = getQuantization(op.getType());
  type.range = getClampedRange(op.getType(), op.getClampAttr());
  if (!clamp)
    return type.range;
  auto [low, high] = getFloatBounds(clamp);
  return {quantizeValue(low, type, op.getRounding()),
          quantizeValue(high, type, op.getRounding())};
}

/// Null where the type itself gives that range.
static ArrayAttr getClampAttr(Builder &b, Type type, StoredRange range) {
  if (range == getQuantization(type).range)
    return {};
  return b.getI64ArrayAttr({range.min, range.max});
}

Value qgraph::clampStored(FoldBuilder &b, Value tensor, StoredRange range) {
  ArrayAttr clamp = getClampAttr(b, tensor.getType(), range);
  if (!clamp)
    return tensor;
  return RequantizeOp::create(
      b, tensor.getType(), tensor, clamp,
      b.getAttr<RescaleAttr>(RescaleMethod::TwoStep, RatioPrecision::F32));
}

// quantize(clamp(x, l, h)) -> quantize(x) clamp [quantize(l), quantize(h)], as
// quantizing never reverses an order.
Outcome qgraph::absorbAnyClamp(QuantizeOp op, FoldBuilder &b) {
  auto clamp = op.getInput().getDefiningOp<ClampOp>();
  if (!clamp)
    return Outcome::skipped();
  if (getQuantizedAxis(op.getType()))
    return Outcome::refused("the clamp's bounds would differ by channel");
  ArrayAttr stored =
      getClampAttr(b, op.getType(), getRangeAfterClamp(op, clamp.getClamp()));
  b.rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().assign(clamp.getInput());
    op.setClampAttr(stored);
  });
  return Outcome::made(stored ? "absorbed a clamp into the quantize"
                              : "dropped a clamp that the quantize implies");
}

static Outcome absorbClamp(QuantizeOp op, FoldBuilder &b) {
  auto clamp = op.getInput().getDefiningOp<ClampOp>();
  if (!clamp)
    return Outcome::skipped();
  if (auto [low, high] = getFloatBounds(clamp.getClamp()); low > 0 || high < 0)
    return Outcome::refused(
        "NaN passes the clamp and gives the zero point, which is outside it");
  return absorbAnyClamp(op, b);
}

// requantize(op(x)) clamp c -> op(x) clamp c, between equal types.
static Outcome clampInProducer(RequantizeOp op, FoldBuilder &b) {
  Operation *producer = op.getInput().getDefiningOp();
  if (!producer || op.getInput().getType() != op.getType() ||
      !isa<QGraphDialect>(producer->getDialect()) ||
      !llvm::is_contained(producer->getName().getAttributeNames(), "clamp"))
    return Outcome::skipped();
  if (!producer->hasOneUse())
    return Outcome::refused("the unclamped values have another reader");
  StoredRange first = getClampedRange(
      op.getType(), producer->getAttrOfType<ArrayAttr>("clamp"));
  auto [low, high] = getClampedRange(op.getType(), op.getClampAttr());
  b.rewriter.modifyOpInPlace(producer, [&] {
    producer->setAttr("clamp",
                      b.getI64ArrayAttr({std::clamp(first.min, low, high),
                                         std::clamp(first.max, low, high)}));
  });
  b.rewriter.replaceOp(op, op.getInput());
  return Outcome::made("absorbed a clamp into the " +
                       producer->getName().stripDialect());
}

// arg_reduce(dequantize(x)) -> arg_reduce(x)
static Outcome rankStoredValues(ArgReduceOp op, FoldBuilder &b) {
  auto dequantize = op.getInput().getDefiningOp<DequantizeOp>();
  if (!dequantize)
    return Outcome::skipped();
  Value stored = dequantize.getInput();
  if (getQuantizedAxis(stored.getType()))
    return Outcome::refused(
        "values of different scales do not compare as stored");
  if (!survivesFloat(stored.getType()))
    return Outcome::refused(
        "float32 does not tell all values of the type apart");
  b.rewriter.modifyOpInPlace(op, [&] { op.getInputMutable().assign(stored); });
  return Outcome::made("compared stored values in place of dequantized ones");
}

// shape(dequantize(x)) -> shape(x)
static Outcome measureStoredValues(ShapeOp op, FoldBuilder &b) {
  auto dequantize = op.getInput().getDefiningOp<DequantizeOp>();
  if (!dequantize)
    return Outcome::skipped();
  b.rewriter.modifyOpInPlace(
      op, [&] { op.getInputMutable().assign(dequantize.getInput()); });
  return Outcome::made("took the shape of the stored values");
}

void qgraph::addCastFolds(FoldSet &folds) {
  folds.add("cancel-pair", cancelRoundTrip);
  folds.add("keep-pair", keepRounding);
  folds.add("quantize-constant", quantizeConstant);
  folds.add("absorb-clamp", absorbClamp);
  folds.add("absorb-clamp", clampInProducer);
  folds.add("rank-stored", rankStoredValues);
  folds.add("move-cast", measureStoredValues);
}
