//===- LowerToVector.cpp - Choose a kernel for each op --------------------===//

#include "Kernels.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Kernels/Machine.h"
#include "quant-opt/Kernels/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_LOWERTOVECTORPASS
#include "quant-opt/Kernels/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

/// Nothing if the weights or the bias arrive at run time.
static std::optional<WeightedSum> readWeightedSum(WeightedSumOpInterface op) {
  DenseIntElementsAttr weights;
  DenseIntElementsAttr bias;
  if (!matchPattern(op.getWeights(), m_Constant(&weights)) ||
      (op.getBias() && !matchPattern(op.getBias(), m_Constant(&bias))))
    return std::nullopt;

  WeightedSum sum{op.getConvShape(), getQuantization(op.getInput().getType()),
                  op.getRescaleAttr() ? getRequantization(op)
                                      : Requantization{{Multiplier()}},
                  /*isRaw=*/!op.getRescaleAttr()};
  int64_t channels = sum.shape.outputChannels();
  sum.bias.resize(channels);
  if (bias)
    llvm::copy(bias.getValues<int32_t>(), sum.bias.begin());

  Bytes stored = getConstantBytes(weights);
  sum.weights.resize(stored.size());
  for (int64_t channel = 0; channel < channels; ++channel) {
    Quantization type = getQuantization(op.getWeights().getType(), channel);
    for (int64_t tap = 0; tap < sum.shape.window.taps(); ++tap) {
      for (int64_t input = 0; input < sum.shape.groupInputs; ++input) {
        int64_t i = sum.shape.weightIndex(channel, tap, input);
        int value = type.isSigned ? static_cast<int8_t>(stored[i])
                                  : static_cast<uint8_t>(stored[i]);
        sum.weights[i] = static_cast<int16_t>(value - type.zeroPoint);
      }
    }
  }
  return sum;
}

/// Whether a padded image is small enough that sizes within it cannot overflow.
/// Loops refuse the others by their scratch size.
static bool isStageable(const ConvShape &shape) {
  const auto &[y, x] = shape.window;
  return !shape.window.isCropped() &&
         y.padded() * x.padded() <= maxElements / shape.inputChannels();
}

static std::optional<Layer> getWeightedSumLayer(WeightedSumOpInterface op,
                                                const Target &target) {
  std::optional<WeightedSum> sum = readWeightedSum(op);
  if (!sum || !isStageable(sum->shape))
    return std::nullopt;
  if (isDepthwise(sum->shape) && !sum->isRaw)
    return getDepthwiseLayer(op.getInput(), *sum, target);
  return getConvolutionLayer(op.getInput(), *sum, target);
}

static std::optional<Layer> getVectorLayer(Operation *op,
                                           const Target &target) {
  if (llvm::any_of(op->getOperandTypes(),
                   [](Type type) { return getTensorBytes(type) == 0; }) ||
      !(isa<QuantizeOp, MapOp, CompareOp, ReduceOp>(op) ||
        isQuantized(op->getOperand(0))))
    return std::nullopt;
  auto on = [&](auto generate) {
    return [&target, generate](auto typed) { return generate(typed, target); };
  };
  return TypeSwitch<Operation *, std::optional<Layer>>(op)
      .Case<WeightedSumOpInterface>(on(getWeightedSumLayer))
      .Case<AddOp, SubOp, MulOp, RequantizeOp>(on(getElementwiseLayer))
      .Case<QuantizeOp, DequantizeOp>(on(getCastLayer))
      .Case<MapOp, CompareOp>(on(getMapLayer))
      .Case<ReduceOp>(on(getReduceLayer))
      .Case<LookupOp>(on(getLookupLayer))
      .Case<MaxPoolOp>(on(getMaxPoolLayer))
      .Case<AveragePoolOp>(on(getAveragePoolLayer))
      .Case<MeanOp>(on(getMeanLayer))
      .Case<PadOp>(on(getPadLayer))
      .Default(std::nullopt);
}

namespace {
struct LowerToVector : qgraph::impl::LowerToVectorPassBase<LowerToVector> {
  using Base::Base;

  void runOnOperation() override {
    auto machine = createTargetMachine(triple, cpu, features);
    if (!machine) {
      emitError(getOperation().getLoc(), toString(machine.takeError()));
      return signalPassFailure();
    }
    const Target &target = selectTarget(*(*machine)->getMCSubtargetInfo());
    auto getLayer = [&](Operation *op) {
      std::optional<Layer> layer = getVectorLayer(op, target);
      if (!layer)
        return getLoopsLayer(op);
      layer->kernel = (op->getName().stripDialect() + "_" + target.name).str();
      return std::move(*layer);
    };
    if (failed(lowerGraphs(getOperation(), getLayer)))
      signalPassFailure();
  }
};
} // namespace
