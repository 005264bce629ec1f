//===- Reduction.cpp - Pools and mean -------------------------------------===//

#include "Kernels.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

namespace {
/// Some channels of one output pixel of a pool.
struct PoolChunk {
  TapRange rows, columns;
  /// These channels in the image's first pixel.
  Address image;
  int64_t rowStride, pixelStride;
  int64_t size;

  /// Folds `body` over the addresses of the taps inside the image.
  Values reduce(KernelBuilder &b, ValueRange initial,
                function_ref<Values(const Address &, ValueRange)> body) const {
    return b.reduce(
        rows.begin, rows.end, initial, [&](const Index &y, ValueRange outer) {
          return b.reduce(columns.begin, columns.end, outer,
                          [&](const Index &x, ValueRange inner) {
                            return body(image + y * rowStride + x * pixelStride,
                                        inner);
                          });
        });
  }
};
} // namespace

/// A pool whose `body` gives the stored bytes of a chunk.
template <typename OpT, typename Fn>
static Layer getPoolLayer(OpT op, const Target &target, Fn body) {
  Window window = op.getResolvedWindow();
  int64_t batch = op.getType().getDimSize(0);
  int64_t channels = op.getType().getDimSize(3);
  auto emit = [=](KernelBuilder &b, const LayerBuffers &buffers) {
    const auto &[y, x] = window;
    int64_t rowStride = x.input * channels;
    auto emitPixel = [&](const Index &n, const Index &row,
                         const Index &column) {
      TapRange rows = getTapRange(b, y, b.materialize(row));
      TapRange columns = getTapRange(b, x, b.materialize(column));
      Address image{buffers.inputs[0], n * (y.input * rowStride)};
      Address output{buffers.output,
                     ((n * y.output() + row) * x.output() + column) * channels};
      b.forEachChunk(channels, b.target.registerBytes(),
                     [&](const Index &first, int64_t size) {
                       PoolChunk chunk{rows,      columns,  image + first,
                                       rowStride, channels, size};
                       b.store(b.slice(body(b, chunk), 0, size),
                               output + first);
                     });
    };
    b.loopOverShare(batch * y.output(), [&](const Index &index) {
      auto [n, row] = b.split(index, batch, y.output());
      b.loop(x.output(),
             [&](const Index &column) { emitPixel(n, row, column); });
    });
  };
  return {.inputs = {op.getInput()},
          .maxParts = divisible,
          .emit = emitWith(target, emit)};
}

Layer kernels::getMaxPoolLayer(MaxPoolOp op, const Target &target) {
  Quantization type = getResultQuantization(op);
  return getPoolLayer(
      op, target, [=](KernelBuilder &b, const PoolChunk &chunk) {
        Value lowest = b.splat(b.getI8Type(), chunk.size, type.range.min);
        Values largest =
            chunk.reduce(b, lowest, [&](const Address &tap, ValueRange best) {
              Value stored = b.load(tap, b.getI8Type(), chunk.size);
              return Values{maxStored(b, best[0], stored, type.isSigned)};
            });
        return clampStored(b, largest[0], type);
      });
}

std::optional<Layer> kernels::getAveragePoolLayer(AveragePoolOp op,
                                                  const Target &target) {
  // Up to here the sums are exact in float32, and a quotient just below a whole
  // number cannot round up to it: float division truncates as integers do.
  constexpr int64_t maxTaps = 1 << 15;
  if (op.getResolvedWindow().taps() > maxTaps)
    return std::nullopt;
  Quantization type = getResultQuantization(op);
  bool isSigned = getQuantization(op.getInput().getType()).isSigned;
  return getPoolLayer(
      op, target, [=](KernelBuilder &b, const PoolChunk &chunk) {
        auto lanes = static_cast<int64_t>(llvm::PowerOf2Ceil(chunk.size));
        Value zero = b.splat(b.getI32Type(), lanes, 0);
        Values sums =
            chunk.reduce(b, zero, [&](const Address &tap, ValueRange total) {
              Value stored = b.load(tap, b.getI8Type(), chunk.size, lanes);
              return Values{arith::AddIOp::create(b, total[0],
                                                  widen(b, stored, isSigned))};
            });
        Value count = arith::IndexCastOp::create(
            b, b.getI32Type(), countTaps(b, chunk.rows, chunk.columns));
        count = vector::BroadcastOp::create(b, zero.getType(), count);
        if (op->hasAttr("rescale"))
          return rescaleAverage(b, op, sums[0], count);
        auto divide = [&](Value dividend, Value divisor) -> Value {
          Type floats = withElement(dividend, b.getF32Type());
          Value real = arith::SIToFPOp::create(b, floats, dividend);
          real = arith::DivFOp::create(
              b, real, arith::SIToFPOp::create(b, floats, divisor));
          return arith::FPToSIOp::create(b, dividend.getType(), real);
        };
        return saturate(b, divideForAverage(b, op, sums[0], count, divide),
                        type);
      });
}

namespace {
struct MeanKernel : ReducedShape {
  void operator()(KernelBuilder &b, const LayerBuffers &buffers) const;
  Values sumColumns(KernelBuilder &b, const Address &from, int64_t size) const;
  Value sumRow(KernelBuilder &b, const Address &from) const;

  Quantization input;
  Epilogue epilogue;
};
} // namespace

Values MeanKernel::sumColumns(KernelBuilder &b, const Address &from,
                              int64_t size) const {
  Value offset =
      b.splat(b.getI32Type(), b.target.lanes, -count * input.zeroPoint);
  return b.reduce(
      0, count, Values(llvm::divideCeil(size, b.target.lanes), offset),
      [&](const Index &row, ValueRange sums) {
        Values next = b.loadBytesByLanes(from + row * inner, size);
        for (auto [value, sum] : llvm::zip_equal(next, sums))
          value =
              arith::AddIOp::create(b, sum, widen(b, value, input.isSigned));
        return next;
      });
}

/// The centred sum of `count` adjacent bytes, in every lane.
Value MeanKernel::sumRow(KernelBuilder &b, const Address &from) const {
  int64_t lanes = b.target.lanes;
  auto add = [&](Value sums, const Index &first, int64_t size) -> Value {
    Value stored = b.load(from + first, b.getI8Type(), size, lanes);
    return arith::AddIOp::create(b, sums, widen(b, stored, input.isSigned));
  };
  Value sums = b.reduce(0, count / lanes, b.zeroRegister(),
                        [&](const Index &i, ValueRange carried) {
                          return Values{add(carried[0], i * lanes, lanes)};
                        })[0];
  if (int64_t rest = count % lanes; rest != 0)
    sums = add(sums, count - rest, rest);
  Value total =
      vector::ReductionOp::create(b, vector::CombiningKind::ADD, sums);
  total = vector::BroadcastOp::create(b, sums.getType(), total);
  return arith::SubIOp::create(
      b, total, b.splat(b.getI32Type(), lanes, count * input.zeroPoint));
}

void MeanKernel::operator()(KernelBuilder &b,
                            const LayerBuffers &buffers) const {
  if (inner == 1)
    return b.loopOverShare(outer, [&](const Index &i) {
      epilogue.storeUniform(b, sumRow(b, {buffers.inputs[0], i * count}), 1,
                            {buffers.output, i});
    });
  b.loop(outer, [&](const Index &i) {
    Address from{buffers.inputs[0], i * (count * inner)};
    Address to{buffers.output, i * inner};
    b.forEachChunkOfShare(
        inner, b.target.registerBytes(), [&](const Index &first, int64_t size) {
          epilogue.storeUniform(b, sumColumns(b, from + first, size), size,
                                to + first);
        });
  });
}

std::optional<Layer> kernels::getMeanLayer(MeanOp op, const Target &target) {
  std::optional<ReducedShape> shape = getReducedShape(op);
  if (!shape)
    return std::nullopt;
  MeanKernel kernel{*shape, getQuantization(op.getInput().getType()),
                    Epilogue(getRequantization(op))};
  return Layer{.inputs = {op.getInput()},
               .maxParts = divisible,
               .emit = emitWith(target, kernel)};
}
