//===- Passes.td - Lowering to loops and to LLVM -----------*- tablegen -*-===//

#ifndef QUANT_OPT_CONVERSION_PASSES_TD
#define QUANT_OPT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerToLoopsPass : Pass<"lower-to-loops", "::mlir::ModuleOp"> {
  let summary = "Deprecated: schedule and emit plain loops in one pass";
  let description = [{
    The graph's function takes each of its inputs and outputs as a buffer, and
    describes its steps in attributes. It takes time and memory that grow faster
    than the graph. Use `--schedule=kernels=loops` and `--emit-kernels` instead.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def AddCInterfacePass : Pass<"add-c-interface", "::mlir::ModuleOp"> {
  let summary = "Give a model in the LLVM dialect its C functions";
  let description = [{
    Adds `NAME_run`, `NAME_run_parallel`, `NAME_workspace_size` and
    `NAME_error_text` to a module that holds one lowered graph, and makes every
    other symbol internal.
  }];
  let options = [
    Option<"prefix", "name", "std::string", [{"model"}],
           "The prefix of the C functions">,
    Option<"exportSteps", "export-steps", "bool", "false",
           "Also export `NAME_run_steps`, through which layers are timed">,
    Option<"pointerBits", "pointer-bits", "unsigned", "64",
           "The width of a pointer and of `size_t`">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // QUANT_OPT_CONVERSION_PASSES_TD
