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
  narrowResult = getNarrow(given);
  return convertElement(given, b.getContext(), [&] { return emitError(); })
      .value_or(fallback);
}

Value Node::getTensor(StringRef name) {
  const AttributeProto *found = find(name, AttributeProto::TENSOR);
  if (!found)
    return {};
  narrowResult = getNarrow(found->t().data_type());
  auto value = tensors.read(found->t(), [&] { return emitError(); });
  return succeeded(value) ? constant(*value) : Value();
}

const GraphProto &Node::getGraph(StringRef name) {
  if (const AttributeProto *found = find(name, AttributeProto::GRAPH))
    return found->g();
  emitError() << "expected the attribute '" << name << "'";
  return GraphProto::default_instance();
}

Results Node::call(const GraphProto &graph, ValueRange arguments) {
  if (graph.input_size() != std::ssize(arguments))
    emitError() << "a subgraph takes " << graph.input_size()
                << " inputs, and is given " << arguments.size();
  Location loc = b.getLoc();
  Results results =
      hasFailed() ? Results() : adopt(importGraph(graph, arguments));
  b.setLoc(loc);
  return results;
}

void Node::reportUnreadAttributes() {
  llvm::StringSet<> seen;
  for (const AttributeProto &attribute : def.attribute()) {
    if (!known.contains(attribute.name()))
      emitError() << "unsupported attribute '" << attribute.name() << "'";
    if (!seen.insert(attribute.name()).second)
      emitError() << "attribute '" << attribute.name() << "' is given twice";
  }
}

void Node::refuseInputs(size_t first, size_t end, StringRef what) {
  for (size_t input = first; input < end; ++input)
    if ((*this)[input])
      emitError() << "input " << input << ": " << what << " is unsupported";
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
    emitUnknown("a list of " + attribute + " that arrives at run time", given,
                Need::Value);
  return values.value_or(Dims());
}
