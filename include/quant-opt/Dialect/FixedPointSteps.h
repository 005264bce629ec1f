//===- FixedPointSteps.h - Fixed-point arithmetic as IR ---------*- C++ -*-===//
//
// Every function takes scalars or vectors alike, so that maps, loops and
// kernels round the same way. None can give poison.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_FIXEDPOINTSTEPS_H
#define QUANT_OPT_DIALECT_FIXEDPOINTSTEPS_H

#include "quant-opt/Dialect/FixedPoint.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::qgraph {

/// `like`'s type with another element type.
Type withElement(Value like, Type element);

Value splatLike(ImplicitLocOpBuilder &b, Value like, TypedAttr value);
Value intLike(ImplicitLocOpBuilder &b, Value like, int64_t value);
Value floatLike(ImplicitLocOpBuilder &b, Value like, double value);

Value isNegative(ImplicitLocOpBuilder &b, Value value);

/// `(lhs * rhs + 2^30) >> 31`, with a 64-bit product.
Value multiplyHigh(ImplicitLocOpBuilder &b, Value lhs, Value rhs);

/// `value / 2^amount`, ties away from zero, for amounts from 0 to 62.
Value shiftRightRounding(ImplicitLocOpBuilder &b, Value value, Value amount);

/// The two-step product of an i32 and a multiplier. The left shift wraps.
Value scale(ImplicitLocOpBuilder &b, Value value, Value mantissa,
            Value exponent);
Value scale(ImplicitLocOpBuilder &b, Value value, Multiplier multiplier);

/// `value * 2^amount`, saturating to i32.
Value shiftLeftSaturating(ImplicitLocOpBuilder &b, Value value, int amount);

/// `1 / half` with 29 fraction bits, for `half` in [1/2, 1) with 31.
Value invertHalf(ImplicitLocOpBuilder &b, Value half);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_FIXEDPOINTSTEPS_H
