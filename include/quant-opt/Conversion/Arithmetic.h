//===- Arithmetic.h - The rounding recipes, as IR ---------------*- C++ -*-===//
//
// Every function takes scalars or vectors alike, so that loops and kernels
// round the same way. None can give poison or needs libm.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_CONVERSION_ARITHMETIC_H
#define QUANT_OPT_CONVERSION_ARITHMETIC_H

#include "quant-opt/Conversion/Requantization.h"

namespace mlir::qgraph {

/// `like`'s type with another element type.
Type withElement(Value like, Type element);

Value splatLike(ImplicitLocOpBuilder &b, Value like, TypedAttr value);
Value intLike(ImplicitLocOpBuilder &b, Value like, int64_t value);
Value floatLike(ImplicitLocOpBuilder &b, Value like, double value);

Value isNegative(ImplicitLocOpBuilder &b, Value value);

/// Stored bytes as i32.
Value widen(ImplicitLocOpBuilder &b, Value stored, bool isSigned);

/// `stored - zeroPoint`, as i32.
Value centre(ImplicitLocOpBuilder &b, Value stored, const Quantization &type);

/// Integers limited to `range`, as bytes or as another narrower `element`.
Value saturate(ImplicitLocOpBuilder &b, Value value, StoredRange range,
               Type element = {});

/// The larger of two stored bytes.
Value maxStored(ImplicitLocOpBuilder &b, Value lhs, Value rhs, bool isSigned);

/// Stored bytes limited to `type.range`.
Value clampStored(ImplicitLocOpBuilder &b, Value stored,
                  const Quantization &type);

/// Applies a float op's `clamp` clause, which may be null. NaN stays NaN.
Value clampFloat(ImplicitLocOpBuilder &b, Value value, ArrayAttr clamp);

/// `(lhs * rhs + 2^30) >> 31`, with a 64-bit product.
Value multiplyHigh(ImplicitLocOpBuilder &b, Value lhs, Value rhs);

/// `value / 2^amount`, ties away from zero, for amounts from 0 to 62.
Value shiftRightRounding(ImplicitLocOpBuilder &b, Value value, Value amount);

/// The two-step product of an i32 and a multiplier. The left shift wraps.
Value scale(ImplicitLocOpBuilder &b, Value value, Value mantissa,
            Value exponent);
Value scale(ImplicitLocOpBuilder &b, Value value, Multiplier multiplier);

/// The method `float`: an i32 times an f32 `ratio`, ties to even. A result far
/// beyond any stored value is cut short.
Value scaleInFloat(ImplicitLocOpBuilder &b, Value value, Value ratio);

/// An i32 as a stored byte, by a requantization that all channels share.
Value requantize(ImplicitLocOpBuilder &b, Value value,
                 const Requantization &last);

/// `saturate(scaled + zeroPoint)`.
Value storeScaled(ImplicitLocOpBuilder &b, Value scaled,
                  const Quantization &output);

/// `sum / count`, rounded as `op` asks. `divide` takes two integers that are
/// not negative and truncates.
Value divideForAverage(ImplicitLocOpBuilder &b, AveragePoolOp op, Value sum,
                       Value count, function_ref<Value(Value, Value)> divide);

/// The stored average of a pool that has a `rescale` clause, from the sum of
/// `count` stored values.
Value rescaleAverage(ImplicitLocOpBuilder &b, AveragePoolOp op, Value sum,
                     Value count);

/// Floats to stored bytes. `step` and the i32 `zeroPoint` have `real`'s shape.
Value quantize(ImplicitLocOpBuilder &b, Value real, Value step, Value zeroPoint,
               StoredRange range, Rounding rounding);

/// Stored bytes to floats.
Value dequantize(ImplicitLocOpBuilder &b, Value stored, bool isSigned,
                 Value step, Value zeroPoint);

/// An element of `tensor` as it is multiplied: a float, or a centred i32.
Value toFactor(ImplicitLocOpBuilder &b, Value stored, Value tensor);

/// `sum + lhs * rhs`. Floats round twice, and integers wrap.
Value multiplyAdd(ImplicitLocOpBuilder &b, Value sum, Value lhs, Value rhs);

/// What a matmul whose factors have one scale each stores for a `sum`.
Value finishSum(ImplicitLocOpBuilder &b, Operation *op, Value sum);

/// Scales a centred operand, given with its fraction bits, as `scale` would.
using ScaleAddendFn = function_ref<Value(Value, Multiplier)>;

/// What a requantize, or a two-step add, sub or mul, hands to its
/// requantization.
Value combineOperands(ImplicitLocOpBuilder &b, Operation *op, ValueRange stored,
                      ScaleAddendFn scaleAddend);

/// The input positions `[begin, end)` that an undilated window covers.
struct TapRange {
  Value begin, end;
};
TapRange getTapRange(ImplicitLocOpBuilder &b, const WindowAxis &axis,
                     Value output);

/// The number of taps in two ranges, as an index.
Value countTaps(ImplicitLocOpBuilder &b, TapRange rows, TapRange columns);

} // namespace mlir::qgraph

#endif // QUANT_OPT_CONVERSION_ARITHMETIC_H
