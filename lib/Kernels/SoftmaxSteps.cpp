//===- SoftmaxSteps.cpp - The quantized softmax, step by step -------------===//

#include "SoftmaxSteps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static Value toI32(ImplicitLocOpBuilder &b, Value wide) {
  return arith::TruncIOp::create(b, withElement(wide, b.getI32Type()), wide);
}

Tables softmax::packExponentials(SoftmaxOp op) {
  double step = op.getBeta().convertToDouble() *
                getQuantization(op.getInput().getType()).scale;
  return oneTable(toBytes<int32_t>(getSoftmaxExponentials(step)));
}

Value softmax::getTerm(ImplicitLocOpBuilder &b, Value exponential) {
  Value term = shiftRightRounding(b, exponential, intLike(b, exponential, 12));
  return arith::ExtUIOp::create(b, withElement(term, b.getI64Type()), term);
}

Value softmax::getReciprocal(ImplicitLocOpBuilder &b, Value sum) {
  Value half =
      arith::ShLIOp::create(b, sum, math::CountLeadingZerosOp::create(b, sum));
  half = arith::ShRUIOp::create(b, half, intLike(b, half, 33));
  return shiftLeftSaturating(b, invertHalf(b, toI32(b, half)), 1);
}

Value softmax::getShift(ImplicitLocOpBuilder &b, SoftmaxOp op, Value sum) {
  Value zeros = toI32(b, math::CountLeadingZerosOp::create(b, sum));
  int64_t bits = getQuantization(op.getType()).bits;
  return arith::SubIOp::create(b, intLike(b, zeros, 64 + 11 - bits), zeros);
}

Value softmax::getProbability(ImplicitLocOpBuilder &b, SoftmaxOp op,
                              Value exponential, Value reciprocal,
                              Value shift) {
  Value scaled = multiplyHigh(b, reciprocal, exponential);
  return storeScaled(b, shiftRightRounding(b, scaled, shift),
                     getResultQuantization(op));
}
