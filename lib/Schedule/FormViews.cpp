//===- FormViews.cpp - Concats and slices that copy nothing ---------------===//

#include "Placement.h"
#include "Schedule.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

namespace mlir::qexec {
#define GEN_PASS_DEF_FORMVIEWSPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// Whether each input of `op` is one run of bytes in its result.
static bool joinsRuns(Operation *op) {
  auto pack = dyn_cast<PackOp>(op);
  auto concat = dyn_cast<ConcatOp>(op);
  if (!pack && !concat)
    return false;
  ArrayRef<int64_t> dims = cast<ShapedType>(op->getResultTypes()[0]).getShape();
  int64_t axis = pack ? pack.getResultAxis()
                      : getConstantAxis(concat.getAxis(), std::ssize(dims));
  return llvm::product_of(dims.take_front(axis)) == 1;
}

/// Where the result of `op` starts in its input, if it is one run of bytes.
static std::optional<int64_t> findRun(StridedSliceOp op) {
  TensorType input = op.getInput().getType();
  int64_t first = 0;
  int64_t last = 0;
  for (auto [axis, stride] :
       llvm::zip_equal(op.getSliceAxes(), computeStrides(input.getShape()))) {
    if (axis.size > 1 && axis.step != 1)
      return std::nullopt;
    first += axis.start * stride;
    last += (axis.start + axis.size - 1) * stride;
  }
  if (last - first + 1 != op.getType().getNumElements())
    return std::nullopt;
  return first * getElementBytes(input.getElementType());
}

/// Makes `use`, one of a dispatch's ins or outs, a slice of `buffer`.
static void redirect(OpOperand &use, Value buffer, int64_t offset) {
  auto dispatch = cast<DispatchOp>(use.getOwner());
  Dims offsets(dispatch.getSlices().value_or(ArrayRef<int64_t>()));
  offsets.resize(dispatch.getIns().size() + dispatch.getOuts().size());
  offsets[use.getOperandNumber()] += offset;
  dispatch.setSlices(offsets);
  use.set(buffer);
}

static bool isRead(OpOperand &use) {
  auto dispatch = dyn_cast<DispatchOp>(use.getOwner());
  return !dispatch || use.getOperandNumber() < dispatch.getIns().size();
}

namespace {
class ViewFormer {
public:
  explicit ViewFormer(ProgramOp program);
  void run();

private:
  void countLive(BufferOp buffer, int64_t sign);
  /// Whether `buffer` only carries a tensor between dispatches of one block,
  /// one of them `mover`, and the others all read it or else all write it.
  bool isMovedBy(BufferOp buffer, DispatchOp mover, bool othersRead) const;
  /// Makes the users of `part` use `whole`, unless that would raise the peak.
  bool merge(BufferOp part, BufferOp whole, int64_t offset, DispatchOp mover);
  void viewInputs(DispatchOp join);
  void viewResult(DispatchOp slicer, int64_t offset);

  Lifetimes lifetimes;
  DenseMap<Operation *, int64_t> steps;
  /// For each step.
  SmallVector<int64_t> liveBytes;
  int64_t peak;
  SmallVector<DispatchOp> dispatches;
};
} // namespace

ViewFormer::ViewFormer(ProgramOp program)
    : lifetimes(findLifetimes(program)), dispatches(program.getDispatches()) {
  for (auto [number, step] : llvm::enumerate(getSteps(program)))
    steps[step.op] = number;
  liveBytes.resize(steps.size() + 1);
  for (auto [buffer, lifetime] : lifetimes) {
    int64_t bytes = buffer.isInWorkspace() ? buffer.getBytes() : 0;
    liveBytes[lifetime.first] += bytes;
    liveBytes[lifetime.last + 1] -= bytes;
  }
  std::partial_sum(liveBytes.begin(), liveBytes.end(), liveBytes.begin());
  peak = *llvm::max_element(liveBytes);
}

void ViewFormer::countLive(BufferOp buffer, int64_t sign) {
  if (auto [first, last] = lifetimes[buffer]; buffer.isInWorkspace())
    for (int64_t step : llvm::seq_inclusive(first, last))
      liveBytes[step] += sign * buffer.getBytes();
}

bool ViewFormer::isMovedBy(BufferOp buffer, DispatchOp mover,
                           bool othersRead) const {
  return isUnplacedTensor(buffer) &&
         llvm::all_of(buffer->getUses(), [&](OpOperand &use) {
           auto user = dyn_cast<DispatchOp>(use.getOwner());
           return user == mover ||
                  (user && user->getBlock() == mover->getBlock() &&
                   isRead(use) == othersRead && !user.getOverwritten() &&
                   !user.getRepeats() &&
                   mover->isBeforeInBlock(user) == othersRead);
         });
}

bool ViewFormer::merge(BufferOp part, BufferOp whole, int64_t offset,
                       DispatchOp mover) {
  if (offset % sliceAlignment != 0)
    return false;
  Lifetime old = lifetimes[whole];
  auto [first, last] = lifetimes[part];
  auto setLifetime = [&](Lifetime lifetime) {
    countLive(whole, -1);
    lifetimes[whole] = lifetime;
    countLive(whole, 1);
  };
  countLive(part, -1);
  setLifetime({std::min(first, old.first), std::max(last, old.last)});
  if (*llvm::max_element(ArrayRef(liveBytes).slice(first, last - first + 1)) >
      peak) {
    setLifetime(old);
    countLive(part, 1);
    return false;
  }
  if (part->isBeforeInBlock(whole))
    whole->moveBefore(part);
  for (OpOperand &use : llvm::make_early_inc_range(part->getUses()))
    if (use.getOwner() != mover)
      redirect(use, whole, offset);
  return true;
}

/// An input that cannot lie in the result is copied there.
void ViewFormer::viewInputs(DispatchOp join) {
  Operation *op = join.getRoot();
  ValueRange inputs = op->getOperands().drop_back(isa<ConcatOp>(op) ? 1 : 0);
  BufferOp whole = getBuffer(join.getOuts()[0]);
  bool isFirstUse = llvm::all_of(whole->getUsers(), [&](Operation *user) {
    return steps.at(user) >= steps.at(join);
  });
  if (!isFirstUse || whole.getArena() == Arena::State || whole.getHeld() ||
      llvm::any_of(inputs.drop_back().getTypes(), [](Type type) {
        return getTensorBytes(type) % sliceAlignment != 0;
      }))
    return;

  SmallVector<std::pair<Value, int64_t>> copied;
  int64_t offset = 0;
  for (Value tensor : inputs) {
    auto argument = dyn_cast<BlockArgument>(tensor);
    BufferOp part =
        argument ? getBuffer(join.getIns()[argument.getArgNumber()]) : nullptr;
    if (!part || !tensor.hasOneUse() ||
        llvm::count(join.getIns(), part.getResult()) != 1 ||
        part.getBytes() != getTensorBytes(tensor.getType()) ||
        !isMovedBy(part, join, /*othersRead=*/false) ||
        !merge(part, whole, offset, join))
      copied.emplace_back(tensor, offset);
    offset += getTensorBytes(tensor.getType());
  }
  if (copied.size() == inputs.size())
    return;

  for (auto [tensor, place] : copied) {
    if (getTensorBytes(tensor.getType()) == 0)
      continue;
    ImplicitLocOpBuilder b(join.getLoc(), join);
    auto copy = DispatchOp::create(b, ValueRange(), whole.getResult());
    steps[copy] = steps.lookup(join);
    if (auto argument = dyn_cast<BlockArgument>(tensor)) {
      Slice read = join.getSlice(argument.getArgNumber());
      copy.getInsMutable().append(read.buffer);
      redirect(copy->getOpOperand(0), read.buffer, read.offset);
      tensor = copy.getBody()->addArgument(tensor.getType(), b.getLoc());
    }
    b.setInsertionPointToEnd(copy.getBody());
    qexec::YieldOp::create(b, tensor);
    redirect(copy.getOutsMutable()[0], whole, place);
  }
  join.erase();
}

void ViewFormer::viewResult(DispatchOp slicer, int64_t offset) {
  if (slicer.getIns().size() != 1)
    return;
  Slice read = slicer.getSlice(0);
  BufferOp whole = getBuffer(read.buffer);
  BufferOp part = getBuffer(slicer.getOuts()[0]);
  bool changesLater = llvm::any_of(whole->getUses(), [&](OpOperand &use) {
    auto user = dyn_cast<DispatchOp>(use.getOwner());
    return steps.at(use.getOwner()) > steps.at(slicer) &&
           (!isRead(use) || (user && user.getOverwrites()));
  });
  if (!changesLater && isMovedBy(part, slicer, /*othersRead=*/true) &&
      merge(part, whole, read.offset + offset, slicer))
    slicer.erase();
}

void ViewFormer::run() {
  for (DispatchOp dispatch : dispatches) {
    Operation *op = dispatch.getRoot();
    if (!op || op->getPrevNode() || isBounded(op) || dispatch.getRepeats() ||
        dispatch.getPlan() || dispatch.getScratch() ||
        dispatch.getOuts().empty() || dispatch.getOverwritten() ||
        dispatch.getSlice(dispatch.getIns().size()).bytes !=
            getBuffer(dispatch.getOuts()[0]).getBytes())
      continue;
    if (joinsRuns(op))
      viewInputs(dispatch);
    else if (auto slice = dyn_cast<StridedSliceOp>(op))
      if (std::optional<int64_t> offset = findRun(slice))
        viewResult(dispatch, *offset);
  }
}

namespace {
struct FormViews : qexec::impl::FormViewsPassBase<FormViews> {
  void runOnOperation() override {
    ProgramOp program = getOperation();
    if (program.getBudget() || program.getWorkspace())
      return;
    ViewFormer(program).run();
    for (BufferOp buffer :
         llvm::make_early_inc_range(program.getBody()->getOps<BufferOp>()))
      if (buffer.isInWorkspace() && buffer->use_empty())
        buffer.erase();
  }
};
} // namespace
