//===- Reduce.cpp - Minimum, maximum and sum ------------------------------===//
//
// A float sum meets its terms in order, so that its bits do not depend on the
// vector's width.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"
#include "quant-opt/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

std::optional<ReducedShape> kernels::getReducedShape(Operation *op) {
  ReducedShape shape;
  llvm::SmallBitVector reduced = getReducedAxes(op);
  for (auto [axis, size] : llvm::enumerate(
           cast<ShapedType>(op->getOperand(0).getType()).getShape())) {
    if (size == 1)
      continue;
    if (!reduced.test(axis))
      (shape.count == 1 ? shape.outer : shape.inner) *= size;
    else if (shape.inner == 1)
      shape.count *= size;
    else
      return std::nullopt;
  }
  if (shape.count == 1)
    std::swap(shape.outer, shape.inner);
  return shape;
}

namespace {
struct ReduceKernel : ReducedShape {
  void operator()(KernelBuilder &b, const LayerBuffers &buffers);
  void reduceInOrder(KernelBuilder &b, const LayerBuffers &buffers,
                     const Index &row, int64_t rows, const Index &column,
                     int64_t width);
  Value findExtreme(KernelBuilder &b, const Address &from);

  ReduceOp op;
  Type type = op.getType().getElementType();
};
} // namespace

/// Several rows at once hide the time that each step waits for the last.
void ReduceKernel::reduceInOrder(KernelBuilder &b, const LayerBuffers &buffers,
                                 const Index &row, int64_t rows,
                                 const Index &column, int64_t width) {
  Value neutral = arith::ConstantOp::create(
      b, DenseElementsAttr::get(VectorType::get({width}, type),
                                Attribute(getNeutralElement(op))));
  Values totals = b.reduce(
      0, count, Values(rows, neutral), [&](const Index &k, ValueRange carried) {
        Values next;
        for (int64_t i = 0; i < rows; ++i) {
          Index first = ((row + i) * count + k) * inner + column;
          next.push_back(combineForReduce(
              b, op, carried[i],
              b.load({buffers.inputs[0], first * 4}, type, width)));
        }
        return next;
      });
  for (int64_t i = 0; i < rows; ++i)
    b.store(totals[i], {buffers.output, ((row + i) * inner + column) * 4});
}

/// Floats as integers in the same order, or back. Integer comparisons are
/// several times cheaper than float ones that must pass NaN on.
static Value flipNegatives(KernelBuilder &b, Value bits) {
  Value sign = arith::ShRSIOp::create(b, bits, intLike(b, bits, 31));
  return arith::XOrIOp::create(
      b, bits, arith::ShRUIOp::create(b, sign, intLike(b, bits, 1)));
}

/// The minimum or the maximum of `count` adjacent elements.
Value ReduceKernel::findExtreme(KernelBuilder &b, const Address &from) {
  int64_t width = getSpanWidth(count, 2 * b.target.lanes);
  auto load = [&](const Index &first) {
    Value bits = b.load(from + first * 4, b.getI32Type(), width);
    return type.isF32() ? flipNegatives(b, bits) : bits;
  };
  // Seeing an element twice changes neither end.
  Values ends =
      b.reduce(0, count / width, Values(2, load(count - width)),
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

void ReduceKernel::operator()(KernelBuilder &b, const LayerBuffers &buffers) {
  if (inner == 1 && op.getKind() != Reduction::Sum && count >= b.target.lanes) {
    b.loop(outer, [&](const Index &row) {
      b.store(findExtreme(b, {buffers.inputs[0], row * (count * 4)}),
              {buffers.output, row * 4});
    });
    return;
  }
  int64_t rows = std::min<int64_t>(outer, inner <= b.target.lanes ? 8 : 1);
  b.forEachSpan(outer, rows, [&](const Index &, const Index &row) {
    b.forEachChunk(inner, 4 * b.target.lanes,
                   [&](const Index &column, int64_t width) {
                     reduceInOrder(b, buffers, row, rows, column, width);
                   });
  });
}

std::optional<Layer> kernels::getReduceLayer(ReduceOp op,
                                             const Target &target) {
  std::optional<ReducedShape> shape = getReducedShape(op);
  if (!shape || op.getType().getElementTypeBitWidth() != 32)
    return std::nullopt;
  return Layer{.inputs = {op.getInput()},
               .emit = emitWith(target, ReduceKernel{*shape, op})};
}
