//===- Emulator.h - Run code for instruction sets that we lack --*- C++ -*-===//

#ifndef QUANT_OPT_TEST_UNIT_EMULATOR_H
#define QUANT_OPT_TEST_UNIT_EMULATOR_H

#include "quant-opt/Compiler/Compiler.h"
#include <cstddef>
#include <functional>
#include <string>

namespace harness {

struct Program {
  size_t workspaceSize = 0;
  /// Returns whether the call succeeded.
  std::function<bool(const void *const *, void *const *, void *,
                     const quantopt::ThreadPool &)>
      run;
};

/// Compiles a model's LLVM IR for this machine, with each x86 intrinsic
/// replaced by a C++ function that does what the instruction is defined to.
Program emulate(const std::string &llvmIR);

} // namespace harness

#endif // QUANT_OPT_TEST_UNIT_EMULATOR_H
