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
  InterfaceBuilder(ModuleOp module, LLVM::LLVMFuncOp graph, StringRef prefix,
                   unsigned pointerBits)
      : module(module), graph(graph), prefix(prefix),
        b(graph.getLoc(), module.getContext()),
        pointer(LLVM::LLVMPointerType::get(module.getContext())),
        sizeType(b.getIntegerType(pointerBits)),
        workspaceSize(
            graph->getAttrOfType<IntegerAttr>(workspaceSizeAttrName).getInt()) {
  }

  void addWorkspaceSize();
  void addRun(bool exportSteps);
  void addErrorText();

private:
  LLVM::LLVMFuncOp beginFunction(StringRef suffix, Type result,
                                 ArrayRef<Type> arguments);
  Value constant(Type type, int64_t value) {
    return LLVM::ConstantOp::create(b, type, value);
  }
  Value isBadWorkspace(Value workspace);
  Value size(int64_t value) { return constant(sizeType, value); }
  Value getElement(Value array, Type element, LLVM::GEPArg index) {
    return LLVM::GEPOp::create(b, pointer, element, array, ArrayRef(index));
  }
  /// What a task needs, in the order of `Field`.
  LLVM::LLVMStructType getContextType() {
    return LLVM::LLVMStructType::getLiteral(
        b.getContext(), {pointer, pointer, pointer, sizeType, sizeType});
  }
  enum Field : uint8_t { Inputs, Outputs, Workspace, Step, Parts };
  Value getField(Value context, Field field) {
    return LLVM::GEPOp::create(
        b, pointer, getContextType(), context,
        ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(field)});
  }
  ArrayRef<int64_t> getMaxParts() {
    return graph->getAttrOfType<DenseI64ArrayAttr>(maxPartsAttrName);
  }
  LLVM::LLVMFuncOp addTask();
  LLVM::LLVMFuncOp addRunSteps();
  void emitStep(LLVM::LLVMFuncOp run, LLVM::LLVMFuncOp task, Value context,
                Value step, Block *next);
  void returnStatus(RunStatus status) {
    LLVM::ReturnOp::create(
        b, constant(b.getI32Type(), llvm::to_underlying(status)));
  }

  ModuleOp module;
  LLVM::LLVMFuncOp graph;
  StringRef prefix;
  ImplicitLocOpBuilder b;
  Type pointer, sizeType;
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
  beginFunction("workspace_size", sizeType, {});
  LLVM::ReturnOp::create(b, constant(sizeType, workspaceSize));
}

Value InterfaceBuilder::isBadWorkspace(Value workspace) {
  Type integer = sizeType;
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

/// `void task(void *context, size_t part)`
LLVM::LLVMFuncOp InterfaceBuilder::addTask() {
  LLVM::LLVMFuncOp task = beginFunction(
      "task", LLVM::LLVMVoidType::get(b.getContext()), {pointer, sizeType});
  task.setLinkage(LLVM::Linkage::Internal);
  auto read = [&](Field field) -> Value {
    return LLVM::LoadOp::create(b, getContextType().getBody()[field],
                                getField(task.getArgument(0), field));
  };
  SmallVector<Value> operands;
  auto loadPointers = [&](Value array, int64_t count) {
    for (int32_t i = 0; i < count; ++i)
      operands.push_back(
          LLVM::LoadOp::create(b, pointer, getElement(array, pointer, i)));
  };
  int64_t inputs =
      graph->getAttrOfType<IntegerAttr>(numInputsAttrName).getInt();
  loadPointers(read(Inputs), inputs);
  loadPointers(read(Outputs), graph.getNumArguments() - inputs - 4);
  operands.append(
      {read(Workspace), read(Step), task.getArgument(1), read(Parts)});
  // The graph's own indices have 64 bits on every target.
  if (!sizeType.isInteger(64))
    for (Value &index : MutableArrayRef(operands).take_back(3))
      index = LLVM::ZExtOp::create(b, b.getI64Type(), index);
  LLVM::CallOp::create(b, graph, operands);
  LLVM::ReturnOp::create(b, ValueRange());
  return task;
}

/// Runs `step` here or on the caller's pool, and goes on to `next`.
void InterfaceBuilder::emitStep(LLVM::LLVMFuncOp run, LLVM::LLVMFuncOp task,
                                Value context, Value step, Block *next) {
  auto [parallelFor, pool, threads] =
      std::tuple(run.getArgument(3), run.getArgument(4), run.getArgument(5));
  std::string bytes(getMaxParts().begin(), getMaxParts().end());
  Value table = LLVM::createGlobalString(b.getLoc(), b, "steps.max_parts",
                                         bytes + '\0', LLVM::Linkage::Private);
  Value most = LLVM::LoadOp::create(b, b.getI8Type(),
                                    getElement(table, b.getI8Type(), step));
  Value parts =
      LLVM::UMinOp::create(b, threads, LLVM::ZExtOp::create(b, sizeType, most));
  Value hasPool = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, parallelFor,
                                       LLVM::ZeroOp::create(b, pointer));
  Value divides = LLVM::AndOp::create(
      b, hasPool,
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ugt, parts, size(1)));
  parts = LLVM::SelectOp::create(b, divides, parts, size(1));
  LLVM::StoreOp::create(b, step, getField(context, Step));
  LLVM::StoreOp::create(b, parts, getField(context, Parts));
  Block *divided = run.addBlock();
  Block *whole = run.addBlock();
  LLVM::CondBrOp::create(b, divides, divided, whole);

  b.setInsertionPointToStart(divided);
  auto type =
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()),
                                  {pointer, pointer, pointer, sizeType});
  LLVM::CallOp::create(b, type,
                       ValueRange{parallelFor, pool,
                                  LLVM::AddressOfOp::create(b, task), context,
                                  parts});
  LLVM::BrOp::create(b, next);
  b.setInsertionPointToStart(whole);
  LLVM::CallOp::create(b, task, ValueRange{context, size(0)});
  LLVM::BrOp::create(b, next);
}

/// `NAME_run_parallel`, for the steps from `first` up to `end`.
LLVM::LLVMFuncOp InterfaceBuilder::addRunSteps() {
  LLVM::LLVMFuncOp task = addTask();
  Type count = sizeType;
  LLVM::LLVMFuncOp run = beginFunction(
      "run_steps", b.getI32Type(),
      {pointer, pointer, pointer, pointer, pointer, count, count, count});
  auto [workspace, first, end] = std::tuple(
      run.getArgument(Workspace), run.getArgument(6), run.getArgument(7));
  auto [refuse, start, test, body, advance, done] =
      std::array{run.addBlock(), run.addBlock(), run.addBlock(),
                 run.addBlock(), run.addBlock(), run.addBlock()};
  Value context = LLVM::AllocaOp::create(b, pointer, getContextType(), size(1));
  LLVM::CondBrOp::create(b, isBadWorkspace(workspace), refuse, start);
  b.setInsertionPointToStart(refuse);
  returnStatus(RunStatus::BadWorkspace);

  b.setInsertionPointToStart(start);
  for (Field field : {Inputs, Outputs, Workspace})
    LLVM::StoreOp::create(b, run.getArgument(field), getField(context, field));
  Value status;
  if (auto offset = graph->getAttrOfType<IntegerAttr>(statusOffsetAttrName)) {
    status = getElement(workspace, b.getI8Type(), size(offset.getInt()));
    LLVM::StoreOp::create(
        b, constant(b.getI8Type(), llvm::to_underlying(RunStatus::Ok)), status);
  }
  LLVM::BrOp::create(b, first, test);

  b.setInsertionPointToStart(test);
  Value step = test->addArgument(count, b.getLoc());
  LLVM::CondBrOp::create(
      b, LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ult, step, end), body,
      done);
  b.setInsertionPointToStart(body);
  emitStep(run, task, context, step, advance);
  b.setInsertionPointToStart(advance);
  LLVM::BrOp::create(b, Value(LLVM::AddOp::create(b, step, size(1))), test);

  b.setInsertionPointToStart(done);
  if (status)
    LLVM::ReturnOp::create(
        b,
        LLVM::ZExtOp::create(b, b.getI32Type(),
                             LLVM::LoadOp::create(b, b.getI8Type(), status)));
  else
    returnStatus(RunStatus::Ok);
  return run;
}

void InterfaceBuilder::addRun(bool exportSteps) {
  LLVM::LLVMFuncOp runSteps = addRunSteps();
  if (!exportSteps)
    runSteps.setLinkage(LLVM::Linkage::Internal);
  auto addWrapper = [&](StringRef suffix, size_t numArguments) {
    LLVM::LLVMFuncOp wrapper =
        beginFunction(suffix, b.getI32Type(),
                      runSteps.getArgumentTypes().take_front(numArguments));
    auto operands = llvm::to_vector_of<Value>(wrapper.getArguments());
    // No pool, and the first step.
    for (Type type :
         runSteps.getArgumentTypes().drop_front(numArguments).drop_back())
      operands.push_back(LLVM::ZeroOp::create(b, type));
    operands.push_back(size(std::ssize(getMaxParts())));
    LLVM::ReturnOp::create(
        b, LLVM::CallOp::create(b, runSteps, operands).getResult());
  };
  addWrapper("run", 3);
  addWrapper("run_parallel", 6);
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
          function->hasAttrOfType<IntegerAttr>(numInputsAttrName) &&
          function->hasAttrOfType<DenseI64ArrayAttr>(maxPartsAttrName))
        graphs.push_back(function);
    }
    if (graphs.size() != 1) {
      module.emitError("expected one graph in the LLVM dialect, found ")
          << graphs.size();
      return signalPassFailure();
    }
    if (pointerBits != 32 && pointerBits != 64) {
      module.emitError("expected pointers of 32 or 64 bits");
      return signalPassFailure();
    }
    if (!llvm::isIntN(pointerBits,
                      graphs[0]
                          ->getAttrOfType<IntegerAttr>(workspaceSizeAttrName)
                          .getInt())) {
      module.emitError(
          "the workspace is past the limit of 2 GiB for a 32-bit target");
      return signalPassFailure();
    }
    // No C name has a dot, so this one collides with neither libc nor ours.
    graphs[0].setSymName(prefix + ".graph");
    InterfaceBuilder builder(module, graphs[0], prefix, pointerBits);
    builder.addWorkspaceSize();
    builder.addRun(exportSteps);
    builder.addErrorText();
  }
};
} // namespace
