//===- LinearAdd.cpp - An add as one linear form --------------------------===//

#include "LinearAdd.h"

#include "Dialect/Recipes.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// A factor is multiplied as two signed words of this many bits.
constexpr int64_t digitBits = 15;
constexpr int64_t lowDigit = (1 << digitBits) - 1;

static double toReal(Multiplier multiplier) {
  return std::ldexp(multiplier.mantissa, multiplier.exponent - 31);
}

// Each case bounds the offset from below and above, unless it is clamped there.
std::optional<LinearAdd::Offsets> LinearAdd::findExactOffsets() const {
  using Cases = recipes::ByteArithmeticCases;
  Cases cases(op);
  Quantization output = getResultQuantization(op);
  int64_t one = int64_t{1} << shift;
  int64_t least = std::numeric_limits<int64_t>::min();
  int64_t most = std::numeric_limits<int64_t>::max();
  for (int32_t a = 0; a < Cases::numValues; ++a) {
    for (int32_t b = 0; b < Cases::numValues; ++b) {
      int64_t result = cases.get(a, b);
      int64_t needed = result * one - a * factors[0] - b * factors[1];
      if (result > output.range.min)
        least = std::max(least, needed);
      if (result < output.range.max)
        most = std::min(most, needed + one - 1);
    }
  }
  // The offset's whole steps are added as a word.
  if (least > most || !llvm::isInt<16>(least >> shift))
    return std::nullopt;
  return Offsets{least, std::min(most, llvm::maxIntN(16) * one + one - 1)};
}

std::optional<LinearAdd> LinearAdd::get(Operation *op) {
  if (!isa<AddOp, SubOp>(op))
    return std::nullopt;
  Requantization last = getRequantization(op);
  LinearAdd form;
  form.op = op;
  std::array<double, 2> ratios{};
  for (auto [ratio, multiplier] :
       llvm::zip_equal(ratios, getAddendMultipliers(op)))
    ratio = std::ldexp(toReal(multiplier) * toReal(last.getMultiplier(0)),
                       getAddFractionBits(op));

  // With ratios below 2^6, the steps before the offset's whole ones fit a word.
  constexpr int maxWholeBits = 6;
  int wholeBits = std::ilogb(std::max({ratios[0], ratios[1], 0.5})) + 1;
  if (wholeBits > maxWholeBits)
    return std::nullopt;
  form.shift = 2 * digitBits - wholeBits;
  for (auto [factor, ratio] : llvm::zip_equal(form.factors, ratios))
    factor =
        static_cast<int64_t>(std::ldexp(ratio, static_cast<int>(form.shift)));
  if (isa<SubOp>(op))
    form.factors[1] = -form.factors[1];
  return form;
}

/// The low or the high bytes of each 128 bits, from both in turn. Narrowing
/// undoes this order.
static Value interleave(KernelBuilder &b, Value lhs, Value rhs, int64_t half) {
  int64_t lanes = getLanes(lhs);
  return b.shuffle(lhs, rhs, lanes, [&](int64_t i) {
    return i % 2 * lanes + i / 16 * 16 + half * 8 + i % 16 / 2;
  });
}

/// Those same bytes of `bytes` alone, as words.
static Value widenHalf(KernelBuilder &b, Value bytes, int64_t half) {
  // See test/Workarounds/helium-interleave.ll.
  if (getLanes(bytes) == 16) {
    Value part = b.slice(bytes, 8 * half, 8);
    return arith::ExtUIOp::create(b, withElement(part, b.getI16Type()), part);
  }
  return interleave(b, bytes, intLike(b, bytes, 0), half);
}

static Value shiftRight(KernelBuilder &b, Value value, int64_t bits) {
  return arith::ShRSIOp::create(b, value, intLike(b, value, bits));
}

Value LinearAdd::scalePairs(KernelBuilder &b, Value pairs) const {
  pairs = b.bitcast(pairs, b.getI16Type());
  auto multiplyAdd = [&](Value sums, int64_t lhs, int64_t rhs) {
    Value words = intLike(b, sums, rhs * 0x10000 + (lhs & 0xffff));
    return b.target.addPairProducts(b, sums, pairs,
                                    b.bitcast(words, b.getI16Type()));
  };
  int64_t fraction = offset & ((int64_t{1} << shift) - 1);
  Value low = multiplyAdd(b.splat(b.getI32Type(), b.target.lanes, fraction),
                          factors[0] & lowDigit, factors[1] & lowDigit);
  Value high = multiplyAdd(shiftRight(b, low, digitBits),
                           factors[0] >> digitBits, factors[1] >> digitBits);
  return shiftRight(b, high, shift - digitBits);
}

Value LinearAdd::apply(KernelBuilder &b, ValueRange stored) const {
  Values counts(stored);
  for (auto [value, input] : llvm::zip_equal(counts, op->getOperandTypes()))
    if (getQuantization(input).isSigned)
      value = arith::XOrIOp::create(b, value, intLike(b, value, -128));
  Values scaled;
  for (int64_t half : {0, 1}) {
    Value pairs = interleave(b, counts[0], counts[1], half);
    for (int64_t quarter : {0, 1})
      scaled.push_back(scalePairs(b, widenHalf(b, pairs, quarter)));
  }
  return b.target.narrow(b, scaled, offset >> shift, getResultQuantization(op));
}

Value LinearAdd::applyByLanes(KernelBuilder &b, ValueRange stored) const {
  Values values;
  int64_t start = offset;
  for (auto [bytes, type, factor] :
       llvm::zip_equal(stored, op->getOperandTypes(), factors)) {
    Quantization input = getQuantization(type);
    values.push_back(widen(b, bytes, input.isSigned));
    start -= input.getStorageRange().min * factor;
  }
  auto addProducts = [&](Value sums, function_ref<int64_t(int64_t)> getDigit) {
    for (auto [value, factor] : llvm::zip_equal(values, factors))
      sums = multiplyAdd(b, sums, value, intLike(b, value, getDigit(factor)));
    return sums;
  };
  Value low =
      addProducts(intLike(b, values[0], start & ((int64_t{1} << shift) - 1)),
                  [](int64_t factor) { return factor & lowDigit; });
  Value high = addProducts(shiftRight(b, low, digitBits),
                           [](int64_t factor) { return factor >> digitBits; });
  Value steps = shiftRight(b, high, shift - digitBits);
  return saturate(
      b, arith::AddIOp::create(b, steps, intLike(b, steps, start >> shift)),
      getResultQuantization(op));
}
