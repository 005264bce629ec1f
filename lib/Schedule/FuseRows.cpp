//===- FuseRows.cpp - Norms, and what follows a block product -------------===//

#include "Placement.h"
#include "QExec/Rows.h"
#include "Schedule.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_FUSEROWSPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// Whether `next` is undecided, and reads the results of `run` as they are.
static bool canExtend(ArrayRef<DispatchOp> run, DispatchOp next) {
  if (!next.getRoot() || next.getRoot()->getPrevNode() || next.getPlan() ||
      next.getScratch() || next.getSlices() || next.getRepeats() ||
      next.getOuts().empty() || next.getOverwritten())
    return false;
  return llvm::all_of(run, [&](DispatchOp member) {
    auto keepsType = [&](BlockArgument tensor) {
      return next.getIns()[tensor.getArgNumber()] != member.getOuts()[0] ||
             tensor.getType() == member.getYielded()[0].getType();
    };
    return member->getBlock() == next->getBlock() &&
           !llvm::is_contained(member.getOperands(), next.getOuts()[0]) &&
           llvm::all_of(next.getBody()->getArguments(), keepsType);
  });
}

/// Whether only `run` uses the results before its last, and it reads each.
static bool isClosed(ArrayRef<DispatchOp> run) {
  return llvm::all_of(run.drop_back(), [&](DispatchOp member) {
    BufferOp result = getBuffer(member.getOuts()[0]);
    return isUnplacedTensor(result) && !result->hasOneUse() &&
           llvm::all_of(result->getUsers(), [&](Operation *user) {
             return llvm::is_contained(run, user);
           });
  });
}

/// How many of `dispatches`, from the first on, should be one.
static size_t measureRun(ArrayRef<DispatchOp> dispatches) {
  constexpr size_t longest = 16;
  size_t best = 1;
  SmallVector<Operation *> ops;
  for (DispatchOp next : dispatches.take_front(longest)) {
    if (!canExtend(dispatches.take_front(ops.size()), next))
      break;
    ops.push_back(next.getRoot());
    if (ops.size() > 1 && !shareRows(ops))
      break;
    if (llvm::any_of(ops, llvm::IsaPred<BlockMatMulOp, ReduceOp, RowSumOp>) &&
        isClosed(dispatches.take_front(ops.size())))
      best = ops.size();
  }
  return best;
}

namespace {
struct FuseRows : qexec::impl::FuseRowsPassBase<FuseRows> {
  void runOnOperation() override {
    SmallVector<DispatchOp> all = getOperation().getDispatches();
    for (ArrayRef<DispatchOp> rest = all; !rest.empty();) {
      size_t count = measureRun(rest);
      if (count > 1)
        joinDispatches(rest.take_front(count));
      rest = rest.drop_front(count);
    }
  }
};
} // namespace
