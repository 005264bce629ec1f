//===- ArrayState.cpp - A tensor array, run at compile time ---------------===//

#include "ArrayState.h"

using namespace mlir;
using namespace mlir::qgraph;

LogicalResult ArrayState::resize(ImplicitLocOpBuilder &b, int64_t size) {
  if (size < 0 || size > maxSize)
    return b.emitError("an array's size must be from 0 to ")
           << maxSize << ", is " << size;
  slots.resize(size);
  return success();
}

static InFlightDiagnostic emitOutside(ImplicitLocOpBuilder &b, int64_t index,
                                      size_t size) {
  return b.emitError("slot ")
         << index << " is outside an array of size " << size;
}

LogicalResult ArrayState::write(ImplicitLocOpBuilder &b, int64_t index,
                                Value value) {
  if (canGrow && index >= std::ssize(slots) &&
      failed(resize(b, std::min(index, maxSlots) + 1)))
    return failure();
  if (index < 0 || index >= std::ssize(slots))
    return emitOutside(b, index, slots.size());
  if (getElementTypeOrSelf(value) != element)
    return b.emitError("the array holds ")
           << element << ", the value is " << getElementTypeOrSelf(value);
  auto emitError = [&] { return b.emitError(); };
  if (failed(mergeEqual(getShapeOf(value), elementShape,
                        "the value's and the elements' shapes", emitError)))
    return failure();

  if (hasIdenticalShapes && getShapeOf(value).hasRank())
    elementShape = getShapeOf(value);

  Slot &slot = slots[index];
  bool isWrittenOnce = !isList && !wasStacked;
  if (isWrittenOnce && slot.wasRead)
    return b.emitError("slot ") << index << " is written after it was read";
  if (isWrittenOnce && slot.value && !addsWrites)
    return b.emitError("slot ") << index << " is written twice";
  if (addsWrites && slot.value) {
    if (failed(mergeEqual(getShapeOf(value), getShapeOf(slot.value),
                          "the shapes of summed writes", emitError)))
      return failure();
    value = (Formula(slot.value) + value).evaluate(b, element);
  }
  slot.value = value;
  return success();
}

FailureOr<Value> ArrayState::read(ImplicitLocOpBuilder &b, int64_t index,
                                  const Shape &expected) {
  if (index < 0 || index >= std::ssize(slots))
    return emitOutside(b, index, slots.size());
  Slot &slot = slots[index];
  if (std::exchange(slot.wasRead, true) && clearsOnRead)
    return b.emitError("slot ")
           << index << " is read twice, and the first read cleared it";
  auto emitError = [&] { return b.emitError(); };
  FailureOr<Shape> shape = mergeEqual(
      slot.value ? getShapeOf(slot.value)
                 : (slot.shape.hasRank() ? slot.shape : elementShape),
      expected, "the element shapes", emitError);
  if (failed(shape))
    return failure();
  if (slot.value)
    return slot.value;

  // A list's unwritten slots look like its others.
  for (const Slot &other : slots)
    if (isList && other.value)
      shape = mergeShapes(*shape, getShapeOf(other.value)).value_or(*shape);
  if (!shape->hasRank() || ShapedType::isDynamicShape(shape->getDims()))
    return b.emitError("slot ")
           << index
           << " is read before it is written, and its shape is unknown";
  if (failed(verifyWithinLimits(shape->getDims(), emitError)))
    return failure();
  return createZeros(b, b.getLoc(),
                     RankedTensorType::get(shape->getDims(), element));
}

ArrayState ArrayState::createCompanion() {
  canGrow = false;
  ArrayState companion{.element = element,
                       .elementShape = elementShape,
                       .clearsOnRead = true,
                       .addsWrites = true};
  for (const Slot &slot : slots)
    companion.slots.push_back(
        {.shape = slot.value ? getShapeOf(slot.value) : Shape()});
  return companion;
}
