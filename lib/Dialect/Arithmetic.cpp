//===- Arithmetic.cpp - The rounding recipes, as IR -----------------------===//

#include "quant-opt/Dialect/Arithmetic.h"
#include "Recipes.h"
#include <bit>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::qgraph;
using arith::CmpFPredicate;
using recipes::Emitted;

Value qgraph::widen(ImplicitLocOpBuilder &b, Value stored, bool isSigned) {
  Type type = withElement(stored, b.getI32Type());
  if (isSigned)
    return arith::ExtSIOp::create(b, type, stored);
  return arith::ExtUIOp::create(b, type, stored);
}

Value qgraph::centre(ImplicitLocOpBuilder &b, Value stored,
                     const Quantization &type) {
  Value wide = widen(b, stored, type.isSigned);
  return b.createOrFold<arith::SubIOp>(wide, intLike(b, wide, type.zeroPoint));
}

Value qgraph::saturate(ImplicitLocOpBuilder &b, Value value, StoredRange range,
                       Type element) {
  value = arith::MaxSIOp::create(b, value, intLike(b, value, range.min));
  value = arith::MinSIOp::create(b, value, intLike(b, value, range.max));
  return arith::TruncIOp::create(b, withElement(value, element), value);
}

Value qgraph::saturate(ImplicitLocOpBuilder &b, Value value,
                       const Quantization &type) {
  return saturate(b, value, type.range, b.getIntegerType(type.bits));
}

Value qgraph::maxStored(ImplicitLocOpBuilder &b, Value lhs, Value rhs,
                        bool isSigned) {
  if (isSigned)
    return b.createOrFold<arith::MaxSIOp>(lhs, rhs);
  return b.createOrFold<arith::MaxUIOp>(lhs, rhs);
}

// The folders drop a bound that the storage implies.
Value qgraph::clampStored(ImplicitLocOpBuilder &b, Value stored,
                          const Quantization &type) {
  Value low = intLike(b, stored, type.range.min);
  Value high = intLike(b, stored, type.range.max);
  stored = maxStored(b, stored, low, type.isSigned);
  if (type.isSigned)
    return b.createOrFold<arith::MinSIOp>(stored, high);
  return b.createOrFold<arith::MinUIOp>(stored, high);
}

static Value clampBetween(ImplicitLocOpBuilder &b, Value value, double low,
                          double high) {
  for (auto [beyond, limit] : {std::pair(CmpFPredicate::OLT, low),
                               std::pair(CmpFPredicate::OGT, high)}) {
    Value bound =
        splatLike(b, value, b.getFloatAttr(getElementTypeOrSelf(value), limit));
    value = arith::SelectOp::create(
        b, arith::CmpFOp::create(b, beyond, value, bound), bound, value);
  }
  return value;
}

Value qgraph::clampFloat(ImplicitLocOpBuilder &b, Value value,
                         ArrayAttr clamp) {
  if (!clamp)
    return value;
  auto [low, high] = getFloatBounds(clamp);
  return clampBetween(b, value, low, high);
}

Value qgraph::storeScaled(ImplicitLocOpBuilder &b, Value scaled,
                          const Quantization &output) {
  Value zeroPoint = intLike(b, scaled, output.zeroPoint);
  return saturate(b, arith::AddIOp::create(b, scaled, zeroPoint), output);
}

Value qgraph::divideForAverage(ImplicitLocOpBuilder &b, AveragePoolOp op,
                               Value sum, Value count,
                               function_ref<Value(Value, Value)> divide) {
  Value zero = intLike(b, sum, 0);
  Value half = op.getTruncate()
                   ? zero
                   : arith::ShRUIOp::create(b, count, intLike(b, count, 1));
  Value size =
      arith::MaxSIOp::create(b, sum, arith::SubIOp::create(b, zero, sum));
  Value quotient = divide(arith::AddIOp::create(b, size, half), count);
  Value negated = arith::SubIOp::create(b, zero, quotient);
  return arith::SelectOp::create(b, isNegative(b, sum), negated, quotient);
}

/// Any more steps saturate all the same, and might not convert to an integer.
constexpr double maxSteps = 1 << 16;

/// Rounds floats that are not NaN to i32. `math.round` would call libm.
static Value roundToSteps(ImplicitLocOpBuilder &b, Value real,
                          Rounding rounding) {
  using recipes::rounder;
  Emitted steps{&b, clampBetween(b, real, -maxSteps, maxSteps)};
  if (rounding != Rounding::TiesEven) {
    bool bySize = rounding == Rounding::TiesAway;
    Emitted x =
        bySize ? steps.with(math::AbsFOp::create(b, steps.value)) : steps;
    Value whole = recipes::moveTiesUp(x, x + rounder - rounder).value;
    steps.value =
        bySize ? math::CopySignOp::create(b, whole, steps.value) : whole;
  }
  Emitted bits{&b,
               arith::BitcastOp::create(b, withElement(real, b.getI32Type()),
                                        (steps + rounder).value)};
  return (bits - std::bit_cast<int32_t>(rounder)).value;
}

static Value toF32(ImplicitLocOpBuilder &b, Value value) {
  return arith::SIToFPOp::create(b, withElement(value, b.getF32Type()), value);
}

/// `value` times the float64 whose halves are `low` and `high`.
static Value scaleInDouble(ImplicitLocOpBuilder &b, Value value, Value low,
                           Value high) {
  Type words = withElement(value, b.getI64Type());
  Type reals = withElement(value, b.getF64Type());
  auto constant = [&](double real) {
    return splatLike(b, value, b.getF64FloatAttr(real));
  };
  Value bits = arith::ExtUIOp::create(b, words, high);
  bits = arith::ShLIOp::create(b, bits, intLike(b, bits, 32));
  bits = arith::OrIOp::create(b, bits, arith::ExtUIOp::create(b, words, low));
  Value real = arith::SIToFPOp::create(b, reals, value);
  real =
      arith::MulFOp::create(b, real, arith::BitcastOp::create(b, reals, bits));
  real = clampBetween(b, real, -maxSteps, maxSteps);
  // Adding a full half would round the double just below it up to one.
  double half = std::nextafter(0.5, 0.0);
  Value down = constant(-half);
  Value up = constant(half);
  Value nudge = arith::SelectOp::create(b, isNegative(b, value), down, up);
  return arith::FPToSIOp::create(b, value.getType(),
                                 arith::AddFOp::create(b, real, nudge));
}

Value qgraph::scaleByWords(ImplicitLocOpBuilder &b, RescaleMethod method,
                           Value value, Value first, Value second) {
  if (method == RescaleMethod::TwoStep)
    return scale(b, value, first, second);
  if (method == RescaleMethod::Double)
    return scaleInDouble(b, value, first, second);
  Value real = toF32(b, value);
  Value ratio = b.createOrFold<arith::BitcastOp>(real.getType(), first);
  return roundToSteps(b, arith::MulFOp::create(b, real, ratio),
                      Rounding::TiesEven);
}

Value qgraph::requantize(ImplicitLocOpBuilder &b, Value value,
                         const Requantization &last) {
  auto [first, second] = last.getWords(0);
  Value word = intLike(b, value, first);
  Value scaled =
      scaleByWords(b, last.method, value, word, intLike(b, value, second));
  return storeScaled(b, scaled, last.output);
}

Value qgraph::rescaleAverage(ImplicitLocOpBuilder &b, AveragePoolOp op,
                             Value sum, Value count) {
  Requantization last = getRequantization(op);
  Value zeroPoint =
      intLike(b, sum, getQuantization(op.getInput().getType()).zeroPoint);
  Value centred =
      toF32(b, arith::SubIOp::create(
                   b, sum, arith::MulIOp::create(b, count, zeroPoint)));
  Value average = arith::DivFOp::create(b, centred, toF32(b, count));
  Value steps = arith::MulFOp::create(b, average,
                                      floatLike(b, average, last.getRatio(0)));
  return storeScaled(b, roundToSteps(b, steps, Rounding::TiesEven),
                     last.output);
}

Value qgraph::quantize(ImplicitLocOpBuilder &b, Value real, Value step,
                       Value zeroPoint, const Quantization &type,
                       Rounding rounding) {
  Value steps = arith::DivFOp::create(b, real, step);
  Value isNaN = arith::CmpFOp::create(b, CmpFPredicate::UNO, steps, steps);
  steps = arith::SelectOp::create(b, isNaN, floatLike(b, steps, 0), steps);
  return saturate(
      b, arith::AddIOp::create(b, roundToSteps(b, steps, rounding), zeroPoint),
      type);
}

Value qgraph::dequantize(ImplicitLocOpBuilder &b, Value stored, bool isSigned,
                         Value step, Value zeroPoint) {
  Value steps = arith::SubIOp::create(b, widen(b, stored, isSigned), zeroPoint);
  return arith::MulFOp::create(
      b, arith::SIToFPOp::create(b, step.getType(), steps), step);
}

Value qgraph::toFactor(ImplicitLocOpBuilder &b, Value stored, Value tensor) {
  return isQuantized(tensor)
             ? centre(b, stored, getQuantization(tensor.getType()))
             : stored;
}

Value qgraph::multiplyAdd(ImplicitLocOpBuilder &b, Value sum, Value lhs,
                          Value rhs) {
  if (getElementTypeOrSelf(sum).isInteger(64)) {
    lhs = arith::ExtSIOp::create(b, sum.getType(), lhs);
    rhs = arith::ExtSIOp::create(b, sum.getType(), rhs);
  }
  if (getElementTypeOrSelf(sum).isF32())
    return arith::AddFOp::create(b, sum, arith::MulFOp::create(b, lhs, rhs));
  return arith::AddIOp::create(b, sum, arith::MulIOp::create(b, lhs, rhs));
}

Type qgraph::getSumType(Operation *op) {
  Type result = getElementTypeOrSelf(op->getResult(0));
  return result.isIntOrFloat() ? result
                               : IntegerType::get(op->getContext(), 32);
}

Value qgraph::finishSum(ImplicitLocOpBuilder &b, Operation *op, Value sum) {
  if (isQuantized(op->getResult(0)))
    return requantize(b, sum, getRequantization(op));
  return clampFloat(b, sum, op->getAttrOfType<ArrayAttr>("clamp"));
}

Value qgraph::combineOperands(ImplicitLocOpBuilder &b, Operation *op,
                              ValueRange stored, ScaleAddendFn scaleAddend) {
  SmallVector<Value, 2> operands;
  for (auto [value, type] : llvm::zip_equal(stored, op->getOperandTypes()))
    operands.push_back(centre(b, value, getQuantization(type)));
  if (isa<RequantizeOp>(op))
    return operands[0];

  recipes::TwoStepArithmetic recipe(op);
  auto scaleBy = [&](Emitted value, Multiplier multiplier) {
    return value.with(scaleAddend(value.value, multiplier));
  };
  Emitted lhs = recipe.prepare(0, Emitted{&b, operands[0]}, scaleBy);
  Emitted rhs = recipe.prepare(1, Emitted{&b, operands[1]}, scaleBy);
  return recipe.combine(lhs, rhs).value;
}

Value qgraph::computeInIntegers(ImplicitLocOpBuilder &b, Operation *op,
                                ValueRange stored) {
  auto scaleBy = [&](Value value, Multiplier multiplier) {
    return scale(b, value, multiplier);
  };
  return requantize(b, combineOperands(b, op, stored, scaleBy),
                    getRequantization(op));
}

TapRange qgraph::getTapRange(ImplicitLocOpBuilder &b, const WindowAxis &axis,
                             Value output) {
  auto constant = [&](int64_t value) { return intLike(b, output, value); };
  Value start = b.createOrFold<arith::MulIOp>(output, constant(axis.stride));
  start = b.createOrFold<arith::SubIOp>(start, constant(axis.before));
  Value end = b.createOrFold<arith::AddIOp>(start, constant(axis.taps));
  if (!axis.isPadded())
    return {start, end};
  return {b.createOrFold<arith::MaxSIOp>(start, constant(0)),
          b.createOrFold<arith::MinSIOp>(end, constant(axis.input))};
}

Value qgraph::countTaps(ImplicitLocOpBuilder &b, TapRange rows,
                        TapRange columns) {
  Value height = b.createOrFold<arith::SubIOp>(rows.end, rows.begin);
  Value width = b.createOrFold<arith::SubIOp>(columns.end, columns.begin);
  return b.createOrFold<arith::MulIOp>(height, width);
}
