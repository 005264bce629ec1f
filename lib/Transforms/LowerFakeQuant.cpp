//===- LowerFakeQuant.cpp - Fake quantization as arithmetic ---------------===//

#include "FakeQuantLevels.h"

#include "quant-opt/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_LOWERFAKEQUANTPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

static Values expand(ImplicitLocOpBuilder &b, FakeQuantOp op) {
  auto [levels, inverseStep, low, high, isUnset] = nudge(b, op);
  const Formula &step = levels.step;
  Formula above = clamp(op.getInput(), low, high) - low;
  if (op.getForm() == FakeQuantForm::TFLite)
    return {(roundAway(above * (1.0 / step)) * step + low).evaluate(b)};
  Formula zeroLevel = floor(-low * inverseStep + 0.5).evaluate(b);
  Formula steps =
      op.getForm() == FakeQuantForm::Vars ? above / step : above * inverseStep;
  return {
      select(isUnset, 0.0, floor(steps - zeroLevel + 0.5) * step).evaluate(b)};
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

  auto [levels, factor, lowDecides] = fitSymmetric(b, op, low, high);
  auto [step, zeroPoint, first, last] = levels;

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
