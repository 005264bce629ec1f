//===- CostModel.cpp - Find the fastest plan ------------------------------===//

#include "Plans.h"

using namespace mlir::qgraph;
using namespace mlir::qexec;

static int64_t ceilDiv(int64_t a, int64_t b) {
  return llvm::divideCeilSigned(a, b);
}

bool mlir::qexec::isStreamed(int64_t weightBytes) {
  return weightBytes > l2Bytes / 2;
}

namespace {
/// The first of the plans that take the fewest cycles, if below the limit.
template <typename Plan>
struct Fastest {
  void consider(const Plan &candidate, double candidateCycles) {
    if (candidateCycles >= cycles)
      return;
    plan = candidate;
    cycles = candidateCycles;
  }

  double cycles = std::numeric_limits<double>::infinity();
  std::optional<Plan> plan;
};
} // namespace

/// Calls `visit` with each tile that the registers hold and the layer fills.
static void forEachTile(const Microkernel &microkernel, int64_t pixels,
                        int64_t channels,
                        llvm::function_ref<void(Tile)> visit) {
  int64_t mostVectors =
      std::min(maxTileVectors, ceilDiv(channels, microkernel.target.lanes));
  for (int64_t v = 1; v <= mostVectors; ++v)
    for (int64_t p = 1; p <= std::min(maxTilePixels, pixels); ++p)
      if (microkernel.fits({p, v}))
        visit({p, v});
}

/// `revisited` is the size of the weights that each tile of pixels meets. Past
/// the first cache, a register of them takes two cycles.
static double getStepCycles(const ConvPlan &plan, int64_t revisited) {
  const Target &target = plan.microkernel->target;
  Tile tile = plan.getStepTile();
  double registers =
      static_cast<double>(tile.vectors * plan.getStepWeightBytes()) / 4;
  bool waits = revisited > l1Bytes / 2 && !target.isMicrocontroller();
  return std::max(plan.microkernel->getStepCycles(tile, plan.narrowWeights),
                  waits ? 2 * registers : 0);
}

/// What code that takes `cycles` to run through once is worth.
static double getCodeCost(double cycles, const Target &target) {
  constexpr double instructionBytes = 3;
  return cycles * instructionBytes * target.getCosts().storedByte;
}

//===----------------------------------------------------------------------===//
// Convolution
//===----------------------------------------------------------------------===//

static int64_t getWeightBytes(const ConvPlan &plan) {
  return plan.getSteps() * plan.shape.outputChannels() *
         plan.getStepWeightBytes();
}

static int64_t getStagedBytes(const ConvPlan &plan, const Factors &factors) {
  return plan.readsInPlace(factors) ? 0 : plan.getScratchBytes();
}

double mlir::qexec::getCycles(const ConvPlan &plan, const Factors &factors) {
  const ConvShape &shape = plan.shape;
  const Target &target = plan.microkernel->target;
  CoreCosts costs = target.getCosts();
  int64_t blocks =
      ceilDiv(shape.groupOutputs, plan.tile.vectors * target.lanes) *
      shape.groups;
  int64_t tiles = ceilDiv(plan.getBandPixels(), plan.tile.pixels) * blocks;
  int64_t revisited = getWeightBytes(plan) / (plan.weightsOuter ? blocks : 1);
  double step = getStepCycles(plan, revisited);
  double epilogue = target.getEpilogueCycles(plan.tile);
  int64_t trips = plan.getSteps() / plan.getRunSteps() *
                  ceilDiv(plan.getRunSteps(), plan.unroll);
  double tile = static_cast<double>(plan.getSteps()) * step +
                static_cast<double>(trips) * costs.step + epilogue + costs.tile;
  // Each band stages its input and fetches all the weights again.
  int64_t traffic = getStagedBytes(plan, factors) +
                    (plan.weightsOuter ? getWeightBytes(plan) : 0);
  double running =
      static_cast<double>(ceilDiv(shape.window.y.output(), plan.bandRows)) *
      (static_cast<double>(tiles) * tile + costs.band +
       static_cast<double>(traffic) / costs.stagedBytes);

  int64_t writtenSteps = plan.unroll + plan.getRunSteps() % plan.unroll;
  int64_t packedBytes = blocks * plan.getStepTile().vectors * target.lanes *
                        plan.getSteps() * plan.getStepWeightBytes();
  return running + costs.storedByte * static_cast<double>(packedBytes) +
         getCodeCost(static_cast<double>(writtenSteps) * step + epilogue,
                     target);
}

/// Tries each tile for `plan`, of at most `pixels`.
static void considerTiles(ConvPlan plan, const Factors &factors, int64_t pixels,
                          Fastest<ConvPlan> &fastest) {
  int64_t mostUnroll = plan.microkernel->traits.ownsLoops
                           ? std::min(maxUnroll, plan.getRunSteps())
                           : 1;
  forEachTile(*plan.microkernel, pixels, plan.shape.groupOutputs,
              [&](Tile tile) {
                plan.tile = tile;
                if (!plan.microkernel->fits(plan.getStepTile()))
                  return;
                for (plan.unroll = 1; plan.unroll <= mostUnroll; ++plan.unroll)
                  fastest.consider(plan, getCycles(plan, factors));
              });
}

static std::optional<ConvPlan> chooseBand(ConvPlan plan, const Factors &factors,
                                          PlanLimits limits) {
  const auto &[y, x] = plan.shape.window;
  Fastest<ConvPlan> fastest;
  // Whichever operand the inner loop revisits should stay in a near cache.
  plan.weightsOuter = getWeightBytes(plan) > l2Bytes / 4 &&
                      !plan.microkernel->target.isMicrocontroller();
  if (limits.stageRows != 0) {
    plan.bandRows = limits.stageRows;
    considerTiles(plan, factors, x.output(), fastest);
    return fastest.plan;
  }
  int64_t bandBudget = plan.weightsOuter ? l2Bytes / 4 : l1Bytes / 2;
  // A tile of fewer pixels would wait for its weights.
  int64_t leastPixels = limits.maxScratch == 0 ? maxTilePixels / 2 : 1;
  for (; plan.bandRows <= y.output(); ++plan.bandRows) {
    int64_t before = (plan.bandRows - 1) * x.output();
    if ((before >= leastPixels &&
         getStagedBytes(plan, factors) > limits.maxScratch) ||
        (before >= 2 * maxTilePixels && plan.getScratchBytes() > bandBudget))
      break;
    considerTiles(plan, factors, plan.getBandPixels(), fastest);
  }
  return fastest.plan;
}

/// Widening costs a little on each use; wide weights cost twice the traffic.
static bool shouldNarrowWeights(const ConvPlan &plan, const Factors &factors) {
  constexpr int64_t pixelsThatHideTraffic = 64;
  const auto &[y, x] = plan.shape.window;
  if (plan.microkernel->traits.kind != FactorKind::Words ||
      !factors.haveByteWeights())
    return false;
  return plan.microkernel->target.isMicrocontroller() ||
         factors.haveNibbleWeights() ||
         (factors.inputs == FactorKind::Bytes &&
          y.output() * x.output() < pixelsThatHideTraffic);
}

ConvPlan mlir::qexec::planConvolution(const ConvShape &shape,
                                      const Factors &factors,
                                      const Target &target, PlanLimits limits) {
  llvm::SmallVector<ConvPlan, 0> plans;
  auto consider = [&](const Microkernel &microkernel, int32_t weightOffset) {
    ConvPlan plan(shape, microkernel, /*wholeRows=*/limits.stageRows != 0);
    if (factors.hasOpenRows && !microkernel.fits({1, 1}))
      return;
    plan.narrowWeights = shouldNarrowWeights(plan, factors);
    plan.weightOffset = weightOffset;
    plan.nibbleWeights = factors.haveNibbleWeights() && plan.canTakeNibbles();
    if (std::optional<ConvPlan> chosen = chooseBand(plan, factors, limits))
      plans.push_back(*chosen);
  };
  for (const Microkernel &microkernel : target.getMicrokernels()) {
    // In a vector unit, wider factors than need be are never faster.
    if (target.lanes > 1 && !plans.empty() &&
        plans[0].microkernel->traits.kind < microkernel.traits.kind)
      break;
    if (factors.suit(microkernel))
      consider(microkernel, /*weightOffset=*/0);
  }
  for (const Microkernel &microkernel : target.getMicrokernels())
    if (std::optional<int32_t> offset = factors.findOffset(microkernel);
        offset && !factors.suit(microkernel))
      consider(microkernel, *offset);
  assert(!plans.empty() && "every target takes one pixel of words or floats");
  // A step may read a little past the band, which is no reason for a shorter.
  return *std::ranges::min_element(plans, {}, [&](const ConvPlan &plan) {
    int64_t bytes = getStagedBytes(plan, factors);
    int64_t excess = bytes > limits.maxScratch
                         ? bytes - plan.microkernel->getStepBytes()
                         : 0;
    return std::pair(excess, getCycles(plan, factors));
  });
}

//===----------------------------------------------------------------------===//
// Winograd and Strassen
//===----------------------------------------------------------------------===//

double mlir::qexec::getCycles(const BilinearPlan &plan) {
  bool isWinograd = plan.scheme == Scheme::Winograd;
  int64_t inputTransform = isWinograd ? 24 : 7;
  int64_t outputTransform = isWinograd ? 16 : 6;
  const ConvPlan &band = plan.band;
  const Target &target = band.microkernel->target;
  auto [pixels, vectors] = band.tile;
  int64_t patches = plan.getPatches();
  int64_t blocks = ceilDiv(plan.getPlaceOutputs(), vectors * target.lanes);

  CoreCosts costs = target.getCosts();
  double step =
      getStepCycles(band, plan.getPatchBytes() * vectors * target.lanes);
  double tile = static_cast<double>(plan.getSteps()) * (step + costs.step) +
                static_cast<double>(pixels * vectors) + costs.tile;
  double products = static_cast<double>(blocks * plan.getPlaces() *
                                        ceilDiv(patches, pixels)) *
                    tile;
  double epilogues = static_cast<double>(patches * blocks) * 2 *
                     target.getEpilogueCycles({2, vectors});
  int64_t patchRegisters =
      ceilDiv(plan.getPatchBytes(), target.registerBytes());
  int64_t transforms = patches * (patchRegisters * inputTransform +
                                  blocks * vectors * outputTransform);
  // Strassen's bands are long enough to hide the fetching of their weights.
  bool waits = isWinograd && isStreamed(plan.getWeightBytes());
  int64_t traffic =
      band.getScratchBytes() + plan.getWeightBytes() / (waits ? 1 : 4);
  return static_cast<double>(
             ceilDiv(band.shape.window.y.output(), band.bandRows)) *
         (products + epilogues + static_cast<double>(transforms) +
          static_cast<double>(traffic) / costs.stagedBytes);
}

static void considerTiles(BilinearPlan plan, int64_t maxScratch,
                          Fastest<BilinearPlan> &fastest) {
  ConvPlan &band = plan.band;
  constexpr int64_t leastStrassenPixels = 48;
  if (band.bandRows < plan.getLeastRows() ||
      (plan.scheme == Scheme::Strassen &&
       band.getBandPixels() < leastStrassenPixels))
    return;
  forEachTile(*band.microkernel, plan.getPatches(), plan.getPlaceOutputs(),
              [&](Tile tile) {
                band.tile = tile;
                if (plan.getScratchBytes() <= maxScratch)
                  fastest.consider(plan, getCycles(plan));
              });
}

static void considerBands(BilinearPlan plan, PlanLimits limits,
                          Fastest<BilinearPlan> &fastest) {
  int64_t least = plan.getLeastRows();
  // A stage's band may be a single row.
  if (limits.stageRows != 0) {
    plan.band.bandRows = limits.stageRows;
    if (plan.scheme == Scheme::Winograd || least == 1)
      considerTiles(plan, limits.maxScratch, fastest);
    return;
  }
  int64_t height = plan.band.shape.window.y.output();
  int64_t budget =
      plan.scheme == Scheme::Winograd && isStreamed(plan.getWeightBytes())
          ? 3 * l2Bytes / 2
          : l2Bytes / 2;
  for (int64_t rows = least; rows < height + least; rows += least) {
    plan.band.bandRows = std::min(rows, height);
    if (rows > least && plan.getSumsOffset() > budget)
      break;
    considerTiles(plan,
                  std::min(limits.maxScratch, rows == least ? noLimit : budget),
                  fastest);
  }
}

std::optional<BilinearPlan> mlir::qexec::planBilinear(Scheme scheme,
                                                      const ConvPlan &direct,
                                                      const Factors &factors,
                                                      PlanLimits limits) {
  const auto &[y, x] = direct.shape.window;
  // The weights take more room, so a narrow win is not worth having. Strassen's
  // is always narrow, but its weights grow less. They must serve many pixels,
  // and cannot make up for a product of bytes.
  constexpr int64_t leastStrassenPixels = 128;
  double worthwhile = scheme == Scheme::Winograd ? 0.85 : 0.96;
  FactorKind kind = direct.microkernel->traits.kind;
  if (!BilinearPlan::takes(scheme, direct.shape) ||
      kind == FactorKind::Floats ||
      direct.microkernel->target.isMicrocontroller() ||
      (scheme == Scheme::Strassen &&
       (kind == FactorKind::Bytes ||
        y.output() * x.output() < leastStrassenPixels)))
    return std::nullopt;
  Fastest<BilinearPlan> fastest{worthwhile * getCycles(direct, factors)};
  for (const Microkernel &microkernel :
       direct.microkernel->target.getMicrokernels())
    if (microkernel.traits.kind == FactorKind::Words)
      considerBands({scheme, direct.shape, microkernel,
                     /*wholeRows=*/limits.stageRows != 0},
                    limits, fastest);
  return fastest.plan;
}

//===----------------------------------------------------------------------===//
// Depthwise convolution
//===----------------------------------------------------------------------===//

double mlir::qexec::getCycles(const DepthwisePlan &plan, PlanLimits limits) {
  const auto &[y, x] = plan.shape.window;
  const Target &target = plan.microkernel->target;
  auto [pixels, vectors] = plan.tile;
  // Every product loads its own input, so a tile saves only on weight loads.
  int64_t loads = plan.getTapGroups() * x.taps * (pixels + 1) * vectors;
  int64_t tiles = ceilDiv(plan.getStripWidth(), pixels) *
                  ceilDiv(plan.getStripDepth(), vectors * target.lanes);
  CoreCosts costs = target.getCosts();
  bool hasCaches = !target.isMicrocontroller();
  double tile = static_cast<double>(loads) * costs.laneProduct +
                target.getEpilogueCycles(plan.tile);
  double row =
      static_cast<double>(tiles) * (tile + (hasCaches ? 0 : costs.tile));

  // Each band starts with an empty ring.
  int64_t bandRows = limits.stageRows == 0 ? y.output() : limits.stageRows;
  int64_t stagedRows = plan.getRingRows() +
                       (ceilDiv(bandRows, plan.phases) - 1) *
                           std::min(plan.getRingRows(), plan.getRingAdvance());
  int64_t moved = stagedRows * plan.getStagedRowBytes();
  // The weights of a strip are read for each tile of pixels.
  int64_t weightBytes = plan.getStripDepth() * plan.phases * 4 *
                        (plan.getTapGroups() * x.taps + 4);
  if (hasCaches && plan.getPaddingRowOffset() + weightBytes > 3 * l1Bytes / 4)
    moved += moved + bandRows * plan.getTapGroups() * plan.getStagedRowBytes();
  double band = static_cast<double>(moved) /
                    (hasCaches ? static_cast<double>(target.registerBytes())
                               : costs.stagedBytes) +
                static_cast<double>(stagedRows + bandRows) * costs.tile +
                costs.band;
  int64_t strips = ceilDiv(x.output(), plan.getStripWidth()) *
                   (plan.shape.outputChannels() / plan.getStripDepth());
  return static_cast<double>(strips) *
             (static_cast<double>(y.output()) * row +
              static_cast<double>(ceilDiv(y.output(), bandRows)) * band) +
         getCodeCost(tile, target);
}

/// The widths that divide a row evenly, or nearly.
static llvm::SmallVector<int64_t> listStripWidths(int64_t width) {
  constexpr int64_t narrowest = 6;
  constexpr int64_t mostWidths = 8;
  llvm::SmallVector<int64_t> widths{width};
  for (int64_t strips = 2; ceilDiv(width, strips) >= narrowest;
       strips += strips < mostWidths ? 1 : strips)
    widths.push_back(ceilDiv(width, strips));
  return widths;
}

/// Zero for all channels, and then parts that are worth a load of bytes.
static llvm::SmallVector<int64_t> listStripDepths(int64_t channels,
                                                  const Target &target) {
  constexpr int64_t deepest = 256;
  llvm::SmallVector<int64_t> depths{0};
  for (int64_t depth = std::clamp<int64_t>(target.registerBytes(), 8, 32);
       depth < std::min(channels, deepest + 1);
       depth += std::max<int64_t>(8, 2 * target.lanes))
    if (channels % depth == 0)
      depths.push_back(depth);
  return depths;
}

DepthwisePlan mlir::qexec::planDepthwise(const ConvShape &shape,
                                         const Factors &factors,
                                         const Target &target,
                                         PlanLimits limits) {
  const LaneMicrokernel &microkernel = *llvm::find_if(
      target.getLaneMicrokernels(),
      [&](const LaneMicrokernel &each) { return factors.suit(each); });
  DepthwisePlan plan{shape, &microkernel};
  plan.phases = getSpanWidth(plan.getMaxPhases(),
                             limits.stageRows == 0
                                 ? noLimit
                                 : getSpanWidth(limits.stageRows, noLimit));

  int64_t width = shape.window.x.output();
  llvm::SmallVector<DepthwisePlan, 0> plans;
  for (int64_t depth : listStripDepths(shape.groups, target)) {
    for (int64_t strip : listStripWidths(width)) {
      plan.stripPixels = strip == width ? 0 : strip;
      plan.stripChannels = depth;
      Fastest<DepthwisePlan> fastest;
      forEachTile(microkernel, strip, plan.getStripDepth(), [&](Tile tile) {
        plan.tile = tile;
        if (2 * tile.pixels * tile.vectors <= target.registers &&
            (depth == 0 || plan.canSplitChannels(depth)))
          fastest.consider(plan, getCycles(plan, limits));
      });
      if (fastest.plan)
        plans.push_back(*fastest.plan);
    }
  }
  return *std::ranges::min_element(plans, {}, [&](const DepthwisePlan &each) {
    return std::pair(std::max(each.getScratchBytes(factors.getInputBytes()),
                              limits.maxScratch),
                     getCycles(each, limits));
  });
}
