//===- Plans.h - How a weighted sum is tiled --------------------*- C++ -*-===//
//
// Deprecated: `--select-kernels` puts the plans in the schedule.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_KERNELS_PLANS_H
#define QUANT_OPT_KERNELS_PLANS_H

#include "quant-opt/Dialect/Geometry.h"
#include "quant-opt/Kernels/Target.h"
#include <limits>
#include <optional>

namespace mlir::qgraph {

/// The operands of a dot-product step, which fill a 32-bit lane.
enum class DotKind : uint8_t {
  /// Two i16 inputs and two i16 weights.
  Words,
  /// Four 8-bit inputs, signed as the target takes them, and four i8 weights.
  Bytes,
  /// One f32 input and one f32 weight.
  Floats,
};

constexpr int64_t getDotDepth(DotKind dot) {
  if (dot == DotKind::Floats)
    return 1;
  return dot == DotKind::Words ? 2 : 4;
}

/// `weightsFitBytes` says that the weights, less their zero point, are all i8.
DotKind chooseDot(const Target &target, bool weightsFitBytes);

/// The accumulators: output pixels by registers of output channels. A tile that
/// would pass an edge moves back and overlaps the one before, so none is cut.
struct Tile {
  int64_t pixels = 1;
  int64_t vectors = 1;
};

constexpr int64_t anyScratch = std::numeric_limits<int64_t>::max();

/// A convolution copies a band of input rows to scratch, padded and converted
/// for the dot product, then computes the band's output tile by tile.
struct ConvPlan {
  /// A pointwise convolution is recast as one image, a pixel wide.
  ConvShape shape;
  DotKind dot;
  Tile tile;
  /// Output rows in a band.
  int64_t bandRows = 1;
  /// Only every so many input rows are read, and staged.
  int64_t rowStep = 1;
  /// The taps of a filter row that lie side by side in the input.
  int64_t runTaps = 1;
  /// Word weights are stored as bytes and widened on each use.
  bool narrowWeights = false;
  /// Byte weights are stored less this, so that they fit. Each step then has
  /// one more register of weights, all of this value, whose sums go to every
  /// channel.
  int32_t weightOffset = 0;
  /// Each pixel tile meets all the weights before the next does.
  bool pixelsOuter = true;
  /// Only a band of one row may need more scratch than this.
  int64_t maxScratch = anyScratch;

  int64_t getInputBytes() const { return 4 / getDotDepth(dot); }
  int64_t getRunsPerRow() const { return shape.window.x.taps / runTaps; }
  /// The registers of weights in a step.
  int64_t getStepVectors() const {
    return tile.vectors + (weightOffset != 0 ? 1 : 0);
  }
  int64_t getRunSteps() const;
  /// The dot-product steps of one tile.
  int64_t getSteps() const;
  int64_t getStagedRows() const;
  int64_t getStagedRowBytes() const;
  int64_t getScratchBytes() const;
};

/// `weightOffset` is what, if anything, brings weights that do not fit into i8.
ConvPlan planConvolution(const ConvShape &shape, bool weightsFitBytes,
                         const Target &target,
                         std::optional<int32_t> weightOffset = std::nullopt,
                         int64_t maxScratch = anyScratch);
ConvPlan planFloatConvolution(const ConvShape &shape, const Target &target,
                              int64_t maxScratch);

/// Winograd's F(2x2, 3x3) takes 16 products for a patch of 2x2 results, in
/// place of 36. The scratch holds the band, its patches transformed, and then
/// their sums for one block of channels.
struct WinogradPlan {
  /// The places in a transformed patch. Each has a matmul of its own.
  static constexpr int64_t places = 16;

  /// Its tile's pixels are patches.
  ConvPlan band;

  int64_t getPatchesPerRow() const;
  int64_t getPatches() const;
  /// The dot-product steps at one place.
  int64_t getSteps() const;
  /// The size of all transformed patches at one place.
  int64_t getPlaceBytes() const;
  int64_t getPatchesOffset() const;
  int64_t getSumsOffset() const;
  int64_t getScratchBytes(const Target &target) const;
  int64_t getWeightBytes() const;
};

/// Nothing unless the layer is 3x3, would be faster than by `direct`, and fits
/// its `maxScratch`.
std::optional<WinogradPlan> planWinograd(const ConvPlan &direct,
                                         const Target &target);

/// Whether weights of this size are expected to leave the caches between uses.
bool isStreamed(int64_t weightBytes);

/// A depthwise convolution keeps a ring of staged rows. Each lane of one holds
/// a channel's inputs for a group of taps in a filter column, so that one
/// dot-product step covers the group.
struct DepthwisePlan {
  ConvShape shape;
  DotKind dot;
  Tile tile;
  /// Groups of taps in a filter column.
  int64_t tapGroups = 1;
  /// Output rows that read the same staged rows. Each has weights of its own,
  /// a stride further down in the groups.
  int64_t phases = 1;
  /// Input rows from one staged row to the next.
  int64_t rowStep = 1;

  /// Staged rows from one tap group to the next.
  int64_t getGroupDistance() const;
  int64_t getRingRows() const;
  int64_t getStagedRowBytes() const;
};

/// Whether `shape` has one input and one output in each group, and few enough
/// taps to unroll.
bool isDepthwise(const ConvShape &shape);

DepthwisePlan planDepthwise(const ConvShape &shape, bool weightsFitBytes,
                            const Target &target);

/// Where the `index`th of the spans that cover `total` starts.
constexpr int64_t getSpanStart(int64_t index, int64_t span, int64_t total) {
  return std::max<int64_t>(0, std::min(index * span, total - span));
}

} // namespace mlir::qgraph

#endif // QUANT_OPT_KERNELS_PLANS_H
