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
  return dot == DotKind::Bytes ||
         (dot == DotKind::Words && target.dotWordsAccumulates);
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

static int64_t getWeightBytes(const ConvPlan &plan) {
  return plan.getSteps() * plan.shape.outputChannels() *
         (plan.narrowWeights ? 2 : 4);
}

/// Cycles for one step of a tile, on a core that does two multiplies, two loads
/// and four vector operations in each. `revisited` is the size of the weights
/// that each tile of pixels meets: past the first cache, a register of them
/// takes two cycles.
static double getStepCycles(const ConvPlan &plan, const Target &target,
                            int64_t revisited) {
  constexpr double loopOverhead = 0.5;
  int64_t pixels = plan.tile.pixels;
  int64_t vectors = plan.getStepVectors();
  bool inPlace = accumulatesInPlace(target, plan.dot);
  auto products = static_cast<double>(pixels * vectors);
  double operations = products * (inPlace ? 1 : 2) +
                      static_cast<double>(plan.narrowWeights ? vectors : 0);
  double latency = inPlace || plan.dot == DotKind::Floats ? 5 : 1;
  int64_t streaming =
      revisited > l1Bytes / 2 ? vectors * (plan.narrowWeights ? 1 : 2) : 0;
  return loopOverhead + std::max({products / 2, operations / 4,
                                  static_cast<double>(pixels + vectors) / 2,
                                  latency, static_cast<double>(streaming)});
}

static double getCycles(const ConvPlan &plan, const Target &target) {
  constexpr double tileOverhead = 6;
  constexpr double bandOverhead = 30;
  constexpr double bytesPerCycle = 16;
  const ConvShape &shape = plan.shape;
  int64_t blocks =
      ceilDiv(shape.groupOutputs, plan.tile.vectors * target.lanes) *
      shape.groups;
  int64_t tiles =
      ceilDiv(plan.bandRows * shape.window.x.output(), plan.tile.pixels) *
      blocks;
  int64_t revisited = getWeightBytes(plan) / (plan.pixelsOuter ? 1 : blocks);
  double tile = static_cast<double>(plan.getSteps()) *
                    getStepCycles(plan, target, revisited) +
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

static ConvPlan planBands(const ConvShape &shape, DotKind dot,
                          bool weightsFitBytes, const Target &target,
                          int64_t maxScratch, int32_t weightOffset = 0) {
  ConvPlan plan{.shape = flattenIfPointwise(shape),
                .dot = dot,
                .weightOffset = weightOffset,
                .maxScratch = maxScratch};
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
    if (plan.bandRows > 1 && plan.getScratchBytes() > maxScratch)
      break;
    if (plan.getScratchBytes() > bandBudget &&
        (plan.bandRows - 1) * x.output() >= 2 * maxTilePixels)
      break;
    forEachTile(
        target, plan.dot, plan.bandRows * x.output(), shape.groupOutputs,
        [&](Tile tile) {
          plan.tile = tile;
          if (weightOffset != 0 &&
              (tile.pixels + 1) * plan.getStepVectors() >= target.registers)
            return;
          if (double cycles = getCycles(plan, target); cycles < bestCycles) {
            best = plan;
            bestCycles = cycles;
          }
        });
  }
  return best;
}

ConvPlan mlir::qgraph::planConvolution(const ConvShape &shape,
                                       bool weightsFitBytes,
                                       const Target &target,
                                       std::optional<int32_t> weightOffset,
                                       int64_t maxScratch) {
  ConvPlan plain = planBands(shape, chooseDot(target, weightsFitBytes),
                             weightsFitBytes, target, maxScratch);
  if (weightsFitBytes || !weightOffset || target.dotBytes.empty())
    return plain;
  ConvPlan shifted = planBands(shape, DotKind::Bytes, /*weightsFitBytes=*/true,
                               target, maxScratch, *weightOffset);
  return getCycles(shifted, target) < getCycles(plain, target) ? shifted
                                                               : plain;
}

ConvPlan mlir::qgraph::planFloatConvolution(const ConvShape &shape,
                                            const Target &target,
                                            int64_t maxScratch) {
  return planBands(shape, DotKind::Floats, /*weightsFitBytes=*/false, target,
                   maxScratch);
}

//===----------------------------------------------------------------------===//
// Winograd convolution
//===----------------------------------------------------------------------===//

static int64_t alignToLine(int64_t bytes) {
  return ceilDiv(bytes, cacheLine) * cacheLine;
}

int64_t WinogradPlan::getPatchesPerRow() const {
  return ceilDiv(band.shape.window.x.output(), 2);
}

int64_t WinogradPlan::getPatches() const {
  return ceilDiv(band.bandRows, 2) * getPatchesPerRow();
}

int64_t WinogradPlan::getSteps() const {
  return ceilDiv(band.shape.groupInputs, 2);
}

// An odd number of lines spreads the places over the cache's sets.
int64_t WinogradPlan::getPlaceBytes() const {
  return alignToLine(getPatches() * getSteps() * 4) | cacheLine;
}

int64_t WinogradPlan::getPatchesOffset() const {
  return alignToLine(band.getScratchBytes());
}

int64_t WinogradPlan::getSumsOffset() const {
  return getPatchesOffset() + places * getPlaceBytes();
}

// One spare register for each patch, again to spread them over the sets.
int64_t WinogradPlan::getScratchBytes(const Target &target) const {
  return getSumsOffset() + getPatches() * (places * band.tile.vectors + 1) *
                               target.registerBytes();
}

int64_t WinogradPlan::getWeightBytes() const {
  return places * getSteps() * 4 * band.shape.groupOutputs;
}

bool mlir::qgraph::isStreamed(int64_t weightBytes) {
  return weightBytes > l2Bytes / 2;
}

static double getCycles(const WinogradPlan &plan, const Target &target) {
  constexpr int64_t inputTransform = 24;
  constexpr int64_t outputTransform = 16;
  constexpr int64_t tileOverhead = 6;
  constexpr int64_t bytesPerCycle = 16;
  const ConvPlan &band = plan.band;
  auto [pixels, vectors] = band.tile;
  int64_t patches = plan.getPatches();
  int64_t blocks = ceilDiv(band.shape.groupOutputs, vectors * target.lanes);

  double tile =
      static_cast<double>(plan.getSteps()) *
          getStepCycles(band, target,
                        plan.getSteps() * vectors * target.registerBytes()) +
      static_cast<double>(pixels * vectors + tileOverhead);
  double products = static_cast<double>(blocks * WinogradPlan::places *
                                        ceilDiv(patches, pixels)) *
                    tile;
  double epilogues = static_cast<double>(patches * blocks) * 2 *
                     getEpilogueCycles({2, vectors});
  int64_t transforms =
      patches * (ceilDiv(plan.getSteps(), target.lanes) * inputTransform +
                 blocks * vectors * outputTransform);
  int64_t traffic =
      (band.getScratchBytes() +
       plan.getWeightBytes() / (isStreamed(plan.getWeightBytes()) ? 1 : 4)) /
      bytesPerCycle;
  return static_cast<double>(
             ceilDiv(band.shape.window.y.output(), band.bandRows)) *
         (products + epilogues + static_cast<double>(transforms + traffic));
}

std::optional<WinogradPlan> mlir::qgraph::planWinograd(const ConvPlan &direct,
                                                       const Target &target) {
  const ConvShape &shape = direct.shape;
  for (const WindowAxis &axis : {shape.window.y, shape.window.x})
    if (axis.taps != 3 || axis.stride != 1 || axis.dilation != 1 ||
        axis.output() < 2)
      return std::nullopt;
  if (shape.groups != 1 || direct.dot == DotKind::Floats)
    return std::nullopt;

  // The weights take more room, so a narrow win is not worth having.
  constexpr double worthwhile = 0.85;
  double bestCycles = worthwhile * getCycles(direct, target);
  std::optional<WinogradPlan> best;
  WinogradPlan plan{{.shape = shape, .dot = DotKind::Words}};
  int64_t height = shape.window.y.output();
  int64_t budget =
      isStreamed(plan.getWeightBytes()) ? 3 * l2Bytes / 2 : l2Bytes / 2;
  for (int64_t rows = 2; rows <= height + 1; rows += 2) {
    plan.band.bandRows = std::min(rows, height);
    if (rows > 2 && plan.getSumsOffset() > budget)
      break;
    forEachTile(target, DotKind::Words, plan.getPatches(), shape.groupOutputs,
                [&](Tile tile) {
                  plan.band.tile = tile;
                  double cycles = getCycles(plan, target);
                  if (cycles < bestCycles &&
                      plan.getScratchBytes(target) <= direct.maxScratch &&
                      (rows == 2 || plan.getScratchBytes(target) <= budget)) {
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
  // Taps that the groups have to spare let the filter move down within them.
  int64_t spareTaps = plan.tapGroups * depth - y.taps;
  if (y.dilation == 1)
    while (2 * plan.phases <= y.output() &&
           (2 * plan.phases - 1) * y.stride <= spareTaps)
      plan.phases *= 2;
  int64_t rows = plan.phases * y.stride;
  plan.rowStep =
      plan.tapGroups == 1 ? rows : std::gcd(rows, depth * y.dilation);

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
