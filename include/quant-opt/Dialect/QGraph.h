//===- QGraph.h - The qgraph dialect and its ops ----------------*- C++ -*-===//

#ifndef QUANT_OPT_DIALECT_QGRAPH_H
#define QUANT_OPT_DIALECT_QGRAPH_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "quant-opt/Dialect/ElementTypes.h"
#include "quant-opt/Dialect/ShapeRules.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::qgraph {

/// Marks an op whose result holds its first operand's bytes.
template <typename ConcreteType>
struct IsView : OpTrait::TraitBase<ConcreteType, IsView> {};

/// Whether a dense i64 array has `count` elements, from `least` to 2^31 - 1.
bool holdsInt32s(Attribute array, int64_t count, int64_t least);

} // namespace mlir::qgraph

#include "quant-opt/Dialect/QGraphDialect.h.inc"
#include "quant-opt/Dialect/QGraphEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "quant-opt/Dialect/QGraphAttributes.h.inc"

#include "quant-opt/Dialect/QGraphInterfaces.h.inc"

#define GET_OP_CLASSES
#include "quant-opt/Dialect/QGraphOps.h.inc"

namespace mlir::qgraph {

/// A constant `tensor<Nxi64>`, as shapes and axes are given.
Value createIndexVector(OpBuilder &b, Location loc, ArrayRef<int64_t> values);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_QGRAPH_H
