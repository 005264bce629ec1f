//===- Map.cpp - Map, compare, reduce, scan and checks as loops -----------===//

#include "Generic.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using namespace mlir::qexec::loops;

Kernel loops::getMapKernel(Operation *op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) {
    forEachElement(b, op, buffers, [&](ValueRange stored) {
      return computeElement(b, op, stored);
    });
  };
  return {.inputs = op->getOperands(), .emit = emit};
}

Kernel loops::getReduceKernel(ReduceOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    KeptAxes kept = getKeptAxes(op);
    Value totals =
        viewSized(b, buffers.output, kept.sizes, getMemoryType(op.getOutput()));
    fill(b, totals, arith::ConstantOp::create(b, getNeutralElement(op)));
    generic(b, whole(viewAs(b, buffers.inputs[0], op.getInput())),
            {totals, kept.counters},
            [&](ValueRange v) { return combineForReduce(b, op, v[1], v[0]); });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}

Kernel loops::getScanKernel(ScanOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Type element = op.getType().getElementType();
    Sizes sizes = getSizes(op.getInput());
    Polynomial length = sizes[op.getAxis()];
    Polynomial inner =
        multiplyAll(ArrayRef(sizes).drop_front(op.getAxis() + 1));
    Polynomial step = inner * getElementBytes(element);
    auto scanLine = [&](const Index &start, int64_t width) {
      Value neutral = b.spread(arith::ConstantOp::create(
                                   b, getNeutralElement(op.getKind(), element)),
                               width);
      b.reduce(0, b.get(length), neutral,
               [&](const Index &k, ValueRange before) {
                 Index at =
                     start +
                     b.times(op.getReverse() ? b.get(length) - k - 1 : k, step);
                 Value total =
                     combine(b, op.getKind(), before[0],
                             b.load({buffers.inputs[0], at}, element, width));
                 b.store(op.getExclusive() ? before[0] : total,
                         {buffers.output, at});
                 return Values{total};
               });
    };
    b.loop(b.get(multiplyAll(ArrayRef(sizes).take_front(op.getAxis()))),
           [&](const Index &row) {
             b.forEachChunk(b.get(inner), b.target.lanes,
                            [&](const Index &column, int64_t width) {
                              scanLine(b.times(row, length * step) +
                                           column * getElementBytes(element),
                                       width);
                            });
           });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}

Kernel loops::getCheckKernel(CheckRangeOp op) {
  RunStatus code = op.getDomain() ? RunStatus::BadDomain : RunStatus::BadRange;
  auto emit = [code, valid = op.getValid()](KernelBuilder &b,
                                            const KernelBuffers &buffers) {
    Value all = view(b, buffers.scratch, {}, b.getI8Type());
    fill(b, all, arith::ConstantIntOp::create(b, 1, 8));
    generic(b, whole(viewBytes(b, buffers.inputs[0], valid)), whole(all),
            [&](ValueRange v) -> Value {
              return arith::MinUIOp::create(b, v[1], v[0]);
            });
    Value holds = arith::TruncIOp::create(b, b.getI1Type(),
                                          memref::LoadOp::create(b, all));
    buffers.require(b, holds, code);
  };
  return {.inputs = {op.getValid()},
          .scratchBytes = 1,
          .mayFail = true,
          .emit = emit};
}
