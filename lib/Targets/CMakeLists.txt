add_quant_opt_library(Targets INTERNAL
  AArch64.cpp
  Assembly.cpp
  Dsp.cpp
  FloatScaler.cpp
  Helium.cpp
  I8mm.cpp
  KernelBuilder.cpp
  Machine.cpp
  Microcontroller.cpp
  Microkernel.cpp
  Neon.cpp
  Scaler.cpp
  Target.cpp
  Thumb1.cpp
  Wasm.cpp
  X86.cpp
  LINK_LIBS QuantOptDialect)
