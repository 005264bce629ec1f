//===- FloatScaler.cpp - Two-step rounding, proved in floats --------------===//

#include "FloatScaler.h"

#include "Dialect/Recipes.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using recipes::rounder;

static int32_t store(int64_t scaled, const Quantization &output) {
  return static_cast<int32_t>(std::clamp<int64_t>(
      scaled + output.zeroPoint, output.range.min, output.range.max));
}

//===----------------------------------------------------------------------===//
// The form, on numbers and in registers
//===----------------------------------------------------------------------===//

int32_t FloatScale::evaluate(int32_t sum, const Quantization &output) const {
  float signedNudge = sum < 0 && keepsNegatives(output) ? -nudge : nudge;
  float inner = std::fma(static_cast<float>(sum), first, signedNudge);
  int64_t bits = std::bit_cast<int32_t>(std::fma(inner, second, rounder));
  return store(bits - std::bit_cast<int32_t>(rounder), output);
}

Value FloatScaler::apply(KernelBuilder &b, Value values,
                         ValueRange operands) const {
  auto asFloats = [&](Value bits) { return b.bitcast(bits, b.getF32Type()); };
  Value nudge = operands[1];
  if (keepsNegatives(requantization.output)) {
    Value signs =
        arith::AndIOp::create(b, values, intLike(b, values, llvm::minIntN(32)));
    nudge = arith::OrIOp::create(b, signs, nudge);
  }
  auto [first, signedNudge, second] =
      std::array{asFloats(operands[0]), asFloats(nudge), asFloats(operands[2])};
  Value real = arith::SIToFPOp::create(b, first.getType(), values);
  real = math::FmaOp::create(b, real, first, signedNudge);
  real = math::FmaOp::create(b, real, second, floatLike(b, real, rounder));
  Value bits = b.bitcast(real, b.getI32Type());
  auto base = std::bit_cast<int32_t>(rounder);
  return arith::SubIOp::create(
      b, bits, intLike(b, bits, base - requantization.output.zeroPoint));
}

SmallVector<int32_t>
FloatScaler::getOperandWords(ArrayRef<int64_t> channels) const {
  SmallVector<int32_t> words;
  for (auto operand :
       {&FloatScale::first, &FloatScale::nudge, &FloatScale::second})
    for (int64_t channel : channels)
      words.push_back(std::bit_cast<int32_t>(scales[channel].*operand));
  return words;
}

//===----------------------------------------------------------------------===//
// The search
//===----------------------------------------------------------------------===//

namespace {
/// The sums that decide whether a form equals a multiplier.
struct Staircase {
  Staircase(Multiplier multiplier, const Quantization &output, SumRange range);

  struct Point {
    int32_t sum, stored;
  };
  SmallVector<Point, 512> points;
  double ratio;
  /// The nudges with which exact arithmetic would meet them all.
  double leastNudge = 0, mostNudge = 0.5;
};
} // namespace

Staircase::Staircase(Multiplier multiplier, const Quantization &output,
                     SumRange range)
    : ratio(std::ldexp(multiplier.mantissa, multiplier.exponent - 31)) {
  auto at = [&](int64_t wide) {
    auto sum = static_cast<int32_t>(wide);
    return Point{sum, store(applyMultiplier(sum, multiplier), output)};
  };
  points = {at(range.least), at(range.most)};
  for (int32_t stored = points[0].stored + 1; stored <= points[1].stored;
       ++stored) {
    double tie = stored - output.zeroPoint - 0.5;
    auto sum = std::clamp(static_cast<int64_t>(tie / ratio), range.least + 1,
                          range.most);
    while (at(sum).stored < stored)
      ++sum;
    while (at(sum - 1).stored >= stored)
      --sum;
    points.append({at(sum - 1), at(sum)});
    // The tie must lie between these two sums, once they are nudged.
    double beyond = static_cast<double>(tie > 0 ? sum : sum - 1) * ratio - tie;
    double least = tie > 0 ? -beyond : beyond;
    leastNudge = std::max(leastNudge, least);
    mostNudge = std::min(mostNudge, least + ratio);
  }
}

std::optional<FloatScale> FloatScale::find(Multiplier multiplier,
                                           const Quantization &output,
                                           SumRange range) {
  // A sum that wraps, or is shifted left, may fall as it should rise.
  if (multiplier.exponent > 0 || multiplier.mantissa < 0 ||
      !llvm::isInt<32>(range.least) || !llvm::isInt<32>(range.most))
    return std::nullopt;
  Staircase stairs(multiplier, output, range);
  // So may the bits of a float that is negative.
  if (static_cast<double>(range.least) * stairs.ratio < -rounder / 2 ||
      stairs.leastNudge > stairs.mostNudge)
    return std::nullopt;
  double nudge = (stairs.leastNudge + stairs.mostNudge) / 2;

  constexpr uint32_t mostTrials = 4096;
  // Multiples of the golden ratio spread the trials evenly from 1 to 2.
  constexpr uint32_t golden = 0x9e3779b1;
  for (uint32_t trial = 0; trial < mostTrials; ++trial) {
    float second = 1 + std::ldexp(static_cast<float>(trial * golden >> 9), -23);
    FloatScale scale{static_cast<float>(stairs.ratio / second),
                     static_cast<float>(nudge / second), second};
    auto *wrong = llvm::find_if(stairs.points, [&](Staircase::Point point) {
      return scale.evaluate(point.sum, output) != point.stored;
    });
    if (wrong == stairs.points.end())
      return scale;
    // The same few points defeat most trials.
    std::rotate(stairs.points.begin(), wrong, wrong + 1);
  }
  return std::nullopt;
}

bool FloatScaler::prove(ArrayRef<SumRange> ranges) {
  scales.clear();
  for (auto [channel, range] : llvm::enumerate(ranges)) {
    std::optional<FloatScale> scale = FloatScale::find(
        requantization.getMultiplier(channel), requantization.output, range);
    if (!scale)
      return false;
    scales.push_back(*scale);
  }
  return true;
}
