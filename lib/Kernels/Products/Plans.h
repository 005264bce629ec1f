//===- Plans.h - How a weighted sum is tiled --------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_PRODUCTS_PLANS_H
#define QUANT_OPT_LIB_KERNELS_PRODUCTS_PLANS_H

#include "Kernels/Costs.h"
#include "Targets/Target.h"
#include "quant-opt/Dialect/Geometry.h"

namespace mlir::qexec {

/// What a microkernel must take to compute a weighted sum.
struct Factors {
  /// The narrowest kind that holds the inputs.
  FactorKind inputs;
  /// Less their zero points.
  qgraph::StoredRange weights{};
  bool areInputsSigned = true;
  /// Whether a run may have any number of rows.
  bool hasOpenRows = false;

  int64_t getInputBytes() const { return getFactorBytes(inputs); }
  /// Whether it is exact, with `offset` taken from each weight.
  bool suit(const Microkernel &microkernel, int32_t offset = 0) const;
  /// A byte weight that, taken from each weight, makes it so.
  std::optional<int32_t> findOffset(const Microkernel &microkernel) const;
  bool haveNibbleWeights() const {
    return inputs != FactorKind::Floats && llvm::isInt<4>(weights.min) &&
           llvm::isInt<4>(weights.max);
  }
  bool haveByteWeights() const {
    return llvm::isInt<8>(weights.min) && llvm::isInt<8>(weights.max);
  }
};

/// A convolution copies a band of input rows to scratch, padded and converted
/// for the microkernel, then computes the band's results tile by tile. The
/// choices are those of `ConvPlanAttr`.
struct ConvPlan {
  ConvPlan(const qgraph::ConvShape &shape, const Microkernel &microkernel,
           bool wholeRows = false);

  /// Without whole rows, a pointwise convolution is recast as one image, a
  /// pixel wide.
  qgraph::ConvShape shape;
  const Microkernel *microkernel;
  /// Only every so many input rows are read, and staged.
  int64_t rowStep;
  /// The taps of a filter row that lie side by side in the input.
  int64_t runTaps;

  Tile tile;
  int64_t bandRows = 1;
  bool weightsOuter = false;
  bool narrowWeights = false;
  int32_t weightOffset = 0;
  bool floatScale = false;
  int64_t unroll = 1;
  bool nibbleWeights = false;

  bool canTakeNibbles() const {
    return (narrowWeights || microkernel->traits.kind == FactorKind::Bytes) &&
           weightOffset == 0 && !microkernel->traits.ownsLoops &&
           microkernel->traits.weightBias == 0 && microkernel->target.lanes > 1;
  }
  /// With an offset there is one more vector, whose weights are all that value
  /// and whose sums go to every channel.
  Tile getStepTile() const {
    return {tile.pixels, tile.vectors + (weightOffset != 0 ? 1 : 0)};
  }
  /// Whether staging would only copy an input of this type, so that the
  /// microkernel can read it where it lies.
  bool readsInPlace(const qgraph::Quantization &input) const;
  bool readsInPlace(const Factors &factors) const;
  int64_t getRunsPerRow() const { return shape.window.x.taps / runTaps; }
  int64_t getRunSteps() const;
  /// The microkernel's steps for one tile.
  int64_t getSteps() const;
  /// The stored size of one channel's weights for one step.
  int64_t getStepWeightBytes() const;
  int64_t getBandPixels() const { return bandRows * shape.window.x.output(); }
  int64_t getStagedPixelBytes() const;
  int64_t getStagedRowBytes() const;
  /// Whether each row of taps has staged rows of its own, one for each row of
  /// the band. With a wide dilation those are fewer than the rows they span.
  bool isStagedByTap() const;
  int64_t getStagedRows() const;
  /// Staged rows from one row of results to the next, and from one of taps.
  int64_t getRowDistance() const;
  int64_t getTapDistance() const;
  int64_t getScratchBytes() const;

private:
  int64_t getSpannedRows() const;
};

/// Ways to trade products for sums.
enum class Scheme : uint8_t {
  /// F(2x2, 3x3): 16 products for a patch of 2x2 results, in place of 36.
  Winograd,
  /// For a 1x1 filter: 7 products for a patch of two pixels, by halves of the
  /// inputs and of the outputs, in place of 8.
  Strassen
};

/// Transforms each patch to several places, and has a matmul for each place.
/// The scratch holds the band, its patches transformed, and then their sums for
/// one block of channels.
struct BilinearPlan {
  BilinearPlan(Scheme scheme, const qgraph::ConvShape &shape,
               const Microkernel &microkernel, bool wholeRows = false);
  static bool takes(Scheme scheme, const qgraph::ConvShape &shape);

  Scheme scheme;
  /// Its tile's pixels are patches.
  ConvPlan band;

  int64_t getPlaces() const { return scheme == Scheme::Winograd ? 16 : 7; }
  /// The channels of the matmul at one place.
  int64_t getPlaceInputs() const;
  int64_t getPlaceOutputs() const;
  /// The fewest rows that hold a patch.
  int64_t getLeastRows() const;
  /// For Winograd.
  int64_t getPatchesPerRow() const;
  int64_t getPatches() const;
  /// The microkernel's steps at one place.
  int64_t getSteps() const;
  /// The size of a transformed patch at one place, and of them all.
  int64_t getPatchBytes() const;
  int64_t getPlaceBytes() const;
  int64_t getPatchesOffset() const;
  int64_t getSumsOffset() const;
  int64_t getScratchBytes() const;
  int64_t getWeightBytes() const;
};

/// A depthwise convolution keeps a ring of staged rows. Each lane of one holds
/// a channel's inputs for a group of taps in a filter column, so that one step
/// covers the group.
struct DepthwisePlan {
  /// Whether `shape` has several groups, each of one input. Staging repeats
  /// that for each of the group's outputs.
  static bool takes(const qgraph::ConvShape &shape);

  qgraph::ConvShape shape;
  const LaneMicrokernel *microkernel;
  Tile tile;
  /// Output rows that read the same staged rows. Each has weights of its own,
  /// a stride further down in the groups.
  int64_t phases = 1;
  /// The size of a strip of results; zero for all.
  int64_t stripPixels = 0, stripChannels = 0;
  bool floatScale = false;

  int64_t getStripWidth() const;
  int64_t getStripDepth() const;
  /// Whether strips of so many channels are whole tiles, and cover them all.
  bool canSplitChannels(int64_t channels) const;
  /// The columns of the input that a strip stages.
  int64_t getStripInputs() const;
  /// Groups of taps in a filter column.
  int64_t getTapGroups() const;
  /// Taps that the groups have to spare let the filter move down within them.
  int64_t getMaxPhases() const;
  /// Input rows from one staged row to the next.
  int64_t getRowStep() const;
  /// Whether each output row stages its groups anew. With a wide dilation, the
  /// ring would otherwise have to keep all the rows between them.
  bool isStagedByTap() const;
  /// Staged rows from one tap group to the next.
  int64_t getGroupDistance() const;
  int64_t getRingRows() const;
  /// The rows that staging adds for each `phases` output rows after the first.
  int64_t getRingAdvance() const;
  int64_t getStagedRowBytes() const;
  /// The ring is followed by a stored row of padding. With fewer channels than
  /// lanes, a load may run into the spare bytes between them.
  int64_t getPaddingRowOffset() const;
  int64_t getScratchBytes(int64_t elementBytes) const;
};

/// Each pixel of a tile takes a general register for its address.
constexpr int64_t maxTilePixels = 8;
constexpr int64_t maxTileVectors = 8;
constexpr int64_t maxUnroll = 12;

/// Whether weights of this size are expected to leave the caches between uses.
bool isStreamed(int64_t weightBytes);

// The plans that a cost model finds fastest. They depend on shapes, never on
// which model the shapes come from. Each needs more scratch than the limit only
// if it is among the smallest worth having.

ConvPlan planConvolution(const qgraph::ConvShape &shape, const Factors &factors,
                         const Target &target, PlanLimits limits);
/// Nothing unless it would be faster than `direct`, within the limits.
std::optional<BilinearPlan> planBilinear(Scheme scheme, const ConvPlan &direct,
                                         const Factors &factors,
                                         PlanLimits limits);
DepthwisePlan planDepthwise(const qgraph::ConvShape &shape,
                            const Factors &factors, const Target &target,
                            PlanLimits limits = {});

// The cycles for one image, and those that its code and weights are worth.
double getCycles(const ConvPlan &plan, const Factors &factors);
double getCycles(const BilinearPlan &plan);
double getCycles(const DepthwisePlan &plan, PlanLimits limits);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_PRODUCTS_PLANS_H
