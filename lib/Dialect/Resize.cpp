//===- Resize.cpp - The arithmetic of a resize ----------------------------===//

#include "quant-opt/Dialect/Resize.h"
#include "quant-opt/Dialect/Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::qgraph;

constexpr int fractionBits = 10;
constexpr int64_t unit = 1 << fractionBits;

Bytes qgraph::getResizeTable(ResizeOp op, int64_t axis) {
  int64_t inputs = op.getInput().getType().getDimSize(axis);
  int64_t outputs = op.getType().getDimSize(axis);
  int64_t ends = op.getAlignCorners() && outputs > 1 ? 1 : 0;
  int64_t from = inputs - ends;
  int64_t to = outputs - ends;
  auto inside = [&](auto position) {
    return static_cast<int32_t>(
        std::clamp<int64_t>(static_cast<int64_t>(position), 0, inputs - 1));
  };
  Bytes table;
  for (int64_t output = 0; output < outputs; ++output) {
    if (op.getFixedPoint()) {
      int64_t step = (unit * from + to / 2) / to;
      int64_t at =
          output * step + (op.getHalfPixel() ? step / 2 - unit / 2 : 0);
      appendBytes<int32_t>(table,
                           {inside(at / unit), inside((at + unit - 1) / unit),
                            static_cast<int32_t>(at % unit)});
      continue;
    }
    float shift = op.getHalfPixel() ? 0.5F : 0;
    float step = static_cast<float>(from) / static_cast<float>(to);
    float at = (static_cast<float>(output) + shift) * step - shift;
    int32_t low = inside(std::floor(at));
    appendBytes<int32_t>(
        table, {low, inside(std::ceil(at)),
                std::bit_cast<int32_t>(at - static_cast<float>(low))});
  }
  return table;
}

static Value interpolateInFixedPoint(ImplicitLocOpBuilder &b,
                                     const Quantization &type,
                                     ValueRange corners, Value yWeight,
                                     Value xWeight) {
  auto mix = [&](Value low, Value high, Value weight) {
    Value whole = arith::ShLIOp::create(b, low, intLike(b, low, fractionBits));
    return multiplyAdd(b, whole, arith::SubIOp::create(b, high, low), weight);
  };
  auto wide = llvm::map_to_vector(
      corners, [&](Value corner) { return widen(b, corner, type.isSigned); });
  Value top = mix(wide[0], wide[1], xWeight);
  Value bottom = mix(wide[2], wide[3], xWeight);
  Value sum = top;
  if (type.bits > 8)
    sum = arith::ExtSIOp::create(b, withElement(sum, b.getI64Type()), sum);
  sum = arith::ShLIOp::create(b, sum, intLike(b, sum, fractionBits));
  sum = multiplyAdd(b, sum, arith::SubIOp::create(b, bottom, top), yWeight);
  // The sign bit makes ties go away from zero.
  int64_t signBit = getElementTypeOrSelf(sum).getIntOrFloatBitWidth() - 1;
  sum = arith::AddIOp::create(
      b, sum, arith::ShRSIOp::create(b, sum, intLike(b, sum, signBit)));
  sum = arith::AddIOp::create(b, sum, intLike(b, sum, unit * unit / 2));
  sum = arith::ShRSIOp::create(b, sum,
                               intLike(b, sum, int64_t{2} * fractionBits));
  return arith::TruncIOp::create(b, corners[0].getType(), sum);
}

Value qgraph::interpolate(ImplicitLocOpBuilder &b, ResizeOp op,
                          ValueRange corners, Value yWeight, Value xWeight) {
  std::optional<Quantization> type;
  if (isQuantized(op.getInput()))
    type = getQuantization(op.getType());
  if (type && op.getFixedPoint())
    return interpolateInFixedPoint(b, *type, corners, yWeight, xWeight);

  Type reals = withElement(yWeight, b.getF32Type());
  auto getWeights = [&](Value bits) {
    Value high = arith::BitcastOp::create(b, reals, bits);
    return std::array<Value, 2>{
        arith::SubFOp::create(b, floatLike(b, high, 1), high), high};
  };
  std::array<Value, 2> ys = getWeights(yWeight);
  std::array<Value, 2> xs = getWeights(xWeight);
  Value sum;
  for (size_t corner : {0, 2, 1, 3}) {
    Value term = corners[corner];
    if (type)
      term = arith::SIToFPOp::create(b, reals, widen(b, term, type->isSigned));
    term = arith::MulFOp::create(b, term, ys[corner / 2]);
    term = arith::MulFOp::create(b, term, xs[corner % 2]);
    sum = sum ? arith::AddFOp::create(b, sum, term) : term;
  }
  if (!type)
    return sum;
  // Counted from the least stored value, truncating rounds down.
  int32_t least = type->getStorageRange().min;
  sum = arith::AddFOp::create(b, sum, floatLike(b, sum, 0.5 - least));
  Value steps = arith::FPToSIOp::create(b, yWeight.getType(), sum);
  steps = b.createOrFold<arith::AddIOp>(steps, intLike(b, steps, least));
  return arith::TruncIOp::create(b, corners[0].getType(), steps);
}
