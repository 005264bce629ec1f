//===- Taps.h - Windows as gathers ------------------------------*- C++ -*-===//
//
// The dialect's windows slide over two axes. Others are a table of the cells
// that they read, and a gather.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_IMPORT_TAPS_H
#define QUANT_OPT_LIB_IMPORT_TAPS_H

#include "NodeBuilder.h"
#include "quant-opt/Dialect/Geometry.h"

namespace mlir::qgraph {

/// The windows over some axes that follow the batch.
struct Taps {
  static constexpr int32_t outside = -1;

  /// After an error, there are no windows.
  static Taps slide(NodeBuilder &node, ArrayRef<WindowAxis> axes);
  /// Those of a transposed convolution, with so many `outputs` on each axis.
  static Taps scatter(NodeBuilder &node, ArrayRef<WindowAxis> axes,
                      ArrayRef<int64_t> outputs);

  int64_t countWindows() const { return llvm::product_of(outputs); }
  MutableArrayRef<int32_t> getWindow(int64_t window) {
    return MutableArrayRef(cells).slice(window * perWindow, perWindow);
  }
  /// `cells` as a matrix, with `spare` in place of `outside`.
  Value getTable(NodeBuilder &node, int32_t spare) const;

  /// `[batch, axes..., rest...]` to `[batch, windows, taps, rest...]`. Taps
  /// outside read `filler`, or zero if that is null.
  Value gather(NodeBuilder &node, Value tensor, Value filler) const;
  /// `[batch, windows, rest...]` to `[batch, outputs..., rest...]`.
  Value unfold(NodeBuilder &node, Value tensor) const;

  /// A convolution over these axes and two more is one over those two, with
  /// these taps as further channels and these windows as further images.
  /// `convolve` takes its NHWC image and its OHWI weights.
  Value convolve(NodeBuilder &node, Value image, Value weights, Value filler,
                 function_ref<Value(Value, Value)> convolve) const;

  Dims inputs, outputs;
  int64_t perWindow = 1;
  /// For each window and tap, the flat position that it reads.
  std::vector<int32_t> cells{0};
};

/// For each float, the sum of the squares from `before` places before it to
/// `after` places after it along an axis.
Formula sumNearbySquares(NodeBuilder &node, Value tensor, int64_t axis,
                         int64_t before, int64_t after);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_IMPORT_TAPS_H
