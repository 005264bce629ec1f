//===- LowerFakeQuant.cpp - Fake quantization as arithmetic ---------------===//

#include "Expansion.h"

#include "quant-opt/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_LOWERFAKEQUANTPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

namespace {
/// A range that has slid until zero is one of its levels.
struct NudgedRange {
  Formula step, inverseStep, low, high;
  /// A range that training has not set yet: min and max are both 0.
  Formula isUnset;
};
} // namespace

template <typename OpT>
static NudgedRange nudge(ImplicitLocOpBuilder &b, OpT op) {
  Formula least = op.getMin();
  Formula greatest = op.getMax();
  double first = op.getNarrowRange() ? 1 : 0;
  double last = std::ldexp(1, op.getNumBits()) - 1;
  Formula step = ((greatest - least) / (last - first)).evaluate(b);
  Formula zeroPoint =
      roundAway(clamp(first - least / step, first, last)).evaluate(b);
  return {step, ((last - first) / (greatest - least)).evaluate(b),
          ((first - zeroPoint) * step).evaluate(b),
          ((last - zeroPoint) * step).evaluate(b),
          (equal(least, 0.0) & equal(greatest, 0.0)).evaluate(b)};
}

static Values expand(ImplicitLocOpBuilder &b, FakeQuantOp op) {
  auto [step, inverseStep, low, high, isUnset] = nudge(b, op);
  Formula above = clamp(op.getInput(), low, high) - low;
  if (op.getForm() == FakeQuantForm::TFLite)
    return {(roundAway(above * (1.0 / step)) * step + low).evaluate(b)};
  Formula zeroLevel = floor(-low * inverseStep + 0.5).evaluate(b);
  Formula levels =
      op.getForm() == FakeQuantForm::Vars ? above / step : above * inverseStep;
  return {
      select(isUnset, 0.0, floor(levels - zeroLevel + 0.5) * step).evaluate(b)};
}

static Values expand(ImplicitLocOpBuilder &b, FakeQuantGradOp op) {
  NudgedRange range = nudge(b, op);
  Formula x = op.getInput();
  auto passWhere = [&](const Formula &condition, double ifUnset) {
    return (op.getGradient() * select(range.isUnset, ifUnset, f32(condition)))
        .evaluate(b);
  };
  std::optional<int64_t> channels;
  if (op.getForm() == FakeQuantForm::PerChannel)
    channels = std::ssize(getDims(op.getInput())) - 1;
  return {
      passWhere((range.low <= x) & (x <= range.high), 1),
      reduceAllBut(b, Reduction::Sum, passWhere(x < range.low, 0), channels),
      reduceAllBut(b, Reduction::Sum, passWhere(range.high < x, 0), channels)};
}

static Values expand(ImplicitLocOpBuilder &b, FakeQuantScaledOp op) {
  Value input = op.getInput();
  auto getBound = [&](Value given, Reduction kind) -> Formula {
    Value bound =
        op.getRangeGiven() ? given : reduceAllBut(b, kind, input, op.getAxis());
    return alongAxis(b, bound, input, op.getAxis());
  };
  Formula low = getBound(op.getMin(), Reduction::Min);
  Formula high = getBound(op.getMax(), Reduction::Max);
  if (op.getRangeGiven())
    requireRange(b, low <= high);

  double levels =
      std::ldexp(1, op.getNumBits() - (op.getSignedInput() ? 1 : 0));
  double first =
      op.getSignedInput() ? -levels + (op.getNarrowRange() ? 1 : 0) : 0;
  double last = levels - 1;
  Formula fromLow = getScaleToReach(first, low);
  Formula fromHigh = getScaleToReach(last, high);
  Formula lowDecides = fromLow < fromHigh;
  Formula factor = select(lowDecides, fromLow, fromHigh).evaluate(b);
  Formula step = select(lowDecides, low / first, high / last).evaluate(b);

  Formula x = input;
  if (op.getRangeGiven()) {
    Formula least = select(lowDecides, low, first * step).evaluate(b);
    x = clamp(x, least, select(lowDecides, last * step, high).evaluate(b));
  }
  x = x * factor;
  return {
      ((op.getTiesUp() ? floor(x + 0.5) : roundEven(x)) * step).evaluate(b)};
}

namespace {
struct LowerFakeQuant : qgraph::impl::LowerFakeQuantPassBase<LowerFakeQuant> {
  void runOnOperation() override {
    expandOps(getOperation(), [](ImplicitLocOpBuilder &b, Operation *op) {
      return TypeSwitch<Operation *, Values>(op)
          .Case<FakeQuantOp, FakeQuantGradOp, FakeQuantScaledOp>(
              [&](auto typed) { return expand(b, typed); })
          .Default(Values());
    });
  }
};
} // namespace
