//===- StackedArrays.cpp - A tensor array as one tensor -------------------===//

#include "ArrayState.h"
#include "Dialect/ControlFlow.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::qgraph;

/// Stands for an array of zeros. Its slots' shape may come only with the first
/// write, inside the loop.
using UnwrittenOp = UnrealizedConversionCastOp;

static bool isStatic(const Shape &shape) {
  return shape.hasRank() && ShapedType::isStaticShape(shape.getDims());
}

LogicalResult ArrayState::stack(ImplicitLocOpBuilder &b) {
  if (stacked)
    return success();
  if (addsWrites)
    return b.emitError(
        "an array of gradients in a branch or a loop is unsupported");
  Shape shape = elementShape;
  for (const Slot &slot : slots) {
    FailureOr<Shape> merged =
        mergeShapes(shape, slot.value ? getShapeOf(slot.value) : slot.shape);
    if (failed(merged))
      return b.emitError("an array with slots of different shapes is "
                         "unsupported in a branch or a loop");
    shape = *merged;
  }
  wasStacked = true;
  clearsOnRead = false;
  if (llvm::none_of(slots, [](const Slot &slot) { return slot.value; })) {
    stacked =
        UnwrittenOp::create(b, UnrankedTensorType::get(element), ValueRange())
            .getResult(0);
    return isStatic(shape) ? learnShape(b, shape) : success();
  }
  SmallVector<Value> values;
  for (int64_t index : llvm::seq(std::ssize(slots))) {
    FailureOr<Value> value = read(b, index, shape);
    if (failed(value))
      return failure();
    values.push_back(*value);
  }
  stacked = build<PackOp>(b, element, ValueRange(values), int64_t{0});
  return success();
}

void ArrayState::unstack(ImplicitLocOpBuilder &b) {
  if (!stacked)
    return;
  bool isWritten = getShapeOf(stacked).hasRank();
  Value axis = createIndex(b, b.getLoc(), 0);
  for (auto [index, slot] : llvm::enumerate(slots))
    slot = {isWritten ? build<GatherOp>(b, element, stacked,
                                        createIndex(b, b.getLoc(), index), axis)
                      : Value()};
  stacked = {};
}

LogicalResult ArrayState::learnShape(ImplicitLocOpBuilder &b,
                                     const Shape &slot) {
  auto emitError = [&] { return b.emitError(); };
  Shape known = getShapeOf(stacked);
  bool isKnown = known.hasRank();
  FailureOr<Shape> shape = mergeEqual(
      slot, isKnown ? Shape(known.getDims().drop_front()) : elementShape,
      "the value's and the elements' shapes", emitError);
  if (failed(shape) || isKnown)
    return shape;
  if (!isStatic(*shape))
    return emitError() << "an array whose slots have an unknown shape is "
                          "unsupported in a branch or a loop";
  Dims dims{std::ssize(slots)};
  llvm::append_range(dims, shape->getDims());
  auto type = RankedTensorType::get(dims, element);
  if (failed(verifyTensorType(type, emitError)) ||
      failed(verifyConstantSize(type, emitError)))
    return failure();
  for (Value same = stacked; same; same = getFirstSource(same))
    same.setType(type);
  return success();
}

static LogicalResult verifyElement(ImplicitLocOpBuilder &b, Type element,
                                   Value value) {
  if (getElementTypeOrSelf(value) != element)
    return b.emitError("the array holds ")
           << element << ", the value is " << getElementTypeOrSelf(value);
  return success();
}

LogicalResult ArrayState::assignStacked(ImplicitLocOpBuilder &b, Value rows) {
  stacked = rows;
  wasStacked = true;
  clearsOnRead = false;
  return success(succeeded(verifyElement(b, element, rows)) &&
                 succeeded(resize(b, getDims(rows).front())) &&
                 succeeded(learnShape(b, elementShape)));
}

LogicalResult ArrayState::writeStacked(ImplicitLocOpBuilder &b, Value index,
                                       Value value) {
  if (canGrow)
    return b.emitError("an array that may grow is unsupported in a branch or a "
                       "loop; give it a fixed size");
  if (failed(verifyElement(b, element, value)) ||
      failed(learnShape(b, getShapeOf(value))))
    return failure();
  stacked = build<PutOp>(b, element, stacked, value, index, 0);
  return success();
}

FailureOr<Value> ArrayState::readStacked(ImplicitLocOpBuilder &b, Value indices,
                                         const Shape &expected) {
  if (failed(learnShape(b, expected)))
    return failure();
  return indices ? build<GatherOp>(b, element, stacked, indices,
                                   createIndex(b, b.getLoc(), 0))
                 : stacked;
}

void qgraph::createUnwrittenStacks(func::FuncOp function) {
  function.walk([](UnwrittenOp op) {
    auto type = op.getInputs().empty() && op.getNumResults() == 1
                    ? dyn_cast<TensorType>(op.getType(0))
                    : nullptr;
    if (!type || !isPlainElement(type.getElementType()))
      return;
    // One that never got a shape is never read.
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Value zeros = createZeros(
        b, b.getLoc(),
        type.clone(type.hasRank() ? type.getShape() : ArrayRef<int64_t>()));
    op.getResult(0).replaceAllUsesWith(
        b.createOrFold<tensor::CastOp>(type, zeros));
    op.erase();
  });
}
