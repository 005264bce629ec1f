//===- Pool.cpp - Max and average pools -----------------------------------===//

#include "Kernels/Bands.h"
#include "Reduction.h"

#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// Some channels of one output pixel of a pool.
struct PoolChunk {
  const Band &band;
  TapRange rows, columns;
  Type element;
  /// Where these channels lie in a pixel, in bytes.
  Index offset;
  int64_t pixelBytes;
  int64_t size;

  /// Folds `body` over the taps inside the image, as vectors like `initial`.
  Value reduce(KernelBuilder &b, Value initial,
               function_ref<Value(Value total, Value tap)> body) const {
    auto reduceRow = [&](const Index &y, ValueRange outer) {
      Address row = band.locate(b, 0, y) + offset;
      return b.reduce(columns.begin, columns.end, outer,
                      [&](const Index &x, ValueRange inner) {
                        return Values{
                            body(inner[0], b.load(row + x * pixelBytes, element,
                                                  size, getLanes(initial)))};
                      });
    };
    return b.reduce(rows.begin, rows.end, initial, reduceRow)[0];
  }
};
} // namespace

/// A pool whose `body` gives the stored elements of a chunk.
template <typename OpT, typename Fn>
static Kernel getPoolKernel(OpT op, Fn body) {
  Window window = op.getResolvedWindow();
  int64_t channels = op.getType().getDimSize(3);
  Type element = getMemoryType(op.getInput());
  int64_t bytes = getElementBytes(element);
  auto emit = [=](KernelBuilder &b, const Band &band) {
    band.forEachRow(b, [&](const Index &row, const Address &output) {
      TapRange rows = getTapRange(b, window.y, b.materialize(row));
      b.loop(window.x.output(), [&](const Index &column) {
        TapRange columns = getTapRange(b, window.x, b.materialize(column));
        b.forEachChunk(channels, b.target.registerBytes() / bytes,
                       [&](const Index &first, int64_t size) {
                         PoolChunk chunk{band,          rows,
                                         columns,       element,
                                         first * bytes, channels * bytes,
                                         size};
                         b.store(b.slice(body(b, chunk), 0, size),
                                 output + (column * channels + first) * bytes);
                       });
      });
    });
  };
  return getKernelByBands(op, op.getInput(), {emit});
}

static Value splatFloat(KernelBuilder &b, int64_t lanes, float value) {
  return arith::ConstantOp::create(
      b,
      DenseElementsAttr::get(VectorType::get({lanes}, b.getF32Type()), value));
}

Kernel qexec::getMaxPoolKernel(MaxPoolOp op) {
  if (!isQuantized(op.getInput()))
    return getPoolKernel(op, [clamp = op.getClampAttr()](
                                 KernelBuilder &b, const PoolChunk &chunk) {
      Value lowest =
          splatFloat(b, chunk.size, -std::numeric_limits<float>::infinity());
      Value largest = chunk.reduce(b, lowest, [&](Value best, Value tap) {
        return arith::MaximumFOp::create(b, best, tap);
      });
      return clampFloat(b, largest, clamp);
    });
  Quantization type = getResultQuantization(op);
  return getPoolKernel(op, [=](KernelBuilder &b, const PoolChunk &chunk) {
    Value lowest =
        b.splat(b.getIntegerType(type.bits), chunk.size, type.range.min);
    Value largest = chunk.reduce(b, lowest, [&](Value best, Value tap) {
      return maxStored(b, best, tap, type.isSigned);
    });
    return clampStored(b, largest, type);
  });
}

static Value countCells(KernelBuilder &b, const PoolChunk &chunk) {
  return arith::IndexCastOp::create(b, b.getI32Type(),
                                    countTaps(b, chunk.rows, chunk.columns));
}

static Value averageFloats(KernelBuilder &b, AveragePoolOp op,
                           const PoolChunk &chunk) {
  Value sums = chunk.reduce(b, splatFloat(b, chunk.size, 0),
                            [&](Value total, Value tap) {
                              return arith::AddFOp::create(b, total, tap);
                            });
  Value count = vector::BroadcastOp::create(
      b, sums.getType(),
      arith::SIToFPOp::create(b, b.getF32Type(), countCells(b, chunk)));
  return clampFloat(b, arith::DivFOp::create(b, sums, count),
                    op.getClampAttr());
}

/// Divides `sums` of `count` values, which may have half of that added. For up
/// to 256 bytes, a reciprocal of 24 bits errs by less than the last step of a
/// quotient.
static Value divideSums(KernelBuilder &b, Value sums, Value count,
                        bool areFewBytes) {
  constexpr int64_t fractionBits = 24;
  auto spread = [&](Value scalar) {
    return vector::BroadcastOp::create(b, sums.getType(), scalar);
  };
  if (!areFewBytes)
    return arith::DivUIOp::create(b, sums, spread(count));
  Value below =
      arith::DivUIOp::create(b, intLike(b, count, 1 << fractionBits), count);
  Value reciprocal =
      spread(arith::AddIOp::create(b, below, intLike(b, count, 1)));
  Value scaled = arith::MulIOp::create(b, sums, reciprocal);
  return arith::ShRUIOp::create(b, scaled, intLike(b, sums, fractionBits));
}

std::optional<Kernel> qexec::getAveragePoolKernel(AveragePoolOp op) {
  if (!isQuantized(op.getInput()))
    return getPoolKernel(op, [=](KernelBuilder &b, const PoolChunk &chunk) {
      return averageFloats(b, op, chunk);
    });
  Quantization input = getQuantization(op.getInput().getType());
  Quantization type = getResultQuantization(op);
  // The sums must fit 32 bits.
  int64_t taps = op.getResolvedWindow().taps();
  if (taps > 1 << (30 - input.bits) || type.bits != input.bits)
    return std::nullopt;
  return getPoolKernel(op, [=](KernelBuilder &b, const PoolChunk &chunk) {
    auto lanes = static_cast<int64_t>(llvm::PowerOf2Ceil(chunk.size));
    Value sums = chunk.reduce(
        b, b.splat(b.getI32Type(), lanes, 0), [&](Value total, Value tap) {
          return arith::AddIOp::create(b, total, widen(b, tap, input.isSigned));
        });
    Value count = countCells(b, chunk);
    Value counts = vector::BroadcastOp::create(b, sums.getType(), count);
    if (op->hasAttr("rescale"))
      return rescaleAverage(b, op, sums, counts);
    auto divide = [&](Value dividend, Value) {
      return divideSums(b, dividend, count, taps <= 256 && input.bits == 8);
    };
    return saturate(b, divideForAverage(b, op, sums, counts, divide), type);
  });
}
