//===- Bilinear.cpp - What Winograd and Strassen share --------------------===//

#include "Bilinear.h"
#include "Staging.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

BilinearEmitter::BilinearEmitter(WeightedSumOpInterface op,
                                 const BilinearPlan &plan, KernelBuilder &b,
                                 const KernelBuffers &buffers)
    : plan(plan), input(getStagedType(op)),
      epilogue(op, b.target, plan.band.floatScale),
      layout(plan.band, plan.getPlaces() * plan.getSteps(), epilogue), b(b),
      buffers(buffers) {}

Address BilinearEmitter::getInputs(const Index &place,
                                   const Index &patch) const {
  return {buffers.scratch, place * plan.getPlaceBytes() +
                               patch * plan.getPatchBytes() +
                               plan.getPatchesOffset()};
}

Address BilinearEmitter::getSums(const Index &place, const Index &patch) const {
  Index vector =
      patch * (plan.getPlaces() * tile.vectors + 1) + place * tile.vectors;
  return {buffers.scratch,
          vector * b.target.registerBytes() + plan.getSumsOffset()};
}

Values BilinearEmitter::loadSums(const Index &patch, int64_t vector) {
  return llvm::map_to_vector(llvm::seq(plan.getPlaces()), [&](int64_t place) {
    return b.loadRegister(getSums(place, patch) +
                          vector * b.target.registerBytes());
  });
}

// The words that fill up a patch's last step are unset. Their weights are zero.
void BilinearEmitter::multiplyTile(const Index &place, const Index &group,
                                   const Index &firstPatch,
                                   const Address &weights) {
  int64_t steps = plan.getSteps();
  int64_t groups = llvm::divideCeilSigned(plan.getPatches(), tile.pixels);
  auto step = [&](const Index &k, ValueRange carried) {
    // Between them, the tiles of a place fetch the weights of the next.
    if (isStreamed(plan.getWeightBytes()))
      b.prefetchShare(weights + placeWeightBytes, placeWeightBytes,
                      group * steps + k, groups * steps);
    auto patches = llvm::map_to_vector(llvm::seq(tile.pixels), [&](int64_t i) {
      return getInputs(place, firstPatch + i) + k * microkernel.getStepBytes();
    });
    return microkernel.step(b, tile, carried, patches, [&](int64_t vector) {
      return layout.loadWeights(b, weights + k * layout.stepBytes, vector);
    });
  };
  Values zeros =
      microkernel.start(b, tile, Values(tile.vectors, b.zeroRegister()));
  Values sums = microkernel.finish(b, tile, b.reduce(0, steps, zeros, step));
  for (int64_t i = 0; i < std::ssize(sums); ++i)
    b.store(sums[i], getSums(place, firstPatch + i / tile.vectors) +
                         i % tile.vectors * b.target.registerBytes());
}

void BilinearEmitter::computeBand(const Address &output, const Index &rows,
                                  const IndexRange &blocks) {
  transformInputs(rows);
  b.loop(blocks.begin, blocks.end, [&](const Index &block) {
    Address weights{buffers.tables[0],
                    block * layout.bytes + layout.weightsOffset};
    b.loop(plan.getPlaces(), [&](const Index &place) {
      b.forEachSpan(plan.getPatches(), tile.pixels,
                    [&](const Index &group, const Index &firstPatch) {
                      multiplyTile(place, group, firstPatch,
                                   weights + place * placeWeightBytes);
                    });
    });
    transformSums(block,
                  output + b.getSpanStart(block, span, plan.getPlaceOutputs()),
                  rows);
  });
}

void BilinearEmitter::emit() {
  forEachBand(
      b, plan.band, input, buffers, numBlocks,
      [&](const Address &, const Address &output, const IndexRange &blocks) {
        computeBand(output, plan.band.bandRows, blocks);
      });
}

void BilinearEmitter::emit(const Band &band) {
  stageBand(b, plan.band, input, band);
  computeBand({buffers.output, 0}, band.count, {0, numBlocks});
}

FailureOr<BilinearPlan> qexec::readBilinearPlan(const BilinearChoices &choices,
                                                Operation *op,
                                                const Target &target) {
  auto sum = dyn_cast<WeightedSumOpInterface>(op);
  if (!isWeightedSum(op) || isBounded(op) || getStagedType(op).bits != 8 ||
      !BilinearPlan::takes(choices.scheme, sum.getConvShape()))
    return emitPlanError(op)
           << (choices.scheme == Scheme::Winograd
                   ? "it is no plain 8-bit 3x3 convolution with constant "
                     "weights"
                   : "it is no 8-bit 1x1 convolution with constant weights and "
                     "even numbers of channels");
  auto takesWords = [](const Microkernel &microkernel) {
    return microkernel.traits.kind == FactorKind::Words &&
           !microkernel.traits.ownsLoops;
  };
  const Microkernel *microkernel = findMicrokernel(
      llvm::make_filter_range(target.getMicrokernels(), takesWords),
      choices.microkernel, op);
  if (!microkernel)
    return failure();
  BilinearPlan plan(choices.scheme, sum.getConvShape(), *microkernel,
                    choices.wholeRows);
  ConvPlan &band = plan.band;
  band.tile = choices.tile;
  band.bandRows = choices.bandRows;
  band.floatScale = choices.floatScale;
  if (failed(verifyFloatScale(band.floatScale, op, target)) ||
      failed(verifyPlanRange(op, "band_rows", band.bandRows,
                             plan.getLeastRows(),
                             band.shape.window.y.output())) ||
      failed(verifyTile(op, *microkernel, band.tile, plan.getPatches(),
                        plan.getPlaceOutputs())))
    return failure();
  return plan;
}

WeightedSum qexec::getPlaceFilter(const WeightedSum &sum,
                                  const BilinearPlan &plan) {
  WeightedSum filter = sum;
  filter.input.zeroPoint = 0;
  filter.shape = {.window = {.y = {.taps = plan.getPlaces()}, .x = {}},
                  .groupInputs = plan.getPlaceInputs(),
                  .groupOutputs = plan.getPlaceOutputs()};
  filter.weights.assign(
      plan.getPlaces() * plan.getPlaceInputs() * plan.getPlaceOutputs(), 0);
  for (auto [channel, bias] : llvm::enumerate(filter.bias))
    bias = static_cast<int32_t>(
        bias - sum.input.zeroPoint * sum.sumWeights(channel, std::identity()));
  return filter;
}

Bytes qexec::packPlaceFilter(const WeightedSum &filter,
                             const BilinearPlan &plan,
                             const Epilogue &epilogue) {
  return packConvolution(
      filter, plan.band.runTaps,
      {plan.band, plan.getPlaces() * plan.getSteps(), epilogue}, epilogue);
}
