//===- HoldEdges.cpp - Inputs and outputs in the workspace ----------------===//

#include "Schedule.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_HOLDEDGESPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static void hold(BufferOp edge, ProgramOp program) {
  Block *block = program.getBody();
  edge->moveBefore(block, block->begin());
  ImplicitLocOpBuilder b(edge.getLoc(), edge);
  auto holder = BufferOp::create(b, "held_" + edge.getLabel(), edge.getBytes());
  edge.replaceAllUsesWith(holder.getResult());
  edge.setHeld(true);

  bool isInput = edge.getArena() == Arena::Input;
  if (isInput)
    b.setInsertionPointAfter(edge);
  else
    b.setInsertionPointToEnd(block);
  Value from = isInput ? edge : holder;
  Value to = isInput ? holder : edge;
  auto copy = DispatchOp::create(b, ValueRange(from), ValueRange(to));
  Type type = (isInput ? program.getArgumentTypes()
                       : program.getResultTypes())[*edge.getEdge()];
  b.setInsertionPointToEnd(copy.getBody());
  qexec::YieldOp::create(b, copy.getBody()->addArgument(type, b.getLoc()));
}

namespace {
struct HoldEdges : qexec::impl::HoldEdgesPassBase<HoldEdges> {
  void runOnOperation() override {
    ProgramOp program = getOperation();
    if (program.getWorkspace())
      return;
    // The first input's copy ends up first.
    auto buffers = llvm::to_vector(program.getBody()->getOps<BufferOp>());
    for (BufferOp buffer : llvm::reverse(buffers))
      if (buffer.getEdge() && !buffer.getHeld() && !buffer->use_empty() &&
          buffer.getBytes() != 0)
        hold(buffer, program);
  }
};
} // namespace
