//===- Passes.td - From a schedule to code -----------------*- tablegen -*-===//

#ifndef QUANT_OPT_LIB_CONVERSION_PASSES_TD
#define QUANT_OPT_LIB_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def EmitKernelsPass : Pass<"emit-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn each program into functions over buffers";
  let description = [{
    Each dispatch becomes a private function, which those of the same shape share.
    The program becomes a function that runs one part of one step, by calling
    them. The schedule must be complete: nothing is decided here.
  }];
  let options = [
    Option<"checksTables", "check-tables", "bool", "true",
           "Check that the tables are those that the plans and weights give">
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // QUANT_OPT_LIB_CONVERSION_PASSES_TD
