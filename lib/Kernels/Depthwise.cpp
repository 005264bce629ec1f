//===- Depthwise.cpp - Depthwise convolutions -----------------------------===//

#include "Instructions.h"
#include "Kernels.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

namespace {
/// The scratch holds the ring, then a stored row of padding. With fewer
/// channels than lanes, a load may run into the spare bytes between them.
struct DepthwiseKernel {
  DepthwisePlan plan;
  Quantization input;
  Epilogue epilogue;
  BlockLayout layout;

  int64_t getRowSize() const {
    return plan.shape.window.x.input * plan.shape.groups;
  }
  int64_t getRowBytes() const { return getRowSize() * input.bits / 8; }
  int64_t getPaddingRowOffset() const {
    return plan.getRingRows() * plan.getStagedRowBytes() + bufferAlignment;
  }
};

class DepthwiseEmitter : DepthwiseKernel {
public:
  DepthwiseEmitter(const DepthwiseKernel &kernel, KernelBuilder &b,
                   const LayerBuffers &buffers)
      : DepthwiseKernel(kernel), b(b), buffers(buffers), y(plan.shape.window.y),
        x(plan.shape.window.x), channels(plan.shape.groups),
        depth(getDotDepth(plan.dot)) {}

  void emit();

private:
  void fillPadding();
  Address getRingRow(const Index &staged);
  Value getInputRow(const Index &image, const Index &row);
  Value interleave(ValueRange rows);
  void stageRow(const Index &image, const Index &staged);
  void computeTile(ArrayRef<Address> windows, const Address &block,
                   const Address &output);
  void computeRow(const Index &firstStaged, const Address &blocks,
                  const Address &output);

  KernelBuilder &b;
  const LayerBuffers &buffers;
  const WindowAxis &y, &x;
  int64_t channels, depth;
};
} // namespace

void DepthwiseEmitter::fillPadding() {
  b.fill({buffers.scratch, getPaddingRowOffset()}, getRowSize(),
         b.getIntegerType(input.bits), input.zeroPoint);
  b.loop(plan.getRingRows(), [&](const Index &slot) {
    Address row{buffers.scratch, slot * plan.getStagedRowBytes()};
    auto fillPixels = [&](int64_t first, int64_t count) {
      b.fill(row + first * channels * 4, count * channels * depth,
             getDotElement(b, plan.dot),
             getDotZeroPoint(plan.dot, input, b.target));
    };
    fillPixels(0, x.before);
    fillPixels(x.before + x.input, x.after);
  });
}

Address DepthwiseEmitter::getRingRow(const Index &staged) {
  return {buffers.scratch,
          b.remainder(staged, plan.getRingRows()) * plan.getStagedRowBytes()};
}

/// A row of the input, or the row of padding if there is no such row.
Value DepthwiseEmitter::getInputRow(const Index &image, const Index &row) {
  auto view = [&](Value buffer, const Index &offset) -> Value {
    return memref::ViewOp::create(
        b, MemRefType::get({getRowBytes()}, b.getI8Type()), buffer,
        b.materialize(offset), ValueRange());
  };
  Value inside = b.isInside(row, y.input);
  Value real = view(buffers.inputs[0], (image * y.input + row) * getRowBytes());
  return arith::SelectOp::create(b, inside, real,
                                 view(buffers.scratch, getPaddingRowOffset()));
}

/// Two or four vectors as one, an element of each in turn.
Value DepthwiseEmitter::interleave(ValueRange rows) {
  int64_t count = std::ssize(rows);
  int64_t size = getLanes(rows[0]);
  Value lhs = count == 2 ? rows[0] : b.concat(rows[0], rows[1]);
  Value rhs = count == 2 ? rows[1] : b.concat(rows[2], rows[3]);
  return b.shuffle(lhs, rhs, count * size,
                   [&](int64_t i) { return i % count * size + i / count; });
}

void DepthwiseEmitter::stageRow(const Index &image, const Index &staged) {
  Values rows;
  // Taps past the filter have zero weights, so any row serves them.
  for (int64_t tap = 0; tap < depth; ++tap)
    rows.push_back(tap < y.taps + (plan.phases - 1) * y.stride
                       ? getInputRow(image, staged * plan.rowStep - y.before +
                                                tap * y.dilation)
                       : rows.back());
  Address to = getRingRow(staged) + x.before * channels * 4;
  b.forEachChunk(getRowSize(), std::max<int64_t>(16, 2 * b.target.lanes),
                 [&](const Index &first, int64_t size) {
                   Values parts;
                   for (Value row : rows)
                     parts.push_back(b.load({row, first * (input.bits / 8)},
                                            b.getIntegerType(input.bits),
                                            size));
                   // Words interleave more cheaply once they are wide; bytes do
                   // not mind.
                   for (Value &part : parts)
                     part = toDotInputs(b, plan.dot, part, input.isSigned);
                   b.store(interleave(parts), to + first * 4);
                 });
}

/// `windows` has, for each group of taps, the first pixel's first input.
void DepthwiseEmitter::computeTile(ArrayRef<Address> windows,
                                   const Address &block,
                                   const Address &output) {
  auto [pixels, vectors] = plan.tile;
  Values sums = loadBiases(b, plan.tile, block);
  Address weights = block + layout.weightsOffset;
  for (const Address &window : windows) {
    for (int64_t tap = 0; tap < x.taps; ++tap) {
      for (int64_t v = 0; v < vectors; ++v) {
        Value factor = b.loadRegister(weights);
        weights = weights + layout.weightBytes;
        for (int64_t pixel = 0; pixel < pixels; ++pixel) {
          int64_t column = pixel * x.stride + tap * x.dilation;
          Value inputs = b.loadRegister(
              window + (column * channels + v * b.target.lanes) * 4);
          Value &sum = sums[pixel * vectors + v];
          sum = dot(b, plan.dot, sum, inputs, factor);
        }
      }
    }
  }
  epilogue.storeTile(b, plan.tile, sums, block + layout.scalerOffset, channels,
                     output, channels);
}

void DepthwiseEmitter::computeRow(const Index &firstStaged,
                                  const Address &blocks,
                                  const Address &output) {
  SmallVector<Address> rows;
  for (int64_t group = 0; group < plan.tapGroups; ++group)
    rows.push_back(getRingRow(firstStaged + group * plan.getGroupDistance()));
  b.forEachSpan(
      x.output(), plan.tile.pixels, [&](const Index &, const Index &pixel) {
        b.forEachSpan(channels, plan.tile.vectors * b.target.lanes,
                      [&](const Index &block, const Index &channel) {
                        SmallVector<Address> windows;
                        for (const Address &row : rows)
                          windows.push_back(
                              row +
                              (pixel * x.stride * channels + channel) * 4);
                        computeTile(windows, blocks + block * layout.bytes,
                                    output + pixel * channels + channel);
                      });
      });
}

void DepthwiseEmitter::emit() {
  fillPadding();
  int64_t ring = plan.getRingRows();
  int64_t advance = plan.phases * y.stride / plan.rowStep;
  int64_t phaseBytes =
      layout.bytes *
      llvm::divideCeilSigned(channels, plan.tile.vectors * b.target.lanes);
  IndexRange share = b.getShare(plan.shape.batch * y.output());
  b.loop(share.begin, share.end, [&](const Index &index) {
    auto [image, row] = b.split(index, plan.shape.batch, y.output());
    auto getFirstStaged = [&](const Index &outputRow) {
      return b.quotient(outputRow, plan.phases) * advance;
    };
    // The first output row stages the whole ring, the others what it lacks.
    Index first = getFirstStaged(row);
    Index hasEarlier = b.min(b.min(row, index - share.begin), 1);
    Index earlierEnd = getFirstStaged(row - hasEarlier) + hasEarlier * ring;
    b.loop(b.max(first, earlierEnd), first + ring,
           [&](const Index &staged) { stageRow(image, staged); });
    computeRow(first,
               {buffers.tables[0], b.remainder(row, plan.phases) * phaseBytes},
               {buffers.output, index * (x.output() * channels)});
  });
}

Layer kernels::getDepthwiseLayer(Value input, const WeightedSum &sum,
                                 const Target &target) {
  DepthwisePlan plan = planDepthwise(sum.shape, sum.weightsFitBytes(), target);
  PackedWeights packed = packDepthwise(sum, plan, target);
  DepthwiseKernel kernel{plan, sum.input, sum.epilogue, packed.layout};
  Layer layer{.inputs = {input},
              .scratchBytes =
                  kernel.getPaddingRowOffset() + kernel.getRowBytes(),
              .maxParts = divisible};
  layer.tables.push_back(std::move(packed.table));
  layer.emit =
      emitWith(target, [kernel](KernelBuilder &b, const LayerBuffers &buffers) {
        DepthwiseEmitter(kernel, b, buffers).emit();
      });
  return layer;
}
