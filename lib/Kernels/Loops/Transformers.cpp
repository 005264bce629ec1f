//===- Transformers.cpp - Block products and attention as loops -----------===//

#include "Dialect/DynamicRange.h"
#include "Dialect/Weights.h"
#include "Generic.h"
#include "Kernels/Transformers/Heads.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using namespace mlir::qexec::loops;

using Formulas = ArrayRef<Formula>;

static Value loadFloat(KernelBuilder &b, const Address &array,
                       const Index &index) {
  return b.loadScalar(array + index * 4, b.getF32Type());
}

static void storeFloat(KernelBuilder &b, Value value, const Address &array,
                       const Index &index) {
  b.store(b.spread(value, 1), array + index * 4);
}

static Value fold(KernelBuilder &b, const Index &begin, const Index &end,
                  TypedAttr initial, function_ref<Value(Index, Value)> body) {
  return b.reduce(begin, end, Value(arith::ConstantOp::create(b, initial)),
                  [&](const Index &index, ValueRange total) {
                    return Values{body(index, total[0])};
                  })[0];
}

namespace {
/// Computes each result apart, from the weights as they lie.
struct BlockMatMulEmitter {
  void emit();
  Value loadByte(const Address &place) {
    return widen(b, b.loadScalar(place, b.getI8Type()), /*isSigned=*/false);
  }
  /// Less its zero point.
  Value loadCode(const Address &weights, const Index &block, const Index &term);
  Value addBlock(Value total, const Address &input, const Address &weights,
                 const Index &block);

  BlockMatMulOp op;
  KernelBuilder &b;
  const KernelBuffers &buffers;
  BlockRows layout{op.getWeights().getType()};
  TypedAttr zero = b.getF32FloatAttr(0);
  /// Of the whole input.
  Value inputScale, inputZeroPoint;
};
} // namespace

Value BlockMatMulEmitter::loadCode(const Address &weights, const Index &block,
                                   const Index &term) {
  int64_t perByte = 8 / layout.bits;
  Value byte =
      loadByte(weights + layout.codesOffset + b.quotient(term, perByte));
  Value shift = arith::IndexCastOp::create(
      b, b.getI32Type(),
      b.materialize(b.remainder(term, perByte) * layout.bits));
  Value zeroPoint = loadByte(weights + layout.zeroPointsOffset + block);
  return computeFormula(b, {byte, shift, zeroPoint}, [&](Formulas v) {
    return ((v[0] >> v[1]) & ((1 << layout.bits) - 1)) - v[2];
  });
}

Value BlockMatMulEmitter::addBlock(Value total, const Address &input,
                                   const Address &weights, const Index &block) {
  Index begin = block * layout.blockSize;
  Index end = b.min(begin + layout.blockSize, layout.depth);
  Value scale = loadFloat(b, weights, block);
  if (op.getQuantize() == InputScales::None)
    return b.reduce(begin, end, total, [&](const Index &term, ValueRange sum) {
      return Values{computeFormula(
          b,
          {sum[0], loadFloat(b, input, term), loadCode(weights, block, term),
           scale},
          [](Formulas v) { return v[0] + v[1] * (f32(v[2]) * v[3]); })};
    })[0];

  bool isWhole = op.getQuantize() == InputScales::Whole;
  Value range = inputScale;
  if (!isWhole)
    range = fold(b, begin, end, zero, [&](const Index &term, Value largest) {
      Value size = computeFormula(b, loadFloat(b, input, term),
                                  [](Formulas v) { return abs(v[0]); });
      return arith::MaximumFOp::create(b, largest, size);
    });
  Value sum = fold(
      b, begin, end, b.getI32IntegerAttr(0),
      [&](const Index &term, Value sofar) {
        Value real = loadFloat(b, input, term);
        Value steps =
            isWhole ? computeFormula(b, {real, range, inputZeroPoint},
                                     [](Formulas v) {
                                       return quantizeLinearly(v[0], v[1], v[2],
                                                               {0, 255}) -
                                              v[2];
                                     })
                    : computeFormula(b, {real, range}, [](Formulas v) {
                        return quantizeInBlock(v[0], v[1]);
                      });
        return multiplyAdd(b, sofar, steps, loadCode(weights, block, term));
      });
  return computeFormula(b, {total, sum, range, scale}, [&](Formulas v) {
    return isWhole ? f32(v[1]) * (v[2] * v[3])
                   : v[0] + f32(v[1]) * (getBlockScale(v[2]) * v[3]);
  });
}

void BlockMatMulEmitter::emit() {
  Address input{buffers.inputs[0], 0};
  if (op.getQuantize() == InputScales::Whole) {
    Value start = arith::ConstantOp::create(b, zero);
    Values ends =
        b.reduce(0, b.get(countElements(op.getInput())), {start, start},
                 [&](const Index &index, ValueRange sofar) {
                   Value real = loadFloat(b, input, index);
                   return Values{arith::MinimumFOp::create(b, sofar[0], real),
                                 arith::MaximumFOp::create(b, sofar[1], real)};
                 });
    inputScale = computeFormula(
        b, ends, [](Formulas v) { return getDynamicScale(v[0], v[1]); });
    inputZeroPoint = computeFormula(b, {ends[0], inputScale}, [](Formulas v) {
      return getDynamicZeroPoint(v[0], v[1]);
    });
  }
  b.loop(b.get(countElements(op, 0, -1)), [&](const Index &row) {
    b.loop(layout.rows, [&](const Index &column) {
      Value result =
          fold(b, 0, layout.blocks, zero, [&](const Index &block, Value total) {
            return addBlock(total, input + row * (4 * layout.depth),
                            {buffers.inputs[1], column * layout.rowBytes},
                            block);
          });
      storeFloat(b, result, {buffers.output, 0}, row * layout.rows + column);
    });
  });
}

Kernel loops::getBlockMatMulKernel(BlockMatMulOp op) {
  return {.inputs = op->getOperands(),
          .emit = [op](KernelBuilder &b, const KernelBuffers &buffers) {
            BlockMatMulEmitter{op, b, buffers}.emit();
          }};
}

/// The scratch holds the partial sums, and then a query's scores.
static void attend(KernelBuilder &b, const Heads &heads,
                   const Heads::Place &query) {
  constexpr int64_t width = AttentionOp::partialSums;
  TypedAttr zero = b.getF32FloatAttr(0);
  Address sums{heads.buffers.scratch, 0};
  Address scores = sums + 4 * width;
  auto lowest = b.getF32FloatAttr(-std::numeric_limits<float>::infinity());
  Value largest =
      fold(b, 0, heads.keys, lowest, [&](const Index &key, Value best) {
        Value dot =
            fold(b, 0, heads.keySize, zero, [&](const Index &term, Value sum) {
              Value own = loadFloat(b, heads.locateQuery(query), term);
              return multiplyAdd(
                  b, sum, own, loadFloat(b, heads.locateKey(query, key), term));
            });
        Value score = heads.finishScores(b.spread(dot, 1), query, key);
        b.store(score, scores + key * 4);
        return computeFormula(b, {best, loadFloat(b, scores, key)},
                              [](Formulas v) { return max(v[0], v[1]); });
      });

  b.fill(sums, width, b.getI32Type(), 0);
  b.loop(heads.keys, [&](const Index &key) {
    Value weight = computeFormula(b, {loadFloat(b, scores, key), largest},
                                  [](Formulas v) { return exp(v[0] - v[1]); });
    storeFloat(b, weight, scores, key);
    Index lane = b.remainder(key, width);
    storeFloat(b, arith::AddFOp::create(b, loadFloat(b, sums, lane), weight),
               sums, lane);
  });
  Value total = heads.getDivisor(b.load(sums, b.getF32Type(), width));
  b.loop(heads.valueSize, [&](const Index &term) {
    Value sum =
        fold(b, 0, heads.keys, zero, [&](const Index &key, Value sofar) {
          Value weight = loadFloat(b, scores, key);
          return multiplyAdd(b, sofar, weight,
                             loadFloat(b, heads.locateValue(query, key), term));
        });
    storeFloat(b, arith::DivFOp::create(b, sum, total),
               heads.locateResult(query), term);
  });
}

Kernel loops::getAttentionKernel(AttentionOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) {
    Heads heads(op, b, buffers);
    b.loop(heads.groups, [&](const Index &group) {
      b.loop(heads.rows, [&](const Index &row) {
        attend(b, heads, heads.find(group, row));
      });
    });
  };
  return {.inputs = op->getOperands(),
          .scratchBytes =
              4 * (AttentionOp::partialSums + HeadShape(op).mostKeys),
          .emit = emit};
}
