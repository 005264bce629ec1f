//===- Graph.cpp - The part of a graph that is needed ---------------------===//

#include "Graph.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

Location qgraph::onnx::locate(StringRef name, MLIRContext *context) {
  return NameLoc::get(StringAttr::get(context, name));
}

Location qgraph::onnx::locate(const NodeProto &node, MLIRContext *context) {
  return locate(node.name().empty() && !node.output().empty() ? node.output(0)
                                                              : node.name(),
                context);
}

namespace {
class Selector {
public:
  Selector(const GraphProto &file, MLIRContext *context)
      : file(file), context(context) {}

  FailureOr<Graph> run(const ONNXOptions &options);

private:
  LogicalResult index();
  LogicalResult verifyDefined(StringRef name, const Twine &role,
                              Location loc) const;
  /// The node to import for `name`; null if it is an input or a constant.
  const NodeProto *findNode(StringRef name) {
    needed.insert(name);
    return cutAt.contains(name) ? nullptr : producers.lookup(name);
  }
  LogicalResult visit(const NodeProto *root);

  const GraphProto &file;
  MLIRContext *context;
  /// Every tensor, with its node if it has one.
  llvm::StringMap<const NodeProto *> producers;
  llvm::StringSet<> cutAt, needed;
  /// False while a node's inputs are being visited.
  DenseMap<const NodeProto *, bool> isDone;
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

// With a stack of its own, as a graph can be deeper than the call stack.
LogicalResult Selector::visit(const NodeProto *root) {
  std::vector<std::pair<const NodeProto *, int>> stack;
  if (root && isDone.try_emplace(root, false).second)
    stack.emplace_back(root, 0);
  while (!stack.empty()) {
    auto [node, next] = stack.back();
    if (next == node->input_size()) {
      isDone[node] = true;
      graph.nodes.push_back(node);
      stack.pop_back();
      continue;
    }
    ++stack.back().second;
    StringRef name = node->input(next);
    if (name.empty())
      continue;
    if (failed(verifyDefined(name, "input " + Twine(next),
                             locate(*node, context))))
      return failure();
    const NodeProto *source = findNode(name);
    if (!source)
      continue;
    if (auto [state, isNew] = isDone.try_emplace(source, false); isNew)
      stack.emplace_back(source, 0);
    else if (!state->second)
      return emitError(locate(*node, context))
             << "the graph has a cycle through '" << name << "'";
  }
  return success();
}

FailureOr<Graph> Selector::run(const ONNXOptions &options) {
  Location loc = UnknownLoc::get(context);
  const Cut &cut = options.cut;
  if (failed(index()))
    return failure();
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
                               const ONNXOptions &options,
                               MLIRContext *context) {
  return Selector(file, context).run(options);
}
