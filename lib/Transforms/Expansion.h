//===- Expansion.h - What the expanding passes share ------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_EXPANSION_H
#define QUANT_OPT_LIB_TRANSFORMS_EXPANSION_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/FoldUtils.h"
#include "quant-opt/Dialect/Formula.h"

namespace mlir::qgraph {

using Values = SmallVector<Value, 3>;

/// Builds an op that is valid by construction, with its shape inferred.
template <typename OpT, typename... Args>
Value build(ImplicitLocOpBuilder &b, Type element, Args &&...args) {
  auto op = OpT::create(b, UnrankedTensorType::get(element),
                        std::forward<Args>(args)...);
  // A result past the size limits has been reported, and fails verification.
  (void)refineResultTypes(op);
  return op;
}

/// What the op just built for `result` folds to, which may be `result`.
Value foldNewOp(OpBuilder &b, Value result);

/// Like `build`, but gives what the op folds to, if anything.
template <typename OpT, typename... Args>
Value buildFolded(ImplicitLocOpBuilder &b, Type element, Args &&...args) {
  return foldNewOp(b, build<OpT>(b, element, std::forward<Args>(args)...));
}

/// Whether all operands and results of `op` have static shapes.
bool hasStaticShapes(Operation *op);

ArrayRef<int64_t> getDims(Value tensor);

Value transpose(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<int64_t> order);

/// The same bytes as elements of another type.
Value reinterpret(ImplicitLocOpBuilder &b, Value tensor, Type element);

/// A quantized tensor as its plain stored integers.
Value asStored(ImplicitLocOpBuilder &b, Value tensor);

/// Plain bytes as quantized values with scale 1, which the core ops take.
Value asQuantized(ImplicitLocOpBuilder &b, Value codes, int32_t zeroPoint);
Value reshape(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<int64_t> dims);

/// A range bound, shaped to broadcast along `axis` of `tensor` if there is one.
Value alongAxis(ImplicitLocOpBuilder &b, Value bound, Value tensor,
                std::optional<int64_t> axis);

/// Reduces every axis but `kept`.
Value reduceAllBut(ImplicitLocOpBuilder &b, Reduction kind, Value tensor,
                   std::optional<int64_t> kept = std::nullopt);

/// The factor that takes `bound` to `code`; the greatest float if their signs
/// differ.
Formula getScaleToReach(double code, const Formula &bound);

/// Makes the run fail unless `valid` holds everywhere.
void requireRange(ImplicitLocOpBuilder &b, const Formula &valid);

/// Replaces each op whose shapes are known well enough, and for which `expand`
/// gives results.
void expandOps(
    func::FuncOp function,
    function_ref<Values(ImplicitLocOpBuilder &, Operation *)> expand);

/// The results of a range op with static shapes, in core ops; empty for any
/// other op.
Values expandRangeOp(ImplicitLocOpBuilder &b, Operation *op);

/// Likewise for an op whose scales or zero points are operands.
Values expandLinearOp(ImplicitLocOpBuilder &b, Operation *op);

/// A float matmul whose weights are dequantized from a constant, as a
/// `qgraph.block_matmul`; else null.
Value multiplyPacked(ImplicitLocOpBuilder &b, MatMulOp op);

/// Refines `op`, and folds it if its result could decide a shape.
LogicalResult refineAndFold(InferShapedTypeOpInterface op,
                            OperationFolder &folder);

/// Gives a function of one block the result types that it returns.
void updateSignature(func::FuncOp function);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_EXPANSION_H
