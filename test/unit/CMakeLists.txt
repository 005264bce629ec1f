find_package(GTest REQUIRED CONFIG)
include(GoogleTest)
enable_testing()

add_executable(quant-opt-unit-tests
  CompilerTest.cpp
  ConvolutionTest.cpp
  DeprecatedTest.cpp
  ElementaryTest.cpp
  ElementwiseTest.cpp
  Emulator.cpp
  FixedPointTest.cpp
  FloatKernelTest.cpp
  FloatScaleTest.cpp
  FoldingTest.cpp
  Harness.cpp
  ImageKernelTest.cpp
  PlacementTest.cpp
  PlansTest.cpp
  Qemu.cpp
  RandomGraphTest.cpp
  ReductionTest.cpp
  Reference.cpp
  TransformerKernelTest.cpp)
target_link_libraries(quant-opt-unit-tests PRIVATE
  QuantOpt::Compiler GTest::gtest_main)
set_target_properties(quant-opt-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(quant-opt-unit-tests PRIVATE
  EXAMPLE_MODEL="${PROJECT_SOURCE_DIR}/examples/digits.tflite"
  RUNNER_SOURCE="${PROJECT_SOURCE_DIR}/test/Inputs/run-model.c")

gtest_discover_tests(quant-opt-unit-tests DISCOVERY_MODE PRE_TEST
  PROPERTIES TIMEOUT 300)
