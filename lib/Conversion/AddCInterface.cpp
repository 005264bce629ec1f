//===- AddCInterface.cpp - The C functions of a model ---------------------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "quant-opt/Conversion/CInterface.h"
#include "quant-opt/Conversion/Layers.h"
#include "quant-opt/Conversion/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_ADDCINTERFACEPASS
#include "quant-opt/Conversion/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

namespace {
class InterfaceBuilder {
public:
  InterfaceBuilder(ModuleOp module, LLVM::LLVMFuncOp graph, StringRef prefix)
      : module(module), graph(graph), prefix(prefix),
        b(graph.getLoc(), module.getContext()),
        pointer(LLVM::LLVMPointerType::get(module.getContext())),
        workspaceSize(
            graph->getAttrOfType<IntegerAttr>(workspaceSizeAttrName).getInt()) {
  }

  void addWorkspaceSize();
  void addRun();
  void addErrorText();

private:
  LLVM::LLVMFuncOp beginFunction(StringRef suffix, Type result,
                                 ArrayRef<Type> arguments);
  Value constant(Type type, int64_t value) {
    return LLVM::ConstantOp::create(b, type, value);
  }
  Value isBadWorkspace(Value workspace);
  void returnStatus(RunStatus status) {
    LLVM::ReturnOp::create(
        b, constant(b.getI32Type(), llvm::to_underlying(status)));
  }

  ModuleOp module;
  LLVM::LLVMFuncOp graph;
  StringRef prefix;
  ImplicitLocOpBuilder b;
  Type pointer;
  int64_t workspaceSize;
};
} // namespace

LLVM::LLVMFuncOp InterfaceBuilder::beginFunction(StringRef suffix, Type result,
                                                 ArrayRef<Type> arguments) {
  b.setInsertionPointToEnd(module.getBody());
  auto function =
      LLVM::LLVMFuncOp::create(b, (prefix + "_" + suffix).str(),
                               LLVM::LLVMFunctionType::get(result, arguments));
  b.setInsertionPointToStart(function.addEntryBlock(b));
  return function;
}

void InterfaceBuilder::addWorkspaceSize() {
  beginFunction("workspace_size", b.getI64Type(), {});
  LLVM::ReturnOp::create(b, constant(b.getI64Type(), workspaceSize));
}

Value InterfaceBuilder::isBadWorkspace(Value workspace) {
  Type integer = b.getI64Type();
  Value address = LLVM::PtrToIntOp::create(b, integer, workspace);
  Value zero = constant(integer, 0);
  Value excess =
      LLVM::AndOp::create(b, address, constant(integer, bufferAlignment - 1));
  Value isBad = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, excess, zero);
  if (workspaceSize == 0)
    return isBad;
  return LLVM::OrOp::create(
      b, isBad,
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, address, zero));
}

void InterfaceBuilder::addRun() {
  LLVM::LLVMFuncOp run =
      beginFunction("run", b.getI32Type(), {pointer, pointer, pointer});
  Value workspace = run.getArgument(2);
  Block *refuse = run.addBlock();
  Block *compute = run.addBlock();
  LLVM::CondBrOp::create(b, isBadWorkspace(workspace), refuse, compute);

  b.setInsertionPointToStart(refuse);
  returnStatus(RunStatus::BadWorkspace);

  b.setInsertionPointToStart(compute);
  SmallVector<Value> buffers;
  auto loadPointers = [&](Value array, int64_t count) {
    for (int32_t i = 0; i < count; ++i) {
      Value slot = LLVM::GEPOp::create(b, pointer, pointer, array,
                                       ArrayRef<LLVM::GEPArg>{i});
      buffers.push_back(LLVM::LoadOp::create(b, pointer, slot));
    }
  };
  int64_t inputs =
      graph->getAttrOfType<IntegerAttr>(numInputsAttrName).getInt();
  loadPointers(run.getArgument(0), inputs);
  loadPointers(run.getArgument(1), graph.getNumArguments() - inputs - 1);
  buffers.push_back(workspace);
  if (Value status = LLVM::CallOp::create(b, graph, buffers).getResult())
    LLVM::ReturnOp::create(b, LLVM::ZExtOp::create(b, b.getI32Type(), status));
  else
    returnStatus(RunStatus::Ok);
}

// Selects rather than a table of pointers, which would need writable data for
// its relocations.
void InterfaceBuilder::addErrorText() {
  Value code =
      beginFunction("error_text", pointer, b.getI32Type()).getArgument(0);
  auto getString = [&](const Twine &name, StringRef text) {
    return LLVM::createGlobalString(b.getLoc(), b, ("text." + name).str(),
                                    text.str() + '\0', LLVM::Linkage::Private);
  };
  Value text = getString("unknown", "unknown error code");
  for (auto [value, status] : llvm::enumerate(runStatuses)) {
    Value matches = LLVM::ICmpOp::create(
        b, LLVM::ICmpPredicate::eq, code,
        constant(code.getType(), static_cast<int64_t>(value)));
    text = LLVM::SelectOp::create(b, matches,
                                  getString(status.macro, status.text), text);
  }
  LLVM::ReturnOp::create(b, text);
}

namespace {
struct AddCInterface : qgraph::impl::AddCInterfacePassBase<AddCInterface> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<LLVM::LLVMFuncOp> graphs;
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      if (!function.isExternal())
        function.setLinkage(LLVM::Linkage::Internal);
      if (function->hasAttrOfType<IntegerAttr>(workspaceSizeAttrName) &&
          function->hasAttrOfType<IntegerAttr>(numInputsAttrName))
        graphs.push_back(function);
    }
    if (graphs.size() != 1) {
      module.emitError("expected one graph in the LLVM dialect, found ")
          << graphs.size();
      return signalPassFailure();
    }
    // No C name has a dot, so this one collides with neither libc nor ours.
    graphs[0].setSymName(prefix + ".graph");
    InterfaceBuilder builder(module, graphs[0], prefix);
    builder.addWorkspaceSize();
    builder.addRun();
    builder.addErrorText();
  }
};
} // namespace
