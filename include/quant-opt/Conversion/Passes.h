//===- Passes.h - Lowering to loops and to LLVM -----------------*- C++ -*-===//

#ifndef QUANT_OPT_CONVERSION_PASSES_H
#define QUANT_OPT_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::qgraph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "quant-opt/Conversion/Passes.h.inc"

/// Takes emitted kernels to the LLVM dialect. Buffers become bare
/// pointers.
void buildLowerToLLVMPipeline(OpPassManager &pm);

} // namespace mlir::qgraph

#endif // QUANT_OPT_CONVERSION_PASSES_H
