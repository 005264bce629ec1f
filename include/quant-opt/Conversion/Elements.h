//===- Elements.h - Bodies of map, compare and reduce -----------*- C++ -*-===//
//
// Like the rounding recipes, these take scalars or vectors alike.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_CONVERSION_ELEMENTS_H
#define QUANT_OPT_CONVERSION_ELEMENTS_H

#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// The signless type in which a tensor's elements lie in memory.
Type getMemoryType(Value tensor);

/// Whether `computeElement` takes `op`: a map, a compare, a per-tensor quantize
/// or dequantize, or elementwise arithmetic in float32 or on 16 bits.
bool isComputedByElement(Operation *op);

/// The result of such an op, from its operands as they lie in memory. Scalars
/// may stand beside vectors, and what depends on them alone stays scalar.
Value computeElement(ImplicitLocOpBuilder &b, Operation *op, ValueRange stored);

/// The value that a reduce starts from.
TypedAttr getNeutralElement(ReduceOp op);
Value combineForReduce(ImplicitLocOpBuilder &b, ReduceOp op, Value total,
                       Value element);

} // namespace mlir::qgraph

#endif // QUANT_OPT_CONVERSION_ELEMENTS_H
