//===- ResolveTensorArrays.cpp - Tensor arrays as plain values ------------===//

#include "ArrayResolver.h"

#include "Dialect/ArrayHints.h"
#include "quant-opt/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_RESOLVETENSORARRAYSPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

static Dims countUpTo(int64_t size) {
  return llvm::to_vector<4>(llvm::seq(size));
}

LogicalResult ArrayResolver::replace(Value result,
                                     const FailureOr<Value> &value) {
  if (failed(value))
    return failure();
  if (getElementTypeOrSelf(*value) != getElementTypeOrSelf(result))
    return b.emitError("the array holds ")
           << getElementTypeOrSelf(*value) << ", the read expects "
           << getElementTypeOrSelf(result);
  result.replaceAllUsesWith(*value);
  return success();
}

LogicalResult ArrayResolver::create(ArrayCreateOp op) {
  if (!isPlainElement(op.getElementType()))
    return op.emitOpError("holds the unsupported type ") << op.getElementType();
  ArrayState &array = states.emplace_back(
      ArrayState{.element = op.getElementType(),
                 .elementShape = readElementShape(op.getElementShape()),
                 .canGrow = op.getDynamicSize(),
                 .clearsOnRead = op.getClearAfterRead(),
                 .isList = op.getList(),
                 .hasIdenticalShapes = op->hasAttr(identicalShapesAttrName)});
  if (auto limit = op->getAttrOfType<IntegerAttr>(maxSizeAttrName))
    array.maxSize = std::min(limit.getValue().getSExtValue(), array.maxSize);
  arrays[op.getHandle()] = &array;
  return array.resize(b, getConstantInts(op.getSize())->front());
}

LogicalResult ArrayResolver::apply(ArrayCopyOp op, ArrayState &array) {
  arrays[op.getCopy()] = &states.emplace_back(array);
  states.back().canGrow = op.getDynamicSize();
  return success();
}

LogicalResult ArrayResolver::apply(ArrayGradOp op, ArrayState &array) {
  ArrayState *&companion = array.companions[op.getSource()];
  if (!companion)
    companion = &states.emplace_back(array.createCompanion());
  arrays[op.getCompanion()] = companion;
  return success();
}

LogicalResult ArrayResolver::apply(ArrayCloseOp, ArrayState &array) {
  array.isClosed = true;
  return success();
}

LogicalResult ArrayResolver::apply(ArraySizeOp op, ArrayState &array) {
  auto type = RankedTensorType::get({}, b.getI32Type());
  auto size = static_cast<int32_t>(array.slots.size());
  return replace(
      op.getSize(),
      Value(ConstantOp::create(b, type, DenseElementsAttr::get(type, size))));
}

LogicalResult ArrayResolver::apply(ArrayWriteOp op, ArrayState &array) {
  return array.write(b, getConstantInts(op.getIndex())->front(), op.getValue());
}

FailureOr<int64_t> ArrayResolver::countRows(Value value) {
  auto type = cast<ShapedType>(value.getType());
  if (!type.hasRank() || type.getRank() == 0 || type.isDynamicDim(0))
    return b.emitError("the value needs a known number of rows, has type ")
           << type;
  if (type.getDimSize(0) > ArrayState::maxSlots)
    return b.emitError("the value has more than ")
           << ArrayState::maxSlots << " rows";
  return type.getDimSize(0);
}

LogicalResult ArrayResolver::writeRows(ArrayState &array,
                                       ArrayRef<int64_t> indices, Value value) {
  Value axis = createIndex(b, b.getLoc(), 0);
  for (auto [row, index] : llvm::enumerate(indices))
    if (failed(array.write(
            b, index,
            build<GatherOp>(b, getElementTypeOrSelf(value), value,
                            createIndex(b, b.getLoc(), row), axis))))
      return failure();
  return success();
}

LogicalResult ArrayResolver::apply(ArrayScatterOp op, ArrayState &array) {
  if (failed(countRows(op.getValue())))
    return failure();
  return writeRows(array, *getConstantInts(op.getIndices()), op.getValue());
}

LogicalResult ArrayResolver::apply(ArrayUnpackOp op, ArrayState &array) {
  FailureOr<int64_t> rows = countRows(op.getValue());
  if (failed(rows))
    return failure();
  if (!array.canGrow && *rows != std::ssize(array.slots))
    return b.emitError("the value has ")
           << *rows << " rows, the array " << array.slots.size() << " slots";
  return writeRows(array, countUpTo(*rows), op.getValue());
}

LogicalResult ArrayResolver::apply(ArraySplitOp op, ArrayState &array) {
  FailureOr<int64_t> rows = countRows(op.getValue());
  if (failed(rows))
    return failure();
  Dims lengths = *getConstantInts(op.getLengths());
  if (llvm::any_of(lengths, [&](int64_t n) { return n < 0 || n > *rows; }) ||
      llvm::sum_of(lengths) != *rows)
    return b.emitError("lengths [")
           << ArrayRef(lengths) << "] must add up to the value's " << *rows
           << " rows";
  if (!array.canGrow && lengths.size() != array.slots.size())
    return b.emitError("there are ") << lengths.size() << " lengths, and "
                                     << array.slots.size() << " slots";
  auto vector = [&](int64_t value) {
    return createIndexVector(b, b.getLoc(), value);
  };
  Value stride = vector(1);
  int64_t end = 0;
  for (auto [index, length] : llvm::enumerate(lengths)) {
    Value begin = vector(end);
    end += length;
    Value part =
        build<StridedSliceOp>(b, getElementTypeOrSelf(op.getValue()),
                              op.getValue(), begin, vector(end), stride);
    if (failed(array.write(b, index, part)))
      return failure();
  }
  return success();
}

LogicalResult ArrayResolver::apply(ArrayReadOp op, ArrayState &array) {
  return replace(op.getValue(),
                 array.read(b, getConstantInts(op.getIndex())->front(),
                            readElementShape(op.getElementShape())));
}

FailureOr<SmallVector<Value>>
ArrayResolver::readSlots(ArrayState &array, ArrayRef<int64_t> indices,
                         const Shape &expected) {
  SmallVector<Value> values;
  for (int64_t index : indices) {
    FailureOr<Value> value = array.read(b, index, expected);
    if (failed(value))
      return failure();
    values.push_back(*value);
  }
  return values;
}

FailureOr<Value> ArrayResolver::createEmpty(ArrayState &array,
                                            const Shape &rowShape) {
  if (!rowShape.hasRank() || ShapedType::isDynamicShape(rowShape.getDims()))
    return b.emitError("no slot is read, so the element shape must be known");
  Dims dims{0};
  llvm::append_range(dims, rowShape.getDims());
  return createZeros(b, b.getLoc(), RankedTensorType::get(dims, array.element));
}

LogicalResult ArrayResolver::stack(Operation *op, ArrayState &array,
                                   ArrayRef<int64_t> indices) {
  Shape expected = readElementShape(op->getOperands().back());
  if (indices.empty())
    return replace(op->getResult(0),
                   createEmpty(array, mergeShapes(expected, array.elementShape)
                                          .value_or(expected)));
  FailureOr<SmallVector<Value>> values = readSlots(array, indices, expected);
  if (failed(values))
    return failure();
  return replace(op->getResult(0),
                 createInferred<PackOp>(b, array.element, ValueRange(*values),
                                        int64_t{0}));
}

LogicalResult ArrayResolver::apply(ArrayGatherOp op, ArrayState &array) {
  return stack(op, array, *getConstantInts(op.getIndices()));
}

LogicalResult ArrayResolver::apply(ArrayPackOp op, ArrayState &array) {
  if (auto count = op->getAttrOfType<IntegerAttr>(slotCountAttrName);
      count && count.getValue() != array.slots.size())
    return b.emitError("expected ")
           << count.getValue().getSExtValue() << " slots, the array has "
           << array.slots.size();
  return stack(op, array, countUpTo(std::ssize(array.slots)));
}

/// Gives a list's unwritten slots what `op` knows of the shapes of their zeros.
static void shapeUnwrittenSlots(ArrayConcatOp op, ArrayState &list) {
  Shape row = readElementShape(op.getElementShape());
  auto learnFrom = [&](const Shape &shape) {
    if (shape.hasRank() && !shape.getDims().empty())
      row = mergeShapes(row, Shape(shape.getDims().drop_front())).value_or(row);
  };
  learnFrom(list.elementShape);
  for (const ArrayState::Slot &slot : list.slots)
    if (slot.value)
      learnFrom(getShapeOf(slot.value));
  if (!row.hasRank())
    return;
  auto rows = op->getAttrOfType<DenseI64ArrayAttr>(unwrittenRowsAttrName);
  ArrayRef<int64_t> given = rows ? rows.asArrayRef() : ArrayRef<int64_t>();
  Dims dims{ShapedType::kDynamic};
  llvm::append_range(dims, row.getDims());
  Shape usual =
      mergeShapes(Shape(dims), list.elementShape).value_or(Shape(dims));
  for (auto [index, slot] : llvm::enumerate(list.slots)) {
    bool isGiven = index < given.size() && given[index] >= 0;
    dims.front() = isGiven ? given[index] : ShapedType::kDynamic;
    slot.shape = isGiven ? Shape(dims) : usual;
  }
}

LogicalResult ArrayResolver::apply(ArrayConcatOp op, ArrayState &original) {
  // Other readers of a list do not see the shapes that this one is given.
  ArrayState &array =
      original.isList ? states.emplace_back(original) : original;
  if (array.isList)
    shapeUnwrittenSlots(op, array);
  FailureOr<SmallVector<Value>> values =
      readSlots(array, countUpTo(std::ssize(array.slots)), Shape());
  if (failed(values))
    return failure();
  Dims lengths;
  for (Value value : *values) {
    FailureOr<int64_t> rows = countRows(value);
    if (failed(rows))
      return failure();
    lengths.push_back(*rows);
  }
  op.getLengths().replaceAllUsesWith(createIndexVector(b, b.getLoc(), lengths));
  if (values->empty())
    return replace(op.getValue(),
                   createEmpty(array, readElementShape(op.getElementShape())));
  return replace(op.getValue(),
                 createInferred<ConcatOp>(b, array.element, ValueRange(*values),
                                          createIndex(b, b.getLoc(), 0)));
}

LogicalResult ArrayResolver::resolve(Operation *op) {
  b.setLoc(op->getLoc());
  b.setInsertionPoint(op);
  ArrayState *array = arrays.lookup(op->getOperand(0));
  if (array && array->isClosed)
    return op->emitOpError("uses an array after it was closed");
  if (array && worksStacked(op, *array))
    return applyStacked(op, *array);
  if (failed(verifyCompileTimeOperands(op)))
    return failure();
  if (auto creation = dyn_cast<ArrayCreateOp>(op))
    return create(creation);
  if (!array)
    return op->emitOpError("needs a handle that the graph itself creates");
  if (!isa<ArrayCloseOp, ArrayCopyOp, ArraySizeOp>(op))
    array->unstack(b);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<ArrayCloseOp, ArrayConcatOp, ArrayCopyOp, ArrayGatherOp,
            ArrayGradOp, ArrayPackOp, ArrayReadOp, ArrayScatterOp, ArraySizeOp,
            ArraySplitOp, ArrayUnpackOp, ArrayWriteOp>(
          [&](auto typed) { return apply(typed, *array); });
}

LogicalResult ArrayResolver::resolve(Block &block) {
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    auto shaped = dyn_cast<InferShapedTypeOpInterface>(op);
    if (op->hasTrait<IsArrayOp>()) {
      if (failed(refineResultTypes(shaped)) || failed(resolve(op)))
        return failure();
      resolved.push_back(op);
    } else if (isControlFlow(op)
                   ? failed(resolveRegions(op))
                   : shaped && failed(refineAndFold(shaped, folder))) {
      return failure();
    }
  }
  return success();
}

LogicalResult ArrayResolver::run() {
  hasControlFlow = llvm::any_of(
      function.front(), [](Operation &op) { return isControlFlow(&op); });
  if (failed(resolve(function.front())))
    return failure();
  createUnwrittenStacks(function);

  // What is still used is flows, which carry no data, and handles.
  b.setInsertionPointToStart(&function.front());
  for (Operation *op : llvm::reverse(resolved)) {
    for (Value result : op->getResults()) {
      if (result.use_empty())
        continue;
      if (!getElementTypeOrSelf(result).isF32())
        return op->emitOpError("gives a handle that leaves the graph");
      result.replaceAllUsesWith(createFloat(b, op->getLoc(), 0));
    }
    op->erase();
  }
  updateSignature(function);
  return success();
}

namespace {
struct ResolveTensorArrays
    : qgraph::impl::ResolveTensorArraysPassBase<ResolveTensorArrays> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function.getBody().hasOneBlock() &&
          llvm::any_of(
              getGraphOps(function),
              [](Operation *op) { return op->hasTrait<IsArrayOp>(); }) &&
          failed(ArrayResolver(function).run()))
        return signalPassFailure();
  }
};
} // namespace
