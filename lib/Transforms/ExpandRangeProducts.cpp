//===- ExpandRangeProducts.cpp - Run-time zero points in sums -------------===//
//
// The kernels need their zero points at compile time. With `v = w - 128`, which
// fits a signed byte, and sums over the taps inside the input,
//
//   sum((x - zx) * (w - zw)) = sum(x * v) - zx * sum(v)
//                              - (zw - 128) * (sum(x) - zx * taps)
//
// so the true zero points appear only in corrections, where they may have any
// value.
//
//===----------------------------------------------------------------------===//

#include "RangeCodes.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;

constexpr int64_t weightCentre = 128;

namespace {
struct Sums {
  Value products, inputs, weights;
  Formula taps;
};
} // namespace

static Values correct(ImplicitLocOpBuilder &b, const Sums &sums,
                      const CodeRange &lhs, const CodeRange &rhs) {
  Formula inputZero = i32(lhs.rawCode(0.0)).evaluate(b);
  Formula weightZero = (i32(rhs.rawCode(0.0)) - weightCentre).evaluate(b);
  Formula perPixel =
      (weightZero * (sums.inputs - inputZero * sums.taps)).evaluate(b);
  Values results{
      (sums.products - inputZero * sums.weights - perPixel).evaluate(b)};
  results.append(getProductRange(b, lhs, rhs));
  return results;
}

static Value createOnes(ImplicitLocOpBuilder &b, ArrayRef<int64_t> dims) {
  auto type = RankedTensorType::get(dims, b.getIntegerType(8, false));
  Value ones =
      ConstantOp::create(b, type, DenseElementsAttr::get(type, uint8_t{1}));
  return asQuantized(b, ones, 0);
}

static Value createInts(ImplicitLocOpBuilder &b, ArrayRef<int64_t> dims,
                        ArrayRef<int32_t> values) {
  auto type = RankedTensorType::get(dims, b.getI32Type());
  return ConstantOp::create(b, type, DenseElementsAttr::get(type, values));
}

static Value transpose(ImplicitLocOpBuilder &b, Value tensor,
                       ArrayRef<int64_t> order) {
  return build<TransposeOp>(b, getElementTypeOrSelf(tensor), tensor, order);
}

/// `sum(v)` over the second-last axis of constant weights.
static std::optional<std::vector<int32_t>> sumOverInputs(Value weights) {
  DenseElementsAttr constant;
  if (!matchPattern(weights, m_Constant(&constant)))
    return std::nullopt;
  ArrayRef<int64_t> dims = getDims(weights);
  int64_t outputs = dims.back();
  int64_t inputs = dims.drop_back().back();
  std::vector<int32_t> sums(llvm::product_of(dims.drop_back(2)) * outputs);
  for (auto [i, weight] : llvm::enumerate(constant.getValues<uint8_t>()))
    sums[i / (inputs * outputs) * outputs + i % outputs] +=
        weight - weightCentre;
  return sums;
}

Values qgraph::expand(ImplicitLocOpBuilder &b, RangeMatMulOp op) {
  auto [lhs, rhs] = getOperandRanges(op);
  requireNotEmpty(b, lhs, rhs);
  Value rows =
      op.getTransposeLhs() ? transpose(b, op.getLhs(), {1, 0}) : op.getLhs();
  Value weights = op.getRhs();
  if (op.getTransposeRhs()) {
    auto type = cast<RankedTensorType>(weights.getType());
    weights = b.createOrFold<TransposeOp>(
        type.clone({type.getDimSize(1), type.getDimSize(0)}), weights,
        Dims{1, 0});
  }
  int64_t depth = getDims(weights).front();
  auto multiply = [&](Value x, Value w) {
    return build<MatMulOp>(b, b.getI32Type(), x, w, Value(), false, ArrayAttr(),
                           RescaleAttr());
  };
  Value x = asQuantized(b, rows, 0);
  Value v = asQuantized(b, weights, weightCentre);
  std::optional<std::vector<int32_t>> known = sumOverInputs(weights);
  return correct(b,
                 {multiply(x, v), multiply(x, createOnes(b, {depth, 1})),
                  known ? createInts(b, std::ssize(*known), *known)
                        : multiply(createOnes(b, {1, depth}), v),
                  static_cast<double>(depth)},
                 lhs, rhs);
}

/// TensorFlow centres this op's windows, so its padding may be negative.
static void centreWindows(WindowAxis &axis, bool samePadding) {
  int64_t excess = (axis.output() - 1) * axis.stride + axis.taps - axis.input;
  axis.before = (samePadding ? excess : excess + 1) / 2;
  axis.after = std::max<int64_t>(0, excess - axis.before);
}

/// The taps `[first, second)` of an output that lie inside the input.
static std::pair<int64_t, int64_t> getTapsInside(const WindowAxis &axis,
                                                 int64_t output) {
  int64_t start = output * axis.stride - axis.before;
  return {std::max<int64_t>(0, -start),
          std::min(axis.taps, axis.input - start)};
}

/// For each output pixel and channel, the sum of `perTap` over the taps inside
/// the image. All but a few rows are alike, so those are stored once.
static Value sumTapsInside(ImplicitLocOpBuilder &b, const Window &window,
                           ArrayRef<int32_t> perTap) {
  int64_t channels = std::ssize(perTap) / window.taps();
  int64_t width = window.isPadded() ? window.x.output() : 1;
  std::vector<int32_t> table;
  Dims rowInTable;
  int64_t distinctRows = 0;
  for (int64_t y = 0; y < window.y.output(); ++y) {
    auto [top, bottom] = getTapsInside(window.y, y);
    bool isNew =
        y == 0 || getTapsInside(window.y, y - 1) != std::pair(top, bottom);
    for (int64_t x = 0; isNew && x < width; ++x) {
      auto [left, right] = getTapsInside(window.x, x);
      table.resize(table.size() + channels);
      for (int64_t row = top; row < bottom; ++row)
        for (int64_t column = left; column < right; ++column)
          for (int64_t c = 0; c < channels; ++c)
            table[table.size() - channels + c] +=
                perTap[(row * window.x.taps + column) * channels + c];
    }
    distinctRows += isNew ? 1 : 0;
    rowInTable.push_back(distinctRows - 1);
  }
  Value rows = createInts(b, {distinctRows, width, channels}, table);
  if (distinctRows == 1)
    return rows;
  Value indices = createIndexVector(b, b.getLoc(), rowInTable);
  return build<GatherOp>(b, b.getI32Type(), rows, indices,
                         createIndex(b, b.getLoc(), 0));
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
  Value x = asQuantized(b, op.getLhs(), 0);
  Value v =
      asQuantized(b, transpose(b, op.getRhs(), {3, 0, 1, 2}), weightCentre);
  std::optional<std::vector<int32_t>> known = sumOverInputs(op.getRhs());
  auto [lhs, rhs] = getOperandRanges(op);
  return correct(
      b,
      {convolve(x, v),
       convolve(x, createOnes(b, {1, filter[0], filter[1], filter[2]})),
       known ? sumTapsInside(b, window, *known)
             : convolve(createOnes(b, {1, image[1], image[2], image[3]}), v),
       sumTapsInside(b, window,
                     std::vector<int32_t>(window.taps(), filter[2]))},
      lhs, rhs);
}
