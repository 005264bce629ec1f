//===- OpSupport.cpp - Checks and rewrites that op families share ---------===//

#include "OpSupport.h"
#include "ControlFlow.h"

#include "InputCauses.h"

using namespace mlir;
using namespace mlir::qgraph;

LogicalResult qgraph::verifySameDomain(Operation *op, ValueRange inputs) {
  Value result = op->getResult(0);
  for (Value input : inputs)
    if (isQuantized(input) != isQuantized(result))
      return op->emitOpError("operands and result must be all quantized or "
                             "all float");
  return success();
}

static LogicalResult verifyFloatClamp(Operation *op, ArrayAttr clamp) {
  auto low = dyn_cast<FloatAttr>(clamp[0]);
  auto high = dyn_cast<FloatAttr>(clamp[1]);
  if (low && high && low.getValueAsDouble() <= high.getValueAsDouble())
    return success();
  return op->emitOpError("clamp must be two floats in order, is ") << clamp;
}

static LogicalResult verifyStoredClamp(Operation *op, ArrayAttr clamp) {
  StoredRange range = getQuantization(op->getResult(0).getType()).range;
  auto low = dyn_cast<IntegerAttr>(clamp[0]);
  auto high = dyn_cast<IntegerAttr>(clamp[1]);
  if (low && high && low.getType().isSignlessInteger(64) &&
      high.getType() == low.getType() && range.min <= low.getInt() &&
      low.getInt() <= high.getInt() && high.getInt() <= range.max)
    return success();
  return op->emitOpError("clamp must be two integers in order within [")
         << range.min << ", " << range.max << "], is " << clamp;
}

LogicalResult qgraph::verifyClamp(Operation *op, ArrayAttr clamp) {
  if (!clamp)
    return success();
  if (clamp.size() != 2)
    return op->emitOpError("clamp must be [low, high], is ") << clamp;
  return isQuantized(op->getResult(0)) ? verifyStoredClamp(op, clamp)
                                       : verifyFloatClamp(op, clamp);
}

LogicalResult qgraph::verifyArithmetic(Operation *op, ValueRange inputs,
                                       ArrayAttr clamp, RescaleAttr rescale) {
  if (failed(verifySameDomain(op, inputs)))
    return failure();
  bool quantized = isQuantized(op->getResult(0));
  if (quantized && !rescale)
    return op->emitOpError("is quantized, so needs a rescale clause");
  if (!quantized && rescale)
    return op->emitOpError("is float, so takes no rescale clause");
  if (rescale && rescale.getMethod() == RescaleMethod::Double &&
      !isa<BatchMatMulOp, TransposeConv2DOp, WeightedSumOpInterface>(op))
    return op->emitOpError("cannot rescale by the method double");
  return verifyClamp(op, clamp);
}

LogicalResult qgraph::verifyBroadcastsTo(Value tensor, ArrayRef<int64_t> dims,
                                         StringRef role,
                                         EmitErrorFn emitError) {
  Shape shape = getShapeOf(tensor);
  if (!shape.hasRank())
    return success();
  bool fits = shape.getDims().size() <= dims.size();
  for (auto [own, size] :
       llvm::zip(llvm::reverse(shape.getDims()), llvm::reverse(dims)))
    fits &= own == 1 || succeeded(mergeDim(own, size));
  if (!fits)
    return emitError() << role << " of shape " << formatDims(shape.getDims())
                       << " must broadcast to " << formatDims(dims);
  return success();
}

OpFoldResult qgraph::foldView(Operation *op, Attribute input) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  if (!type.hasStaticShape())
    return {};
  if (op->getOperand(0).getType() == type)
    return op->getOperand(0);
  auto constant = dyn_cast_if_present<DenseElementsAttr>(input);
  if (!constant || constant.getNumElements() != type.getNumElements())
    return {};
  if (constant.getElementType() == getStorageType(type.getElementType()))
    return constant.reshape(type.clone(constant.getElementType()));
  return getConstantFromBytes(type, getConstantBytes(constant));
}

bool qgraph::isFoldable(TensorType type, ArrayRef<Attribute> operands) {
  return type.hasStaticShape() && type.getNumElements() <= maxFoldedElements &&
         llvm::all_of(operands, llvm::IsaAndPresentPred<DenseElementsAttr>);
}

SmallVector<Value> qgraph::getCompileTimeOperands(Operation *op) {
  // There the array is one tensor, and any index serves.
  if (isa<ArrayReadOp, ArrayWriteOp>(op) && isInControlFlow(op))
    return {};
  if (isa<BatchToSpaceOp, ResizeOp, SpaceToBatchOp, BroadcastOp, ExpandDimsOp,
          MeanOp, PadOp, RangeReshapeOp, ReduceOp, ReshapeOp, ArrayScatterOp,
          ArrayWriteOp>(op))
    return {op->getOperand(1)};
  if (isa<ConcatOp, GatherOp, ArrayConcatOp, ArrayPackOp>(op))
    return {op->getOperands().back()};
  if (isa<ArrayGatherOp, ArrayReadOp>(op))
    return {op->getOperand(1), op->getOperands().back()};
  if (isa<StridedSliceOp>(op))
    return op->getOperands().drop_front();
  if (isa<ArrayCreateOp, SequenceOp>(op))
    return op->getOperands();
  if (auto convolution = dyn_cast<TransposeConv2DOp>(op))
    return {convolution.getShape()};
  if (auto split = dyn_cast<ArraySplitOp>(op))
    return {split.getLengths()};
  if (auto concat = dyn_cast<RangeConcatOp>(op))
    return {concat.getAxis()};
  return {};
}

bool qgraph::couldDecideShape(Value tensor) {
  auto type = cast<TensorType>(tensor.getType());
  return isa<IntegerType>(type.getElementType()) ||
         (isa<FloatType>(type.getElementType()) && type.hasStaticShape() &&
          type.getRank() <= 1 && type.getNumElements() <= maxRank);
}

LogicalResult qgraph::verifyCompileTimeOperands(Operation *op) {
  for (Value operand : getCompileTimeOperands(op))
    if (!getConstantInts(operand))
      return blameInputs(op->emitOpError("with a shape, an axis or a slot that "
                                         "arrives at run time is unsupported"),
                         operand, Need::Value);
  return success();
}
