//===- Placement.h - Finding free bytes in the workspace --------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_SCHEDULE_PLACEMENT_H
#define QUANT_OPT_LIB_SCHEDULE_PLACEMENT_H

#include "QExec/QExec.h"

#include <map>

namespace mlir::qexec {

/// A set of bytes, as ranges that neither overlap nor touch. So a thousand
/// buffers side by side cost no more to search than one.
class ByteRanges {
public:
  void add(int64_t begin, int64_t end);
  /// The range must be in the set.
  void remove(int64_t begin, int64_t end);

  /// The lowest offset from `least` on where `bytes` are outside the set.
  int64_t findGap(int64_t bytes, int64_t least = 0) const;
  /// The last gap ends at `limit`.
  int64_t getLargestGap(int64_t limit) const;

private:
  std::map<int64_t, int64_t> endsByBegin;
};

struct Allocation {
  int64_t bytes;
  Lifetime lifetime;
  std::optional<int64_t> offset;
};

/// The most bytes that are live at one step, each allocation rounded up.
int64_t findPeak(ArrayRef<Allocation> allocations, int64_t alignment);

/// Gives an aligned offset to each allocation that has none, so that those that
/// are live at one step do not overlap. Returns where the highest ends.
int64_t assignOffsets(MutableArrayRef<Allocation> allocations,
                      int64_t alignment);

/// Likewise, but tries other orders until the end is the peak of live bytes, or
/// a bounded effort is spent.
int64_t packTightly(MutableArrayRef<Allocation> allocations, int64_t alignment);

using Lifetimes = llvm::MapVector<BufferOp, Lifetime>;

/// The most bytes of tensors that are live at one step, as a runtime that goes
/// op by op would count them: with the edges, and with nothing in place.
int64_t findPeakOfTensors(const Lifetimes &lifetimes);

bool isUnplacedTensor(BufferOp buffer);

/// Whether, as far as lifetimes go, `result` may take the place of `input` in
/// one dispatch that runs in place of `steps`. `last` is the last of those.
/// It has the same size, or with `isSmaller` a smaller.
bool canHandOver(BufferOp input, BufferOp result, const Lifetimes &lifetimes,
                 Lifetime steps, const Step &last, bool isSmaller = false);

/// Calls `visit` with each dispatch, the bytes that are taken while it runs,
/// and the largest gap within the program's budget.
using VisitGapsFn = function_ref<LogicalResult(
    DispatchOp, const ByteRanges &taken, int64_t largestGap)>;
LogicalResult visitGaps(ProgramOp program, VisitGapsFn visit);

/// Lets the workspace reach to `end`, after a buffer was placed. The status
/// gives way, and is left for `--place-scratch`.
LogicalResult growWorkspace(ProgramOp program, int64_t end);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_SCHEDULE_PLACEMENT_H
