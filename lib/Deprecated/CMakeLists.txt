# What a release offered and the schedule has replaced, as thin wrappers. Nothing
# else in the project may call it.

add_quant_opt_library(Deprecated INTERNAL
  Layers.cpp
  Plans.cpp
  LINK_LIBS QuantOptConversion QuantOptSchedule QuantOptTransforms)

# The released libraries of these names held all of that.
foreach(name Conversion Kernels)
  add_library(QuantOptReleased${name} INTERFACE)
  add_library(QuantOpt::${name} ALIAS QuantOptReleased${name})
  target_link_libraries(QuantOptReleased${name} INTERFACE QuantOptDeprecated)
  set_target_properties(QuantOptReleased${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS QuantOptReleased${name} EXPORT QuantOptLibraries)
endforeach()
