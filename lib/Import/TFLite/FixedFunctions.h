//===- FixedFunctions.h - The reference's fixed-point functions -*- C++ -*-===//
//
// Qn means an i32 with n fraction bits.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_FIXEDFUNCTIONS_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_FIXEDFUNCTIONS_H

#include "Node.h"

namespace mlir::qgraph::tflite {

/// The real number `mantissa * 2^(exponent - 31)`.
struct RunTimeMultiplier {
  Formula mantissa, exponent;
};

/// `1 / sqrt(n)`, for an i32 that is not negative. 0 counts as 1.
RunTimeMultiplier invertRoot(const Formula &n);

/// The logarithm in Q26 of `x >= 1` in Q19.
Formula logOfSum(const Formula &x);

/// `1 / (1 + x)` in Q29, for `x` in [0, 1) in Q31.
Formula invertOnePlus(const Formula &x);

/// The exponent of a scale that is a power of two, or nearly.
std::optional<int> findPowerOfTwo(float scale);

/// The 513 knots of `function` over the reals that int16 spans. `T` is the
/// precision in which they are computed.
template <typename T>
SmallVector<int32_t> sampleFunction(T inputScale, int32_t inputZeroPoint,
                                    T outputScale, function_ref<T(T)> function);

/// The line through `knots`, which lie `2^bits` apart, at `position >= 0`. It
/// is given as the knot before, and the rest with `bits` fraction bits.
std::pair<Formula, Formula> followKnots(Node &node, ArrayRef<int32_t> knots,
                                        const Formula &position, int bits);

/// What `sampleFunction` gave, at the int16 `x`.
Formula interpolateSamples(Node &node, ArrayRef<int32_t> knots,
                           const Formula &x);

/// `sigmoid(i / 24)` in Q16, for `i` below 256, as the reference has it.
SmallVector<int32_t> getSigmoidKnots();

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_FIXEDFUNCTIONS_H
