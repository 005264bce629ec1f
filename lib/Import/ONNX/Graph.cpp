//===- Graph.cpp - The part of a graph that is needed ---------------------===//

#include "Graph.h"

#include "../NodeOrder.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

Location qgraph::onnx::locate(StringRef name, MLIRContext *context) {
  return NameLoc::get(StringAttr::get(context, name));
}

StringRef qgraph::onnx::getName(const NodeProto &node) {
  return node.name().empty() && !node.output().empty() ? node.output(0)
                                                       : node.name();
}

Location qgraph::onnx::locate(const NodeProto &node, MLIRContext *context) {
  return locate(getName(node), context);
}

SmallVector<StringRef> qgraph::onnx::findCaptures(const NodeProto &node) {
  SmallVector<StringRef> names;
  for (const AttributeProto &attribute : node.attribute())
    if (attribute.has_g())
      names.append(findCaptures(attribute.g()));
  return names;
}

SmallVector<StringRef> qgraph::onnx::findCaptures(const GraphProto &graph) {
  DenseSet<StringRef> defined{""};
  SetVector<StringRef> used;
  for (const ValueInfoProto &input : graph.input())
    defined.insert(input.name());
  for (const TensorProto &tensor : graph.initializer())
    defined.insert(tensor.name());
  for (const NodeProto &node : graph.node()) {
    defined.insert_range(node.output());
    used.insert_range(node.input());
    used.insert_range(findCaptures(node));
  }
  for (const ValueInfoProto &output : graph.output())
    used.insert(output.name());
  return llvm::filter_to_vector<3>(
      used, [&](StringRef name) { return !defined.contains(name); });
}

namespace {
class Selector : NodeOrder<NodeProto> {
public:
  Selector(const GraphProto &file, MLIRContext *context)
      : file(file), context(context) {}

  FailureOr<Graph> run(ArrayRef<StringRef> captured,
                       const ONNXOptions &options);

private:
  LogicalResult index();
  LogicalResult verifyDefined(StringRef name, const Twine &role,
                              Location loc) const;
  /// The node to import for `name`; null if it is an input or a constant.
  const NodeProto *findNode(StringRef name) {
    needed.insert(name);
    return cutAt.contains(name) ? nullptr : producers.lookup(name);
  }
  /// A node's inputs, and then what its subgraphs capture.
  ArrayRef<StringRef> getInputs(const NodeProto &node);
  int countInputs(const NodeProto &node) override {
    return getInputs(node).size();
  }
  FailureOr<const NodeProto *> findSource(const NodeProto &node,
                                          int input) override;
  LogicalResult reportCycle(const NodeProto &node, int input) override;

  const GraphProto &file;
  MLIRContext *context;
  /// Every tensor, with its node if it has one.
  llvm::StringMap<const NodeProto *> producers;
  llvm::StringSet<> cutAt, needed;
  DenseMap<const NodeProto *, SmallVector<StringRef>> inputs;
  Graph graph;
};
} // namespace

LogicalResult Selector::index() {
  if (!file.sparse_initializer().empty())
    return emitError(UnknownLoc::get(context),
                     "sparse initializers are unsupported");
  auto define = [&](StringRef name, const NodeProto *node) -> LogicalResult {
    if (!producers.try_emplace(name, node).second)
      return emitError(locate(name, context), "two tensors have this name");
    return success();
  };
  for (const ValueInfoProto &input : file.input())
    if (failed(define(input.name(), nullptr)))
      return failure();
  for (const TensorProto &tensor : file.initializer()) {
    producers.try_emplace(tensor.name());
    if (!graph.initializers.try_emplace(tensor.name(), &tensor).second)
      return define(tensor.name(), nullptr);
  }
  for (const NodeProto &node : file.node())
    for (const std::string &output : node.output())
      if (!output.empty() && failed(define(output, &node)))
        return failure();
  return success();
}

LogicalResult Selector::verifyDefined(StringRef name, const Twine &role,
                                      Location loc) const {
  if (!producers.contains(name))
    return emitError(loc) << role << ": no tensor is named '" << name << "'";
  return success();
}

ArrayRef<StringRef> Selector::getInputs(const NodeProto &node) {
  auto [entry, isNew] = inputs.try_emplace(&node);
  if (isNew) {
    llvm::append_range(entry->second, node.input());
    entry->second.append(findCaptures(node));
  }
  return entry->second;
}

FailureOr<const NodeProto *> Selector::findSource(const NodeProto &node,
                                                  int input) {
  StringRef name = getInputs(node)[input];
  if (!name.empty() &&
      failed(verifyDefined(name,
                           input < node.input_size()
                               ? "input " + std::to_string(input)
                               : "a subgraph",
                           locate(node, context))))
    return failure();
  return name.empty() ? nullptr : findNode(name);
}

LogicalResult Selector::reportCycle(const NodeProto &node, int input) {
  return emitError(locate(node, context))
         << "the graph has a cycle through '" << getInputs(node)[input] << "'";
}

FailureOr<Graph> Selector::run(ArrayRef<StringRef> captured,
                               const ONNXOptions &options) {
  Location loc = UnknownLoc::get(context);
  const Cut &cut = options.cut;
  if (failed(index()))
    return failure();
  for (StringRef name : captured)
    producers.try_emplace(name);
  for (StringRef name : cut.from) {
    if (failed(verifyDefined(name, "--from", loc)))
      return failure();
    if (!cutAt.insert(name).second)
      return emitError(locate(name, context), "--from names it twice");
    graph.inputs.push_back(name);
  }

  llvm::append_range(graph.outputs, cut.to);
  if (cut.to.empty())
    for (const ValueInfoProto &output : file.output())
      graph.outputs.push_back(output.name());
  if (graph.outputs.empty())
    return emitError(loc, "the graph has no outputs; name them with --to");
  for (StringRef name : graph.outputs)
    if (failed(verifyDefined(
            name, cut.to.empty() ? "the graph's outputs" : "--to", loc)) ||
        failed(visit(findNode(name))))
      return failure();

  graph.nodes = std::move(ordered);

  bool givesAll =
      cut.from.empty() && std::ssize(options.given) == file.input_size();
  for (const ValueInfoProto &input : file.input()) {
    StringRef name = input.name();
    bool isConstant = graph.initializers.contains(name) && !givesAll &&
                      !llvm::is_contained(options.given, name);
    if (!isConstant && !cutAt.contains(name) &&
        (cut.from.empty() || needed.contains(name)))
      graph.inputs.push_back(name);
  }
  return std::move(graph);
}

FailureOr<Graph> Graph::select(const GraphProto &file,
                               ArrayRef<StringRef> captured,
                               const ONNXOptions &options,
                               MLIRContext *context) {
  return Selector(file, context).run(captured, options);
}
