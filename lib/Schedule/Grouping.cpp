//===- Grouping.cpp - Which dispatches should run as one ------------------===//

#include "Grouping.h"

#include "QExec/Rows.h"

#include <numeric>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// This bounds the search.
constexpr int64_t longestChain = 16;

Grouping::Grouping(ProgramOp program, bool isLimited)
    : isLimited(isLimited),
      planner(getTarget(program), /*mayScaleInFloats=*/false),
      steps(getSteps(program)), lifetimes(findLifetimes(program)),
      olderBytes(steps.size() + 1), isChained(steps.size()) {
  for (auto [buffer, lifetime] : lifetimes) {
    if (!firstHolder && buffer.getArena() == Arena::Input)
      firstHolder = buffer.getHolder();
    if (!buffer.isInWorkspace() || buffer.isStatus())
      continue;
    olderBytes[lifetime.first + 1] += alignBuffer(buffer.getBytes());
    olderBytes[lifetime.last + 1] -= alignBuffer(buffer.getBytes());
  }
  std::partial_sum(olderBytes.begin(), olderBytes.end(), olderBytes.begin());
  for (int64_t step = 0; step < std::ssize(steps); ++step) {
    addSingle(step);
    addChainsFrom(step);
  }
}

//===----------------------------------------------------------------------===//
// Candidates
//===----------------------------------------------------------------------===//

int64_t Grouping::countLiveBytes(Lifetime group, bool isInPlace) const {
  int64_t bytes = olderBytes[group.first];
  DispatchOp last = getDispatch(group.last);
  if (!last || last.getOuts().empty() || isInPlace)
    return bytes;
  BufferOp result = getBuffer(last.getOuts()[0]);
  if (result.isInWorkspace() && lifetimes.lookup(result).first == group.last)
    bytes += alignBuffer(result.getBytes());
  return bytes;
}

void Grouping::addSingle(int64_t step) {
  DispatchOp dispatch = getDispatch(step);
  bool isInPlace =
      dispatch && !dispatch.getOuts().empty() &&
      llvm::any_of(dispatch.getIns(), [&](Value input) {
        return canHandOver(getBuffer(input), getBuffer(dispatch.getOuts()[0]),
                           lifetimes, {step, step}, steps[step]) &&
               dispatch.canOverwrite(input);
      });
  candidates.push_back(
      {{{step, step}}, countLiveBytes({step, step}, isInPlace)});
}

/// The buffer from which an op that is alone in its dispatch reads `operand`;
/// null for a constant.
static Value getSourceBuffer(OpOperand &operand) {
  auto argument = dyn_cast<BlockArgument>(operand.get());
  auto dispatch = cast<DispatchOp>(operand.getOwner()->getParentOp());
  return argument ? dispatch.getIns()[argument.getArgNumber()] : nullptr;
}

bool Grouping::canExtend(const Run &run, DispatchOp next) const {
  if (!next || next.getPlan() || next.getScratch() || next.getSlices() ||
      !next.getRoot() || needsChain(next) || !isRowwise(next.getRoot()) ||
      (!run.members.empty() && next->getBlock() != run.members[0]->getBlock()))
    return false;
  if (!run.members.empty() &&
      next.getRepeatsAttr() != DispatchOp(run.members[0]).getRepeatsAttr())
    return false;
  auto usesResult = [result = next.getOuts()[0]](DispatchOp member) {
    return llvm::is_contained(member.getOperands(), result);
  };
  if (llvm::is_contained(next.getIns(), next.getOuts()[0]) ||
      llvm::any_of(run.members, usesResult))
    return false;
  return llvm::all_of(next.getRoot()->getOpOperands(), [&](OpOperand &operand) {
    auto found = run.producers.find(getSourceBuffer(operand));
    if (found == run.producers.end())
      return true;
    DispatchOp producer = run.members[found->second];
    return producer.getYielded()[0].getType() == operand.get().getType() &&
           getRowWindow(operand);
  });
}

void Grouping::addChainsFrom(int64_t first) {
  Run run;
  // Of the results before the last: their last reader, and their largest size.
  int64_t lastRead = 0;
  int64_t largest = 0;
  for (int64_t step = first;
       step < std::min(first + longestChain, std::ssize(steps)) &&
       canExtend(run, getDispatch(step));
       ++step) {
    DispatchOp dispatch = run.members.emplace_back(getDispatch(step));
    // A chain saves no time on tensors that stay in the nearest cache.
    if (lastRead <= step && (isLimited || largest > l1Bytes))
      addChain(run, {first, step});
    BufferOp result = getBuffer(dispatch.getOuts()[0]);
    Lifetime lifetime = lifetimes.lookup(result);
    if (!isUnplacedTensor(result) || lifetime.first != step ||
        lifetime.last == step)
      return;
    run.producers[result] = step - first;
    lastRead = std::max(lastRead, lifetime.last);
    largest = std::max(largest, result.getBytes());
  }
}

void Grouping::addChain(const Run &run, Lifetime group) {
  auto ops = llvm::map_to_vector(
      run.members, [](DispatchOp member) { return member.getRoot(); });
  if (!llvm::all_of(ops, [&](Operation *op) { return planner.canBeStage(op); }))
    return;
  auto getChain = [&](Value overwritten) {
    return Chain(ops, [&](OpOperand &operand) -> Source {
      Value buffer = getSourceBuffer(operand);
      if (auto found = run.producers.find(buffer); found != run.producers.end())
        return {found->second};
      return {.isOverwritten = buffer && buffer == overwritten};
    });
  };
  auto isReadByRows = [&](Value buffer) {
    return llvm::all_of(ops, [&](Operation *op) {
      return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
        return getSourceBuffer(operand) != buffer || getRowWindow(operand);
      });
    });
  };

  // `--place-tensors` will see to an input that is overwritten at no cost.
  bool isFreeInPlace = false;
  Group inPlace{group};
  Value overwritten;
  BufferOp result = getBuffer(getDispatch(group.last).getOuts()[0]);
  for (int64_t step : llvm::seq_inclusive(group.first, group.last)) {
    for (auto [index, input] : llvm::enumerate(getDispatch(step).getIns())) {
      bool isSmaller = getBuffer(input) == firstHolder &&
                       result.getBytes() < firstHolder.getBytes();
      if (!canHandOver(getBuffer(input), result, lifetimes, group,
                       steps[group.last], isSmaller) ||
          !isReadByRows(input))
        continue;
      isFreeInPlace |= getChain(input).isDivisible;
      overwritten = input;
      inPlace.overwritten = {step, index};
    }
  }
  if (ops.size() > 1)
    candidates.push_back({{group},
                          countLiveBytes(group, isFreeInPlace),
                          planner.listPlans(getChain(nullptr))});
  if (isLimited && overwritten && !isFreeInPlace)
    candidates.push_back({inPlace, countLiveBytes(group, /*isInPlace=*/true),
                          planner.listPlans(getChain(overwritten))});
  isChained.set(group.first, group.last + 1);
}

bool Grouping::hasChains() const { return isChained.any(); }

//===----------------------------------------------------------------------===//
// Choosing among them
//===----------------------------------------------------------------------===//

Estimate Grouping::estimate(const Candidate &candidate, int64_t maxScratch) {
  if (!candidate.chainPlans.empty())
    return pickEstimate(candidate.chainPlans, maxScratch);
  int64_t step = candidate.group.steps.first;
  DispatchOp dispatch = getDispatch(step);
  if (!dispatch || (!isLimited && !isChained.test(step)))
    return {};
  Estimate found;
  if (!dispatch.getPlan()) {
    found = planner.plan(dispatch, maxScratch);
  } else if (FailureOr<Kernel> kernel = getKernel(dispatch);
             succeeded(kernel)) {
    found.scratchBytes = kernel->getScratchStride();
    found.mayFail = kernel->mayFail;
  }
  if (dispatch.getScratch())
    found.scratchBytes = getBuffer(dispatch.getScratch()).getBytes();
  return found;
}

bool Grouping::mayFail() {
  return llvm::any_of(candidates, [&](const Candidate &candidate) {
    return estimate(candidate, 0).mayFail;
  });
}

int64_t Grouping::findLeastBytes() {
  if (!isLimited)
    return 0;
  // For the steps before each.
  SmallVector<int64_t> least(steps.size() + 1, noLimit);
  least[0] = 0;
  for (const Candidate &candidate : candidates) {
    auto [first, last] = candidate.group.steps;
    int64_t bytes = candidate.liveBytes + estimate(candidate, 0).scratchBytes;
    least[last + 1] = std::min(least[last + 1], std::max(least[first], bytes));
  }
  return least.back();
}

SmallVector<Group> Grouping::findFastest(int64_t limit, bool keepsLeast) {
  constexpr int64_t fewestParts = 4;
  constexpr int64_t mostParts = 8;
  // What it takes to start a dispatch, and for threads to meet after it.
  constexpr double dispatchCycles = 300;
  struct Path {
    double cycles = std::numeric_limits<double>::infinity();
    Group last;
  };
  SmallVector<Path, 0> fastest(steps.size() + 1);
  fastest[0].cycles = 0;
  for (const Candidate &candidate : candidates) {
    Group group = candidate.group;
    int64_t room = limit - candidate.liveBytes;
    bool getsRoom = isLimited || !candidate.chainPlans.empty();
    int64_t maxScratch = isLimited ? room : room / fewestParts;
    Estimate plan = estimate(candidate, getsRoom ? maxScratch : noLimit);
    if (getsRoom) {
      if (plan.scratchBytes > maxScratch)
        continue;
      group.scratchBytes =
          (keepsLeast ? estimate(candidate, 0) : plan).scratchBytes;
      if (!isLimited && plan.scratchBytes != 0)
        group.parts = std::min(mostParts, room / plan.scratchBytes);
    }
    double cycles =
        fastest[group.steps.first].cycles + plan.cycles + dispatchCycles;
    if (Path &path = fastest[group.steps.last + 1]; cycles < path.cycles)
      path = {cycles, group};
  }
  assert(std::isfinite(fastest.back().cycles) && "the limit cannot be met");
  SmallVector<Group> groups;
  for (size_t end = steps.size(); end != 0; end = groups.back().steps.first)
    groups.push_back(fastest[end].last);
  std::ranges::reverse(groups);
  return groups;
}
