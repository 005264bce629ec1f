//===- Graph.cpp - A GraphDef's nodes, wired and ordered ------------------===//

#include "Graph.h"

#include "../NodeOrder.h"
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

SmallVector<Edge> WiredNode::getDataInputs() const {
  return llvm::filter_to_vector<3>(
      inputs, [](Edge edge) { return edge.result != Edge::control; });
}

static bool isPlaceholder(const NodeDef &node) {
  return node.op() == "Placeholder" || node.op() == "PlaceholderV2";
}

/// Freezing a graph with loops leaves these behind.
static bool isLeftOver(const NodeDef &node) {
  return isPlaceholder(node) &&
         node.name().starts_with("unused_control_flow_input");
}

namespace {
class Selector : NodeOrder<NodeDef> {
public:
  Selector(const GraphDef &file, MLIRContext *context)
      : file(file), context(context) {}

  FailureOr<Graph> run(const Cut &cut);

private:
  std::optional<Edge> find(StringRef name) const;
  LogicalResult findAll(ArrayRef<std::string> names, StringRef flag,
                        SmallVector<Edge> &edges) const;
  SmallVector<const NodeDef *> findSinks() const;
  int countInputs(const NodeDef &node) override { return node.input_size(); }
  FailureOr<const NodeDef *> findSource(const NodeDef &node,
                                        int input) override;
  LogicalResult reportCycle(const NodeDef &node, int input) override;
  WiredNode wire(const NodeDef &node) const;

  const GraphDef &file;
  MLIRContext *context;
  llvm::StringMap<const NodeDef *> byName;
  DenseSet<std::pair<const NodeDef *, int>> fed;
  /// The NextIteration nodes that close a loop, to be visited after it.
  SmallVector<const NodeDef *> backEdges;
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
      llvm::make_pointer_range(file.node()), [&](const NodeDef *node) {
        return !used.contains(node) && !isLeftOver(*node);
      });
}

FailureOr<const NodeDef *> Selector::findSource(const NodeDef &node,
                                                int input) {
  std::optional<Edge> edge = find(node.input(input));
  if (!edge)
    return emitError(locate(node, context))
           << "its input '" << node.input(input)
           << "' is not in the graph; export the whole graph, or cut with "
              "--from";
  if (node.op() == "Merge" && edge->node->op() == "NextIteration") {
    backEdges.push_back(edge->node);
    return nullptr;
  }
  return fed.contains({edge->node, std::max(edge->result, 0)}) ? nullptr
                                                               : edge->node;
}

LogicalResult Selector::reportCycle(const NodeDef &node, int input) {
  return emitError(locate(node, context))
         << "the graph has a cycle through '"
         << find(node.input(input))->node->name()
         << "' that is no while loop; cut it out with --from and --to";
}

WiredNode Selector::wire(const NodeDef &node) const {
  return {&node,
          llvm::map_to_vector<3>(node.input(), [&](const std::string &name) {
            return *find(name);
          })};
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
  while (!backEdges.empty())
    if (failed(visit(backEdges.pop_back_val())))
      return failure();
  for (const NodeDef *node : ordered)
    if (!isPlaceholder(*node))
      graph.nodes.push_back(wire(*node));
  for (const NodeDef &node : file.node())
    if (isPlaceholder(node) && !fed.contains({&node, 0}) &&
        ((cut.from.empty() && !isLeftOver(node)) || isVisited(&node)))
      graph.inputs.push_back({&node, 0});
  return std::move(graph);
}

FailureOr<Graph> Graph::select(const GraphDef &file, const Cut &cut,
                               MLIRContext *context) {
  return Selector(file, context).run(cut);
}
