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
  ImageKernelTest.cpp
  MemoryPlanTest.cpp
  PlansTest.cpp
  RandomGraphTest.cpp
  ReductionTest.cpp
  Reference.cpp)
target_link_libraries(quant-opt-unit-tests PRIVATE
  QuantOpt::Compiler GTest::gtest_main)
set_target_properties(quant-opt-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(quant-opt-unit-tests PRIVATE
  EXAMPLE_MODEL="${PROJECT_SOURCE_DIR}/examples/digits.tflite")

find_program(QEMU_AARCH64 qemu-aarch64)
find_program(CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR})
if(QEMU_AARCH64 AND CLANG AND LLD)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/run-aarch64.c)
  set(runner ${CMAKE_CURRENT_BINARY_DIR}/run-aarch64.bin)
  add_custom_command(OUTPUT ${runner} DEPENDS ${source}
    COMMAND ${CLANG} --target=aarch64-linux-gnu -ffreestanding -O1 -c ${source} -o ${runner})
  target_sources(quant-opt-unit-tests PRIVATE Qemu.cpp ${runner})
  target_compile_definitions(quant-opt-unit-tests PRIVATE
    QEMU_AARCH64="${QEMU_AARCH64}" LLD="${LLD}" AARCH64_RUNNER="${runner}")
else()
  message(STATUS "No AArch64 sweeps: they need qemu-aarch64, clang and ld.lld")
endif()

gtest_discover_tests(quant-opt-unit-tests DISCOVERY_MODE PRE_TEST
  PROPERTIES TIMEOUT 300)
