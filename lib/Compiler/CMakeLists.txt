add_quant_opt_library(Compiler
  Bindings.cpp
  CodeGen.cpp
  Compile.cpp
  Diagnostics.cpp
  Executable.cpp
  FoldReport.cpp
  ForeignFiles.cpp
  Header.cpp
  Link.cpp
  Load.cpp
  Pipelines.cpp
  Signature.cpp
  LINK_LIBS QuantOptImport QuantOptTransforms QuantOptConversion
            QuantOptKernels fmt::fmt)
set_property(SOURCE Link.cpp PROPERTY COMPILE_DEFINITIONS
  QUANT_OPT_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
