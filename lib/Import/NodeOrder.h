//===- NodeOrder.h - The nodes that outputs need, in order ------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_NODEORDER_H
#define QUANT_OPT_LIB_IMPORT_NODEORDER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace mlir::qgraph {

/// For a format whose file may hold its nodes in any order.
template <typename NodeT>
class NodeOrder {
public:
  virtual ~NodeOrder() = default;

protected:
  /// Appends `root` to `ordered`, after all that it reads and is not there yet.
  LogicalResult visit(const NodeT *root);
  bool isVisited(const NodeT *node) const { return isDone.contains(node); }

  std::vector<const NodeT *> ordered;

private:
  virtual int countInputs(const NodeT &node) = 0;
  /// The node that computes an input; null if none has to.
  virtual FailureOr<const NodeT *> findSource(const NodeT &node, int input) = 0;
  virtual LogicalResult reportCycle(const NodeT &node, int input) = 0;

  /// False while a node's inputs are being visited.
  DenseMap<const NodeT *, bool> isDone;
};

// With a stack of its own, as a graph can be deeper than the call stack.
template <typename NodeT>
LogicalResult NodeOrder<NodeT>::visit(const NodeT *root) {
  std::vector<std::pair<const NodeT *, int>> stack;
  if (root && isDone.try_emplace(root, false).second)
    stack.emplace_back(root, 0);
  while (!stack.empty()) {
    auto [node, input] = stack.back();
    if (input == countInputs(*node)) {
      isDone[node] = true;
      ordered.push_back(node);
      stack.pop_back();
      continue;
    }
    ++stack.back().second;
    FailureOr<const NodeT *> source = findSource(*node, input);
    if (failed(source))
      return failure();
    if (!*source)
      continue;
    if (auto [state, isNew] = isDone.try_emplace(*source, false); isNew)
      stack.emplace_back(*source, 0);
    else if (!state->second)
      return reportCycle(*node, input);
  }
  return success();
}

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_IMPORT_NODEORDER_H
