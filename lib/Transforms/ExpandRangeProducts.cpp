//===- ExpandRangeProducts.cpp - Quantized Conv2D and MatMul --------------===//

#include "IntegerProducts.h"
#include "RangeCodes.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

/// The weights' zero point goes into their type if it is a constant that a byte
/// holds. Otherwise they are centred on 128, so that they fit signed bytes.
static Factor getWeightFactor(ImplicitLocOpBuilder &b, Value weights,
                              const CodeRange &range, Dims onesDims) {
  constexpr int32_t centre = 128;
  Value zero = i32(range.rawCode(0.0)).evaluate(b);
  if (DenseElementsAttr known = evaluateIfConstant(zero);
      known && llvm::isUInt<8>(known.getValues<int32_t>()[0]))
    return {asQuantized(b, weights, known.getValues<int32_t>()[0]),
            std::nullopt, std::move(onesDims)};
  return {asQuantized(b, weights, centre), (Formula(zero) - centre).evaluate(b),
          std::move(onesDims)};
}

template <typename OpT>
static Values expandProduct(ImplicitLocOpBuilder &b, OpT op, Value input,
                            Dims inputOnes, Value weights, Dims weightOnes,
                            MultiplyFn multiply) {
  auto [lhs, rhs] = getOperandRanges(op);
  Factor left{asQuantized(b, input, 0), i32(lhs.rawCode(0.0)).evaluate(b),
              std::move(inputOnes)};
  Values results{sumProducts(
      b, left, getWeightFactor(b, weights, rhs, std::move(weightOnes)),
      multiply)};
  results.append(getProductRange(b, lhs, rhs));
  return results;
}

Values qgraph::expand(ImplicitLocOpBuilder &b, RangeMatMulOp op) {
  auto [lhs, rhs] = getOperandRanges(op);
  requireNotEmpty(b, lhs, rhs);
  Value rows =
      op.getTransposeLhs() ? transpose(b, op.getLhs(), {1, 0}) : op.getLhs();
  Value weights =
      op.getTransposeRhs() ? transpose(b, op.getRhs(), {1, 0}) : op.getRhs();
  int64_t depth = getDims(weights).front();
  return expandProduct(
      b, op, rows, {1, depth}, weights, {depth, 1},
      [&](Value x, Value w) { return buildRawMatMul(b, x, w); });
}

/// TensorFlow centres this op's windows, so its padding may be negative.
static void centreWindows(WindowAxis &axis, bool samePadding) {
  int64_t excess = (axis.output() - 1) * axis.stride + axis.taps - axis.input;
  axis.before = (samePadding ? excess : excess + 1) / 2;
  axis.after = std::max<int64_t>(0, excess - axis.before);
}

Values qgraph::expand(ImplicitLocOpBuilder &b, RangeConv2DOp op) {
  ArrayRef<int64_t> image = getDims(op.getLhs());
  ArrayRef<int64_t> filter = getDims(op.getRhs());
  if (llvm::is_contained(filter, 0))
    return {};
  Window window = resolveWindow(image, filter.take_front(2),
                                {op.getStrides(), {}, {}, op.getSamePadding()});
  centreWindows(window.y, op.getSamePadding());
  centreWindows(window.x, op.getSamePadding());
  auto padding = b.getDenseI64ArrayAttr(
      {window.y.before, window.y.after, window.x.before, window.x.after});

  auto convolve = [&](Value x, Value w) {
    return build<Conv2DOp>(b, b.getI32Type(), x, w, Value(),
                           op.getStridesAttr(), DenseI64ArrayAttr(), padding,
                           false, ArrayAttr(), RescaleAttr());
  };
  return expandProduct(b, op, op.getLhs(), {1, image[1], image[2], image[3]},
                       transpose(b, op.getRhs(), {3, 0, 1, 2}),
                       {1, filter[0], filter[1], filter[2]}, convolve);
}
