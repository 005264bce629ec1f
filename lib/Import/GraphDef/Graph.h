//===- Graph.h - A GraphDef's nodes, wired and ordered ----------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_GRAPHDEF_GRAPH_H
#define QUANT_OPT_LIB_IMPORT_GRAPHDEF_GRAPH_H

#include "GraphDef.pb.h"
#include "mlir/IR/Diagnostics.h"
#include "quant-opt/Import/Cut.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::qgraph::graphdef {

/// A node's result, or with `control` just the wait for the node.
struct Edge {
  static constexpr int control = -1;
  const NodeDef *node;
  int result;

  std::pair<const NodeDef *, int> getKey() const { return {node, result}; }
  /// "node", or "node:1".
  std::string getName() const;
};

Location locate(const NodeDef &node, MLIRContext *context);

/// A node, with what it reads and waits for.
struct WiredNode {
  bool is(StringRef op) const { return def->op() == op; }
  SmallVector<Edge> getDataInputs() const;

  const NodeDef *def;
  SmallVector<Edge> inputs;
};

/// The part of a graph between the cuts.
struct Graph {
  static FailureOr<Graph> select(const GraphDef &file, const Cut &cut,
                                 MLIRContext *context);

  /// Tensors named by the cut, then placeholders in the file's order.
  SmallVector<Edge> inputs;
  SmallVector<Edge> outputs;
  /// Each node after those that it reads or waits for, but for a loop's
  /// NextIteration nodes.
  SmallVector<WiredNode, 0> nodes;
};

} // namespace mlir::qgraph::graphdef

#endif // QUANT_OPT_LIB_IMPORT_GRAPHDEF_GRAPH_H
