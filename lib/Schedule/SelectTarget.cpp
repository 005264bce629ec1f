//===- SelectTarget.cpp - The CPU and its instruction set -----------------===//

#include "Schedule.h"

#include "quant-opt/Kernels/Machine.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_SELECTTARGETPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static LogicalResult setTarget(ProgramOp program,
                               const SelectTargetPassOptions &options) {
  auto created =
      createTargetMachine(options.triple, options.cpu, options.features);
  if (!created)
    return emitError(program->getParentOp()->getLoc(),
                     toString(created.takeError()));
  const llvm::TargetMachine &machine = **created;
  program.setTargetAttr(
      TargetAttr::get(program.getContext(), machine.getTargetTriple().str(),
                      machine.getTargetCPU(), getFeatureChanges(machine),
                      qexec::selectTarget(*machine.getMCSubtargetInfo()).name));
  return success();
}

/// Drops whatever followed from another plan.
static void planLoops(DispatchOp dispatch) {
  if (isa_and_present<LoopsPlanAttr>(dispatch.getPlanAttr()))
    return;
  dispatch.setPlanAttr(LoopsPlanAttr::get(dispatch.getContext()));
  dispatch.setParts(1);
  dispatch.getScratchMutable().clear();
  dispatch.getTablesMutable().clear();
}

LogicalResult qexec::selectTarget(ProgramOp program,
                                  const SelectTargetPassOptions &options) {
  if (!program.getTarget() && failed(setTarget(program, options)))
    return failure();
  if (options.usesLoops)
    llvm::for_each(program.getDispatches(), planLoops);
  return success();
}

namespace {
struct SelectTarget : qexec::impl::SelectTargetPassBase<SelectTarget> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(qexec::selectTarget(getOperation(),
                                   {triple, cpu, features, usesLoops})))
      signalPassFailure();
  }
};
} // namespace
