//===- Planner.h - Plans, and what they would cost --------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_PLANNER_H
#define QUANT_OPT_LIB_KERNELS_PLANNER_H

#include "Chains/Chain.h"
#include "Families.h"

#include <map>

namespace mlir::qexec {

struct Estimate {
  PlanAttrInterface plan;
  /// With the result's trip through the caches to its readers.
  double cycles = 0;
  /// For each part, aligned.
  int64_t scratchBytes = 0;
  bool isDivisible = false, mayFail = false, canBeStage = false;
};

/// The fastest of those that fit `maxScratch`, or else the smallest.
Estimate pickEstimate(ArrayRef<Estimate> estimates, int64_t maxScratch);

/// Chooses among the families. It remembers what it learns of each op, so the
/// ops must not change while it lives.
class Planner {
public:
  Planner(const Target &target, bool mayScaleInFloats)
      : target(target), mayScaleInFloats(mayScaleInFloats) {}

  /// The fastest within `maxScratch`, or else the smallest worth having.
  Estimate plan(DispatchOp dispatch, int64_t maxScratch);

  bool canBeStage(Operation *op);
  /// Plans of several sizes. Each op must be able to be a stage.
  SmallVector<Estimate> listPlans(const Chain &chain);

  /// How many threads `ops` are worth, if each is to get `cyclesPerPart`.
  int64_t countParts(ArrayRef<Operation *> ops, int64_t cyclesPerPart) const;

private:
  struct Known {
    PlanFn choose;
    std::map<std::pair<int64_t, int64_t>, Estimate> byLimits;
  };

  PlanFn getChooser(Operation *op) const;
  Estimate plan(Operation *op, PlanLimits limits);
  Estimate plan(const Chain &chain, ArrayRef<int64_t> rows,
                const Chain::Order &order, int64_t stageScratch);

  const Target &target;
  bool mayScaleInFloats;
  std::map<Operation *, Known> known;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_PLANNER_H
