//===- JoinOps.cpp - Concat, unpack, gather, put and transpose ------------===//

#include "OpSupport.h"
#include "Sizes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::qgraph;

/// The value of an axis operand, if it is a constant.
static FailureOr<std::optional<int64_t>> readAxis(Value axis,
                                                  EmitErrorFn emitError) {
  if (failed(getDimsOfRank(axis, 0, "axis", emitError)))
    return failure();
  std::optional<Dims> given = getConstantInts(axis);
  return given ? std::optional(given->front()) : std::nullopt;
}

int64_t qgraph::getConstantAxis(Value axis, int64_t rank) {
  int64_t given = getConstantInts(axis)->front();
  return given < 0 ? given + rank : given;
}

//===----------------------------------------------------------------------===//
// ConcatOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> qgraph::inferConcat(ValueRange inputs, Value axisOperand,
                                     EmitErrorFn emitError) {
  FailureOr<std::optional<int64_t>> given = readAxis(axisOperand, emitError);
  if (failed(given))
    return failure();
  if (inputs.empty())
    return emitError() << "needs an input";
  auto ranked =
      llvm::find_if(inputs, [](Value v) { return getShapeOf(v).hasRank(); });
  if (ranked == inputs.end())
    return Shape();
  int64_t rank = std::ssize(getShapeOf(*ranked).getDims());
  FailureOr<int64_t> axis = normalizeAxis(given->value_or(0), rank, emitError);
  if (failed(axis))
    return failure();

  Dims dims(rank, ShapedType::kDynamic);
  int64_t total = 0;
  for (Value input : inputs) {
    FailureOr<Dims> own = getDimsOfRank(input, rank, "each input", emitError);
    if (failed(own))
      return failure();
    if (!*given)
      continue;
    int64_t length = std::exchange((*own)[*axis], ShapedType::kDynamic);
    total = ShapedType::isDynamicShape({total, length}) ? ShapedType::kDynamic
                                                        : total + length;
    for (auto [dim, size] : llvm::zip_equal(dims, *own))
      if (failed(mergeInto(dim, size, "sizes off the axis", emitError)))
        return failure();
  }
  if (*given)
    dims[*axis] = total;
  return Shape(dims);
}

FailureOr<Shape> ConcatOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferConcat(op.getInputs(), op.getAxis(), emitError);
}

LogicalResult ConcatOp::verify() {
  for (Value input : getInputs())
    if (getElementTypeOrSelf(input) != getType().getElementType())
      return emitOpError("inputs must have the result's element type");
  return success();
}

// Shapes are often built by joining vectors.
OpFoldResult ConcatOp::fold(FoldAdaptor adaptor) {
  if (!isFoldable(getType(), adaptor.getOperands()) ||
      !getConstantInts(getAxis()))
    return {};
  // Operands may have become constant since the op was last verified.
  FailureOr<int64_t> axis =
      normalizeAxis(getConstantInts(getAxis())->front(), getType().getRank(),
                    [&] { return discardError(getContext()); });
  if (failed(axis))
    return {};
  auto inputs = llvm::map_to_vector(adaptor.getInputs(), [](Attribute input) {
    return getConstantBytes(cast<DenseElementsAttr>(input));
  });
  Bytes bytes;
  size_t runs = llvm::product_of(getType().getShape().take_front(*axis));
  for (size_t run = 0; run < runs && getType().getNumElements() != 0; ++run)
    for (ArrayRef<char> input : inputs)
      llvm::append_range(
          bytes, input.slice(run * (input.size() / runs), input.size() / runs));
  if (std::ssize(bytes) != getTensorBytes(getType()))
    return {};
  return getConstantFromBytes(getType(), bytes);
}

//===----------------------------------------------------------------------===//
// UnpackOp
//===----------------------------------------------------------------------===//

FailureOr<Shapes> UnpackOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (op.getCount() > maxIndexElements)
    return emitError() << "count " << op.getCount() << " is past the limit";
  Shape input = getShapeOf(op.getInput());
  if (!input.hasRank())
    return Shapes(op.getCount());
  Dims dims(input.getDims());
  FailureOr<int64_t> axis =
      normalizeAxis(op.getAxis(), std::ssize(dims), emitError);
  if (failed(axis))
    return failure();
  if (failed(mergeDim(dims[*axis], op.getCount())))
    return emitError() << "the size of axis " << *axis << " must be "
                       << op.getCount() << ", is " << dims[*axis];
  dims.erase(dims.begin() + *axis);
  return Shapes(op.getCount(), Shape(dims));
}

LogicalResult UnpackOp::verify() {
  for (Value output : getOutputs())
    if (getElementTypeOrSelf(output) != getElementTypeOrSelf(getInput()))
      return emitOpError("results must have the input's element type");
  return success();
}

// unpack(x) -> gather(x, 0), gather(x, 1)..., so unused results cost nothing.
LogicalResult UnpackOp::canonicalize(UnpackOp op, PatternRewriter &rewriter) {
  if (!op.getInput().getType().hasStaticShape())
    return rewriter.notifyMatchFailure(op, "the count is not yet checked");
  Value axis = createIndex(rewriter, op.getLoc(), op.getAxis());
  SmallVector<Value> slices;
  for (OpResult output : op.getOutputs()) {
    Value index = createIndex(rewriter, op.getLoc(), output.getResultNumber());
    slices.push_back(GatherOp::create(rewriter, op.getLoc(), output.getType(),
                                      op.getInput(), index, axis));
  }
  rewriter.replaceOp(op, slices);
  return success();
}

//===----------------------------------------------------------------------===//
// GatherOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> GatherOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  FailureOr<std::optional<int64_t>> given = readAxis(op.getAxis(), emitError);
  if (failed(given))
    return failure();
  Shape input = getShapeOf(op.getInput());
  Shape indices = getShapeOf(op.getIndices());
  if (!input.hasRank())
    return Shape();
  int64_t rank = std::ssize(input.getDims());
  FailureOr<int64_t> axis = normalizeAxis(given->value_or(-1), rank, emitError);
  if (failed(axis))
    return failure();
  if (!indices.hasRank())
    return Shape();

  int64_t indexRank = std::ssize(indices.getDims());
  int64_t batch = op.getBatchDims() + (op.getBatchDims() < 0 ? indexRank : 0);
  if (batch < 0 || batch > std::min(indexRank, *axis))
    return emitError() << "batch_dims " << op.getBatchDims()
                       << " must fit both the indices' rank " << indexRank
                       << " and axis " << *axis;
  if (!*given)
    return Shape(Dims(rank - 1 + indexRank - batch, ShapedType::kDynamic));
  Dims dims(input.getDims().take_front(*axis));
  for (int64_t i = 0; i < batch; ++i)
    if (failed(
            mergeInto(dims[i], indices.getDims()[i], "batch sizes", emitError)))
      return failure();
  llvm::append_range(dims, indices.getDims().drop_front(batch));
  llvm::append_range(dims, input.getDims().drop_front(*axis + 1));
  return Shape(dims);
}

bool GatherOp::mayFail() {
  std::optional<Dims> indices = getConstantInts(getIndices());
  TensorType input = getInput().getType();
  if (!indices || !input.hasRank() || !getConstantInts(getAxis()) ||
      isBounded(input))
    return true;
  int64_t size = input.getDimSize(getConstantAxis(getAxis(), input.getRank()));
  return llvm::any_of(*indices, [&](int64_t i) { return i < 0 || i >= size; });
}

DenseElementsAttr qgraph::takeSlices(DenseElementsAttr constant, int64_t axis,
                                     ArrayRef<int64_t> indices,
                                     ShapedType type) {
  ArrayRef<int64_t> dims = constant.getType().getShape();
  int64_t runs = llvm::product_of(dims.take_front(axis));
  int64_t length = llvm::product_of(dims.drop_front(axis + 1));
  if (runs * std::ssize(indices) * length != type.getNumElements() ||
      llvm::any_of(indices, [&](int64_t index) {
        return index < 0 || index >= dims[axis];
      }))
    return {};
  SmallVector<Attribute> elements;
  for (int64_t run = 0; run < runs && length != 0; ++run)
    for (int64_t index : indices)
      std::copy_n(constant.value_begin<Attribute>() +
                      (run * dims[axis] + index) * length,
                  length, std::back_inserter(elements));
  return DenseElementsAttr::get(type.clone(constant.getElementType()),
                                elements);
}

// Shape arithmetic picks sizes from a vector, and margins from a table.
OpFoldResult GatherOp::fold(FoldAdaptor adaptor) {
  if (!isFoldable(getType(), adaptor.getOperands()) || getBatchDims() != 0)
    return {};
  auto input = cast<DenseElementsAttr>(adaptor.getInput());
  std::optional<Dims> indices = getConstantInts(getIndices());
  std::optional<Dims> given = getConstantInts(getAxis());
  if (!indices || !given)
    return {};
  FailureOr<int64_t> axis =
      normalizeAxis(given->front(), input.getType().getRank(),
                    [&] { return discardError(getContext()); });
  return failed(axis) ? nullptr : takeSlices(input, *axis, *indices, getType());
}

//===----------------------------------------------------------------------===//
// PutOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> PutOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  if (failed(getDimsOfRank(op.getIndex(), 0, "index", emitError)))
    return failure();
  Shape input = getShapeOf(op.getInput());
  if (!input.hasRank())
    return input;
  Dims rest(input.getDims());
  auto axis = static_cast<int64_t>(op.getAxis());
  if (failed(normalizeAxis(axis, std::ssize(rest), emitError)))
    return failure();
  Shape slice = getShapeOf(op.getSlice());
  if (slice.hasRank() && slice.getDims().size() == rest.size())
    rest[axis] = ShapedType::kDynamic;
  else
    rest.erase(rest.begin() + axis);
  if (failed(mergeEqual(slice, Shape(rest),
                        "the slice's shape and the input's other sizes",
                        emitError)))
    return failure();
  return input;
}

//===----------------------------------------------------------------------===//
// TransposeOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> TransposeOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  ArrayRef<int64_t> order = op.getPermutation();
  if (!isPermutationVector(order))
    return emitError() << "[" << order << "] is not a permutation";
  FailureOr<Dims> dims =
      getDimsOfRank(op.getInput(), std::ssize(order), "input", emitError);
  if (failed(dims))
    return failure();
  return Shape(applyPermutation(ArrayRef(*dims), order));
}

// Weights of any size fold, as the model does not grow.
OpFoldResult TransposeOp::fold(FoldAdaptor adaptor) {
  if (isIdentityPermutation(getPermutation()) &&
      getInput().getType() == getType())
    return getInput();
  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  if (!input || !getType().hasStaticShape() || input.empty())
    return {};
  ArrayRef<int64_t> dims = getType().getShape();
  SmallVector<int64_t> strides = applyPermutation(
      computeStrides(input.getType().getShape()), getPermutation());
  int64_t size = getElementBytes(input.getElementType());
  Bytes source = getConstantBytes(input);
  Bytes result(source.size());
  for (int64_t i = 0; i < input.size(); ++i) {
    int64_t from = 0;
    for (int64_t rest = i, axis = std::ssize(dims) - 1; axis >= 0;
         rest /= dims[axis--])
      from += rest % dims[axis] * strides[axis];
    std::copy_n(&source[from * size], size, &result[i * size]);
  }
  return getConstantFromBytes(getType(), result);
}

bool qgraph::movesOnlyUnitAxes(ArrayRef<int64_t> dims,
                               ArrayRef<int64_t> permutation) {
  return llvm::is_sorted(llvm::filter_to_vector(
      permutation, [&](int64_t axis) { return dims[axis] != 1; }));
}

// transpose(transpose(x)) -> transpose(x), and a transpose that moves no
// element is a reshape.
LogicalResult TransposeOp::canonicalize(TransposeOp op,
                                        PatternRewriter &rewriter) {
  if (auto inner = op.getInput().getDefiningOp<TransposeOp>()) {
    rewriter.replaceOpWithNewOp<TransposeOp>(
        op, op.getType(), inner.getInput(),
        applyPermutation(inner.getPermutation(), op.getPermutation()));
    return success();
  }
  TensorType input = op.getInput().getType();
  if (!input.hasStaticShape() ||
      !movesOnlyUnitAxes(input.getShape(), op.getPermutation()))
    return rewriter.notifyMatchFailure(op, "moves elements");
  Value shape = createIndexVector(
      rewriter, op.getLoc(),
      applyPermutation(input.getShape(), op.getPermutation()));
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, op.getType(), op.getInput(),
                                         shape);
  return success();
}
