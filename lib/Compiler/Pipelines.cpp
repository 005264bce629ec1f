//===- Pipelines.cpp - The passes, in order -------------------------------===//

#include "quant-opt/Compiler/Pipelines.h"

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
  pm.addPass(createResolveTensorArraysPass());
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
  pm.addNestedPass<func::FuncOp>(createLowerFakeQuantPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
  if (options.quantizedEdges)
    pm.addPass(createStripEdgeCastsPass());
}

void qgraph::buildLowerGraphPipeline(OpPassManager &pm,
                                     const CompileOptions &options,
                                     StringRef triple) {
  if (options.kernels == Kernels::Loops) {
    pm.addPass(createLowerToLoopsPass());
  } else {
    pm.addNestedPass<func::FuncOp>(createFuseElementwisePass());
    pm.addPass(
        createLowerToVectorPass({.triple = triple.str(),
                                 .cpu = options.cpu,
                                 .features = options.features,
                                 .cyclesPerPart = options.cyclesPerPart,
                                 .spareWorkspace = options.spareWorkspace}));
  }
  pm.addPass(createCSEPass());
}

void qgraph::buildFinishPipeline(OpPassManager &pm,
                                 const CompileOptions &options,
                                 unsigned pointerBits) {
  buildLowerToLLVMPipeline(pm);
  pm.addPass(createAddCInterfacePass({.prefix = options.name,
                                      .exportSteps = options.exportLayers,
                                      .pointerBits = pointerBits}));
}

void qgraph::registerDialects(DialectRegistry &registry) {
  registry
      .insert<QGraphDialect, LLVM::LLVMDialect, affine::AffineDialect,
              arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect,
              linalg::LinalgDialect, math::MathDialect, memref::MemRefDialect,
              quant::QuantDialect, scf::SCFDialect, vector::VectorDialect>();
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
template <typename Derived>
struct GraphFlags : PassPipelineOptions<Derived> {
  detail::PassOptions::Option<Fold> fold{
      *this, "fold", llvm::cl::desc("Which Quantize/Dequantize pairs to fold"),
      llvm::cl::init(Fold::Default), qgraph::getFoldFlagValues()};
};

struct OptimizeFlags : GraphFlags<OptimizeFlags> {};

struct CompileFlags : GraphFlags<CompileFlags> {
  Option<Kernels> kernels{
      *this, "kernels", llvm::cl::desc("The lowering"),
      llvm::cl::init(Kernels::Vector),
      llvm::cl::values(clEnumValN(Kernels::Vector, "vector", "Vector kernels"),
                       clEnumValN(Kernels::Loops, "loops", "Plain loops"))};
  Option<std::string> cpu{
      *this, "cpu", llvm::cl::desc("The CPU, as LLVM names it"),
      llvm::cl::init(qgraph::LowerToVectorPassOptions().cpu)};
  Option<std::string> features{*this, "features",
                               llvm::cl::desc("Features to add or remove")};
  Option<std::string> name{*this, "name",
                           llvm::cl::desc("The prefix of the C functions"),
                           llvm::cl::init(CompileOptions().name)};
};
} // namespace

static void buildCompilePipeline(OpPassManager &pm, const CompileFlags &flags) {
  CompileOptions options{.name = flags.name,
                         .fold = flags.fold,
                         .kernels = flags.kernels,
                         .cpu = flags.cpu,
                         .features = flags.features};
  qgraph::buildOptimizeGraphPipeline(pm, options);
  qgraph::buildLowerGraphPipeline(pm, options,
                                  qgraph::LowerToVectorPassOptions().triple);
  qgraph::buildFinishPipeline(pm, options);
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
  registerQGraphConversionPasses();
  registerQGraphKernelsPasses();
  PassPipelineRegistration<> lowerToLLVM(
      "lower-to-llvm", "Lower loops or vector kernels to the LLVM dialect",
      buildLowerToLLVMPipeline);
  PassPipelineRegistration<OptimizeFlags> optimizeGraph(
      "optimize-graph", "Infer shapes, fold and canonicalize a graph",
      [](OpPassManager &pm, const OptimizeFlags &flags) {
        buildOptimizeGraphPipeline(pm, {.fold = flags.fold});
      });
  PassPipelineRegistration<CompileFlags> compile(
      "compile", "Take a graph to the LLVM dialect, with its C interface",
      buildCompilePipeline);
}
