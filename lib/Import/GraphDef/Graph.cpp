//===- Graph.cpp - A GraphDef's nodes, wired and ordered ------------------===//

#include "Graph.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

std::string Edge::getName() const {
  return result <= 0 ? node->name()
                     : node->name() + ":" + std::to_string(result);
}

Location graphdef::locate(const NodeDef &node, MLIRContext *context) {
  return NameLoc::get(StringAttr::get(context, node.name()));
}

static bool isPlaceholder(const NodeDef &node) {
  return node.op() == "Placeholder" || node.op() == "PlaceholderV2";
}

namespace {
class Selector {
public:
  Selector(const GraphDef &file, MLIRContext *context)
      : file(file), context(context) {}

  FailureOr<Graph> run(const Cut &cut);

private:
  std::optional<Edge> find(StringRef name) const;
  LogicalResult findAll(ArrayRef<std::string> names, StringRef flag,
                        SmallVector<Edge> &edges) const;
  SmallVector<const NodeDef *> findSinks() const;
  LogicalResult visit(const NodeDef *root);

  const GraphDef &file;
  MLIRContext *context;
  llvm::StringMap<const NodeDef *> byName;
  DenseSet<std::pair<const NodeDef *, int>> fed;
  /// False while a node's inputs are being visited.
  DenseMap<const NodeDef *, bool> isDone;
  Graph graph;
};
} // namespace

std::optional<Edge> Selector::find(StringRef name) const {
  int result = name.consume_front("^") ? Edge::control : 0;
  auto [head, tail] = name.rsplit(':');
  if (uint16_t number = 0; result == 0 && !tail.getAsInteger(10, number))
    std::tie(name, result) = std::pair(head, number);
  const NodeDef *node = byName.lookup(name);
  return node ? std::optional(Edge{node, result}) : std::nullopt;
}

LogicalResult Selector::findAll(ArrayRef<std::string> names, StringRef flag,
                                SmallVector<Edge> &edges) const {
  for (const std::string &name : names) {
    std::optional<Edge> edge = find(name);
    if (!edge || edge->result == Edge::control)
      return emitError(UnknownLoc::get(context))
             << flag << ": no node is named '" << name
             << "'; expected node or node:1";
    edges.push_back(*edge);
  }
  return success();
}

/// The nodes that nothing reads or waits for.
SmallVector<const NodeDef *> Selector::findSinks() const {
  DenseSet<const NodeDef *> used;
  for (const NodeDef &node : file.node())
    for (const std::string &input : node.input())
      if (std::optional<Edge> edge = find(input))
        used.insert(edge->node);
  for (const Edge &edge : graph.inputs)
    used.insert(edge.node);
  return llvm::filter_to_vector(
      llvm::make_pointer_range(file.node()),
      [&](const NodeDef *node) { return !used.contains(node); });
}

// With a stack of its own, as a graph can be deeper than the call stack.
LogicalResult Selector::visit(const NodeDef *root) {
  struct Frame {
    const NodeDef *node;
    int nextInput = 0;
    SmallVector<Edge> data;
  };
  std::vector<Frame> stack;
  if (isDone.try_emplace(root, false).second)
    stack.push_back({root});
  while (!stack.empty()) {
    Frame &frame = stack.back();
    if (frame.nextInput == frame.node->input_size()) {
      isDone[frame.node] = true;
      if (!isPlaceholder(*frame.node))
        graph.nodes.emplace_back(frame.node, std::move(frame.data));
      stack.pop_back();
      continue;
    }
    const std::string &name = frame.node->input(frame.nextInput++);
    std::optional<Edge> edge = find(name);
    if (!edge)
      return emitError(locate(*frame.node, context))
             << "its input '" << name
             << "' is not in the graph; export the whole graph, or cut with "
                "--from";
    if (edge->result != Edge::control)
      frame.data.push_back(*edge);
    if (fed.contains({edge->node, std::max(edge->result, 0)}))
      continue;
    auto [state, isNew] = isDone.try_emplace(edge->node, false);
    if (isNew)
      stack.push_back({edge->node});
    else if (!state->second)
      return emitError(locate(*frame.node, context))
             << "the graph has a cycle through '" << edge->node->name()
             << "'; unroll the loop when exporting, or cut it out with --from "
                "and --to";
  }
  return success();
}

FailureOr<Graph> Selector::run(const Cut &cut) {
  for (const NodeDef &node : file.node())
    if (!byName.try_emplace(node.name(), &node).second)
      return emitError(locate(node, context), "two nodes have this name");
  if (failed(findAll(cut.from, "--from", graph.inputs)) ||
      failed(findAll(cut.to, "--to", graph.outputs)))
    return failure();
  for (const Edge &edge : graph.inputs)
    if (!fed.insert(edge.getKey()).second)
      return emitError(locate(*edge.node, context), "--from names it twice");
  if (cut.to.empty())
    for (const NodeDef *sink : findSinks())
      graph.outputs.push_back({sink, Edge::control});
  if (graph.outputs.empty())
    return emitError(
        UnknownLoc::get(context),
        "every node is read by another, so the graph has a "
        "cycle or nothing after the cut; name its outputs with --to");

  for (const Edge &output : graph.outputs)
    if (!fed.contains(output.getKey()) && failed(visit(output.node)))
      return failure();
  for (const NodeDef &node : file.node())
    if (isPlaceholder(node) && !fed.contains({&node, 0}) &&
        (cut.from.empty() || isDone.contains(&node)))
      graph.inputs.push_back({&node, 0});
  return std::move(graph);
}

FailureOr<Graph> Graph::select(const GraphDef &file, const Cut &cut,
                               MLIRContext *context) {
  return Selector(file, context).run(cut);
}
