//===- FakeQuantLevels.cpp - Where fake quantization rounds to ------------===//

#include "FakeQuantLevels.h"

using namespace mlir;
using namespace mlir::qgraph;

NudgedRange qgraph::nudge(ImplicitLocOpBuilder &b, const Formula &least,
                          const Formula &greatest, int bits, bool isNarrow) {
  double first = isNarrow ? 1 : 0;
  double last = std::ldexp(1, bits) - 1;
  Formula step = ((greatest - least) / (last - first)).evaluate(b);
  Formula zeroPoint =
      roundAway(clamp(first - least / step, first, last)).evaluate(b);
  return {{step, zeroPoint, first, last},
          ((last - first) / (greatest - least)).evaluate(b),
          ((first - zeroPoint) * step).evaluate(b),
          ((last - zeroPoint) * step).evaluate(b),
          (equal(least, 0.0) & equal(greatest, 0.0)).evaluate(b)};
}

SymmetricFit qgraph::fitSymmetric(ImplicitLocOpBuilder &b, FakeQuantScaledOp op,
                                  const Formula &low, const Formula &high) {
  double count = std::ldexp(1, op.getNumBits() - (op.getSignedInput() ? 1 : 0));
  double first =
      op.getSignedInput() ? -count + (op.getNarrowRange() ? 1 : 0) : 0;
  double last = count - 1;
  Formula fromLow = getScaleToReach(first, low);
  Formula fromHigh = getScaleToReach(last, high);
  Formula lowDecides = fromLow < fromHigh;
  Formula factor = select(lowDecides, fromLow, fromHigh).evaluate(b);
  Formula step = select(lowDecides, low / first, high / last).evaluate(b);
  return {{step, 0.0, first, last}, factor, lowDecides};
}
