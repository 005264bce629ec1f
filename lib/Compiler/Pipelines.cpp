//===- Pipelines.cpp - The passes, in order -------------------------------===//

#include "quant-opt/Compiler/Pipelines.h"

#include "Conversion/Steps.h"
#include "Internal.h"
#include "Schedule/Schedule.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"
#include "quant-opt/Conversion/Passes.h"
#include "quant-opt/Dialect/QGraph.h"
#include "quant-opt/Kernels/Passes.h"
#include "quant-opt/Transforms/Passes.h"

using namespace mlir;
using quantopt::CompileOptions;
using quantopt::Fold;
using quantopt::Kernels;

void qgraph::buildOptimizeGraphPipeline(OpPassManager &pm,
                                        const CompileOptions &options) {
  pm.addPass(createInferShapesPass());
  pm.addNestedPass<func::FuncOp>(createInferSizesPass());
  pm.addPass(createResolveTensorArraysPass());
  pm.addNestedPass<func::FuncOp>(createFormBlockProductsPass());
  pm.addNestedPass<func::FuncOp>(createExpandRangeOpsPass());
  pm.addNestedPass<func::FuncOp>(createSinkTransposesPass());
  pm.addPass(createCanonicalizerPass());
  pm.addNestedPass<func::FuncOp>(createExpandImageOpsPass());
  // Exporters repeat a cast for each reader, and tables need a single source.
  pm.addPass(createCSEPass());
  if (options.fold == Fold::Default)
    pm.addPass(createFoldByDefaultPass());
  else if (options.fold != Fold::None)
    pm.addNestedPass<func::FuncOp>(options.fold == Fold::Integer
                                       ? createFuseQDQPass()
                                       : createFoldQDQPass());
  if (options.fold == Fold::Integer)
    pm.addNestedPass<func::FuncOp>(createFuseAttentionPass());
  if (options.cacheInState)
    pm.addPass(createGrowCachesPass());
  pm.addNestedPass<func::FuncOp>(createLowerFakeQuantPass());
  pm.addPass(createCanonicalizerPass());
  pm.addNestedPass<func::FuncOp>(createHoistFromLoopsPass());
  pm.addPass(createCSEPass());
  if (options.quantizedEdges)
    pm.addPass(createStripEdgeCastsPass());
}

void quantopt::buildSchedulePipeline(OpPassManager &pm,
                                     const CompileOptions &options) {
  bool usesLoops = options.kernels == Kernels::Loops;
  if (!usesLoops)
    pm.addNestedPass<func::FuncOp>(qgraph::createFuseElementwisePass());
  pm.addNestedPass<func::FuncOp>(qgraph::createBoundSizesPass());
  pm.addPass(qexec::createFormDispatchesPass());
  OpPassManager &program = pm.nest<qexec::ProgramOp>();
  program.addPass(qexec::createRemoveCopiesPass());
  if (options.edgesInWorkspace)
    program.addPass(qexec::createHoldEdgesPass());
  program.addPass(qexec::createSelectTargetPass(
      {options.target, options.cpu, options.features, usesLoops}));
  if (!usesLoops)
    program.addPass(qexec::createFuseRowsPass());
  qexec::FuseDispatchesPassOptions limit{
      .leastWorkspace = options.leastWorkspace,
      .spareWorkspace = options.spareWorkspace};
  if (options.maxWorkspace)
    limit.maxWorkspace = static_cast<int64_t>(
        std::min<size_t>(*options.maxWorkspace, qgraph::maxWorkspaceBytes));
  program.addPass(qexec::createFuseDispatchesPass(limit));
  if (!usesLoops)
    program.addPass(qexec::createFormViewsPass());
  program.addPass(qexec::createPlaceTensorsPass({options.spareWorkspace}));
  program.addPass(qexec::createSelectKernelsPass({options.cyclesPerPart}));
  program.addPass(qexec::createPlaceScratchPass());
  program.addPass(qexec::createPackWeightsPass());
}

void quantopt::buildEmitPipeline(OpPassManager &pm) {
  // The tables were packed just now.
  pm.addPass(qexec::createEmitKernelsPass({.checksTables = false}));
}

void qgraph::buildFinishPipeline(OpPassManager &pm,
                                 const CompileOptions &options,
                                 unsigned pointerBits) {
  qexec::buildLowerToLLVMPipeline(pm,
                                  /*indexBits=*/pointerBits == 32 ? 32 : 64);
  pm.addPass(createAddCInterfacePass({.prefix = options.name,
                                      .exportSteps = options.exportLayers,
                                      .pointerBits = pointerBits}));
}

void qgraph::registerDialects(DialectRegistry &registry) {
  registry
      .insert<QGraphDialect, qexec::QExecDialect, LLVM::LLVMDialect,
              affine::AffineDialect, arith::ArithDialect,
              cf::ControlFlowDialect, func::FuncDialect, linalg::LinalgDialect,
              math::MathDialect, memref::MemRefDialect, quant::QuantDialect,
              scf::SCFDialect, tensor::TensorDialect, vector::VectorDialect>();
  qexec::registerKernelChecks(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

llvm::cl::ValuesClass qgraph::getFoldFlagValues() {
  return llvm::cl::values(
      clEnumValN(Fold::None, "none", "None"),
      clEnumValN(Fold::Exact, "exact",
                 "Keep every bit (default, but for ONNX)"),
      clEnumValN(Fold::Integer, "integer",
                 "Also make integer ops (default for ONNX)"),
      clEnumValN(Fold::Default, "default", "As the model's format asks"));
}

namespace {
template <typename T>
using Option = detail::PassOptions::Option<T>;

struct GraphFlags {
  detail::PassOptions &owner;
  Option<Fold> fold{owner, "fold",
                    llvm::cl::desc("Which Quantize/Dequantize pairs to fold"),
                    llvm::cl::init(Fold::Default), qgraph::getFoldFlagValues()};
};

struct KernelFlags {
  CompileOptions get() const {
    return {.kernels = kernels,
            .target = triple,
            .cpu = cpu,
            .features = features,
            .cyclesPerPart = cyclesPerPart,
            .spareWorkspace = spareWorkspace,
            .maxWorkspace = maxWorkspace < 0
                                ? std::nullopt
                                : std::optional<size_t>(maxWorkspace),
            .leastWorkspace = leastWorkspace,
            .edgesInWorkspace = edgesInWorkspace};
  }

  detail::PassOptions &owner;
  const qexec::SelectTargetPassOptions defaults{};
  Option<Kernels> kernels{
      owner, "kernels", llvm::cl::desc("The lowering"),
      llvm::cl::init(Kernels::Vector),
      llvm::cl::values(clEnumValN(Kernels::Vector, "vector", "Vector kernels"),
                       clEnumValN(Kernels::Loops, "loops", "Plain loops"))};
  Option<std::string> triple{owner, "triple",
                             llvm::cl::desc("The target triple"),
                             llvm::cl::init(defaults.triple)};
  Option<std::string> cpu{owner, "cpu",
                          llvm::cl::desc("The CPU, as LLVM names it"),
                          llvm::cl::init(defaults.cpu)};
  Option<std::string> features{owner, "features",
                               llvm::cl::desc("Features to add or remove")};
  Option<int64_t> cyclesPerPart{owner, "cycles-per-part",
                                llvm::cl::desc("As for --select-kernels"),
                                llvm::cl::init(CompileOptions().cyclesPerPart)};
  Option<int64_t> spareWorkspace{
      owner, "spare-workspace", llvm::cl::desc("As for --place-tensors"),
      llvm::cl::init(CompileOptions().spareWorkspace)};
  Option<int64_t> maxWorkspace{owner, "max-workspace",
                               llvm::cl::desc("As for --fuse-dispatches"),
                               llvm::cl::init(-1)};
  Option<bool> leastWorkspace{owner, "least-workspace",
                              llvm::cl::desc("As for --fuse-dispatches")};
  Option<bool> edgesInWorkspace{owner, "edges-in-workspace",
                                llvm::cl::desc("Run --hold-edges")};
};

struct OptimizeFlags : PassPipelineOptions<OptimizeFlags> {
  GraphFlags graph{*this};
};

struct ScheduleFlags : PassPipelineOptions<ScheduleFlags> {
  KernelFlags kernels{*this};
};

struct CompileFlags : PassPipelineOptions<CompileFlags> {
  GraphFlags graph{*this};
  KernelFlags kernels{*this};
  Option<std::string> name{*this, "name",
                           llvm::cl::desc("The prefix of the C functions"),
                           llvm::cl::init(CompileOptions().name)};
};
} // namespace

static void buildCompilePipeline(OpPassManager &pm, const CompileFlags &flags) {
  CompileOptions options = flags.kernels.get();
  options.name = flags.name;
  options.fold = flags.graph.fold;
  qgraph::buildOptimizeGraphPipeline(pm, options);
  quantopt::buildSchedulePipeline(pm, options);
  quantopt::buildEmitPipeline(pm);
  qgraph::buildFinishPipeline(
      pm, options, llvm::Triple(options.target).getArchPointerBitWidth());
}

static void registerUpstreamPasses() {
  registerArithToLLVMConversionPass();
  registerCSEPass();
  registerCanonicalizerPass();
  registerConvertControlFlowToLLVMPass();
  registerConvertFuncToLLVMPass();
  registerConvertLinalgToLoopsPass();
  registerConvertMathToLLVMPass();
  registerConvertVectorToLLVMPass();
  registerFinalizeMemRefToLLVMConversionPass();
  registerLowerAffinePass();
  registerReconcileUnrealizedCastsPass();
  registerSCFToControlFlowPass();
  registerUBToLLVMConversionPass();
  func::registerDuplicateFunctionEliminationPass();
  memref::registerExpandStridedMetadataPass();
}

void qgraph::registerPasses() {
  registerUpstreamPasses();
  registerQGraphTransformsPasses();
  qexec::registerSchedulePasses();
  qexec::registerEmitPasses();
  registerQGraphConversionPasses();
  registerQGraphKernelsPasses();
  PassPipelineRegistration<> lowerToLLVM(
      "lower-to-llvm", "Lower loops or vector kernels to the LLVM dialect",
      qgraph::buildLowerToLLVMPipeline);
  PassPipelineRegistration<OptimizeFlags> optimizeGraph(
      "optimize-graph", "Infer shapes, fold and canonicalize a graph",
      [](OpPassManager &pm, const OptimizeFlags &flags) {
        buildOptimizeGraphPipeline(pm, {.fold = flags.graph.fold});
      });
  PassPipelineRegistration<ScheduleFlags> schedule(
      "schedule", "Make every decision that a graph or a schedule leaves open",
      [](OpPassManager &pm, const ScheduleFlags &flags) {
        quantopt::buildSchedulePipeline(pm, flags.kernels.get());
      });
  PassPipelineRegistration<CompileFlags> compile(
      "compile", "Take a graph to the LLVM dialect, with its C interface",
      buildCompilePipeline);
}
