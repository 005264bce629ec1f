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

/// One over the positive i64 `sum`, once that is shifted into [1, 2), with 31
/// fraction bits.
static Value getReciprocal(ImplicitLocOpBuilder &b, Value sum) {
  Value half =
      arith::ShLIOp::create(b, sum, math::CountLeadingZerosOp::create(b, sum));
  half = arith::ShRUIOp::create(b, half, intLike(b, half, 33));
  half = arith::TruncIOp::create(b, b.getI32Type(), half);
  return shiftLeftSaturating(b, invertHalf(b, half), 1);
}

/// `exponential / sum` with `bits` fraction bits. The shift can pass 31.
static Value getProbability(ImplicitLocOpBuilder &b, Value exponential,
                            Value sum, Value reciprocal, int64_t bits) {
  Value zeros = arith::TruncIOp::create(
      b, b.getI32Type(), math::CountLeadingZerosOp::create(b, sum));
  Value shift =
      arith::SubIOp::create(b, intLike(b, zeros, 64 + 11 - bits), zeros);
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
  Access output =
      whole(view(b, buffers.output, dims, getMemoryType(op.getOutput())));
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
  generic(
      b, {input, rowLargest, rowSum, rowReciprocal}, output, [&](ValueRange v) {
        Value exponential = getExponential(b, buffers, v[0], v[1]);
        return storeScaled(b,
                           getProbability(b, exponential, v[2], v[3],
                                          getQuantization(op.getType()).bits),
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
