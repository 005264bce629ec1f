//===- Requantization.cpp - From sums to stored values --------------------===//

#include "quant-opt/Conversion/Requantization.h"

using namespace mlir;
using namespace mlir::qgraph;

static float getScale(Value tensor) {
  return getQuantization(tensor.getType()).scale;
}

/// `a * b / c`, in the precision that `op` asks for.
static Multiplier getRatio(Operation *op, double a, double b, double c) {
  switch (op->getAttrOfType<RescaleAttr>("rescale").getPrecision()) {
  case RatioPrecision::F64:
    return splitRatio(a * b / c);
  case RatioPrecision::F32Product:
    return splitRatio(static_cast<float>(a * b) / c);
  case RatioPrecision::F32:
    return splitRatio(static_cast<float>(a * b) / static_cast<float>(c));
  }
  llvm_unreachable("unknown precision");
}

static double getCommonAddendScale(Operation *op) {
  return 2.0 *
         std::max(getScale(op->getOperand(0)), getScale(op->getOperand(1)));
}

std::array<Multiplier, 2> qgraph::getAddendMultipliers(Operation *op) {
  double common = getCommonAddendScale(op);
  return {getRatio(op, getScale(op->getOperand(0)), 1, common),
          getRatio(op, getScale(op->getOperand(1)), 1, common)};
}

int64_t qgraph::getMeanCount(MeanOp op) {
  return std::max<int64_t>(1, op.getInput().getType().getNumElements() /
                                  op.getType().getNumElements());
}

static SmallVector<Multiplier> getMultipliers(Operation *op) {
  double input = getScale(op->getOperand(0));
  double output = getScale(op->getResult(0));
  if (isa<WeightedSumOpInterface, MulOp>(op))
    return llvm::map_to_vector(
        getChannelQuantizations(op->getOperand(1).getType()),
        [&](const Quantization &factor) {
          return getRatio(op, input, factor.scale, output);
        });
  if (isa<AddOp, SubOp>(op))
    return {getRatio(op, getCommonAddendScale(op), 1,
                     std::ldexp(output, addFractionBits))};
  Multiplier ratio = getRatio(op, input, 1, output);
  if (auto mean = dyn_cast<MeanOp>(op))
    return {divideMultiplier(ratio, getMeanCount(mean))};
  return {ratio};
}

Requantization qgraph::getRequantization(Operation *op) {
  return {getMultipliers(op), getResultQuantization(op)};
}

Quantization qgraph::getResultQuantization(Operation *op) {
  Type type = op->getResult(0).getType();
  Quantization result = getQuantization(type);
  result.range = getClampedRange(type, op->getAttrOfType<ArrayAttr>("clamp"));
  return result;
}
