//===- CodeGen.cpp - From the LLVM dialect to machine code ----------------===//

#include "Internal.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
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
    function.addFnAttr("target-features", machine.getTargetFeatureString());
  }
  cleanUp(*translated, machine);
  return translated;
}

std::string quantopt::emitMachineCode(Module &module, TargetMachine &machine,
                                      bool asAssembly) {
  SmallString<0> code;
  raw_svector_ostream os(code);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, os, /*DwoOut=*/nullptr,
                              asAssembly ? CodeGenFileType::AssemblyFile
                                         : CodeGenFileType::ObjectFile);
  passes.run(module);
  return std::string(code);
}
