//===- ArraysInRegions.cpp - Tensor arrays in branches and loops ----------===//
//
// There an array is one tensor, which the regions carry as they would any
// other.
//
//===----------------------------------------------------------------------===//

#include "ArrayResolver.h"
#include "Dialect/ArrayHints.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::qgraph;

/// Whether `indices` are 0, 1, 2... below `size`.
static bool countsUpTo(Value indices, int64_t size) {
  std::optional<Dims> known = getConstantInts(indices);
  return known && llvm::equal(*known, llvm::seq(size));
}

/// The value with which `op` writes every slot of the unwritten `array`.
static Value getAllRows(Operation *op, const ArrayState &array) {
  auto unpack = dyn_cast<ArrayUnpackOp>(op);
  auto scatter = dyn_cast<ArrayScatterOp>(op);
  if ((!unpack && !scatter) || array.stacked || array.addsWrites ||
      llvm::any_of(array.slots,
                   [](const ArrayState::Slot &slot) { return slot.value; }))
    return {};
  TypedValue<TensorType> rows = unpack ? unpack.getValue() : scatter.getValue();
  if (!rows.getType().hasStaticShape() || rows.getType().getRank() == 0)
    return {};
  int64_t count = rows.getType().getDimSize(0);
  bool fills = array.canGrow ? count >= std::ssize(array.slots)
                             : count == std::ssize(array.slots);
  return fills && (unpack || countsUpTo(scatter.getIndices(), count)) ? rows
                                                                      : Value();
}

bool ArrayResolver::worksStacked(Operation *op, ArrayState &array) {
  if (isa<ArrayReadOp, ArrayWriteOp>(op)) {
    if (!getConstantInts(op->getOperand(1)))
      return array.stacked || isInControlFlow(op);
    return array.stacked && (isa<ArrayReadOp>(op) || !array.canGrow);
  }
  if (auto count = op->getAttrOfType<IntegerAttr>(slotCountAttrName);
      count && count.getValue() != array.slots.size())
    return false;
  if (isa<ArrayGatherOp, ArrayPackOp>(op))
    return array.stacked != nullptr;
  // A loop would only stack the rows again.
  return hasControlFlow && getAllRows(op, array);
}

LogicalResult ArrayResolver::applyStacked(Operation *op, ArrayState &array) {
  if (Value rows = getAllRows(op, array))
    return array.assignStacked(b, rows);
  if (failed(array.stack(b)))
    return failure();
  if (auto write = dyn_cast<ArrayWriteOp>(op))
    return array.writeStacked(b, write.getIndex(), write.getValue());
  bool readsAll = isa<ArrayPackOp>(op) ||
                  (isa<ArrayGatherOp>(op) &&
                   countsUpTo(op->getOperand(1), std::ssize(array.slots)));
  return replace(op->getResult(0),
                 array.readStacked(b, readsAll ? Value() : op->getOperand(1),
                                   readElementShape(op->getOperands().back())));
}

FailureOr<ArrayResolver::Handovers>
ArrayResolver::hand(const MutableOperandRange &sources, size_t numCaptured) {
  b.setLoc(sources.getOwner()->getLoc());
  b.setInsertionPoint(sources.getOwner());
  Handovers handovers;
  for (unsigned position : llvm::seq(sources.size())) {
    OpOperand &source = sources[position];
    ArrayState *array = arrays.lookup(source.get());
    if (!array)
      continue;
    if (failed(array->stack(b)))
      return failure();
    bool isShared = !array->isList || position + numCaptured >= sources.size();
    handovers.push_back(
        {position, source.get().getType(), isShared ? array : nullptr, *array});
    source.set(array->stacked);
  }
  return handovers;
}

// Each target now holds the tensor, so a stand-in takes over as the handle.
void ArrayResolver::take(const Handovers &handovers, ValueRange targets) {
  for (const Handover &each : handovers) {
    Value target = targets[each.position];
    b.setInsertionPointAfterValue(target);
    Operation *standIn =
        UnrealizedConversionCastOp::create(b, each.handle, ValueRange());
    resolved.push_back(standIn);
    target.replaceAllUsesWith(standIn->getResult(0));
    ArrayState *array = each.shared ? each.shared : &states.emplace_back();
    *array = each.contents;
    array->stacked = target;
    arrays[standIn->getResult(0)] = array;
  }
}

LogicalResult ArrayResolver::verifyAlike(const Handovers &first,
                                         const Handovers &second) {
  if (!llvm::equal(first, second, [](const Handover &x, const Handover &y) {
        return x.position == y.position && x.shared == y.shared;
      }))
    return b.emitError("a handle that names different arrays on different "
                       "paths is unsupported");
  for (auto [x, y] : llvm::zip_equal(first, second))
    if (x.contents.slots.size() != y.contents.slots.size())
      return b.emitError("an array that grows in a branch or a loop is "
                         "unsupported: it has ")
             << x.contents.slots.size() << " slots on one path and "
             << y.contents.slots.size() << " on another";
  return success();
}

LogicalResult ArrayResolver::resolveBranches(scf::IfOp op, size_t numCaptured) {
  SmallVector<std::pair<ArrayState *, ArrayState>, 0> atEntry;
  for (Value handle : op.thenYield().getOperands().take_back(numCaptured)) {
    b.setInsertionPoint(op);
    if (failed(arrays[handle]->stack(b)))
      return failure();
    atEntry.emplace_back(arrays[handle], *arrays[handle]);
  }
  SmallVector<Handovers, 2> paths;
  if (failed(refineRegions(op, [&](Region &region) {
        for (auto &[array, contents] : atEntry)
          *array = contents;
        if (failed(resolve(region.front())))
          return failure();
        auto path = hand(region.front().getTerminator(), numCaptured);
        if (failed(path))
          return failure();
        paths.push_back(std::move(*path));
        return verifyAlike(paths.front(), paths.back());
      })))
    return failure();
  take(paths.front(), op.getResults());
  return success();
}

LogicalResult ArrayResolver::resolveLoop(scf::WhileOp op, size_t numCaptured) {
  FailureOr<Handovers> entering = hand(op.getInitsMutable(), numCaptured);
  FailureOr<Handovers> leaving;
  auto resolveTest = [&] {
    take(*entering, op.getBeforeArguments());
    return success(
        succeeded(resolve(*op.getBeforeBody())) &&
        succeeded(leaving =
                      hand(op.getConditionOp().getArgsMutable(), numCaptured)));
  };
  auto resolveBody = [&] {
    take(*leaving, op.getAfterArguments());
    if (failed(resolve(*op.getAfterBody())))
      return failure();
    FailureOr<Handovers> again =
        hand(op.getYieldOp().getResultsMutable(), numCaptured);
    return failed(again) ? failure() : verifyAlike(*entering, *again);
  };
  if (failed(entering) || failed(refineRegions(op, [&](Region &region) {
        return &region == &op.getBefore() ? resolveTest() : resolveBody();
      })))
    return failure();
  // The body may have found a shape since the results took their types.
  if (failed(joinTypes(getExits(op))))
    return failure();
  take(*leaving, op.getResults());
  return success();
}

/// Lets the arrays that the regions use from outside go through `op` as its
/// other values do, since the regions may write them.
LogicalResult ArrayResolver::resolveRegions(Operation *op) {
  if (op->getNumRegions() == 0)
    return joinTypes(getExits(op));
  b.setLoc(op->getLoc());
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  captured.remove_if([&](Value value) { return !arrays.contains(value); });

  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    for (Value handle : captured)
      loop.getYieldOp().getResultsMutable().append(addCarried(loop, handle));
    return resolveLoop(cast<scf::WhileOp>(updateResults(op)), captured.size());
  }
  for (Region &region : op->getRegions()) {
    scf::IfOp::ensureTerminator(region, b, b.getLoc());
    MutableOperandRange(region.front().getTerminator())
        .append(captured.getArrayRef());
  }
  return resolveBranches(cast<scf::IfOp>(updateResults(op)), captured.size());
}
