//===- Placement.cpp - Finding free bytes in the workspace ----------------===//

#include "Placement.h"

#include <numeric>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

//===----------------------------------------------------------------------===//
// ByteRanges
//===----------------------------------------------------------------------===//

void ByteRanges::add(int64_t begin, int64_t end) {
  auto above = endsByBegin.upper_bound(end);
  while (above != endsByBegin.begin() && std::prev(above)->second >= begin) {
    auto touching = std::prev(above);
    begin = std::min(begin, touching->first);
    end = std::max(end, touching->second);
    endsByBegin.erase(touching);
  }
  endsByBegin.emplace_hint(above, begin, end);
}

void ByteRanges::remove(int64_t begin, int64_t end) {
  auto above = endsByBegin.upper_bound(begin);
  assert(above != endsByBegin.begin() && std::prev(above)->second >= end &&
         "the range must be in the set");
  auto whole = std::prev(above);
  if (whole->second > end)
    endsByBegin.emplace_hint(above, end, whole->second);
  if (whole->first < begin)
    whole->second = begin;
  else
    endsByBegin.erase(whole);
}

int64_t ByteRanges::findGap(int64_t bytes, int64_t least) const {
  auto next = endsByBegin.upper_bound(least);
  if (next != endsByBegin.begin())
    least = std::max(least, std::prev(next)->second);
  for (; next != endsByBegin.end() && next->first - least < bytes; ++next)
    least = next->second;
  return least;
}

int64_t ByteRanges::getLargestGap(int64_t limit) const {
  int64_t largest = 0;
  int64_t free = 0;
  for (auto [begin, end] : endsByBegin) {
    largest = std::max(largest, begin - free);
    free = end;
  }
  return std::max(largest, limit - free);
}

//===----------------------------------------------------------------------===//
// Offsets
//===----------------------------------------------------------------------===//

namespace {
/// The bytes that are taken at each step, as a tree that halves the steps. A
/// lifetime is the union of a few nodes, however long it is.
class Timeline {
public:
  explicit Timeline(int64_t steps)
      : all{0, static_cast<int64_t>(llvm::PowerOf2Ceil(steps)) - 1},
        nodes(2 * (all.last + 1)) {}

  void take(Lifetime lifetime, int64_t begin, int64_t end) {
    visit(lifetime, 1, all, [&](Node &node, bool isInside) {
      node.atSomeStep.add(begin, end);
      if (isInside)
        node.atEveryStep.add(begin, end);
    });
  }

  /// The lowest offset where `bytes` are free throughout `lifetime`.
  int64_t findGap(Lifetime lifetime, int64_t bytes) {
    SmallVector<const ByteRanges *> taken;
    visit(lifetime, 1, all, [&](Node &node, bool isInside) {
      taken.push_back(isInside ? &node.atSomeStep : &node.atEveryStep);
    });
    int64_t offset = 0;
    for (int64_t before = -1; before != offset;) {
      before = offset;
      for (const ByteRanges *ranges : taken)
        offset = ranges->findGap(bytes, offset);
    }
    return offset;
  }

private:
  /// Both leave out what a node above has at its every step.
  struct Node {
    ByteRanges atEveryStep, atSomeStep;
  };

  /// Goes down to the largest nodes that lie inside `lifetime`.
  void visit(Lifetime lifetime, size_t index, Lifetime steps,
             function_ref<void(Node &, bool isInside)> callback) {
    if (steps.last < lifetime.first || lifetime.last < steps.first)
      return;
    bool isInside =
        lifetime.first <= steps.first && steps.last <= lifetime.last;
    callback(nodes[index], isInside);
    if (isInside)
      return;
    int64_t middle = (steps.first + steps.last) / 2;
    visit(lifetime, 2 * index, {steps.first, middle}, callback);
    visit(lifetime, 2 * index + 1, {middle + 1, steps.last}, callback);
  }

  Lifetime all;
  std::vector<Node> nodes;
};
} // namespace

static int64_t countSteps(ArrayRef<Allocation> allocations) {
  int64_t steps = 1;
  for (const Allocation &each : allocations) {
    assert(0 <= each.lifetime.first &&
           each.lifetime.first <= each.lifetime.last && "it is never live");
    steps = std::max(steps, each.lifetime.last + 1);
  }
  return steps;
}

/// Those that have an offset, and then the largest first: small buffers then
/// fill the holes between large ones.
static SmallVector<size_t> orderBySize(ArrayRef<Allocation> allocations) {
  auto order = llvm::to_vector(llvm::seq(allocations.size()));
  std::ranges::sort(order, {}, [&](size_t i) {
    return std::tuple(!allocations[i].offset, -allocations[i].bytes, i);
  });
  return order;
}

/// Puts each into the lowest gap that holds it.
static int64_t placeInOrder(MutableArrayRef<Allocation> allocations,
                            ArrayRef<size_t> order, int64_t alignment) {
  Timeline timeline(countSteps(allocations));
  int64_t highest = 0;
  for (size_t index : order) {
    Allocation &each = allocations[index];
    if (!each.offset)
      each.offset = timeline.findGap(each.lifetime, each.bytes);
    int64_t end = *each.offset + each.bytes;
    timeline.take(each.lifetime, *each.offset,
                  llvm::divideCeilSigned(end, alignment) * alignment);
    highest = std::max(highest, end);
  }
  return highest;
}

int64_t qexec::assignOffsets(MutableArrayRef<Allocation> allocations,
                             int64_t alignment) {
  return placeInOrder(allocations, orderBySize(allocations), alignment);
}

int64_t qexec::findPeak(ArrayRef<Allocation> allocations, int64_t alignment) {
  SmallVector<int64_t> live(countSteps(allocations) + 1);
  for (const Allocation &each : allocations) {
    int64_t bytes = llvm::divideCeilSigned(each.bytes, alignment) * alignment;
    live[each.lifetime.first] += bytes;
    live[each.lifetime.last + 1] -= bytes;
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  return *llvm::max_element(live);
}

// Whatever sticks out the most goes first in the next round.
int64_t qexec::packTightly(MutableArrayRef<Allocation> allocations,
                           int64_t alignment) {
  constexpr size_t mostPlacements = 8192;
  constexpr size_t mostRounds = 64;
  size_t rounds =
      std::min(mostRounds, mostPlacements / (allocations.size() + 1));
  SmallVector<Allocation> unplaced(allocations.begin(), allocations.end());
  SmallVector<size_t> order = orderBySize(unplaced);
  auto *movable = llvm::find_if(
      order, [&](size_t index) { return !unplaced[index].offset; });
  int64_t peak = findPeak(unplaced, alignment);

  SmallVector<Allocation> trial = unplaced;
  int64_t best = placeInOrder(trial, order, alignment);
  llvm::copy(trial, allocations.begin());
  for (; rounds != 0 && best > peak && movable != order.end(); --rounds) {
    auto *highest =
        std::ranges::max_element(movable, order.end(), {}, [&](size_t index) {
          return *trial[index].offset + trial[index].bytes;
        });
    std::rotate(movable, highest, highest + 1);
    trial = unplaced;
    if (int64_t end = placeInOrder(trial, order, alignment); end < best) {
      best = end;
      llvm::copy(trial, allocations.begin());
    }
  }
  return best;
}

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

int64_t qexec::findPeakOfTensors(const Lifetimes &lifetimes) {
  SmallVector<Allocation> tensors;
  for (auto [buffer, lifetime] : lifetimes)
    if (!buffer.isScratch() && !buffer.isStatus() && !buffer.getHeld())
      tensors.push_back({buffer.getBytes(), lifetime});
  return findPeak(tensors, /*alignment=*/1);
}

bool qexec::isUnplacedTensor(BufferOp buffer) {
  return buffer.isInWorkspace() && !buffer.getOffset() && !buffer.isScratch() &&
         !buffer.isStatus();
}

bool qexec::canHandOver(BufferOp input, BufferOp result,
                        const Lifetimes &lifetimes, Lifetime steps,
                        const Step &last, bool isSmaller) {
  // What is older than the loop is read again on its next trip.
  int64_t loopBegin = last.loops.empty() ? 0 : last.loops.back().first;
  Lifetime read = lifetimes.lookup(input);
  return isUnplacedTensor(input) && isUnplacedTensor(result) &&
         (isSmaller ? input.getBytes() > result.getBytes()
                    : input.getBytes() == result.getBytes()) &&
         lifetimes.lookup(result).first == steps.last &&
         read.first >= loopBegin && read.first < steps.first &&
         read.last <= steps.last;
}

LogicalResult qexec::visitGaps(ProgramOp program, VisitGapsFn visit) {
  for (BufferOp buffer : program.getBody()->getOps<BufferOp>())
    if (isUnplacedTensor(buffer) && !buffer->use_empty())
      return buffer.emitOpError()
             << "%" << buffer.getLabel()
             << " has no offset; run --place-tensors first";
  ByteRanges taken;
  auto update = [&](auto change, BufferOp buffer) {
    if (int64_t offset = *buffer.getOffset(); !buffer.isStatus())
      (taken.*change)(offset, alignBuffer(offset + buffer.getBytes()));
    return success();
  };
  int64_t budget = program.getBudget().value_or(0);
  return sweepWorkspace(
      program,
      [&](BufferOp buffer) { return update(&ByteRanges::add, buffer); },
      [&](DispatchOp dispatch) {
        return visit(dispatch, taken, taken.getLargestGap(budget));
      },
      [&](BufferOp buffer) { (void)update(&ByteRanges::remove, buffer); });
}

LogicalResult qexec::growWorkspace(ProgramOp program, int64_t end) {
  if (end > maxWorkspaceBytes)
    return program.emitError("the workspace is past the limit of ")
           << maxWorkspaceBytes << " bytes";
  program.setWorkspace(std::max(end, program.getWorkspace().value_or(0)));
  if (BufferOp status = program.getStatus())
    status.removeOffsetAttr();
  return success();
}
