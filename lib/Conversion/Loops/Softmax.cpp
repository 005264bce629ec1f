//===- Softmax.cpp - Softmax as loops -------------------------------------===//

#include "Generic.h"
#include "quant-opt/Dialect/Elementary.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::loops;

namespace {
/// Works on `[rows, length]`: the largest value of each row, then the sum of
/// exponentials, then the quotients.
struct SoftmaxEmitter {
  void operator()(ImplicitLocOpBuilder &b, const LayerBuffers &buffers);
  Value getExponential(ImplicitLocOpBuilder &b, const LayerBuffers &buffers,
                       Value x, Value largest);

  SoftmaxOp op;
  Dims dims;
  ScratchLayout::Part largest, sums, reciprocals;
};
} // namespace

/// `value * 2^amount`, saturating to int32.
static Value shiftLeftSaturating(ImplicitLocOpBuilder &b, Value value,
                                 int amount) {
  Value wide = arith::ExtSIOp::create(b, b.getI64Type(), value);
  wide = arith::ShLIOp::create(b, wide, intLike(b, wide, amount));
  wide = arith::MaxSIOp::create(b, wide, intLike(b, wide, llvm::minIntN(32)));
  wide = arith::MinSIOp::create(b, wide, intLike(b, wide, llvm::maxIntN(32)));
  return arith::TruncIOp::create(b, b.getI32Type(), wide);
}

/// One over the positive i64 `sum`, once that is shifted into [1, 2), with 31
/// fraction bits.
static Value getReciprocal(ImplicitLocOpBuilder &b, Value sum) {
  Value half =
      arith::ShLIOp::create(b, sum, math::CountLeadingZerosOp::create(b, sum));
  half = arith::ShRUIOp::create(b, half, intLike(b, half, 33));
  half = arith::TruncIOp::create(b, b.getI32Type(), half);
  // Newton's method for 1/h from 48/17 - 32/17 h, with 29 fraction bits.
  Value guess = multiplyHigh(b, half, intLike(b, half, -1010580540));
  guess = arith::AddIOp::create(b, guess, intLike(b, guess, 1515870810));
  Value one = intLike(b, guess, 1 << 29);
  for (int step = 0; step < 3; ++step) {
    Value error = arith::SubIOp::create(b, one, multiplyHigh(b, half, guess));
    guess = arith::AddIOp::create(
        b, guess, shiftLeftSaturating(b, multiplyHigh(b, guess, error), 2));
  }
  return shiftLeftSaturating(b, guess, 1);
}

/// `exponential / sum` in 256ths. The shift is 3 more than the sum's bit
/// length, and can pass 31.
static Value getProbability(ImplicitLocOpBuilder &b, Value exponential,
                            Value sum, Value reciprocal) {
  Value zeros = arith::TruncIOp::create(
      b, b.getI32Type(), math::CountLeadingZerosOp::create(b, sum));
  Value shift = arith::SubIOp::create(b, intLike(b, zeros, 64 + 3), zeros);
  return shiftRightRounding(b, multiplyHigh(b, reciprocal, exponential), shift);
}

Value SoftmaxEmitter::getExponential(ImplicitLocOpBuilder &b,
                                     const LayerBuffers &buffers, Value x,
                                     Value largest) {
  if (!isQuantized(op.getInput())) {
    Value difference = arith::SubFOp::create(b, x, largest);
    Value beta = arith::ConstantOp::create(b, op.getBetaAttr());
    return emitExp(b, arith::MulFOp::create(b, difference, beta));
  }
  // The difference is from 0 to 255, whether the bytes are signed or not.
  Value entry = arith::IndexCastUIOp::create(
      b, b.getIndexType(), arith::SubIOp::create(b, largest, x));
  Value table = view(b, buffers.tables[0], {256}, b.getI32Type());
  return memref::LoadOp::create(b, table, entry);
}

void SoftmaxEmitter::operator()(ImplicitLocOpBuilder &b,
                                const LayerBuffers &buffers) {
  bool quantized = isQuantized(op.getInput());
  Access input = whole(view(b, buffers.inputs[0], dims, largest.element));
  Access output = whole(view(b, buffers.output, dims, largest.element));
  Access rowLargest = whole(largest.view(b, buffers));
  Access rowSum = whole(sums.view(b, buffers));

  fill(b, rowLargest.array, getLowest(b, op.getInput()));
  generic(b, input, rowLargest, [&](ValueRange v) {
    return getLarger(b, op.getInput(), v[1], v[0]);
  });

  fillWithZero(b, rowSum.array);
  generic(b, {input, rowLargest}, rowSum, [&](ValueRange v) -> Value {
    Value term = getExponential(b, buffers, v[0], v[1]);
    if (!quantized)
      return arith::AddFOp::create(b, v[2], term);
    term = shiftRightRounding(b, term, intLike(b, term, 12));
    return arith::AddIOp::create(b, v[2],
                                 arith::ExtUIOp::create(b, sums.element, term));
  });

  if (!quantized) {
    generic(b, {input, rowLargest, rowSum}, output, [&](ValueRange v) -> Value {
      return arith::DivFOp::create(b, getExponential(b, buffers, v[0], v[1]),
                                   v[2]);
    });
    return;
  }
  Access rowReciprocal = whole(reciprocals.view(b, buffers));
  generic(b, rowSum, rowReciprocal,
          [&](ValueRange v) { return getReciprocal(b, v[0]); });
  generic(b, {input, rowLargest, rowSum, rowReciprocal}, output,
          [&](ValueRange v) {
            Value exponential = getExponential(b, buffers, v[0], v[1]);
            return storeScaled(b, getProbability(b, exponential, v[2], v[3]),
                               getResultQuantization(op));
          });
}

Layer loops::getSoftmaxLayer(SoftmaxOp op) {
  Builder b(op);
  bool quantized = isQuantized(op.getInput());
  int64_t length = op.getType().getShape().back();
  int64_t rows = op.getType().getNumElements() / length;
  ScratchLayout scratch;
  SoftmaxEmitter emitter{
      op, Dims{rows, length}, scratch.add(rows, getMemoryType(op.getInput())),
      scratch.add(rows, quantized ? Type(b.getI64Type()) : b.getF32Type()),
      scratch.add(rows, b.getI32Type())};
  Layer layer{.inputs = {op.getInput()},
              .scratchBytes = scratch.getBytes(),
              .emit = emitter};
  if (quantized)
    layer.tables.push_back(toBytes<int32_t>(getSoftmaxExponentials(
        op.getBeta().convertToDouble() *
        getQuantization(op.getInput().getType()).scale)));
  return layer;
}
