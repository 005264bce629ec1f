//===- ExpandRangeOps.cpp - Range ops as core ops -------------------------===//

#include "RangeCodes.h"

#include "quant-opt/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_EXPANDRANGEOPSPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

static Values expand(ImplicitLocOpBuilder &b, RangeQuantizeOp op) {
  requireRange(b, Formula(op.getMin()) <= op.getMax());
  Formula size = max(1.0, max(abs(op.getMin()), abs(op.getMax())));
  Value low = min(0.0, op.getMin()).evaluate(b);
  Value high =
      max(0.0,
          max(op.getMax(), low + size * op.getMinimumRange().convertToDouble()))
          .evaluate(b);
  auto along = [&](Value bound) -> Formula {
    return alongAxis(b, bound, op.getInput(), op.getAxis());
  };
  auto getRange = [&] {
    Formula least = along(low);
    return CodeRange(op.getOutput(), least, along(high));
  };
  auto finish = [&](const CodeRange &range, const Formula &code) -> Values {
    return {i32(clamp(code, range.least, range.greatest))
                .evaluate(b, getElementTypeOrSelf(op.getOutput())),
            low, high};
  };

  CodeRange range = getRange();
  if (op.getMode() == RangeMode::MinFirst)
    return finish(range, range.fastCode(op.getInput()));
  if (op.getMode() == RangeMode::MinCombined) {
    Formula factor =
        f32(range.getSteps() / f64(range.high - range.low)).evaluate(b);
    Formula steps =
        (clamp(op.getInput(), range.low, range.high) - range.low) * factor;
    return finish(range, range.least == 0 ? steps + 0.5
                                          : roundAway(steps + range.least));
  }
  double first = range.least + (op.getNarrowRange() ? 1 : 0);
  Value factor =
      min(getScaleToReach(first, low), getScaleToReach(range.greatest, high))
          .evaluate(b);
  low = (first / Formula(factor)).evaluate(b);
  high = (range.greatest / Formula(factor)).evaluate(b);
  range = getRange();
  Formula steps = clamp(op.getInput(), range.low, range.high) * along(factor);
  return finish(range, op.getTiesEven() ? roundEven(steps) : roundAway(steps));
}

static Values expand(ImplicitLocOpBuilder &b, RangeDequantizeOp op) {
  Value input = op.getInput();
  Formula low = alongAxis(b, op.getMin(), input, op.getAxis());
  Formula high = alongAxis(b, op.getMax(), input, op.getAxis());
  CodeRange range(input, low, high);
  if (op.getMode() == RangeMode::MinFirst)
    return {range.fastReal(input).evaluate(b)};
  if (op.getMode() == RangeMode::MinCombined)
    return {
        ((f32(input) - range.least) * ((high - low) / range.getSteps()) + low)
            .evaluate(b)};
  Formula step = high / range.greatest;
  if (range.least != 0)
    step = max(low / (range.least + (op.getNarrowRange() ? 1 : 0)), step);
  return {(f32(input) * step).evaluate(b)};
}

static Values getUsedRange(ImplicitLocOpBuilder &b, Value codes, Value low,
                           Value high) {
  CodeRange range(codes, low, high);
  return {
      min(0.0, range.real(reduceAllBut(b, Reduction::Min, codes))).evaluate(b),
      range.real(reduceAllBut(b, Reduction::Max, codes)).evaluate(b)};
}

/// i32 codes to bytes in `wanted`, with 16 fraction bits.
static Values requantize(ImplicitLocOpBuilder &b, Value codes,
                         const Formula &low, const Formula &high,
                         ValueRange wanted) {
  constexpr double one = 1 << 16;
  Formula width = Formula(wanted[1]) - wanted[0];
  auto unlessEmpty = [&](const Formula &x) {
    return select(equal(width, 0.0), 0.0, i64(x));
  };
  Formula factor =
      unlessEmpty(f64(255 * one) * (high - low) / width).evaluate(b);
  Formula offset =
      (unlessEmpty((low + high) / 2.0 * f32(255.0 / f64(width)) * one) -
       unlessEmpty(roundAway(one * (f64(wanted[0]) * 255.0) / width)) + one / 2)
          .evaluate(b);
  // clamp(scaled + offset, 0, top), with the limits moved before the addition
  // so that each element needs only 32 bits.
  constexpr double top = 256 * one - 1;
  Formula least = clamp(-offset, -0x1p31, 0x1p31 - 1);
  Formula greatest = clamp(top - offset, -0x1p31, 0x1p31 - 1);
  Formula shift = i32(clamp(least + offset, 0.0, top) - least);
  Formula scaled =
      clamp(i32((i64(codes) * factor) >> 32.0), i32(least), i32(greatest));
  return {((scaled + shift) >> 16.0).evaluate(b, b.getIntegerType(8, false)),
          wanted[0], wanted[1]};
}

static Values expand(ImplicitLocOpBuilder &b, RangeUsedOp op) {
  return getUsedRange(b, op.getInput(), op.getMin(), op.getMax());
}

static Values expand(ImplicitLocOpBuilder &b, RangeRequantizeOp op) {
  Formula low = op.getWantedMin();
  requireRange(b, (low <= 0.0) & (low <= op.getWantedMax()));
  return requantize(b, op.getInput(), op.getMin(), op.getMax(),
                    {op.getWantedMin(), op.getWantedMax()});
}

static Values expand(ImplicitLocOpBuilder &b, RangeShrinkOp op) {
  return requantize(b, op.getInput(), op.getMin(), op.getMax(),
                    getUsedRange(b, op.getInput(), op.getMin(), op.getMax()));
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

namespace {
/// The i32 codes from `-bound` to `bound`.
struct SymmetricRange : CodeRange {
  SymmetricRange(ImplicitLocOpBuilder &b, Value bound)
      : CodeRange(b.getI32Type(), (-Formula(bound)).evaluate(b), bound) {}

  Values withCodes(ImplicitLocOpBuilder &b, const Formula &codes) const {
    return {i32(codes).evaluate(b), low.evaluate(b), high.evaluate(b)};
  }
};
} // namespace

static Values expand(ImplicitLocOpBuilder &b, RangeMulOp op) {
  auto [lhs, rhs] = getOperandRanges(op);
  requireNotEmpty(b, lhs, rhs);
  Values results{((op.getLhs() - i32(lhs.rawCode(0.0))) *
                  (op.getRhs() - i32(rhs.rawCode(0.0))))
                     .evaluate(b)};
  results.append(getProductRange(b, lhs, rhs));
  return results;
}

static Values expand(ImplicitLocOpBuilder &b, RangeAddOp op) {
  auto [lhs, rhs] = getOperandRanges(op);
  requireNotEmpty(b, lhs, rhs);
  SymmetricRange sum(
      b,
      (max(abs(min(lhs.low, rhs.low)), abs(max(lhs.high, rhs.high))) * 0x1p14)
          .evaluate(b));
  // A single element is converted with care, and many by a straight line.
  auto convert = [&](Value codes, const CodeRange &range, bool isSingle) {
    if (isSingle)
      return sum.code(range.real(codes));
    Formula first = i32(sum.rawCode(range.real(0.0)));
    return first + codes * (i32(sum.rawCode(range.real(1.0))) - first);
  };
  bool lhsIsSingle = op.getLhs().getType().getNumElements() == 1;
  bool rhsIsSingle = op.getRhs().getType().getNumElements() == 1;
  return sum.withCodes(
      b, convert(op.getLhs(), lhs, lhsIsSingle) +
             convert(op.getRhs(), rhs, rhsIsSingle && !lhsIsSingle));
}

static Values expand(ImplicitLocOpBuilder &b, RangeBiasAddOp op) {
  auto [lhs, rhs] = getOperandRanges(op);
  SymmetricRange sum(
      b, (max(lhs.high, max(-lhs.low, max(rhs.high, -rhs.low))) * 0x1p17)
             .evaluate(b));
  Formula bias =
      (sum.fastCode(rhs.fastReal(op.getRhs())) + sum.code(0.0)).evaluate(b);
  return sum.withCodes(b, sum.fastCode(lhs.fastReal(op.getLhs())) + bias);
}

static Values expand(ImplicitLocOpBuilder &b, RangeBatchNormOp op) {
  for (Value bound : op->getOperands())
    if (getElementTypeOrSelf(bound).isF32() &&
        failed(getDimsOfRank(bound, 0, "each range bound",
                             [&] { return op.emitOpError(); })))
      return {};
  // The range's 2^32 codes cover 2^21, so that of 1 is 2^11.
  constexpr double codeOfOne = 1 << 11;
  SymmetricRange result(b, createFloat(b, b.getLoc(), 0x1p20F));
  auto read = [&](unsigned triple) {
    ValueRange operands = op->getOperands().slice(3 * triple, 3);
    return CodeRange(operands[0], operands[1], operands[2]).real(operands[0]);
  };
  Formula factor = 1.0 / sqrt(read(2) + op.getEpsilon().convertToDouble());
  if (op.getUseGamma())
    factor = factor * read(4);
  Formula factorCode = result.code(factor).evaluate(b);
  Formula offsetCode = result.code(-read(1) * factor + read(3)).evaluate(b);
  return result.withCodes(b, result.code(read(0)) * factorCode / codeOfOne +
                                 offsetCode);
}

static Values expand(ImplicitLocOpBuilder &b, RangeReluOp op) {
  CodeRange range(op.getInput(), op.getMin(), op.getMax());
  Formula codes = max(op.getInput(), range.code(0.0));
  if (op.getSix())
    codes = min(codes, range.code(6.0));
  return {codes.evaluate(b, getElementTypeOrSelf(op.getInput())), op.getMin(),
          op.getMax()};
}

//===----------------------------------------------------------------------===//
// Movement
//===----------------------------------------------------------------------===//

static Values expand(ImplicitLocOpBuilder &b, RangePoolOp op) {
  Value input = asQuantized(b, op.getInput(), 0);
  Type element = getElementTypeOrSelf(input);
  Value pooled =
      op.getAverage()
          ? build<AveragePoolOp>(b, element, input, op.getWindow(),
                                 op.getStridesAttr(), DenseI64ArrayAttr(),
                                 op.getSamePadding(), ArrayAttr(),
                                 /*truncate=*/true, RescaleAttr())
          : build<MaxPoolOp>(b, element, input, op.getWindow(),
                             op.getStridesAttr(), DenseI64ArrayAttr(),
                             op.getSamePadding(), ArrayAttr());
  return {build<ReinterpretOp>(b, getElementTypeOrSelf(op.getInput()), pooled),
          op.getMin(), op.getMax()};
}

static Values expand(ImplicitLocOpBuilder &b, RangeReshapeOp op) {
  return {ReshapeOp::create(b, op.getOutput().getType(), op.getInput(),
                            op.getShape()),
          op.getMin(), op.getMax()};
}

static Values expand(ImplicitLocOpBuilder &b, RangeConcatOp op) {
  Type element = getElementTypeOrSelf(op.getOutput());
  Formula low = f32(0.0);
  Formula high = op.getMaxes().front();
  for (auto [least, greatest] : llvm::zip_equal(op.getMins(), op.getMaxes())) {
    low = min(low, least).evaluate(b);
    high = max(high, greatest).evaluate(b);
  }
  if (!element.isUnsignedInteger()) {
    high = max(abs(low), abs(high)).evaluate(b);
    low = (-high).evaluate(b);
  }
  CodeRange joint(element, low, high);
  SmallVector<Value> parts;
  for (auto [codes, least, greatest] :
       llvm::zip_equal(op.getInputs(), op.getMins(), op.getMaxes())) {
    Formula converted =
        joint.fastCode(CodeRange(codes, least, greatest).fastReal(codes));
    parts.push_back(
        select(equal(least, low) & equal(greatest, high), codes, converted)
            .evaluate(b, element));
  }
  return {ConcatOp::create(b, op.getOutput().getType(), parts, op.getAxis()),
          low.evaluate(b), high.evaluate(b)};
}

Values qgraph::expandRangeOp(ImplicitLocOpBuilder &b, Operation *op) {
  using ::expand;
  using qgraph::expand;
  return TypeSwitch<Operation *, Values>(op)
      .Case<RangeAddOp, RangeBatchNormOp, RangeBiasAddOp, RangeConcatOp,
            RangeConv2DOp, RangeDequantizeOp, RangeMatMulOp, RangeMulOp,
            RangePoolOp, RangeQuantizeOp, RangeReluOp, RangeRequantizeOp,
            RangeReshapeOp, RangeShrinkOp, RangeUsedOp>(
          [&](auto typed) { return expand(b, typed); })
      .Default(Values());
}

namespace {
struct ExpandRangeOps : qgraph::impl::ExpandRangeOpsPassBase<ExpandRangeOps> {
  void runOnOperation() override {
    expandOps(getOperation(), expandRangeOp);
    expandOps(getOperation(), expandLinearOp);
  }
};
} // namespace
