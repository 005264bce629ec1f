add_quant_opt_library(Compiler
  Bindings.cpp
  CodeGen.cpp
  Compile.cpp
  CpuFeatures.cpp
  Describe.cpp
  Diagnostics.cpp
  Executable.cpp
  FoldReport.cpp
  ForeignFiles.cpp
  Header.cpp
  KeepTensors.cpp
  Link.cpp
  Load.cpp
  Pipelines.cpp
  Signature.cpp
  LINK_LIBS QuantOptImport QuantOptTransforms QuantOptConversion
            QuantOptKernels)
link_shared_library(QuantOptCompiler fmt::fmt)
set_property(SOURCE Link.cpp PROPERTY COMPILE_DEFINITIONS
  QUANT_OPT_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
