//===- Variants.cpp - One object for several CPUs -------------------------===//

#include "Internal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/ConstantMerge.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;
using namespace quantopt;

namespace {
/// Writes the exported functions, once each variant's are renamed.
struct Dispatcher {
  Function *get(StringRef suffix, size_t variant) const {
    return module.getFunction((name + suffix + "." + Twine(variant)).str());
  }
  /// Starts a function of the same type as the variants'.
  Function *start(StringRef suffix);
  Function *defineChoice();
  void defineDispatch(StringRef suffix, Function *choose);

  Module &module;
  const TargetMachine &machine;
  StringRef name;
  size_t count;
  IRBuilder<> b{module.getContext()};
};
} // namespace

Function *Dispatcher::start(StringRef suffix) {
  Function *function =
      Function::Create(get(suffix, 0)->getFunctionType(),
                       Function::ExternalLinkage, name + suffix, module);
  function->setDoesNotThrow();
  compileForAnyCpu(*function, machine);
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", function));
  return function;
}

/// Gives the number of the last variant that the CPU supports, or else 0.
/// Asking is slow, so a byte keeps that number plus one. Threads that race
/// store the same.
Function *Dispatcher::defineChoice() {
  auto *known =
      new GlobalVariable(module, b.getInt8Ty(), /*isConstant=*/false,
                         GlobalValue::InternalLinkage, b.getInt8(0), "variant");
  Function *choose =
      Function::Create(FunctionType::get(b.getInt8Ty(), false),
                       Function::InternalLinkage, "choose_variant", module);
  choose->setDoesNotThrow();
  compileForAnyCpu(*choose, machine);
  auto addBlock = [&] {
    return BasicBlock::Create(b.getContext(), "", choose);
  };
  auto [entry, ask, done] = std::array{addBlock(), addBlock(), addBlock()};
  b.SetInsertPoint(entry);
  LoadInst *stored = b.CreateLoad(b.getInt8Ty(), known);
  stored->setAtomic(AtomicOrdering::Monotonic);
  b.CreateCondBr(b.CreateIsNull(stored), ask, done);
  b.SetInsertPoint(done);
  b.CreateRet(b.CreateSub(stored, b.getInt8(1)));

  b.SetInsertPoint(ask);
  Value *best = b.getInt8(0);
  for (size_t variant : seq<size_t>(1, count))
    best = b.CreateSelect(
        b.CreateIsNotNull(b.CreateCall(get("_cpu_supported", variant))),
        b.getInt8(variant), best);
  b.CreateStore(b.CreateAdd(best, b.getInt8(1)), known)
      ->setAtomic(AtomicOrdering::Monotonic);
  b.CreateRet(best);
  return choose;
}

void Dispatcher::defineDispatch(StringRef suffix, Function *choose) {
  Function *function = start(suffix);
  SmallVector<Value *> arguments(make_pointer_range(function->args()));
  auto callVariant = [&](size_t variant) {
    IRBuilder<> inner(BasicBlock::Create(b.getContext(), "", function));
    inner.CreateRet(inner.CreateCall(get(suffix, variant), arguments));
    return inner.GetInsertBlock();
  };
  SwitchInst *branch = b.CreateSwitch(b.CreateCall(choose), callVariant(0));
  for (size_t variant : seq<size_t>(1, count))
    branch->addCase(b.getInt8(variant), callVariant(variant));
}

/// What holds for all of them. The layers are those of the one that runs here.
static CompiledModel describeAll(ArrayRef<Variant> variants) {
  CompiledModel all = variants.front().model;
  all.cpu = join(
      map_range(variants, [](const Variant &each) { return each.model.cpu; }),
      ",");
  for (const CompiledModel &each :
       map_range(variants, std::mem_fn(&Variant::model))) {
    all.workspaceSize = std::max(all.workspaceSize, each.workspaceSize);
    if (findMissingFeatures(each).empty())
      std::tie(all.layers, all.buffers) = std::tie(each.layers, each.buffers);
  }
  return all;
}

Variant quantopt::joinVariants(std::vector<Variant> variants) {
  std::ranges::sort(variants, {}, [](const Variant &each) {
    return each.model.requiredFeatures.size();
  });
  CompiledModel model = describeAll(variants);
  SmallVector<std::string> suffixes;
  for (auto [index, variant] : enumerate(variants)) {
    for (Function &function : *variant.code)
      if (!function.isDeclaration() && function.hasExternalLinkage()) {
        if (index == 0)
          suffixes.push_back(
              function.getName().substr(model.name.size()).str());
        function.setName(function.getName() + "." + Twine(index));
      }
    if (index != 0)
      Linker::linkModules(*variants.front().code, std::move(variant.code));
  }
  auto &[_, module, machine] = variants.front();
  for (Function &function : *module)
    if (!function.isDeclaration())
      function.setLinkage(Function::InternalLinkage);
  // Tables that two variants pack alike are then stored once.
  for (GlobalVariable &table : module->globals())
    table.setUnnamedAddr(GlobalValue::UnnamedAddr::Global);

  Dispatcher dispatcher{*module, *machine, model.name, variants.size()};
  Function *choose = dispatcher.defineChoice();
  IRBuilder<> &b = dispatcher.b;
  for (StringRef suffix : suffixes) {
    if (suffix.starts_with("_run") || suffix == "_next_step" ||
        suffix == "_cpu_supported") {
      dispatcher.defineDispatch(suffix, choose);
    } else if (suffix == "_workspace_size") {
      Type *size = dispatcher.start(suffix)->getReturnType();
      b.CreateRet(ConstantInt::get(size, model.workspaceSize));
    } else if (suffix == "_describe") {
      dispatcher.start(suffix);
      b.CreateRet(b.CreateGlobalString(model.describe(), "text.description"));
    } else {
      Function *first = dispatcher.get(suffix, 0);
      first->setLinkage(Function::ExternalLinkage);
      first->setName(model.name + suffix);
    }
  }
  ModuleAnalysisManager analyses;
  GlobalDCEPass().run(*module, analyses);
  ConstantMergePass().run(*module, analyses);
  return {std::move(model), std::move(module), std::move(machine)};
}
