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

/// The 513 samples of `function` over the reals that int16 spans. `T` is the
/// precision in which they are computed.
template <typename T>
SmallVector<int32_t> sampleFunction(T inputScale, int32_t inputZeroPoint,
                                    T outputScale, function_ref<T(T)> function);

/// The line through `samples`, which lie `2^bits` apart, at `position >= 0`. It
/// is given as the sample before, and the rest with `bits` fraction bits.
std::pair<Formula, Formula> followSamples(Node &node, ArrayRef<int32_t> samples,
                                          const Formula &position, int bits);

/// What `sampleFunction` gave, at the int16 `x`.
Formula interpolateSamples(Node &node, ArrayRef<int32_t> samples,
                           const Formula &x);

/// The int16 logistic and tanh that follow a table, in Q15. `position` is the
/// real input times `3 * 2^12`.
Formula followLogistic(Node &node, const Formula &position);
Formula followTanh(Node &node, const Formula &position);

/// `x / 2^amount`, as `shiftRightRounding` gives it, for an `x` that is far
/// enough from the ends of an i32 to need no wider type.
Formula shiftSmallRight(const Formula &x, int amount);
Formula saturateToInt16(const Formula &x);

/// The logistic of an int16 in Q12, and the tanh of one with `fractionBits`,
/// as the LSTM computes them. Both are in Q15.
Formula computeLogistic(const Formula &x);
Formula computeTanh(const Formula &x, int fractionBits);

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_FIXEDFUNCTIONS_H
