add_quant_opt_library(Conversion
  AddCInterface.cpp
  Arithmetic.cpp
  FixedPoint.cpp
  Layers.cpp
  Loops/Convolution.cpp
  Loops/Elementwise.cpp
  Loops/Generic.cpp
  Loops/LowerToLoops.cpp
  Loops/Movement.cpp
  Loops/Reduction.cpp
  Loops/Softmax.cpp
  LowerToLLVM.cpp
  MemoryPlan.cpp
  Requantization.cpp
  LINK_LIBS QuantOptDialect)
