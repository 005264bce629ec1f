//===- Windows.h - What convolutions and pools share ------------*- C++ -*-===//
//
// ONNX's images are NCHW or NCW, and the dialect's NHWC. Each op stands between
// two transposes, which `--sink-transposes` cancels.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_WINDOWS_H
#define QUANT_OPT_LIB_IMPORT_ONNX_WINDOWS_H

#include "Node.h"

namespace mlir::qgraph::onnx {

/// Moves axis 1 to the end, and back.
Value toChannelsLast(Node &node, Value tensor);
Value toChannelsFirst(Node &node, Value tensor);

/// An input, or a convolution's weights, as NHWC. A signal becomes one row.
Value toImage(Node &node, Value tensor);

/// An NHWC result, in the layout of the node's first input.
Value fromImage(Node &node, Value image);

/// A node's window, over two axes.
struct Placement {
  /// `taps` has an entry for each axis of the node's own, which are one or two;
  /// a pool has none. `image` loses the cells that come before every window.
  static FailureOr<Placement> read(Node &node, Value &image, Dims taps);

  /// Fills in `padding`, if it was left to `same`. The image's size must be
  /// known, unless the stride is 1.
  LogicalResult resolve(Node &node, Value image);

  Dims taps, strides, dilations, padding;
  bool same = false;
};

/// An attribute that is left out if every entry is `usual`.
DenseI64ArrayAttr unlessAll(Node &node, ArrayRef<int64_t> values,
                            int64_t usual);

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_WINDOWS_H
