//===- Mean.cpp - The 8-bit mean ------------------------------------------===//

#include "Kernels/Epilogue.h"
#include "Reduction.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
struct MeanKernel : ReducedShape {
  void operator()(KernelBuilder &b, const KernelBuffers &buffers) const;
  Values sumColumns(KernelBuilder &b, const Address &from, int64_t size) const;
  Value sumRow(KernelBuilder &b, const Address &from) const;

  Quantization input;
  MeanOp op;
};
} // namespace

Values MeanKernel::sumColumns(KernelBuilder &b, const Address &from,
                              int64_t size) const {
  Value offset =
      b.splat(b.getI32Type(), b.target.lanes, -count * input.zeroPoint);
  return b.reduce(
      0, count, Values(llvm::divideCeil(size, b.target.lanes), offset),
      [&](const Index &row, ValueRange sums) {
        Values next = b.loadBytesByLanes(from + row * inner, size);
        for (auto [value, sum] : llvm::zip_equal(next, sums))
          value =
              arith::AddIOp::create(b, sum, widen(b, value, input.isSigned));
        return next;
      });
}

/// The centred sum of `count` adjacent bytes, in every lane.
Value MeanKernel::sumRow(KernelBuilder &b, const Address &from) const {
  int64_t lanes = b.target.lanes;
  auto add = [&](Value sums, const Index &first, int64_t size) -> Value {
    Value stored = b.load(from + first, b.getI8Type(), size, lanes);
    return arith::AddIOp::create(b, sums, widen(b, stored, input.isSigned));
  };
  Value sums = b.reduce(0, count / lanes, b.zeroRegister(),
                        [&](const Index &i, ValueRange carried) {
                          return Values{add(carried[0], i * lanes, lanes)};
                        })[0];
  if (int64_t rest = count % lanes; rest != 0)
    sums = add(sums, count - rest, rest);
  Value total =
      vector::ReductionOp::create(b, vector::CombiningKind::ADD, sums);
  total = vector::BroadcastOp::create(b, sums.getType(), total);
  return arith::SubIOp::create(
      b, total, b.splat(b.getI32Type(), lanes, count * input.zeroPoint));
}

void MeanKernel::operator()(KernelBuilder &b,
                            const KernelBuffers &buffers) const {
  Epilogue epilogue(getRequantization(op), b.target);
  if (inner == 1)
    return b.loopOverShare(outer, [&](const Index &i) {
      epilogue.storeUniform(b, sumRow(b, {buffers.inputs[0], i * count}), 1,
                            {buffers.output, i});
    });
  b.loop(outer, [&](const Index &i) {
    Address from{buffers.inputs[0], i * (count * inner)};
    Address to{buffers.output, i * inner};
    b.forEachChunkOfShare(
        inner, b.target.registerBytes(), [&](const Index &first, int64_t size) {
          epilogue.storeUniform(b, sumColumns(b, from + first, size), size,
                                to + first);
        });
  });
}

std::optional<Kernel> qexec::getMeanKernel(MeanOp op) {
  std::optional<ReducedSizes> sizes = getReducedSizes(op);
  if (!sizes || !takesAndGivesBytes(op))
    return std::nullopt;
  MeanKernel kernel{{*sizes->outer.getConstant(), *sizes->count.getConstant(),
                     *sizes->inner.getConstant()},
                    getQuantization(op.getInput().getType()),
                    op};
  return Kernel{.inputs = {op.getInput()}, .isDivisible = true, .emit = kernel};
}
