//===- OpSupport.h - Checks and rewrites that op families share -*- C++ -*-===//

#ifndef QUANT_OPT_LIB_DIALECT_OPSUPPORT_H
#define QUANT_OPT_LIB_DIALECT_OPSUPPORT_H

#include "mlir/IR/PatternMatch.h"
#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// Checks that `inputs` and the op's result are all quantized or all float.
LogicalResult verifySameDomain(Operation *op, ValueRange inputs);

/// Checks that `clamp`, unless null, is a range that the result can hold.
LogicalResult verifyClamp(Operation *op, ArrayAttr clamp);

/// The two checks above, and that just the quantized form says how it rounds.
LogicalResult verifyArithmetic(Operation *op, ValueRange inputs,
                               ArrayAttr clamp, RescaleAttr rescale);

/// Checks that `tensor` broadcasts to `dims`, and adds nothing to them.
LogicalResult verifyBroadcastsTo(Value tensor, ArrayRef<int64_t> dims,
                                 StringRef role, EmitErrorFn emitError);

/// Checks that `value` holds the stored elements of a `type`.
LogicalResult verifyConstant(Operation *op, ElementsAttr value,
                             TensorType type);

/// Folders leave larger results to run time: a model should not grow.
constexpr int64_t maxFoldedElements = 1 << 16;

/// Whether all operands are constant and the result is small and static.
bool isFoldable(TensorType type, ArrayRef<Attribute> operands);

/// Folds a pointwise op on constants, unless the model would grow.
OpFoldResult foldPointwise(Operation *op, ArrayRef<Attribute> operands);

/// As `evaluate`, but for quantized arithmetic and comparisons too.
DenseElementsAttr evaluatePointwise(Operation *op,
                                    ArrayRef<Attribute> operands);

using KnownValues = DenseMap<Value, Attribute>;

/// What the folder of `op` gives for `known` operands, or null. It may change
/// `op`.
Attribute foldOn(Operation &op, const KnownValues &known);

/// The slices of `constant` at `indices` along `axis`, as a constant of `type`.
DenseElementsAttr takeSlices(DenseElementsAttr constant, int64_t axis,
                             ArrayRef<int64_t> indices, ShapedType type);

/// Folds a view op: to its operand if nothing changes, or to a constant.
OpFoldResult foldView(Operation *op, Attribute input);

/// `op` is a convolution, a pool, or the adaptor of one.
template <typename OpT>
WindowAttributes getWindowAttributes(OpT op) {
  ArrayRef<int64_t> defaults;
  WindowAttributes attributes{op.getStrides().value_or(defaults), defaults,
                              op.getPadding().value_or(defaults),
                              op.getSamePadding()};
  if constexpr (requires { op.getDilations(); })
    attributes.dilations = op.getDilations().value_or(defaults);
  return attributes;
}

/// same_padding -> padding [...], once the sizes that decide it are known.
template <typename OpT>
LogicalResult makePaddingExplicit(OpT op, PatternRewriter &rewriter,
                                  function_ref<Window()> getWindow) {
  if (!op.getSamePadding())
    return rewriter.notifyMatchFailure(op, "padding is explicit");
  if (!llvm::all_of(op->getOperandTypes(), [](Type type) {
        return cast<ShapedType>(type).hasStaticShape();
      }))
    return rewriter.notifyMatchFailure(op, "shapes are not static");
  Window window = getWindow();
  rewriter.modifyOpInPlace(op, [&] {
    op.setSamePadding(false);
    if (window.isPadded())
      op.setPaddingAttr(rewriter.getDenseI64ArrayAttr(
          {window.y.before, window.y.after, window.x.before, window.x.after}));
  });
  return success();
}

/// The `count` positive sizes in a vector; unknown ones unless it is constant.
FailureOr<Dims> readSizes(Value vector, int64_t count, StringRef role,
                          EmitErrorFn emitError);

/// NumPy's `begin:end:step` on an axis of `size`; an absent bound is open.
SliceAxis resolveRange(std::optional<int64_t> begin, std::optional<int64_t> end,
                       int64_t step, int64_t size);

// Shape rules that serve several ops, each defined with its core op.

FailureOr<Shape> inferBroadcast(ValueRange operands, EmitErrorFn emitError);
FailureOr<Shape> inferBatchMatMul(Value lhs, Value rhs, EmitErrorFn emitError);
FailureOr<Shape> inferConv2D(Value input, Value filter, Value bias,
                             const WindowAttributes &attributes,
                             EmitErrorFn emitError);
FailureOr<Shape> inferConcat(ValueRange inputs, Value axis,
                             EmitErrorFn emitError);
FailureOr<Shape> inferMatMul(Value input, int64_t depth, int64_t outputs,
                             EmitErrorFn emitError);
FailureOr<Shape> inferPool(Value input, ArrayRef<int64_t> window,
                           const WindowAttributes &attributes,
                           EmitErrorFn emitError);
FailureOr<Shape> inferReduction(Value input, Value axes, bool keepDims,
                                EmitErrorFn emitError);
FailureOr<Shape> inferReshape(Value input, Value shape, EmitErrorFn emitError);

/// The shape that `min` and `max` share: a scalar, or a vector along `axis`.
FailureOr<Shape> inferRangeShape(const Shape &input, Value min, Value max,
                                 std::optional<int64_t> axis,
                                 EmitErrorFn emitError);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_OPSUPPORT_H
