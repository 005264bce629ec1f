//===- Convolution.cpp - Convolutions and dense layers --------------------===//

#include "Packing.h"
#include "Staging.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
class ConvEmitter {
public:
  ConvEmitter(WeightedSumOpInterface op, const ConvPlan &plan, KernelBuilder &b,
              const KernelBuffers &buffers, const Quantization &input,
              bool flipsOutput = false)
      : plan(plan), input(input),
        epilogue(op, b.target, plan.floatScale, flipsOutput),
        layout(plan, plan.getSteps(), epilogue), b(b), buffers(buffers) {}

  void emit();
  void emit(const Band &band);
  /// For a matmul whose rows arrive at run time. A band that holds no tile goes
  /// to `narrow`, whose tile is one row.
  void emitRows(const Polynomial &rows, ConvEmitter &narrow);

private:
  /// A span of output channels, within one group.
  struct Block {
    Index group, firstChannel;
    Address packed;
  };

  int64_t getGroupBlocks() const {
    return llvm::divideCeilSigned(shape.groupOutputs,
                                  plan.tile.vectors * b.target.lanes);
  }
  void computeBand(const Address &source, const Address &output,
                   const Index &rows, const IndexRange &blocks);
  void forEachBlock(const IndexRange &blocks,
                    function_ref<void(const Block &)> body);
  SmallVector<Address> locateWindows(const Address &source,
                                     const Index &firstPixel);
  Values step(ValueRange sums, ArrayRef<Address> windows, const Index &offset,
              const Address &weights);
  void fetchAhead(const Block &block, const Index &step);

  Values startSums(const Block &block);
  Values sumTerms(const Index &tile, ArrayRef<Address> windows,
                  const Block &block);
  Values finishSums(ValueRange carried);
  void computeTile(const Index &tile, ArrayRef<Address> windows,
                   const Block &block, const Address &output);

  const ConvPlan &plan;
  Quantization input;
  Epilogue epilogue;
  BlockLayout layout;
  KernelBuilder &b;
  const KernelBuffers &buffers;
  const Microkernel &microkernel = *plan.microkernel;
  const ConvShape &shape = plan.shape;
  const WindowAxis &y = shape.window.y;
  const WindowAxis &x = shape.window.x;
  int64_t pixelBytes = plan.getStagedPixelBytes();
};
} // namespace

void ConvEmitter::forEachBlock(const IndexRange &blocks,
                               function_ref<void(const Block &)> body) {
  b.loop(blocks.begin, blocks.end, [&](const Index &block) {
    auto [group, index] = b.split(block, shape.groups, getGroupBlocks());
    Index first = b.getSpanStart(index, plan.tile.vectors * b.target.lanes,
                                 shape.groupOutputs);
    body({group,
          group * shape.groupOutputs + first,
          {buffers.tables[0], block * layout.bytes}});
  });
}

/// Where in the band each pixel of a tile has its first tap.
SmallVector<Address> ConvEmitter::locateWindows(const Address &source,
                                                const Index &firstPixel) {
  int64_t width = x.output();
  int64_t rowStride = plan.getRowDistance() * plan.getStagedRowBytes();
  int64_t pixelStride = x.stride * pixelBytes;
  // Going to the next row skips this much more than going to the next pixel.
  int64_t rowGap = plan.bandRows == 1 ? 0 : rowStride - width * pixelStride;
  auto locate = [&](const Index &pixel) -> Address {
    Index offset = source.offset + pixel * pixelStride;
    if (rowGap != 0)
      offset = offset + b.quotient(pixel, width) * rowGap;
    return {source.buffer, b.materialize(offset)};
  };
  bool evenlySpaced = rowGap == 0 || width % plan.tile.pixels == 0;
  SmallVector<Address> windows{locate(firstPixel)};
  for (int64_t i = 1; i < plan.tile.pixels; ++i)
    windows.push_back(evenlySpaced ? windows[0] + i * pixelStride
                                   : locate(firstPixel + i));
  return windows;
}

Values ConvEmitter::step(ValueRange sums, ArrayRef<Address> windows,
                         const Index &offset, const Address &weights) {
  auto pixels = llvm::map_to_vector(
      windows, [&](const Address &window) { return window + offset; });
  return microkernel.step(
      b, plan.getStepTile(), sums, pixels,
      [&](int64_t vector) { return layout.loadWeights(b, weights, vector); });
}

/// Between them, the steps of a block's tiles fetch the next block.
void ConvEmitter::fetchAhead(const Block &block, const Index &step) {
  int64_t tiles =
      llvm::divideCeilSigned(plan.getBandPixels(), plan.tile.pixels);
  if (!plan.weightsOuter || tiles == 1)
    return;
  b.prefetchShare(block.packed + layout.bytes, layout.bytes, step,
                  tiles * plan.getSteps());
}

Values ConvEmitter::startSums(const Block &block) {
  Values initial = layout.loadBiases(b, block.packed);
  initial.resize(plan.getStepTile().vectors, b.zeroRegister());
  return microkernel.start(b, plan.getStepTile(), initial);
}

// sum(x * w) = sum(x * (w - offset)) + sum(x * offset)
Values ConvEmitter::finishSums(ValueRange carried) {
  Values finished = microkernel.finish(b, plan.getStepTile(), carried);
  if (plan.weightOffset == 0)
    return finished;
  Values results;
  for (ValueRange sums = finished; !sums.empty();
       sums = sums.drop_front(plan.getStepTile().vectors))
    for (Value sum : sums.take_front(plan.tile.vectors))
      results.push_back(arith::AddIOp::create(b, sum, sums[plan.tile.vectors]));
  return results;
}

Values ConvEmitter::sumTerms(const Index &tile, ArrayRef<Address> windows,
                             const Block &block) {
  int64_t tapRowBytes = plan.getTapDistance() * plan.getStagedRowBytes();
  int64_t groupBytes = shape.groupInputs * microkernel.getFactorBytes();
  Index groupOffset = block.group * groupBytes;
  if (microkernel.traits.ownsLoops) {
    auto pixels = llvm::map_to_vector(
        windows, [&](const Address &window) { return window + groupOffset; });
    return microkernel.sum(
        b, plan.getStepTile(), startSums(block),
        {pixels,
         block.packed + layout.weightsOffset,
         {{{y.taps, tapRowBytes},
           {plan.getRunsPerRow(), x.dilation * pixelBytes}}},
         plan.getRunSteps(),
         plan.unroll,
         /*areAligned=*/groupBytes % 4 == 0 && !plan.readsInPlace(input)});
  }
  auto sumRun = [&](const Index &row, const Index &run, ValueRange sums) {
    Index offset =
        groupOffset + row * tapRowBytes + run * (x.dilation * pixelBytes);
    Index firstStep = (row * plan.getRunsPerRow() + run) * plan.getRunSteps();
    Address weights =
        block.packed + layout.weightsOffset + firstStep * layout.stepBytes;
    return b.reduce(
        0, plan.getRunSteps(), sums, [&](const Index &k, ValueRange carried) {
          fetchAhead(block, tile * plan.getSteps() + firstStep + k);
          return step(carried, windows, offset + k * microkernel.getStepBytes(),
                      weights + k * layout.stepBytes);
        });
  };
  return b.reduce(0, y.taps, startSums(block),
                  [&](const Index &row, ValueRange outer) {
                    return b.reduce(0, plan.getRunsPerRow(), outer,
                                    [&](const Index &run, ValueRange inner) {
                                      return sumRun(row, run, inner);
                                    });
                  });
}

void ConvEmitter::computeTile(const Index &tile, ArrayRef<Address> windows,
                              const Block &block, const Address &output) {
  epilogue.storeTile(b, plan.tile, finishSums(sumTerms(tile, windows, block)),
                     layout.locateOperands(block.packed), shape.groupOutputs,
                     output + block.firstChannel, shape.outputChannels());
}

void ConvEmitter::computeBand(const Address &source, const Address &output,
                              const Index &rows, const IndexRange &blocks) {
  auto forEachTile = [&](auto body) {
    b.forEachSpan(rows * x.output(), plan.tile.pixels,
                  [&](const Index &tile, const Index &first) {
                    body(tile, locateWindows(source, first),
                         output + first * shape.outputChannels());
                  });
  };
  if (!plan.weightsOuter) {
    forEachTile(
        [&](const Index &tile, ArrayRef<Address> windows, const Address &to) {
          forEachBlock(blocks, [&](const Block &block) {
            computeTile(tile, windows, block, to);
          });
        });
    return;
  }
  forEachBlock(blocks, [&](const Block &block) {
    forEachTile(
        [&](const Index &tile, ArrayRef<Address> windows, const Address &to) {
          computeTile(tile, windows, block, to);
        });
  });
}

void ConvEmitter::emit() {
  forEachBand(b, plan, input, buffers, shape.groups * getGroupBlocks(),
              [&](const Address &source, const Address &output,
                  const IndexRange &blocks) {
                computeBand(source, output, plan.bandRows, blocks);
              });
}

void ConvEmitter::emit(const Band &band) {
  IndexRange blocks{0, shape.groups * getGroupBlocks()};
  if (!plan.readsInPlace(input)) {
    stageBand(b, plan, input, band);
    return computeBand({buffers.scratch, 0}, {buffers.output, 0}, band.count,
                       blocks);
  }
  // The rows may wrap around a ring, and then are two runs.
  const RowLayout &ring = band.layouts[0];
  Index unwrapped =
      ring.ringRows == 0
          ? band.count
          : b.min(band.count,
                  Index(ring.ringRows) -
                      b.remainder(band.first + ring.shift, ring.ringRows));
  Index runs = b.min(band.count - unwrapped, 1) + 1;
  b.loop(0, runs, [&](const Index &run) {
    Index first = b.min(run * plan.bandRows, unwrapped);
    Index end = b.min(run * plan.bandRows + unwrapped, band.count);
    computeBand(band.locate(b, 0, band.first + first),
                {buffers.output, first * (x.output() * shape.outputChannels())},
                end - first, blocks);
  });
}

void ConvEmitter::emitRows(const Polynomial &rows, ConvEmitter &narrow) {
  IndexRange share = b.getShare(b.get(rows));
  RowLayout whole{shape.inputChannels() * input.bits / 8};
  IndexRange blocks{0, getGroupBlocks()};
  b.loop(
      b.quotient(share.end - share.begin + (plan.bandRows - 1), plan.bandRows),
      [&](const Index &index) {
        Index first = share.begin + index * plan.bandRows;
        Band band{buffers, whole, first,
                  b.min(share.end - first, plan.bandRows)};
        Address source = band.locate(b, 0, first);
        if (!plan.readsInPlace(input)) {
          stageBand(b, plan, input, band);
          source = {buffers.scratch, 0};
        }
        Address output{buffers.output, first * shape.outputChannels()};
        b.branch(
            b.isLess(band.count, plan.tile.pixels),
            [&] { narrow.computeBand(source, output, band.count, blocks); },
            [&] { computeBand(source, output, band.count, blocks); });
      });
}

static FailureOr<ConvPlan> readPlan(ConvPlanAttr attr, Operation *op,
                                    const Target &target) {
  if (!isWeightedSum(op))
    return emitPlanError(op) << "it is no convolution with constant weights";
  const Microkernel *microkernel =
      findMicrokernel(target.getMicrokernels(), attr.getMicrokernel(), op);
  if (!microkernel)
    return failure();
  ConvPlan plan(cast<WeightedSumOpInterface>(op).getConvShape(), *microkernel,
                attr.getWholeRows());
  plan.tile = {attr.getPixels(), attr.getVectors()};
  plan.bandRows = attr.getBandRows();
  plan.weightsOuter = attr.getWeightsOuter();
  plan.narrowWeights = attr.getNarrowWeights();
  plan.weightOffset = attr.getWeightOffset();
  plan.floatScale = attr.getFloatScale();
  plan.unroll = attr.getUnroll();
  plan.nibbleWeights = attr.getNibbleWeights();
  if (plan.nibbleWeights && !plan.canTakeNibbles())
    return emitPlanError(op)
           << "nibble_weights needs weights that are stored as "
              "bytes, with no offset, for a vector unit";
  if (isBounded(op) && (attr.getWholeRows() ||
                        !microkernel->fits({1, plan.getStepTile().vectors})))
    return emitPlanError(op) << "its rows arrive at run time, so it takes no "
                                "whole_rows, and a tile of one must fit";
  if (plan.narrowWeights && microkernel->traits.kind != FactorKind::Words)
    return emitPlanError(op) << "narrow_weights needs a product of words";
  bool ownsLoops = microkernel->traits.ownsLoops;
  if (ownsLoops && microkernel->traits.kind == FactorKind::Words &&
      !plan.narrowWeights)
    return emitPlanError(op)
           << "'" << microkernel->traits.name << "' needs narrow_weights";
  if (failed(verifyFloatScale(plan.floatScale, op, target)) ||
      failed(verifyPlanRange(op, "unroll", plan.unroll, 1,
                             ownsLoops ? maxUnroll : 1)) ||
      failed(verifyPlanRange(op, "band_rows", plan.bandRows, 1,
                             plan.shape.window.y.output())) ||
      failed(verifyTile(op, *microkernel, plan.tile, plan.getBandPixels(),
                        plan.shape.groupOutputs,
                        /*moreVectors=*/plan.weightOffset != 0 ? 1 : 0)))
    return failure();
  return plan;
}

static FailureOr<Tables> pack(WeightedSumOpInterface op, const ConvPlan &plan) {
  WeightedSum sum(op);
  if (failed(sum.verifyValues(*plan.microkernel, plan.weightOffset)))
    return failure();
  if (plan.narrowWeights && !sum.getFactors().haveByteWeights())
    return emitPlanError(op) << "narrow_weights needs weights that fit bytes";
  if (plan.nibbleWeights && !sum.getFactors().haveNibbleWeights())
    return emitPlanError(op) << "nibble_weights needs weights from -8 to 7";
  FailureOr<Epilogue> epilogue =
      sum.getEpilogue(plan.microkernel->target, plan.floatScale);
  if (failed(epilogue))
    return failure();
  return oneTable(packConvolution(
      sum, plan.runTaps, {plan, plan.getSteps(), *epilogue}, *epilogue));
}

FailureOr<Kernel> qexec::getPlannedKernel(ConvPlanAttr attr, Operation *op,
                                          const Target &target) {
  FailureOr<ConvPlan> plan = readPlan(attr, op, target);
  if (failed(plan))
    return failure();
  auto sum = cast<WeightedSumOpInterface>(op);
  Quantization input = getStagedType(op);
  Kernel kernel{.inputs = {sum.getInput()},
                .scratchBytes =
                    plan->readsInPlace(input) ? 0 : plan->getScratchBytes(),
                .isDivisible = true,
                .pack = [=] { return pack(sum, *plan); },
                .emit =
                    [=](KernelBuilder &b, const KernelBuffers &buffers) {
                      ConvEmitter(sum, *plan, b, buffers, input).emit();
                    }};
  if (isBounded(op))
    kernel.emit = [=](KernelBuilder &b, const KernelBuffers &buffers) {
      ConvPlan single = *plan;
      single.tile.pixels = 1;
      ConvEmitter narrow(sum, single, b, buffers, input);
      ConvEmitter(sum, *plan, b, buffers, input)
          .emitRows(countElements(op->getResult(0), 0, -1), narrow);
    };
  // A band may have a single row, which must hold a tile.
  if (!attr.getWholeRows() || plan->tile.pixels > plan->shape.window.x.output())
    return kernel;
  auto emitBand = [=](KernelBuilder &b, const Band &band) {
    ConvEmitter(sum, *plan, b, band.buffers, getStagedType(sum, band),
                band.flipsOutput)
        .emit(band);
  };
  kernel.band = {emitBand, /*numTables=*/1, plan->bandRows};
  offerFlips(*kernel.band, op, *plan->microkernel);
  return kernel;
}
