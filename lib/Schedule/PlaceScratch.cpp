//===- PlaceScratch.cpp - Where kernels keep their own data ---------------===//

#include "Placement.h"
#include "Schedule.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_PLACESCRATCHPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// Gives `dispatch` a buffer, still unplaced, for as many parts as fit `gap`.
static void addScratch(DispatchOp dispatch, int64_t step, const Kernel &kernel,
                       int64_t gap) {
  int64_t stride = kernel.getScratchStride();
  dispatch.setParts(std::clamp<int64_t>(gap / stride, 1, dispatch.getParts()));
  ImplicitLocOpBuilder b(dispatch.getLoc(), getOutermost(dispatch));
  dispatch.getScratchMutable().assign(BufferOp::create(
      b, "scratch" + Twine(step), stride * dispatch.getParts()));
}

static BufferOp getOrAddStatus(ProgramOp program) {
  if (BufferOp status = program.getStatus()) {
    status->moveBefore(&program.getBody()->front());
    return status;
  }
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(program.getLoc(), program.getBody());
  return BufferOp::create(b, "status", 1);
}

LogicalResult qexec::placeScratch(ProgramOp program, GetKernelFn getKernel) {
  int64_t step = -1;
  std::optional<int64_t> end;
  BufferOp status;
  auto visit = [&](DispatchOp dispatch, const ByteRanges &taken, int64_t gap) {
    ++step;
    FailureOr<Kernel> kernel = getKernel(dispatch);
    if (failed(kernel))
      return failure();
    if (kernel->mayFail && !dispatch.getStatus()) {
      status = status ? status : getOrAddStatus(program);
      dispatch.getStatusMutable().assign(status);
    }
    if (kernel->scratchBytes != 0 && !dispatch.getScratch())
      addScratch(dispatch, step, *kernel, gap);
    if (Value value = dispatch.getScratch();
        value && !getBuffer(value).getOffset()) {
      BufferOp scratch = getBuffer(value);
      scratch.setOffset(taken.findGap(scratch.getBytes()));
      end =
          std::max(end.value_or(0), *scratch.getOffset() + scratch.getBytes());
    }
    return success();
  };
  if (failed(visitGaps(program, visit)) ||
      (end && failed(growWorkspace(program, *end))))
    return failure();

  status = program.getStatus();
  if (status && !status.getOffset()) {
    int64_t offset = program.getWorkspace().value_or(0);
    if (failed(growWorkspace(program, offset + 1)))
      return failure();
    status.setOffset(offset);
  }
  for (BufferOp buffer :
       llvm::make_early_inc_range(program.getBody()->getOps<BufferOp>()))
    if (buffer.isInWorkspace() && buffer->use_empty())
      buffer.erase();
  return success();
}

namespace {
struct PlaceScratch : qexec::impl::PlaceScratchPassBase<PlaceScratch> {
  void runOnOperation() override {
    if (failed(placeScratch(getOperation(), getKernel)))
      signalPassFailure();
  }
};
} // namespace
