add_quant_opt_library(Compiler
  Bindings.cpp
  Calibrate.cpp
  CodeGen.cpp
  Compile.cpp
  CpuFeatures.cpp
  Describe.cpp
  Diagnostics.cpp
  Executable.cpp
  Firmware.cpp
  FoldReport.cpp
  Footprint.cpp
  ForeignFiles.cpp
  Header.cpp
  Inputs.cpp
  KeepTensors.cpp
  LargeWeights.cpp
  Link.cpp
  Load.cpp
  Observer.cpp
  Pipelines.cpp
  Ranges.cpp
  Schedules.cpp
  Signature.cpp
  State.cpp
  Suspects.cpp
  TargetFixes.cpp
  Variants.cpp
  WideArithmetic.cpp
  LINK_LIBS QuantOptImport QuantOptTransforms QuantOptConversion
            QuantOptSchedule QuantOptDeprecated)
link_shared_library(QuantOptCompiler fmt::fmt)
set_property(SOURCE Link.cpp PROPERTY COMPILE_DEFINITIONS
  QUANT_OPT_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
