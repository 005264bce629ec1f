//===- Scope.cpp - The tensors of a graph, a body or a branch -------------===//

#include "Scope.h"

#include "../UnsupportedOps.h"
#include "Dialect/ControlFlow.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

Value Scope::find(const Edge &edge) const {
  Value value = values.lookup(edge.getKey());
  return value || !parent ? value : parent->find(edge);
}

FailureOr<Values> Scope::getValues(ArrayRef<Edge> edges) const {
  Values found;
  for (const Edge &edge : edges) {
    if (!found.emplace_back(find(edge)))
      return shared.b.emitError()
             << "the " << edge.node->op() << " node '" << edge.node->name()
             << "' has no result " << edge.result
             << (find({edge.node, 0})
                     ? ""
                     : " here; one inside a loop or a conditional cannot be "
                       "read from outside");
  }
  return found;
}

// What is inside a branch waits until that is known to be needed.
LogicalResult Scope::reportUnsupported(ArrayRef<Unit> units) {
  MLIRContext *context = shared.b.getContext();
  UnsupportedOps unsupported;
  for (const Unit &unit : units) {
    const NodeDef &node = *unit.nodes.front()->def;
    if (llvm::is_contained(
            {"Variable", "VariableV2", "VarHandleOp", "ReadVariableOp"},
            node.op()))
      return emitError(
          locate(node, context),
          "the graph has a variable that was not frozen; freeze it with "
          "convert_variables_to_constants");
    if (!lookupOperator(node.op()))
      unsupported.add(node.op(), locate(node, context));
  }
  return unsupported.report();
}

LogicalResult Scope::importNode(const WiredNode &wired) {
  Node node(shared.b, *wired.def, *this);
  const Operator &row = *lookupOperator(wired.def->op());
  SmallVector<Edge> inputs = wired.getDataInputs();
  if (inputs.size() < row.fewestInputs || inputs.size() > row.mostInputs)
    return node.emitError()
           << "expected "
           << (row.fewestInputs == row.mostInputs ? "" : "at least ")
           << row.fewestInputs << " inputs, found " << inputs.size();
  llvm::append_range(node.inputs, node.adopt(getValues(inputs)));
  if (node.hasFailed())
    return failure();
  Results results = row.translate(node);
  node.reportUnreadAttributes();
  if (node.hasFailed())
    return failure();
  for (auto [i, result] : llvm::enumerate(results))
    define({wired.def, static_cast<int>(i)}, result);
  return success();
}

LogicalResult Scope::importNodes(ArrayRef<const WiredNode *> nodes) {
  ImplicitLocOpBuilder &b = shared.b;
  Location loc = b.getLoc();
  if (failed(verifyNesting(depth, loc)))
    return failure();
  FailureOr<std::vector<Unit>> units = findUnits(nodes, b.getContext());
  if (failed(units) || failed(reportUnsupported(*units)))
    return failure();
  shared.numNodes += std::ssize(*units);
  if (failed(verifyNodeCount(shared.numNodes, loc)))
    return failure();
  for (const Unit &unit : *units) {
    b.setLoc(locate(*unit.nodes.front()->def, b.getContext()));
    if (failed(unit.kind == Unit::Kind::Node   ? importNode(*unit.nodes.front())
               : unit.kind == Unit::Kind::Loop ? importLoop(unit.nodes)
                                               : importConditional(unit.nodes)))
      return failure();
  }
  b.setLoc(loc);
  return success();
}

LogicalResult Scope::importGraph(const Graph &graph) {
  return importNodes(llvm::to_vector(llvm::make_pointer_range(graph.nodes)));
}
