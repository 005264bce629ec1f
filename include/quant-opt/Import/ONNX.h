//===- ONNX.h - Import of ONNX models ---------------------------*- C++ -*-===//

#ifndef QUANT_OPT_IMPORT_ONNX_H
#define QUANT_OPT_IMPORT_ONNX_H

#include "quant-opt/Import/Cut.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::qgraph {

struct ONNXOptions {
  Cut cut;
  /// External data is read only from beneath this folder; if empty, never.
  std::string dataFolder;
  /// Inputs that the caller will give. An input that has an initializer is a
  /// constant unless it is named here, or there is an entry for every input.
  std::vector<std::string> given;
};

/// Translates a model into `@main`. Nodes are located by name, or else by their
/// first output. On a bad or unsupported model, emits diagnostics and returns
/// null.
OwningOpRef<ModuleOp> importONNX(StringRef bytes, const ONNXOptions &options,
                                 MLIRContext *context);

/// The operators that it takes.
std::vector<std::string> listONNXOperators();

} // namespace mlir::qgraph

#endif // QUANT_OPT_IMPORT_ONNX_H
