set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Schedule)
add_public_tablegen_target(QuantOptScheduleIncGen)

add_quant_opt_library(Schedule INTERNAL
  FormDispatches.cpp
  FormViews.cpp
  FuseDispatches.cpp
  FuseRows.cpp
  Grouping.cpp
  HoldEdges.cpp
  PackWeights.cpp
  PlaceScratch.cpp
  PlaceTensors.cpp
  Placement.cpp
  RemoveCopies.cpp
  Repeats.cpp
  SelectKernels.cpp
  SelectTarget.cpp
  DEPENDS QuantOptScheduleIncGen
  LINK_LIBS QuantOptKernels)
