//===- Runs.cpp - Copies of whole runs of bytes ---------------------------===//

#include "Generic.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using namespace mlir::qexec::loops;

static void copyRun(KernelBuilder &b, const Address &from, const Address &to,
                    const Polynomial &bytes) {
  Value source = viewSized(b, from.buffer, bytes, b.getI8Type(), from.offset);
  memref::CopyOp::create(
      b, source, viewSized(b, to.buffer, bytes, b.getI8Type(), to.offset));
}

/// Of the axes of `tensor` from `axis` on.
static Polynomial getRunBytes(Value tensor, int64_t axis) {
  return countElements(tensor, axis) * getElementBytes(getMemoryType(tensor));
}

Kernel loops::getJoinKernel(ValueRange inputs, Value output, int64_t axis) {
  auto runs = llvm::map_to_vector(
      inputs, [&](Value input) { return getRunBytes(input, axis); });
  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) {
    b.loop(b.get(countElements(output, 0, axis)), [&](const Index &row) {
      Address to{buffers.output, b.times(row, getRunBytes(output, axis))};
      for (auto [input, bytes] : llvm::zip_equal(buffers.inputs, runs)) {
        if (bytes != 0)
          copyRun(b, {input, b.times(row, bytes)}, to, bytes);
        to = to + b.get(bytes);
      }
    });
  };
  return {.inputs = inputs, .emit = emit};
}

/// Calls `body` with `index` as such, if it is below `size`.
static void guardIndex(KernelBuilder &b, const KernelBuffers &buffers,
                       Value index, const Index &size,
                       function_ref<void(Index)> body) {
  // An index of the target may be narrower than the value.
  Value wide = index.getType().isInteger(64)
                   ? index
                   : arith::ExtSIOp::create(b, b.getI64Type(), index);
  Value limit =
      b.createOrFold<arith::IndexCastOp>(b.getI64Type(), b.materialize(size));
  Value isInside =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ult, wide, limit);
  if (buffers.status)
    buffers.require(b, isInside, RunStatus::BadIndex);
  b.branch(isInside, [&] {
    body(Value(arith::IndexCastOp::create(b, b.getIndexType(), index)));
  });
}

Kernel loops::getGatherKernel(GatherOp op) {
  Value input = op.getInput();
  int64_t axis = getConstantAxis(op.getAxis(), std::ssize(getDims(input)));
  int64_t batchRank =
      op.getBatchDims() +
      (op.getBatchDims() < 0 ? std::ssize(getDims(op.getIndices())) : 0);
  Polynomial batches = countElements(input, 0, batchRank);
  Polynomial rows = countElements(input, batchRank, axis);
  Polynomial count = countElements(op.getIndices(), batchRank);
  Polynomial size = getSizes(input)[axis];
  Polynomial bytes = getRunBytes(input, axis + 1);

  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Value indices = viewSized(b, buffers.inputs[1], batches * count,
                              getMemoryType(op.getIndices()));
    auto gatherRow = [&](const Index &batch, const Index &row) {
      b.loop(b.get(count), [&](const Index &at) {
        Value given = memref::LoadOp::create(
            b, indices, b.materialize(b.times(batch, count) + at));
        guardIndex(b, buffers, given, b.get(size), [&](const Index &index) {
          Index from = b.times(b.times(row, size) + index, bytes);
          copyRun(b, {buffers.inputs[0], from},
                  {buffers.output, b.times(b.times(row, count) + at, bytes)},
                  bytes);
        });
      });
    };
    b.loop(b.get(batches), [&](const Index &batch) {
      b.loop(b.get(rows), [&](const Index &row) {
        gatherRow(batch, b.times(batch, rows) + row);
      });
    });
  };
  return {.inputs = {input, op.getIndices()},
          .mayFail = op.mayFail(),
          .emit = emit};
}

Kernel loops::getPutKernel(PutOp op) {
  Value input = op.getInput();
  auto axis = static_cast<int64_t>(op.getAxis());
  Sizes slice = getSizes(op.getSlice());
  Polynomial size = getSizes(input)[axis];
  Polynomial count = slice.size() == getDims(input).size() ? slice[axis] : 1;
  Polynomial bytes = getRunBytes(input, axis + 1);

  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    if (buffers.inputs[0] != buffers.output)
      copyRun(b, {buffers.inputs[0], 0}, {buffers.output, 0},
              getRunBytes(input, 0));
    Value given =
        memref::LoadOp::create(b, viewAs(b, buffers.inputs[2], op.getIndex()));
    guardIndex(b, buffers, given, b.max(b.get(size - count + 1), 0),
               [&](const Index &index) {
                 b.loop(b.get(countElements(input, 0, axis)),
                        [&](const Index &row) {
                          Index from = b.times(row, count * bytes);
                          copyRun(b, {buffers.inputs[1], from},
                                  {buffers.output,
                                   b.times(b.times(row, size) + index, bytes)},
                                  count * bytes);
                        });
               });
  };
  return {.inputs = op->getOperands(), .mayFail = true, .emit = emit};
}
