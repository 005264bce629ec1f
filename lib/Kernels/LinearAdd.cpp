//===- LinearAdd.cpp - An add as one linear form --------------------------===//

#include "LinearAdd.h"

#include "Instructions.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

/// A factor is multiplied as two signed words of this many bits.
constexpr int64_t digitBits = 15;
constexpr int64_t numValues = 256;

static double toReal(Multiplier multiplier) {
  return std::ldexp(multiplier.mantissa, multiplier.exponent - 31);
}

// Each case bounds the offset from below and above, unless it is clamped there.
bool LinearAdd::fitOffset(Operation *op) {
  std::array<std::array<int32_t, numValues>, 2> addends{};
  for (auto [values, input, multiplier] :
       llvm::zip_equal(addends, inputs, getAddendMultipliers(op))) {
    int32_t steps = input.getStorageRange().min - input.zeroPoint;
    for (int32_t &value : values)
      value =
          applyMultiplier(steps++ * (1 << getAddFractionBits(op)), multiplier);
  }
  Multiplier last = getRequantization(op).getMultiplier(0);
  int32_t sign = isa<SubOp>(op) ? -1 : 1;
  int64_t one = int64_t{1} << shift;
  int64_t least = std::numeric_limits<int64_t>::min();
  int64_t most = std::numeric_limits<int64_t>::max();
  for (int64_t a = 0; a < numValues; ++a) {
    for (int64_t b = 0; b < numValues; ++b) {
      int64_t result = std::clamp<int64_t>(
          int64_t{applyMultiplier(addends[0][a] + sign * addends[1][b], last)} +
              output.zeroPoint,
          output.range.min, output.range.max);
      int64_t needed = result * one - a * factors[0] - b * factors[1];
      if (result > output.range.min)
        least = std::max(least, needed);
      if (result < output.range.max)
        most = std::min(most, needed + one - 1);
    }
  }
  base = least >> shift;
  offset = least & (one - 1);
  return least <= most && llvm::isInt<16>(base);
}

std::optional<LinearAdd> LinearAdd::fit(Operation *op) {
  if (!isa<AddOp, SubOp>(op))
    return std::nullopt;
  Requantization last = getRequantization(op);
  LinearAdd form;
  form.output = last.output;
  std::array<double, 2> ratios{};
  for (auto [i, multiplier] : llvm::enumerate(getAddendMultipliers(op))) {
    form.inputs[i] = getQuantization(op->getOperand(i).getType());
    ratios[i] = std::ldexp(toReal(multiplier) * toReal(last.getMultiplier(0)),
                           getAddFractionBits(op));
  }

  // With ratios below 2^6, the steps before `base` is added fit a word.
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
  return form.fitOffset(op) ? std::optional(form) : std::nullopt;
}

/// The low or the high bytes of each 128 bits, from both in turn. Packing
/// undoes this order.
static Value interleave(KernelBuilder &b, Value lhs, Value rhs, int64_t half) {
  int64_t lanes = getLanes(lhs);
  return b.shuffle(lhs, rhs, lanes, [&](int64_t i) {
    return i % 2 * lanes + i / 16 * 16 + half * 8 + i % 16 / 2;
  });
}

Value LinearAdd::scalePairs(KernelBuilder &b, Value pairs) const {
  auto multiplyAdd = [&](Value sums, int64_t lhs, int64_t rhs) {
    Value words = intLike(b, sums, rhs * 0x10000 + (lhs & 0xffff));
    return dot(b, DotKind::Words, sums, pairs, words);
  };
  auto shiftRight = [&](Value value, int64_t bits) -> Value {
    return arith::ShRSIOp::create(b, value, intLike(b, value, bits));
  };
  constexpr int64_t lowDigit = (1 << digitBits) - 1;
  Value low = multiplyAdd(b.splat(b.getI32Type(), b.target.lanes, offset),
                          factors[0] & lowDigit, factors[1] & lowDigit);
  Value high = multiplyAdd(shiftRight(low, digitBits), factors[0] >> digitBits,
                           factors[1] >> digitBits);
  return shiftRight(high, shift - digitBits);
}

Value LinearAdd::apply(KernelBuilder &b, ValueRange stored) const {
  Values counts(stored);
  for (auto [value, input] : llvm::zip_equal(counts, inputs))
    if (input.isSigned)
      value = arith::XOrIOp::create(b, value, intLike(b, value, -128));
  Value zero = intLike(b, counts[0], 0);
  Values scaled;
  for (int64_t half : {0, 1}) {
    Value pairs = interleave(b, counts[0], counts[1], half);
    for (int64_t quarter : {0, 1})
      scaled.push_back(scalePairs(b, interleave(b, pairs, zero, quarter)));
  }
  return packResults(b, scaled, base, output);
}
