//===- NodeBuilder.cpp - Builds the ops of one source node ----------------===//

#include "NodeBuilder.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::qgraph;

InFlightDiagnostic NodeBuilder::emitError() {
  if (std::exchange(isFailed, true))
    return discardError(b.getContext());
  return b.emitError() << operatorName << ": ";
}

void NodeBuilder::requireSameElement(ArrayRef<Value> tensors) {
  for (Value tensor : tensors)
    if (tensor &&
        getElementTypeOrSelf(tensor) != getElementTypeOrSelf(tensors.front()))
      emitError() << "element types must be equal, are "
                  << getElementTypeOrSelf(tensors.front()) << " and "
                  << getElementTypeOrSelf(tensor);
}

ArrayRef<int64_t> NodeBuilder::getDims(Value tensor) {
  if (auto type = dyn_cast<RankedTensorType>(tensor.getType()))
    return type.getShape();
  emitError() << "an input whose rank is unknown is unsupported";
  return {};
}

FailureOr<int64_t> NodeBuilder::normalize(int64_t axis, int64_t rank) {
  return normalizeAxis(axis, rank, [&] { return emitError(); });
}

Values NodeBuilder::finish(Operation *op) {
  isFailed = isFailed || failed(verify(op)) ||
             failed(refineResultTypes(cast<InferShapedTypeOpInterface>(op)));
  Values folded;
  if (isFailed || op->getNumResults() != 1 ||
      !(couldDecideShape(op->getResult(0)) || isa<ReinterpretOp>(op)) ||
      failed(b.tryFold(op, folded)) || folded.empty())
    return op->getResults();
  return folded;
}

Value NodeBuilder::evaluate(const Formula &formula, Type element) {
  Value result = element ? formula.evaluate(b, element) : formula.evaluate(b);
  auto map = result.getDefiningOp<MapOp>();
  return map ? finish(map).front() : result;
}

Value NodeBuilder::getSize(Value tensor, int64_t axis) {
  ArrayRef<int64_t> dims = getDims(tensor);
  if (axis < std::ssize(dims) && ShapedType::isStatic(dims[axis]))
    return index(dims[axis]);
  return gather(create<ShapeOp>(b.getI64Type(), tensor), index(axis), 0);
}

Value NodeBuilder::countTo(Value limit) {
  return create<SequenceOp>(b.getI64Type(), index(0), limit, index(1));
}

Value NodeBuilder::reshape(Value tensor, ArrayRef<Value> sizes) {
  return apply<ReshapeOp>(tensor, create<PackOp>(b.getI64Type(), sizes, 0));
}

Value NodeBuilder::concat(ValueRange tensors, int64_t axis) {
  return create<ConcatOp>(getElementTypeOrSelf(tensors.front()), tensors,
                          index(axis));
}

Value NodeBuilder::alongAxis(Value vector, int64_t axis, int64_t rank) {
  Dims dims{-1};
  dims.resize(std::max<int64_t>(rank - axis, 1), 1);
  return apply<ReshapeOp>(vector, indices(dims));
}

Value NodeBuilder::flatten(Value tensor, int64_t axis) {
  auto countElements = [&](int64_t begin, int64_t end) {
    Formula count = index(1);
    for (int64_t each : llvm::seq(begin, end))
      count = count * getSize(tensor, each);
    return evaluate(count);
  };
  // With a -1, the columns stay known when only the batch is open.
  Value columns = countElements(axis, getRank(tensor));
  bool isKnown = getConstantInts(columns).value_or(Dims{0}).front() > 0;
  return reshape(tensor,
                 {isKnown ? index(-1) : countElements(0, axis), columns});
}
