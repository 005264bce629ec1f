//===- FuseDispatches.cpp - Chains, and the limit on the workspace --------===//

#include "Grouping.h"
#include "Schedule.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_FUSEDISPATCHESPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

DispatchOp qexec::joinDispatches(ArrayRef<DispatchOp> members) {
  DispatchOp last = members.back();
  ImplicitLocOpBuilder b(members.front()->getLoc(), last);
  auto joined = DispatchOp::create(b, ValueRange(), last.getOuts());
  joined.setRepeatsAttr(last.getRepeatsAttr());
  Block *body = joined.getBody();
  DenseMap<std::pair<Value, Type>, Value> tensors;
  SmallVector<BufferOp> results;
  for (DispatchOp member : members) {
    for (auto [buffer, argument] :
         llvm::zip_equal(member.getIns(), member.getBody()->getArguments())) {
      if (argument.use_empty())
        continue;
      Value &tensor = tensors[{buffer, argument.getType()}];
      if (!tensor) {
        joined.getInsMutable().append(buffer);
        tensor = body->addArgument(argument.getType(), argument.getLoc());
      }
      argument.replaceAllUsesWith(tensor);
    }
    Value result = member.getYielded()[0];
    results.push_back(getBuffer(member.getOuts()[0]));
    tensors[{results.back(), result.getType()}] = result;
    member.getRoot()->moveBefore(body, body->end());
    member.erase();
  }
  b.setInsertionPointToEnd(body);
  qexec::YieldOp::create(b, body->back().getResults());
  for (BufferOp inner : ArrayRef(results).drop_back())
    inner.erase();
  return joined;
}

static void overwrite(DispatchOp dispatch, BufferOp input) {
  BufferOp result = getBuffer(dispatch.getOuts()[0]);
  if (result.getBytes() == input.getBytes()) {
    result.replaceAllUsesWith(input.getResult());
    return result.erase();
  }
  OperandRange ins = dispatch.getIns();
  dispatch.setOverwrites(llvm::find(ins, input.getResult()) - ins.begin());
  input.setOffset(0);
  result.setOffset(0);
  dispatch.getProgram().setWorkspace(input.getBytes());
}

static void apply(ProgramOp program, ArrayRef<Group> groups) {
  SmallVector<Step, 0> steps = getSteps(program);
  auto getDispatch = [&](int64_t step) {
    return dyn_cast<DispatchOp>(steps[step].op);
  };
  for (auto [number, group] : llvm::enumerate(groups)) {
    auto [first, last] = group.steps;
    Value overwritten;
    if (auto input = group.overwritten)
      overwritten = getDispatch(input->first).getIns()[input->second];
    DispatchOp dispatch =
        first == last ? getDispatch(first)
                      : joinDispatches(llvm::map_to_vector(
                            llvm::seq_inclusive(first, last), getDispatch));
    if (overwritten)
      overwrite(dispatch, getBuffer(overwritten));
    if (group.scratchBytes == 0 || dispatch.getScratch())
      continue;
    ImplicitLocOpBuilder b(dispatch.getLoc(), getOutermost(dispatch));
    dispatch.setParts(group.parts);
    dispatch.getScratchMutable().assign(BufferOp::create(
        b, "scratch" + Twine(number), group.scratchBytes * group.parts));
  }
}

namespace {
/// Groups, and the workspace that they turn out to need.
struct Trial {
  SmallVector<Group> groups;
  int64_t bytes;
};

struct FuseDispatches : qexec::impl::FuseDispatchesPassBase<FuseDispatches> {
  using Base::Base;

  void runOnOperation() override {
    bool isLimited = leastWorkspace || maxWorkspace >= 0 ||
                     (getTarget(getOperation()).isMicrocontroller() &&
                      !getOperation().getBudget());
    if (failed(isLimited ? fuseToFit() : fuseForSpeed()))
      signalPassFailure();
  }

private:
  FailureOr<Trial> place(SmallVector<Group> groups);
  FailureOr<Trial> findFitting(Grouping &grouping, int64_t limit,
                               const Trial &fallback);
  LogicalResult fuseForSpeed();
  int64_t getDefaultLimit();
  LogicalResult fuseToFit();
};
} // namespace

FailureOr<Trial> FuseDispatches::place(SmallVector<Group> groups) {
  OwningOpRef<ProgramOp> copy = getOperation().clone();
  apply(*copy, groups);
  if (failed(placeTensors(*copy, /*spareBytes=*/0)))
    return failure();
  return Trial{std::move(groups), *copy->getWorkspace()};
}

// Placement may leave holes, so each attempt aims lower than the one before.
FailureOr<Trial> FuseDispatches::findFitting(Grouping &grouping, int64_t limit,
                                             const Trial &fallback) {
  constexpr int attempts = 5;
  int64_t least = grouping.findLeastBytes();
  for (int64_t aim = limit, left = attempts; left != 0 && aim >= least;
       aim -= aim / 8, --left) {
    FailureOr<Trial> trial = place(grouping.findFastest(aim));
    if (failed(trial) || trial->bytes <= limit)
      return trial;
  }
  return fallback;
}

LogicalResult FuseDispatches::fuseForSpeed() {
  Grouping grouping(getOperation(), /*isLimited=*/false);
  if (!grouping.hasChains())
    return success();
  FailureOr<Trial> unfused = place({});
  FailureOr<Trial> fused = succeeded(unfused)
                               ? findFitting(grouping, unfused->bytes, *unfused)
                               : unfused;
  if (succeeded(fused))
    apply(getOperation(), fused->groups);
  return fused;
}

int64_t FuseDispatches::getDefaultLimit() {
  Lifetimes lifetimes = findLifetimes(getOperation());
  int64_t bytes = findPeakOfTensors(lifetimes) +
                  std::clamp<int64_t>(spareWorkspace, 0, maxWorkspaceBytes) / 4;
  for (BufferOp buffer : lifetimes.keys())
    if (!buffer.isInWorkspace() && !buffer.getHeld())
      bytes -= buffer.getBytes();
  return std::min(bytes, maxWorkspaceBytes);
}

LogicalResult FuseDispatches::fuseToFit() {
  ProgramOp program = getOperation();
  Grouping grouping(program, /*isLimited=*/true);
  int64_t aim = grouping.findLeastBytes();
  FailureOr<Trial> least = place(grouping.findFastest(aim));
  if (succeeded(least) && least->bytes > aim) {
    FailureOr<Trial> bare =
        place(grouping.findFastest(aim, /*keepsLeast=*/true));
    if (failed(bare) || bare->bytes < least->bytes)
      least = std::move(bare);
  }
  if (failed(least))
    return failure();

  // The status follows all else, unless it has its place already.
  int64_t statusBytes = grouping.mayFail() && !program.getStatus() ? 1 : 0;
  int64_t limit = least->bytes;
  if (!leastWorkspace)
    limit =
        maxWorkspace < 0
            ? std::max(limit, getDefaultLimit())
            : std::min<int64_t>(maxWorkspace, maxWorkspaceBytes) - statusBytes;
  if (limit < least->bytes)
    return emitError(program->getParentOp()->getLoc())
           << "no schedule fits a workspace of " << maxWorkspace.getValue()
           << " bytes; the smallest takes " << least->bytes + statusBytes;
  FailureOr<Trial> chosen =
      limit == least->bytes ? least : findFitting(grouping, limit, *least);
  if (failed(chosen))
    return failure();
  apply(program, chosen->groups);
  program.setBudget(limit / bufferAlignment * bufferAlignment);
  return success();
}
