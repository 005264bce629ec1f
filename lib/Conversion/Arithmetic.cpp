//===- Arithmetic.cpp - The rounding recipes, as IR -----------------------===//

#include "quant-opt/Conversion/Arithmetic.h"
#include <bit>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

Type qgraph::withElement(Value like, Type element) {
  auto vector = dyn_cast<VectorType>(like.getType());
  return vector ? vector.clone(element) : element;
}

Value qgraph::splatLike(ImplicitLocOpBuilder &b, Value like, TypedAttr value) {
  if (auto vector = dyn_cast<VectorType>(like.getType()))
    value = DenseElementsAttr::get(vector.clone(value.getType()), value);
  return arith::ConstantOp::create(b, value);
}

Value qgraph::intLike(ImplicitLocOpBuilder &b, Value like, int64_t value) {
  return splatLike(b, like,
                   b.getIntegerAttr(getElementTypeOrSelf(like), value));
}

Value qgraph::floatLike(ImplicitLocOpBuilder &b, Value like, double value) {
  return splatLike(b, like, b.getFloatAttr(b.getF32Type(), value));
}

static Value toI64(ImplicitLocOpBuilder &b, Value value) {
  return arith::ExtSIOp::create(b, withElement(value, b.getI64Type()), value);
}

Value qgraph::isNegative(ImplicitLocOpBuilder &b, Value value) {
  return arith::CmpIOp::create(b, CmpIPredicate::slt, value,
                               intLike(b, value, 0));
}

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
  return arith::TruncIOp::create(
      b, withElement(value, element ? element : b.getI8Type()), value);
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
    Value bound = floatLike(b, value, limit);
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

Value qgraph::multiplyHigh(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  Value wide = toI64(b, lhs);
  wide = arith::MulIOp::create(b, wide, toI64(b, rhs));
  wide = arith::AddIOp::create(b, wide, intLike(b, wide, int64_t{1} << 30));
  wide = arith::ShRSIOp::create(b, wide, intLike(b, wide, 31));
  return arith::TruncIOp::create(b, lhs.getType(), wide);
}

// (2 * value + 2^amount - (value < 0)) >> (amount + 1): the doubling makes an
// amount of zero no special case.
Value qgraph::shiftRightRounding(ImplicitLocOpBuilder &b, Value value,
                                 Value amount) {
  Value wide = toI64(b, value);
  amount = toI64(b, amount);
  Value one = intLike(b, wide, 1);
  Value negative =
      arith::ExtUIOp::create(b, wide.getType(), isNegative(b, wide));
  wide = arith::ShLIOp::create(b, wide, one);
  wide = arith::AddIOp::create(b, wide, arith::ShLIOp::create(b, one, amount));
  wide = arith::SubIOp::create(b, wide, negative);
  wide = arith::ShRSIOp::create(b, wide, arith::AddIOp::create(b, amount, one));
  return arith::TruncIOp::create(b, value.getType(), wide);
}

Value qgraph::scale(ImplicitLocOpBuilder &b, Value value, Value mantissa,
                    Value exponent) {
  Value left =
      b.createOrFold<arith::MaxSIOp>(exponent, intLike(b, exponent, 0));
  Value right = b.createOrFold<arith::SubIOp>(left, exponent);
  value = multiplyHigh(b, b.createOrFold<arith::ShLIOp>(value, left), mantissa);
  return matchPattern(right, m_Zero()) ? value
                                       : shiftRightRounding(b, value, right);
}

Value qgraph::scale(ImplicitLocOpBuilder &b, Value value,
                    Multiplier multiplier) {
  Value mantissa = intLike(b, value, multiplier.mantissa);
  return scale(b, value, mantissa, intLike(b, value, multiplier.exponent));
}

Value qgraph::storeScaled(ImplicitLocOpBuilder &b, Value scaled,
                          const Quantization &output) {
  Value zeroPoint = intLike(b, scaled, output.zeroPoint);
  return saturate(b, arith::AddIOp::create(b, scaled, zeroPoint), output.range);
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

/// Rounds floats that are not NaN to i32. `math.round` would call libm.
static Value roundToSteps(ImplicitLocOpBuilder &b, Value real,
                          Rounding rounding) {
  // Any more steps saturate all the same, and might not convert to an integer.
  constexpr double maxSteps = 1 << 16;
  real = clampBetween(b, real, -maxSteps, maxSteps);
  Type type = withElement(real, b.getI32Type());
  if (rounding == Rounding::TiesEven) {
    // The addition rounds, and leaves the whole number in the low bits.
    constexpr float rounder = 0x1.8p23;
    Value bits = arith::BitcastOp::create(
        b, type, arith::AddFOp::create(b, real, floatLike(b, real, rounder)));
    return arith::SubIOp::create(
        b, bits, intLike(b, bits, std::bit_cast<int32_t>(rounder)));
  }

  Value whole = arith::FPToSIOp::create(b, type, real);
  Value rest = arith::SubFOp::create(
      b, real, arith::SIToFPOp::create(b, real.getType(), whole));
  Value up = arith::CmpFOp::create(b, CmpFPredicate::OGE, rest,
                                   floatLike(b, real, 0.5));
  Value down = arith::CmpFOp::create(
      b, rounding == Rounding::TiesUp ? CmpFPredicate::OLT : CmpFPredicate::OLE,
      rest, floatLike(b, real, -0.5));
  whole = arith::AddIOp::create(b, whole, arith::ExtUIOp::create(b, type, up));
  return arith::SubIOp::create(b, whole, arith::ExtUIOp::create(b, type, down));
}

static Value toF32(ImplicitLocOpBuilder &b, Value value) {
  return arith::SIToFPOp::create(b, withElement(value, b.getF32Type()), value);
}

Value qgraph::scaleInFloat(ImplicitLocOpBuilder &b, Value value, Value ratio) {
  return roundToSteps(b, arith::MulFOp::create(b, toF32(b, value), ratio),
                      Rounding::TiesEven);
}

Value qgraph::requantize(ImplicitLocOpBuilder &b, Value value,
                         const Requantization &last) {
  Value scaled =
      last.isFloat()
          ? scaleInFloat(b, value, floatLike(b, value, last.getRatio(0)))
          : scale(b, value, last.getMultiplier(0));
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
                       Value zeroPoint, StoredRange range, Rounding rounding) {
  Value steps = arith::DivFOp::create(b, real, step);
  Value isNaN = arith::CmpFOp::create(b, CmpFPredicate::UNO, steps, steps);
  steps = arith::SelectOp::create(b, isNaN, floatLike(b, steps, 0), steps);
  return saturate(
      b, arith::AddIOp::create(b, roundToSteps(b, steps, rounding), zeroPoint),
      range);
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
  if (getElementTypeOrSelf(sum).isF32())
    return arith::AddFOp::create(b, sum, arith::MulFOp::create(b, lhs, rhs));
  return arith::AddIOp::create(b, sum, arith::MulIOp::create(b, lhs, rhs));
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
  if (isa<MulOp>(op))
    return arith::MulIOp::create(b, operands[0], operands[1]);

  for (auto [operand, multiplier] :
       llvm::zip_equal(operands, getAddendMultipliers(op))) {
    // The operand with the larger scale is just halved, which rounds nothing.
    bool isHalved = multiplier == splitRatio(0.5);
    operand = arith::ShLIOp::create(
        b, operand, intLike(b, operand, addFractionBits - (isHalved ? 1 : 0)));
    if (!isHalved)
      operand = scaleAddend(operand, multiplier);
  }
  if (isa<SubOp>(op))
    return arith::SubIOp::create(b, operands[0], operands[1]);
  return arith::AddIOp::create(b, operands[0], operands[1]);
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
