//===- LowerToLLVM.cpp - The pipeline to the LLVM dialect -----------------===//

#include "Steps.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Dialect/Func/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "quant-opt/Conversion/Passes.h"

using namespace mlir;

namespace {
/// Converts what would otherwise take 64-bit descriptors: vector accesses,
/// whose upstream pass has no option for the width, and the run's edges.
struct NarrowDescriptors
    : PassWrapper<NarrowDescriptors, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NarrowDescriptors)

  explicit NarrowDescriptors(unsigned indexBits) : indexBits(indexBits) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    LowerToLLVMOptions options(&getContext());
    options.overrideIndexBitwidth(indexBits);
    LLVMTypeConverter converter(&getContext(), options);
    getOperation().walk([&](UnrealizedConversionCastOp cast) {
      auto type = dyn_cast<MemRefType>(cast.getType(0));
      if (!type)
        return;
      OpBuilder b(cast);
      Value pointer =
          MemRefDescriptor(cast.getOperand(0)).alignedPtr(b, cast.getLoc());
      cast.setOperand(0, MemRefDescriptor::fromStaticShape(
                             b, cast.getLoc(), converter, type, pointer));
    });
    RewritePatternSet patterns(&getContext());
    populateVectorToLLVMConversionPatterns(converter, patterns);
    if (failed(applyPartialConversion(getOperation(),
                                      LLVMConversionTarget(getContext()),
                                      std::move(patterns))))
      signalPassFailure();
  }

  unsigned indexBits;
};
} // namespace

void qgraph::buildLowerToLLVMPipeline(OpPassManager &pm) {
  qexec::buildLowerToLLVMPipeline(pm, /*indexBits=*/64);
}

void qexec::buildLowerToLLVMPipeline(OpPassManager &pm, unsigned indexBits) {
  // `--emit-kernels` shares code itself, but the deprecated lowerings do not.
  pm.addPass(func::createDuplicateFunctionEliminationPass());

  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCSEPass());
  pm.addPass(createSCFToControlFlowPass());

  if (indexBits != 64)
    pm.addPass(std::make_unique<NarrowDescriptors>(indexBits));
  pm.addPass(createConvertVectorToLLVMPass());
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(
      createFinalizeMemRefToLLVMConversionPass({.indexBitwidth = indexBits}));
  pm.addPass(createConvertFuncToLLVMPass(
      {.useBarePtrCallConv = true, .indexBitwidth = indexBits}));
  pm.addPass(createArithToLLVMConversionPass({.indexBitwidth = indexBits}));
  pm.addPass(createConvertControlFlowToLLVMPass({.indexBitwidth = indexBits}));
  pm.addPass(createUBToLLVMConversionPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
}
