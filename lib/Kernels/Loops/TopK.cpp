//===- TopK.cpp - The best few of each row --------------------------------===//

#include "Generic.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using namespace mlir::qexec::loops;

namespace {
/// A heap of positions in one row of `values`, with the worst at its root. It
/// lies in that row of `positions`.
struct Heap {
  Value get(const Index &slot) const {
    return arith::IndexCastOp::create(
        b, b.getIndexType(),
        memref::LoadOp::create(b, positions,
                               ValueRange{row, b.materialize(slot)}));
  }
  void set(const Index &slot, Value position) const {
    Value stored = arith::IndexCastOp::create(
        b, getElementTypeOrSelf(positions), position);
    memref::StoreOp::create(b, stored, positions,
                            ValueRange{row, b.materialize(slot)});
  }
  Value loadKey(Value position) const;
  Value isWorse(Value lhs, Value rhs) const;
  /// Puts `position` at `slot` or below, among the first `size` slots.
  void sink(Value position, const Index &slot, const Index &size) const;

  KernelBuilder &b;
  mutable TopKOp op;
  Value values, positions, row;
};
} // namespace

/// An integer whose signed order is that of the values.
Value Heap::loadKey(Value position) const {
  Value value = memref::LoadOp::create(b, values, ValueRange{row, position});
  Type storage = getStorageType(getElementTypeOrSelf(op.getInput()));
  if (!storage.isF32()) {
    int64_t least = llvm::minIntN(value.getType().getIntOrFloatBitWidth());
    return storage.isUnsignedInteger()
               ? arith::XOrIOp::create(b, value, intLike(b, value, least))
               : value;
  }
  Value bits = arith::BitcastOp::create(b, b.getI32Type(), value);
  Value largest = intLike(b, bits, llvm::maxIntN(32));
  Value size = arith::AndIOp::create(b, bits, largest);
  Value negated = arith::SubIOp::create(b, intLike(b, bits, 0), size);
  Value key = arith::SelectOp::create(b, isNegative(b, bits), negated, size);
  return arith::SelectOp::create(
      b, arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, value, value),
      largest, key);
}

Value Heap::isWorse(Value lhs, Value rhs) const {
  using enum arith::CmpIPredicate;
  Value first = loadKey(lhs);
  Value second = loadKey(rhs);
  Value isTie = arith::CmpIOp::create(b, eq, first, second);
  Value isLater = arith::CmpIOp::create(b, ugt, lhs, rhs);
  return arith::SelectOp::create(
      b, isTie, isLater,
      arith::CmpIOp::create(b, op.getKind() == Reduction::Max ? slt : sgt,
                            first, second));
}

void Heap::sink(Value position, const Index &slot, const Index &size) const {
  Type index = b.getIndexType();
  Location loc = b.getLoc();
  auto loop = scf::WhileOp::create(b, TypeRange{index, index},
                                   ValueRange(b.materialize(slot)));

  // A child past the end stands at the last slot, where it is safe to read.
  Value hole = b.createBlock(&loop.getBefore(), {}, index, loc)->getArgument(0);
  Index first = Index(hole) * 2 + 1;
  Value left = b.materialize(b.min(first, size - 1));
  Value right = b.materialize(b.min(first + 1, size - 1));
  Value atLeft = get(left);
  Value child =
      arith::SelectOp::create(b, isWorse(atLeft, get(right)), left, right);
  Value exists = arith::CmpIOp::create(
      b, arith::CmpIPredicate::slt, b.materialize(first), b.materialize(size));
  scf::ConditionOp::create(
      b, arith::AndIOp::create(b, exists, isWorse(get(child), position)),
      ValueRange{hole, child});

  Block *body = b.createBlock(&loop.getAfter(), {}, {index, index}, {loc, loc});
  set(Value(body->getArgument(0)), get(Value(body->getArgument(1))));
  scf::YieldOp::create(b, body->getArgument(1));

  b.setInsertionPointAfter(loop);
  set(Value(loop.getResult(0)), position);
}

Kernel loops::getTopKKernel(TopKOp op) {
  int64_t size = getDims(op.getInput()).back();
  auto count = static_cast<int64_t>(op.getCount());
  int64_t rows = op.getType().getNumElements() / count;
  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Value values =
        view(b, buffers.inputs[0], {rows, size}, getMemoryType(op.getInput()));
    Value positions =
        view(b, buffers.output, {rows, count}, op.getType().getElementType());
    b.loop(rows, [&](const Index &row) {
      Heap heap{b, op, values, positions, b.materialize(row)};
      b.loop(count,
             [&](const Index &slot) { heap.set(slot, b.materialize(slot)); });
      b.loop(count / 2, [&](const Index &i) {
        Index slot = Index(count / 2 - 1) - i;
        heap.sink(heap.get(slot), slot, count);
      });
      b.loop(count, size, [&](const Index &i) {
        Value position = b.materialize(i);
        b.branch(
            heap.isWorse(heap.get(0), position),
            [&] { heap.sink(position, 0, count); }, [] {});
      });
      // The worst that is left goes to the end of what is left.
      b.loop(count - 1, [&](const Index &i) {
        Index last = Index(count - 1) - i;
        Value moved = heap.get(last);
        heap.set(last, heap.get(0));
        heap.sink(moved, 0, last);
      });
    });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}
