//===- Grouping.h - Which dispatches should run as one ----------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_SCHEDULE_GROUPING_H
#define QUANT_OPT_LIB_SCHEDULE_GROUPING_H

#include "Kernels/Planner.h"
#include "Placement.h"

namespace mlir::qexec {

/// Steps that become one dispatch, or one that stays as it is.
struct Group {
  Lifetime steps;
  /// An input whose place the result takes although that costs something: a
  /// step, and the position among its `ins`.
  std::optional<std::pair<int64_t, size_t>> overwritten;
  /// The room to keep for each of so many parts.
  int64_t scratchBytes = 0, parts = 1;
};

/// Cuts the steps of a program into groups. It takes the memory of a group to
/// be the sum of what is live, as if placement left no holes.
class Grouping {
public:
  /// Unless `isLimited`, only chains are held to limits and get room, and they
  /// get it for several parts.
  Grouping(ProgramOp program, bool isLimited);

  bool hasChains() const;
  bool mayFail();
  /// The smallest limit that can be met.
  int64_t findLeastBytes();
  /// The fastest groups within `limit`, which must be one that can be met. With
  /// `keepsLeast`, each gets only the room that it cannot do without.
  SmallVector<Group> findFastest(int64_t limit, bool keepsLeast = false);

private:
  struct Candidate {
    Group group;
    /// Without its scratch.
    int64_t liveBytes;
    /// Empty for a step that stays as it is.
    SmallVector<Estimate, 0> chainPlans;
  };
  /// Dispatches that follow each other, and the position of each result.
  struct Run {
    SmallVector<DispatchOp> members;
    DenseMap<Value, size_t> producers;
  };

  DispatchOp getDispatch(int64_t step) const {
    return dyn_cast<DispatchOp>(steps[step].op);
  }
  int64_t countLiveBytes(Lifetime group, bool isInPlace) const;
  void addSingle(int64_t step);
  bool canExtend(const Run &run, DispatchOp next) const;
  void addChainsFrom(int64_t first);
  void addChain(const Run &run, Lifetime group);
  Estimate estimate(const Candidate &candidate, int64_t maxScratch);

  bool isLimited;
  Planner planner;
  SmallVector<Step, 0> steps;
  Lifetimes lifetimes;
  /// Of a held input. A smaller result that overwrites it must have its offset,
  /// which is simple to arrange for one such pair.
  BufferOp firstHolder;
  /// For each step, the bytes that earlier ones leave and later ones need.
  SmallVector<int64_t> olderBytes;
  /// By their first steps.
  std::vector<Candidate> candidates;
  /// The steps that are part of some chain.
  BitVector isChained;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_SCHEDULE_GROUPING_H
