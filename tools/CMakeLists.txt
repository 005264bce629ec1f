add_library(QuantOptToolSupport STATIC
  Support/Array.cpp
  Support/CommandLine.cpp
  Support/Convert.cpp
  Support/Files.cpp
  Support/Npy.cpp
  Support/Output.cpp
  Support/Report.cpp
  Support/Summary.cpp
  Support/Values.cpp)
target_include_directories(QuantOptToolSupport PUBLIC .)
target_link_libraries(QuantOptToolSupport PUBLIC QuantOpt::Compiler fmt::fmt)

add_quant_opt_tool(quant-compile)
add_quant_opt_tool(quant-opt)
add_quant_opt_tool(quant-run)
find_library(PTHREADPOOL_LIBRARY pthreadpool REQUIRED)
target_sources(quant-run PRIVATE Support/Compare.cpp Support/RunSizes.cpp
  Support/Runner.cpp
  Support/TensorFolder.cpp Support/Timing.cpp)
target_link_libraries(quant-run PRIVATE ${PTHREADPOOL_LIBRARY})
add_quant_opt_tool(quant-translate)
