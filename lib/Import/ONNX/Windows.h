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

/// An input, or a convolution's weights, with the channels last. A signal
/// becomes one row.
Value toImage(Node &node, Value tensor);

/// Such a result, in the layout of the node's first input.
Value fromImage(Node &node, Value image);

/// A node's window, over two axes or more.
struct Placement {
  /// `taps` has an entry for each axis of the node's own; a pool has none.
  /// `image` loses the cells that come before every window.
  static FailureOr<Placement> read(Node &node, Value &image, Dims taps);
  /// Likewise, but leaves `auto_pad` to the caller.
  static FailureOr<Placement> readAttributes(Node &node, Dims taps);

  /// Fills in `padding`, if it was left to `same`. The image's size must be
  /// known, unless the stride is 1.
  LogicalResult resolve(Node &node, Value image);
  /// Takes the first `count` axes out of the window. Their sizes must be known.
  SmallVector<WindowAxis> takeAxes(Node &node, Value image, size_t count);

  int64_t getReach(size_t axis) const {
    return (taps[axis] - 1) * dilations[axis] + 1;
  }

  /// `padding` has a pair for each axis.
  Dims taps, strides, dilations, padding;
  bool same = false;
};

/// An attribute with `perAxis` entries for each of the node's axes, from
/// `least` up.
Dims readSpatial(Node &node, StringRef name, int64_t perAxis, int64_t least);

/// An attribute that is left out if every entry is `usual`.
DenseI64ArrayAttr unlessAll(Node &node, ArrayRef<int64_t> values,
                            int64_t usual);

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_WINDOWS_H
