find_package(GTest REQUIRED CONFIG)
include(GoogleTest)
enable_testing()

add_executable(quant-opt-unit-tests
  CompilerTest.cpp
  ConvolutionTest.cpp
  ElementaryTest.cpp
  ElementwiseTest.cpp
  Emulator.cpp
  FixedPointTest.cpp
  FloatKernelTest.cpp
  FoldingTest.cpp
  Harness.cpp
  MemoryPlanTest.cpp
  PlansTest.cpp
  Reference.cpp
  ReductionTest.cpp)
target_link_libraries(quant-opt-unit-tests PRIVATE
  QuantOpt::Compiler GTest::gtest_main)
set_target_properties(quant-opt-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(quant-opt-unit-tests PRIVATE
  EXAMPLE_MODEL="${PROJECT_SOURCE_DIR}/examples/digits.tflite")
gtest_discover_tests(quant-opt-unit-tests DISCOVERY_MODE PRE_TEST
  PROPERTIES TIMEOUT 300)
