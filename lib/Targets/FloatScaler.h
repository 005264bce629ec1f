//===- FloatScaler.h - Two-step rounding, proved in floats ------*- C++ -*-===//
//
// Both the multiplier and its stand-in never fall as the sum rises. So they
// agree on a whole range if they do at its ends, and on both sides of each sum
// at which the multiplier's byte changes: some 512 sums. One float has too few
// bits to place all those steps, but one of the many pairs with the same
// product does.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_TARGETS_FLOATSCALER_H
#define QUANT_OPT_LIB_TARGETS_FLOATSCALER_H

#include "Scaler.h"

namespace mlir::qexec {

/// Stands in for one channel's multiplier, with two fused multiply-adds:
///   round((float(sum) * first + nudge) * second).
/// The nudge makes up for the first of the two roundings. It takes the sign of
/// the sum if results can be negative.
struct FloatScale {
  /// One that stores the byte that `multiplier` does for every sum in `range`.
  static std::optional<FloatScale> find(qgraph::Multiplier multiplier,
                                        const qgraph::Quantization &output,
                                        SumRange range);

  /// The stored value that `FloatScaler` gives.
  int32_t evaluate(int32_t sum, const qgraph::Quantization &output) const;

  float first, nudge, second;
};

/// Takes four instructions, or five with the sign, where `EvenOddScaler` takes
/// seven or eleven.
class FloatScaler : public Scaler {
public:
  using Scaler::Scaler;

  bool prove(ArrayRef<SumRange> ranges) override;
  bool addsZeroPoint() const override { return true; }
  int64_t getNumOperands() const override { return 3; }
  SmallVector<int32_t>
  getOperandWords(ArrayRef<int64_t> channels) const override;
  Value apply(KernelBuilder &b, Value values,
              ValueRange operands) const override;

private:
  SmallVector<FloatScale> scales;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_TARGETS_FLOATSCALER_H
