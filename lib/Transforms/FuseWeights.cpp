//===- FuseWeights.cpp - Integer weights and biases -----------------------===//

#include "FuseWeights.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

/// A constant that varies only along the last axis, for each channel.
static std::optional<SmallVector<float>> readChannels(Value tensor,
                                                      int64_t channels) {
  DenseElementsAttr constant = evaluateIfConstant(tensor);
  if (!constant ||
      (constant.size() != 1 &&
       (constant.size() != channels || getDims(tensor).back() != channels)))
    return std::nullopt;
  if (constant.isSplat())
    return SmallVector<float>(channels, constant.getSplatValue<float>());
  return llvm::to_vector(constant.getValues<float>());
}

/// Takes in the only reader of the result, if that is linear in each channel.
static bool extend(ChannelAffine &affine) {
  Value x = affine.result;
  if (!x.hasOneUse() || clampsFiniteValues(x.getDefiningOp()))
    return false;
  Operation *op = *x.user_begin();
  if (!isa<AddOp, MulOp, SubOp>(op) ||
      op->getResult(0).getType() != x.getType())
    return false;
  bool isFirst = op->getOperand(0) == x;
  auto values =
      readChannels(op->getOperand(isFirst ? 1 : 0), std::ssize(affine.factors));
  if (!values)
    return false;

  for (auto [factor, offset, value] :
       llvm::zip_equal(affine.factors, affine.offsets, *values)) {
    double times = isa<SubOp>(op) && !isFirst ? -1 : 1;
    double plus = isa<SubOp>(op) && isFirst ? -value : value;
    if (isa<MulOp>(op))
      times = std::exchange(plus, 0);
    factor *= times;
    offset = offset * times + plus;
  }
  affine.result = op->getResult(0);
  return true;
}

int64_t qgraph::getChannelAxis(WeightedSumOpInterface op) {
  return op.getWeightLayout() == WeightLayout::OHWI
             ? 0
             : std::ssize(getDims(op.getWeights())) - 1;
}

FailureOr<ChannelAffine> qgraph::readChannelAffine(WeightedSumOpInterface op) {
  int64_t channels = getDims(op.getWeights())[getChannelAxis(op)];
  ChannelAffine affine{SmallVector<double>(channels, 1),
                       SmallVector<double>(channels, 0), op->getResult(0)};
  if (op.getBias()) {
    auto bias = readChannels(op.getBias(), channels);
    if (!bias)
      return failure();
    affine.offsets.assign(bias->begin(), bias->end());
  }
  while (extend(affine))
    ;
  return affine;
}

namespace {
/// Quantized weights, as a batch norm changes them.
struct Weights {
  Weights(Value tensor, WeightLayout layout, int64_t outputs)
      : shape{.groupInputs = llvm::product_of(getDims(tensor)) /
                             std::max<int64_t>(outputs, 1),
              .groupOutputs = outputs,
              .layout = layout} {
    for (int64_t channel = 0; channel < shape.outputChannels(); ++channel)
      channels.push_back(getQuantization(tensor.getType(), channel));
    if (DenseElementsAttr constant; matchPattern(tensor, m_Constant(&constant)))
      centred = getCentredValues(constant, getElementTypeOrSelf(tensor));
  }

  template <typename Fn>
  void forEachIndex(int64_t channel, Fn visit) const {

    for (int64_t input = 0; input < shape.groupInputs; ++input)
      visit(shape.weightIndex(channel, /*tap=*/0, input));
  }

  /// `sum(|w - z|)`, or the most that it can be.
  double getMagnitude(int64_t channel) const {
    int64_t total = 0;
    forEachIndex(channel, [&](int64_t i) {
      total +=
          centred.empty() ? channels[channel].getReach() : std::abs(centred[i]);
    });
    return static_cast<double>(total);
  }

  void multiply(int64_t channel, double factor) {
    Quantization &type = channels[channel];
    isChanged = true;
    if (factor != 0)
      type.scale = static_cast<float>(type.scale * std::abs(factor));
    // A scale is positive, so the codes are mirrored within their range.
    if (factor < 0)
      type.zeroPoint = type.range.min + type.range.max - type.zeroPoint;
    if (factor <= 0)
      forEachIndex(channel, [&](int64_t i) {
        centred[i] = static_cast<int16_t>(factor == 0 ? 0 : -centred[i]);
      });
  }

  /// Makes the scale `times` as large, and gives the sum of the weights' errors
  /// in
  /// steps of the old scale.
  double coarsen(int64_t channel, double times) {
    channels[channel].scale =
        static_cast<float>(channels[channel].scale * times);
    isChanged = true;
    double error = 0;
    forEachIndex(channel, [&](int64_t i) {
      double rounded = std::round(centred[i] / times);
      error += std::abs(rounded * times - centred[i]);
      centred[i] = static_cast<int16_t>(rounded);
    });
    return error;
  }

  Value build(FoldBuilder &b, ArrayRef<int64_t> dims, int64_t axis) const {
    Bytes bytes(centred.size());
    for (int64_t channel = 0; channel < std::ssize(channels); ++channel)
      forEachIndex(channel, [&](int64_t i) {
        bytes[i] = static_cast<char>(centred[i] + channels[channel].zeroPoint);
      });
    auto type = RankedTensorType::get(
        dims, getQuantizedType(b.getContext(), channels, axis));
    return ConstantOp::create(b, type, getConstantFromBytes(type, bytes));
  }

  /// The weights as a matrix: all taps count as inputs.
  ConvShape shape;
  SmallVector<Quantization> channels;
  /// Empty if the weights arrive at run time.
  std::vector<int16_t> centred;
  bool isChanged = false;
};
} // namespace

bool qgraph::haveExactSums(WeightedSumOpInterface op, const Quantization &input,
                           Value tensor) {
  int64_t axis = getChannelAxis(op);
  if (getQuantizedAxis(tensor.getType()).value_or(axis) != axis)
    return false;
  Weights weights(tensor, op.getWeightLayout(), getDims(tensor)[axis]);
  return llvm::all_of(llvm::seq(getDims(tensor)[axis]), [&](int64_t channel) {
    return std::isnormal(input.scale * weights.channels[channel].scale) &&
           input.getReach() * weights.getMagnitude(channel) <=
               std::numeric_limits<int32_t>::max();
  });
}

/// Brings one channel of `weights` to `factor`, and appends `offset` to `bias`.
/// Gives a refusal, or else skips.
static Outcome fitChannel(Weights &weights, const Quantization &input,
                          double factor, double offset, float outputScale,
                          SmallVectorImpl<int32_t> &bias) {
  constexpr double limit = std::numeric_limits<int32_t>::max();
  int64_t channel = std::ssize(bias);
  auto getUnit = [&]() -> double {
    return input.scale * weights.channels[channel].scale;
  };
  auto getReach = [&] {
    return input.getReach() * weights.getMagnitude(channel);
  };
  // So small a factor could leave no scale at all.
  bool isSilent =
      std::abs(factor) * getReach() * getUnit() < outputScale / 1024;
  if (factor != 1)
    weights.multiply(channel, isSilent ? 0 : factor);

  // Trained networks have channels whose weights are tiny beside their bias.
  // Larger steps make room for it, at an error that counts with its own.
  double error = 0;
  if (double steps = std::abs(offset) / getUnit();
      !weights.centred.empty() && std::isfinite(steps) && steps > limit / 2 &&
      steps + getReach() > limit) {
    error = input.getReach() * getUnit();
    error *= weights.coarsen(
        channel, std::exp2(std::ceil(std::log2(2 * steps / limit))));
  }

  double steps = std::round(offset / getUnit());
  std::string place = " in channel " + std::to_string(channel);
  if (!std::isnormal(static_cast<float>(getUnit())))
    return Outcome::refused("float32 does not hold the sum's scale" + place);
  if (!(std::abs(steps) + getReach() <= limit) || error > outputScale / 2)
    return Outcome::refused("the sum could overflow int32" + place);
  if (error + std::abs(steps * getUnit() - offset) > outputScale / 2)
    return Outcome::refused(
        "rounding the bias would cost more than half a step" + place);
  bias.push_back(static_cast<int32_t>(steps));
  return Outcome::skipped();
}

Outcome qgraph::buildIntegerWeights(FoldBuilder &b, WeightedSumOpInterface op,
                                    const ChannelAffine &affine,
                                    float outputScale,
                                    SmallVectorImpl<Value> &operands) {
  int64_t axis = getChannelAxis(op);
  if (getQuantizedAxis(operands[1].getType()).value_or(axis) != axis)
    return Outcome::refused("the weights' scales vary along a summed axis");
  Quantization input = getQuantization(operands[0].getType());
  Weights weights(operands[1], op.getWeightLayout(),
                  std::ssize(affine.factors));
  bool isScaled =
      llvm::any_of(affine.factors, [](double factor) { return factor != 1; });
  if (isScaled && weights.centred.empty())
    return Outcome::refused("a factor follows weights that arrive at run time");

  SmallVector<int32_t> bias;
  for (auto [factor, offset] : llvm::zip_equal(affine.factors, affine.offsets))
    if (Outcome outcome =
            fitChannel(weights, input, factor, offset, outputScale, bias);
        outcome.kind == Outcome::Kind::Refused)
      return outcome;

  if (weights.isChanged)
    operands[1] = weights.build(b, getDims(operands[1]), axis);
  operands.resize(2);
  if (llvm::any_of(bias, [](int32_t steps) { return steps != 0; })) {
    DenseIntElementsAttr constant = b.getI32TensorAttr(bias);
    operands.push_back(ConstantOp::create(b, constant.getType(), constant));
  }
  return Outcome::skipped();
}
