//===- Workspace.cpp - Where a graph's tensors and scratch lie ------------===//

#include "Workspace.h"
#include "quant-opt/Dialect/QGraph.h"

#include <numeric>

using namespace mlir;
using namespace mlir::qgraph;

Value qgraph::getOwner(Value tensor) {
  while (tensor.getDefiningOp() && tensor.getDefiningOp()->hasTrait<IsView>())
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

/// Whether `op` reads each element of `operand` only for the result that would
/// take its bytes.
static bool canOverwrite(Operation *op, Value operand) {
  auto lookup = dyn_cast<LookupOp>(op);
  if (lookup ? getOwner(lookup.getTable()) == getOwner(operand)
             : !op->hasTrait<IsPointwise>())
    return false;
  auto from = cast<ShapedType>(operand.getType());
  auto to = cast<ShapedType>(op->getResult(0).getType());
  return from.getNumElements() == to.getNumElements() &&
         getTensorBytes(from) == getTensorBytes(to);
}

void Workspace::findLifetimes(func::FuncOp graph, ArrayRef<Operation *> steps) {
  int64_t end = std::ssize(steps);
  DenseMap<Value, int64_t> lastUse;
  for (auto [now, op] : llvm::enumerate(steps))
    for (Value operand : op->getOperands())
      lastUse[getOwner(operand)] = static_cast<int64_t>(now);
  for (Value result : graph.front().back().getOperands())
    lastUse[getOwner(result)] = end;

  SmallVector<int64_t> live(end + 2);
  auto countAsLive = [&](Value tensor, int64_t first) {
    int64_t last = std::max(first, lastUse.lookup(tensor));
    live[first] += getTensorBytes(tensor.getType());
    live[last + 1] -= getTensorBytes(tensor.getType());
    return last;
  };
  for (Value input : graph.getArguments())
    countAsLive(input, 0);
  for (int64_t now = 0; now < end; ++now) {
    Operation *op = steps[now];
    if (op->getNumResults() == 0)
      continue;
    Value result = op->getResult(0);
    int64_t last = countAsLive(result, now);
    if (last == end)
      continue; // It lies in the caller's buffer.
    auto dying = llvm::find_if(op->getOperands(), [&](Value operand) {
      Value owner = getOwner(operand);
      return slots.contains(owner) && lastUse.lookup(owner) == now &&
             canOverwrite(op, operand);
    });
    size_t slot = lifetimes.size();
    if (dying != op->operand_end())
      slot = slots.lookup(getOwner(*dying));
    else
      lifetimes.push_back({getTensorBytes(result.getType()), now, now});
    slots[result] = slot;
    lifetimes[slot].last = last;
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  peak = *llvm::max_element(live);
}

void Workspace::findGaps(int64_t budget) {
  SmallVector<size_t> live;
  size_t next = 0;
  for (int64_t now = 0; now < std::ssize(gaps); ++now) {
    llvm::erase_if(live,
                   [&](size_t slot) { return lifetimes[slot].last < now; });
    for (; next < lifetimes.size() && lifetimes[next].first == now; ++next)
      live.insert(
          llvm::partition_point(
              live, [&](size_t slot) { return offsets[slot] < offsets[next]; }),
          next);
    int64_t free = 0;
    for (size_t slot : live) {
      if (offsets[slot] > free)
        gaps[now].push_back({free, offsets[slot] - free});
      free = static_cast<int64_t>(llvm::alignTo(
          offsets[slot] + lifetimes[slot].bytes, bufferAlignment));
    }
    gaps[now].push_back({free, std::max<int64_t>(0, budget - free)});
  }
}

Workspace::Workspace(func::FuncOp graph, ArrayRef<Operation *> steps,
                     int64_t spareBytes)
    : gaps(steps.size()) {
  findLifetimes(graph, steps);
  MemoryPlan plan = planMemory(lifetimes, bufferAlignment);
  offsets = plan.offsets;
  bytes = plan.bytes;
  numTensorSlots = lifetimes.size();
  // One byte is kept for the status.
  int64_t budget =
      peak * 5 / 4 + std::clamp<int64_t>(spareBytes, 0, maxWorkspaceBytes) - 1;
  findGaps(std::max(bytes, budget / bufferAlignment * bufferAlignment));
}

std::optional<int64_t> Workspace::getOffset(Value owner) const {
  auto slot = slots.find(owner);
  return slot == slots.end() ? std::nullopt
                             : std::optional(offsets[slot->second]);
}

int64_t Workspace::getRoom(int64_t step) const {
  return std::ranges::max(gaps[step], {}, &Gap::bytes).bytes;
}

int64_t Workspace::addScratch(int64_t step, int64_t size) {
  const Gap *gap =
      llvm::find_if(ArrayRef(gaps[step]).drop_back(),
                    [&](const Gap &each) { return each.bytes >= size; });
  lifetimes.push_back({size, step, step});
  offsets.push_back(gap->offset);
  bytes = std::max(bytes, gap->offset + size);
  return gap->offset;
}

SmallVector<int64_t> Workspace::describe() const {
  SmallVector<int64_t> fields;
  for (auto [slot, buffer] : llvm::enumerate(lifetimes))
    fields.append({offsets[slot], buffer.bytes, buffer.first, buffer.last,
                   slot >= numTensorSlots ? 1 : 0});
  return fields;
}
