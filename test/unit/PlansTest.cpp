//===- PlansTest.cpp - How weighted sums are tiled ------------------------===//

#include "Kernels/Products/Plans.h"

#include <gtest/gtest.h>

using namespace mlir::qgraph;
using namespace mlir::qexec;

constexpr Factors bytes{FactorKind::Bytes, {-127, 127}};

static ConvPlan plan(const ConvShape &shape, const Target &target,
                     const Factors &factors = bytes) {
  return planConvolution(shape, factors, target, /*limits=*/{});
}

static ConvShape square(int64_t side, int64_t taps, int64_t inputs,
                        int64_t outputs, int64_t stride = 1) {
  WindowAxis axis{side, taps, stride, 1, taps / 2, taps / 2};
  return {
      .window = {axis, axis}, .groupInputs = inputs, .groupOutputs = outputs};
}

TEST(ConvPlan, TilesFitTheRegistersAndTheLayer) {
  for (const Target &target : llvm::make_pointee_range(getTargets())) {
    for (int64_t side : {1, 2, 7, 56}) {
      for (int64_t outputs : {1, 8, 24, 100, 1024}) {
        ConvPlan chosen = plan(square(side, 3, 16, outputs), target);
        EXPECT_TRUE(chosen.microkernel->fits(chosen.tile));
        EXPECT_LE(chosen.tile.pixels, chosen.bandRows * side);
        EXPECT_LT((chosen.tile.vectors - 1) * target.lanes, outputs);
        EXPECT_LE(chosen.bandRows, side);
      }
    }
  }
}

TEST(ConvPlan, BytesNeedTheInstructionAndSmallWeights) {
  auto pick = [](llvm::StringRef target, StoredRange weights,
                 int64_t side = 14) {
    return plan(square(side, 1, 64, 64), *findTarget(target),
                {FactorKind::Bytes, weights})
        .microkernel->traits.name;
  };
  EXPECT_EQ(pick("avx512vnni", {-128, 127}), "vpdpbusd");
  EXPECT_EQ(pick("avx512vnni", {-200, 55}), "vpdpbusd");
  EXPECT_EQ(pick("avx512vnni", {-200, 56}), "vpdpwssd");
  EXPECT_EQ(pick("avx2", {-128, 127}), "vpmaddwd");
  EXPECT_EQ(pick("avx2", {-64, 64}), "vpmaddubsw");
  EXPECT_EQ(pick("neon", {-127, 127}), "smlal");
  EXPECT_EQ(pick("neon", {-128, 127}), "smull");
  EXPECT_EQ(pick("i8mm", {-128, 127}), "smmla");
  EXPECT_EQ(pick("i8mm", {-128, 127}, /*side=*/1), "sdot");
}

TEST(ConvPlan, AMicrocontrollerStoresEachWeightOnceInAByte) {
  for (const Target &target : llvm::make_pointee_range(getTargets())) {
    if (!target.isMicrocontroller())
      continue;
    ConvPlan chosen = plan(square(1, 1, 640, 128), target);
    EXPECT_EQ(chosen.getSteps() * chosen.getStepWeightBytes(), 640);
    EXPECT_EQ(128 % (chosen.tile.vectors * target.lanes), 0);
  }
}

TEST(ConvPlan, LittleWorkGetsLittleCode) {
  ConvPlan once = plan(square(1, 1, 64, 8), *findTarget("dsp"));
  ConvPlan often = plan(square(32, 1, 64, 8), *findTarget("dsp"));
  EXPECT_LT(once.unroll * once.tile.pixels * once.tile.vectors,
            often.unroll * often.tile.pixels * often.tile.vectors);
}

TEST(ConvPlan, AFilterRowIsOneRun) {
  ConvPlan chosen = plan(square(224, 7, 3, 64, 2), *findTarget("avx512vnni"));
  EXPECT_EQ(chosen.getSteps(), 7 * 6);
}

TEST(ConvPlan, PointwiseIsTiledAcrossRows) {
  ConvPlan chosen = plan(square(7, 1, 64, 64), *findTarget("avx2"));
  EXPECT_EQ(chosen.shape.window.y.output(), 49);
  EXPECT_EQ(chosen.shape.window.x.output(), 1);
}

// The sweeps rely on these shapes to reach both loop orders and several bands.
TEST(ConvPlan, LargeWeightsGoOutsideAndLargeImagesInBands) {
  for (const Target &target : llvm::make_pointee_range(getTargets())) {
    EXPECT_NE(plan(square(4, 3, 250, 67), target).weightsOuter,
              target.isMicrocontroller());
    ConvPlan chosen = plan(square(27, 3, 40, 3), target);
    EXPECT_FALSE(chosen.weightsOuter);
    EXPECT_LT(chosen.bandRows, 27);
  }
}

TEST(ConvPlan, StreamedWeightsServeSeveralPixels) {
  EXPECT_GE(plan(square(14, 1, 512, 512), *findTarget("avx2")).tile.pixels, 4);
}

TEST(DepthwisePlan, RowsShareStagingWhereTapsAreSpare) {
  auto getPhases = [](int64_t taps, int64_t stride, llvm::StringRef target) {
    ConvShape shape = square(56, taps, 1, 1, stride);
    shape.groups = 32;
    return planDepthwise(shape, bytes, *findTarget(target)).phases;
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
  EXPECT_EQ(planDepthwise(shape, bytes, *findTarget("avx2")).getRingRows(), 2);
  EXPECT_EQ(
      planDepthwise(shape, bytes, *findTarget("avx512vnni")).getRingRows(), 1);
  shape.window.y.stride = 2;
  EXPECT_EQ(planDepthwise(shape, bytes, *findTarget("avx2")).getRingRows(), 2);
}
