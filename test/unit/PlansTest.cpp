//===- PlansTest.cpp - How weighted sums are tiled ------------------------===//

#include "quant-opt/Kernels/Plans.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>

using namespace mlir::qgraph;

static const Target &getTarget(llvm::StringRef name) {
  return *llvm::find_if(getTargets(),
                        [&](const Target &row) { return row.name == name; });
}

static ConvShape square(int64_t side, int64_t taps, int64_t inputs,
                        int64_t outputs, int64_t stride = 1) {
  WindowAxis axis{side, taps, stride, 1, taps / 2, taps / 2};
  return {
      .window = {axis, axis}, .groupInputs = inputs, .groupOutputs = outputs};
}

TEST(ConvPlan, TilesFitTheRegistersAndTheLayer) {
  for (const Target &target : getTargets()) {
    for (int64_t side : {1, 2, 7, 56}) {
      for (int64_t outputs : {1, 8, 24, 100, 1024}) {
        ConvPlan plan =
            planConvolution(square(side, 3, 16, outputs), true, target);
        EXPECT_LT(plan.tile.pixels * plan.tile.vectors, target.registers);
        EXPECT_LE(plan.tile.pixels, plan.bandRows * side);
        EXPECT_LT((plan.tile.vectors - 1) * target.lanes, outputs);
        EXPECT_LE(plan.bandRows, side);
      }
    }
  }
}

TEST(ConvPlan, BytesNeedTheInstructionAndSmallWeights) {
  EXPECT_EQ(chooseDot(getTarget("avx512vnni"), true), DotKind::Bytes);
  EXPECT_EQ(chooseDot(getTarget("avx512vnni"), false), DotKind::Words);
  EXPECT_EQ(chooseDot(getTarget("avx2"), true), DotKind::Words);
}

TEST(ConvPlan, AFilterRowIsOneRun) {
  ConvPlan plan =
      planConvolution(square(224, 7, 3, 64, 2), true, getTarget("avx512vnni"));
  EXPECT_EQ(plan.getSteps(), 7 * 6);
}

TEST(ConvPlan, PointwiseIsTiledAcrossRows) {
  ConvPlan plan =
      planConvolution(square(7, 1, 64, 64), true, getTarget("avx2"));
  EXPECT_EQ(plan.shape.window.y.output(), 49);
  EXPECT_EQ(plan.shape.window.x.output(), 1);
}

// The sweeps rely on these shapes to reach both loop orders and several bands.
TEST(ConvPlan, LargeWeightsGoOutsideAndLargeImagesInBands) {
  for (const Target &target : getTargets()) {
    EXPECT_FALSE(
        planConvolution(square(4, 3, 250, 67), true, target).pixelsOuter);
    ConvPlan plan = planConvolution(square(27, 3, 40, 3), true, target);
    EXPECT_TRUE(plan.pixelsOuter);
    EXPECT_LT(plan.bandRows, 27);
  }
}

TEST(ConvPlan, StreamedWeightsServeSeveralPixels) {
  EXPECT_GE(planConvolution(square(14, 1, 512, 512), true, getTarget("avx2"))
                .tile.pixels,
            4);
}

TEST(DepthwisePlan, RowsShareStagingWhereTapsAreSpare) {
  auto getPhases = [](int64_t taps, int64_t stride, llvm::StringRef target) {
    ConvShape shape = square(56, taps, 1, 1, stride);
    shape.groups = 32;
    return planDepthwise(shape, true, getTarget(target)).phases;
  };
  EXPECT_EQ(getPhases(3, 1, "avx2"), 2);
  EXPECT_EQ(getPhases(3, 2, "avx2"), 1);
  EXPECT_EQ(getPhases(4, 1, "avx2"), 1);
  EXPECT_EQ(getPhases(5, 1, "avx512vnni"), 4);
  EXPECT_EQ(getPhases(5, 2, "avx512vnni"), 2);
}

TEST(DepthwisePlan, TheRingHoldsJustTheRowsInUse) {
  ConvShape shape = square(56, 3, 1, 1);
  shape.groups = 32;
  EXPECT_EQ(planDepthwise(shape, true, getTarget("avx2")).getRingRows(), 2);
  EXPECT_EQ(planDepthwise(shape, true, getTarget("avx512vnni")).getRingRows(),
            1);
  shape.window.y.stride = 2;
  EXPECT_EQ(planDepthwise(shape, true, getTarget("avx2")).getRingRows(), 2);
}
