//===- Codes.h - Integers with a scale and a zero point ---------*- C++ -*-===//
//
// Between nodes a quantized tensor is its plain integers, since each node gives
// its own parameters. Where they can go into an 8-bit quantized type, a node
// becomes core ops; otherwise ops that take them as operands.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_CODES_H
#define QUANT_OPT_LIB_IMPORT_ONNX_CODES_H

#include "Node.h"

namespace mlir::qgraph::onnx {

/// What the integers of a tensor mean.
struct Parameters {
  /// The scale at `input` and the zero point after it, which if absent is a
  /// zero of `storage`.
  static Parameters read(Node &node, size_t input, Type storage);

  /// The quantized type, or null if none can hold the parameters. More than one
  /// scale need an `axis`.
  Type getType(std::optional<int64_t> axis = std::nullopt) const;
  Type getStorage() const { return getElementTypeOrSelf(zeroPoint); }

  Value scale, zeroPoint;
};

/// The input, or else a scalar zero. Its element type must be `storage`.
Value readZeroPoint(Node &node, size_t input, Type storage);

Value quantize(Node &node, Value real, const Parameters &parameters,
               int64_t axis = 1, int64_t blockSize = 0);
Value dequantize(Node &node, Value codes, const Parameters &parameters,
                 int64_t axis = 1, int64_t blockSize = 0);
/// The codes, their scale and their zero point.
Values quantizeDynamically(Node &node, Value real);

/// The `rescale` clause of an op with that `result`; null for floats.
RescaleAttr getRescale(Node &node, Type result);
/// What the integer ops of ONNX Runtime do with their `sums`. `bias` may be
/// null.
Value requantize(Node &node, Value sums, Value bias, const Formula &scale,
                 const Parameters &result);

/// The real product of two matrices of codes. `bias` may be null.
Value multiplyToFloats(Node &node, Value lhs, const Parameters &left, Value rhs,
                       const Parameters &right, Value bias);

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_CODES_H
