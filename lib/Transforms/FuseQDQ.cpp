//===- FuseQDQ.cpp - Float ops between casts as integer ops ---------------===//

#include "FuseWeights.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_FUSEQDQPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

/// Replaces each quantized operand in `operands` by what it was dequantized
/// from. Gives a refusal, or else skips.
static Outcome findStoredOperands(QuantizableOpInterface op,
                                  MutableArrayRef<Value> operands) {
  bool hasWeights = isa<WeightedSumOpInterface>(*op);
  auto reach = static_cast<double>(op.getNumTerms());
  for (auto [i, operand] : llvm::enumerate(op.getQuantizedOperands())) {
    auto dequantize = operand.getDefiningOp<DequantizeOp>();
    if (!dequantize || isQuantizedTo16Bits(dequantize.getInput()))
      return Outcome::refused(
          "operand " + Twine(i) +
          " is not dequantized from 8 bits by a constant scale");
    Type type = dequantize.getInput().getType();
    if (getQuantizedAxis(type) && (!hasWeights || i != 1))
      return Outcome::refused("operand " + Twine(i) +
                              " has more than one scale");
    operands[i] = dequantize.getInput();
    reach *= getQuantization(type).getReach();
  }
  // Weights give a closer bound of their own.
  if (!hasWeights && reach > std::numeric_limits<int32_t>::max())
    return Outcome::refused("the sum could overflow int32");
  return Outcome::skipped();
}

// quantize(op(dequantize(x)...)) -> op(x...) rescale <float, f32>
static Outcome fuse(QuantizableOpInterface op, FoldBuilder &b) {
  auto isDequantized = [](Value v) {
    return v.getDefiningOp<DequantizeOp>() != nullptr;
  };
  // The ops that take the time are explained even far from any cast.
  if (isQuantized(op->getOperand(0)) ||
      !(isa<BatchMatMulOp, WeightedSumOpInterface>(*op) ||
        llvm::any_of(op.getQuantizedOperands(), isDequantized)))
    return Outcome::skipped();
  auto sum = dyn_cast<WeightedSumOpInterface>(*op);
  if (sum ? !sum.getWeights().getType().hasStaticShape() ||
                !getShapeOf(op->getResult(0)).hasRank()
          : ShapedType::isDynamic(op.getNumTerms()))
    return Outcome::refused("the length of the sum is not known yet");
  SmallVector<Value> operands(op->getOperands());
  if (Outcome outcome = findStoredOperands(op, operands);
      outcome.kind == Outcome::Kind::Refused)
    return outcome;

  FailureOr<ChannelAffine> affine =
      sum ? readChannelAffine(sum) : ChannelAffine{.result = op->getResult(0)};
  if (failed(affine))
    return Outcome::refused("the bias arrives at run time");
  Value real = affine->result;
  if (llvm::none_of(real.getUsers(), llvm::IsaPred<QuantizeOp>))
    return Outcome::refused(
        "the result is not quantized to 8 bits by a constant scale");
  if (!real.hasOneUse())
    return Outcome::refused("the float result has another reader");
  auto quantize = cast<QuantizeOp>(*real.user_begin());
  if (isQuantizedTo16Bits(quantize))
    return Outcome::refused("the result is quantized to 16 bits");
  if (getQuantizedAxis(quantize.getType()))
    return Outcome::refused("the result has more than one scale");
  if (sum)
    if (Outcome outcome = buildIntegerWeights(
            b, sum, *affine, getQuantization(quantize.getType()).scale,
            operands);
        outcome.kind == Outcome::Kind::Refused)
      return outcome;

  auto fused = cast<QuantizableOpInterface>(op->clone());
  fused->setOperands(operands);
  fused->getResult(0).setType(quantize.getType());
  fused->removeAttr("clamp");
  fused.setRescaleAttr(
      b.getAttr<RescaleAttr>(RescaleMethod::Float, RatioPrecision::F32));
  b.insert(fused);
  StoredRange range = getRangeAfterClamp(
      quantize, real.getDefiningOp()->getAttrOfType<ArrayAttr>("clamp"));
  b.rewriter.replaceOp(quantize, clampStored(b, fused->getResult(0), range));
  return Outcome::made("fused the casts into an integer " +
                       fused->getName().stripDialect());
}

// op(dequantize(x), dequantize(w)) -> op(x, w) * (sx * sw), where no quantize
// can take the sums.
static Outcome multiplyIntegers(WeightedSumOpInterface op, FoldBuilder &b) {
  auto inputCast = op.getInput().getDefiningOp<DequantizeOp>();
  auto weightCast = op.getWeights().getDefiningOp<DequantizeOp>();
  if (!inputCast || !weightCast ||
      getQuantizedAxis(inputCast.getInput().getType()) ||
      isQuantizedTo16Bits(weightCast.getInput()) ||
      !matchPattern(weightCast.getInput(), m_Constant()))
    return Outcome::skipped();
  std::array<Value, 2> operands{inputCast.getInput(), weightCast.getInput()};
  Quantization input = getQuantization(operands[0].getType());
  // The kernels take words as they are stored.
  if ((input.bits == 16 && (!input.isSigned || input.zeroPoint != 0)) ||
      !haveExactSums(op, input, operands[1]))
    return Outcome::skipped();

  Operation *sums = op->clone();
  sums->setOperands(ArrayRef<Value>(operands));
  sums->removeAttr("clamp");
  sums->getResult(0).setType(
      cast<TensorType>(op->getResultTypes()[0]).clone(b.getI32Type()));
  b.insert(sums);
  auto scales = llvm::map_to_vector(
      getChannelQuantizations(operands[1].getType()),
      [&](const Quantization &channel) { return input.scale * channel.scale; });
  Type real = b.getF32Type();
  auto type = RankedTensorType::get(std::ssize(scales), real);
  Formula reals = f32(sums->getResult(0)) *
                  Value(ConstantOp::create(
                      b, type, DenseElementsAttr::get(type, ArrayRef(scales))));
  Value result = (op.getBias() ? reals + op.getBias() : reals).evaluate(b);
  if (op.getClampAttr())
    result = build<ClampOp>(b, real, result, op.getClampAttr());
  result.setType(op->getResultTypes()[0]);
  b.rewriter.replaceOp(op, result);
  return Outcome::made("fused the inputs' casts into an integer " +
                       sums->getName().stripDialect() +
                       ", whose sums become floats");
}

namespace {
struct FuseQDQ : qgraph::impl::FuseQDQPassBase<FuseQDQ> {
  void runOnOperation() override {
    FoldSet folds;
    addExactFolds(folds);
    addFakeQuantFolds(folds);
    // What can become a table does so first, and keeps its bits.
    if (failed(folds.apply(getOperation())))
      return signalPassFailure();

    folds.add("absorb-clamp", absorbAnyClamp);
    folds.add("move-cast", quantizeBeforeMaxPool);
    folds.add("fuse", fuse);
    if (failed(folds.apply(getOperation())))
      return signalPassFailure();
    folds.explainRefusals(getOperation());

    FoldSet rest;
    rest.add("fuse", multiplyIntegers);
    if (failed(rest.apply(getOperation())))
      signalPassFailure();
  }
};
} // namespace
