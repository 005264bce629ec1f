//===- Requantization.cpp - From sums to stored values --------------------===//

#include "quant-opt/Conversion/Requantization.h"

using namespace mlir;
using namespace mlir::qgraph;

static float getScale(Value tensor) {
  return getQuantization(tensor.getType()).scale;
}

/// `a * b / c`, in the precision that `op` asks for.
static double getRatio(Operation *op, double a, double b, double c) {
  switch (op->getAttrOfType<RescaleAttr>("rescale").getPrecision()) {
  case RatioPrecision::F64:
    return a * b / c;
  case RatioPrecision::F32Product:
    return static_cast<float>(a * b) / c;
  case RatioPrecision::F32:
    return static_cast<float>(a * b) / static_cast<float>(c);
  }
  llvm_unreachable("unknown precision");
}

static double getCommonAddendScale(Operation *op) {
  return 2.0 *
         std::max(getScale(op->getOperand(0)), getScale(op->getOperand(1)));
}

std::array<Multiplier, 2> qgraph::getAddendMultipliers(Operation *op) {
  double common = getCommonAddendScale(op);
  return {splitRatio(getRatio(op, getScale(op->getOperand(0)), 1, common)),
          splitRatio(getRatio(op, getScale(op->getOperand(1)), 1, common))};
}

int64_t qgraph::getMeanCount(MeanOp op) {
  return std::max<int64_t>(1, op.getNumTerms());
}

static bool rescalesInFloat(Operation *op) {
  return op->getAttrOfType<RescaleAttr>("rescale").getMethod() ==
         RescaleMethod::Float;
}

static SmallVector<double> getRatios(Operation *op) {
  double input = getScale(op->getOperand(0));
  double output = getScale(op->getResult(0));
  if (isa<WeightedSumOpInterface, BatchMatMulOp, MulOp>(op))
    return llvm::map_to_vector(
        getChannelQuantizations(op->getOperand(1).getType()),
        [&](const Quantization &factor) {
          return getRatio(op, input, factor.scale, output);
        });
  if (isa<AddOp, SubOp>(op))
    return {getRatio(op, getCommonAddendScale(op), 1,
                     std::ldexp(output, addFractionBits))};
  if (auto mean = dyn_cast<MeanOp>(op); mean && rescalesInFloat(op))
    output *= static_cast<double>(getMeanCount(mean));
  return {getRatio(op, input, 1, output)};
}

Requantization qgraph::getRequantization(Operation *op) {
  Requantization result{.output = getResultQuantization(op)};
  if (rescalesInFloat(op)) {
    // An infinite ratio would make NaN of a zero sum.
    for (double ratio : getRatios(op))
      result.ratios.push_back(static_cast<float>(
          std::fmin(ratio, std::numeric_limits<float>::max())));
    return result;
  }
  result.multipliers = llvm::map_to_vector(getRatios(op), splitRatio);
  if (auto mean = dyn_cast<MeanOp>(op))
    result.multipliers = {
        divideMultiplier(result.multipliers[0], getMeanCount(mean))};
  return result;
}

Quantization qgraph::getResultQuantization(Operation *op) {
  Type type = op->getResult(0).getType();
  Quantization result = getQuantization(type);
  result.range = getClampedRange(type, op->getAttrOfType<ArrayAttr>("clamp"));
  return result;
}
