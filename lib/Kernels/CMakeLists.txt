add_quant_opt_library(Kernels
  Broadcast.cpp
  Convolution.cpp
  Depthwise.cpp
  Elementwise.cpp
  Epilogue.cpp
  Instructions.cpp
  KernelBuilder.cpp
  Lookup.cpp
  LowerToVector.cpp
  Machine.cpp
  Map.cpp
  Packing.cpp
  Pad.cpp
  Plans.cpp
  Reduction.cpp
  Target.cpp
  LINK_LIBS QuantOptConversion)
