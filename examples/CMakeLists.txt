# A project of its own, against an installed quant-opt, and part of our build.
cmake_minimum_required(VERSION 3.25)
project(QuantOptExamples LANGUAGES C CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(PROJECT_IS_TOP_LEVEL)
  find_package(QuantOpt REQUIRED)
endif()

# A model, compiled into a C program.
quant_add_model(digits-model MODEL digits.tflite NAME digits)
add_executable(classify classify.c)
target_link_libraries(classify PRIVATE digits-model)

# One with state, which takes a stream of audio.
quant_add_model(listen-model MODEL listen.mlir NAME listen)
add_executable(stream stream.c)
target_link_libraries(stream PRIVATE listen-model)

# The compiler, inside a C++ program.
add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE QuantOpt::Compiler)

# Our dialect and passes, inside another MLIR tool. It needs MLIR's headers.
find_package(MLIR QUIET CONFIG HINTS /usr/lib/llvm-22)
if(MLIR_FOUND)
  add_executable(my-opt my-opt.cpp)
  target_include_directories(my-opt SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  target_link_libraries(my-opt PRIVATE QuantOpt::Compiler)
else()
  message(STATUS "No my-opt: set MLIR_DIR to MLIR 22's CMake package")
endif()
