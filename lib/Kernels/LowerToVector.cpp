//===- LowerToVector.cpp - Choose a kernel for each op --------------------===//

#include "Kernels.h"
#include "quant-opt/Conversion/Elements.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Conversion/Arithmetic.h"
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

/// Whether a padded image is small enough that sizes within it cannot overflow.
/// Loops refuse the others by their scratch size.
static bool isStageable(const ConvShape &shape) {
  const auto &[y, x] = shape.window;
  return !shape.window.isCropped() &&
         y.padded() * x.padded() <= maxElements / shape.inputChannels();
}

/// Lanes multiply signed words, and sum in 32 bits.
static bool fitsLanes(const WeightedSum &sum, Operation *op) {
  if (sum.input.bits == 16 && !sum.input.isSigned)
    return false;
  Quantization any = sum.input;
  any.range = any.getStorageRange();
  return !getSumType(op).isInteger(64) ||
         llvm::isInt<32>(any.getReach() * sum.getLargestGain());
}

static std::optional<Layer> getWeightedSumLayer(WeightedSumOpInterface op,
                                                const Target &target,
                                                int64_t maxScratch) {
  std::optional<WeightedSum> sum = WeightedSum::read(op);
  if (!sum)
    return getProductLayer(op, target);
  if (!isStageable(sum->shape) || !fitsLanes(*sum, op))
    return std::nullopt;
  if (isDepthwise(sum->shape) && isQuantized(op.getInput()))
    return getDepthwiseLayer(op.getInput(), *sum, target);
  return getConvolutionLayer(op.getInput(), *sum, target, maxScratch);
}

static std::optional<Layer> getVectorLayer(Operation *op, const Target &target,
                                           int64_t maxScratch) {
  if (llvm::any_of(op->getOperandTypes(),
                   [](Type type) { return getTensorBytes(type) == 0; }))
    return std::nullopt;
  if (isa<AveragePoolOp, MeanOp>(op) && isQuantizedTo16Bits(op->getResult(0)))
    return std::nullopt;
  if (isComputedByElement(op))
    return getMapLayer(op, target);
  if (isa<AveragePoolOp, MaxPoolOp, MeanOp>(op) &&
      !isPerTensor8Bit(getElementTypeOrSelf(op->getOperand(0))))
    return std::nullopt;
  auto on = [&](auto generate) {
    return [&target, generate](auto typed) { return generate(typed, target); };
  };
  return TypeSwitch<Operation *, std::optional<Layer>>(op)
      .Case([&](WeightedSumOpInterface sum) {
        return getWeightedSumLayer(sum, target, maxScratch);
      })
      .Case<AddOp, SubOp, MulOp, RequantizeOp>(on(getElementwiseLayer))
      .Case<BatchMatMulOp>(on(getProductLayer))
      .Case<TransposeOp>(on(getTransposeLayer))
      .Case<ReduceOp>(on(getReduceLayer))
      .Case<LookupOp>(on(getLookupLayer))
      .Case<MaxPoolOp>(on(getMaxPoolLayer))
      .Case<AveragePoolOp>(on(getAveragePoolLayer))
      .Case<MeanOp>(on(getMeanLayer))
      .Case<ResizeOp>(on(getResizeLayer))
      .Case<StridedSliceOp>(on(getStridedSliceLayer))
      .Case<ArgReduceOp>(on(getArgReduceLayer))
      .Case<PadOp>(on(getPadLayer))
      .Default(std::nullopt);
}

/// Each part should take several times as long as it does to hand it out.
static int64_t countWorthwhileParts(Operation *op, const Target &target,
                                    int64_t cyclesPerPart) {
  int64_t bytes = 0;
  for (Type type : op->getResultTypes())
    bytes += getTensorBytes(type);
  for (Type type : op->getOperandTypes())
    bytes += getTensorBytes(type);
  int64_t productsPerCycle = target.lanes * (target.dotBytes.empty() ? 2 : 8);
  int64_t cycles =
      countMultiplyAdds(op) / productsPerCycle + bytes / target.lanes;
  return std::max<int64_t>(1, cycles / std::max<int64_t>(1, cyclesPerPart));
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
    auto getLayer = [&](Operation *op, int64_t room) {
      int64_t parts = countWorthwhileParts(op, target, cyclesPerPart);
      // A layer that is worth dividing leaves room for a second part.
      int64_t share =
          parts > 1 ? room / 2 / bufferAlignment * bufferAlignment : room;
      std::optional<Layer> layer = getVectorLayer(op, target, share);
      if (!layer)
        return getLoopsLayer(op);
      layer->maxParts = std::min(layer->maxParts, parts);
      if (layer->kernel.empty())
        layer->kernel = op->getName().stripDialect();
      layer->kernel += "_" + target.name.str();
      return std::move(*layer);
    };
    if (failed(lowerGraphs(getOperation(), getLayer, spareWorkspace)))
      signalPassFailure();
  }
};
} // namespace
