//===- Geometry.h - Windows and slices --------------------------*- C++ -*-===//
//
// Plain descriptions of where an op reads, shared by shape rules and lowerings.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_GEOMETRY_H
#define QUANT_OPT_DIALECT_GEOMETRY_H

#include <cstdint>

namespace mlir::qgraph {

/// A window sliding along one axis. Tap `j` of output `o` reads input position
/// `o * stride - before + j * dilation`.
struct WindowAxis {
  int64_t input = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;
  int64_t after = 0;

  int64_t reach() const { return (taps - 1) * dilation + 1; }
  int64_t padded() const { return before + input + after; }
  int64_t output() const { return (padded() - reach()) / stride + 1; }
  bool isPadded() const { return before != 0 || after != 0; }
  bool isCropped() const { return before < 0 || after < 0; }
};

struct Window {
  WindowAxis y, x;

  int64_t taps() const { return y.taps * x.taps; }
  bool isPadded() const { return y.isPadded() || x.isPadded(); }
  bool isCropped() const { return y.isCropped() || x.isCropped(); }
};

/// The order of output channel, height, width and input channel in weights.
enum class WeightLayout : uint8_t { OHWI, HWIO };

/// A grouped convolution of NHWC images.
struct ConvShape {
  int64_t batch = 1;
  Window window;
  int64_t groups = 1;
  int64_t groupInputs = 1;
  int64_t groupOutputs = 1;
  WeightLayout layout = WeightLayout::OHWI;

  int64_t inputChannels() const { return groups * groupInputs; }
  int64_t outputChannels() const { return groups * groupOutputs; }

  /// Where the weights hold an output channel's factor for one input.
  int64_t weightIndex(int64_t output, int64_t tap, int64_t groupInput) const {
    if (layout == WeightLayout::OHWI)
      return (output * window.taps() + tap) * groupInputs + groupInput;
    return (tap * groupInputs + groupInput) * outputChannels() + output;
  }
};

/// The positions `start + i * step`, for `i` below `size`.
struct SliceAxis {
  int64_t start, step, size;
};

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_GEOMETRY_H
