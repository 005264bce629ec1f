//===- Functions.h - Ops that are defined by others -------------*- C++ -*-===//
//
// A model's own functions, and the standard ops that are nothing but a few
// others, are expanded in the message before anything is imported.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_FUNCTIONS_H
#define QUANT_OPT_LIB_IMPORT_ONNX_FUNCTIONS_H

#include "Tensor.h"

namespace mlir::qgraph::onnx {

/// A standard op, in ONNX's text syntax.
struct Definition {
  StringRef name;
  /// Its attributes, inputs, outputs and nodes.
  StringRef function;
  /// Of its attributes. One with none is left out of the nodes that refer to
  /// it.
  StringRef defaults = "";
};

ArrayRef<Definition> getDefinitions();

/// Replaces each call by the function's nodes. They take the call's name.
LogicalResult expandFunctions(ModelProto &model, MLIRContext *context);

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_FUNCTIONS_H
