//===- Passes.h - Lowering to vector kernels --------------------*- C++ -*-===//

#ifndef QUANT_OPT_KERNELS_PASSES_H
#define QUANT_OPT_KERNELS_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "quant-opt/Kernels/Passes.h.inc"

inline void registerQGraphKernelsPasses() {
  registerFuseElementwisePass();
  registerLowerToVectorPass();
}

} // namespace mlir::qgraph

#endif // QUANT_OPT_KERNELS_PASSES_H
