//===- Elements.h - Bodies of map, compare and reduce -----------*- C++ -*-===//
//
// Like the rounding recipes, these take scalars or vectors alike.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_ELEMENTS_H
#define QUANT_OPT_DIALECT_ELEMENTS_H

#include "quant-opt/Dialect/Formula.h"

namespace mlir::qgraph {

/// The signless type in which a tensor's elements lie in memory.
Type getMemoryType(Value tensor);

/// Whether `op` is a requantize, or a two-step add, sub or mul, of 8-bit
/// tensors. These have few enough cases for kernels and tables of their own.
bool isByteArithmetic(Operation *op);

/// Whether `op` is pointwise, computes something, and treats all channels
/// alike.
bool canComputeElement(Operation *op);

/// The result of such an op, from its operands as they lie in memory. Scalars
/// may stand beside vectors, and what depends on them alone stays scalar.
Value computeElement(ImplicitLocOpBuilder &b, Operation *op, ValueRange stored);

/// Likewise for a formula of `operands`, which are f32, i32 or i64.
Value computeFormula(ImplicitLocOpBuilder &b, ValueRange operands,
                     function_ref<Formula(ArrayRef<Formula>)> formula);

/// The value that a reduce starts from.
TypedAttr getNeutralElement(ReduceOp op);
Value combineForReduce(ImplicitLocOpBuilder &b, ReduceOp op, Value total,
                       Value element);
/// The same for any op that has a `kind`.
TypedAttr getNeutralElement(Reduction kind, Type element);
Value combine(ImplicitLocOpBuilder &b, Reduction kind, Value total,
              Value element);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_ELEMENTS_H
