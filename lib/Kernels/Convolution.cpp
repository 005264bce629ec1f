//===- Convolution.cpp - Convolutions and dense layers --------------------===//

#include "Instructions.h"
#include "Kernels.h"
#include "Staging.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

namespace {
struct ConvKernel {
  ConvPlan plan;
  Quantization input;
  Epilogue epilogue;
  BlockLayout layout;
};

class ConvEmitter : ConvKernel {
public:
  ConvEmitter(const ConvKernel &kernel, KernelBuilder &b,
              const LayerBuffers &buffers)
      : ConvKernel(kernel), b(b), buffers(buffers), shape(plan.shape),
        y(shape.window.y), x(shape.window.x),
        pixelBytes(shape.inputChannels() * plan.getInputBytes()) {}

  void emit();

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
  void computeBand(const Address &output, const IndexRange &blocks);
  void forEachBlock(const IndexRange &blocks,
                    function_ref<void(const Block &)> body);
  SmallVector<Index> locateWindows(const Index &firstPixel);
  Values step(ValueRange sums, ArrayRef<Index> windows, const Index &offset,
              const Address &weights);
  void fetchAhead(const Block &block, const Index &step);

  Values startSums(const Block &block);
  Values finishSums(ValueRange sums);
  void computeTile(const Index &tile, ArrayRef<Index> windows,
                   const Block &block, const Address &output);

  KernelBuilder &b;
  const LayerBuffers &buffers;
  const ConvShape &shape;
  const WindowAxis &y, &x;
  /// The size of a staged pixel.
  int64_t pixelBytes;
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
SmallVector<Index> ConvEmitter::locateWindows(const Index &firstPixel) {
  int64_t width = x.output();
  int64_t rowStride = y.stride / plan.rowStep * plan.getStagedRowBytes();
  int64_t pixelStride = x.stride * pixelBytes;
  // Going to the next row skips this much more than going to the next pixel.
  int64_t rowGap = plan.bandRows == 1 ? 0 : rowStride - width * pixelStride;
  auto locate = [&](const Index &pixel) -> Index {
    Index offset = pixel * pixelStride;
    if (rowGap != 0)
      offset = offset + b.quotient(pixel, width) * rowGap;
    return b.materialize(offset);
  };
  bool evenlySpaced = rowGap == 0 || width % plan.tile.pixels == 0;
  SmallVector<Index> windows{locate(firstPixel)};
  for (int64_t i = 1; i < plan.tile.pixels; ++i)
    windows.push_back(evenlySpaced ? windows[0] + i * pixelStride
                                   : locate(firstPixel + i));
  return windows;
}

/// sums[pixel][vector] += dot(input[pixel], weights[vector])
Values ConvEmitter::step(ValueRange sums, ArrayRef<Index> windows,
                         const Index &offset, const Address &weights) {
  Values factors;
  for (int64_t v = 0; v < plan.getStepVectors(); ++v) {
    Value stored = b.load(weights + v * layout.weightBytes, b.getI8Type(),
                          layout.weightBytes);
    factors.push_back(plan.narrowWeights
                          ? toDotInputs(b, plan.dot, stored, /*isSigned=*/true)
                          : stored);
  }
  Values next;
  for (const Index &window : windows) {
    Value inputs = b.loadSplat({buffers.scratch, window + offset},
                               b.getI32Type(), b.target.lanes);
    for (Value factor : factors)
      next.push_back(dot(b, plan.dot, sums[next.size()], inputs, factor));
  }
  return next;
}

/// Between them, the steps of a block's tiles fetch the next block.
void ConvEmitter::fetchAhead(const Block &block, const Index &step) {
  int64_t tiles =
      llvm::divideCeilSigned(plan.bandRows * x.output(), plan.tile.pixels);
  if (plan.pixelsOuter || tiles == 1)
    return;
  b.prefetchShare(block.packed + layout.bytes, layout.bytes, step,
                  tiles * plan.getSteps());
}

Values ConvEmitter::startSums(const Block &block) {
  Values sums = loadBiases(b, {1, plan.tile.vectors}, block.packed);
  if (plan.weightOffset != 0)
    sums.push_back(b.zeroRegister());
  Values tile;
  for (int64_t pixel = 0; pixel < plan.tile.pixels; ++pixel)
    tile.append(sums);
  return tile;
}

// sum(x * w) = sum(x * (w - offset)) + sum(x * offset)
Values ConvEmitter::finishSums(ValueRange sums) {
  if (plan.weightOffset == 0)
    return sums;
  Values results;
  for (; !sums.empty(); sums = sums.drop_front(plan.getStepVectors()))
    for (Value sum : sums.take_front(plan.tile.vectors))
      results.push_back(arith::AddIOp::create(b, sum, sums[plan.tile.vectors]));
  return results;
}

void ConvEmitter::computeTile(const Index &tile, ArrayRef<Index> windows,
                              const Block &block, const Address &output) {
  int64_t tapRowBytes = y.dilation / plan.rowStep * plan.getStagedRowBytes();
  int64_t stepBytes = plan.getStepVectors() * layout.weightBytes;
  Index groupOffset = block.group * (shape.groupInputs * plan.getInputBytes());
  auto sumRun = [&](const Index &row, const Index &run, ValueRange sums) {
    Index offset =
        groupOffset + row * tapRowBytes + run * (x.dilation * pixelBytes);
    Index firstStep = (row * plan.getRunsPerRow() + run) * plan.getRunSteps();
    Address weights =
        block.packed + layout.weightsOffset + firstStep * stepBytes;
    return b.reduce(0, plan.getRunSteps(), sums,
                    [&](const Index &k, ValueRange carried) {
                      fetchAhead(block, tile * plan.getSteps() + firstStep + k);
                      return step(carried, windows, offset + k * 4,
                                  weights + k * stepBytes);
                    });
  };
  Values sums = b.reduce(
      0, y.taps, startSums(block), [&](const Index &row, ValueRange outer) {
        return b.reduce(0, plan.getRunsPerRow(), outer,
                        [&](const Index &run, ValueRange inner) {
                          return sumRun(row, run, inner);
                        });
      });

  epilogue.storeTile(b, plan.tile, finishSums(sums),
                     block.packed + layout.scalerOffset, shape.groupOutputs,
                     output + block.firstChannel, shape.outputChannels());
}

void ConvEmitter::computeBand(const Address &output, const IndexRange &blocks) {
  auto forEachTile = [&](auto body) {
    b.forEachSpan(plan.bandRows * x.output(), plan.tile.pixels,
                  [&](const Index &tile, const Index &first) {
                    body(tile, locateWindows(first),
                         output + first * shape.outputChannels());
                  });
  };
  if (plan.pixelsOuter) {
    forEachTile(
        [&](const Index &tile, ArrayRef<Index> windows, const Address &to) {
          forEachBlock(blocks, [&](const Block &block) {
            computeTile(tile, windows, block, to);
          });
        });
    return;
  }
  forEachBlock(blocks, [&](const Block &block) {
    forEachTile(
        [&](const Index &tile, ArrayRef<Index> windows, const Address &to) {
          computeTile(tile, windows, block, to);
        });
  });
}

void ConvEmitter::emit() {
  forEachBand(b, plan, input, buffers, shape.groups * getGroupBlocks(),
              [&](const Address &output, const IndexRange &blocks) {
                computeBand(output, blocks);
              });
}

Layer kernels::getConvolutionLayer(Value input, const WeightedSum &sum,
                                   const Target &target, int64_t maxScratch) {
  ConvPlan plan =
      isQuantized(input)
          ? planConvolution(sum.shape, sum.weightsFitBytes(), target,
                            sum.findWeightOffset(), maxScratch)
          : planFloatConvolution(sum.shape, target, maxScratch);
  if (std::optional<Layer> layer = getWinogradLayer(input, sum, plan, target))
    return std::move(*layer);

  PackedWeights packed = packConvolution(sum, plan, target);
  ConvKernel kernel{plan, sum.input, sum.epilogue, packed.layout};
  Layer layer{.inputs = {input},
              .scratchBytes = plan.getScratchBytes(),
              .maxParts = divisible};
  layer.tables.push_back(std::move(packed.table));
  layer.emit =
      emitWith(target, [kernel](KernelBuilder &b, const LayerBuffers &buffers) {
        ConvEmitter(kernel, b, buffers).emit();
      });
  return layer;
}
