//===- Runs.cpp - Copies of whole runs of bytes ---------------------------===//

#include "Generic.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::loops;

static Value indexOf(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

/// `major * stride + minor`.
static Value linearize(ImplicitLocOpBuilder &b, Value major, int64_t stride,
                       Value minor) {
  return b.createOrFold<arith::AddIOp>(
      b.createOrFold<arith::MulIOp>(major, indexOf(b, stride)), minor);
}

static void forEachIndex(ImplicitLocOpBuilder &b, ArrayRef<int64_t> counts,
                         function_ref<void(ValueRange)> body) {
  auto ends =
      llvm::map_to_vector(counts, [&](int64_t n) { return indexOf(b, n); });
  SmallVector<Value> zeros(counts.size(), indexOf(b, 0));
  SmallVector<Value> ones(counts.size(), indexOf(b, 1));
  scf::buildLoopNest(b, b.getLoc(), zeros, ends, ones,
                     [&](OpBuilder &nested, Location, ValueRange counters) {
                       OpBuilder::InsertionGuard guard(b);
                       b.setInsertionPoint(nested.getInsertionBlock(),
                                           nested.getInsertionPoint());
                       body(counters);
                     });
}

/// The `bytes` at `index * stride + offset`.
static Value getRun(ImplicitLocOpBuilder &b, Value buffer, int64_t bytes,
                    Value index, int64_t stride, int64_t offset = 0) {
  return memref::ViewOp::create(
      b, MemRefType::get({bytes}, b.getI8Type()), buffer,
      linearize(b, index, stride, indexOf(b, offset)), ValueRange());
}

Layer loops::getJoinLayer(ValueRange inputs, Value output, int64_t axis) {
  int64_t rows = llvm::product_of(getDims(output).take_front(axis));
  int64_t rowBytes = getTensorBytes(output.getType()) / rows;
  auto emit = [=](ImplicitLocOpBuilder &b, const LayerBuffers &buffers) {
    forEachIndex(b, rows, [&](ValueRange row) {
      int64_t offset = 0;
      for (Value input : buffers.inputs) {
        int64_t bytes = getDims(input).front() / rows;
        if (bytes == 0)
          continue;
        Value from = getRun(b, input, bytes, row[0], bytes);
        memref::CopyOp::create(
            b, from,
            getRun(b, buffers.output, bytes, row[0], rowBytes, offset));
        offset += bytes;
      }
    });
  };
  return {.inputs = inputs, .emit = emit};
}

static bool hasIndicesInside(GatherOp op, int64_t size) {
  std::optional<Dims> indices = getConstantInts(op.getIndices());
  return indices &&
         llvm::all_of(*indices, [&](int64_t i) { return i >= 0 && i < size; });
}

Layer loops::getGatherLayer(GatherOp op) {
  ArrayRef<int64_t> dims = getDims(op.getInput());
  ArrayRef<int64_t> indexDims = getDims(op.getIndices());
  int64_t axis = getConstantAxis(op.getAxis(), std::ssize(dims));
  int64_t batchRank =
      op.getBatchDims() + (op.getBatchDims() < 0 ? std::ssize(indexDims) : 0);
  int64_t batches = llvm::product_of(dims.take_front(batchRank));
  int64_t rows = llvm::product_of(dims.slice(batchRank, axis - batchRank));
  int64_t count = llvm::product_of(indexDims.drop_front(batchRank));
  int64_t size = dims[axis];
  int64_t bytes = getTensorBytes(op.getType()) / (batches * rows * count);
  bool mayFail = !hasIndicesInside(op, size);

  auto emit = [=](ImplicitLocOpBuilder &b,
                  const LayerBuffers &buffers) mutable {
    Value indices = view(b, buffers.inputs[1], {batches, count},
                         getMemoryType(op.getIndices()));
    forEachIndex(b, {batches, rows, count}, [&](ValueRange at) {
      Value index = arith::IndexCastOp::create(
          b, b.getIndexType(),
          memref::LoadOp::create(b, indices, ValueRange{at[0], at[2]}));
      Value isInside = arith::CmpIOp::create(b, arith::CmpIPredicate::ult,
                                             index, indexOf(b, size));
      if (mayFail)
        buffers.require(b, isInside, RunStatus::BadIndex);
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPointToStart(scf::IfOp::create(b, isInside).thenBlock());
      Value row = linearize(b, at[0], rows, at[1]);
      Value from = getRun(b, buffers.inputs[0], bytes,
                          linearize(b, row, size, index), bytes);
      memref::CopyOp::create(b, from,
                             getRun(b, buffers.output, bytes,
                                    linearize(b, row, count, at[2]), bytes));
    });
  };
  return {.inputs = {op.getInput(), op.getIndices()},
          .mayFail = mayFail,
          .emit = emit};
}
