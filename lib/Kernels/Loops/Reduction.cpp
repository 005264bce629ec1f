//===- Reduction.cpp - Pools and mean as loops ----------------------------===//

#include "Generic.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using namespace mlir::qexec::loops;

namespace {
/// What both pools do: pad the image, then fold each window into a value.
struct Pooling {
  Pooling(Value input, const Window &window, ScratchLayout &scratch)
      : input(input), window(window),
        padded(scratch.add(
            getPaddedSizes(getDims(input)[0], window, getDims(input)[3]),
            getMemoryType(input))) {}

  void reduce(KernelBuilder &b, const KernelBuffers &buffers, Value neutral,
              Value results,
              function_ref<Value(Value total, Value tap)> combine) const {
    Value image = padded.view(b, buffers);
    padImage(b, viewAs(b, buffers.inputs[0], input), image, window, neutral);
    // As in linalg's own pools, an operand is there just to bound the taps.
    Value taps = view(b, buffers.scratch, {window.y.taps, window.x.taps},
                      b.getI8Type(), padded.offset);
    auto [n, y, x, c, ky, kx] = getCounters<6>(b);
    generic(
        b,
        {{image, {n, y * window.y.stride + ky, x * window.x.stride + kx, c}},
         {taps, {ky, kx}}},
        whole(results), [&](ValueRange v) { return combine(v[2], v[0]); });
  }

  Value input;
  Window window;
  ScratchLayout::Part padded;
};
} // namespace

Kernel loops::getMaxPoolKernel(MaxPoolOp op) {
  ScratchLayout scratch(op);
  Pooling pooling(op.getInput(), op.getResolvedWindow(), scratch);
  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Value output = viewAs(b, buffers.output, op.getOutput());
    Value lowest = getLowest(b, op.getInput());
    fill(b, output, lowest);
    pooling.reduce(b, buffers, lowest, output, [&](Value total, Value tap) {
      return getLarger(b, op.getInput(), total, tap);
    });
    generic(b, {}, whole(output), [&](ValueRange v) {
      if (isQuantized(op.getInput()))
        return clampStored(b, v[0], getResultQuantization(op));
      return clampFloat(b, v[0], op.getClampAttr());
    });
  };
  return {.inputs = {op.getInput()},
          .scratchBytes = scratch.getBytes(),
          .emit = emit};
}

/// The average of a window at the position of the enclosing generic.
static Value divideByTaps(KernelBuilder &b, AveragePoolOp op, Value sum) {
  Window window = op.getResolvedWindow();
  TapRange rows = getTapRange(b, window.y, linalg::IndexOp::create(b, 1));
  TapRange columns = getTapRange(b, window.x, linalg::IndexOp::create(b, 2));
  Value count = arith::IndexCastOp::create(b, b.getI64Type(),
                                           countTaps(b, rows, columns));
  if (!isQuantized(op.getInput())) {
    count = arith::SIToFPOp::create(b, sum.getType(), count);
    return clampFloat(b, arith::DivFOp::create(b, sum, count),
                      op.getClampAttr());
  }
  if (op.getRescaleAttr())
    return rescaleAverage(b, op, sum, count);
  Value average =
      divideForAverage(b, op, sum, count, [&](Value n, Value d) -> Value {
        return arith::DivUIOp::create(b, n, d);
      });
  return saturate(b, average, getResultQuantization(op));
}

Kernel loops::getAveragePoolKernel(AveragePoolOp op) {
  Builder types(op);
  bool quantized = isQuantized(op.getInput());
  ScratchLayout scratch(op);
  Pooling pooling(op.getInput(), op.getResolvedWindow(), scratch);
  auto sums = scratch.add(getSizes(op), quantized ? Type(types.getI64Type())
                                                  : types.getF32Type());
  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Value totals = sums.view(b, buffers);
    fillWithZero(b, totals);
    Value zero =
        arith::ConstantOp::create(b, b.getZeroAttr(pooling.padded.element));
    pooling.reduce(
        b, buffers, zero, totals, [&](Value total, Value tap) -> Value {
          if (!quantized)
            return arith::AddFOp::create(b, total, tap);
          tap =
              widen(b, tap, getQuantization(op.getInput().getType()).isSigned);
          return arith::AddIOp::create(
              b, total, arith::ExtSIOp::create(b, total.getType(), tap));
        });
    generic(b, whole(totals), whole(viewAs(b, buffers.output, op.getOutput())),
            [&](ValueRange v) { return divideByTaps(b, op, v[0]); });
  };
  return {.inputs = {op.getInput()},
          .scratchBytes = scratch.getBytes(),
          .emit = emit};
}

static Value finishMean(KernelBuilder &b, MeanOp op, Value sum) {
  if (isQuantized(op.getInput()))
    return requantize(b, sum, getRequantization(op));
  Polynomial count = 1;
  llvm::SmallBitVector axes = getReducedAxes(op);
  for (unsigned axis : axes.set_bits())
    count = count * getSizes(op.getInput())[axis];
  Value divisor = b.createOrFold<arith::SIToFPOp>(
      sum.getType(), b.createOrFold<arith::IndexCastOp>(
                         b.getI32Type(), b.materialize(b.get(count))));
  return arith::DivFOp::create(b, sum, divisor);
}

Kernel loops::getRowSumKernel(RowSumOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    constexpr int64_t width = RowSumOp::partialSums;
    int64_t length = getDims(op.getInput()).back();
    b.loop(b.get(countElements(op)), [&](const Index &row) {
      Value zeros =
          b.bitcast(b.splat(b.getI32Type(), width, 0), b.getF32Type());
      Values sums = b.reduce(
          0, length / width, zeros, [&](const Index &k, ValueRange sum) {
            Value terms =
                b.load({buffers.inputs[0], (row * length + k * width) * 4},
                       b.getF32Type(), width);
            return Values{arith::AddFOp::create(b, sum[0], terms)};
          });
      b.store(b.addHalves(sums[0]), {buffers.output, row * 4});
    });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}

Kernel loops::getMeanKernel(MeanOp op) {
  Builder types(op);
  bool quantized = isQuantized(op.getInput());
  KeptAxes kept = getKeptAxes(op);
  ScratchLayout scratch(op);
  auto sums = scratch.add(kept.sizes, quantized ? Type(types.getI32Type())
                                                : types.getF32Type());
  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Value totals = sums.view(b, buffers);
    fillWithZero(b, totals);
    generic(b, whole(viewAs(b, buffers.inputs[0], op.getInput())),
            {totals, kept.counters}, [&](ValueRange v) -> Value {
              if (!quantized)
                return arith::AddFOp::create(b, v[1], v[0]);
              Quantization input = getQuantization(op.getInput().getType());
              return arith::AddIOp::create(b, v[1], centre(b, v[0], input));
            });
    Value output =
        viewSized(b, buffers.output, kept.sizes, getMemoryType(op.getOutput()));
    generic(b, whole(totals), whole(output),
            [&](ValueRange v) { return finishMean(b, op, v[0]); });
  };
  return {.inputs = {op.getInput()},
          .scratchBytes = scratch.getBytes(),
          .emit = emit};
}

/// Whether `candidate` takes the place of `best`.
static Value beats(KernelBuilder &b, ArgReduceOp op, Value candidate,
                   Value best) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  if (op.getKind() == Reduction::Min)
    std::swap(candidate, best);
  Type storage = getStorageType(getElementTypeOrSelf(op.getInput()));
  if (storage.isF32())
    return arith::CmpFOp::create(b, op.getLast() ? F::OGE : F::OGT, candidate,
                                 best);
  if (storage.isUnsignedInteger())
    return arith::CmpIOp::create(b, op.getLast() ? I::uge : I::ugt, candidate,
                                 best);
  return arith::CmpIOp::create(b, op.getLast() ? I::sge : I::sgt, candidate,
                               best);
}

Kernel loops::getArgReduceKernel(ArgReduceOp op) {
  ArrayRef<int64_t> dims = getDims(op.getInput());
  int64_t axis = op.getAxis() + (op.getAxis() < 0 ? std::ssize(dims) : 0);
  int64_t outer = llvm::product_of(dims.take_front(axis));
  int64_t inner = llvm::product_of(dims.drop_front(axis + 1));

  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Type indexType = op.getType().getElementType();
    Value input = view(b, buffers.inputs[0], {outer, dims[axis], inner},
                       getMemoryType(op.getInput()));
    Value output = view(b, buffers.output, {outer, inner}, indexType);
    auto [before, along, after] = getCounters<3>(b);
    fillWithZero(b, output);
    generic(
        b, whole(input), {output, {before, after}}, [&](ValueRange v) -> Value {
          Value best = memref::LoadOp::create(
              b, input,
              ValueRange{linalg::IndexOp::create(b, 0),
                         arith::IndexCastOp::create(b, b.getIndexType(), v[1]),
                         linalg::IndexOp::create(b, 2)});
          Value here = arith::IndexCastOp::create(
              b, indexType, linalg::IndexOp::create(b, 1));
          return arith::SelectOp::create(b, beats(b, op, v[0], best), here,
                                         v[1]);
        });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}
