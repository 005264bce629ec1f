//===- Runner.h - A loaded model with its buffers ---------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_RUNNER_H
#define QUANT_OPT_TOOLS_SUPPORT_RUNNER_H

#include "Array.h"

#include "llvm/Support/Memory.h"

#include <pthreadpool.h>

namespace quantopt {

/// Its methods exit with an error if the model fails.
class Runner {
public:
  Runner(const CompiledModel &compiled, llvm::ArrayRef<Array> inputs,
         std::vector<int64_t> sizes, unsigned threads);

  void run();
  void runLayer(size_t layer);
  size_t getNextLayer(size_t layer) const {
    return executable.getNextLayer(layer, workspace.base());
  }

  /// It starts with the initial values.
  void *getState() const { return state.base(); }
  llvm::ArrayRef<Array> getOutputs() const { return outputs; }

private:
  Executable executable;
  std::vector<int64_t> sizes;
  std::vector<Array> outputs;
  std::vector<const void *> inputPointers;
  std::vector<void *> outputPointers;
  llvm::sys::OwningMemoryBlock workspace, state;
  std::unique_ptr<pthreadpool, void (*)(pthreadpool_t)> pool{
      nullptr, pthreadpool_destroy};
  ThreadPool threadPool;
};

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_RUNNER_H
