//===- Softmax.cpp - The 8-bit softmax ------------------------------------===//

#include "Kernels/SoftmaxSteps.h"
#include "Reduction.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
class SoftmaxEmitter {
public:
  SoftmaxEmitter(SoftmaxOp op, KernelBuilder &b, const KernelBuffers &buffers)
      : op(op), b(b), buffers(buffers) {}

  void emit();

private:
  Value getExponentials(Value stored, Value largest);
  void storeResults(Value results, const Index &first) {
    b.store(results, {buffers.output,
                      first * getElementBytes(getElementTypeOrSelf(results))});
  }
  void emitRow(const Index &first);
  void emitShortRows(const Index &first);

  SoftmaxOp op;
  KernelBuilder &b;
  const KernelBuffers &buffers;
  int64_t lanes = b.target.lanes;
  int64_t length = op.getType().getShape().back();
  bool isSigned = getQuantization(op.getInput().getType()).isSigned;
};
} // namespace

Value SoftmaxEmitter::getExponentials(Value stored, Value largest) {
  // The distance is from 0 to 255, whether the bytes are signed or not.
  Value entries =
      widen(b, arith::SubIOp::create(b, largest, stored), /*isSigned=*/false);
  Value zero = b.materialize(0);
  Value table =
      memref::ViewOp::create(b, MemRefType::get({256}, b.getI32Type()),
                             buffers.tables[0], zero, ValueRange());
  Value all = b.splat(b.getI1Type(), getLanes(stored), 1);
  return vector::GatherOp::create(b, cast<VectorType>(entries.getType()), table,
                                  zero, entries, all, entries);
}

/// With the row's values in the lanes. A last span overlaps the one before.
void SoftmaxEmitter::emitRow(const Index &first) {
  int64_t span = getSpanWidth(length, lanes);
  int64_t spans = llvm::divideCeilSigned(length, span);
  auto load = [&](const Index &start) {
    return b.load({buffers.inputs[0], first + start}, b.getI8Type(), span);
  };
  Value largest = b.reduce(
      0, spans - 1, load(length - span), [&](const Index &i, ValueRange best) {
        return Values{maxStored(b, best[0], load(i * span), isSigned)};
      })[0];
  using Kind = vector::CombiningKind;
  largest = b.spread(vector::ReductionOp::create(
                         b, isSigned ? Kind::MAXSI : Kind::MAXUI, largest),
                     span);

  auto getTerms = [&](const Index &start) {
    return softmax::getTerm(b, getExponentials(load(start), largest));
  };
  Value last = getTerms(length - span);
  int64_t overlap = spans * span - length;
  last = b.shuffle(last, intLike(b, last, 0), span,
                   [&](int64_t lane) { return lane < overlap ? span : lane; });
  Value sum =
      b.reduce(0, spans - 1, last, [&](const Index &i, ValueRange sums) {
        return Values{arith::AddIOp::create(b, sums[0], getTerms(i * span))};
      })[0];
  sum = vector::ReductionOp::create(b, Kind::ADD, sum);

  Value reciprocal = b.spread(softmax::getReciprocal(b, sum), span);
  Value shift = b.spread(softmax::getShift(b, op, sum), span);
  b.forEachSpan(length, span, [&](const Index &, const Index &start) {
    Value exponentials = getExponentials(load(start), largest);
    storeResults(
        softmax::getProbability(b, op, exponentials, reciprocal, shift),
        first + start);
  });
}

/// With a row for each lane, so that they share the costly reciprocal.
void SoftmaxEmitter::emitShortRows(const Index &first) {
  auto foldRows = [&](Value all, function_ref<Value(Value, Value)> combine) {
    Value total;
    for (int64_t i = 0; i < length; ++i) {
      Value column = b.shuffle(all, all, lanes,
                               [&](int64_t row) { return row * length + i; });
      total = total ? combine(total, column) : column;
    }
    return total;
  };
  auto repeat = [&](Value rows) {
    return b.shuffle(rows, rows, lanes * length,
                     [&](int64_t i) { return i / length; });
  };
  Value stored =
      b.load({buffers.inputs[0], first}, b.getI8Type(), lanes * length);
  Value largest = foldRows(stored, [&](Value lhs, Value rhs) {
    return maxStored(b, lhs, rhs, isSigned);
  });
  Value exponentials = getExponentials(stored, repeat(largest));
  Value sums =
      foldRows(softmax::getTerm(b, exponentials), [&](Value lhs, Value rhs) {
        return arith::AddIOp::create(b, lhs, rhs);
      });
  Value reciprocals = repeat(softmax::getReciprocal(b, sums));
  Value shifts = repeat(softmax::getShift(b, op, sums));
  storeResults(
      softmax::getProbability(b, op, exponentials, reciprocals, shifts), first);
}

void SoftmaxEmitter::emit() {
  constexpr int64_t longestShortRow = 4;
  int64_t rows = op.getType().getNumElements() / length;
  if (length > longestShortRow || rows < lanes)
    return b.loopOverShare(rows,
                           [&](const Index &row) { emitRow(row * length); });
  b.loopOverShare(llvm::divideCeilSigned(rows, lanes), [&](const Index &index) {
    emitShortRows(b.getSpanStart(index, lanes, rows) * length);
  });
}

// With no known vector unit, the 64-bit lanes would only make the code longer.
std::optional<Kernel> qexec::getSoftmaxKernel(SoftmaxOp op,
                                              const Target &target) {
  if (!isQuantized(op.getInput()) || isBounded(op) ||
      &target == &getPortableTarget())
    return std::nullopt;
  return Kernel{.inputs = {op.getInput()},
                .isDivisible = true,
                .pack = [op] { return softmax::packExponentials(op); },
                .emit =
                    [op](KernelBuilder &b, const KernelBuffers &buffers) {
                      SoftmaxEmitter(op, b, buffers).emit();
                    }};
}
