//===- Node.cpp - One node, ready to translate ----------------------------===//

#include "Node.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

InFlightDiagnostic Node::emitError() {
  if (std::exchange(isFailed, true))
    return discardError(b.getContext());
  return b.emitError() << def.op_type() << ": ";
}

void Node::requireSameElement(ArrayRef<Value> tensors) {
  for (Value tensor : tensors)
    if (tensor &&
        getElementTypeOrSelf(tensor) != getElementTypeOrSelf(tensors.front()))
      emitError() << "element types must be equal, are "
                  << getElementTypeOrSelf(tensors.front()) << " and "
                  << getElementTypeOrSelf(tensor);
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

const AttributeProto *Node::find(StringRef name,
                                 AttributeProto::AttributeType type) {
  known.insert(name);
  auto found =
      std::ranges::find(def.attribute(), name.str(), &AttributeProto::name);
  if (found == def.attribute().end())
    return nullptr;
  if (found->type() == type)
    return &*found;
  emitError() << "attribute '" << name << "' must be "
              << AttributeProto::AttributeType_Name(type) << ", is "
              << AttributeProto::AttributeType_Name(found->type());
  return nullptr;
}

int64_t Node::getInt(StringRef name, int64_t fallback) {
  const AttributeProto *found = find(name, AttributeProto::INT);
  return found ? found->i() : fallback;
}

float Node::getFloat(StringRef name, float fallback) {
  const AttributeProto *found = find(name, AttributeProto::FLOAT);
  return found ? found->f() : fallback;
}

StringRef Node::getString(StringRef name, StringRef fallback) {
  const AttributeProto *found = find(name, AttributeProto::STRING);
  return found ? StringRef(found->s()) : fallback;
}

Dims Node::getInts(StringRef name, Dims fallback) {
  const AttributeProto *found = find(name, AttributeProto::INTS);
  return found ? llvm::to_vector<4>(found->ints()) : std::move(fallback);
}

Type Node::getType(StringRef name, Type fallback) {
  int64_t given = getInt(name, TensorProto::UNDEFINED);
  if (given == TensorProto::UNDEFINED)
    return fallback;
  return convertElement(given, b.getContext(), [&] { return emitError(); })
      .value_or(fallback);
}

Value Node::getTensor(StringRef name) {
  const AttributeProto *found = find(name, AttributeProto::TENSOR);
  if (!found)
    return {};
  auto value = readTensor(found->t(), dataFolder, b.getContext(),
                          [&] { return emitError(); });
  return succeeded(value) ? constant(*value) : Value();
}

void Node::reportUnreadAttributes() {
  for (const AttributeProto &attribute : def.attribute())
    if (!known.contains(attribute.name()))
      emitError() << "unsupported attribute '" << attribute.name() << "'";
}

Value Node::getList(size_t input, StringRef attribute) {
  if (Value given = (*this)[input])
    return apply<ReshapeOp>(evaluate(given, b.getI64Type()), indices({-1}));
  return find(attribute, AttributeProto::INTS) ? indices(getInts(attribute))
                                               : Value();
}

Dims Node::getConstantList(size_t input, StringRef attribute) {
  Value given = (*this)[input];
  if (!given)
    return getInts(attribute);
  std::optional<Dims> values = getConstantInts(given);
  if (!values)
    emitError() << attribute << " that are not constant are unsupported";
  return values.value_or(Dims());
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

ArrayRef<int64_t> Node::getDims(Value tensor) {
  if (auto type = dyn_cast<RankedTensorType>(tensor.getType()))
    return type.getShape();
  emitError() << "an input whose rank is unknown is unsupported";
  return {};
}

FailureOr<int64_t> Node::normalize(int64_t axis, int64_t rank) {
  return normalizeAxis(axis, rank, [&] { return emitError(); });
}

Values Node::finish(Operation *op) {
  isFailed = isFailed || failed(verify(op)) ||
             failed(refineResultTypes(cast<InferShapedTypeOpInterface>(op)));
  Values folded;
  if (isFailed ||
      !(couldDecideShape(op->getResult(0)) || isa<ReinterpretOp>(op)) ||
      failed(b.tryFold(op, folded)) || folded.empty())
    return op->getResults();
  return folded;
}

Value Node::evaluate(const Formula &formula, Type element) {
  Value result = element ? formula.evaluate(b, element) : formula.evaluate(b);
  auto map = result.getDefiningOp<MapOp>();
  return map ? finish(map).front() : result;
}

Value Node::getSize(Value tensor, int64_t axis) {
  ArrayRef<int64_t> dims = getDims(tensor);
  if (axis < std::ssize(dims) && ShapedType::isStatic(dims[axis]))
    return index(dims[axis]);
  return gather(create<ShapeOp>(b.getI64Type(), tensor), index(axis), 0);
}

Value Node::countTo(Value limit) {
  return create<SequenceOp>(b.getI64Type(), index(0), limit, index(1));
}

Value Node::reshape(Value tensor, ArrayRef<Value> sizes) {
  return apply<ReshapeOp>(tensor, create<PackOp>(b.getI64Type(), sizes, 0));
}

Value Node::concat(ValueRange tensors, int64_t axis) {
  return create<ConcatOp>(getElementTypeOrSelf(tensors.front()), tensors,
                          index(axis));
}

Value Node::alongAxis(Value vector, int64_t axis, int64_t rank) {
  Dims dims{-1};
  dims.resize(std::max<int64_t>(rank - axis, 1), 1);
  return apply<ReshapeOp>(vector, indices(dims));
}

Value Node::flatten(Value tensor, int64_t axis) {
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
