//===- CodeGen.cpp - From the LLVM dialect to machine code ----------------===//

#include "Internal.h"

#include "Targets/Target.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

/// The kernels arrive tiled, vectorised and unrolled, so they need only their
/// buffer descriptors folded away and their loops put in shape.
constexpr StringLiteral cleanUpPipeline =
    "function(early-cse,simplifycfg,loop-mssa(loop-rotate,licm),instsimplify,"
    "early-cse,simplifycfg,adce),globaldce";

/// With one lane, the vectors are only a way to write scalars.
constexpr StringLiteral scalarPipeline =
    "function(instcombine<no-verify-fixpoint>,scalarizer,"
    "instcombine<no-verify-fixpoint>,early-cse,loop-mssa(licm),simplifycfg)";

static void runPipeline(StringRef pipeline, Module &module,
                        TargetMachine &machine) {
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
  cantFail(builder.parsePassPipeline(passes, pipeline));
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
  const MCSubtargetInfo &cpu = *machine.getMCSubtargetInfo();
  const mlir::qexec::Target &target = mlir::qexec::selectTarget(cpu);
  for (Function &function : translated->functions()) {
    if (function.isDeclaration())
      continue;
    // That would take a frame pointer, and the inner loops need its register.
    if (target.isMicrocontroller())
      function.addFnAttr("no-realign-stack");
    function.setDoesNotThrow();
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    function.addFnAttr("target-features", machine.getTargetFeatureString());
  }
  runPipeline(cleanUpPipeline, *translated, machine);
  if (target.lanes == 1)
    runPipeline(scalarPipeline, *translated, machine);
  if (machine.getTargetTriple().isThumb() && cpu.checkFeatures("-thumb2"))
    expandWideArithmetic(*translated);
  for (Function &function : translated->functions())
    if (!function.isDeclaration())
      applyTargetFixes(function, machine);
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

/// Keeps the first error, for which LLVM's own handler would print and exit,
/// and the frames, whose sizes come as warnings.
struct Listener : DiagnosticHandler {
  Listener(std::string &error, quantopt::FrameSizes &frames)
      : error(error), frames(frames) {}
  bool handleDiagnostics(const DiagnosticInfo &info) override {
    if (const auto *frame = dyn_cast<DiagnosticInfoStackSize>(&info))
      frames[&frame->getFunction()] = frame->getStackSize();
    if (info.getSeverity() == DS_Error && error.empty()) {
      raw_string_ostream os(error);
      DiagnosticPrinterRawOStream printer(os);
      info.print(printer);
    }
    return true;
  }

  std::string &error;
  quantopt::FrameSizes &frames;
};
} // namespace

llvm::Error quantopt::emitMachineCode(Module &module, TargetMachine &machine,
                                      bool asAssembly,
                                      SmallVectorImpl<char> &code,
                                      FrameSizes &frames,
                                      function_ref<void(double)> onProgress) {
  for (Function &function : module)
    function.addFnAttr("warn-stack-size", "0");
  raw_svector_ostream os(code);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, os, /*DwoOut=*/nullptr,
                              asAssembly ? CodeGenFileType::AssemblyFile
                                         : CodeGenFileType::ObjectFile);
  passes.add(new ProgressPass(module, onProgress));
  std::string error;
  module.getContext().setDiagnosticHandler(
      std::make_unique<Listener>(error, frames));
  passes.run(module);
  module.getContext().setDiagnosticHandler(
      std::make_unique<DiagnosticHandler>());
  if (!error.empty())
    return createStringError("LLVM cannot compile it for this CPU: " + error);
  return llvm::Error::success();
}
