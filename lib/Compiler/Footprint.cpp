//===- Footprint.cpp - The flash and the stack that a model takes ---------===//

#include "Internal.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;
using namespace quantopt;

namespace {
/// No function of ours calls itself, and only the caller's pool is called
/// through a pointer.
struct StackWalker {
  size_t findDeepest(const Function &function);

  const FrameSizes &frames;
  size_t pointerBytes;
  FrameSizes deepest;
};
} // namespace

size_t StackWalker::findDeepest(const Function &function) {
  if (auto known = deepest.find(&function); known != deepest.end())
    return known->second;
  size_t below = 0;
  for (const Instruction &instruction : instructions(function))
    if (const auto *call = dyn_cast<CallInst>(&instruction))
      if (const Function *callee = call->getCalledFunction();
          callee && !callee->isDeclaration())
        below = std::max(below, findDeepest(*callee));
  // A frame leaves out the return address, or the counters of inner loops.
  return deepest[&function] =
             frames.lookup(&function) + 2 * pointerBytes + below;
}

void quantopt::measureObject(CompiledModel &model, const Module &module,
                             const FrameSizes &frames) {
  auto file = cantFail(object::ObjectFile::createObjectFile(
      MemoryBufferRef(model.object, model.name)));
  for (const object::SectionRef &section : file->sections()) {
    size_t bytes = alignTo(section.getSize(), section.getAlignment());
    if (section.isText())
      model.codeBytes += bytes;
    else if (section.isData())
      model.constantBytes += bytes;
  }

  size_t pointerBytes = module.getDataLayout().getPointerSize();
  // For `memcpy` or a soft-float routine, or for the red zone of x86-64.
  size_t leafBytes = 16 * pointerBytes;
  size_t invokeBytes =
      (model.inputs.size() + model.outputs.size() + 6) * pointerBytes;
  model.stackBytes =
      StackWalker{frames, pointerBytes, FrameSizes()}.findDeepest(
          *module.getFunction(model.name + "_run")) +
      leafBytes + invokeBytes;
}
