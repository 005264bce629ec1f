//===- Staging.cpp - Input rows made ready for a microkernel --------------===//

#include "Staging.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
struct Stager {
  void fillWithPadding(const Index &offset, int64_t bytes);
  void convert(const Address &from, const Index &offset, int64_t count);
  void fillSides();
  /// For `rows` of results from `firstRow`.
  void stageRows(function_ref<Address(Index)> locate, const Index &firstRow,
                 const Index &rows);

  KernelBuilder &b;
  const ConvPlan &plan;
  const Quantization &input;
  Value scratch;
  const WindowAxis &y = plan.shape.window.y;
  const WindowAxis &x = plan.shape.window.x;
  const Microkernel &microkernel = *plan.microkernel;
  int64_t pixelBytes = plan.getStagedPixelBytes();
  int64_t storedBytes = input.bits / 8;
  /// The elements in a row of the input.
  int64_t rowSize = x.input * plan.shape.inputChannels();
};
} // namespace

void Stager::fillWithPadding(const Index &offset, int64_t bytes) {
  b.fill({scratch, offset}, bytes / microkernel.getFactorBytes(),
         microkernel.getFactorType(b), microkernel.getZeroPoint(input));
}

/// Stages `count` elements.
void Stager::convert(const Address &from, const Index &offset, int64_t count) {
  int64_t stagedBytes = microkernel.getFactorBytes();
  b.forEachChunk(count, 2 * b.target.registerBytes() / stagedBytes,
                 [&](const Index &start, int64_t size) {
                   Value stored = b.load(from + start * storedBytes,
                                         b.getIntegerType(input.bits), size);
                   b.store(microkernel.toInputs(b, stored, input.isSigned),
                           {scratch, offset + start * stagedBytes});
                 });
}

void Stager::fillSides() {
  if (!x.isPadded())
    return;
  b.loop(plan.getStagedRows(), [&](const Index &staged) {
    Index row = staged * plan.getStagedRowBytes();
    fillWithPadding(row, x.before * pixelBytes);
    fillWithPadding(row + (x.before + x.input) * pixelBytes,
                    x.after * pixelBytes);
  });
}

void Stager::stageRows(function_ref<Address(Index)> locate,
                       const Index &firstRow, const Index &rows) {
  Index top = firstRow * y.stride - y.before;
  auto stageRow = [&](const Index &staged, const Index &row) {
    Index offset = staged * plan.getStagedRowBytes() + x.before * pixelBytes;
    auto copy = [&] { convert(locate(row), offset, rowSize); };
    if (!y.isPadded())
      return copy();
    b.branch(b.isInside(row, y.input), copy,
             [&] { fillWithPadding(offset, x.input * pixelBytes); });
  };
  if (plan.isStagedByTap())
    return b.loop(y.taps, [&](const Index &tap) {
      b.loop(0, rows, [&](const Index &row) {
        stageRow(tap * plan.bandRows + row,
                 top + tap * y.dilation + row * y.stride);
      });
    });
  b.loop(0,
         (rows - plan.bandRows) * plan.getRowDistance() + plan.getStagedRows(),
         [&](const Index &staged) {
           stageRow(staged, top + staged * plan.rowStep);
         });
}

void qexec::stageBand(KernelBuilder &b, const ConvPlan &plan,
                      const Quantization &input, const Band &band) {
  Stager stager{b, plan, input, band.buffers.scratch};
  stager.fillSides();
  stager.stageRows([&](const Index &row) { return band.locate(b, 0, row); },
                   band.first, band.count);
}

void qexec::forEachBand(KernelBuilder &b, const ConvPlan &plan,
                        const Quantization &input, const KernelBuffers &buffers,
                        int64_t blocks, BandFn compute) {
  const ConvShape &shape = plan.shape;
  Stager stager{b, plan, input, buffers.scratch};
  // Staging leaves the padding at each side alone, so it is written once.
  stager.fillSides();
  auto stage = [&](const Index &image, const Index &firstRow) {
    auto locate = [&](const Index &row) {
      return Address{buffers.inputs[0], (image * stager.y.input + row) *
                                            stager.rowSize *
                                            stager.storedBytes};
    };
    Address top = locate(firstRow * stager.y.stride);
    if (plan.readsInPlace(input))
      return top;
    if (shape.window.isPadded() || plan.rowStep != 1 || plan.isStagedByTap())
      stager.stageRows(locate, firstRow, plan.bandRows);
    else
      stager.convert(top, 0, plan.getStagedRows() * stager.rowSize);
    return Address{buffers.scratch, 0};
  };

  int64_t height = shape.window.y.output();
  int64_t rowSize = shape.window.x.output() * shape.outputChannels();
  int64_t imageBands = llvm::divideCeilSigned(height, plan.bandRows);
  auto computeBand = [&](const Index &band, const IndexRange &range) {
    auto [image, index] = b.split(band, shape.batch, imageBands);
    Index firstRow = b.getSpanStart(index, plan.bandRows, height);
    compute(stage(image, firstRow),
            {buffers.output, (image * height + firstRow) * rowSize}, range);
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
