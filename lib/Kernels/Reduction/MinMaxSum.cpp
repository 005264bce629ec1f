//===- MinMaxSum.cpp - Minimum, maximum and sum ---------------------------===//
//
// A float sum or product meets its terms in order, so that its bits do not
// depend on the vector's width.
//
//===----------------------------------------------------------------------===//

#include "Reduction.h"
#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// Gives where a row of the input, or of the result, lies.
using LocateFn = function_ref<Address(const Index &row)>;

/// For a reduce, or for a row sum as one of `[outer, count / 8, 8]`.
struct ReduceKernel : ReducedSizes {
  void emitRows(KernelBuilder &b, const IndexRange &range, LocateFn input,
                LocateFn output) const;
  Values reduceInOrder(KernelBuilder &b, ArrayRef<Address> rows,
                       int64_t width) const;
  Value findExtreme(KernelBuilder &b, const Address &from,
                    int64_t length) const;
  Kernel get(Value input) const;

  Type type;
  /// Null for a row sum.
  mutable ReduceOp op;
};
} // namespace

/// Several rows at once hide the time that each step waits for the last.
Values ReduceKernel::reduceInOrder(KernelBuilder &b, ArrayRef<Address> rows,
                                   int64_t width) const {
  Value neutral =
      b.spread(arith::ConstantOp::create(b, op ? getNeutralElement(op)
                                               : b.getZeroAttr(type)),
               width);
  return b.reduce(
      0, b.get(count), Values(rows.size(), neutral),
      [&](const Index &k, ValueRange carried) {
        Values next;
        for (auto [row, total] : llvm::zip_equal(rows, carried)) {
          Value terms = b.load(row + b.times(k, inner * 4), type, width);
          next.push_back(op ? combineForReduce(b, op, total, terms)
                            : arith::AddFOp::create(b, total, terms));
        }
        return next;
      });
}

/// Floats as integers in the same order, or back. Integer comparisons are
/// several times cheaper than float ones that must pass NaN on.
static Value flipNegatives(KernelBuilder &b, Value bits) {
  Value sign = arith::ShRSIOp::create(b, bits, intLike(b, bits, 31));
  return arith::XOrIOp::create(
      b, bits, arith::ShRUIOp::create(b, sign, intLike(b, bits, 1)));
}

/// The minimum or the maximum of `length` adjacent elements.
Value ReduceKernel::findExtreme(KernelBuilder &b, const Address &from,
                                int64_t length) const {
  int64_t width = getSpanWidth(length, 2 * b.target.lanes);
  auto load = [&](const Index &first) {
    Value bits = b.load(from + first * 4, b.getI32Type(), width);
    return type.isF32() ? flipNegatives(b, bits) : bits;
  };
  // Seeing an element twice changes neither end.
  Values ends =
      b.reduce(0, length / width, Values(2, load(length - width)),
               [&](const Index &i, ValueRange carried) {
                 Value keys = load(i * width);
                 return Values{arith::MinSIOp::create(b, carried[0], keys),
                               arith::MaxSIOp::create(b, carried[1], keys)};
               });
  for (auto [end, kind] :
       llvm::zip_equal(ends, std::array{vector::CombiningKind::MINSI,
                                        vector::CombiningKind::MAXSI})) {
    end =
        vector::BroadcastOp::create(b, VectorType::get({1}, b.getI32Type()),
                                    vector::ReductionOp::create(b, kind, end));
    if (type.isF32())
      end = b.bitcast(flipNegatives(b, end), type);
  }
  // A NaN lies beyond one end or the other, by its sign.
  if (type.isF32())
    return combineForReduce(b, op, ends[0], ends[1]);
  return ends[op.getKind() == Reduction::Min ? 0 : 1];
}

void ReduceKernel::emitRows(KernelBuilder &b, const IndexRange &range,
                            LocateFn input, LocateFn output) const {
  if (int64_t length = count.getConstant().value_or(0);
      op && inner == 1 &&
      llvm::is_contained({Reduction::Min, Reduction::Max}, op.getKind()) &&
      length >= b.target.lanes)
    return b.loop(range.begin, range.end, [&](const Index &row) {
      b.store(findExtreme(b, input(row), length), output(row));
    });
  bool isNarrow =
      !op || inner.getConstant().value_or(maxElements) <= b.target.lanes;
  int64_t height =
      std::min<int64_t>(outer.getConstant().value_or(8), isNarrow ? 8 : 1);
  // A last group that is short takes its last row again.
  b.loop(b.quotient(range.end - range.begin + (height - 1), height),
         [&](const Index &group) {
           auto rows = llvm::map_to_vector(llvm::seq(height), [&](int64_t i) {
             return b.min(range.begin + group * height + i, range.end - 1);
           });
           b.forEachChunk(
               b.get(inner),
               std::max(4 * b.target.lanes, op ? 1 : RowSumOp::partialSums),
               [&](const Index &column, int64_t width) {
                 auto starts = llvm::map_to_vector(rows, [&](const Index &row) {
                   return input(row) + column * 4;
                 });
                 for (auto [row, total] :
                      llvm::zip_equal(rows, reduceInOrder(b, starts, width)))
                   b.store(op ? total : b.addHalves(total),
                           output(row) + column * 4);
               });
         });
}

Kernel ReduceKernel::get(Value input) const {
  auto emit = [*this](KernelBuilder &b, const KernelBuffers &buffers) {
    emitRows(
        b, b.getShare(b.get(outer)),
        [&](const Index &row) {
          return Address{buffers.inputs[0], b.times(row, count * inner * 4)};
        },
        [&](const Index &row) {
          return Address{buffers.output, b.times(row, op ? inner * 4 : 4)};
        });
  };
  auto emitBand = [*this](KernelBuilder &b, const Band &band) {
    emitRows(
        b, {0, band.count},
        [&](const Index &row) { return band.locate(b, 0, band.first + row); },
        [&](const Index &row) {
          return Address{band.buffers.output, row * 4};
        });
  };
  return {.inputs = {input},
          .isDivisible = outer != 1,
          .emit = emit,
          .band = BandKernel{emitBand}};
}

std::optional<Kernel> qexec::getReduceKernel(ReduceOp op) {
  std::optional<ReducedSizes> sizes = getReducedSizes(op);
  if (!sizes || op.getType().getElementTypeBitWidth() != 32)
    return std::nullopt;
  return ReduceKernel{*sizes, op.getType().getElementType(), op}.get(
      op.getInput());
}

Kernel qexec::getRowSumKernel(RowSumOp op) {
  int64_t length = op.getInput().getType().getShape().back();
  ReducedSizes sizes{countElements(op), length / RowSumOp::partialSums,
                     RowSumOp::partialSums};
  return ReduceKernel{sizes, op.getType().getElementType()}.get(op.getInput());
}
