//===- TFLite.h - Read TensorFlow Lite models -------------------*- C++ -*-===//

#ifndef QUANT_OPT_IMPORT_TFLITE_H
#define QUANT_OPT_IMPORT_TFLITE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "quant-opt/Import/Cut.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::qgraph {

/// Whether `file` carries the identifier of a .tflite flatbuffer.
bool isTFLite(llvm::MemoryBufferRef file);

/// Translates a model's first subgraph into `@main`. Nodes are located by name.
/// On a bad or unsupported model, emits diagnostics and returns null.
OwningOpRef<ModuleOp> importTFLite(llvm::MemoryBufferRef file, const Cut &cut,
                                   MLIRContext *context);

} // namespace mlir::qgraph

#endif // QUANT_OPT_IMPORT_TFLITE_H
