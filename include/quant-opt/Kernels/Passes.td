//===- Passes.td - Lowering to vector kernels --------------*- tablegen -*-===//

#ifndef QUANT_OPT_KERNELS_PASSES_TD
#define QUANT_OPT_KERNELS_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerToVectorPass : Pass<"lower-to-vector", "::mlir::ModuleOp"> {
  let summary = "Deprecated: schedule and emit vector kernels in one pass";
  let description = [{
    Like `--lower-to-loops`, with the kernels that `--select-kernels` picks. Use
    `--schedule` and `--emit-kernels` instead.
  }];
  let options = [
    Option<"triple", "triple", "std::string", [{"x86_64-unknown-linux-gnu"}],
           "The target triple">,
    Option<"cpu", "cpu", "std::string", [{"x86-64"}],
           "The CPU, as LLVM names it">,
    Option<"features", "features", "std::string", [{""}],
           "Features to add or remove, such as +avxvnni">,
    Option<"cyclesPerPart", "cycles-per-part", "int64_t", "8000",
           "The least work that a layer hands to one thread">,
    Option<"spareWorkspace", "spare-workspace", "int64_t", "4096",
           "Bytes for scratch beyond 5/4 of the peak of live tensors">
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

#endif // QUANT_OPT_KERNELS_PASSES_TD
