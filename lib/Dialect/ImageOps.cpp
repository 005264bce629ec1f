//===- ImageOps.cpp - Resizing and regrouping images ----------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

/// The elements of an operand of `dims`, each `least` or more.
static FailureOr<Dims> readInts(Value tensor, const Dims &dims, int64_t least,
                                StringRef role, EmitErrorFn emitError) {
  if (failed(mergeShapes(getShapeOf(tensor), Shape(dims))))
    return emitError() << role << " must have shape " << formatDims(dims)
                       << ", has " << formatDims(getShapeOf(tensor).getDims());
  std::optional<Dims> values = getConstantInts(tensor);
  if (!values)
    return Dims(llvm::product_of(dims), ShapedType::kDynamic);
  for (int64_t value : *values)
    if (value < least || value > maxElements)
      return emitError() << role << " holds " << value << ", which is outside ["
                         << least << ", " << maxElements << "]";
  return *values;
}

FailureOr<Dims> qgraph::readSizes(Value vector, int64_t count, StringRef role,
                                  EmitErrorFn emitError) {
  return readInts(vector, {count}, 1, role, emitError);
}

//===----------------------------------------------------------------------===//
// ResizeOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> ResizeOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  FailureOr<Dims> image = getDimsOfRank(op.getInput(), 4, "input", emitError);
  if (failed(image))
    return failure();
  if (llvm::is_contained(ArrayRef(*image).slice(1, 2), 0))
    return emitError() << "input " << formatDims(*image) << " has no pixels";
  FailureOr<Dims> size = readSizes(op.getSize(), 2, "size", emitError);
  if (failed(size))
    return failure();
  if (llvm::any_of(*size, [](int64_t each) { return each > maxIndexElements; }))
    return emitError() << "size " << formatDims(*size)
                       << " is past the limit of " << maxIndexElements;
  llvm::copy(*size, image->begin() + 1);
  return Shape(*image);
}

LogicalResult ResizeOp::verify() {
  if (getAlignCorners() && getHalfPixel())
    return emitOpError("takes align_corners or half_pixel, not both");
  if (getFixedPoint() && !isQuantized(getInput()))
    return emitOpError("is float, so cannot work in fixed point");
  return success();
}

// In float, a weight of zero would still pass an infinite neighbour on.
OpFoldResult ResizeOp::fold(FoldAdaptor) {
  if (isQuantized(getInput()) && getType().hasStaticShape() &&
      getInput().getType() == getType())
    return getInput();
  return {};
}

//===----------------------------------------------------------------------===//
// SpaceToBatchOp and BatchToSpaceOp
//===----------------------------------------------------------------------===//

FailureOr<Shapes> SpaceToBatchOp::inferShape(Adaptor op,
                                             EmitErrorFn emitError) {
  FailureOr<Dims> image = getDimsOfRank(op.getInput(), 4, "input", emitError);
  if (failed(image))
    return failure();
  FailureOr<Dims> margins =
      readInts(op.getMargins(), {2, 2}, 0, "margins", emitError);
  if (failed(margins) || failed(verifyWithinLimits(op.getBlock(), emitError)))
    return failure();
  for (auto [axis, block] : llvm::enumerate(op.getBlock())) {
    int64_t &size = (*image)[1 + axis];
    if (ShapedType::isDynamicShape({size, margins->front()})) {
      size = ShapedType::kDynamic;
      continue;
    }
    size += (*margins)[2 * axis] + (*margins)[2 * axis + 1];
    if (size % block != 0)
      return emitError() << "the padded size " << size
                         << " is not a multiple of the block's " << block;
    size /= block;
  }
  if (ShapedType::isStatic(image->front()))
    image->front() *= llvm::product_of(op.getBlock());
  return Shapes{Shape(*image)};
}

FailureOr<Shapes> BatchToSpaceOp::inferShape(Adaptor op,
                                             EmitErrorFn emitError) {
  FailureOr<Dims> image = getDimsOfRank(op.getInput(), 4, "input", emitError);
  if (failed(image))
    return failure();
  FailureOr<Dims> margins =
      readInts(op.getMargins(), {2, 2}, 0, "margins", emitError);
  if (failed(margins))
    return failure();
  if (int64_t places = llvm::product_of(op.getBlock());
      ShapedType::isStatic(image->front())) {
    if (image->front() % places != 0)
      return emitError() << "the batch of " << image->front()
                         << " is not a multiple of the block's " << places
                         << " places";
    image->front() /= places;
  }
  for (auto [axis, block] : llvm::enumerate(op.getBlock())) {
    int64_t &size = (*image)[1 + axis];
    if (ShapedType::isDynamicShape({size, margins->front()})) {
      size = ShapedType::kDynamic;
      continue;
    }
    size = size * block - (*margins)[2 * axis] - (*margins)[2 * axis + 1];
    if (size < 0)
      return emitError() << "the margins crop more than the whole image";
  }
  return Shapes{Shape(*image)};
}
