//===- FloatScaleTest.cpp - The float form, on every sum ------------------===//
//
// The compiler proves a form from a few sums. These tests try all of them,
// against the integer multiplier.
//
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "Targets/FloatScaler.h"

#include <cmath>

using namespace mlir::qgraph;
using namespace mlir::qexec;

/// Draws `channels`, each with sums of up to `bits`, and says for how many
/// there was a form.
static int checkEverySum(int channels, int bits) {
  harness::Random random;
  int found = 0;
  for (int channel = 0; channel < channels; ++channel) {
    int64_t reach = int64_t{1} << random.uniform(8, bits);
    SumRange range{-random.uniform(0, reach), random.uniform(0, reach)};
    // From ratios that use few of the results to those that mostly saturate.
    double ratio = std::min(
        0.99,
        std::exp2(static_cast<double>(random.uniform(4000, 13000)) / 1000) /
            static_cast<double>(reach));
    Quantization output{.isSigned = true, .bits = 8};
    output.zeroPoint = static_cast<int32_t>(random.uniform(-128, 127));
    output.range = {channel % 2 == 0 ? output.zeroPoint : -128, 127};
    Multiplier multiplier = splitRatio(ratio);
    auto scale = FloatScale::find(multiplier, output, range);
    if (!scale)
      continue;
    ++found;
    for (auto sum = static_cast<int32_t>(range.least); sum <= range.most;
         ++sum) {
      int32_t expected =
          std::clamp(applyMultiplier(sum, multiplier) + output.zeroPoint,
                     output.range.min, output.range.max);
      if (scale->evaluate(sum, output) == expected)
        continue;
      ADD_FAILURE() << "a sum of " << sum << " times " << ratio;
      break;
    }
  }
  return found;
}

TEST(FloatScale, IsExactOnASample) {
  EXPECT_GT(checkEverySum(/*channels=*/300, /*bits=*/19), 270);
}

// `./dev prove` runs it. A product of 1024 terms has sums of 25 bits.
TEST(FloatScale, DISABLED_IsExactOnWideSums) {
  EXPECT_GT(checkEverySum(/*channels=*/500, /*bits=*/26), 400);
}

TEST(FloatScale, IsRefusedWhereASumMayFall) {
  Quantization output{.isSigned = true, .bits = 8};
  output.range = {-128, 127};
  EXPECT_TRUE(FloatScale::find(splitRatio(0.3), output, {-1000, 1000}));
  EXPECT_FALSE(FloatScale::find(splitRatio(3), output, {-1000, 1000}));
  EXPECT_FALSE(
      FloatScale::find(splitRatio(0.3), output, {-1000, int64_t{1} << 31}));
}
