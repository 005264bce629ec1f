# Without QUANT_OPT_SANITIZERS these are compiled, so that they stay current,
# but not linked.
add_custom_target(quant-opt-fuzzers)

function(add_fuzzer format source)
  set(target fuzz-${format})
  if(QUANT_OPT_SANITIZERS)
    add_executable(${target} ${source})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target} OBJECT ${source})
  endif()
  target_compile_definitions(${target} PRIVATE FILE_NAME="input.${format}")
  target_link_libraries(${target} PRIVATE QuantOptToolSupport)
  add_dependencies(quant-opt-fuzzers ${target})
endfunction()

foreach(format tflite onnx pb mlir)
  add_fuzzer(${format} ModelFuzzer.cpp)
endforeach()
add_fuzzer(npy NpyFuzzer.cpp)
