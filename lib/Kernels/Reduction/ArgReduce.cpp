//===- ArgReduce.cpp - Where the largest or least byte lies ---------------===//
//
// A key holds a value above its position, so one maximum finds both.
//
//===----------------------------------------------------------------------===//

#include "Reduction.h"
#include "quant-opt/Dialect/Arithmetic.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

constexpr int64_t positionBits = 22;
constexpr int64_t positionMask = (1 << positionBits) - 1;

namespace {
struct ArgReduceKernel : ReducedShape {
  void operator()(KernelBuilder &b, const KernelBuffers &buffers);
  Value flipUnlessLast(KernelBuilder &b, Value positions) {
    return op.getLast()
               ? positions
               : arith::XOrIOp::create(b, positions,
                                       intLike(b, positions, positionMask));
  }
  Value findLargestKeys(KernelBuilder &b, const Address &from, int64_t lanes);

  ArgReduceOp op;
};
} // namespace

/// The lanes run along the axis if it is the last, else across it.
Value ArgReduceKernel::findLargestKeys(KernelBuilder &b, const Address &from,
                                       int64_t lanes) {
  bool isSigned =
      !getStorageType(getElementTypeOrSelf(op.getInput())).isUnsignedInteger();
  int64_t span = inner == 1 ? lanes : 1;
  Value offsets = arith::ConstantOp::create(
      b, b.getI32VectorAttr(
             llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
               return static_cast<int32_t>(lane % span);
             })));
  Value lowest = intLike(b, offsets, llvm::minIntN(32));
  return b.reduce(
      0, llvm::divideCeilSigned(count, span), lowest,
      [&](const Index &index, ValueRange best) {
        Index first = b.getSpanStart(index, span, count);
        Value values = widen(
            b, b.load(from + first * inner, b.getI8Type(), lanes), isSigned);
        if (op.getKind() == Reduction::Min)
          values = arith::SubIOp::create(b, intLike(b, values, 0), values);
        values =
            arith::ShLIOp::create(b, values, intLike(b, values, positionBits));
        Value start =
            arith::IndexCastOp::create(b, b.getI32Type(), b.materialize(first));
        Value positions = arith::AddIOp::create(
            b, vector::BroadcastOp::create(b, offsets.getType(), start),
            offsets);
        Value keys =
            arith::OrIOp::create(b, values, flipUnlessLast(b, positions));
        return Values{arith::MaxSIOp::create(b, best[0], keys)};
      })[0];
}

void ArgReduceKernel::operator()(KernelBuilder &b,
                                 const KernelBuffers &buffers) {
  Type result = op.getType().getElementType();
  int64_t lanes = getSpanWidth(inner == 1 ? count : inner, b.target.lanes);
  b.loopOverShare(outer, [&](const Index &row) {
    b.forEachSpan(
        inner, inner == 1 ? 1 : lanes, [&](const Index &, const Index &column) {
          Value keys = findLargestKeys(
              b, {buffers.inputs[0], row * (count * inner) + column}, lanes);
          if (inner == 1)
            keys = vector::BroadcastOp::create(
                b, VectorType::get({1}, b.getI32Type()),
                vector::ReductionOp::create(b, vector::CombiningKind::MAXSI,
                                            keys));
          Value positions = flipUnlessLast(
              b,
              arith::AndIOp::create(b, keys, intLike(b, keys, positionMask)));
          if (result.isInteger(64))
            positions = arith::ExtUIOp::create(
                b, withElement(positions, result), positions);
          b.store(positions, {buffers.output, (row * inner + column) *
                                                  getElementBytes(result)});
        });
  });
}

std::optional<Kernel> qexec::getArgReduceKernel(ArgReduceOp op) {
  ArrayRef<int64_t> dims = op.getInput().getType().getShape();
  int64_t axis = op.getAxis() + (op.getAxis() < 0 ? std::ssize(dims) : 0);
  if (!getScalarType(op.getInput()).isInteger(8) || dims[axis] > positionMask)
    return std::nullopt;
  ArgReduceKernel kernel{{llvm::product_of(dims.take_front(axis)), dims[axis],
                          llvm::product_of(dims.drop_front(axis + 1))},
                         op};
  return Kernel{.inputs = {op.getInput()}, .isDivisible = true, .emit = kernel};
}
