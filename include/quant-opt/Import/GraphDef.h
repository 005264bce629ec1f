//===- GraphDef.h - Read frozen TensorFlow graphs ---------------*- C++ -*-===//

#ifndef QUANT_OPT_IMPORT_GRAPHDEF_H
#define QUANT_OPT_IMPORT_GRAPHDEF_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "quant-opt/Import/Cut.h"

namespace mlir::qgraph {

/// Translates a binary or text GraphDef into `@main`. Nodes are located by
/// name. On a bad or unsupported graph, emits diagnostics and returns null.
OwningOpRef<ModuleOp> importGraphDef(StringRef bytes, bool isText,
                                     const Cut &cut, MLIRContext *context);

/// The operators that it takes.
std::vector<std::string> listGraphDefOperators();

} // namespace mlir::qgraph

#endif // QUANT_OPT_IMPORT_GRAPHDEF_H
