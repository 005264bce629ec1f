//===- Rows.h - Which parts of its operands an op reads ---------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_QEXEC_ROWS_H
#define QUANT_OPT_LIB_QEXEC_ROWS_H

#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qexec {

/// Rows are counted in 16 bits.
constexpr int64_t maxChainRows = 65535;

/// Whether `op` gives an NHWC image, each row of which needs only a few rows of
/// the same image in its operands.
bool isRowwise(Operation *op);

/// Those rows, for an operand of such an op. Nothing for one that is read
/// whole, as weights are.
std::optional<qgraph::WindowAxis> getRowWindow(OpOperand &operand);

/// Whether the op reads each element of `operand` only for the result that
/// would take its bytes.
bool readsInStep(OpOperand &operand);

/// Whether `ops` give floats, each row of which, along the last axis, needs
/// only the same row of their operands. A `block_matmul` goes with one
/// pointwise op.
bool shareRows(ArrayRef<Operation *> ops);
/// For an operand of those: whether it has all their rows, or else one for all.
bool variesByRow(Value tensor);
int64_t countColumns(Value tensor);

/// The dimensions of a tensor as it broadcasts to an image.
struct ImageShape {
  explicit ImageShape(Value tensor);

  int64_t batch, height, rowBytes;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_QEXEC_ROWS_H
