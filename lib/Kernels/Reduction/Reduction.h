//===- Reduction.h - What the reductions share ------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_REDUCTION_REDUCTION_H
#define QUANT_OPT_LIB_KERNELS_REDUCTION_REDUCTION_H

#include "Kernels/Families.h"

namespace mlir::qexec {

/// A reduction over the middle axis of `[outer, count, inner]`.
struct ReducedSizes {
  qgraph::Polynomial outer = 1, count = 1, inner = 1;
};
struct ReducedShape {
  int64_t outer, count, inner;
};

/// Nothing if the axes of the mean or reduce `op` are not adjacent.
inline std::optional<ReducedSizes> getReducedSizes(Operation *op) {
  ReducedSizes sizes;
  llvm::SmallBitVector reduced = qgraph::getReducedAxes(op);
  for (auto [axis, size] :
       llvm::enumerate(qgraph::getSizes(op->getOperand(0)))) {
    if (size == 1)
      continue;
    if (reduced.test(axis) && sizes.inner != 1)
      return std::nullopt;
    qgraph::Polynomial &part = reduced.test(axis) ? sizes.count
                               : sizes.count == 1 ? sizes.outer
                                                  : sizes.inner;
    part = part * size;
  }
  if (sizes.count == 1)
    std::swap(sizes.outer, sizes.inner);
  return sizes;
}

inline bool takesAndGivesBytes(Operation *op) {
  return qgraph::isPerTensor8Bit(getElementTypeOrSelf(op->getOperand(0))) &&
         qgraph::isPerTensor8Bit(getElementTypeOrSelf(op->getResult(0)));
}

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_REDUCTION_REDUCTION_H
