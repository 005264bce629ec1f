//===- PlaceTensors.cpp - Where each tensor lives -------------------------===//

#include "Placement.h"
#include "Schedule.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_PLACETENSORSPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// Lets each result that can take the buffer of an input that dies there.
static void workInPlace(ArrayRef<Step> steps, Lifetimes lifetimes) {
  for (int64_t step = 0; step < std::ssize(steps); ++step) {
    auto dispatch = dyn_cast<DispatchOp>(steps[step].op);
    if (!dispatch || dispatch.getOuts().empty())
      continue;
    BufferOp result = getBuffer(dispatch.getOuts().front());
    for (BufferOp input : llvm::map_range(dispatch.getIns(), getBuffer)) {
      if (!canHandOver(input, result, lifetimes, {step, step}, steps[step]) ||
          !dispatch.canOverwrite(input))
        continue;
      lifetimes[input].last = lifetimes.lookup(result).last;
      result.replaceAllUsesWith(input.getResult());
      result.erase();
      break;
    }
  }
}

LogicalResult qexec::placeTensors(ProgramOp program, int64_t spareBytes) {
  SmallVector<Step, 0> steps = getSteps(program);
  Lifetimes lifetimes = findLifetimes(program);
  int64_t peak = findPeakOfTensors(lifetimes);
  auto isUnplaced = [](BufferOp buffer) {
    return buffer.isInWorkspace() && !buffer.getOffset() && !buffer.isStatus();
  };
  if (!program.getWorkspace() || llvm::any_of(lifetimes.keys(), isUnplaced)) {
    workInPlace(steps, std::move(lifetimes));
    SmallVector<BufferOp> buffers;
    SmallVector<Allocation> allocations;
    for (auto [buffer, lifetime] : findLifetimes(program)) {
      if (!buffer.isInWorkspace() || buffer.isStatus())
        continue;
      buffers.push_back(buffer);
      allocations.push_back({buffer.getBytes(), lifetime, buffer.getOffset()});
    }
    if (failed(
            growWorkspace(program, packTightly(allocations, bufferAlignment))))
      return failure();
    for (auto [buffer, allocation] : llvm::zip_equal(buffers, allocations))
      if (!buffer.isScratch())
        buffer.setOffset(allocation.offset);
  }

  if (!program.getBudget()) {
    // One byte is kept for the status.
    int64_t budget = peak + peak / 4 +
                     std::clamp<int64_t>(spareBytes, 0, maxWorkspaceBytes) - 1;
    program.setBudget(std::clamp(budget / bufferAlignment * bufferAlignment,
                                 *program.getWorkspace(), maxWorkspaceBytes));
  }
  return success();
}

namespace {
struct PlaceTensors : qexec::impl::PlaceTensorsPassBase<PlaceTensors> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(placeTensors(getOperation(), spareWorkspace)))
      signalPassFailure();
  }
};
} // namespace
