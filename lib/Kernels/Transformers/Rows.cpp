//===- Rows.cpp - Norms and softmax, a few rows at a time -----------------===//

#include "QExec/Rows.h"
#include "Kernels/Chains/Members.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static int64_t getRowBytes(Value tensor) {
  return countColumns(tensor) * getElementBytes(getElementTypeOrSelf(tensor));
}

static int64_t countMostRows(Value tensor) {
  return getTensorBytes(tensor.getType()) / getRowBytes(tensor);
}

namespace {
/// Takes each block of rows through the ops' own kernels in turn.
struct RowsEmitter {
  void operator()(KernelBuilder &b, const KernelBuffers &buffers) const;
  void emitBlock(KernelBuilder &b, const KernelBuffers &buffers,
                 const Index &first, const Index &count) const;

  mutable DispatchOp dispatch;
  SmallVector<Kernel, 0> members;
  SmallVector<Value> inputs;
  int64_t blockRows;
  /// Where in the scratch each result but the last lies.
  SmallVector<int64_t> offsets;
};
} // namespace

void RowsEmitter::emitBlock(KernelBuilder &b, const KernelBuffers &buffers,
                            const Index &first, const Index &count) const {
  Values results;
  for (auto [member, op] :
       llvm::zip_equal(members, dispatch.getComputedOps())) {
    Values sources;
    SmallVector<RowLayout> layouts;
    for (Value tensor : member.inputs) {
      std::optional<size_t> producer = findProducer(dispatch, tensor);
      int64_t bytes = variesByRow(tensor) ? getRowBytes(tensor) : 0;
      layouts.push_back({bytes});
      sources.push_back(
          producer
              ? results[*producer]
              : b.view({getInputBuffer(inputs, buffers, tensor), first * bytes},
                       getRowBytes(tensor)));
    }
    Value result = op->getResult(0);
    int64_t bytes = getRowBytes(result);
    results.push_back(
        b.view(op == dispatch.getRoot()
                   ? Address{buffers.output, first * bytes}
                   : Address{buffers.scratch, offsets[results.size()]},
               bytes));
    member.band->emit(b, {.buffers = {sources, {}, results.back()},
                          .layouts = layouts,
                          .count = count,
                          .outputRowBytes = bytes,
                          .rowAxes = getSizes(result).size() - 1});
  }
}

void RowsEmitter::operator()(KernelBuilder &b,
                             const KernelBuffers &buffers) const {
  IndexRange share =
      b.getShare(b.get(countElements(dispatch.getYielded()[0], 0, -1)));
  // The members divide nothing further.
  llvm::SaveAndRestore whole(b.part, Value());
  b.loop(b.quotient(share.end - share.begin + (blockRows - 1), blockRows),
         [&](const Index &block) {
           Index first = share.begin + block * blockRows;
           emitBlock(b, buffers, first, b.min(share.end - first, blockRows));
         });
}

// Enough rows to hide the latency of their sums, if those stay in the nearest
// cache.
RowsPlanAttr qexec::planRows(ArrayRef<Operation *> ops) {
  constexpr int64_t enough = 8;
  int64_t widest = 1;
  for (Operation *op : ops)
    widest = std::max(widest, getRowBytes(op->getResult(0)));
  return RowsPlanAttr::get(
      ops[0]->getContext(),
      std::min(std::clamp<int64_t>(l1Bytes / widest, 1, enough),
               countMostRows(ops.back()->getResult(0))));
}

FailureOr<Kernel> qexec::getRowsKernel(RowsPlanAttr plan, DispatchOp dispatch,
                                       const Target &target) {
  SmallVector<Operation *> ops = dispatch.getComputedOps();
  if (!shareRows(ops) || isa<BlockMatMulOp>(ops[0]))
    return emitPlanError(ops[0]) << "the ops are not all pointwise, or "
                                    "reductions, on the same rows of floats";
  if (failed(verifyPlanRange(ops[0], "count", plan.getCount(), 1,
                             countMostRows(ops.back()->getResult(0)))))
    return failure();
  auto members = llvm::map_to_vector<0>(
      ops, [&](Operation *op) { return *getVectorKernel(op, target); });
  Kernel kernel = joinKernels(dispatch, members);
  kernel.name = "rows_" + target.name.str();
  kernel.isDivisible = true;
  SmallVector<int64_t> offsets;
  for (Operation *op : ArrayRef(ops).drop_back()) {
    offsets.push_back(kernel.scratchBytes);
    kernel.scratchBytes +=
        alignBuffer(plan.getCount() * getRowBytes(op->getResult(0)));
  }
  kernel.emit =
      RowsEmitter{dispatch, members, kernel.inputs, plan.getCount(), offsets};
  return kernel;
}
