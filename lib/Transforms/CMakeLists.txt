add_quant_opt_library(Transforms
  FoldQDQ.cpp
  InferShapes.cpp
  LINK_LIBS QuantOptDialect)
