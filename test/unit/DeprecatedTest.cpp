//===- DeprecatedTest.cpp - What the schedule replaced still works --------===//

#include "quant-opt/Compiler/Pipelines.h"
#include "quant-opt/Conversion/Layers.h"
#include "quant-opt/Conversion/MemoryPlan.h"
#include "quant-opt/Kernels/Plans.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::qgraph;

static const Target &getTarget(StringRef name) {
  return *llvm::find_if(getTargets(),
                        [&](const Target &row) { return row.name == name; });
}

static ConvShape square(int64_t side, int64_t taps, int64_t inputs,
                        int64_t outputs, int64_t stride = 1) {
  WindowAxis axis{side, taps, stride, 1, taps / 2, taps / 2};
  return {
      .window = {axis, axis}, .groupInputs = inputs, .groupOutputs = outputs};
}

TEST(Deprecated, PlansMemory) {
  MemoryPlan plan = planMemory(
      {{640, -5, 1}, {640, 1, 3000000000}, {64, 2, 2}, {500, 2, 3}}, 64);
  EXPECT_EQ(plan.bytes, 1280);
  EXPECT_EQ(plan.offsets, (SmallVector<int64_t>{0, 640, 512, 0}));
}

TEST(Deprecated, PlansConvolutions) {
  const Target &vnni = getTarget("avx512vnni");
  ConvPlan stem = planConvolution(square(224, 7, 3, 64, 2), true, vnni);
  EXPECT_EQ(stem.dot, DotKind::Bytes);
  EXPECT_EQ(stem.getSteps(), 7 * 6);
  EXPECT_EQ(stem.getStagedRowBytes(), 230 * 3);
  EXPECT_EQ(planConvolution(square(14, 1, 64, 64), false, vnni).dot,
            DotKind::Words);
  EXPECT_EQ(
      planConvolution(square(14, 1, 64, 64), false, vnni, -9).weightOffset, -9);
  EXPECT_EQ(
      planFloatConvolution(square(7, 1, 5, 8), vnni, anyScratch).getSteps(), 5);

  const Target &avx2 = getTarget("avx2");
  std::optional<WinogradPlan> winograd =
      planWinograd(planConvolution(square(28, 3, 64, 64), true, avx2), avx2);
  ASSERT_TRUE(winograd);
  EXPECT_EQ(winograd->getWeightBytes(), 16 * 64 * 64 * 2);
  EXPECT_GT(winograd->getScratchBytes(avx2), winograd->getSumsOffset());

  ConvShape depthwise = square(56, 3, 1, 1);
  depthwise.groups = 32;
  ASSERT_TRUE(isDepthwise(depthwise));
  EXPECT_EQ(planDepthwise(depthwise, true, avx2).phases, 2);
  EXPECT_EQ(planDepthwise(depthwise, true, avx2).getRingRows(), 2);
}

TEST(Deprecated, LowersAClientsOwnLayers) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  context.loadAllAvailableDialects();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(R"(
    !t = tensor<16xf32>
    func.func @main(%x: !t) -> !t {
      %0 = qgraph.softmax %x beta 1.0 : (!t) -> !t
      %1 = qgraph.add %0, %0 : (!t, !t) -> !t
      return %1 : !t
    })",
                                                             &context);
  auto getLayer = [](Operation *op, int64_t) -> Layer {
    if (!isa<AddOp>(op))
      return getLoopsLayer(op);
    return {.kernel = "mine",
            .tables = {Bytes(64, 7)},
            .scratchBytes = 10,
            .maxParts = 2,
            .emit = [](ImplicitLocOpBuilder &b, const LayerBuffers &buffers) {
              EXPECT_TRUE(buffers.scratch && buffers.part && buffers.parts);
              memref::CopyOp::create(b, buffers.tables[0], buffers.output);
            }};
  };
  ASSERT_TRUE(succeeded(lowerGraphs(*module, getLayer, /*spareBytes=*/4096)));
  ASSERT_TRUE(succeeded(verify(*module)));
  EXPECT_TRUE(module->lookupSymbol("softmax_loops_0"));
  EXPECT_TRUE(module->lookupSymbol("mine_1"));
  Operation *main = module->lookupSymbol("main");
  auto getInts = [&](StringRef name) {
    return llvm::to_vector(
        main->getAttrOfType<DenseI64ArrayAttr>(name).asArrayRef());
  };
  EXPECT_EQ(getInts(maxPartsAttrName), (SmallVector<int64_t>{1, 2}));
  EXPECT_EQ(getInts(buffersAttrName),
            (SmallVector<int64_t>{0, 64, 0, 1, 0, 64, 192, 0, 0, 1, 64, 128, 1,
                                  1, 1}));
  EXPECT_EQ(main->getAttrOfType<ArrayAttr>(stepsAttrName).size(), 2U);
}
