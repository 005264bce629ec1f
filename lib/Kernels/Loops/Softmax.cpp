//===- Softmax.cpp - Softmax as loops -------------------------------------===//

#include "Generic.h"
#include "Kernels/SoftmaxSteps.h"
#include "quant-opt/Dialect/Elementary.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using namespace mlir::qexec::loops;

namespace {
/// Works on `[rows, length]`: the largest value of each row, then the sum of
/// exponentials, then the quotients.
struct SoftmaxEmitter {
  void operator()(KernelBuilder &b, const KernelBuffers &buffers);
  Value getExponential(KernelBuilder &b, const KernelBuffers &buffers, Value x,
                       Value largest);

  SoftmaxOp op;
  Sizes sizes;
  ScratchLayout::Part largest, sums, reciprocals;
};
} // namespace

Value SoftmaxEmitter::getExponential(KernelBuilder &b,
                                     const KernelBuffers &buffers, Value x,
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

void SoftmaxEmitter::operator()(KernelBuilder &b,
                                const KernelBuffers &buffers) {
  bool quantized = isQuantized(op.getInput());
  Access input = whole(viewSized(b, buffers.inputs[0], sizes, largest.element));
  Access output =
      whole(viewSized(b, buffers.output, sizes, getMemoryType(op.getOutput())));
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
    return arith::AddIOp::create(b, v[2], softmax::getTerm(b, term));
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
          [&](ValueRange v) { return softmax::getReciprocal(b, v[0]); });
  generic(b, {input, rowLargest, rowSum, rowReciprocal}, output,
          [&](ValueRange v) {
            Value exponential = getExponential(b, buffers, v[0], v[1]);
            return softmax::getProbability(b, op, exponential, v[3],
                                           softmax::getShift(b, op, v[2]));
          });
}

Kernel loops::getSoftmaxKernel(SoftmaxOp op) {
  Builder b(op);
  bool quantized = isQuantized(op.getInput());
  Polynomial length = getSizes(op).back();
  Polynomial rows = countElements(op, 0, -1);
  ScratchLayout scratch(op);
  SoftmaxEmitter emitter{
      op, Sizes{rows, length}, scratch.add(rows, getMemoryType(op.getInput())),
      scratch.add(rows, quantized ? Type(b.getI64Type()) : b.getF32Type()),
      scratch.add(rows, b.getI32Type())};
  Kernel kernel{.inputs = {op.getInput()},
                .scratchBytes = scratch.getBytes(),
                .emit = emitter};
  if (quantized)
    kernel.pack = [op] { return softmax::packExponentials(op); };
  return kernel;
}
