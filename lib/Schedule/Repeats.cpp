//===- Repeats.cpp - A batch as its items, one after another --------------===//

#include "Schedule.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// The leading axes of `tensor`, up to the last whose size is not fixed.
static Sizes getItems(Value tensor) {
  Sizes sizes = getSizes(tensor);
  while (!sizes.empty() && sizes.back().isConstant())
    sizes.pop_back();
  return sizes;
}

/// Whether `operand` has all items of the result of `op`, or one for them all.
static bool followsItems(Value operand, Operation *op, const Sizes &items) {
  Sizes sizes = getSizes(operand);
  size_t rank = getSizes(op->getResult(0)).size();
  if (isBounded(operand.getType()))
    return getItems(operand) == items &&
           (sizes.size() == rank || !op->hasTrait<IsPointwise>());
  return !op->hasTrait<IsPointwise>() || sizes.size() + items.size() <= rank ||
         multiplyAll(ArrayRef(sizes).drop_back(rank - items.size())) == 1;
}

void qexec::repeatByItem(DispatchOp dispatch) {
  Operation *op = dispatch.getRoot();
  if (!op || op->getNumResults() != 1 || !isBounded(op->getResultTypes()[0]))
    return;
  Value result = op->getResult(0);
  Sizes items = getItems(result);
  // Images can then join chains, and those two have only loops otherwise.
  bool gains = (items.size() == 1 && getSizes(result).size() == 4) ||
               isa<MeanOp, SoftmaxOp>(op) || !takesBounded(op);
  if (!gains || std::ssize(items) > getItemRank(op) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return followsItems(operand, op, items);
      }))
    return;

  SmallVector<Value> tensors(dispatch.getBody()->getArguments());
  tensors.push_back(result);
  for (Value tensor : tensors) {
    auto type = cast<RankedTensorType>(tensor.getType());
    if (!isBounded(type))
      continue;
    Dims dims(type.getShape());
    std::fill_n(dims.begin(), items.size(), 1);
    tensor.setType(RankedTensorType::get(dims, type.getElementType()));
  }
  dispatch.setRepeats(Ranges(dispatch).toMap(multiplyAll(items)));
}
