//===- Turns.cpp - The kernel of a chain ----------------------------------===//

#include "Chain.h"
#include "Kernels/Bands.h"
#include "Members.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// A loop over the turns, which calls a subroutine for each stage. The scratch
/// holds what one stage needs for a turn, and then the rings.
struct ChainEmitter {
  void operator()(KernelBuilder &b, const KernelBuffers &buffers) const;
  SmallVector<IndexRange> findNeededRows(KernelBuilder &b,
                                         const IndexRange &share) const;
  Value viewRing(KernelBuilder &b, const KernelBuffers &buffers,
                 size_t stage) const;
  void callStage(KernelBuilder &b, const KernelBuffers &buffers, size_t stage,
                 const Index &image, const IndexRange &rows) const;

  DispatchOp dispatch;
  Chain chain;
  Chain::Order order;
  /// For each stage.
  SmallVector<Kernel, 0> members;
  /// What they read from outside.
  SmallVector<Value> inputs;
  int64_t ringsOffset;
};
} // namespace

/// For each stage, the rows that lead to a part's share of the result.
SmallVector<IndexRange>
ChainEmitter::findNeededRows(KernelBuilder &b, const IndexRange &share) const {
  SmallVector<IndexRange> needed(chain.stages.size(), {maxChainRows, 0});
  needed.back() = share;
  for (size_t stage : llvm::reverse(llvm::seq(needed.size()))) {
    for (const Chain::Read &read : chain.stages[stage].reads) {
      if (!read.producer)
        continue;
      const WindowAxis &y = read.window;
      auto [begin, end] = needed[stage];
      IndexRange &rows = needed[*read.producer];
      rows = {b.min(rows.begin, begin * y.stride - y.before),
              b.max(rows.end, (end - 1) * y.stride - y.before + y.reach())};
    }
  }
  return needed;
}

Value ChainEmitter::viewRing(KernelBuilder &b, const KernelBuffers &buffers,
                             size_t stage) const {
  const Chain::Ring &ring = order.rings[stage];
  return b.view({buffers.scratch, ringsOffset + ring.offset},
                ring.rows * ring.layout.rowBytes);
}

void ChainEmitter::callStage(KernelBuilder &b, const KernelBuffers &buffers,
                             size_t stage, const Index &image,
                             const IndexRange &rows) const {
  const Kernel &member = members[stage];
  int64_t rowBytes = chain.stages[stage].rowBytes;
  bool isLast = stage == order.rings.size();
  Value result = chain.stages[stage].result;
  Address output =
      isLast ? getWholeLayout(result).locate(
                   b, viewImage(b, buffers.output, result, image), rows.begin)
             : order.rings[stage].layout.locate(b, viewRing(b, buffers, stage),
                                                rows.begin);
  Values operands;
  if (member.scratchBytes != 0)
    operands.push_back(b.view({buffers.scratch, 0}, member.scratchBytes));
  size_t outputAt = operands.size();
  operands.push_back(b.view(output, rowBytes));

  SmallVector<RowLayout> layouts;
  for (Value tensor : member.inputs) {
    std::optional<size_t> ring = findProducer(dispatch, tensor);
    layouts.push_back(ring ? order.rings[*ring].layout
                           : getWholeLayout(tensor));
    operands.push_back(ring ? viewRing(b, buffers, *ring)
                            : viewImage(b,
                                        getInputBuffer(inputs, buffers, tensor),
                                        tensor, image));
  }
  ValueRange tables = buffers.tables;
  for (const Kernel &earlier : ArrayRef(members).take_front(stage))
    tables = tables.drop_front(earlier.band->numTables);
  llvm::append_range(operands, tables.take_front(member.band->numTables));
  operands.push_back(b.materialize(rows.begin));
  operands.push_back(b.materialize(rows.end - rows.begin));

  auto emitBody = [&](KernelBuilder &inner, ValueRange arguments) {
    ValueRange read = arguments.drop_front(outputAt + 1).drop_back(2);
    member.band->emit(
        inner,
        {{read.take_front(layouts.size()), read.drop_front(layouts.size()),
          arguments[outputAt], outputAt == 0 ? nullptr : arguments[0]},
         layouts,
         arguments.drop_back().back(),
         arguments.back(),
         rowBytes,
         !isLast && order.rings[stage].layout.isFlipped});
  };
  bool isInPlace = isLast && llvm::is_contained(buffers.inputs, buffers.output);
  buffers.call(
      b, {member.name, operands, outputAt + (isInPlace ? 0 : 1), emitBody});
}

void ChainEmitter::operator()(KernelBuilder &b,
                              const KernelBuffers &buffers) const {
  auto emitImage = [&](const Index &image, const IndexRange &share) {
    SmallVector<IndexRange> needed = findNeededRows(b, share);
    b.loop(std::ssize(order.turns), [&](const Index &turn) {
      auto read = [&](size_t field) -> Index {
        Address at{buffers.tables.back(),
                   turn * sizeof(Chain::Turn) + static_cast<int64_t>(field)};
        return Value(arith::IndexCastUIOp::create(
            b, b.getIndexType(), b.loadScalar(at, b.getI16Type())));
      };
      Index first = read(offsetof(Chain::Turn, first));
      Index end = first + read(offsetof(Chain::Turn, count));
      b.choose(read(offsetof(Chain::Turn, stage)), std::ssize(members),
               [&](int64_t stage) {
                 IndexRange rows{b.max(first, needed[stage].begin),
                                 b.min(end, needed[stage].end)};
                 b.branch(b.isLess(rows.begin, rows.end),
                          [&] { callStage(b, buffers, stage, image, rows); });
               });
    });
  };
  forEachImageOfShare(b, chain.stages.back().result, emitImage);
}

static Kernel getCopyStage(Value tensor) {
  auto emit = [](KernelBuilder &b, const Band &band) {
    band.forEachRow(b, [&](const Index &row, const Address &to) {
      b.copy(band.locate(b, 0, row), to, band.outputRowBytes);
    });
  };
  return {.name = "copy", .inputs = {tensor}, .band = BandKernel{emit}};
}

static FailureOr<Kernel> getStage(Attribute plan, int64_t rows, Operation *op,
                                  const Target &target) {
  if (!isRowwise(op))
    return emitPlanError(op) << "it does not work row by row";
  FailureOr<Kernel> kernel = getOpKernel(plan, op, target);
  if (failed(kernel))
    return failure();
  if (!kernel->band)
    return emitPlanError(op) << plan << " cannot be a stage";
  if (failed(verifyPlanRange(op, "rows", rows, 1,
                             std::min(kernel->band->mostRows,
                                      ImageShape(op->getResult(0)).height))))
    return failure();
  return kernel;
}

/// Lets each stage write its ring as all of its readers would stage it.
static void flipRings(const Chain &chain, ArrayRef<Kernel> members,
                      MutableArrayRef<Chain::Ring> rings) {
  for (auto [ring, member] : llvm::zip_first(rings, members))
    ring.layout.isFlipped = member.band->canFlip;
  for (auto [stage, member] : llvm::zip_equal(chain.stages, members))
    for (const Chain::Read &read : stage.reads)
      if (read.producer)
        rings[*read.producer].layout.isFlipped &= member.band->wantsFlipped;
}

FailureOr<Kernel> qexec::getChainKernel(ChainPlanAttr plan, DispatchOp dispatch,
                                        const Target &target) {
  SmallVector<Operation *> ops = dispatch.getComputedOps();
  if (plan.getRows().size() != ops.size() ||
      plan.getStages().size() != ops.size())
    return dispatch.emitOpError()
           << "needs rows and a stage for each of its " << ops.size() << " ops";
  SmallVector<Kernel, 0> members;
  for (auto [stage, rows, op] :
       llvm::zip_equal(plan.getStages(), plan.getRows(), ops)) {
    FailureOr<Kernel> member = getStage(stage, rows, op, target);
    if (failed(member))
      return failure();
    members.push_back(std::move(*member));
  }
  Chain chain(dispatch);
  if (!chain.stages.back().op)
    members.push_back(getCopyStage(chain.stages.back().result));
  Chain::Order order = chain.getOrder(plan.getRows());
  flipRings(chain, members, order.rings);

  Kernel kernel = joinKernels(dispatch, members);
  kernel.name = "chain_" + target.name.str();
  kernel.isDivisible = chain.isDivisible;
  for (auto [stage, op] : llvm::enumerate(ops)) {
    int64_t rows = stage < order.rings.size() ? order.rings[stage].rows : 0;
    kernel.stages.push_back(
        {op, members[stage].name, rows, rows * chain.stages[stage].rowBytes});
  }
  kernel.pack = [packMembers = kernel.pack, turns = order.turns] {
    FailureOr<Tables> tables = packMembers();
    if (succeeded(tables))
      tables->push_back(toBytes<Chain::Turn>(turns));
    return tables;
  };
  kernel.emit = ChainEmitter{dispatch, chain,         order,
                             members,  kernel.inputs, kernel.scratchBytes};
  kernel.scratchBytes += order.ringBytes;
  return kernel;
}
