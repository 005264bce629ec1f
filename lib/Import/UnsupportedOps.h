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

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_IMPORT_UNSUPPORTEDOPS_H
