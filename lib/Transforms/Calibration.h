//===- Calibration.h - What --insert-fake-quant leaves to do ----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_CALIBRATION_H
#define QUANT_OPT_LIB_TRANSFORMS_CALIBRATION_H

#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// Marks fake quantization whose range is still to be found.
constexpr StringLiteral uncalibratedAttrName = "qgraph.uncalibrated";

/// Whether `op` is a convolution or a matmul: its operands start with an input
/// and weights, and it may have a bias.
inline bool isWeighted(Operation *op) {
  return isa<TransposeConv2DOp, WeightedSumOpInterface>(op);
}

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_CALIBRATION_H
