//===- SelectKernels.cpp - A plan for each dispatch -----------------------===//

#include "Kernels/Planner.h"
#include "Placement.h"
#include "Schedule.h"

#include "quant-opt/Kernels/Machine.h"
#include "llvm/MC/MCSubtargetInfo.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_SELECTKERNELSPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// AVX2 does not imply the fused multiply-add.
static bool mayScaleInFloats(ProgramOp program) {
  if (!getTarget(program).prefersFloatScaler())
    return false;
  TargetAttr named = program.getTargetAttr();
  return cantFail(
             createTargetMachine(llvm::Triple::normalize(named.getTriple()),
                                 named.getCpu(), named.getFeatures()))
      ->getMCSubtargetInfo()
      ->checkFeatures("+fma");
}

/// Gives up the room that was kept for `dispatch`, and says how much that was
/// for each part.
static int64_t takeRoom(DispatchOp dispatch) {
  if (!dispatch.getScratch())
    return 0;
  BufferOp room = getBuffer(dispatch.getScratch());
  int64_t bytes = room.getBytes() / dispatch.getParts();
  dispatch.getScratchMutable().clear();
  room.erase();
  return bytes;
}

LogicalResult qexec::selectKernels(ProgramOp program, int64_t cyclesPerPart) {
  Planner planner(getTarget(program), mayScaleInFloats(program));
  return visitGaps(
      program, [&](DispatchOp dispatch, const ByteRanges &, int64_t gap) {
        if (dispatch.getPlan())
          return success();
        int64_t parts =
            planner.countParts(dispatch.getComputedOps(), cyclesPerPart);
        // Work that is worth dividing leaves space for a second part.
        Estimate chosen = planner.plan(
            dispatch, std::max(parts > 1 ? gap / 2 : gap, takeRoom(dispatch)));
        dispatch.setPlanAttr(chosen.plan);
        dispatch.setParts(chosen.isDivisible ? parts : 1);
        return success();
      });
}

namespace {
struct SelectKernels : qexec::impl::SelectKernelsPassBase<SelectKernels> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(selectKernels(getOperation(), cyclesPerPart)))
      signalPassFailure();
  }
};
} // namespace
