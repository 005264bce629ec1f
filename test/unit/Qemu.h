//===- Qemu.h - Running code for other CPUs ---------------------*- C++ -*-===//

#ifndef QUANT_OPT_TEST_UNIT_QEMU_H
#define QUANT_OPT_TEST_UNIT_QEMU_H

#include "quant-opt/Compiler/Compiler.h"

#include <gtest/gtest.h>

namespace harness {

/// A triple, and the commands that link and run a program for it.
struct ForeignTarget {
  std::string triple, compiler, emulator;
  std::string linkFlags = "-nostartfiles -e start";
  /// A file that the emulator takes before the program, or empty.
  std::string script;

  bool isInstalled() const;
};

ForeignTarget getAArch64();
/// Firmware on one of QEMU's boards, which has no guard pages.
ForeignTarget getCortexM(const std::string &cpu);
ForeignTarget getRiscv32();
ForeignTarget getArmv7();
/// Node takes the place of QEMU.
ForeignTarget getWasm();

/// Links `model`, which has one output, and runs it.
testing::AssertionResult
givesUnderQemu(const ForeignTarget &target,
               const quantopt::CompiledModel &model,
               const std::vector<std::vector<uint8_t>> &inputs,
               const std::vector<uint8_t> &expected);

} // namespace harness

#endif // QUANT_OPT_TEST_UNIT_QEMU_H
