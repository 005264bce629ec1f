//===- Structure.h - TensorFlow 1's loops and conditionals ------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_GRAPHDEF_STRUCTURE_H
#define QUANT_OPT_LIB_IMPORT_GRAPHDEF_STRUCTURE_H

#include "Graph.h"

namespace mlir::qgraph::graphdef {

using Nodes = SmallVector<const WiredNode *, 1>;

/// One node, or all the nodes of a loop or a conditional.
struct Unit {
  enum class Kind : uint8_t { Node, Loop, Conditional };

  Kind kind;
  /// In the order of the graph.
  Nodes nodes;
};

/// Gathers the outermost loops, from Enter to Exit, and the outermost
/// conditionals, from Switch to Merge. Each unit comes after those that it
/// reads. What is read from outside `nodes` counts as at hand.
FailureOr<std::vector<Unit>> findUnits(ArrayRef<const WiredNode *> nodes,
                                       MLIRContext *context);

/// Those of `nodes` that `roots` need, short of the nodes that are `given`.
Nodes findNeeded(ArrayRef<const WiredNode *> nodes, ArrayRef<Edge> roots,
                 const DenseSet<const NodeDef *> &given);

} // namespace mlir::qgraph::graphdef

#endif // QUANT_OPT_LIB_IMPORT_GRAPHDEF_STRUCTURE_H
