add_quant_opt_library(Transforms
  ArrayState.cpp
  ExpandRangeOps.cpp
  ExpandRangeProducts.cpp
  Expansion.cpp
  FoldQDQ.cpp
  InferShapes.cpp
  LowerFakeQuant.cpp
  RangeCodes.cpp
  ResolveTensorArrays.cpp
  LINK_LIBS QuantOptDialect)
