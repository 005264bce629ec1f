//===- Executable.cpp - Run a compiled object in this process -------------===//

#include "Internal.h"

#include "quant-opt/Conversion/Layers.h"
#include "quant-opt/Kernels/Machine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/TargetParser/Host.h"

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
  int (*run)(const void *const *, void *const *, void *) = nullptr;
  const char *(*errorText)(int) = nullptr;
};

static llvm::Error checkHost(const CompiledModel &model) {
  auto machine = mlir::qgraph::createTargetMachine(
      llvm::sys::getProcessTriple(), model.cpu, model.features);
  if (!machine)
    return machine.takeError();
  std::vector<std::string> missing =
      mlir::qgraph::findMissingHostFeatures(**machine);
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
  if (llvm::Error error = find(model.name + "_run", run))
    return error;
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
                                     void *const *outputs,
                                     void *workspace) const {
  if (int status = impl->run(inputs, outputs, workspace))
    return makeError(impl->errorText(status));
  return std::nullopt;
}
