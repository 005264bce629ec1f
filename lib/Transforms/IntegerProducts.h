//===- IntegerProducts.h - Zero points that arrive late ---------*- C++ -*-===//
//
// The kernels need their zero points at compile time. With sums over the taps
// inside the input,
//   sum((x - a) * (w - b)) = sum(x * w) - a * sum(w) - b * (sum(x) - a * taps)
// so those that arrive at run time appear only in corrections, where they may
// have any value.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_INTEGERPRODUCTS_H
#define QUANT_OPT_LIB_TRANSFORMS_INTEGERPRODUCTS_H

#include "Expansion.h"

namespace mlir::qgraph {

struct Factor {
  /// Quantized, with as much of the zero point as is known.
  Value codes;
  /// The rest of it, which broadcasts to the sums.
  std::optional<Formula> offset;
  /// The least shape of ones that can stand in for `codes`.
  Dims onesDims;
};

/// Builds the raw sums of two quantized tensors.
using MultiplyFn = function_ref<Value(Value, Value)>;

/// The i32 sums of products of the factors less their zero points.
Value sumProducts(ImplicitLocOpBuilder &b, const Factor &lhs, const Factor &rhs,
                  MultiplyFn multiply);

/// A matmul if `rhs` is a matrix, else a batch matmul.
Value buildRawMatMul(ImplicitLocOpBuilder &b, Value lhs, Value rhs);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_INTEGERPRODUCTS_H
