//===- FixedPointTest.cpp - Compile-time fixed point ----------------------===//

#include "quant-opt/Dialect/FixedPoint.h"

#include <cmath>
#include <gtest/gtest.h>
#include <random>

using namespace mlir::qgraph;

static double toReal(Multiplier multiplier) {
  return std::ldexp(multiplier.mantissa, multiplier.exponent - 31);
}

TEST(SplitRatio, PowersOfTwoAreExact) {
  EXPECT_EQ(splitRatio(0.25), (Multiplier{1 << 30, -1}));
  EXPECT_EQ(splitRatio(1), (Multiplier{1 << 30, 1}));
  EXPECT_EQ(splitRatio(0x1p-32), (Multiplier{1 << 30, -31}));
}

TEST(SplitRatio, AMantissaThatRoundsUpCarries) {
  EXPECT_EQ(splitRatio(1 - 0x1p-33), (Multiplier{1 << 30, 1}));
  EXPECT_EQ(splitRatio(0x1p-32 - 0x1p-66), (Multiplier{1 << 30, -31}));
}

TEST(SplitRatio, RatiosOutOfRangeGiveZero) {
  for (double ratio : {0.0, 0x1.fp-33, 1e-300, 0x1p31, HUGE_VAL})
    EXPECT_EQ(splitRatio(ratio), Multiplier()) << ratio;
}

TEST(SplitRatio, IsWithinHalfAUnit) {
  std::mt19937 random(1);
  for (int i = 0; i < 10000; ++i) {
    double ratio =
        std::exp2(std::uniform_real_distribution(-32.0, 30.0)(random));
    Multiplier multiplier = splitRatio(ratio);
    ASSERT_GE(multiplier.mantissa, 1 << 30);
    ASSERT_NEAR(toReal(multiplier), ratio,
                std::ldexp(1, multiplier.exponent - 32));
  }
}

TEST(DivideMultiplier, Truncates) {
  EXPECT_EQ(divideMultiplier(splitRatio(1), 1), splitRatio(1));
  EXPECT_EQ(divideMultiplier(splitRatio(1), 4), splitRatio(0.25));
  // 2^35 / 49 is 701219150.37.
  EXPECT_EQ(divideMultiplier(splitRatio(1), 49), (Multiplier{701219150, -4}));
}

TEST(DivideMultiplier, KeepsTheShiftBelow32) {
  EXPECT_EQ(divideMultiplier({1 << 30, -30}, 16), (Multiplier{1 << 27, -31}));
}

TEST(SoftmaxExponentials, FollowExp) {
  for (double step : {1e-12, 1e-3, 0.05, 0.3, 4.0, 1e6}) {
    std::array<int32_t, 256> table = getSoftmaxExponentials(step);
    EXPECT_EQ(table[0], INT32_MAX);
    for (int d = 0; d < 256; ++d)
      ASSERT_NEAR(std::ldexp(table[d], -31), std::exp(-d * step), 1e-6)
          << "step " << step << ", difference " << d;
  }
}
