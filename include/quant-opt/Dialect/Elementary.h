//===- Elementary.h - exp, log, tanh and erf --------------------*- C++ -*-===//
//
// Math libraries differ in the last place. These functions are a fixed sequence
// of float32 steps instead, so they give the same bits on every CPU, in vectors
// and at compile time.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_ELEMENTARY_H
#define QUANT_OPT_DIALECT_ELEMENTARY_H

#include "mlir/IR/OwningOpRef.h"
#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// Whether `op` is one of these functions, on f32.
bool isElementaryFunction(Operation *op);

/// A detached copy of `map` in which those functions are spelled out.
OwningOpRef<MapOp> expandElementaryFunctions(MapOp map);

/// The exponential of a scalar. Results below 2^-124 are zero.
Value emitExp(ImplicitLocOpBuilder &b, Value x);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_ELEMENTARY_H
