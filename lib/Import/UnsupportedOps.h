//===- UnsupportedOps.h - Reporting all that a model lacks ------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_UNSUPPORTEDOPS_H
#define QUANT_OPT_LIB_IMPORT_UNSUPPORTEDOPS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace mlir::qgraph {

class UnsupportedOps {
public:
  /// `noun` is the format's word for an op.
  explicit UnsupportedOps(StringRef noun = "op") : noun(noun) {}

  void add(const std::string &op, Location node) { uses[op].push_back(node); }

  /// Emits an error for each op, at its first node, and fails if there is one.
  LogicalResult report() const {
    for (const auto &[op, nodes] : uses) {
      InFlightDiagnostic error = emitError(nodes.front());
      error << "unsupported " << noun << " " << op;
      if (nodes.size() > 1)
        error << " (the first of " << nodes.size() << " such nodes)";
    }
    return success(uses.empty());
  }

private:
  StringRef noun;
  llvm::MapVector<std::string, SmallVector<Location>,
                  std::map<std::string, unsigned>>
      uses;
};

/// A graph in any format, by its tensors' names.
struct Outline {
  struct Node {
    SmallVector<std::string> inputs, outputs;
    /// Of the constant that it is.
    int64_t bytes = 0;
    bool isSupported = true;
  };

  /// If the nodes before or after the unsupported ones have half of the
  /// weights, adds an error with the flags that select them.
  void suggestCut(MLIRContext *context) const;

  SmallVector<std::string> inputs, outputs;
  /// Each after those that it reads.
  std::vector<Node> nodes;
};

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_IMPORT_UNSUPPORTEDOPS_H
