//===- Plans.cpp - The sizes that follow from a plan ----------------------===//

#include "Plans.h"

#include <numeric>

using namespace mlir::qgraph;
using namespace mlir::qexec;

static int64_t ceilDiv(int64_t a, int64_t b) {
  return llvm::divideCeilSigned(a, b);
}

bool Factors::suit(const Microkernel &microkernel, int32_t offset) const {
  const Microkernel::Traits &traits = microkernel.traits;
  if (traits.kind == FactorKind::Words)
    return inputs != FactorKind::Floats && offset == 0 &&
           (!traits.ownsLoops || haveByteWeights());
  if (traits.kind != inputs)
    return false;
  auto [least, most] = traits.byteWeights;
  return traits.kind == FactorKind::Floats
             ? offset == 0
             : offset >= least && offset <= most &&
                   weights.min - offset >= least &&
                   weights.max - offset <= most;
}

std::optional<int32_t>
Factors::findOffset(const Microkernel &microkernel) const {
  auto [least, most] = microkernel.traits.byteWeights;
  int32_t offset = std::max(weights.max - most, least);
  return suit(microkernel, offset) ? std::optional(offset) : std::nullopt;
}

//===----------------------------------------------------------------------===//
// ConvPlan
//===----------------------------------------------------------------------===//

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

ConvPlan::ConvPlan(const ConvShape &shape, const Microkernel &microkernel,
                   bool wholeRows)
    : shape(wholeRows ? shape : flattenIfPointwise(shape)),
      microkernel(&microkernel) {
  const auto &[y, x] = this->shape.window;
  rowStep = y.taps == 1 ? y.stride : std::gcd(y.stride, y.dilation);
  runTaps = shape.groups == 1 && x.dilation == 1 ? x.taps : 1;
}

bool ConvPlan::readsInPlace(const Quantization &input) const {
  // A step must not read past the last pixel.
  return shape.window.taps() == 1 && shape.window.y.stride == 1 &&
         !shape.window.isPadded() &&
         shape.groupInputs % microkernel->traits.depth == 0 &&
         microkernel->getFactorBytes() * 8 == input.bits &&
         !microkernel->flipsSign(input);
}

bool ConvPlan::readsInPlace(const Factors &factors) const {
  return readsInPlace(
      Quantization{.isSigned = factors.areInputsSigned,
                   .bits = static_cast<unsigned>(8 * factors.getInputBytes())});
}

int64_t ConvPlan::getRunSteps() const {
  return ceilDiv(runTaps * shape.groupInputs, microkernel->traits.depth);
}

int64_t ConvPlan::getSteps() const {
  return shape.window.y.taps * getRunsPerRow() * getRunSteps();
}

int64_t ConvPlan::getStepWeightBytes() const {
  return narrowWeights ? microkernel->traits.depth
                       : microkernel->getStepBytes();
}

int64_t ConvPlan::getStagedPixelBytes() const {
  return shape.inputChannels() * microkernel->getFactorBytes();
}

int64_t ConvPlan::getStagedRowBytes() const {
  return shape.window.x.padded() * getStagedPixelBytes();
}

int64_t ConvPlan::getSpannedRows() const {
  const WindowAxis &y = shape.window.y;
  return ((bandRows - 1) * y.stride + y.reach() - 1) / rowStep + 1;
}

bool ConvPlan::isStagedByTap() const {
  return shape.window.y.taps * bandRows < getSpannedRows();
}

int64_t ConvPlan::getStagedRows() const {
  return std::min(shape.window.y.taps * bandRows, getSpannedRows());
}

int64_t ConvPlan::getRowDistance() const {
  return isStagedByTap() ? 1 : shape.window.y.stride / rowStep;
}

int64_t ConvPlan::getTapDistance() const {
  return isStagedByTap() ? bandRows : shape.window.y.dilation / rowStep;
}

// A run's last step may read past the band, against weights of zero.
int64_t ConvPlan::getScratchBytes() const {
  return getStagedRows() * getStagedRowBytes() + microkernel->getStepBytes();
}

//===----------------------------------------------------------------------===//
// BilinearPlan
//===----------------------------------------------------------------------===//

BilinearPlan::BilinearPlan(Scheme scheme, const ConvShape &shape,
                           const Microkernel &microkernel, bool wholeRows)
    : scheme(scheme), band(shape, microkernel, wholeRows) {
  assert(takes(scheme, shape) && microkernel.traits.kind == FactorKind::Words &&
         "the transforms are for certain filters, and give 16 bits");
  band.runTaps = 1; // No two places lie side by side.
}

bool BilinearPlan::takes(Scheme scheme, const ConvShape &shape) {
  if (scheme == Scheme::Strassen)
    return shape.groups == 1 && shape.window.taps() == 1 &&
           shape.groupInputs % 2 == 0 && shape.groupOutputs % 2 == 0;
  auto isPlain = [](const WindowAxis &axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1 &&
           axis.output() >= 2;
  };
  return shape.groups == 1 && isPlain(shape.window.y) &&
         isPlain(shape.window.x);
}

static int64_t alignToLine(int64_t bytes) {
  return ceilDiv(bytes, cacheLine) * cacheLine;
}

int64_t BilinearPlan::getPatchesPerRow() const {
  return ceilDiv(band.shape.window.x.output(), 2);
}

int64_t BilinearPlan::getPlaceInputs() const {
  return band.shape.groupInputs / (scheme == Scheme::Strassen ? 2 : 1);
}

int64_t BilinearPlan::getPlaceOutputs() const {
  return band.shape.groupOutputs / (scheme == Scheme::Strassen ? 2 : 1);
}

int64_t BilinearPlan::getLeastRows() const {
  return scheme == Scheme::Strassen && band.shape.window.x.output() > 1 ? 1 : 2;
}

int64_t BilinearPlan::getPatches() const {
  return scheme == Scheme::Strassen
             ? ceilDiv(band.getBandPixels(), 2)
             : ceilDiv(band.bandRows, 2) * getPatchesPerRow();
}

int64_t BilinearPlan::getSteps() const {
  return ceilDiv(getPlaceInputs(), band.microkernel->traits.depth);
}

int64_t BilinearPlan::getPatchBytes() const {
  return getSteps() * band.microkernel->getStepBytes();
}

// An odd number of lines spreads the places over the cache's sets.
int64_t BilinearPlan::getPlaceBytes() const {
  return alignToLine(getPatches() * getPatchBytes()) | cacheLine;
}

int64_t BilinearPlan::getPatchesOffset() const {
  return alignToLine(band.getScratchBytes());
}

int64_t BilinearPlan::getSumsOffset() const {
  return getPatchesOffset() + getPlaces() * getPlaceBytes();
}

// One spare register for each patch, again to spread them over the sets.
int64_t BilinearPlan::getScratchBytes() const {
  return getSumsOffset() + getPatches() *
                               (getPlaces() * band.tile.vectors + 1) *
                               band.microkernel->target.registerBytes();
}

int64_t BilinearPlan::getWeightBytes() const {
  return getPlaces() * getPatchBytes() * getPlaceOutputs();
}

//===----------------------------------------------------------------------===//
// DepthwisePlan
//===----------------------------------------------------------------------===//

bool DepthwisePlan::takes(const ConvShape &shape) {
  // Beyond this, a group alone fills the lanes of a convolution.
  constexpr int64_t maxMultiplier = 32;
  return shape.groupInputs == 1 && shape.groupOutputs <= maxMultiplier &&
         shape.groups > 1;
}

int64_t DepthwisePlan::getStripWidth() const {
  return stripPixels == 0 ? shape.window.x.output() : stripPixels;
}

int64_t DepthwisePlan::getStripDepth() const {
  return stripChannels == 0 ? shape.outputChannels() : stripChannels;
}

bool DepthwisePlan::canSplitChannels(int64_t channels) const {
  return shape.groupOutputs == 1 && channels > 0 &&
         shape.groups % channels == 0 &&
         channels % (tile.vectors * microkernel->target.lanes) == 0;
}

int64_t DepthwisePlan::getStripInputs() const {
  const WindowAxis &x = shape.window.x;
  return std::min(x.input, (getStripWidth() - 1) * x.stride + x.reach());
}

int64_t DepthwisePlan::getTapGroups() const {
  return ceilDiv(shape.window.y.taps, microkernel->traits.depth);
}

int64_t DepthwisePlan::getMaxPhases() const {
  const WindowAxis &y = shape.window.y;
  int64_t spareTaps = getTapGroups() * microkernel->traits.depth - y.taps;
  return y.dilation == 1 ? std::min(spareTaps / y.stride + 1, y.output()) : 1;
}

int64_t DepthwisePlan::getRowStep() const {
  const WindowAxis &y = shape.window.y;
  int64_t rows = phases * y.stride;
  return getTapGroups() == 1
             ? rows
             : std::gcd(rows, microkernel->traits.depth * y.dilation);
}

static int64_t getKeptDistance(const DepthwisePlan &plan) {
  return plan.microkernel->traits.depth * plan.shape.window.y.dilation /
         plan.getRowStep();
}

bool DepthwisePlan::isStagedByTap() const {
  constexpr int64_t mostKeptDistance = 4;
  return getTapGroups() > 1 && phases == 1 &&
         getKeptDistance(*this) > mostKeptDistance;
}

int64_t DepthwisePlan::getGroupDistance() const {
  return isStagedByTap() ? 1 : getKeptDistance(*this);
}

int64_t DepthwisePlan::getRingRows() const {
  return (getTapGroups() - 1) * getGroupDistance() + 1;
}

int64_t DepthwisePlan::getRingAdvance() const {
  return isStagedByTap() ? getRingRows()
                         : phases * shape.window.y.stride / getRowStep();
}

int64_t DepthwisePlan::getStagedRowBytes() const {
  const WindowAxis &x = shape.window.x;
  return (x.before + getStripInputs() + x.after) * getStripDepth() *
         microkernel->getStepBytes();
}

int64_t DepthwisePlan::getPaddingRowOffset() const {
  return getRingRows() * getStagedRowBytes() + cacheLine;
}

int64_t DepthwisePlan::getScratchBytes(int64_t elementBytes) const {
  return getPaddingRowOffset() + getStripInputs() * shape.groups * elementBytes;
}
