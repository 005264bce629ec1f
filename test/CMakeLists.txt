add_subdirectory(fuzz)
add_subdirectory(unit)

add_executable(onnx-encode Import/Inputs/onnx-encode.cpp)
target_include_directories(onnx-encode SYSTEM PRIVATE ${ONNX_INCLUDE_DIR})
target_compile_definitions(onnx-encode PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx)
target_link_libraries(onnx-encode PRIVATE
  ${ONNX_LIBRARY} ${ONNX_PROTO_LIBRARY} protobuf::libprotobuf)
set_target_properties(onnx-encode PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py.configured @ONLY)
file(GENERATE OUTPUT lit.site.cfg.py
  INPUT ${CMAKE_CURRENT_BINARY_DIR}/lit.site.cfg.py.configured)

enable_testing()
add_test(NAME lit COMMAND ${LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
add_custom_target(check-quant-opt
  COMMAND ${CMAKE_CTEST_COMMAND} --output-on-failure --parallel ${cores}
  DEPENDS quant-opt-tools quant-opt-docs quant-opt-unit-tests onnx-encode
  USES_TERMINAL)
