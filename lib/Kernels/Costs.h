//===- Costs.h - What the cost models share ---------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_COSTS_H
#define QUANT_OPT_LIB_KERNELS_COSTS_H

#include <cstdint>
#include <limits>

namespace mlir::qexec {

// Sizes that fit the caches of x86 and Arm cores of the last ten years.
constexpr int64_t l1Bytes = int64_t{32} * 1024;
constexpr int64_t l2Bytes = int64_t{512} * 1024;

constexpr int64_t noLimit = std::numeric_limits<int64_t>::max();

struct PlanLimits {
  /// Zero asks for the least that is worth having.
  int64_t maxScratch = noLimit;
  /// For a stage of a chain, the rows in a turn; else zero.
  int64_t stageRows = 0;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_COSTS_H
