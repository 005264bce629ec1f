//===- Evaluate.h - Ops on constants ----------------------------*- C++ -*-===//
//
// The results have the bits that compiled code would give.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_EVALUATE_H
#define QUANT_OPT_DIALECT_EVALUATE_H

#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// The stored value of `real`, as `qgraph.quantize` gives it.
int32_t quantizeValue(float real, const Quantization &type, Rounding rounding);

/// `a * b / c`, in `precision`.
double getRatio(RatioPrecision precision, double a, double b, double c);

/// The stored values of an 8- or 16-bit constant.
SmallVector<int32_t> getStoredValues(DenseElementsAttr constant);

/// An 8-bit constant of the quantized `element`, less its zero points.
std::vector<int16_t> getCentredValues(DenseElementsAttr constant, Type element);

/// `constant` repeated to fill `dims`, to which it must broadcast.
DenseElementsAttr broadcastConstant(DenseElementsAttr constant,
                                    ArrayRef<int64_t> dims);

/// Whether `op` is a cast, a lookup, a map or a float elementwise op.
bool canEvaluate(Operation *op);

/// What `op` gives for dense `operands`, or null if it cannot be evaluated. The
/// operands' shapes need not be the op's, unless a type is per-axis.
DenseElementsAttr evaluate(Operation *op, ArrayRef<Attribute> operands);

/// The value of `tensor` if it is small and follows from constants through a
/// few ops that work by element or move elements; else null.
DenseElementsAttr evaluateIfConstant(Value tensor);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_EVALUATE_H
