//===- Staging.cpp - Input rows made ready for the dot product ------------===//

#include "Staging.h"
#include "Instructions.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

namespace {
struct Stager {
  void fillWithPadding(const Index &offset, int64_t bytes);
  void convert(const Index &first, const Index &offset, int64_t count);
  void fillRims();
  void stageBand(const Index &image, const Index &firstRow);

  KernelBuilder &b;
  const ConvPlan &plan;
  const Quantization &input;
  const LayerBuffers &buffers;
  const WindowAxis &y = plan.shape.window.y;
  const WindowAxis &x = plan.shape.window.x;
  /// The size of a staged pixel.
  int64_t pixelBytes = plan.shape.inputChannels() * plan.getInputBytes();
};
} // namespace

void Stager::fillWithPadding(const Index &offset, int64_t bytes) {
  b.fill({buffers.scratch, offset}, bytes / plan.getInputBytes(),
         getDotElement(b, plan.dot),
         getDotZeroPoint(plan.dot, input, b.target));
}

/// Stages `count` elements, from the input's `first`.
void Stager::convert(const Index &first, const Index &offset, int64_t count) {
  int64_t stagedBytes = plan.getInputBytes();
  Type element =
      b.getIntegerType(plan.dot == DotKind::Floats ? 32 : input.bits);
  int64_t storedBytes = getElementBytes(element);
  b.forEachChunk(count, 2 * b.target.registerBytes() / stagedBytes,
                 [&](const Index &start, int64_t size) {
                   Value stored = b.load(
                       {buffers.inputs[0], (first + start) * storedBytes},
                       element, size);
                   b.store(toDotInputs(b, plan.dot, stored, input.isSigned),
                           {buffers.scratch, offset + start * stagedBytes});
                 });
}

void Stager::fillRims() {
  b.loop(plan.getStagedRows(), [&](const Index &staged) {
    Index row = staged * plan.getStagedRowBytes();
    fillWithPadding(row, x.before * pixelBytes);
    fillWithPadding(row + (x.before + x.input) * pixelBytes,
                    x.after * pixelBytes);
  });
}

void Stager::stageBand(const Index &image, const Index &firstRow) {
  int64_t rowSize = x.input * plan.shape.inputChannels();
  Index top = firstRow * y.stride - y.before;
  if (!plan.shape.window.isPadded() && plan.rowStep == 1) {
    convert((image * y.input + top) * rowSize, 0,
            plan.getStagedRows() * rowSize);
    return;
  }
  b.loop(plan.getStagedRows(), [&](const Index &staged) {
    Index row = top + staged * plan.rowStep;
    Index offset = staged * plan.getStagedRowBytes() + x.before * pixelBytes;
    b.branch(
        b.isInside(row, y.input),
        [&] { convert((image * y.input + row) * rowSize, offset, rowSize); },
        [&] { fillWithPadding(offset, x.input * pixelBytes); });
  });
}

void kernels::forEachBand(KernelBuilder &b, const ConvPlan &plan,
                          const Quantization &input,
                          const LayerBuffers &buffers, int64_t blocks,
                          BandFn compute) {
  const ConvShape &shape = plan.shape;
  Stager stager{b, plan, input, buffers};
  // Staging leaves the rims alone, so they are written once.
  if (shape.window.x.isPadded())
    stager.fillRims();

  int64_t height = shape.window.y.output();
  int64_t rowSize = shape.window.x.output() * shape.outputChannels();
  int64_t imageBands = llvm::divideCeilSigned(height, plan.bandRows);
  auto computeBand = [&](const Index &band, const IndexRange &range) {
    auto [image, index] = b.split(band, shape.batch, imageBands);
    Index firstRow = b.getSpanStart(index, plan.bandRows, height);
    stager.stageBand(image, firstRow);
    compute({buffers.output, (image * height + firstRow) * rowSize}, range);
  };

  // Few bands would not divide evenly, so then a part may start or end in one.
  constexpr int64_t manyBands = 48;
  int64_t bands = shape.batch * imageBands;
  if (!b.part || blocks == 1 || bands >= manyBands)
    return b.loopOverShare(
        bands, [&](const Index &band) { computeBand(band, {0, blocks}); });
  IndexRange share = b.getShare(bands * blocks);
  Index firstBand = b.quotient(share.begin, blocks);
  b.loop(firstBand, b.quotient(share.end + (blocks - 1), blocks),
         [&](const Index &band) {
           computeBand(band, {b.max(share.begin - band * blocks, 0),
                              b.min(share.end - band * blocks, blocks)});
         });
}
