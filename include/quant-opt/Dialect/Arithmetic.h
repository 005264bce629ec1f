//===- Arithmetic.h - The rounding recipes, as IR ---------------*- C++ -*-===//
//
// Every function takes scalars or vectors alike, so that loops and kernels
// round the same way. None can give poison or needs libm.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_ARITHMETIC_H
#define QUANT_OPT_DIALECT_ARITHMETIC_H

#include "quant-opt/Dialect/FixedPointSteps.h"
#include "quant-opt/Dialect/Requantization.h"

namespace mlir::qgraph {

/// Stored bytes as i32.
Value widen(ImplicitLocOpBuilder &b, Value stored, bool isSigned);

/// `stored - zeroPoint`, as i32.
Value centre(ImplicitLocOpBuilder &b, Value stored, const Quantization &type);

/// Integers limited to `range`, as a narrower `element`.
Value saturate(ImplicitLocOpBuilder &b, Value value, StoredRange range,
               Type element);
Value saturate(ImplicitLocOpBuilder &b, Value value, const Quantization &type);

/// The larger of two stored bytes.
Value maxStored(ImplicitLocOpBuilder &b, Value lhs, Value rhs, bool isSigned);

/// Stored bytes limited to `type.range`.
Value clampStored(ImplicitLocOpBuilder &b, Value stored,
                  const Quantization &type);

/// Applies a float op's `clamp` clause, which may be null. NaN stays NaN.
Value clampFloat(ImplicitLocOpBuilder &b, Value value, ArrayAttr clamp);

/// An i32 times the ratio in `Requantization::getWords`. With a method in
/// floats, a result far beyond any stored value is cut short.
Value scaleByWords(ImplicitLocOpBuilder &b, RescaleMethod method, Value value,
                   Value first, Value second);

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
               const Quantization &type, Rounding rounding);

/// Stored bytes to floats.
Value dequantize(ImplicitLocOpBuilder &b, Value stored, bool isSigned,
                 Value step, Value zeroPoint);

/// An element of `tensor` as it is multiplied: a float, or a centred i32.
Value toFactor(ImplicitLocOpBuilder &b, Value stored, Value tensor);

/// `sum + lhs * rhs`. Floats round twice, and integers wrap.
Value multiplyAdd(ImplicitLocOpBuilder &b, Value sum, Value lhs, Value rhs);

/// The type in which a convolution or a matmul sums.
Type getSumType(Operation *op);

/// What a matmul whose factors have one scale each stores for a `sum`.
Value finishSum(ImplicitLocOpBuilder &b, Operation *op, Value sum);

/// Scales a centred operand, given with its fraction bits, as `scale` would.
using ScaleAddendFn = function_ref<Value(Value, Multiplier)>;

/// What a requantize, or a two-step add, sub or mul, hands to its
/// requantization.
Value combineOperands(ImplicitLocOpBuilder &b, Operation *op, ValueRange stored,
                      ScaleAddendFn scaleAddend);

/// What such an op stores.
Value computeInIntegers(ImplicitLocOpBuilder &b, Operation *op,
                        ValueRange stored);

/// The input positions `[begin, end)` that an undilated window covers.
struct TapRange {
  Value begin, end;
};
TapRange getTapRange(ImplicitLocOpBuilder &b, const WindowAxis &axis,
                     Value output);

/// The number of taps in two ranges, as an index.
Value countTaps(ImplicitLocOpBuilder &b, TapRange rows, TapRange columns);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_ARITHMETIC_H
