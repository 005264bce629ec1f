//===- FixedPoint.cpp - Compile-time fixed point --------------------------===//

#include "quant-opt/Dialect/FixedPoint.h"
#include "Recipes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

using namespace mlir::qgraph;

constexpr int32_t int32Max = std::numeric_limits<int32_t>::max();

Multiplier mlir::qgraph::splitRatio(double ratio) {
  if (!std::isfinite(ratio))
    return {};
  int exponent = 0;
  int64_t mantissa = std::llround(std::ldexp(std::frexp(ratio, &exponent), 31));
  if (mantissa > int32Max) {
    mantissa /= 2;
    ++exponent;
  }
  if (std::abs(exponent) > 31)
    return {};
  return {static_cast<int32_t>(mantissa), exponent};
}

Multiplier mlir::qgraph::divideMultiplier(Multiplier multiplier,
                                          int64_t count) {
  int log2 = 63 - std::countl_zero(static_cast<uint64_t>(count));
  int shift = std::min({log2, 32, 31 + multiplier.exponent});
  return {static_cast<int32_t>((int64_t{multiplier.mantissa} << shift) / count),
          multiplier.exponent - shift};
}

int32_t mlir::qgraph::applyMultiplier(int32_t value, Multiplier multiplier) {
  return recipes::scale(value, multiplier.mantissa, multiplier.exponent);
}

int32_t mlir::qgraph::expOfNegative(int64_t a, int fractionBits) {
  auto multiplyHigh = recipes::multiplyHigh<int32_t>;
  auto shiftRightRounding = recipes::shiftRightRounding<int32_t>;
  if (a == 0)
    return int32Max;
  // A series around -1/8 covers the part of `a` in [-1/4, 0).
  int64_t quarter = int64_t{1} << (fractionBits - 2);
  constexpr int32_t oneThird = 715827883;
  constexpr int32_t expOfMinusEighth = 1895147668;
  int64_t part = (a & (quarter - 1)) - quarter;
  auto u = static_cast<int32_t>((part << (31 - fractionBits)) + (1 << 28));
  int32_t u2 = multiplyHigh(u, u);
  int32_t u3 = multiplyHigh(u2, u);
  int32_t u4 = multiplyHigh(u2, u2);
  int32_t higherTerms = shiftRightRounding(
      multiplyHigh(shiftRightRounding(u4, 2) + u3, oneThird) + u2, 1);
  int32_t result =
      expOfMinusEighth + multiplyHigh(expOfMinusEighth, u + higherTerms);

  // Each bit of the rest is a factor: exp(-1/4), exp(-1/2), ... exp(-16).
  int64_t quarters = (part - a) / quarter;
  for (int32_t factor :
       {1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242}) {
    if (quarters % 2 != 0)
      result = multiplyHigh(result, factor);
    quarters /= 2;
  }
  return result;
}

constexpr int softmaxFractionBits = 26;

Multiplier mlir::qgraph::getSoftmaxMultiplier(double step) {
  return splitRatio(
      std::min<double>(std::ldexp(step, softmaxFractionBits), int32Max));
}

int64_t mlir::qgraph::getSoftmaxReach(Multiplier multiplier) {
  return (int64_t{31} << softmaxFractionBits) >>
         std::max(multiplier.exponent, 0);
}

std::array<int32_t, 256> mlir::qgraph::getSoftmaxExponentials(double step) {
  Multiplier multiplier = getSoftmaxMultiplier(step);
  std::array<int32_t, 256> table{};
  for (int32_t d = 0; d < std::ssize(table) && d <= getSoftmaxReach(multiplier);
       ++d)
    table[d] =
        expOfNegative(applyMultiplier(-d, multiplier), softmaxFractionBits);
  return table;
}
