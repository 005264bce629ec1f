//===- Passes.td - Lowering to loops and to LLVM -----------*- tablegen -*-===//

#ifndef QUANT_OPT_CONVERSION_PASSES_TD
#define QUANT_OPT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerToLoopsPass : Pass<"lower-to-loops", "::mlir::ModuleOp"> {
  let summary = "Lower graphs to plain linalg loops over one workspace";
  let description = [{
    Each layer becomes a private function of `linalg.generic` ops. The graph's
    own function becomes a choice between the calls to them, its steps: it takes
    its inputs, its outputs and a workspace as byte buffers, and the step to run.
    Intermediate tensors get
    workspace offsets from their lifetimes, and views cost nothing.

    Shapes must be static, and the operands that decide them constant.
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
