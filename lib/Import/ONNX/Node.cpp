//===- Node.cpp - One node, ready to translate ----------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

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
