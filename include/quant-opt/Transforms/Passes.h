//===- Passes.h - Passes on graphs ------------------------------*- C++ -*-===//

#ifndef QUANT_OPT_TRANSFORMS_PASSES_H
#define QUANT_OPT_TRANSFORMS_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::qgraph {

/// The category of the remarks that say which folds were made and refused.
constexpr StringLiteral foldRemarkCategory = "qdq";

/// "none", "exact" or "integer": what `module` asks of `--fold`.
StringRef getDefaultFold(ModuleOp module);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "quant-opt/Transforms/Passes.h.inc"

} // namespace mlir::qgraph

#endif // QUANT_OPT_TRANSFORMS_PASSES_H
