find_library(MINIZIP_LIBRARY minizip REQUIRED)
find_library(PTHREADPOOL_LIBRARY pthreadpool REQUIRED)

# What the Python module shares with the tools. There, a failure is an exception.
add_library(QuantOptClientSupport STATIC
  Support/Output.cpp
  Support/Report.cpp
  Support/RunSizes.cpp
  Support/Runner.cpp
  Support/Summary.cpp
  Support/Timing.cpp)
target_compile_options(QuantOptClientSupport PRIVATE -fexceptions)
target_include_directories(QuantOptClientSupport PUBLIC .)
target_link_libraries(QuantOptClientSupport PUBLIC
  QuantOpt::Compiler fmt::fmt ${PTHREADPOOL_LIBRARY})

add_library(QuantOptToolSupport STATIC
  Support/Array.cpp
  Support/CommandLine.cpp
  Support/Compare.cpp
  Support/Convert.cpp
  Support/Exit.cpp
  Support/Files.cpp
  Support/Npy.cpp
  Support/Npz.cpp
  Support/TensorFolder.cpp
  Support/Values.cpp)
target_link_libraries(QuantOptToolSupport PUBLIC QuantOptClientSupport ${MINIZIP_LIBRARY})

add_quant_opt_tool(quant-compile)
add_quant_opt_tool(quant-opt)
add_quant_opt_tool(quant-run)
add_quant_opt_tool(quant-translate)
