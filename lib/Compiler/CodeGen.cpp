//===- CodeGen.cpp - From the LLVM dialect to machine code ----------------===//

#include "Internal.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

/// The kernels arrive tiled, vectorised and unrolled, so they need only their
/// buffer descriptors folded away and their loops put in shape.
constexpr StringLiteral cleanUpPipeline =
    "function(early-cse,simplifycfg,loop-mssa(loop-rotate,licm),instsimplify,"
    "early-cse,simplifycfg,adce),globaldce";

static void cleanUp(Module &module, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, cleanUpPipeline));
  passes.run(module, modules);
}

/// With VBMI, LLVM 22 never finishes legalizing some byte shuffles, so only the
/// functions that ask for its lookup get it.
static std::string getFeatures(const Function &function,
                               const TargetMachine &machine) {
  std::string features = machine.getTargetFeatureString().str();
  auto isPermute = [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call &&
           call->getIntrinsicID() == Intrinsic::x86_avx512_vpermi2var_qi_512;
  };
  if (!machine.getTargetTriple().isX86() ||
      any_of(instructions(function), isPermute))
    return features;
  return features + (features.empty() ? "" : ",") + "-avx512vbmi";
}

std::unique_ptr<Module> quantopt::translateToLLVM(mlir::ModuleOp module,
                                                  LLVMContext &context,
                                                  TargetMachine &machine) {
  std::unique_ptr<Module> translated =
      mlir::translateModuleToLLVMIR(module, context, "model");
  if (!translated)
    return nullptr;
  translated->setTargetTriple(machine.getTargetTriple());
  translated->setDataLayout(machine.createDataLayout());
  for (Function &function : translated->functions()) {
    if (function.isDeclaration())
      continue;
    function.setDoesNotThrow();
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    function.addFnAttr("target-features", getFeatures(function, machine));
  }
  cleanUp(*translated, machine);
  return translated;
}

namespace {
/// Runs after each function's code has been emitted.
struct ProgressPass : FunctionPass {
  ProgressPass(const Module &module, function_ref<void(double)> report)
      : FunctionPass(id), total(module.size()), report(report) {}
  bool runOnFunction(Function &) override {
    report(static_cast<double>(++done) / static_cast<double>(total));
    return false;
  }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
  }

  static inline char id = 0;
  size_t done = 0, total;
  function_ref<void(double)> report;
};
} // namespace

void quantopt::measureObject(CompiledModel &model) {
  auto file = cantFail(object::ObjectFile::createObjectFile(
      MemoryBufferRef(model.object, model.name)));
  for (const object::SectionRef &section : file->sections()) {
    if (section.isText())
      model.codeBytes += section.getSize();
    else if (section.isData())
      model.constantBytes += section.getSize();
  }
}

std::string quantopt::emitMachineCode(Module &module, TargetMachine &machine,
                                      bool asAssembly,
                                      function_ref<void(double)> onProgress) {
  SmallString<0> code;
  raw_svector_ostream os(code);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, os, /*DwoOut=*/nullptr,
                              asAssembly ? CodeGenFileType::AssemblyFile
                                         : CodeGenFileType::ObjectFile);
  if (onProgress)
    passes.add(new ProgressPass(module, onProgress));
  passes.run(module);
  return std::string(code);
}
