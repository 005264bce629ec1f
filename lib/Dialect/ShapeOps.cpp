//===- ShapeOps.cpp - Constants, shapes and views -------------------------===//

#include "OpSupport.h"
#include "Sizes.h"
#include "Weights.h"
#include "mlir/Dialect/Traits.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

//===----------------------------------------------------------------------===//
// ConstantOp
//===----------------------------------------------------------------------===//

// Blocks have another shape than their bytes.
FailureOr<Shape> ConstantOp::inferShape(Adaptor op, EmitErrorFn) {
  ShapedType stored = op.getValue().getShapedType();
  if (stored.getRank() == 2 && stored.getElementType().isSignlessInteger(8))
    return Shape(Dims{stored.getDimSize(0), ShapedType::kDynamic});
  return Shape(stored);
}

static LogicalResult verifyResource(Operation *op, ElementsAttr value) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(value);
  auto mayRead = [](OpOperand &use) {
    return use.getOperandNumber() == 0
               ? isa<GatherOp>(use.getOwner())
               : use.getOperandNumber() == 1 &&
                     isa<BlockMatMulOp, IntegerMatMulOp>(use.getOwner());
  };
  if (!resource || !isa<ConstantOp>(op) ||
      !llvm::all_of(op->getUses(), mayRead) ||
      !isPlainElement(resource.getElementType()) ||
      resource.getElementType().isInteger(1))
    return op->emitOpError("value must be dense");
  if (std::ssize(resource.getData()) != getTensorBytes(resource.getType()))
    return op->emitOpError()
           << "needs " << getTensorBytes(resource.getType())
           << " bytes, but its resource has " << resource.getData().size();
  return success();
}

LogicalResult qgraph::verifyConstant(Operation *op, ElementsAttr value,
                                     TensorType type) {
  auto emitError = [&] { return op->emitOpError(); };
  if (!isa<DenseElementsAttr>(value) && failed(verifyResource(op, value)))
    return failure();
  if (!type.hasStaticShape() || isBounded(type))
    return emitError() << "result must have a static shape";
  bool hasBlocks = isa<BlocksType>(type.getElementType());
  if (hasBlocks && type.getRank() != 2)
    return emitError() << "blocks must make up a matrix";
  if ((hasBlocks || isSupportedElement(type.getElementType())) &&
      (failed(verifyTensorType(type, emitError)) ||
       failed(verifyConstantSize(type, emitError))))
    return failure();
  Type storage = type.clone(getStorageType(type.getElementType()));
  if (hasBlocks)
    storage =
        RankedTensorType::get({type.getDimSize(0), BlockRows(type).rowBytes},
                              IntegerType::get(op->getContext(), 8));
  if (value.getType() != storage)
    return emitError() << "value must be a " << storage << ", is a "
                       << value.getType();
  return success();
}

LogicalResult ConstantOp::verify() {
  return verifyConstant(*this, getValue(), cast<TensorType>(getType()));
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

Value qgraph::createIndexVector(OpBuilder &b, Location loc,
                                ArrayRef<int64_t> values) {
  DenseIntElementsAttr elements = b.getI64TensorAttr(values);
  return ConstantOp::create(b, loc, elements.getType(), elements);
}

static Value createScalar(OpBuilder &b, Location loc, TypedAttr value) {
  auto type = RankedTensorType::get({}, value.getType());
  return ConstantOp::create(b, loc, type,
                            DenseElementsAttr::get(type, Attribute(value)));
}

Value qgraph::createIndex(OpBuilder &b, Location loc, int64_t value) {
  return createScalar(b, loc, b.getI64IntegerAttr(value));
}

Value qgraph::createFloat(OpBuilder &b, Location loc, float value) {
  return createScalar(b, loc, b.getF32FloatAttr(value));
}

Value qgraph::createZeros(OpBuilder &b, Location loc, RankedTensorType type) {
  Type storage = getStorageType(type.getElementType());
  return ConstantOp::create(
      b, loc, type,
      DenseElementsAttr::get(type.clone(storage),
                             Attribute(b.getZeroAttr(storage))));
}

//===----------------------------------------------------------------------===//
// ShapeOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> ShapeOp::inferShape(Adaptor op, EmitErrorFn) {
  Shape input = getShapeOf(op.getInput());
  return Shape(Dims{input.hasRank() ? std::ssize(input.getDims())
                                    : ShapedType::kDynamic});
}

OpFoldResult ShapeOp::fold(FoldAdaptor) {
  TensorType input = getInput().getType();
  if (!input.hasStaticShape() || !getType().hasStaticShape())
    return {};
  auto dims = llvm::map_to_vector(input.getShape(), [&](int64_t dim) {
    return APInt(getType().getElementTypeBitWidth(), dim);
  });
  return DenseElementsAttr::get(getType(), dims);
}

//===----------------------------------------------------------------------===//
// ReshapeOp
//===----------------------------------------------------------------------===//

/// `wanted` with its -1 filled in, as far as `input` decides it.
static FailureOr<Shape> resolveOpenSize(ShapedType input,
                                        ArrayRef<int64_t> wanted,
                                        EmitErrorFn emitError) {
  if (llvm::count(wanted, -1) > 1 ||
      llvm::any_of(wanted, [](int64_t dim) { return dim < -1; }))
    return emitError() << "shape [" << wanted
                       << "] may have one -1 and no other negative size";
  if (failed(verifyWithinLimits(wanted, emitError)))
    return failure();

  Dims dims(wanted);
  int64_t *open = llvm::find(dims, -1);
  if (!input.hasStaticShape()) {
    if (open != dims.end())
      *open = ShapedType::kDynamic;
    return Shape(dims);
  }
  if (open != dims.end()) {
    // If the result is empty anyway, zeros are left out on both sides.
    auto count = [&](ArrayRef<int64_t> sizes) {
      Dims factors(sizes);
      if (llvm::is_contained(wanted, 0))
        llvm::erase(factors, 0);
      return std::abs(llvm::product_of(factors));
    };
    int64_t total = count(input.getShape());
    if (total % count(wanted) != 0)
      return emitError() << "the " << total << " elements of "
                         << formatDims(input.getShape())
                         << " are not divisible into shape [" << wanted << "]";
    *open = total / count(wanted);
  }
  if (llvm::product_of(dims) != input.getNumElements())
    return emitError() << "cannot reshape the " << input.getNumElements()
                       << " elements of " << formatDims(input.getShape())
                       << " to [" << wanted << "]";
  return Shape(dims);
}

FailureOr<Shape> qgraph::inferReshape(Value input, Value shape,
                                      EmitErrorFn emitError) {
  FailureOr<Dims> length = getDimsOfRank(shape, 1, "shape", emitError);
  if (failed(length))
    return failure();
  int64_t rank = length->front();
  if (ShapedType::isDynamic(rank))
    return Shape();
  if (failed(verifyRank(rank, emitError)))
    return failure();
  std::optional<Dims> wanted = getConstantInts(shape);
  if (!wanted && rank > 1)
    return Shape(Dims(rank, ShapedType::kDynamic));
  return resolveOpenSize(cast<ShapedType>(input.getType()),
                         wanted.value_or(Dims(rank, -1)), emitError);
}

FailureOr<Shape> ReshapeOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  std::optional<Dims> wanted = getConstantInts(op.getShape());
  if (!op.getZeroCopies() || !wanted || !llvm::is_contained(*wanted, 0))
    return inferReshape(op.getInput(), op.getShape(), emitError);

  auto input = cast<ShapedType>(op.getInput().getType());
  for (auto [axis, size] : llvm::enumerate(*wanted)) {
    if (size != 0)
      continue;
    if (input.hasRank() && axis >= input.getShape().size())
      return emitError() << "input " << formatDims(input.getShape())
                         << " has no axis " << axis << " to copy";
    size = input.hasRank() ? input.getDimSize(axis) : ShapedType::kDynamic;
  }
  if (!input.hasStaticShape())
    return Shape(llvm::map_to_vector<4>(*wanted, [](int64_t size) {
      return size >= 0 ? size : ShapedType::kDynamic;
    }));
  return resolveOpenSize(input, *wanted, emitError);
}

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  return foldView(*this, adaptor.getInput());
}

// op(x) -> reshape(x) to a constant shape, once the shapes are known.
template <typename OpT>
static LogicalResult replaceWithReshape(OpT op, PatternRewriter &rewriter) {
  TensorType input = op.getInput().getType();
  if (!op.getType().hasStaticShape() || !input.hasStaticShape() ||
      input.getNumElements() != op.getType().getNumElements())
    return rewriter.notifyMatchFailure(op, "shapes are not settled");
  Value shape =
      createIndexVector(rewriter, op.getLoc(), op.getType().getShape());
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, op.getType(), op.getInput(),
                                         shape);
  return success();
}

// reshape(reshape(x)) -> reshape(x)
LogicalResult ReshapeOp::canonicalize(ReshapeOp op, PatternRewriter &rewriter) {
  // The meaning of a zero would change with the input.
  if (op.getZeroCopies())
    return replaceWithReshape(op, rewriter);
  auto inner = op.getInput().getDefiningOp<ReshapeOp>();
  if (!inner)
    return rewriter.notifyMatchFailure(op, "input is not a reshape");
  rewriter.modifyOpInPlace(
      op, [&] { op.getInputMutable().assign(inner.getInput()); });
  return success();
}

//===----------------------------------------------------------------------===//
// SqueezeOp and ExpandDimsOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> SqueezeOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  bool dropsAll = op.getAxes().empty();
  if (!input.hasRank() ||
      (dropsAll && ShapedType::isDynamicShape(input.getDims())))
    return Shape();
  FailureOr<llvm::SmallBitVector> named =
      getAxisSet(op.getAxes(), std::ssize(input.getDims()), emitError);
  if (failed(named))
    return failure();
  Dims dims;
  for (auto [axis, size] : llvm::enumerate(input.getDims())) {
    if (named->test(axis) && failed(mergeDim(size, 1)))
      return emitError() << "axis " << axis << " must have size 1, has "
                         << size;
    if (dropsAll ? size != 1 : !named->test(axis))
      dims.push_back(size);
  }
  return Shape(dims);
}

OpFoldResult SqueezeOp::fold(FoldAdaptor adaptor) {
  return foldView(*this, adaptor.getInput());
}

LogicalResult SqueezeOp::canonicalize(SqueezeOp op, PatternRewriter &rewriter) {
  return replaceWithReshape(op, rewriter);
}

FailureOr<Shape> ExpandDimsOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (failed(verifyOneElement(op.getAxis(), "axis", emitError)))
    return failure();
  Shape input = getShapeOf(op.getInput());
  if (!input.hasRank())
    return Shape();
  Dims dims(input.getDims());
  int64_t rank = std::ssize(dims) + 1;
  std::optional<Dims> given = getConstantInts(op.getAxis());
  if (!given)
    return Shape(Dims(rank, ShapedType::kDynamic));
  FailureOr<int64_t> axis = normalizeAxis(given->front(), rank, emitError);
  if (failed(axis))
    return failure();
  dims.insert(dims.begin() + *axis, 1);
  return Shape(dims);
}

OpFoldResult ExpandDimsOp::fold(FoldAdaptor adaptor) {
  return foldView(*this, adaptor.getInput());
}

LogicalResult ExpandDimsOp::canonicalize(ExpandDimsOp op,
                                         PatternRewriter &rewriter) {
  return replaceWithReshape(op, rewriter);
}

//===----------------------------------------------------------------------===//
// BroadcastOp and SequenceOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> BroadcastOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  FailureOr<Dims> length = getDimsOfRank(op.getShape(), 1, "shape", emitError);
  if (failed(length) || failed(verifyRank(length->front(), emitError)))
    return failure();
  Shape input = getShapeOf(op.getInput());
  if (!input.hasRank() || ShapedType::isDynamic(length->front()))
    return Shape();

  std::optional<Dims> given = getConstantInts(op.getShape());
  if (given && llvm::any_of(*given, [](int64_t size) { return size < 0; }))
    return emitError() << "shape [" << *given << "] has a negative size";
  Dims wanted = given.value_or(Dims(length->front(), ShapedType::kDynamic));
  Dims dims;
  if (!OpTrait::util::getBroadcastedShape(input.getDims(), wanted, dims))
    return emitError() << "cannot broadcast " << formatDims(input.getDims())
                       << " with " << formatDims(wanted);
  return Shape(dims);
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  if (getType().hasStaticShape() && getInput().getType() == getType())
    return getInput();
  if (!isFoldable(getType(), adaptor.getOperands()))
    return {};
  return broadcastConstant(cast<DenseElementsAttr>(adaptor.getInput()),
                           getType().getShape());
}

FailureOr<Shapes> SequenceOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Dims known;
  for (Value operand : op.getOperands()) {
    if (failed(verifyOneElement(operand, "each operand", emitError)))
      return failure();
    known.append(getConstantInts(operand).value_or(Dims()));
  }
  if (known.size() != 3)
    return Shapes{Dims{ShapedType::kDynamic}};
  if (known[2] == 0)
    return emitError() << "the step is zero";
  int64_t span = 0;
  if (llvm::SubOverflow(known[1], known[0], span) ||
      span == llvm::minIntN(64) || span / known[2] > maxIndexElements)
    return emitError() << "the length is past the limit of "
                       << maxIndexElements;
  return Shapes{
      Dims{std::max<int64_t>(0, llvm::divideCeilSigned(span, known[2]))}};
}

OpFoldResult SequenceOp::fold(FoldAdaptor) {
  std::optional<Dims> start = getConstantInts(getStart());
  std::optional<Dims> step = getConstantInts(getStep());
  if (!start || !step || !getConstantInts(getLimit()) ||
      !getType().hasStaticShape())
    return {};
  auto values = llvm::map_to_vector(
      llvm::seq(getType().getNumElements()),
      [&](int64_t i) { return start->front() + i * step->front(); });
  return DenseElementsAttr::get(getType(), ArrayRef(values));
}
