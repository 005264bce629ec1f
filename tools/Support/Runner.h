//===- Runner.h - A loaded model with its buffers ---------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_RUNNER_H
#define QUANT_OPT_TOOLS_SUPPORT_RUNNER_H

#include "quant-opt/Compiler/Compiler.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Memory.h"

#include <pthreadpool.h>

namespace quantopt {

/// Its methods fail if the model does.
class Runner {
public:
  Runner(const CompiledModel &compiled, int64_t threads);

  std::vector<int64_t> getOutputShape(size_t output,
                                      llvm::ArrayRef<int64_t> sizes) const;
  /// For the runs that follow. The caller keeps them all.
  void setArrays(llvm::ArrayRef<const void *> inputs,
                 llvm::ArrayRef<void *> outputs, const int64_t *sizes);

  void run();
  void runLayer(size_t layer);
  size_t getNextLayer(size_t layer) const {
    return executable.getNextLayer(layer, workspace.base());
  }

  /// It starts with the initial values.
  void *getState() const { return state.base(); }
  void resetState() { executable.resetState(state.base()); }

private:
  Executable executable;
  std::vector<const void *> inputPointers;
  std::vector<void *> outputPointers;
  llvm::sys::OwningMemoryBlock workspace, state;
  std::unique_ptr<pthreadpool, void (*)(pthreadpool_t)> pool{
      nullptr, pthreadpool_destroy};
  ThreadPool threadPool;
};

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_RUNNER_H
