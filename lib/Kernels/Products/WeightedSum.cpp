//===- WeightedSum.cpp - Products with known weights ----------------------===//

#include "WeightedSum.h"

#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static DenseElementsAttr getConstant(Value tensor) {
  DenseElementsAttr constant;
  matchPattern(tensor, m_Constant(&constant));
  return constant;
}

Quantization qexec::getStagedType(Operation *op) {
  Value input = op->getOperand(0);
  return isQuantized(input) ? getQuantization(input.getType())
                            : Quantization{.isSigned = true, .bits = 32};
}

Quantization qexec::getStagedType(Operation *op, const Band &band) {
  return band.layouts[0].isFlipped ? flipSign(getStagedType(op))
                                   : getStagedType(op);
}

void qexec::offerFlips(BandKernel &band, Operation *op,
                       const Microkernel &microkernel) {
  band.wantsFlipped = microkernel.flipsSign(getStagedType(op));
  band.canFlip = isQuantized(op->getResult(0));
}

bool qexec::isWeightedSum(Operation *op) {
  auto sum = dyn_cast<WeightedSumOpInterface>(op);
  if (!sum || !getConstant(sum.getWeights()) ||
      (sum.getBias() && !getConstant(sum.getBias())))
    return false;
  // Words are signed. Sizes within a padded image must not overflow; loops
  // refuse a larger one by its scratch.
  Quantization input = getStagedType(op);
  ConvShape shape = sum.getConvShape();
  const auto &[y, x] = shape.window;
  return (input.bits == 8 || input.isSigned) && !shape.window.isCropped() &&
         y.padded() * x.padded() <= maxElements / shape.inputChannels();
}

WeightedSum::WeightedSum(WeightedSumOpInterface op)
    : shape(op.getConvShape()), input(getStagedType(op)),
      bias(shape.outputChannels()), op(op) {
  assert(isWeightedSum(op) && "the weights and the bias must be constant");
  DenseElementsAttr stored = getConstant(op.getWeights());
  if (!isQuantized(op.getInput())) {
    llvm::append_range(floatWeights, stored.getValues<float>());
    return;
  }
  weights = getCentredValues(stored, getElementTypeOrSelf(op.getWeights()));
  if (op.getBias())
    llvm::copy(getConstant(op.getBias()).getValues<int32_t>(), bias.begin());
}

Factors WeightedSum::getFactors() const {
  if (weights.empty())
    return {.inputs = FactorKind::Floats, .hasOpenRows = isBounded(op)};
  auto [least, most] = std::ranges::minmax(weights);
  return {input.bits == 8 ? FactorKind::Bytes : FactorKind::Words,
          {least, most},
          input.isSigned,
          isBounded(op)};
}

int64_t WeightedSum::sumWeights(int64_t channel,
                                function_ref<int(int)> function) const {
  int64_t total = 0;
  for (int64_t tap = 0; tap < shape.window.taps(); ++tap)
    for (int64_t i = 0; i < shape.groupInputs; ++i)
      total += function(weights[shape.weightIndex(channel, tap, i)]);
  return total;
}

int64_t WeightedSum::getLargestGain() const {
  int64_t largest = 0;
  for (int64_t channel : llvm::seq(shape.outputChannels()))
    largest = std::max(largest, sumWeights(channel, [](int weight) {
                         return std::abs(weight);
                       }));
  return largest;
}

// Sums of 32 bits wrap alike in a lane, but those of 64 must not wrap.
bool WeightedSum::fitsLanes() const {
  if (!getSumType(op).isInteger(64))
    return true;
  Quantization any = input;
  any.range = any.getStorageRange();
  return llvm::isInt<32>(any.getReach() * getLargestGain());
}

bool WeightedSum::hasSmallFactors() const {
  return input.bits == 8 && llvm::all_of(weights, [](int16_t weight) {
           return llvm::isInt<10>(weight);
         });
}

bool WeightedSum::hasTwoSpareBits() const {
  return hasSmallFactors() && llvm::isInt<30>(255 * getLargestGain());
}

LogicalResult WeightedSum::verifyValues(const Microkernel &microkernel,
                                        int32_t offset) const {
  if (!fitsLanes())
    return emitPlanError(op) << "its sums may need more than 32 bits";
  if (Factors factors = getFactors(); !factors.suit(microkernel, offset))
    return emitPlanError(op)
           << "'" << microkernel.traits.name << "' cannot take weights from "
           << factors.weights.min << " to " << factors.weights.max
           << " with an offset of " << offset;
  return success();
}

SmallVector<SumRange> WeightedSum::getSumRanges() const {
  // Padding is a zero, even if no stored value is.
  StoredRange stored = input.getStorageRange();
  int64_t least = std::min(stored.min - input.zeroPoint, 0);
  int64_t most = std::max(stored.max - input.zeroPoint, 0);
  SmallVector<SumRange> ranges;
  for (auto [channel, start] : llvm::enumerate(bias)) {
    int64_t up = sumWeights(channel, [](int w) { return std::max(w, 0); });
    int64_t down = sumWeights(channel, [](int w) { return std::min(w, 0); });
    ranges.push_back(
        {start + up * least + down * most, start + up * most + down * least});
  }
  return ranges;
}

FailureOr<Epilogue> WeightedSum::getEpilogue(const Target &target,
                                             bool floatScale) const {
  Epilogue epilogue(cast<WeightedSumOpInterface>(op), target, floatScale);
  if (floatScale && !epilogue.prove(getSumRanges()))
    return emitUnprovedError(op);
  return epilogue;
}

LogicalResult qexec::verifyTile(Operation *op, const Microkernel &microkernel,
                                Tile tile, int64_t pixels, int64_t channels,
                                int64_t moreVectors) {
  const Target &target = microkernel.target;
  int64_t vectors = llvm::divideCeilSigned(channels, target.lanes);
  if (failed(verifyPlanRange(op, "pixels", tile.pixels, 1, pixels)) ||
      failed(verifyPlanRange(op, "vectors", tile.vectors, 1, vectors)))
    return failure();
  if (!microkernel.fits({tile.pixels, tile.vectors + moreVectors}))
    return emitPlanError(op)
           << "a tile of " << tile.pixels << " pixels by " << tile.vectors
           << " vectors does not fit '" << microkernel.traits.name
           << "' in the " << target.registers << " registers of "
           << target.name;
  return success();
}

namespace {
/// Holds what plans need to know of the weights, which are read only once.
struct WeightedSumPlanner {
  TimedPlan operator()(PlanLimits limits) const;

  MLIRContext *context;
  const Target &target;
  ConvShape shape;
  Factors factors;
  /// One that is exact for these weights.
  std::optional<Scheme> scheme;
  bool floatScale;
};
} // namespace

TimedPlan WeightedSumPlanner::operator()(PlanLimits limits) const {
  if (DepthwisePlan::takes(shape)) {
    DepthwisePlan plan = planDepthwise(shape, factors, target, limits);
    return {DepthwisePlanAttr::get(context, plan.microkernel->traits.name,
                                   plan.tile.pixels, plan.tile.vectors,
                                   plan.phases, plan.stripPixels,
                                   plan.stripChannels, floatScale),
            static_cast<double>(shape.batch) * getCycles(plan, limits)};
  }
  ConvPlan plan = planConvolution(shape, factors, target, limits);
  bool wholeRows = limits.stageRows != 0;
  if (std::optional<BilinearPlan> fewer =
          scheme ? planBilinear(*scheme, plan, factors, limits)
                 : std::nullopt) {
    const ConvPlan &band = fewer->band;
    StringRef name = band.microkernel->traits.name;
    auto [pixels, vectors] = band.tile;
    double cycles = static_cast<double>(band.shape.batch) * getCycles(*fewer);
    if (scheme == Scheme::Winograd)
      return {WinogradPlanAttr::get(context, name, pixels, vectors,
                                    band.bandRows, floatScale),
              cycles};
    return {StrassenPlanAttr::get(context, name, pixels, vectors, band.bandRows,
                                  wholeRows, floatScale),
            cycles};
  }
  return {ConvPlanAttr::get(context, plan.microkernel->traits.name,
                            plan.tile.pixels, plan.tile.vectors, plan.bandRows,
                            plan.weightsOuter, plan.narrowWeights,
                            plan.weightOffset, wholeRows, floatScale,
                            plan.unroll, plan.nibbleWeights),
          static_cast<double>(plan.shape.batch) * getCycles(plan, factors)};
}

static std::optional<Scheme> findScheme(const WeightedSum &sum) {
  // Transformed weights would take 16 bits.
  if (Factors factors = sum.getFactors();
      factors.hasOpenRows || factors.haveNibbleWeights())
    return std::nullopt;
  if (BilinearPlan::takes(Scheme::Winograd, sum.shape) && sum.hasTwoSpareBits())
    return Scheme::Winograd;
  if (BilinearPlan::takes(Scheme::Strassen, sum.shape) && sum.hasSmallFactors())
    return Scheme::Strassen;
  return std::nullopt;
}

PlanFn qexec::planWeightedSum(Operation *op, const Target &target,
                              bool mayScaleInFloats) {
  if (!isWeightedSum(op))
    return {};
  auto typed = cast<WeightedSumOpInterface>(op);
  WeightedSum sum(typed);
  if (!sum.fitsLanes())
    return {};
  // After more terms than these the epilogue is too short to repay its proof.
  constexpr int64_t mostTerms = 1024;
  bool floatScale =
      mayScaleInFloats && takesFloatScale(op, target) &&
      sum.shape.window.taps() * sum.shape.groupInputs <= mostTerms &&
      Epilogue(typed, target, /*floatScale=*/true).prove(sum.getSumRanges());
  return WeightedSumPlanner{op->getContext(), target,          sum.shape,
                            sum.getFactors(), findScheme(sum), floatScale};
}
