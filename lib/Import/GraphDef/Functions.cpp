//===- Functions.cpp - The functions of a graph's library -----------------===//

#include "Scope.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

/// The place among an op's results of its first output called `name`. Only ops
/// with several outputs matter, and those follow a few conventions.
static int findOutput(StringRef op, StringRef name) {
  if (op == "RequantizationRange")
    return name == "output_max" ? 1 : 0;
  if (op.starts_with("Quantize") || op == "Requantize")
    return name.contains("max") ? 2 : (name.contains("min") ? 1 : 0);
  if (op.starts_with("FakeQuant"))
    return name.ends_with("_max") ? 2 : (name.ends_with("_min") ? 1 : 0);
  if (op.starts_with("FusedBatchNorm"))
    return name == "y" ? 0 : 1;
  return llvm::is_contained({"flow", "lengths", "output_true", "value_index"},
                            name) ||
                 (op.starts_with("TensorArrayGrad") && name == "flow_out")
             ? 1
             : 0;
}

/// A function as a graph of its own, between a cut. Its nodes name a tensor as
/// "node:output:index", and a graph's as "node:place".
static GraphDef toGraph(const FunctionDef &function, Cut &cut) {
  GraphDef graph;
  for (const OpDef::ArgDef &argument : function.signature().input_arg()) {
    NodeDef &node = *graph.add_node();
    node.set_name(argument.name());
    node.set_op("Placeholder");
    cut.from.push_back(argument.name());
  }
  graph.mutable_node()->MergeFrom(function.node_def());
  llvm::StringMap<StringRef> ops;
  for (const NodeDef &node : function.node_def())
    ops[node.name()] = node.op();
  auto rename = [&](StringRef tensor) {
    auto [node, rest] = tensor.split(':');
    auto [output, index] = rest.split(':');
    uint16_t number = 0;
    if (index.getAsInteger(10, number))
      return tensor.str();
    return (node + ":" + Twine(findOutput(ops.lookup(node), output) + number))
        .str();
  };
  for (NodeDef &node : *graph.mutable_node())
    for (std::string &input : *node.mutable_input())
      input = rename(input);

  llvm::StringMap<StringRef> returned;
  for (const FunctionDef::NameEntry &entry : function.ret())
    returned[entry.key()] = entry.value();
  for (const OpDef::ArgDef &result : function.signature().output_arg())
    cut.to.push_back(rename(returned.lookup(result.name())));
  // These run for their checks alone.
  for (const FunctionDef::NameEntry &entry : function.control_ret())
    cut.to.push_back(entry.value());
  return graph;
}

Results Scope::call(Node &caller, StringRef name, ValueRange arguments) {
  auto function =
      llvm::find_if(shared.library.function(), [&](const FunctionDef &each) {
        return each.signature().name() == name;
      });
  if (function == shared.library.function().end())
    return caller.emitError()
           << "the graph's library has no function '" << name << "'";
  const OpDef &signature = function->signature();
  if (signature.input_arg_size() != std::ssize(arguments))
    return caller.emitError()
           << "'" << name << "' takes " << signature.input_arg_size()
           << " inputs, and is given " << arguments.size();

  Cut cut;
  GraphDef file = toGraph(*function, cut);
  FailureOr<Graph> graph = Graph::select(file, cut, shared.b.getContext());
  if (failed(graph))
    return caller.adopt(failure());
  Scope inner(shared, this);
  for (auto [edge, argument] : llvm::zip(graph->inputs, arguments))
    inner.define(edge, argument);
  if (failed(inner.importGraph(*graph)))
    return caller.adopt(failure());
  return caller.adopt(inner.getValues(
      ArrayRef(graph->outputs).take_front(signature.output_arg_size())));
}
