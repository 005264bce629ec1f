//===- ReductionOps.cpp - Pools, mean and softmax -------------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

//===----------------------------------------------------------------------===//
// MaxPoolOp and AveragePoolOp
//===----------------------------------------------------------------------===//

template <typename Adaptor>
static FailureOr<Shape> inferPool(Adaptor op, EmitErrorFn emitError) {
  FailureOr<Dims> image = getDimsOfRank(op.getInput(), 4, "input", emitError);
  if (failed(image))
    return failure();
  // A window that held nothing but padding would have no value.
  WindowAttributes attributes = getWindowAttributes(op);
  for (auto [side, cells] : llvm::enumerate(attributes.padding))
    if (cells >= op.getWindow()[side / 2])
      return emitError() << "padding " << cells
                         << " must be less than the window's "
                         << op.getWindow()[side / 2];
  if (llvm::is_contained(ArrayRef(*image).slice(1, 2), 0))
    return emitError() << "input " << formatDims(*image) << " has no pixels";
  return inferWindowShape(*image, op.getWindow(), image->back(), attributes,
                          emitError);
}

template <typename OpT>
static Window resolvePoolWindow(OpT op) {
  return resolveWindow(op.getInput().getType().getShape(), op.getWindow(),
                       getWindowAttributes(op));
}

FailureOr<Shape> MaxPoolOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferPool(op, emitError);
}

LogicalResult MaxPoolOp::verify() { return verifyClamp(*this, getClampAttr()); }

Window MaxPoolOp::getResolvedWindow() { return resolvePoolWindow(*this); }

LogicalResult MaxPoolOp::canonicalize(MaxPoolOp op, PatternRewriter &rewriter) {
  return makePaddingExplicit(op, rewriter,
                             [&] { return op.getResolvedWindow(); });
}

FailureOr<Shape> AveragePoolOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferPool(op, emitError);
}

LogicalResult AveragePoolOp::verify() {
  return verifyClamp(*this, getClampAttr());
}

Window AveragePoolOp::getResolvedWindow() { return resolvePoolWindow(*this); }

LogicalResult AveragePoolOp::canonicalize(AveragePoolOp op,
                                          PatternRewriter &rewriter) {
  return makePaddingExplicit(op, rewriter,
                             [&] { return op.getResolvedWindow(); });
}

//===----------------------------------------------------------------------===//
// MeanOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> MeanOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  if (!input.hasRank())
    return Shape();
  int64_t rank = std::ssize(input.getDims());
  std::optional<Dims> axes = getConstantInts(op.getAxes());
  if (!axes)
    return op.getKeepDims() ? Shape(Dims(rank, ShapedType::kDynamic)) : Shape();

  FailureOr<llvm::SmallBitVector> reduced = getAxisSet(*axes, rank, emitError);
  if (failed(reduced))
    return failure();
  Dims dims;
  for (auto [axis, size] : llvm::enumerate(input.getDims())) {
    if (!reduced->test(axis))
      dims.push_back(size);
    else if (op.getKeepDims())
      dims.push_back(1);
  }
  return Shape(dims);
}

LogicalResult MeanOp::verify() {
  return verifyArithmetic(*this, getInput(), {}, getRescaleAttr());
}

llvm::SmallBitVector MeanOp::getReducedAxes() {
  return *getAxisSet(*getConstantInts(getAxes()),
                     getInput().getType().getRank(),
                     [&] { return emitOpError(); });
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
  if (output.scale != 1.0F / 256 || output.zeroPoint != least)
    return emitOpError("result must have scale 1/256 and zero point ")
           << least << ", has " << output.scale << " and " << output.zeroPoint;
  return success();
}
