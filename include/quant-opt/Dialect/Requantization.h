//===- Requantization.h - From sums to stored values ------------*- C++ -*-===//

#ifndef QUANT_OPT_DIALECT_REQUANTIZATION_H
#define QUANT_OPT_DIALECT_REQUANTIZATION_H

#include "quant-opt/Dialect/FixedPoint.h"
#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// The last step of a quantized op: `clamp(scale(v, multiplier) + zeroPoint)`.
struct Requantization {
  /// One for all channels, or one for each.
  SmallVector<Multiplier> multipliers{Multiplier()};
  /// The result's type, with the op's clamp in its range.
  Quantization output;
  RescaleMethod method = RescaleMethod::TwoStep;
  /// With the other methods, these take the multipliers' place.
  SmallVector<double> ratios;

  /// A channel's multiplier or ratio, as `scaleByWords` takes it.
  std::array<int32_t, 2> getWords(int64_t channel) const;
  double getRatio(int64_t channel) const {
    return ratios[ratios.size() == 1 ? 0 : channel];
  }
  Multiplier getMultiplier(int64_t channel) const {
    return multipliers[multipliers.size() == 1 ? 0 : channel];
  }
};

/// Add and sub work with this many fraction bits.
int getAddFractionBits(Operation *op);

/// `op` is quantized, has a `rescale` clause and has static shapes.
Requantization getRequantization(Operation *op);

/// The quantization of `op`'s result, with its clamp in the range.
Quantization getResultQuantization(Operation *op);

/// What brings each operand of an add or sub to their common scale.
std::array<Multiplier, 2> getAddendMultipliers(Operation *op);

/// The number of inputs behind each result; 1 if there are none.
int64_t getMeanCount(MeanOp op);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_REQUANTIZATION_H
