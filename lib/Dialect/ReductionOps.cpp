//===- ReductionOps.cpp - Pools, mean and softmax -------------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

//===----------------------------------------------------------------------===//
// MaxPoolOp and AveragePoolOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> qgraph::inferPool(Value input, ArrayRef<int64_t> window,
                                   const WindowAttributes &attributes,
                                   EmitErrorFn emitError) {
  FailureOr<Dims> image = getDimsOfRank(input, 4, "input", emitError);
  if (failed(image))
    return failure();
  // A window that held nothing but padding would have no value.
  for (auto [side, cells] : llvm::enumerate(attributes.padding))
    if (cells >= window[side / 2])
      return emitError() << "padding " << cells
                         << " must be less than the window's "
                         << window[side / 2];
  if (llvm::is_contained(ArrayRef(*image).slice(1, 2), 0))
    return emitError() << "input " << formatDims(*image) << " has no pixels";
  return inferWindowShape(*image, window, image->back(), attributes, emitError);
}

template <typename OpT>
static Window resolvePoolWindow(OpT op) {
  return resolveWindow(op.getInput().getType().getShape(), op.getWindow(),
                       getWindowAttributes(op));
}

FailureOr<Shape> MaxPoolOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferPool(op.getInput(), op.getWindow(), getWindowAttributes(op),
                   emitError);
}

LogicalResult MaxPoolOp::verify() { return verifyClamp(*this, getClampAttr()); }

Window MaxPoolOp::getResolvedWindow() { return resolvePoolWindow(*this); }

LogicalResult MaxPoolOp::canonicalize(MaxPoolOp op, PatternRewriter &rewriter) {
  return makePaddingExplicit(op, rewriter,
                             [&] { return op.getResolvedWindow(); });
}

FailureOr<Shape> AveragePoolOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferPool(op.getInput(), op.getWindow(), getWindowAttributes(op),
                   emitError);
}

LogicalResult AveragePoolOp::verify() {
  RescaleAttr rescale = getRescaleAttr();
  if (!rescale) {
    if (getElementTypeOrSelf(getInput()) != getType().getElementType())
      return emitOpError("needs a rescale clause to change the element type");
    return verifyClamp(*this, getClampAttr());
  }
  if (rescale.getMethod() != RescaleMethod::Float || getTruncate())
    return emitOpError(
        "rescales only by the method float, and without truncate");
  return verifyArithmetic(*this, getInput(), getClampAttr(), rescale);
}

OperandRange AveragePoolOp::getQuantizedOperands() {
  return (*this)->getOperands();
}

int64_t AveragePoolOp::getNumTerms() { return llvm::product_of(getWindow()); }

Window AveragePoolOp::getResolvedWindow() { return resolvePoolWindow(*this); }

LogicalResult AveragePoolOp::canonicalize(AveragePoolOp op,
                                          PatternRewriter &rewriter) {
  return makePaddingExplicit(op, rewriter,
                             [&] { return op.getResolvedWindow(); });
}

//===----------------------------------------------------------------------===//
// MeanOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> qgraph::inferReduction(Value tensor, Value axesOperand,
                                        bool keepDims, EmitErrorFn emitError) {
  Shape input = getShapeOf(tensor);
  if (!input.hasRank())
    return Shape();
  int64_t rank = std::ssize(input.getDims());
  std::optional<Dims> axes = getConstantInts(axesOperand);
  if (!axes)
    return keepDims ? Shape(Dims(rank, ShapedType::kDynamic)) : Shape();

  FailureOr<llvm::SmallBitVector> reduced = getAxisSet(*axes, rank, emitError);
  if (failed(reduced))
    return failure();
  Dims dims;
  for (auto [axis, size] : llvm::enumerate(input.getDims())) {
    if (!reduced->test(axis))
      dims.push_back(size);
    else if (keepDims)
      dims.push_back(1);
  }
  return Shape(dims);
}

FailureOr<Shape> MeanOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferReduction(op.getInput(), op.getAxes(), op.getKeepDims(),
                        emitError);
}

LogicalResult MeanOp::verify() {
  return verifyArithmetic(*this, getInput(), {}, getRescaleAttr());
}

OperandRange MeanOp::getQuantizedOperands() {
  return getOperands().take_front();
}

int64_t MeanOp::getNumTerms() {
  if (!getInput().getType().hasRank() || !getConstantInts(getAxes()))
    return ShapedType::kDynamic;
  Dims reduced;
  llvm::SmallBitVector axes = getReducedAxes(*this);
  for (unsigned axis : axes.set_bits())
    reduced.push_back(getInput().getType().getDimSize(axis));
  return ShapedType::isStaticShape(reduced) ? llvm::product_of(reduced)
                                            : ShapedType::kDynamic;
}

llvm::SmallBitVector qgraph::getReducedAxes(Operation *op) {
  return *getAxisSet(*getConstantInts(op->getOperand(1)),
                     cast<ShapedType>(op->getOperand(0).getType()).getRank(),
                     [&] { return op->emitOpError(); });
}

//===----------------------------------------------------------------------===//
// SoftmaxOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> SoftmaxOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  if (input.hasRank() && input.getDims().empty())
    return emitError() << "input must have rank 1 or more";
  return input;
}

LogicalResult SoftmaxOp::verify() {
  if (!getBeta().isFinite() || getBeta().isNegative())
    return emitOpError("beta must be finite and not negative, is ")
           << getBeta().convertToDouble();
  if (failed(verifySameDomain(*this, getInput())))
    return failure();
  if (!isQuantized(getOutput()))
    return success();
  Quantization output = getQuantization(getType());
  int32_t least = output.getStorageRange().min;
  int levels = 1 << output.bits;
  if (output.scale != 1 / static_cast<float>(levels) ||
      output.zeroPoint != least)
    return emitOpError("result must have scale 1/")
           << levels << " and zero point " << least << ", has " << output.scale
           << " and " << output.zeroPoint;
  return success();
}

//===----------------------------------------------------------------------===//
// ArgReduceOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> ArgReduceOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  if (!input.hasRank())
    return input;
  Dims dims(input.getDims());
  FailureOr<int64_t> axis =
      normalizeAxis(op.getAxis(), std::ssize(dims), emitError);
  if (failed(axis))
    return failure();
  if (std::exchange(dims[*axis], 1) == 0)
    return emitError() << "axis " << *axis << " is empty";
  if (!op.getKeepDims())
    dims.erase(dims.begin() + *axis);
  return Shape(dims);
}

static LogicalResult verifyExtreme(Operation *op, Reduction kind) {
  if (kind != Reduction::Min && kind != Reduction::Max)
    return op->emitOpError("finds the min or the max, not the ")
           << stringifyReduction(kind);
  return success();
}

LogicalResult ArgReduceOp::verify() { return verifyExtreme(*this, getKind()); }

//===----------------------------------------------------------------------===//
// TopKOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> TopKOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  if (!input.hasRank())
    return input;
  Dims dims(input.getDims());
  if (failed(normalizeAxis(-1, std::ssize(dims), emitError)))
    return failure();
  auto count = static_cast<int64_t>(op.getCount());
  if (ShapedType::isStatic(dims.back()) && count > dims.back())
    return emitError() << "takes " << count << " of " << dims.back()
                       << " values";
  dims.back() = count;
  return Shape(dims);
}

LogicalResult TopKOp::verify() { return verifyExtreme(*this, getKind()); }
