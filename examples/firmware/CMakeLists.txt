# Firmware for QEMU's Cortex-M4 board, against an installed quant-opt:
#
#   cmake -S . -B out --toolchain cortex-m4.cmake -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build out --target run
cmake_minimum_required(VERSION 3.25)
project(QuantOptFirmware LANGUAGES C)

find_package(QuantOpt REQUIRED)
quant_add_model(digits-model MODEL ../digits.tflite NAME digits
  OPTIONS --io=quantized --edges-in-workspace)

add_executable(firmware main.c board.c)
target_link_libraries(firmware PRIVATE digits-model)
target_link_options(firmware PRIVATE -nostartfiles -T${PROJECT_SOURCE_DIR}/board.ld
  LINKER:--gc-sections,--fatal-warnings,--print-memory-usage)

add_custom_target(run VERBATIM
  COMMAND qemu-system-arm -M mps2-an386 -display none -serial stdio -monitor none
    -nic none -no-reboot -kernel $<TARGET_FILE:firmware>)
add_dependencies(run firmware)
