//===- Executable.cpp - Run a compiled object in this process -------------===//

#include "Internal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace quantopt;

static_assert(Executable::workspaceAlignment == mlir::qgraph::bufferAlignment);

struct Executable::Impl {
  llvm::Error load(const CompiledModel &model);

  template <typename Fn>
  llvm::Error find(const std::string &name, Fn *&function) {
    auto address = jit->lookup(name);
    if (address)
      function = address->toPtr<Fn *>();
    return address.takeError();
  }

  std::unique_ptr<llvm::orc::LLJIT> jit;
  using ParallelFor = decltype(ThreadPool::parallelFor);
  size_t numLayers = 0;
  int (*run)(const void *const *, void *const *, void *, ParallelFor, void *,
             size_t) = nullptr;
  /// Null unless the layers are exported.
  int (*runSteps)(const void *const *, void *const *, void *, ParallelFor,
                  void *, size_t, size_t, size_t) = nullptr;
  /// Null too if they run in their order.
  size_t (*nextStep)(const void *, size_t) = nullptr;
  /// Null if there is no state.
  void (*resetState)(void *) = nullptr;
  /// Null if there are no ranges.
  int (*outputShape)(size_t, const int64_t *, int64_t *) = nullptr;
  size_t numRanges = 0;
  std::vector<TensorInfo> outputs;
  const char *(*errorText)(int) = nullptr;
};

std::vector<std::string>
quantopt::findMissingFeatures(const CompiledModel &model) {
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  std::vector<std::string> missing = model.requiredFeatures;
  std::erase_if(missing, [&](const std::string &feature) {
    return !host.contains(feature) || host.lookup(feature);
  });
  return missing;
}

static llvm::Error checkHost(const CompiledModel &model) {
  if (!llvm::Triple(model.target)
           .isCompatibleWith(llvm::Triple(llvm::sys::getProcessTriple())))
    return llvm::createStringError("cannot run code for " + model.target +
                                   " here");
  std::vector<std::string> missing = findMissingFeatures(model);
  if (missing.empty())
    return llvm::Error::success();
  return llvm::createStringError("cannot run code for '" + model.cpu +
                                 "' here: this CPU lacks " +
                                 llvm::join(missing, ", "));
}

llvm::Error Executable::Impl::load(const CompiledModel &model) {
  if (llvm::Error error = checkHost(model))
    return error;
  if (llvm::Error error = llvm::orc::LLJITBuilder().create().moveInto(jit))
    return error;
  if (llvm::Error error = jit->addObjectFile(
          llvm::MemoryBuffer::getMemBufferCopy(model.object, model.name)))
    return error;
  if (llvm::Error error = find(model.name + "_run_parallel", run))
    return error;
  numLayers = model.layers.size();
  llvm::consumeError(find(model.name + "_run_steps", runSteps));
  llvm::consumeError(find(model.name + "_next_step", nextStep));
  llvm::consumeError(find(model.name + "_reset_state", resetState));
  llvm::consumeError(find(model.name + "_output_shape", outputShape));
  numRanges = model.ranges.size();
  outputs = model.outputs;
  return find(model.name + "_error_text", errorText);
}

Result<Executable> CompiledModel::load() const {
  auto impl = std::make_shared<Executable::Impl>();
  if (llvm::Error error = impl->load(*this))
    return makeError(toString(std::move(error)));
  Executable executable;
  executable.impl = std::move(impl);
  return executable;
}

std::optional<Error> Executable::run(const void *const *inputs,
                                     void *const *outputs, void *workspace,
                                     const ThreadPool &threads) const {
  if (int status = impl->run(inputs, outputs, workspace, threads.parallelFor,
                             threads.pool, threads.threads))
    return makeError(impl->errorText(status));
  return std::nullopt;
}

std::optional<Error> Executable::runLayer(size_t layer,
                                          const void *const *inputs,
                                          void *const *outputs, void *workspace,
                                          const ThreadPool &threads) const {
  if (!impl->runSteps)
    return makeError("the model was compiled without exportLayers");
  if (layer >= impl->numLayers)
    return makeError("there is no layer " + llvm::Twine(layer));
  if (int status =
          impl->runSteps(inputs, outputs, workspace, threads.parallelFor,
                         threads.pool, threads.threads, layer, layer + 1))
    return makeError(impl->errorText(status));
  return std::nullopt;
}

size_t Executable::getNextLayer(size_t layer, const void *workspace) const {
  return impl->nextStep && layer < impl->numLayers
             ? impl->nextStep(workspace, layer)
             : layer + 1;
}

Result<std::vector<int64_t>>
Executable::getOutputShape(size_t output,
                           std::span<const int64_t> sizes) const {
  if (output >= impl->outputs.size())
    return makeError("there is no output " + llvm::Twine(output));
  if (sizes.size() != impl->numRanges)
    return makeError("expected " + llvm::Twine(impl->numRanges) +
                     " sizes, got " + llvm::Twine(sizes.size()));
  std::vector<int64_t> shape = impl->outputs[output].shape;
  if (int status = impl->outputShape
                       ? impl->outputShape(output, sizes.data(), shape.data())
                       : 0)
    return makeError(impl->errorText(status));
  return shape;
}

void Executable::resetState(void *state) const {
  if (impl->resetState)
    impl->resetState(state);
}
