//===- BlockStaging.cpp - The inputs of a block product, quantized --------===//

#include "BlockPlans.h"

#include "Dialect/DynamicRange.h"
#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

using Formulas = ArrayRef<Formula>;
using Kind = vector::CombiningKind;

/// Goes through `count` floats in vectors of `width`, the last filled up with
/// zeros. `body` takes one, its start and its size, and gives the next
/// `totals`.
static Values foldFloats(
    KernelBuilder &b, const Address &from, int64_t count, int64_t width,
    ValueRange initial,
    function_ref<Values(Value, Index, int64_t, ValueRange totals)> body) {
  auto step = [&](const Index &first, int64_t size, ValueRange totals) {
    return body(b.load(from + first * 4, b.getF32Type(), size, width), first,
                size, totals);
  };
  Values totals = b.reduce(0, count / width, initial,
                           [&](const Index &chunk, ValueRange sofar) {
                             return step(chunk * width, width, sofar);
                           });
  int64_t rest = count % width;
  return rest == 0 ? totals : step(count - rest, rest, totals);
}

static int64_t chooseWidth(int64_t count, const Target &target) {
  return std::min<int64_t>(4 * target.lanes, llvm::PowerOf2Ceil(count));
}

// As signed integers, the largest bits are those of the largest float. As
// unsigned, they are those of the least, if that is negative. NaN is beyond
// both.
InputRange qexec::findInputRange(KernelBuilder &b, const BlockPlan &plan,
                                 Value input) {
  if (plan.quantize != InputScales::Whole)
    return {};
  int64_t depth = plan.weights.depth;
  int64_t width = chooseWidth(depth, b.target);
  Values ends = b.reduce(
      0, b.get(countElements(plan.op, 0, -1)),
      Values(2, b.splat(b.getI32Type(), width, 0)),
      [&](const Index &row, ValueRange outer) {
        return foldFloats(
            b, {input, row * (4 * depth)}, depth, width, outer,
            [&](Value reals, const Index &, int64_t, ValueRange sofar) {
              Value bits = b.bitcast(reals, b.getI32Type());
              return Values{arith::MaxUIOp::create(b, sofar[0], bits),
                            arith::MaxSIOp::create(b, sofar[1], bits)};
            });
      });
  for (auto [end, kind] :
       llvm::zip_equal(ends, std::array{Kind::MAXUI, Kind::MAXSI}))
    end = arith::BitcastOp::create(b, b.getF32Type(),
                                   vector::ReductionOp::create(b, kind, end));
  Value least = arith::MinimumFOp::create(b, ends[0], ends[1]);
  Value most = arith::MaximumFOp::create(b, ends[0], ends[1]);
  Value scale = computeFormula(
      b, {least, most}, [](Formulas v) { return getDynamicScale(v[0], v[1]); });
  return {scale, computeFormula(b, {least, scale}, [](Formulas v) {
            return getDynamicZeroPoint(v[0], v[1]) - 128;
          })};
}

static Value findLargestSize(KernelBuilder &b, const Address &from,
                             int64_t count) {
  int64_t width = chooseWidth(count, b.target);
  Value bits =
      foldFloats(b, from, count, width, b.splat(b.getI32Type(), width, 0),
                 [&](Value reals, const Index &, int64_t, ValueRange sofar) {
                   Value all = b.bitcast(reals, b.getI32Type());
                   Value size = arith::AndIOp::create(
                       b, all, intLike(b, all, llvm::maxIntN(32)));
                   return Values{arith::MaxSIOp::create(b, sofar[0], size)};
                 })[0];
  return arith::BitcastOp::create(
      b, b.getF32Type(), vector::ReductionOp::create(b, Kind::MAXSI, bits));
}

/// Leaves the block's scale and the sum of its codes at `notes`. That is ready
/// to start a tile's sums from, if there is one zero point for all weights.
static void quantizeBlock(KernelBuilder &b, const BlockPlan &plan,
                          const InputRange &range, const Address &from,
                          int64_t count, const Address &to,
                          const Address &notes) {
  Value largest = range.scale ? Value() : findLargestSize(b, from, count);
  int64_t width = chooseWidth(count, b.target);
  IntegerType factor = plan.microkernel->getFactorType(b);
  auto quantize = [&](Value reals, const Index &first, int64_t size,
                      ValueRange sums) {
    Value codes =
        largest ? computeFormula(
                      b, {reals, largest},
                      [](Formulas v) { return quantizeInBlock(v[0], v[1]); })
                : computeFormula(
                      b, {reals, range.scale, range.zeroPoint}, [](Formulas v) {
                        return quantizeLinearly(v[0], v[1], v[2], {-128, 127});
                      });
    b.store(
        b.slice(arith::TruncIOp::create(b, withElement(codes, factor), codes),
                0, size),
        to + first * getElementBytes(factor));
    if (size != width)
      codes = b.shuffle(codes, intLike(b, codes, 0), width, [&](int64_t lane) {
        return lane < size ? lane : width;
      });
    return Values{arith::AddIOp::create(b, sums[0], codes)};
  };
  Value sum = vector::ReductionOp::create(
      b, Kind::ADD,
      foldFloats(b, from, count, width, b.splat(b.getI32Type(), width, 0),
                 quantize)[0]);
  int64_t weight = plan.zeroPoint ? plan.getShift() - *plan.zeroPoint : -1;
  b.store(b.spread(arith::MulIOp::create(b, sum, intLike(b, sum, weight)), 1),
          notes + 4);
  if (largest)
    b.store(
        b.spread(computeFormula(b, largest,
                                [](Formulas v) { return getBlockScale(v[0]); }),
                 1),
        notes);
}

void qexec::stageRow(KernelBuilder &b, const BlockPlan &plan,
                     const InputRange &range, const Address &from,
                     const Address &to) {
  int64_t blockSize = plan.weights.blockSize;
  int64_t factorBytes = plan.microkernel->getFactorBytes();
  b.forEachChunk(
      plan.weights.depth, blockSize, [&](const Index &first, int64_t count) {
        Index block = b.quotient(first, blockSize);
        Address factors = to + block * plan.stagedBlockBytes;
        if (plan.isFloat())
          b.copy(from + first * 4, factors, count * 4);
        else
          quantizeBlock(b, plan, range, from + first * 4, count, factors,
                        to + plan.scalesOffset + block * 8);
        b.fill(factors + count * factorBytes,
               plan.stagedBlockBytes - count * factorBytes, b.getI8Type(), 0);
      });
}
