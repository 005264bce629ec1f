set(model ${CMAKE_CURRENT_SOURCE_DIR}/digits.tflite)
add_custom_command(OUTPUT digits.o digits.h
  COMMAND quant-compile ${model} -o digits.o
  DEPENDS quant-compile ${model})

add_executable(classify classify.c digits.o)
target_include_directories(classify SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(classify PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
