//===- TFLite.h - The .tflite importer --------------------------*- C++ -*-===//

#ifndef QUANT_OPT_IMPORT_TFLITE_H
#define QUANT_OPT_IMPORT_TFLITE_H

#include "quant-opt/Import/Cut.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::qgraph {

/// Whose reference kernels a model's results must equal.
enum class TFLiteRuntime : uint8_t { TFLite219, LiteRT, Micro };

/// Whether `file` carries the identifier of a .tflite flatbuffer.
bool isTFLite(llvm::MemoryBufferRef file);

/// Translates a model's first subgraph into `@main`. Nodes are located by name.
/// On a bad or unsupported model, emits diagnostics and returns null.
OwningOpRef<ModuleOp> importTFLite(llvm::MemoryBufferRef file, const Cut &cut,
                                   TFLiteRuntime runtime, MLIRContext *context);

/// The operators that it takes.
std::vector<std::string> listTFLiteOperators();

} // namespace mlir::qgraph

#endif // QUANT_OPT_IMPORT_TFLITE_H
