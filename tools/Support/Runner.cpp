//===- Runner.cpp - A loaded model with its buffers -----------------------===//

#include "Runner.h"
#include "Output.h"

using namespace llvm;
using namespace quantopt;

constexpr unsigned maxThreads = 1024;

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

Runner::Runner(const CompiledModel &compiled, ArrayRef<Array> inputs,
               std::vector<int64_t> sizes, unsigned threads)
    : executable(orFail(compiled.load())), sizes(std::move(sizes)) {
  if (threads == 0 || threads > maxThreads)
    fail("--threads: expected a number from 1 to " + Twine(maxThreads) +
         ", got " + Twine(threads));
  pool.reset(pthreadpool_create(threads));
  if (!pool)
    fail("cannot start " + Twine(threads) + " threads");
  threadPool = {parallelFor, pool.get(), threads};

  for (const Array &input : inputs)
    inputPointers.push_back(input.bytes.data());
  inputPointers.push_back(this->sizes.data());
  outputs.reserve(compiled.outputs.size());
  for (TensorInfo info : compiled.outputs) {
    info.shape = orFail(executable.getOutputShape(outputs.size(), this->sizes));
    outputPointers.push_back(
        outputs.emplace_back(Array::zeros(info)).bytes.data());
  }
  workspace = allocate(compiled.workspaceSize, "workspace");
  state = allocate(compiled.stateSize, "state");
  executable.resetState(state.base());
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
