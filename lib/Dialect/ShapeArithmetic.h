//===- ShapeArithmetic.h - Sizes that follow from constants -----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_DIALECT_SHAPEARITHMETIC_H
#define QUANT_OPT_LIB_DIALECT_SHAPEARITHMETIC_H

#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// Whether the results of `op` are known at compile time if its operands are.
bool followsFromConstants(Operation *op);

/// A constant that can replace `tensor`, if that holds indices and follows from
/// constants; else null. The floats and quantized values on the way stay as
/// they are, since to a folder they look just like weights.
Value foldIndices(OpBuilder &b, Value tensor);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_SHAPEARITHMETIC_H
