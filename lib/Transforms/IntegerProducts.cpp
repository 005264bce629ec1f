//===- IntegerProducts.cpp - Zero points that arrive late -----------------===//

#include "IntegerProducts.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

static Value createOnes(ImplicitLocOpBuilder &b, ArrayRef<int64_t> dims) {
  auto type = RankedTensorType::get(dims, b.getIntegerType(8, false));
  Value ones =
      ConstantOp::create(b, type, DenseElementsAttr::get(type, uint8_t{1}));
  return asQuantized(b, ones, 0);
}

static Value createInts(ImplicitLocOpBuilder &b, ArrayRef<int64_t> dims,
                        ArrayRef<uint32_t> values) {
  auto type = RankedTensorType::get(dims, b.getI32Type());
  return ConstantOp::create(b, type, DenseElementsAttr::get(type, values));
}

/// The taps of an output that lie inside the input.
static Dims getTapsInside(const WindowAxis &axis, int64_t output) {
  return llvm::filter_to_vector<4>(llvm::seq(axis.taps), [&](int64_t tap) {
    int64_t position = output * axis.stride - axis.before + tap * axis.dilation;
    return position >= 0 && position < axis.input;
  });
}

/// For each output pixel and channel, the sum of `perTap` over the taps inside
/// the image. All but a few rows are alike, so those are stored once.
static Value sumTapsInside(ImplicitLocOpBuilder &b, const Window &window,
                           ArrayRef<uint32_t> perTap) {
  int64_t channels = std::ssize(perTap) / window.taps();
  int64_t width = window.x.isPadded() ? window.x.output() : 1;
  std::vector<uint32_t> table;
  Dims rowInTable;
  int64_t distinctRows = 0;
  for (int64_t y = 0; y < window.y.output(); ++y) {
    Dims rows = getTapsInside(window.y, y);
    bool isNew = y == 0 || getTapsInside(window.y, y - 1) != rows;
    for (int64_t x = 0; isNew && x < width; ++x) {
      table.resize(table.size() + channels);
      for (int64_t column : getTapsInside(window.x, x))
        for (int64_t row : rows)
          for (int64_t c = 0; c < channels; ++c)
            table[table.size() - channels + c] +=
                perTap[(row * window.x.taps + column) * channels + c];
    }
    distinctRows += isNew ? 1 : 0;
    rowInTable.push_back(distinctRows - 1);
  }

  if (distinctRows == 1 && width == 1)
    return createInts(b, channels, table);
  Value rows = createInts(b, {distinctRows, width, channels}, table);
  if (distinctRows == 1)
    return rows;
  Value indices = createIndexVector(b, b.getLoc(), rowInTable);
  return build<GatherOp>(b, b.getI32Type(), rows, indices,
                         createIndex(b, b.getLoc(), 0));
}

/// `sums` are products of ones with weights. Works them out if those are known.
static Value foldSumsOfWeights(ImplicitLocOpBuilder &b, Value sums) {
  auto op = sums.getDefiningOp<WeightedSumOpInterface>();
  DenseElementsAttr constant;
  if (!op || !matchPattern(op.getWeights(), m_Constant(&constant)) ||
      constant.empty())
    return sums;
  std::vector<int16_t> weights =
      getCentredValues(constant, getElementTypeOrSelf(op.getWeights()));
  ConvShape shape = op.getConvShape();
  // Unsigned, as the sums wrap.
  std::vector<uint32_t> perTap;
  for (int64_t tap = 0; tap < shape.window.taps(); ++tap) {
    for (int64_t channel = 0; channel < shape.outputChannels(); ++channel) {
      uint32_t &total = perTap.emplace_back();
      for (int64_t input = 0; input < shape.groupInputs; ++input)
        total += weights[shape.weightIndex(channel, tap, input)];
    }
  }
  return sumTapsInside(b, shape.window, perTap);
}

Value qgraph::sumProducts(ImplicitLocOpBuilder &b, const Factor &lhs,
                          const Factor &rhs, MultiplyFn multiply) {
  auto multiplyCentred = [&](Value weights) {
    Formula sums = multiply(lhs.codes, weights);
    if (!lhs.offset)
      return sums;
    return sums -
           *lhs.offset * foldSumsOfWeights(
                             b, multiply(createOnes(b, lhs.onesDims), weights));
  };
  Formula sums = multiplyCentred(rhs.codes);
  if (rhs.offset)
    sums = sums - (*rhs.offset * multiplyCentred(createOnes(b, rhs.onesDims)))
                      .evaluate(b);
  return sums.evaluate(b);
}

Value qgraph::buildRawMatMul(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  if (getDims(rhs).size() != 2)
    return build<BatchMatMulOp>(b, b.getI32Type(), lhs, rhs, ArrayAttr(),
                                RescaleAttr());
  return build<MatMulOp>(b, b.getI32Type(), lhs, rhs, Value(), false,
                         ArrayAttr(), RescaleAttr());
}
