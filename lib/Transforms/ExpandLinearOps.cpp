//===- ExpandLinearOps.cpp - Ops whose scales are operands ----------------===//

#include "Dialect/DynamicRange.h"
#include "Dialect/Weights.h"
#include "IntegerProducts.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;

static bool isSingle(Value tensor) {
  return llvm::product_of(getDims(tensor)) == 1;
}

/// A cast's scale or zero point, shaped to broadcast to its input.
template <typename OpT>
static Value spread(ImplicitLocOpBuilder &b, OpT op, Value parameter) {
  if (isSingle(parameter))
    return reshape(b, parameter, {});
  ArrayRef<int64_t> dims = getDims(op.getInput());
  int64_t axis = op.getAxis() + (op.getAxis() < 0 ? std::ssize(dims) : 0);
  auto block = static_cast<int64_t>(op.getBlockSize());
  if (block == 0)
    return alongAxis(b, parameter, op.getInput(), axis);
  auto blocks = llvm::map_to_vector(llvm::seq(dims[axis]),
                                    [&](int64_t i) { return i / block; });
  Value indices = createIndexVector(b, b.getLoc(), blocks);
  return build<GatherOp>(b, getElementTypeOrSelf(parameter), parameter, indices,
                         createIndex(b, b.getLoc(), axis));
}

static Value quantize(ImplicitLocOpBuilder &b, Value real, Value scale,
                      Value zeroPoint) {
  Type element = getElementTypeOrSelf(zeroPoint);
  double count = std::ldexp(1, element.getIntOrFloatBitWidth());
  double least = element.isUnsignedInteger() ? 0 : -count / 2;
  if (!element.isInteger(32))
    return quantizeLinearly(real, scale, zeroPoint,
                            {static_cast<int32_t>(least),
                             static_cast<int32_t>(least + count - 1)})
        .evaluate(b, element);
  Formula steps = i32(roundEven(Formula(real) / scale));
  // Limiting before the addition keeps that from wrapping.
  auto limit = [&](double code) {
    return i32(clamp(code - i64(zeroPoint), -0x1p31, 0x1p31 - 1));
  };
  return (clamp(steps, limit(least), limit(least + count - 1)) + zeroPoint)
      .evaluate(b, element);
}

static Values expand(ImplicitLocOpBuilder &b, LinearQuantizeOp op) {
  Value scale = spread(b, op, op.getScale());
  return {quantize(b, op.getInput(), scale, spread(b, op, op.getZeroPoint()))};
}

static Values expand(ImplicitLocOpBuilder &b, LinearDequantizeOp op) {
  Formula steps = Formula(op.getInput()) - spread(b, op, op.getZeroPoint());
  return {(f32(steps) * spread(b, op, op.getScale())).evaluate(b)};
}

static Values expand(ImplicitLocOpBuilder &b, DynamicQuantizeOp op) {
  Value least = reduceAllBut(b, Reduction::Min, op.getInput());
  Value most = reduceAllBut(b, Reduction::Max, op.getInput());
  Value scale = getDynamicScale(least, most).evaluate(b);
  Value zeroPoint =
      getDynamicZeroPoint(least, scale).evaluate(b, b.getIntegerType(8, false));
  return {quantize(b, op.getInput(), scale, zeroPoint), scale, zeroPoint};
}

/// A constant zero point goes into the type, also one for each channel if
/// `channelAxis` allows that.
static Factor getFactor(ImplicitLocOpBuilder &b, Value codes, Value zeroPoint,
                        std::optional<int64_t> channelAxis, Dims onesDims) {
  DenseElementsAttr known;
  if (!matchPattern(zeroPoint, m_Constant(&known)) || known.empty() ||
      !(known.isSplat() || channelAxis))
    return {asQuantized(b, codes, 0), zeroPoint, std::move(onesDims)};
  SmallVector<Quantization> channels;
  for (int32_t each : getStoredValues(known))
    channels.push_back(getByteQuantization(known.getElementType(), 1, each));
  Type type = getQuantizedType(b.getContext(), channels,
                               known.isSplat() ? std::nullopt : channelAxis);
  return {reinterpret(b, codes, type), std::nullopt, std::move(onesDims)};
}

static Values expand(ImplicitLocOpBuilder &b, IntegerConv2DOp op) {
  Dims image(getDims(op.getLhs()));
  Dims filter(getDims(op.getRhs()));
  image[0] = 1;
  if (filter[3] ==
      image[3]) // With one group, all channels read the same inputs.
    filter[0] = 1;
  Factor lhs =
      getFactor(b, op.getLhs(), op.getLhsZeroPoint(), std::nullopt, image);
  Factor rhs = getFactor(b, op.getRhs(), op.getRhsZeroPoint(), 0, filter);
  return {sumProducts(b, lhs, rhs, [&](Value x, Value w) {
    return build<Conv2DOp>(b, b.getI32Type(), x, w, Value(),
                           op.getStridesAttr(), op.getDilationsAttr(),
                           op.getPaddingAttr(), op.getSamePadding(),
                           ArrayAttr(), RescaleAttr());
  })};
}

static Values expand(ImplicitLocOpBuilder &b, IntegerMatMulOp op) {
  int64_t depth = getDims(op.getLhs()).back();
  bool isMatrix = getDims(op.getRhs()).size() == 2;
  Factor lhs =
      getFactor(b, op.getLhs(), op.getLhsZeroPoint(), std::nullopt, {1, depth});
  Factor rhs =
      getFactor(b, makeDense(b, op.getRhs()), op.getRhsZeroPoint(),
                isMatrix ? std::optional(1) : std::nullopt, {depth, 1});
  return {sumProducts(
      b, lhs, rhs, [&](Value x, Value w) { return buildRawMatMul(b, x, w); })};
}

Values qgraph::expandLinearOp(ImplicitLocOpBuilder &b, Operation *op) {
  return TypeSwitch<Operation *, Values>(op)
      .Case<DynamicQuantizeOp, IntegerConv2DOp, IntegerMatMulOp,
            LinearDequantizeOp, LinearQuantizeOp>(
          [&](auto typed) { return expand(b, typed); })
      .Default(Values());
}
