//===- Kernel.cpp - From a plan to its kernel -----------------------------===//

#include "Dialect/Weights.h"
#include "Families.h"
#include "Loops/Generic.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "quant-opt/Dialect/Elements.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

void KernelBuffers::require(ImplicitLocOpBuilder &b, Value holds,
                            RunStatus code) const {
  Value first = arith::ConstantIndexOp::create(b, 0);
  Value earlier = memref::LoadOp::create(b, status, first);
  Value hasFailed = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, earlier,
                                          intLike(b, earlier, 0));
  Value keeps = arith::OrIOp::create(b, holds, hasFailed);
  Value next = arith::SelectOp::create(
      b, keeps, earlier, intLike(b, earlier, llvm::to_underlying(code)));
  memref::StoreOp::create(b, next, status, first);
}

InFlightDiagnostic qexec::emitPlanError(Operation *op) {
  return op->getParentOp()->emitError() << "the plan does not suit this "
                                        << op->getName().stripDialect() << ": ";
}

LogicalResult qexec::verifyPlanRange(Operation *op, StringRef name,
                                     int64_t value, int64_t least,
                                     int64_t most) {
  if (value >= least && value <= most)
    return success();
  return emitPlanError(op) << name << " is " << value << "; expected " << least
                           << " to " << most;
}

bool qexec::hasEmptyOperand(Operation *op) {
  return !llvm::all_of(op->getOperandTypes(), getTensorBytes);
}

std::optional<Kernel> qexec::getVectorKernel(Operation *op,
                                             const Target &target) {
  if (canComputeElement(op))
    return getMapKernel(op);
  return TypeSwitch<Operation *, std::optional<Kernel>>(op)
      .Case([&](LookupOp lookup) { return getLookupKernel(lookup, target); })
      .Case<MaxPoolOp>(getMaxPoolKernel)
      .Case<AveragePoolOp>(getAveragePoolKernel)
      .Case<MeanOp>(getMeanKernel)
      .Case<ReduceOp>(getReduceKernel)
      .Case<RowSumOp>(getRowSumKernel)
      .Case<ArgReduceOp>(getArgReduceKernel)
      .Case(
          [&](SoftmaxOp softmax) { return getSoftmaxKernel(softmax, target); })
      .Case<PadOp>(getPadKernel)
      .Case<BroadcastOp>(getBroadcastKernel)
      .Case<ConcatOp>(getConcatKernel)
      .Case<TransposeOp>(getTransposeKernel)
      .Case<StridedSliceOp>(getStridedSliceKernel)
      .Case<ResizeOp>(getResizeKernel)
      .Default(std::nullopt);
}

FailureOr<Kernel> qexec::getPlannedKernel(VectorPlanAttr, Operation *op,
                                          const Target &target) {
  if (std::optional<Kernel> kernel = getVectorKernel(op, target))
    return std::move(*kernel);
  return emitPlanError(op) << "it has no such vector kernel";
}

/// The caller may have put an edge that is held in its place already.
static Kernel getHeldCopyKernel(Value tensor) {
  auto emit = [](KernelBuilder &b, const KernelBuffers &buffers) {
    Value from = b.getPointer({buffers.inputs[0], 0});
    Value isElsewhere = arith::CmpIOp::create(
        b, arith::CmpIPredicate::ne, from, b.getPointer({buffers.output, 0}));
    b.branch(isElsewhere, [&] {
      memref::CopyOp::create(b, buffers.inputs[0], buffers.output);
    });
  };
  return {.name = "copy", .inputs = {tensor}, .emit = emit};
}

static Kernel getCopyKernel(DispatchOp dispatch) {
  Value tensor = dispatch.getYielded()[0];
  if (llvm::any_of(llvm::concat<Value>(dispatch.getIns(), dispatch.getOuts()),
                   [](Value buffer) { return getBuffer(buffer).getHeld(); }))
    return getHeldCopyKernel(tensor);
  // An array that a loop fills starts as zeros, which need no table.
  if (DenseElementsAttr constant;
      matchPattern(tensor, m_Constant(&constant)) && constant.isSplat()) {
    Bytes one = getConstantBytes(
        constant.resizeSplat(constant.getType().clone(ArrayRef<int64_t>())));
    if (llvm::all_equal(one))
      return {.name = "fill",
              .emit = [=](KernelBuilder &b, const KernelBuffers &buffers) {
                b.fill({buffers.output, 0}, getTensorBytes(tensor.getType()),
                       b.getI8Type(), static_cast<int8_t>(one[0]));
              }};
  }
  return {.name = "copy",
          .inputs = {tensor},
          .emit = [tensor](KernelBuilder &b, const KernelBuffers &buffers) {
            Value from = loops::viewBytes(b, buffers.inputs[0], tensor);
            memref::CopyOp::create(b, from,
                                   loops::viewBytes(b, buffers.output, tensor));
          }};
}

const Target &qexec::getTarget(ProgramOp program) {
  TargetAttr named = program.getTargetAttr();
  const Target *target =
      named ? findTarget(named.getKernels()) : &getPortableTarget();
  assert(target && "the verifier checks the target's name");
  return *target;
}

FailureOr<Kernel> qexec::getOpKernel(Attribute plan, Operation *op,
                                     const Target &target) {
  if (isa<LoopsPlanAttr>(plan))
    return getLoopsKernel(op);
  FailureOr<Kernel> kernel =
      TypeSwitch<Attribute, FailureOr<Kernel>>(plan)
          .Case<AttentionPlanAttr, BlockProductPlanAttr, ConvPlanAttr,
                DepthwisePlanAttr, ElementwisePlanAttr, ProductPlanAttr,
                StrassenPlanAttr, VectorPlanAttr, WinogradPlanAttr>(
              [&](auto typed) { return getPlannedKernel(typed, op, target); })
          .Default([&](Attribute) {
            return emitPlanError(op) << plan << " is no plan for one op";
          });
  if (failed(kernel))
    return failure();
  if (kernel->name.empty())
    kernel->name = op->getName().stripDialect();
  kernel->name += "_" + target.name.str();
  return kernel;
}

FailureOr<Kernel> qexec::getKernel(DispatchOp dispatch) {
  PlanAttrInterface plan = dispatch.getPlanAttr();
  Operation *op = dispatch.getRoot();
  if (!plan)
    return dispatch.emitOpError("has no plan; run --select-kernels first");
  bool usesLoops = isa<LoopsPlanAttr>(plan);
  if (!usesLoops && (!op || hasEmptyOperand(op)))
    return dispatch.emitOpError(
        "copies, or reads an empty tensor, and so must run as loops");
  if (!op)
    return getCopyKernel(dispatch);

  const Target &target = getTarget(dispatch.getProgram());
  if (auto chain = dyn_cast<ChainPlanAttr>(plan))
    return getChainKernel(chain, dispatch, target);
  if (auto rows = dyn_cast<RowsPlanAttr>(plan))
    return getRowsKernel(rows, dispatch, target);
  if (!needsChain(dispatch) || isa<BlockProductPlanAttr>(plan))
    return getOpKernel(plan, &dispatch.getBody()->front(), target);
  if (usesLoops)
    return getSequenceKernel(dispatch);
  return dispatch.emitOpError(
      "holds several ops, and so must run as a chain or as loops");
}

bool qexec::needsChain(DispatchOp dispatch) {
  return dispatch.getRoot()->getPrevNode() || dispatch.getOverwrittenEarly();
}

FailureOr<Tables> qexec::packTables(const Kernel &kernel) {
  FailureOr<Tables> packed = kernel.pack ? kernel.pack() : Tables();
  if (failed(packed))
    return failure();
  Tables tables;
  for (Value input : kernel.inputs)
    if (std::optional<ConstantData> constant = ConstantData::find(input))
      tables.emplace_back(constant->get());
  tables.append(std::make_move_iterator(packed->begin()),
                std::make_move_iterator(packed->end()));
  return tables;
}

std::string qexec::getStepName(const Step &step, GetKernelFn getKernel) {
  auto dispatch = dyn_cast<DispatchOp>(step.op);
  return dispatch ? getKernel(dispatch)->name : "test";
}
