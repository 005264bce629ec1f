set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Emit)
add_public_tablegen_target(QuantOptConversionIncGen)

add_quant_opt_library(Conversion INTERNAL
  AddCInterface.cpp
  EmitKernels.cpp
  LowerToLLVM.cpp
  Steps.cpp
  DEPENDS QuantOptConversionIncGen
  LINK_LIBS QuantOptKernels)
