//===- RemoveCopies.cpp - One buffer for both sides of a copy -------------===//

#include "Schedule.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_REMOVECOPIESPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qexec;

/// The buffer that `op` copies; null if it is no copy, or one of a constant.
static BufferOp getCopied(Operation *op) {
  auto dispatch = dyn_cast<DispatchOp>(op);
  if (!dispatch || dispatch.getRoot())
    return {};
  auto tensor = dyn_cast<BlockArgument>(dispatch.getYielded()[0]);
  return tensor ? getBuffer(dispatch.getIns()[tensor.getArgNumber()]) : nullptr;
}

static bool reads(Operation *step, Value buffer) {
  auto dispatch = dyn_cast<DispatchOp>(step);
  return llvm::is_contained(dispatch ? dispatch.getIns() : step->getOperands(),
                            buffer);
}

static bool writes(Operation *step, Value buffer) {
  auto dispatch = dyn_cast_if_present<DispatchOp>(step);
  return dispatch && llvm::is_contained(dispatch.getOuts(), buffer);
}

static bool isSliced(BufferOp buffer) {
  return llvm::any_of(buffer->getUsers(), [](Operation *user) {
    auto dispatch = dyn_cast<DispatchOp>(user);
    return dispatch && dispatch.getSlices();
  });
}

namespace {
class CopyRemover {
public:
  explicit CopyRemover(ProgramOp program);
  void run();

private:
  /// The steps after which the value in `buffer` may still be needed.
  BitVector findLiveAfter(BufferOp buffer) const;
  /// Whether a write to `written` would spoil `other` if they were one.
  bool spoils(BufferOp written, BufferOp other) const;
  void tryToJoin(BufferOp kept, BufferOp dropped);

  /// A copy that is gone stays here, with no op.
  SmallVector<Step, 0> steps;
  /// For each step, and then for the end of the run.
  SmallVector<SmallVector<int64_t, 2>> predecessors;
  DenseMap<Operation *, int64_t> numbers;
};
} // namespace

CopyRemover::CopyRemover(ProgramOp program)
    : steps(getSteps(program)), predecessors(steps.size() + 1) {
  for (auto [number, step] : llvm::enumerate(steps)) {
    numbers[step.op] = number;
    predecessors[step.next].push_back(number);
    predecessors[step.otherwise].push_back(number);
  }
}

BitVector CopyRemover::findLiveAfter(BufferOp buffer) const {
  SmallVector<int64_t> needing;
  for (Operation *user : buffer->getUsers())
    if (reads(user, buffer))
      needing.push_back(numbers.at(user));
  if (!buffer.isInWorkspace())
    needing.push_back(std::ssize(steps));

  BitVector live(steps.size());
  while (!needing.empty()) {
    for (int64_t earlier : predecessors[needing.pop_back_val()]) {
      if (!live.test(earlier) && !writes(steps[earlier].op, buffer))
        needing.push_back(earlier);
      live.set(earlier);
    }
  }
  return live;
}

bool CopyRemover::spoils(BufferOp written, BufferOp other) const {
  BitVector live = findLiveAfter(other);
  return llvm::any_of(written->getUsers(), [&](Operation *user) {
    return writes(user, written) && getCopied(user) != other &&
           (live.test(numbers.at(user)) ||
            (reads(user, other) &&
             !cast<DispatchOp>(user).canOverwrite(other)));
  });
}

void CopyRemover::tryToJoin(BufferOp kept, BufferOp dropped) {
  if (!dropped.isInWorkspace())
    std::swap(kept, dropped);
  if (!dropped.isInWorkspace() || kept.getOffset() || dropped.getOffset() ||
      isSliced(kept) || isSliced(dropped) || kept.getHeld() ||
      (!kept.isInWorkspace() &&
       llvm::any_of(dropped->getUsers(), llvm::IsaPred<TestOp>)) ||
      spoils(kept, dropped) || spoils(dropped, kept))
    return;
  if (dropped->isBeforeInBlock(kept))
    kept->moveBefore(dropped);
  SetVector<Operation *> users(llvm::from_range, dropped->getUsers());
  dropped.replaceAllUsesWith(kept.getResult());
  dropped.erase();
  for (Operation *user : users) {
    if (getCopied(user) != kept || !writes(user, kept))
      continue;
    steps[numbers.at(user)].op = nullptr;
    user->erase();
  }
}

void CopyRemover::run() {
  auto copies =
      llvm::filter_to_vector(llvm::make_pointer_range(steps),
                             [](Step *step) { return getCopied(step->op); });
  auto getCost = [](Step *step) {
    return std::pair(step->loops.size(), getCopied(step->op).getBytes());
  };
  llvm::sort(copies, [&](Step *a, Step *b) {
    return std::pair(getCost(b), a) < std::pair(getCost(a), b);
  });
  for (Step *copy : copies)
    if (copy->op)
      tryToJoin(getCopied(copy->op),
                getBuffer(cast<DispatchOp>(copy->op).getOuts()[0]));
}

void qexec::removeCopies(ProgramOp program) { CopyRemover(program).run(); }

namespace {
struct RemoveCopies : qexec::impl::RemoveCopiesPassBase<RemoveCopies> {
  void runOnOperation() override { removeCopies(getOperation()); }
};
} // namespace
