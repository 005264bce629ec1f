//===- Pipelines.h - The passes, in order -----------------------*- C++ -*-===//

#ifndef QUANT_OPT_COMPILER_PIPELINES_H
#define QUANT_OPT_COMPILER_PIPELINES_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassManager.h"
#include "quant-opt/Compiler/Compiler.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::qgraph {

/// From an imported graph to the one that is lowered.
void buildOptimizeGraphPipeline(OpPassManager &pm,
                                const quantopt::CompileOptions &options);

/// From that graph to loops or vector kernels, as functions over buffers.
/// Deprecated: parse the pipeline `schedule,emit-kernels` instead.
void buildLowerGraphPipeline(OpPassManager &pm,
                             const quantopt::CompileOptions &options,
                             StringRef triple);

/// From either's functions to the LLVM dialect, with the C interface.
void buildFinishPipeline(OpPassManager &pm,
                         const quantopt::CompileOptions &options,
                         unsigned pointerBits = 64);

/// The names of `quantopt::Fold`, for a flag.
llvm::cl::ValuesClass getFoldFlagValues();

/// Gives `report` a line for each fold that is made or refused in `context`,
/// until its remark engine is replaced.
void explainFolds(MLIRContext &context, StringRef fileName,
                  std::function<void(const std::string &)> report);

/// `qgraph`, and the dialects that it is lowered to.
void registerDialects(DialectRegistry &registry);

/// Our passes and pipelines, and the upstream passes that they use.
void registerPasses();

} // namespace mlir::qgraph

#endif // QUANT_OPT_COMPILER_PIPELINES_H
