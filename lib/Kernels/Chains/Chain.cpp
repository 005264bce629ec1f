//===- Chain.cpp - The order in which stages take turns -------------------===//

#include "Chain.h"
#include "Members.h"

#include "QExec/Rows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

int64_t Chain::Read::getBegin(int64_t row) const {
  return std::max<int64_t>(0, row * window.stride - window.before);
}

int64_t Chain::Read::getEnd(int64_t row) const {
  return std::min(window.input,
                  (row - 1) * window.stride - window.before + window.reach());
}

Chain::Chain(ArrayRef<Operation *> ops,
             function_ref<Source(OpOperand &)> getSource) {
  bool needsCopy = false;
  for (Operation *op : ops) {
    ImageShape shape(op->getResult(0));
    Stage &stage = stages.emplace_back(
        Stage{op, op->getResult(0), shape.height, shape.rowBytes});
    for (OpOperand &operand : op->getOpOperands()) {
      std::optional<WindowAxis> window = getRowWindow(operand);
      if (!window)
        continue;
      Source source = getSource(operand);
      // The last op may overwrite each element as it reads it.
      source.isOverwritten &= op != ops.back() || !readsInStep(operand);
      isDivisible &= !source.isOverwritten;
      needsCopy |= source.isOverwritten && op == ops.back();
      stage.reads.push_back(
          {source, *window, ImageShape(operand.get()).rowBytes});
    }
  }
  if (!needsCopy)
    return;
  Stage copy = stages.back();
  copy.op = nullptr;
  copy.reads = {{{stages.size() - 1}, {.input = copy.height}, copy.rowBytes}};
  stages.push_back(copy);
}

static Source findSource(DispatchOp dispatch, Value tensor) {
  if (auto argument = dyn_cast<BlockArgument>(tensor))
    return {.isOverwritten =
                getBuffer(dispatch.getIns()[argument.getArgNumber()]) ==
                dispatch.getOverwritten()};
  return {findProducer(dispatch, tensor)};
}

Chain::Chain(DispatchOp dispatch)
    : Chain(dispatch.getComputedOps(), [&](OpOperand &operand) {
        return findSource(dispatch, operand.get());
      }) {}

namespace {
/// Runs a chain on paper.
class Rehearsal {
public:
  Rehearsal(ArrayRef<Chain::Stage> stages, ArrayRef<int64_t> rows);
  Chain::Order run();

private:
  /// Gives `stage` turns until it has computed its rows up to `end`.
  void advance(size_t stage, int64_t end);
  /// Lets all stages finish with the first `bytes` that the result overwrites.
  void vacate(int64_t bytes);

  struct Progress {
    int64_t turnRows;
    SmallVector<std::pair<size_t, const Chain::Read *>, 2> readers;
    int64_t done = 0;
    int64_t firstTurnRows = 0;
    /// The most rows that were needed at once.
    int64_t kept = 0;
  };

  ArrayRef<Chain::Stage> stages;
  SmallVector<Progress> progress;
  Chain::Order order;
};
} // namespace

Rehearsal::Rehearsal(ArrayRef<Chain::Stage> stages, ArrayRef<int64_t> rows)
    : stages(stages) {
  for (auto [index, stage] : llvm::enumerate(stages)) {
    progress.push_back({stage.op ? rows[index] : 1});
    for (const Chain::Read &read : stage.reads)
      if (read.producer)
        progress[*read.producer].readers.emplace_back(index, &read);
  }
}

void Rehearsal::vacate(int64_t bytes) {
  for (auto [index, stage] : llvm::enumerate(stages))
    for (const Chain::Read &read : stage.reads)
      while (read.isOverwritten && progress[index].done < stage.height &&
             read.getBegin(progress[index].done) * read.rowBytes < bytes)
        advance(index, progress[index].done + 1);
}

void Rehearsal::advance(size_t index, int64_t end) {
  const Chain::Stage &stage = stages[index];
  Progress &own = progress[index];
  bool isLast = index + 1 == stages.size();
  while (own.done < end) {
    // A short first turn makes the later ones end where the reader's needs do.
    if (own.done == 0)
      own.firstTurnRows = isLast ? own.turnRows : (end - 1) % own.turnRows + 1;
    int64_t next =
        std::min(stage.height,
                 own.done == 0 ? own.firstTurnRows : own.done + own.turnRows);
    for (const Chain::Read &read : stage.reads)
      if (read.producer)
        advance(*read.producer, read.getEnd(next));
    if (isLast)
      vacate(next * stage.rowBytes);

    int64_t oldest = own.done;
    for (auto [reader, read] : own.readers)
      if (progress[reader].done < stages[reader].height)
        oldest = std::min(oldest, read->getBegin(progress[reader].done));
    own.kept = std::max(own.kept, next - oldest);
    order.turns.push_back({static_cast<uint16_t>(index),
                           static_cast<uint16_t>(own.done),
                           static_cast<uint16_t>(next - own.done)});
    own.done = next;
  }
}

Chain::Order Rehearsal::run() {
  advance(stages.size() - 1, stages.back().height);
  for (auto [stage, own] : llvm::zip_first(stages.drop_back(), progress)) {
    // A ring is a whole number of turns, so that no turn wraps around it.
    int64_t rows =
        std::max<int64_t>(1, llvm::divideCeilSigned(own.kept, own.turnRows)) *
        own.turnRows;
    RowLayout layout{stage.rowBytes, rows, own.turnRows - own.firstTurnRows};
    if (rows >= stage.height)
      layout = {stage.rowBytes};
    rows = std::min(rows, stage.height);
    order.rings.push_back({layout, rows, order.ringBytes});
    order.ringBytes += alignBuffer(rows * stage.rowBytes);
  }
  return std::move(order);
}

Chain::Order Chain::getOrder(ArrayRef<int64_t> rows) const {
  return Rehearsal(stages, rows).run();
}

SmallVector<int64_t> Chain::countSharedRows() const {
  SmallVector<int64_t> shared(stages.size());
  for (size_t index : llvm::reverse(llvm::seq(stages.size()))) {
    for (const Read &read : stages[index].reads) {
      if (!read.producer)
        continue;
      const WindowAxis &y = read.window;
      int64_t rows = (shared[index] - 1) * y.stride + y.reach();
      shared[*read.producer] =
          std::max(shared[*read.producer], std::min(rows, y.input));
    }
  }
  return shared;
}
