//===- Layers.cpp - The one-pass lowerings, on top of the schedule --------===//

#include "quant-opt/Conversion/Layers.h"

#include "Conversion/Steps.h"
#include "QExec/Summary.h"
#include "Schedule/Placement.h"
#include "Schedule/Schedule.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/Passes.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "quant-opt/Conversion/Elements.h"
#include "quant-opt/Conversion/Passes.h"
#include "quant-opt/Kernels/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_LOWERTOLOOPSPASS
#include "quant-opt/Conversion/Passes.h.inc"
#define GEN_PASS_DEF_LOWERTOVECTORPASS
#include "quant-opt/Kernels/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

bool qgraph::isComputedByElement(Operation *op) {
  return canComputeElement(op) && !isByteArithmetic(op);
}

LogicalResult qgraph::verifyCompilable(func::FuncOp graph) {
  return qexec::verifyCompilable(graph);
}

void LayerBuffers::require(ImplicitLocOpBuilder &b, Value holds,
                           RunStatus code) const {
  KernelBuffers{.status = status}.require(b, holds, code);
}

Layer qgraph::getLoopsLayer(Operation *op) {
  Kernel kernel = getLoopsKernel(op);
  return {
      .kernel = kernel.name,
      .inputs = kernel.inputs,
      .tables = kernel.pack ? *kernel.pack() : Tables(),
      .scratchBytes = kernel.scratchBytes,
      .mayFail = kernel.mayFail,
      .emit = [kernel](ImplicitLocOpBuilder &outer, const LayerBuffers &in) {
        KernelBuilder b(outer, getPortableTarget());
        kernel.emit(b,
                    {in.inputs, in.tables, in.output, in.scratch, in.status});
      }};
}

static Kernel toKernel(const Layer &layer) {
  return {.name = layer.kernel,
          .inputs = layer.inputs,
          .scratchBytes = layer.scratchBytes,
          .mayFail = layer.mayFail,
          .pack = [&layer] { return layer.tables; },
          .emit =
              [&layer](KernelBuilder &b, const KernelBuffers &in) {
                layer.emit(b, {in.inputs, in.tables, in.output, in.scratch,
                               in.status, b.part, b.parts});
              }};
}

static void describeInAttributes(func::FuncOp entry, ProgramOp program,
                                 GetKernelFn getKernel) {
  Builder b(entry);
  SmallVector<Attribute> steps;
  for (const Step &each : getSteps(program)) {
    StepSummary step(each);
    steps.push_back(b.getDictionaryAttr(
        {{"node", b.getStringAttr(step.node)},
         {"kernel", b.getStringAttr(getStepName(each, getKernel))},
         {"shapes", b.getStringAttr(step.shapes)},
         {"result", TypeAttr::get(step.resultElement)},
         {"multiply_adds", b.getI64IntegerAttr(step.multiplyAdds)}}));
  }
  SmallVector<int64_t> buffers;
  for (auto [offset, bytes, lifetime, isScratch] : summarizeBuffers(program))
    buffers.append(
        {offset, bytes, lifetime.first, lifetime.last, isScratch ? 1 : 0});
  entry->setAttr(stepsAttrName, b.getArrayAttr(steps));
  entry->setAttr(buffersAttrName, b.getDenseI64ArrayAttr(buffers));
  entry->setAttr(numInputsAttrName,
                 b.getI64IntegerAttr(program.getNumArguments()));
}

/// A function that takes each edge as an argument, and is one switch.
static func::FuncOp buildEntry(ProgramOp program, int64_t stateSize,
                               StepEmitter &steps) {
  ImplicitLocOpBuilder b(program.getLoc(), program.getContext());
  auto entry = func::FuncOp::create(b, "", b.getFunctionType({}, {}));
  b.setInsertionPointToEnd(entry.addEntryBlock());
  auto add = [&](Type type) -> Value {
    return entry.front().addArgument(type, b.getLoc());
  };
  auto addEdge = [&](Type tensor) {
    return add(getBufferType(b, getTensorBytes(tensor)));
  };
  auto inputs = llvm::map_to_vector(program.getArgumentTypes(), addEdge);
  auto outputs = llvm::map_to_vector(program.getResultTypes(), addEdge);
  if (stateSize != 0)
    outputs.push_back(add(getBufferType(b, stateSize)));
  auto getEdge = [&](Arena arena, int64_t edge, int64_t) {
    return (arena == Arena::Input ? inputs : outputs)[edge];
  };
  Type index = b.getIndexType();
  steps.emitCalls(b, 0, steps.getNumSteps(),
                  {getEdge, add(getBufferType(b, *program.getWorkspace())),
                   add(index), add(index), add(index)});
  func::ReturnOp::create(b);
  entry.setType(b.getFunctionType(entry.front().getArgumentTypes(), {}));
  return entry;
}

static LogicalResult lower(ModuleOp module, int64_t spareBytes,
                           function_ref<LogicalResult(ProgramOp)> select,
                           GetKernelFn getKernel) {
  module.getContext()->loadDialect<QExecDialect>();
  FailureOr<StateLayout> state = StateLayout::get(module);
  if (failed(state) || failed(formDispatches(module)))
    return failure();
  SymbolTable symbols(module);
  for (ProgramOp program : llvm::to_vector(module.getOps<ProgramOp>())) {
    StepEmitter steps(program, symbols, *state, /*sharesCode=*/false);
    removeCopies(program);
    if (failed(placeTensors(program, spareBytes)) || failed(select(program)) ||
        failed(placeScratch(program, getKernel)) ||
        failed(packWeights(program, getKernel)) ||
        failed(steps.emitKernels(getKernel)))
      return failure();
    func::FuncOp entry = buildEntry(program, state->size, steps);
    describeInAttributes(entry, program, getKernel);
    steps.replaceProgram(entry);
  }
  eraseVariables(module);
  return success();
}

LogicalResult qgraph::lowerGraphs(ModuleOp module, GetLayerFn getLayer,
                                  int64_t spareBytes) {
  std::map<DispatchOp, Layer> layers;
  auto select = [&](DispatchOp dispatch, const ByteRanges &, int64_t gap) {
    dispatch.setPlanAttr(LoopsPlanAttr::get(module.getContext()));
    if (Operation *op = dispatch.getRoot())
      dispatch.setParts((layers[dispatch] = getLayer(op, gap)).maxParts);
    return success();
  };
  return lower(
      module, spareBytes,
      [&](ProgramOp program) { return visitGaps(program, select); },
      [&](DispatchOp dispatch) -> FailureOr<Kernel> {
        return dispatch.getRoot() ? toKernel(layers[dispatch])
                                  : getKernel(dispatch);
      });
}

static LogicalResult lower(ModuleOp module, int64_t spareBytes,
                           const SelectTargetPassOptions &target,
                           int64_t cyclesPerPart) {
  auto select = [&](ProgramOp program) {
    return success(succeeded(qexec::selectTarget(program, target)) &&
                   succeeded(selectKernels(program, cyclesPerPart)));
  };
  return lower(module, spareBytes, select, getKernel);
}

namespace {
template <typename PassBase>
struct UsesSchedule : PassBase {
  using PassBase::PassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    PassBase::getDependentDialects(registry);
    registry.insert<QExecDialect>();
  }
};

struct LowerToLoops
    : UsesSchedule<qgraph::impl::LowerToLoopsPassBase<LowerToLoops>> {
  void runOnOperation() override {
    if (failed(
            lower(getOperation(), 0, {.usesLoops = true}, /*cyclesPerPart=*/1)))
      signalPassFailure();
  }
};

struct LowerToVector
    : UsesSchedule<qgraph::impl::LowerToVectorPassBase<LowerToVector>> {
  using UsesSchedule::UsesSchedule;

  void runOnOperation() override {
    if (failed(lower(getOperation(), spareWorkspace, {triple, cpu, features},
                     cyclesPerPart)))
      signalPassFailure();
  }
};
} // namespace

void qgraph::buildLowerGraphPipeline(OpPassManager &pm,
                                     const quantopt::CompileOptions &options,
                                     StringRef triple) {
  if (options.kernels == quantopt::Kernels::Loops) {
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
