//===- Runner.cpp - A loaded model with its buffers -----------------------===//

#include "Runner.h"
#include "Output.h"

using namespace llvm;
using namespace quantopt;

constexpr int64_t maxThreads = 1024;

static void parallelFor(void *pool, ThreadPool::Task task, void *context,
                        size_t count) {
  pthreadpool_parallelize_1d(static_cast<pthreadpool_t>(pool), task, context,
                             count, /*flags=*/0);
}

static sys::OwningMemoryBlock allocate(size_t bytes, StringRef what) {
  std::error_code error;
  sys::OwningMemoryBlock block(sys::Memory::allocateMappedMemory(
      bytes, nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE, error));
  if (error)
    fail("cannot allocate the " + what + ": " + error.message());
  return block;
}

Runner::Runner(const CompiledModel &compiled, int64_t threads)
    : executable(orFail(compiled.load())) {
  if (threads < 1 || threads > maxThreads)
    fail("--threads: expected a number from 1 to " + Twine(maxThreads) +
         ", got " + Twine(threads));
  pool.reset(pthreadpool_create(threads));
  if (!pool)
    fail("cannot start " + Twine(threads) + " threads");
  threadPool = {parallelFor, pool.get(), static_cast<size_t>(threads)};
  workspace = allocate(compiled.workspaceSize, "workspace");
  state = allocate(compiled.stateSize, "state");
  resetState();
}

std::vector<int64_t> Runner::getOutputShape(size_t output,
                                            ArrayRef<int64_t> sizes) const {
  return orFail(executable.getOutputShape(output, sizes));
}

void Runner::setArrays(ArrayRef<const void *> inputs, ArrayRef<void *> outputs,
                       const int64_t *sizes) {
  inputPointers.assign(inputs.begin(), inputs.end());
  inputPointers.push_back(sizes);
  outputPointers.assign(outputs.begin(), outputs.end());
  outputPointers.push_back(state.base());
}

void Runner::run() {
  if (auto error = executable.run(inputPointers.data(), outputPointers.data(),
                                  workspace.base(), threadPool))
    fail(*error);
}

void Runner::runLayer(size_t layer) {
  if (auto error = executable.runLayer(layer, inputPointers.data(),
                                       outputPointers.data(), workspace.base(),
                                       threadPool))
    fail(*error);
}
