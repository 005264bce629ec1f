//===- Plans.cpp - How a weighted sum is tiled ----------------------------===//

#include "quant-opt/Kernels/Plans.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir::qgraph;

// Sizes that fit the caches of x86 and Arm cores of the last ten years.
constexpr int64_t l1Bytes = int64_t{32} * 1024;
constexpr int64_t l2Bytes = int64_t{512} * 1024;

/// Each pixel of a tile takes a general register for its address.
constexpr int64_t maxTilePixels = 8;
constexpr int64_t maxTileVectors = 8;

static int64_t ceilDiv(int64_t a, int64_t b) {
  return llvm::divideCeilSigned(a, b);
}

DotKind mlir::qgraph::chooseDot(const Target &target, bool weightsFitBytes) {
  return weightsFitBytes && !target.dotBytes.empty() ? DotKind::Bytes
                                                     : DotKind::Words;
}

static bool accumulatesInPlace(const Target &target, DotKind dot) {
  return dot == DotKind::Bytes || target.dotWordsAccumulates;
}

/// Calls `visit` with each tile that the registers hold and the layer fills.
template <typename Fn>
static void forEachTile(const Target &target, DotKind dot, int64_t pixels,
                        int64_t channels, Fn visit) {
  int64_t temporaries = accumulatesInPlace(target, dot) ? 1 : 2;
  int64_t mostVectors =
      std::min(maxTileVectors, ceilDiv(channels, target.lanes));
  for (int64_t v = 1; v <= mostVectors; ++v)
    for (int64_t p = 1; p <= std::min(maxTilePixels, pixels); ++p)
      // A single pixel uses each weight once, straight from memory.
      if (p * v + (p > 1 ? v : 1) + temporaries <= target.registers)
        visit(Tile{p, v});
}

/// Cycles to requantize and store a tile, which narrows four vectors at a time.
static double getEpilogueCycles(Tile tile) {
  int64_t accumulators = tile.pixels * tile.vectors;
  return 2.0 * static_cast<double>(accumulators + ceilDiv(accumulators, 4) +
                                   tile.vectors);
}

//===----------------------------------------------------------------------===//
// Convolution
//===----------------------------------------------------------------------===//

int64_t ConvPlan::getRunSteps() const {
  return ceilDiv(runTaps * shape.groupInputs, getDotDepth(dot));
}

int64_t ConvPlan::getSteps() const {
  return shape.window.y.taps * getRunsPerRow() * getRunSteps();
}

int64_t ConvPlan::getStagedRows() const {
  const WindowAxis &y = shape.window.y;
  return ((bandRows - 1) * y.stride + y.reach() - 1) / rowStep + 1;
}

int64_t ConvPlan::getStagedRowBytes() const {
  return shape.window.x.padded() * shape.inputChannels() * getInputBytes();
}

// A run's last step may read a lane past the band, against weights of zero.
int64_t ConvPlan::getScratchBytes() const {
  return getStagedRows() * getStagedRowBytes() + 4;
}

/// Cycles for one step of a tile, on a core that does two multiplies, two loads
/// and four vector operations in each.
static double getStepCycles(const ConvPlan &plan, const Target &target) {
  constexpr double loopOverhead = 0.25;
  auto [pixels, vectors] = plan.tile;
  bool inPlace = accumulatesInPlace(target, plan.dot);
  auto products = static_cast<double>(pixels * vectors);
  double operations = products * (inPlace ? 1 : 2) +
                      static_cast<double>(plan.narrowWeights ? vectors : 0);
  double latency = inPlace ? 5 : 1;
  return loopOverhead +
         std::max({products / 2, operations / 4,
                   static_cast<double>(pixels + vectors) / 2, latency});
}

static int64_t getWeightBytes(const ConvPlan &plan) {
  return plan.getSteps() * plan.shape.outputChannels() *
         (plan.narrowWeights ? 2 : 4);
}

static double getCycles(const ConvPlan &plan, const Target &target) {
  constexpr double tileOverhead = 6;
  constexpr double bandOverhead = 30;
  constexpr double bytesPerCycle = 16;
  const ConvShape &shape = plan.shape;
  int64_t tiles =
      ceilDiv(plan.bandRows * shape.window.x.output(), plan.tile.pixels) *
      ceilDiv(shape.groupOutputs, plan.tile.vectors * target.lanes) *
      shape.groups;
  double tile =
      static_cast<double>(plan.getSteps()) * getStepCycles(plan, target) +
      getEpilogueCycles(plan.tile) + tileOverhead;
  // Each band stages its input and fetches all the weights again.
  int64_t traffic =
      plan.getScratchBytes() + (plan.pixelsOuter ? 0 : getWeightBytes(plan));
  return static_cast<double>(ceilDiv(shape.window.y.output(), plan.bandRows)) *
         (static_cast<double>(tiles) * tile + bandOverhead +
          static_cast<double>(traffic) / bytesPerCycle);
}

/// Pixels that neither overlap nor leave gaps can be tiled across rows and
/// images alike.
static ConvShape flattenIfPointwise(ConvShape shape) {
  auto &[y, x] = shape.window;
  if (shape.window.taps() != 1 || y.stride != 1 || x.stride != 1 ||
      shape.window.isPadded())
    return shape;
  shape.window = {.y = {.input = shape.batch * y.input * x.input}, .x = {}};
  shape.batch = 1;
  return shape;
}

ConvPlan mlir::qgraph::planConvolution(const ConvShape &shape,
                                       bool weightsFitBytes,
                                       const Target &target) {
  ConvPlan plan{.shape = flattenIfPointwise(shape),
                .dot = chooseDot(target, weightsFitBytes)};
  const auto &[y, x] = plan.shape.window;
  plan.rowStep = y.taps == 1 ? y.stride : std::gcd(y.stride, y.dilation);
  plan.runTaps = shape.groups == 1 && x.dilation == 1 ? x.taps : 1;
  // Widening costs a little on each use; wide weights cost twice the traffic.
  constexpr int64_t pixelsThatHideTraffic = 64;
  plan.narrowWeights = plan.dot == DotKind::Words && weightsFitBytes &&
                       y.output() * x.output() < pixelsThatHideTraffic;
  // Whichever operand the inner loop revisits should stay in a near cache.
  plan.pixelsOuter = getWeightBytes(plan) <= l2Bytes / 4;
  int64_t bandBudget = plan.pixelsOuter ? l1Bytes / 2 : l2Bytes / 4;

  ConvPlan best = plan;
  double bestCycles = getCycles(best, target);
  for (; plan.bandRows <= y.output(); ++plan.bandRows) {
    if (plan.getScratchBytes() > bandBudget &&
        (plan.bandRows - 1) * x.output() >= 2 * maxTilePixels)
      break;
    forEachTile(target, plan.dot, plan.bandRows * x.output(),
                shape.groupOutputs, [&](Tile tile) {
                  plan.tile = tile;
                  if (double cycles = getCycles(plan, target);
                      cycles < bestCycles) {
                    best = plan;
                    bestCycles = cycles;
                  }
                });
  }
  return best;
}

//===----------------------------------------------------------------------===//
// Depthwise convolution
//===----------------------------------------------------------------------===//

int64_t DepthwisePlan::getGroupDistance() const {
  return getDotDepth(dot) * shape.window.y.dilation / rowStep;
}

int64_t DepthwisePlan::getRingRows() const {
  return (tapGroups - 1) * getGroupDistance() + 1;
}

int64_t DepthwisePlan::getStagedRowBytes() const {
  return shape.window.x.padded() * shape.groups * 4;
}

bool mlir::qgraph::isDepthwise(const ConvShape &shape) {
  constexpr int64_t maxUnrolledTaps = 100;
  return shape.groupInputs == 1 && shape.groupOutputs == 1 &&
         shape.groups > 1 && shape.window.taps() <= maxUnrolledTaps;
}

DepthwisePlan mlir::qgraph::planDepthwise(const ConvShape &shape,
                                          bool weightsFitBytes,
                                          const Target &target) {
  DepthwisePlan plan{.shape = shape, .dot = chooseDot(target, weightsFitBytes)};
  const auto &[y, x] = shape.window;
  int64_t depth = getDotDepth(plan.dot);
  plan.tapGroups = ceilDiv(y.taps, depth);
  plan.rowStep =
      plan.tapGroups == 1 ? y.stride : std::gcd(y.stride, depth * y.dilation);

  // Every product loads its own input, so a tile saves only on weight loads.
  double bestCycles = std::numeric_limits<double>::infinity();
  forEachTile(target, plan.dot, x.output(), shape.groups, [&](Tile tile) {
    if (2 * tile.pixels * tile.vectors > target.registers)
      return;
    int64_t loads = plan.tapGroups * x.taps * (tile.pixels + 1) * tile.vectors;
    int64_t tiles = ceilDiv(x.output(), tile.pixels) *
                    ceilDiv(shape.groups, tile.vectors * target.lanes);
    double cycles = static_cast<double>(tiles) *
                    (static_cast<double>(loads) / 2 + getEpilogueCycles(tile));
    if (cycles < bestCycles) {
      plan.tile = tile;
      bestCycles = cycles;
    }
  });
  return plan;
}
