//===- AddCInterface.cpp - The C functions of a model ---------------------===//

#include "Dialect/Sizes.h"
#include "EntryAttributes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "quant-opt/Conversion/CInterface.h"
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
  void addState();
  void addOutputShape();
  void addRun(bool exportSteps);
  void addErrorText();

private:
  LLVM::LLVMFuncOp beginFunction(StringRef suffix, Type result,
                                 ArrayRef<Type> arguments);
  Value constant(Type type, int64_t value) {
    return LLVM::ConstantOp::create(b, type, value);
  }
  Value isBadMemory(Value memory, bool mayBeNull);
  /// Returns `status` if `isBad`, and goes on in a new block if not.
  void refuseIf(Value isBad, RunStatus status);
  /// The sizes that `dims` points to. Returns from the function if they are
  /// bad.
  SmallVector<Value> loadDims(Value dims);
  Value evaluate(const Polynomial &formula, ValueRange dims);
  /// Null if no step may fail.
  Value getStatus(Value workspace);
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
  /// Those of `NAME_run_steps`. The other two run functions take the first few.
  enum RunArgument : uint8_t {
    RunInputs,
    RunOutputs,
    RunWorkspace,
    ParallelFor,
    Pool,
    Threads,
    FirstStep,
    EndStep
  };
  SmallVector<Value> loadEdges(Value inputs, Value outputs, int64_t numInputs);
  LLVM::LLVMFuncOp addTask();
  LLVM::LLVMFuncOp addNextStep();
  LLVM::LLVMFuncOp addRunSteps(LLVM::LLVMFuncOp nextStep);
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

void InterfaceBuilder::addState() {
  auto initial = graph->getAttrOfType<DenseElementsAttr>(initialStateAttrName);
  if (!initial)
    return;
  beginFunction("state_size", sizeType, {});
  LLVM::ReturnOp::create(b, size(initial.size()));

  Value state = beginFunction("reset_state",
                              LLVM::LLVMVoidType::get(b.getContext()), pointer)
                    .getArgument(0);
  Value bytes = size(initial.size());
  if (initial.isSplat())
    LLVM::MemsetOp::create(
        b, state, constant(b.getI8Type(), initial.getSplatValue<int8_t>()),
        bytes, /*isVolatile=*/false);
  else
    LLVM::MemcpyOp::create(
        b, state,
        LLVM::createGlobalString(b.getLoc(), b, "state.initial",
                                 llvm::toStringRef(initial.getRawData()),
                                 LLVM::Linkage::Private),
        bytes, /*isVolatile=*/false);
  LLVM::ReturnOp::create(b, ValueRange());
}

Value InterfaceBuilder::isBadMemory(Value memory, bool mayBeNull) {
  Value address = LLVM::PtrToIntOp::create(b, sizeType, memory);
  Value zero = size(0);
  auto alignment = graph->getAttrOfType<IntegerAttr>(alignmentAttrName);
  Value excess = LLVM::AndOp::create(
      b, address, size((alignment ? alignment.getInt() : bufferAlignment) - 1));
  Value isBad = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, excess, zero);
  if (mayBeNull)
    return isBad;
  return LLVM::OrOp::create(
      b, isBad,
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, address, zero));
}

void InterfaceBuilder::refuseIf(Value isBad, RunStatus status) {
  Region *body = b.getBlock()->getParent();
  auto [refuse, goOn] =
      std::array{&body->emplaceBlock(), &body->emplaceBlock()};
  LLVM::CondBrOp::create(b, isBad, refuse, goOn);
  b.setInsertionPointToStart(refuse);
  returnStatus(status);
  b.setInsertionPointToStart(goOn);
}

Value InterfaceBuilder::evaluate(const Polynomial &formula, ValueRange dims) {
  Value sum = constant(b.getI64Type(), 0);
  for (const auto &[factors, coefficient] : formula.getTerms()) {
    Value term = constant(b.getI64Type(), static_cast<int64_t>(coefficient));
    for (unsigned dim : factors)
      term = LLVM::MulOp::create(b, term, dims[dim]);
    sum = LLVM::AddOp::create(b, sum, term);
  }
  return sum;
}

SmallVector<Value> InterfaceBuilder::loadDims(Value dims) {
  auto refuse = [&](LLVM::ICmpPredicate relation, Value lhs, Value rhs) {
    refuseIf(LLVM::ICmpOp::create(b, relation, lhs, rhs), RunStatus::BadDims);
  };
  refuse(LLVM::ICmpPredicate::eq, dims, LLVM::ZeroOp::create(b, pointer));
  Ranges ranges(graph);
  Type wide = b.getI64Type();
  SmallVector<Value> sizes;
  for (DimAttr dim : ranges.getDims()) {
    sizes.push_back(LLVM::LoadOp::create(
        b, wide, getElement(dims, wide, static_cast<int32_t>(sizes.size()))));
    refuse(LLVM::ICmpPredicate::slt, sizes.back(),
           constant(wide, dim.getMin()));
    refuse(LLVM::ICmpPredicate::sgt, sizes.back(),
           constant(wide, dim.getMax()));
  }
  for (auto [number, dim] : llvm::enumerate(ranges.getDims()))
    if (dim.getEquals())
      refuse(LLVM::ICmpPredicate::ne, sizes[number],
             evaluate(ranges.simplify(Polynomial::getSize(number)), sizes));
  return sizes;
}

/// `int output_shape(size_t output, const int64_t *dims, int64_t *shape)`
void InterfaceBuilder::addOutputShape() {
  auto outputs = graph->getAttrOfType<ArrayAttr>(outputSizesAttrName);
  if (!outputs)
    return;
  LLVM::LLVMFuncOp function = beginFunction("output_shape", b.getI32Type(),
                                            {sizeType, pointer, pointer});
  SmallVector<Value> dims = loadDims(function.getArgument(1));
  for (auto [index, map] :
       llvm::enumerate(outputs.getAsValueRange<AffineMapAttr>())) {
    auto [found, next] = std::array{function.addBlock(), function.addBlock()};
    LLVM::CondBrOp::create(
        b,
        LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq,
                             function.getArgument(0),
                             size(static_cast<int64_t>(index))),
        found, next);
    b.setInsertionPointToStart(found);
    Sizes shape = *readSizes(map);
    for (auto [axis, each] : llvm::enumerate(shape)) {
      Value value = evaluate(each, dims);
      LLVM::StoreOp::create(b, value,
                            getElement(function.getArgument(2), b.getI64Type(),
                                       static_cast<int32_t>(axis)));
    }
    returnStatus(RunStatus::Ok);
    b.setInsertionPointToStart(next);
  }
  returnStatus(RunStatus::BadIndex);
}

Value InterfaceBuilder::getStatus(Value workspace) {
  auto offset = graph->getAttrOfType<IntegerAttr>(statusOffsetAttrName);
  return offset ? getElement(workspace, b.getI8Type(), size(offset.getInt()))
                : Value();
}

/// `size_t next_step(const void *workspace, size_t step)`; null if that is
/// always one more.
LLVM::LLVMFuncOp InterfaceBuilder::addNextStep() {
  auto jumps = graph->getAttrOfType<DenseI64ArrayAttr>(jumpsAttrName);
  if (!jumps)
    return {};
  b.setInsertionPointToEnd(module.getBody());
  auto entries = llvm::map_to_vector(jumps.asArrayRef(), [&](int64_t entry) {
    return APInt(sizeType.getIntOrFloatBitWidth(), entry);
  });
  auto table = LLVM::GlobalOp::create(
      b, LLVM::LLVMArrayType::get(sizeType, entries.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "steps.jumps",
      DenseElementsAttr::get(RankedTensorType::get(jumps.size(), sizeType),
                             entries));

  LLVM::LLVMFuncOp function =
      beginFunction("next_step", sizeType, {pointer, sizeType});
  Value workspace = function.getArgument(0);
  Value first =
      LLVM::MulOp::create(b, function.getArgument(1), size(jumpFields));
  Value row = getElement(LLVM::AddressOfOp::create(b, table), sizeType, first);
  auto read = [&](int32_t field) -> Value {
    return LLVM::LoadOp::create(b, sizeType, getElement(row, sizeType, field));
  };
  auto isSet = [&](Value byte) -> Value {
    byte = LLVM::LoadOp::create(b, b.getI8Type(), byte);
    return LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, byte,
                                constant(b.getI8Type(), 0));
  };
  auto [flag, next, otherwise] = std::array{read(0), read(1), read(2)};
  auto [plain, tested] = std::array{function.addBlock(), function.addBlock()};
  LLVM::CondBrOp::create(
      b, LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, next, otherwise),
      plain, tested);
  b.setInsertionPointToStart(plain);
  LLVM::ReturnOp::create(b, next);

  b.setInsertionPointToStart(tested);
  next = LLVM::SelectOp::create(
      b, isSet(getElement(workspace, b.getI8Type(), flag)), next, otherwise);
  if (Value status = getStatus(workspace)) {
    Value hasFailed = isSet(status);
    next = LLVM::SelectOp::create(b, hasFailed, size(std::ssize(getMaxParts())),
                                  next);
  }
  LLVM::ReturnOp::create(b, next);
  return function;
}

/// For a graph from the deprecated lowerings, whose pointers are the inputs,
/// the outputs and the workspace.
SmallVector<Value> InterfaceBuilder::loadEdges(Value inputs, Value outputs,
                                               int64_t numInputs) {
  int64_t numEdges = llvm::count(graph.getArgumentTypes(), pointer) - 1;
  return llvm::map_to_vector<6>(llvm::seq(numEdges), [&](int64_t i) -> Value {
    auto index = static_cast<int32_t>(i < numInputs ? i : i - numInputs);
    return LLVM::LoadOp::create(
        b, pointer,
        getElement(i < numInputs ? inputs : outputs, pointer, index));
  });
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
  SmallVector<Value> operands{read(Inputs), read(Outputs)};
  if (auto inputs = graph->getAttrOfType<IntegerAttr>(numInputsAttrName))
    operands = loadEdges(operands[0], operands[1], inputs.getInt());
  operands.push_back(read(Workspace));
  // The graph may have been lowered with wider indices than the target's.
  Type indexType = graph.getArgumentTypes().back();
  for (Value index : {read(Step), Value(task.getArgument(1)), read(Parts)})
    operands.push_back(indexType == sizeType
                           ? index
                           : LLVM::ZExtOp::create(b, indexType, index));
  LLVM::CallOp::create(b, graph, operands);
  LLVM::ReturnOp::create(b, ValueRange());
  return task;
}

/// Runs `step` here or on the caller's pool, and goes on to `next`.
void InterfaceBuilder::emitStep(LLVM::LLVMFuncOp run, LLVM::LLVMFuncOp task,
                                Value context, Value step, Block *next) {
  auto [parallelFor, pool, threads] =
      std::tuple(run.getArgument(ParallelFor), run.getArgument(Pool),
                 run.getArgument(Threads));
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

/// `NAME_run_parallel`, from step `first` for as long as the run stays below
/// `end` and does not go back before `first`.
LLVM::LLVMFuncOp InterfaceBuilder::addRunSteps(LLVM::LLVMFuncOp nextStep) {
  LLVM::LLVMFuncOp task = addTask();
  Type count = sizeType;
  LLVM::LLVMFuncOp run = beginFunction(
      "run_steps", b.getI32Type(),
      {pointer, pointer, pointer, pointer, pointer, count, count, count});
  auto [workspace, first, end] =
      std::tuple(run.getArgument(RunWorkspace), run.getArgument(FirstStep),
                 run.getArgument(EndStep));
  Value context = LLVM::AllocaOp::create(b, pointer, getContextType(), size(1));
  refuseIf(isBadMemory(workspace, workspaceSize == 0), RunStatus::BadWorkspace);
  if (auto place = graph->getAttrOfType<IntegerAttr>(stateOutputAttrName)) {
    Value state = LLVM::LoadOp::create(
        b, pointer,
        getElement(run.getArgument(RunOutputs), pointer, size(place.getInt())));
    refuseIf(isBadMemory(state, /*mayBeNull=*/false), RunStatus::BadState);
  }
  if (auto place = graph->getAttrOfType<IntegerAttr>(dimsInputAttrName))
    loadDims(LLVM::LoadOp::create(
        b, pointer,
        getElement(run.getArgument(RunInputs), pointer, size(place.getInt()))));

  auto [test, body, advance, done] = std::array{run.addBlock(), run.addBlock(),
                                                run.addBlock(), run.addBlock()};
  for (auto [argument, field] :
       {std::pair(RunInputs, Inputs), std::pair(RunOutputs, Outputs),
        std::pair(RunWorkspace, Workspace)})
    LLVM::StoreOp::create(b, run.getArgument(argument),
                          getField(context, field));
  Value status = getStatus(workspace);
  if (status)
    LLVM::StoreOp::create(
        b, constant(b.getI8Type(), llvm::to_underlying(RunStatus::Ok)), status);
  Value numSteps = LLVM::SubOp::create(b, end, first);
  LLVM::BrOp::create(b, first, test);

  b.setInsertionPointToStart(test);
  Value step = test->addArgument(count, b.getLoc());
  LLVM::CondBrOp::create(
      b,
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ult,
                           LLVM::SubOp::create(b, step, first), numSteps),
      body, done);
  b.setInsertionPointToStart(body);
  emitStep(run, task, context, step, advance);
  b.setInsertionPointToStart(advance);
  LLVM::BrOp::create(
      b,
      nextStep ? LLVM::CallOp::create(b, nextStep, ValueRange{workspace, step})
                     .getResult()
               : Value(LLVM::AddOp::create(b, step, size(1))),
      test);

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
  LLVM::LLVMFuncOp nextStep = addNextStep();
  LLVM::LLVMFuncOp runSteps = addRunSteps(nextStep);
  for (LLVM::LLVMFuncOp function : {nextStep, runSteps})
    if (function && !exportSteps)
      function.setLinkage(LLVM::Linkage::Internal);
  auto addWrapper = [&](StringRef suffix, RunArgument last) {
    size_t numArguments = last + 1;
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
  addWrapper("run", RunWorkspace);
  addWrapper("run_parallel", Threads);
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
    builder.addState();
    builder.addOutputShape();
    builder.addRun(exportSteps);
    builder.addErrorText();
  }
};
} // namespace
