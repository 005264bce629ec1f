//===- Steps.cpp - The order of a run, and lifetimes ----------------------===//

#include "QExec.h"

using namespace mlir;
using namespace mlir::qexec;

Operation *qexec::getOutermost(Operation *op) {
  while (op->getParentOp() && !isa<ProgramOp>(op->getParentOp()))
    op = op->getParentOp();
  return isa<scf::IfOp>(op) && op->getPrevNode() ? op->getPrevNode() : op;
}

namespace {
struct StepLinker {
  /// Links the steps of `region`, which end below `end`, from the last to the
  /// first. Gives the step that a run takes on entering it.
  int64_t link(Region &region, int64_t after);

  MutableArrayRef<Step> steps;
  int64_t end = std::ssize(steps);
};
} // namespace

static int64_t countSteps(Operation *op) {
  int64_t count = 0;
  op->walk([&](Operation *inner) { count += isa<DispatchOp, TestOp>(inner); });
  return count;
}

int64_t StepLinker::link(Region &region, int64_t after) {
  if (region.empty())
    return after;
  int64_t next = after;
  // For the test that comes before a branch.
  std::optional<int64_t> otherwise;
  for (Operation &op : llvm::reverse(region.front())) {
    if (isa<DispatchOp, TestOp>(op)) {
      Step &step = steps[--end];
      step.next = next;
      step.otherwise = std::exchange(otherwise, std::nullopt).value_or(next);
      next = end;
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      otherwise = link(branch.getElseRegion(), next);
      next = link(branch.getThenRegion(), next);
    } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      Lifetime whole{end - countSteps(loop), end - 1};
      int64_t body = link(loop.getAfter(), whole.first);
      Step &test = steps[end - 1];
      link(loop.getBefore(), body);
      test.otherwise = std::exchange(next, whole.first);
      for (int64_t step : llvm::seq_inclusive(whole.first, whole.last))
        steps[step].loops.insert(steps[step].loops.begin(), whole);
    }
  }
  return next;
}

SmallVector<Step, 0> qexec::getSteps(ProgramOp program) {
  SmallVector<Step, 0> steps;
  program.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<DispatchOp, TestOp>(op))
      return WalkResult::advance();
    steps.push_back({op});
    return WalkResult::skip();
  });
  StepLinker{steps}.link(program.getRegion(), std::ssize(steps));
  return steps;
}

llvm::MapVector<BufferOp, Lifetime> qexec::findLifetimes(ProgramOp program) {
  SmallVector<Step, 0> steps = getSteps(program);
  int64_t end = std::ssize(steps) - 1;
  llvm::MapVector<BufferOp, Lifetime> lifetimes;
  for (int64_t step = 0; step <= end; ++step) {
    for (Value operand : steps[step].op->getOperands()) {
      auto buffer = operand.getDefiningOp<BufferOp>();
      if (!buffer)
        continue;
      Lifetime &lifetime =
          lifetimes.insert({buffer, {step, step}}).first->second;
      lifetime.last = std::max(lifetime.last, step);
      // What enters a loop is needed again on the next trip.
      for (Lifetime loop : steps[step].loops)
        if (lifetime.first < loop.first)
          lifetime.last = std::max(lifetime.last, loop.last);
    }
  }
  for (auto &[buffer, lifetime] : lifetimes) {
    bool isAlways = buffer.isStatus() || buffer.getArena() == Arena::State;
    if (isAlways || buffer.getArena() == Arena::Input)
      lifetime.first = 0;
    if (isAlways || buffer.getArena() == Arena::Output)
      lifetime.last = end;
    if (BufferOp holder = buffer.getHolder()) {
      Lifetime &held = lifetimes.find(holder)->second;
      held = {std::min(held.first, lifetime.first),
              std::max(held.last, lifetime.last)};
    }
  }
  return lifetimes;
}

LogicalResult
qexec::sweepWorkspace(ProgramOp program,
                      function_ref<LogicalResult(BufferOp)> begin,
                      function_ref<LogicalResult(DispatchOp)> step,
                      function_ref<void(BufferOp)> end) {
  struct Events {
    SmallVector<BufferOp, 2> beginning, ending, takingOver;
  };
  SmallVector<Step, 0> steps = getSteps(program);
  std::vector<Events> events(steps.size());
  for (auto [buffer, lifetime] : findLifetimes(program)) {
    if (!buffer.getOffset() || buffer.getBytes() == 0)
      continue;
    // While a result lies within the input that it overwrites, that stands for
    // both.
    auto writer = dyn_cast<DispatchOp>(steps[lifetime.first].op);
    Events &first = events[lifetime.first];
    if (!writer || !writer.getOverwrites() || writer.getOuts()[0] != buffer)
      first.beginning.push_back(buffer);
    else if (lifetime.last > lifetime.first)
      first.takingOver.push_back(buffer);
    else
      continue;
    events[lifetime.last].ending.push_back(buffer);
  }
  for (auto [each, here] : llvm::zip_equal(steps, events)) {
    for (BufferOp buffer : here.beginning)
      if (failed(begin(buffer)))
        return failure();
    if (auto dispatch = dyn_cast<DispatchOp>(each.op);
        dispatch && failed(step(dispatch)))
      return failure();
    llvm::for_each(here.ending, end);
    for (BufferOp buffer : here.takingOver)
      if (failed(begin(buffer)))
        return failure();
  }
  return success();
}
