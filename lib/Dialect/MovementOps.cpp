//===- MovementOps.cpp - Ops that copy elements ---------------------------===//

#include "OpSupport.h"

using namespace mlir;
using namespace mlir::qgraph;

static DenseElementsAttr getConstant(TensorType type,
                                     ArrayRef<Attribute> elements) {
  return DenseElementsAttr::get(
      type.clone(getStorageType(type.getElementType())), elements);
}

//===----------------------------------------------------------------------===//
// PadOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> PadOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (op.getValue() &&
      failed(verifyOneElement(op.getValue(), "value", emitError)))
    return failure();
  Shape input = getShapeOf(op.getInput());
  Shape table = getShapeOf(op.getPaddings());
  Dims wanted{
      input.hasRank() ? std::ssize(input.getDims()) : ShapedType::kDynamic, 2};
  FailureOr<Shape> merged = mergeShapes(table, Shape(wanted));
  if (failed(merged))
    return emitError() << "paddings must have shape " << formatDims(wanted)
                       << ", have " << formatDims(table.getDims());
  int64_t rank = merged->getDims().front();
  if (ShapedType::isDynamic(rank))
    return Shape();
  if (failed(verifyRank(rank, emitError)))
    return failure();

  Dims dims(rank, ShapedType::kDynamic);
  std::optional<Dims> paddings = getConstantInts(op.getPaddings());
  if (!paddings)
    return Shape(dims);
  for (int64_t cells : *paddings)
    if (cells < 0 || cells > maxElements)
      return emitError() << "padding " << cells << " is outside [0, "
                         << maxElements << "]";
  if (input.hasRank())
    for (auto [axis, size] : llvm::enumerate(input.getDims()))
      if (ShapedType::isStatic(size))
        dims[axis] = (*paddings)[2 * axis] + size + (*paddings)[2 * axis + 1];
  return Shape(dims);
}

LogicalResult PadOp::verify() {
  if (getValue() &&
      getElementTypeOrSelf(getValue()) != getType().getElementType())
    return emitOpError("value must have the input's element type");
  return success();
}

Dims PadOp::getPaddingBefore() {
  Dims paddings = *getConstantInts(getPaddings());
  Dims before;
  for (size_t i = 0; i < paddings.size(); i += 2)
    before.push_back(paddings[i]);
  return before;
}

OpFoldResult PadOp::fold(FoldAdaptor) {
  std::optional<Dims> paddings = getConstantInts(getPaddings());
  if (paddings && getInput().getType() == getType() &&
      llvm::all_of(*paddings, [](int64_t cells) { return cells == 0; }))
    return getInput();
  return {};
}

//===----------------------------------------------------------------------===//
// StridedSliceOp
//===----------------------------------------------------------------------===//

namespace {
struct ResolvedSlice {
  SmallVector<SliceAxis> axes;
  Dims resultDims;
};
} // namespace

SliceAxis qgraph::resolveRange(std::optional<int64_t> begin,
                               std::optional<int64_t> end, int64_t step,
                               int64_t size) {
  if (ShapedType::isDynamic(size))
    return {0, step, size};
  int64_t low = step > 0 ? 0 : -1;
  int64_t high = low + size;
  auto place = [&](int64_t at) {
    return std::clamp(at < 0 ? at + size : at, low, high);
  };
  int64_t first = begin ? place(*begin) : (step > 0 ? low : high);
  int64_t last = end ? place(*end) : (step > 0 ? high : low);
  // A longer step reads no more, and could overflow an address.
  step = std::clamp(step, -size - 1, size + 1);
  return {first, step,
          std::max<int64_t>(0, llvm::divideCeilSigned(last - first, step))};
}

/// The input must be ranked, and the index vectors constant and equally long.
static FailureOr<ResolvedSlice> resolveSlice(StridedSliceOp::Adaptor op,
                                             EmitErrorFn emitError) {
  ArrayRef<int64_t> dims = cast<ShapedType>(op.getInput().getType()).getShape();
  Dims begin = *getConstantInts(op.getBegin());
  Dims end = *getConstantInts(op.getEnd());
  Dims steps = *getConstantInts(op.getStrides());
  auto used = llvm::maskTrailingOnes<uint32_t>(begin.size());
  int64_t indexed =
      llvm::popcount(used & ~(op.getEllipsisMask() | op.getNewAxisMask()));
  if (llvm::popcount(used & op.getEllipsisMask()) > 1)
    return emitError() << "may have only one ellipsis";
  if (indexed > std::ssize(dims))
    return emitError() << "indexes " << indexed << " axes, input has shape "
                       << formatDims(dims);

  ResolvedSlice slice;
  auto keepAxes = [&](size_t count) {
    for (int64_t size : dims.slice(slice.axes.size(), count)) {
      slice.axes.push_back({0, 1, size});
      slice.resultDims.push_back(size);
    }
  };
  for (size_t i = 0; i < begin.size(); ++i) {
    auto isSet = [&](uint32_t mask) { return (mask >> i & 1) != 0; };
    if (isSet(op.getEllipsisMask())) {
      keepAxes(dims.size() - indexed);
      continue;
    }
    if (isSet(op.getNewAxisMask())) {
      slice.resultDims.push_back(1);
      continue;
    }
    if (steps[i] == 0)
      return emitError() << "stride " << i << " is zero";
    int64_t size = dims[slice.axes.size()];
    auto bound = [&](uint32_t mask, int64_t at) {
      return isSet(mask) ? std::nullopt : std::optional(at);
    };
    if (!isSet(op.getShrinkMask())) {
      slice.axes.push_back(resolveRange(bound(op.getBeginMask(), begin[i]),
                                        bound(op.getEndMask(), end[i]),
                                        steps[i], size));
      slice.resultDims.push_back(slice.axes.back().size);
      continue;
    }
    int64_t at = bound(op.getBeginMask(), begin[i]).value_or(0);
    if (ShapedType::isStatic(size) && (at < -size || at >= size))
      return emitError() << "index " << at << " is outside an axis of size "
                         << size;
    slice.axes.push_back(
        {at < 0 && ShapedType::isStatic(size) ? at + size : at, 1, 1});
  }
  keepAxes(dims.size() - slice.axes.size());
  return slice;
}

FailureOr<Shape> StridedSliceOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  constexpr int64_t maskBits = 32;
  ValueRange vectors = op.getOperands().drop_front();
  Shape length(Dims{ShapedType::kDynamic});
  for (Value vector : vectors) {
    FailureOr<Shape> merged = mergeShapes(length, getShapeOf(vector));
    if (failed(merged) || merged->getDims().front() > maskBits)
      return emitError() << "begin, end and strides must be vectors of one "
                            "length, at most "
                         << maskBits;
    length = *merged;
  }
  Shape input = getShapeOf(op.getInput());
  if (!input.hasRank() || ShapedType::isDynamicShape(length.getDims()))
    return Shape();
  if (!llvm::all_of(vectors,
                    [](Value v) { return getConstantInts(v).has_value(); })) {
    uint32_t used = llvm::maskTrailingOnes<uint32_t>(length.getDims().front()) &
                    ~op.getEllipsisMask();
    int64_t rank =
        std::ssize(input.getDims()) +
        llvm::popcount(used & op.getNewAxisMask()) -
        llvm::popcount(used & ~op.getNewAxisMask() & op.getShrinkMask());
    return rank < 0 ? Shape() : Shape(Dims(rank, ShapedType::kDynamic));
  }
  FailureOr<ResolvedSlice> slice = resolveSlice(op, emitError);
  if (failed(slice))
    return failure();
  return Shape(slice->resultDims);
}

SmallVector<SliceAxis> StridedSliceOp::getSliceAxes() {
  return resolveSlice(*this, [&] { return emitOpError(); })->axes;
}

OpFoldResult StridedSliceOp::fold(FoldAdaptor adaptor) {
  if (!isFoldable(getType(), adaptor.getOperands()))
    return {};
  // Operands may have become constant since the op was last verified.
  FailureOr<ResolvedSlice> slice =
      resolveSlice(*this, [&] { return discardError(getContext()); });
  if (failed(slice) || ArrayRef(slice->resultDims) != getType().getShape())
    return {};

  auto input = cast<DenseElementsAttr>(adaptor.getInput());
  SmallVector<Attribute> elements;
  for (int64_t i = 0; i < getType().getNumElements(); ++i) {
    SmallVector<uint64_t> position(slice->axes.size());
    int64_t rest = i;
    for (auto [at, axis] : llvm::reverse(llvm::zip(position, slice->axes))) {
      at = axis.start + rest % axis.size * axis.step;
      rest /= axis.size;
    }
    elements.push_back(input.getValues<Attribute>()[position]);
  }
  return getConstant(getType(), elements);
}

//===----------------------------------------------------------------------===//
// PackOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> PackOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape common;
  for (Value input : op.getInputs()) {
    FailureOr<Shape> merged =
        mergeEqual(common, getShapeOf(input), "the inputs' shapes", emitError);
    if (failed(merged))
      return failure();
    common = *merged;
  }
  if (!common.hasRank())
    return Shape();
  Dims dims(common.getDims());
  FailureOr<int64_t> axis =
      normalizeAxis(op.getAxis(), std::ssize(dims) + 1, emitError);
  if (failed(axis))
    return failure();
  dims.insert(dims.begin() + *axis,
              static_cast<int64_t>(op.getInputs().size()));
  return Shape(dims);
}

int64_t PackOp::getResultAxis() {
  return *normalizeAxis(getAxis(), getType().getRank(),
                        [&] { return emitOpError(); });
}

OpFoldResult PackOp::fold(FoldAdaptor adaptor) {
  if (!isFoldable(getType(), adaptor.getInputs()))
    return {};
  int64_t axis = getResultAxis();
  ArrayRef<int64_t> dims = getType().getShape();
  int64_t runs = llvm::product_of(dims.take_front(axis));
  int64_t length = llvm::product_of(dims.drop_front(axis + 1));
  SmallVector<Attribute> elements;
  for (int64_t run = 0; run < runs; ++run)
    for (Attribute input : adaptor.getInputs())
      std::copy_n(cast<DenseElementsAttr>(input).value_begin<Attribute>() +
                      run * length,
                  length, std::back_inserter(elements));
  return getConstant(getType(), elements);
}
