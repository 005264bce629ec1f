//===- Reference.cpp - What the ops mean, slowly --------------------------===//

#include "Reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace reference;

int Tensor::at(const Shape &index) const {
  size_t skipped = index.size() - shape.size();
  int64_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    offset =
        offset * shape[axis] + (shape[axis] == 1 ? 0 : index[skipped + axis]);
  return values.at(offset);
}

Tensor reference::generate(const Shape &shape, Type type,
                           const std::function<int(const Shape &)> &element) {
  Tensor tensor{shape, type, {}};
  int64_t count = std::accumulate(shape.begin(), shape.end(), int64_t{1},
                                  std::multiplies<>());
  Shape index(shape.size());
  for (int64_t i = 0; i < count; ++i) {
    int64_t rest = i;
    for (size_t axis = shape.size(); axis-- != 0; rest /= shape[axis])
      index[axis] = rest % shape[axis];
    tensor.values.push_back(element(index));
  }
  return tensor;
}

// A long double holds any product of two int32s exactly.
int32_t reference::rescale(int64_t value, double ratio, int64_t divisor) {
  int exponent = std::ilogb(ratio) + 1;
  long double mantissa = std::round(std::scalbn(ratio, 31 - exponent));
  if (mantissa == 0x1p31L) {
    mantissa = 0x1p30L;
    ++exponent;
  }
  if (exponent < -31)
    return 0;
  int borrowed =
      std::min(std::ilogb(static_cast<double>(divisor)), 31 + exponent);
  mantissa = std::floor(std::scalbn(mantissa, borrowed) / divisor);
  exponent -= borrowed;

  auto wrapped = static_cast<int32_t>(static_cast<uint64_t>(value)
                                      << std::max(exponent, 0));
  long double high = std::floor(wrapped * mantissa / 0x1p31L + 0.5L);
  return static_cast<int32_t>(
      std::round(std::scalbn(high, std::min(exponent, 0))));
}

static int store(int32_t scaled, Output output) {
  auto wrapped = static_cast<int32_t>(int64_t{scaled} + output.type.zeroPoint);
  return std::clamp(wrapped, output.low, output.high);
}

static Shape getWindowedShape(const Tensor &x, const Window &window,
                              int64_t channels) {
  Shape shape{x.shape[0], 0, 0, channels};
  for (size_t i : {0, 1}) {
    int64_t end = x.shape[1 + i] + window.padding[2 * i + 1];
    for (int64_t first = -window.padding[2 * i];
         first + (window.taps[i] - 1) * window.dilations[i] < end;
         first += window.strides[i])
      ++shape[1 + i];
  }
  return shape;
}

/// Calls `visit(tapY, tapX, inputY, inputX)` for the taps inside the image.
template <typename Fn>
static void forEachTap(const Tensor &x, const Window &w, const Shape &at,
                       Fn visit) {
  for (int64_t i = 0; i < w.taps[0]; ++i) {
    for (int64_t j = 0; j < w.taps[1]; ++j) {
      int64_t row = at[1] * w.strides[0] - w.padding[0] + i * w.dilations[0];
      int64_t column = at[2] * w.strides[1] - w.padding[2] + j * w.dilations[1];
      if (row >= 0 && row < x.shape[1] && column >= 0 && column < x.shape[2])
        visit(i, j, row, column);
    }
  }
}

Tensor reference::convolve(const Tensor &x, const Filter &filter,
                           const Window &window, Output output) {
  const Tensor &w = filter.weights;
  int64_t depth = w.shape[3];
  int64_t groupOutputs = w.shape[0] / (x.shape[3] / depth);
  return generate(
      getWindowedShape(x, window, w.shape[0]), output.type,
      [&](const Shape &at) {
        int64_t c = at[3];
        int64_t sum = filter.bias[c];
        forEachTap(
            x, window, at,
            [&](int64_t i, int64_t j, int64_t row, int64_t column) {
              const int *inputs =
                  &x.values[((at[0] * x.shape[1] + row) * x.shape[2] + column) *
                                x.shape[3] +
                            c / groupOutputs * depth];
              const int *weights =
                  &w.values[((c * w.shape[1] + i) * w.shape[2] + j) * depth];
              for (int64_t k = 0; k < depth; ++k)
                sum += (inputs[k] - x.type.zeroPoint) *
                       (weights[k] - w.type.zeroPoint);
            });
        if (output.scalesInFloat) {
          float steps = static_cast<float>(sum) *
                        (x.type.scale * filter.scales[c] / output.type.scale);
          return store(static_cast<int32_t>(
                           std::nearbyint(std::clamp(steps, -1e3F, 1e3F))),
                       output);
        }
        double ratio =
            double{x.type.scale} * filter.scales[c] / output.type.scale;
        return store(rescale(sum, ratio), output);
      });
}

static Shape broadcast(Shape a, Shape b) {
  if (a.size() < b.size())
    std::swap(a, b);
  for (size_t i = 1; i <= b.size(); ++i)
    a[a.size() - i] = std::max(a[a.size() - i], b[b.size() - i]);
  return a;
}

static int64_t centred(const Tensor &x, const Shape &at) {
  return x.at(at) - x.type.zeroPoint;
}

Tensor reference::add(const Tensor &a, const Tensor &b, int sign,
                      Output output) {
  double common = 2.0 * std::max(a.type.scale, b.type.scale);
  return generate(
      broadcast(a.shape, b.shape), output.type, [&](const Shape &at) {
        int64_t sum =
            rescale(centred(a, at) * (1 << 20), a.type.scale / common) +
            sign * rescale(centred(b, at) * (1 << 20), b.type.scale / common);
        return store(rescale(sum, common / (0x1p20 * output.type.scale)),
                     output);
      });
}

Tensor reference::multiply(const Tensor &a, const Tensor &b, Output output) {
  float ratio = a.type.scale * b.type.scale / output.type.scale;
  return generate(
      broadcast(a.shape, b.shape), output.type, [&](const Shape &at) {
        return store(rescale(centred(a, at) * centred(b, at), ratio), output);
      });
}

Tensor reference::requantize(const Tensor &x, Output output) {
  double ratio = double{x.type.scale} / output.type.scale;
  return generate(x.shape, output.type, [&](const Shape &at) {
    return store(rescale(centred(x, at), ratio), output);
  });
}

Tensor reference::pool(const Tensor &x, const Window &window, bool average,
                       Output output) {
  return generate(
      getWindowedShape(x, window, x.shape[3]), x.type, [&](const Shape &at) {
        std::vector<int> taps;
        forEachTap(x, window, at,
                   [&](int64_t, int64_t, int64_t row, int64_t column) {
                     taps.push_back(x.at({at[0], row, column, at[3]}));
                   });
        double total = std::accumulate(taps.begin(), taps.end(), 0.0);
        int result = average
                         ? static_cast<int>(std::lround(total / taps.size()))
                         : std::ranges::max(taps);
        return std::clamp(result, output.low, output.high);
      });
}

Tensor reference::mean(const Tensor &x, const Shape &axes, Type type) {
  Shape kept = x.shape;
  Shape reduced(x.shape.size(), 1);
  for (int64_t axis : axes)
    std::swap(kept[axis], reduced[axis]);
  return generate(kept, type, [&](const Shape &at) {
    Tensor terms = generate(reduced, x.type, [&](Shape index) {
      std::ranges::transform(index, at, index.begin(), std::plus<>());
      return static_cast<int>(centred(x, index));
    });
    int64_t sum =
        std::accumulate(terms.values.begin(), terms.values.end(), int64_t{0});
    return store(rescale(sum, double{x.type.scale} / type.scale,
                         std::ssize(terms.values)),
                 {type, type.min(), type.max()});
  });
}
