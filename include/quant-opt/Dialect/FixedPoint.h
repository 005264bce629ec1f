//===- FixedPoint.h - Compile-time fixed point ------------------*- C++ -*-===//

#ifndef QUANT_OPT_DIALECT_FIXEDPOINT_H
#define QUANT_OPT_DIALECT_FIXEDPOINT_H

#include <array>
#include <cstdint>

namespace mlir::qgraph {

/// The real number `mantissa * 2^(exponent - 31)`, with the exponent in
/// [-31, 31] and the mantissa not negative.
struct Multiplier {
  int32_t mantissa = 0;
  int32_t exponent = 0;
  bool operator==(const Multiplier &) const = default;
};

/// The nearest multiplier. A ratio below 2^-32 gives zero, and so does one of
/// 2^31 or more, whose left shift would push every bit out of an int32.
Multiplier splitRatio(double ratio);

/// `multiplier / count`, truncated, as the mean takes it.
Multiplier divideMultiplier(Multiplier multiplier, int64_t count);

/// `value * multiplier` by the two roundings, as compiled code gives it.
int32_t applyMultiplier(int32_t value, Multiplier multiplier);

/// `exp(a)` with 31 fraction bits, for `a <= 0` with 26 or 27.
int32_t expOfNegative(int64_t a, int fractionBits);

/// What takes a difference of stored values, each `step` apart, to the 26
/// fraction bits in which softmax works.
Multiplier getSoftmaxMultiplier(double step);

/// Farther differences would not fit five integer bits; they count as zero.
int64_t getSoftmaxReach(Multiplier multiplier);

/// Entry `d` is `exp(-d * step)` with 31 fraction bits, as the fixed-point
/// softmax approximates it.
std::array<int32_t, 256> getSoftmaxExponentials(double step);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_FIXEDPOINT_H
