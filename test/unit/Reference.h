//===- Reference.h - What the ops mean, slowly ------------------*- C++ -*-===//
//
// Written from the definitions in docs/numerics.md. It includes nothing of the
// compiler's, so that a mistake there cannot hide here too.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_TEST_UNIT_REFERENCE_H
#define QUANT_OPT_TEST_UNIT_REFERENCE_H

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace reference {

using Shape = std::vector<int64_t>;

struct Type {
  bool isSigned = true;
  float scale = 1;
  int zeroPoint = 0;

  int min() const { return isSigned ? -128 : 0; }
  int max() const { return min() + 255; }
};

struct Tensor {
  Shape shape;
  Type type;
  std::vector<int> values;

  /// Axes of size 1 and leading entries of `index` broadcast.
  int at(const Shape &index) const;
};

/// A result's type and its clamp.
struct Output {
  Type type;
  int low, high;
  /// Whether a convolution scales by the method `float`.
  bool scalesInFloat = false;
};

struct Window {
  std::array<int64_t, 2> taps = {1, 1}, strides = {1, 1}, dilations = {1, 1};
  /// Top, bottom, left, right.
  std::array<int64_t, 4> padding = {};
};

/// Weights are `[out, height, width, in / groups]`, with a scale for each
/// output channel.
struct Filter {
  Tensor weights;
  std::vector<float> scales;
  std::vector<int32_t> bias;
};

Tensor generate(const Shape &shape, Type type,
                const std::function<int(const Shape &)> &element);

int32_t rescale(int64_t value, double ratio, int64_t divisor = 1);

Tensor convolve(const Tensor &x, const Filter &filter, const Window &window,
                Output output);
Tensor add(const Tensor &a, const Tensor &b, int sign, Output output);
Tensor multiply(const Tensor &a, const Tensor &b, Output output);
Tensor requantize(const Tensor &x, Output output);
Tensor pool(const Tensor &x, const Window &window, bool average, Output output);
/// Keeps the reduced axes, with size 1.
Tensor mean(const Tensor &x, const Shape &axes, Type type);

} // namespace reference

#endif // QUANT_OPT_TEST_UNIT_REFERENCE_H
