//===- QGraph.h - The qgraph dialect and its ops ----------------*- C++ -*-===//

#ifndef QUANT_OPT_DIALECT_QGRAPH_H
#define QUANT_OPT_DIALECT_QGRAPH_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "quant-opt/Dialect/ElementTypes.h"
#include "quant-opt/Dialect/ShapeRules.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::qgraph {

/// Marks an op whose result holds its first operand's bytes.
template <typename ConcreteType>
struct IsView : OpTrait::TraitBase<ConcreteType, IsView> {};

/// Marks an op that works element by element, with NumPy broadcasting.
template <typename ConcreteType>
struct IsPointwise : OpTrait::TraitBase<ConcreteType, IsPointwise> {};

/// Marks an op that a graph pass must replace before lowering.
template <typename ConcreteType>
struct IsFrontEndOp : OpTrait::TraitBase<ConcreteType, IsFrontEndOp> {};

/// Marks an op on a tensor array.
template <typename ConcreteType>
struct IsArrayOp : OpTrait::TraitBase<ConcreteType, IsArrayOp> {};

/// Marks an op that has a shape rule and can never be compiled.
template <typename ConcreteType>
struct IsInputOp : OpTrait::TraitBase<ConcreteType, IsInputOp> {};

/// Whether a dense i64 array has `count` elements, from `least` to 2^31 - 1.
bool holdsInt32s(Attribute array, int64_t count, int64_t least);

} // namespace mlir::qgraph

#include "quant-opt/Dialect/QGraphDialect.h.inc"
#include "quant-opt/Dialect/QGraphEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "quant-opt/Dialect/QGraphAttributes.h.inc"

#define GET_TYPEDEF_CLASSES
#include "quant-opt/Dialect/QGraphTypes.h.inc"

#include "quant-opt/Dialect/QGraphInterfaces.h.inc"

#define GET_OP_CLASSES
#include "quant-opt/Dialect/QGraphOps.h.inc"

namespace mlir::qgraph {

/// A constant `tensor<Nxi64>`, as shapes and axes are given.
Value createIndexVector(OpBuilder &b, Location loc, ArrayRef<int64_t> values);

/// A constant `tensor<i64>`.
Value createIndex(OpBuilder &b, Location loc, int64_t value);

/// A constant of `type` in which every element is zero.
Value createZeros(OpBuilder &b, Location loc, RankedTensorType type);

/// A constant `tensor<f32>`.
Value createFloat(OpBuilder &b, Location loc, float value);

/// Whether a transpose of `dims` leaves the elements in their order.
bool movesOnlyUnitAxes(ArrayRef<int64_t> dims, ArrayRef<int64_t> permutation);

/// The operands whose values must be known to generate code for `op`: shapes,
/// axes, bounds, and the slots of tensor arrays.
SmallVector<Value> getCompileTimeOperands(Operation *op);

/// Whether `tensor` holds integers, or floats few enough to scale a shape.
bool couldDecideShape(Value tensor);

/// A valid, constant axis operand, counted from the front.
int64_t getConstantAxis(Value axis, int64_t rank);

/// A bit for each input axis of a mean or a reduce, whose axes are constant.
llvm::SmallBitVector getReducedAxes(Operation *op);

/// Of a convolution or a matmul with static shapes; else 0.
int64_t countMultiplyAdds(Operation *op);

/// What an `element_shape` operand says; nothing unless it is constant.
Shape readElementShape(Value operand);

/// Checks that the compile-time operands are constants.
LogicalResult verifyCompileTimeOperands(Operation *op);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_QGRAPH_H
