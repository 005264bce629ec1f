//===- Scope.h - The tensors of a graph, a body or a branch -----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_GRAPHDEF_SCOPE_H
#define QUANT_OPT_LIB_IMPORT_GRAPHDEF_SCOPE_H

#include "Node.h"
#include "Structure.h"

namespace mlir::qgraph::graphdef {

/// What all the scopes of an import share.
struct SharedState {
  ImplicitLocOpBuilder &b;
  const FunctionDefLibrary &library;
  /// A function counts each time that it is called.
  int64_t numNodes = 0;
};

class Scope {
public:
  /// It sees the tensors of `parent` too.
  explicit Scope(SharedState &shared, const Scope *parent = nullptr)
      : shared(shared), parent(parent), depth(parent ? parent->depth + 1 : 0) {}

  /// A tensor that is defined twice keeps its first value, as a cut needs.
  void define(const Edge &edge, Value value) {
    values.try_emplace(edge.getKey(), value);
  }
  /// Null if there is none.
  Value find(const Edge &edge) const;
  FailureOr<Values> getValues(ArrayRef<Edge> edges) const;

  LogicalResult importNodes(ArrayRef<const WiredNode *> nodes);
  LogicalResult importGraph(const Graph &graph);

  // ControlFlow.cpp
  LogicalResult importLoop(ArrayRef<const WiredNode *> nodes);
  LogicalResult importConditional(ArrayRef<const WiredNode *> nodes);

  // Functions.cpp
  /// Imports a function of the library here, and gives its results.
  Results call(Node &caller, StringRef function, ValueRange arguments);

  SharedState &shared;

private:
  LogicalResult reportUnsupported(ArrayRef<Unit> units);
  LogicalResult importNode(const WiredNode &wired);

  const Scope *parent;
  int depth;
  DenseMap<std::pair<const NodeDef *, int>, Value> values;
};

} // namespace mlir::qgraph::graphdef

#endif // QUANT_OPT_LIB_IMPORT_GRAPHDEF_SCOPE_H
