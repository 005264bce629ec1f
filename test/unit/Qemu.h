//===- Qemu.h - Running AArch64 code on another machine ---------*- C++ -*-===//

#ifndef QUANT_OPT_TEST_UNIT_QEMU_H
#define QUANT_OPT_TEST_UNIT_QEMU_H

#include "quant-opt/Compiler/Compiler.h"

#include <gtest/gtest.h>

namespace harness {

/// Links `model`, which has one output, and runs it under qemu-user.
testing::AssertionResult
givesUnderQemu(const quantopt::CompiledModel &model,
               const std::vector<std::vector<uint8_t>> &inputs,
               const std::vector<uint8_t> &expected);

} // namespace harness

#endif // QUANT_OPT_TEST_UNIT_QEMU_H
