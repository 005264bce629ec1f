//===- FakeQuantLevels.h - Where fake quantization rounds to ----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_FAKEQUANTLEVELS_H
#define QUANT_OPT_LIB_TRANSFORMS_FAKEQUANTLEVELS_H

#include "Expansion.h"

namespace mlir::qgraph {

/// The reals `(code - zeroPoint) * step`, for the codes from `first` to `last`.
struct Levels {
  Formula step, zeroPoint;
  double first, last;
};

/// A range that has slid until zero is one of its levels.
struct NudgedRange {
  Levels levels;
  Formula inverseStep, low, high;
  /// A range that training has not set yet: min and max are both 0.
  Formula isUnset;
};

NudgedRange nudge(ImplicitLocOpBuilder &b, const Formula &least,
                  const Formula &greatest, int bits, bool isNarrow);

template <typename OpT>
NudgedRange nudge(ImplicitLocOpBuilder &b, OpT op) {
  return nudge(b, op.getMin(), op.getMax(), static_cast<int>(op.getNumBits()),
               op.getNarrowRange());
}

/// The finest levels around a zero point of 0 that cover a range.
struct SymmetricFit {
  Levels levels;
  /// One over the step, and whether the range's low end fixed it.
  Formula factor, lowDecides;
};

SymmetricFit fitSymmetric(ImplicitLocOpBuilder &b, FakeQuantScaledOp op,
                          const Formula &low, const Formula &high);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_FAKEQUANTLEVELS_H
