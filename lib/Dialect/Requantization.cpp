//===- Requantization.cpp - From sums to stored values --------------------===//

#include "quant-opt/Dialect/Requantization.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

static float getScale(Value tensor) {
  return getQuantization(tensor.getType()).scale;
}

/// `a * b / c`, in the precision that `op` asks for.
static double getRatioFor(Operation *op, double a, double b, double c) {
  return getRatio(op->getAttrOfType<RescaleAttr>("rescale").getPrecision(), a,
                  b, c);
}

static double getCommonAddendScale(Operation *op) {
  return 2.0 *
         std::max(getScale(op->getOperand(0)), getScale(op->getOperand(1)));
}

std::array<Multiplier, 2> qgraph::getAddendMultipliers(Operation *op) {
  double common = getCommonAddendScale(op);
  return {splitRatio(getRatioFor(op, getScale(op->getOperand(0)), 1, common)),
          splitRatio(getRatioFor(op, getScale(op->getOperand(1)), 1, common))};
}

int qgraph::getAddFractionBits(Operation *op) {
  return llvm::any_of(op->getOperands(), isQuantizedTo16Bits) ? 15 : 20;
}

std::array<int32_t, 2> Requantization::getWords(int64_t channel) const {
  if (method == RescaleMethod::Double)
    return std::bit_cast<std::array<int32_t, 2>>(getRatio(channel));
  if (method == RescaleMethod::Float)
    return {std::bit_cast<int32_t>(static_cast<float>(getRatio(channel))), 0};
  return {getMultiplier(channel).mantissa, getMultiplier(channel).exponent};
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
          return getRatioFor(op, input, factor.scale, output);
        });
  if (isa<AddOp, SubOp>(op))
    return {getRatioFor(op, getCommonAddendScale(op), 1,
                        std::ldexp(output, getAddFractionBits(op)))};
  if (auto mean = dyn_cast<MeanOp>(op); mean && rescalesInFloat(op))
    output *= static_cast<double>(getMeanCount(mean));
  return {getRatioFor(op, input, 1, output)};
}

Requantization qgraph::getRequantization(Operation *op) {
  Requantization result{
      .output = getResultQuantization(op),
      .method = op->getAttrOfType<RescaleAttr>("rescale").getMethod()};
  if (result.method != RescaleMethod::TwoStep) {
    // An infinite ratio would make NaN of a zero sum.
    for (double ratio : getRatios(op))
      result.ratios.push_back(
          std::fmin(ratio, std::numeric_limits<float>::max()));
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
