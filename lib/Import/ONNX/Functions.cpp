//===- Functions.cpp - Expanding calls ------------------------------------===//

#include "Functions.h"

#include "Graph.h"
#include "Node.h"

#include <google/protobuf/unknown_field_set.h>
#include <onnx/defs/parser.h>

#include <map>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;
using ::onnx::FunctionProto;
using Nodes = google::protobuf::RepeatedPtrField<NodeProto>;

// The fields that came after the messages that we may be built with.
constexpr int nodeOverloadField = 8;
constexpr int defaultsField = 11;
constexpr int functionOverloadField = 13;

static SmallVector<std::string>
readField(const google::protobuf::Message &message, int number) {
  google::protobuf::UnknownFieldSet fields;
  fields.ParseFromString(message.SerializeAsString());
  SmallVector<std::string> values;
  for (int i : llvm::seq(fields.field_count()))
    if (const auto &field = fields.field(i);
        field.number() == number &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
      values.emplace_back(field.length_delimited());
  return values;
}

namespace {
struct Function {
  FunctionProto def;
  ::onnx::AttrList defaults;
};

/// One use of a function.
struct Call {
  void bind(NodeProto &node) const;
  void bind(GraphProto &graph) const;
  void rename(std::string &tensor) const {
    if (auto found = edges.find(tensor); found != edges.end())
      tensor = found->second;
    else if (!tensor.empty())
      tensor.insert(0, prefix);
  }

  std::string name, prefix;
  llvm::StringMap<std::string> edges;
  llvm::StringMap<const AttributeProto *> attributes;
};

class Expander {
public:
  Expander(const ModelProto &model, MLIRContext *context);

  LogicalResult expand(Nodes &nodes, int depth);

private:
  const Function *findFunction(const NodeProto &node);
  FailureOr<Nodes> instantiate(const Function &function, const NodeProto &node);

  /// By name, and then by overload.
  std::map<std::string, std::map<SmallVector<std::string>, Function>> functions;
  MLIRContext *context;
  int64_t numCalls = 0, numNodes = 0, numBytes = 0;
};
} // namespace

void Call::bind(NodeProto &node) const {
  node.set_name(name);
  for (std::string &tensor :
       llvm::concat<std::string>(*node.mutable_input(), *node.mutable_output()))
    rename(tensor);
  for (AttributeProto &own : std::exchange(*node.mutable_attribute(), {})) {
    if (own.has_g())
      bind(*own.mutable_g());
    const AttributeProto *value = own.ref_attr_name().empty()
                                      ? &own
                                      : attributes.lookup(own.ref_attr_name());
    if (value)
      (*node.add_attribute() = *value).set_name(own.name());
  }
}

void Call::bind(GraphProto &graph) const {
  for (ValueInfoProto &info : llvm::concat<ValueInfoProto>(
           *graph.mutable_input(), *graph.mutable_output()))
    rename(*info.mutable_name());
  for (TensorProto &tensor : *graph.mutable_initializer())
    rename(*tensor.mutable_name());
  for (NodeProto &node : *graph.mutable_node())
    bind(node);
}

Expander::Expander(const ModelProto &model, MLIRContext *context)
    : context(context) {
  for (const FunctionProto &def : model.functions()) {
    Function function{def};
    for (const std::string &bytes : readField(def, defaultsField))
      function.defaults.Add()->ParseFromString(bytes);
    functions[getOperatorName(def.domain(), def.name())]
             [readField(def, functionOverloadField)] = std::move(function);
  }
}

const Function *Expander::findFunction(const NodeProto &node) {
  std::string name = getOperatorName(node.domain(), node.op_type());
  if (lookupOperator(name))
    return nullptr;
  auto &overloads = functions[name];
  ArrayRef<Definition> standard = getDefinitions();
  if (const auto *row = std::ranges::find(standard, name, &Definition::name);
      row != standard.end() && overloads.empty()) {
    using ::onnx::OnnxParser;
    Function &function = overloads[{}];
    [[maybe_unused]] bool isParsed =
        OnnxParser::Parse(function.def, (name + row->function).str().c_str())
            .IsOK() &&
        OnnxParser::Parse(function.defaults, row->defaults.str().c_str())
            .IsOK();
    assert(isParsed && "a test expands each definition");
  }
  auto found = overloads.empty()
                   ? overloads.end()
                   : overloads.find(readField(node, nodeOverloadField));
  return found == overloads.end() ? nullptr : &found->second;
}

FailureOr<Nodes> Expander::instantiate(const Function &function,
                                       const NodeProto &node) {
  const FunctionProto &def = function.def;
  auto emitError = [&] {
    return mlir::emitError(locate(node, context)) << node.op_type() << ": ";
  };
  if (node.input_size() > def.input_size() ||
      node.output_size() > def.output_size())
    return emitError() << "expected at most " << def.input_size()
                       << " inputs and " << def.output_size() << " outputs";
  Call call{getName(node).str()};
  call.prefix = node.op_type() + "#" + std::to_string(++numCalls) + "/";
  for (const std::string &name : def.attribute())
    call.attributes[name] = nullptr;
  for (const AttributeProto &attribute : function.defaults)
    call.attributes[attribute.name()] = &attribute;
  for (const AttributeProto &attribute : node.attribute())
    if (call.attributes.insert_or_assign(attribute.name(), &attribute).second)
      return emitError() << "unsupported attribute '" << attribute.name()
                         << "'";
  for (auto [formal, actual] : llvm::zip_longest(def.input(), node.input()))
    call.edges[*formal] = actual.value_or("");

  Nodes body = def.node();
  SmallVector<std::pair<std::string, std::string>> copies;
  for (auto [formal, actual] : llvm::zip(def.output(), node.output()))
    if (!actual.empty() && !call.edges.try_emplace(formal, actual).second)
      copies.emplace_back(call.edges[formal], actual);
  for (NodeProto &inner : body)
    call.bind(inner);
  // An output may also be an input, or another output.
  for (auto &[from, to] : copies) {
    NodeProto &copy = *body.Add();
    copy.set_op_type("Identity");
    copy.add_input(from);
    copy.add_output(to);
  }
  numNodes += body.size() + 1;
  numBytes += static_cast<int64_t>(def.ByteSizeLong() +
                                   body.SpaceUsedExcludingSelfLong());
  if (numBytes > maxConstantBytes)
    return emitError() << "the functions expand to more than "
                       << maxConstantBytes << " bytes";
  if (failed(verifyNodeCount(numNodes, locate(node, context))))
    return failure();
  return body;
}

LogicalResult Expander::expand(Nodes &nodes, int depth) {
  for (NodeProto &node : std::exchange(nodes, {})) {
    const Function *function = findFunction(node);
    if (!function) {
      for (AttributeProto &attribute : *node.mutable_attribute())
        if (attribute.has_g() &&
            failed(expand(*attribute.mutable_g()->mutable_node(), depth)))
          return failure();
      nodes.Add(std::move(node));
      continue;
    }
    constexpr int deepest = 64;
    if (depth == deepest)
      return emitError(locate(node, context))
             << "functions that call themselves, or nest more than " << deepest
             << " deep, are unsupported";
    FailureOr<Nodes> body = instantiate(*function, node);
    if (failed(body) || failed(expand(*body, depth + 1)))
      return failure();
    for (NodeProto &inner : *body)
      nodes.Add(std::move(inner));
  }
  return success();
}

LogicalResult qgraph::onnx::expandFunctions(ModelProto &model,
                                            MLIRContext *context) {
  return Expander(model, context)
      .expand(*model.mutable_graph()->mutable_node(), 0);
}
