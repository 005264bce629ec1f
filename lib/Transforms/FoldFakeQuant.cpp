//===- FoldFakeQuant.cpp - Fake quantization as casts ---------------------===//
//
// Fake quantization shifts by its minimum before it divides, so a value next to
// a tie may move by a step.
//
//===----------------------------------------------------------------------===//

#include "FakeQuantLevels.h"
#include "FoldSet.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

/// The type whose values are the levels of `op`, if they are constant.
static Type
getTypeOfLevels(Operation *op, std::optional<int64_t> axis,
                function_ref<Levels(ImplicitLocOpBuilder &)> getLevels) {
  Block scratch;
  ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
  b.setInsertionPointToEnd(&scratch);
  Levels levels = getLevels(b);
  DenseElementsAttr steps = evaluateIfConstant(levels.step.evaluate(b));
  DenseElementsAttr zeroPoints =
      evaluateIfConstant(i32(levels.zeroPoint + 0.0 * levels.step).evaluate(b));
  if (!steps || !zeroPoints)
    return {};

  StoredRange range{static_cast<int32_t>(levels.first),
                    static_cast<int32_t>(levels.last)};
  SmallVector<Quantization> channels;
  for (auto [step, zeroPoint] : llvm::zip_equal(
           steps.getValues<float>(), zeroPoints.getValues<int32_t>())) {
    if (!std::isnormal(step) || step < 0)
      return {};
    channels.push_back({step, zeroPoint, range, /*isSigned=*/range.min < 0,
                        range.max > 255 ? 16U : 8U});
  }
  return getQuantizedType(b.getContext(), channels, axis);
}

// fake_quant(x) -> dequantize(quantize(x))
template <typename OpT>
static Outcome
replaceWithCasts(OpT op, FoldBuilder &b, std::optional<int64_t> axis,
                 Rounding rounding,
                 function_ref<Levels(ImplicitLocOpBuilder &)> getLevels) {
  if (!evaluateIfConstant(op.getMin()) || !evaluateIfConstant(op.getMax()))
    return Outcome::refused("the range arrives at run time");
  bool isWords =
      std::is_same_v<OpT, FakeQuantScaledOp> && op.getNumBits() == 16 && !axis;
  if (op.getNumBits() < 2 || (op.getNumBits() > 8 && !isWords))
    return Outcome::refused("a quantized type has from 2 to 8 bits");
  Type element = getTypeOfLevels(op, axis, getLevels);
  if (!element)
    return Outcome::refused("the range is empty or reversed, and has no scale");
  Value stored =
      build<QuantizeOp>(b, element, op.getInput(), rounding, ArrayAttr());
  b.rewriter.replaceOpWithNewOp<DequantizeOp>(op, op.getType(), stored);
  return Outcome::made("turned fake quantization into a quantized type");
}

static Outcome castNudged(FakeQuantOp op, FoldBuilder &b) {
  std::optional<int64_t> axis;
  if (op.getForm() == FakeQuantForm::PerChannel) {
    if (!op.getInput().getType().hasRank())
      return Outcome::refused("the input's rank is not known yet");
    axis = op.getInput().getType().getRank() - 1;
  }
  return replaceWithCasts(
      op, b, axis, Rounding::TiesUp,
      [&](ImplicitLocOpBuilder &scratch) { return nudge(scratch, op).levels; });
}

static Outcome castSymmetric(FakeQuantScaledOp op, FoldBuilder &b) {
  if (!op.getRangeGiven())
    return Outcome::refused("the range is that of the input");
  return replaceWithCasts(
      op, b, op.getAxis(),
      op.getTiesUp() ? Rounding::TiesUp : Rounding::TiesEven,
      [&](ImplicitLocOpBuilder &scratch) {
        Levels levels =
            fitSymmetric(scratch, op, op.getMin(), op.getMax()).levels;
        // A reversed range must still fail at run time.
        levels.step =
            select(Formula(op.getMin()) < op.getMax(), levels.step, 0.0);
        return levels;
      });
}

void qgraph::addFakeQuantFolds(FoldSet &folds) {
  folds.add("cast-fake-quant", castNudged);
  folds.add("cast-fake-quant", castSymmetric);
}
