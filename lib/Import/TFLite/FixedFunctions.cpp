//===- FixedFunctions.cpp - The reference's fixed-point functions ---------===//

#include "FixedFunctions.h"
#include <numbers>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

constexpr int32_t rootOfHalf = 1518500250;

RunTimeMultiplier qgraph::tflite::invertRoot(const Formula &n) {
  // Pairs of bits move, until the value in Q28 lies in [1/4, 1).
  Formula pairs = ((countLeadingZeros(max(n, 2)) - 1) >> 1) - 1;
  Formula normal = select(pairs < 0.0, n >> 2, n << (2 * max(pairs, 0.0)));
  Formula half = shiftRightRounding(normal >> 1, 1);
  Formula x = i32(1 << 28);
  for (int step = 0; step < 5; ++step) {
    Formula cube = shiftLeftSaturating(multiplyHigh(multiplyHigh(x, x), x), 6);
    x = shiftLeftSaturating(multiplyHigh(3 << 27, x) - multiplyHigh(half, cube),
                            3);
  }
  Formula exponent = pairs - 11;
  Formula mantissa = multiplyHigh(x, rootOfHalf) << max(exponent, 0.0);
  return {select(n <= 1, std::numeric_limits<int32_t>::max(), mantissa),
          select(n <= 1, 0.0, min(exponent, 0.0))};
}

Formula qgraph::tflite::invertOnePlus(const Formula &x) {
  return invertHalf((x >> 1) + (1 << 30));
}

// x = r * 2^p, with p an odd multiple of 1/4 and r near 2^(-1/4). A rational
// function of their difference gives the rest.
Formula qgraph::tflite::logOfSum(const Formula &x) {
  constexpr int32_t logOfTwo = 1488522236;
  constexpr int32_t centre = 1805811301;
  constexpr int32_t quarter = 1 << 23;
  Formula zeros = countLeadingZeros(x);
  Formula spare = countLeadingZeros(multiplyHigh(x, rootOfHalf)) - 1;
  Formula r =
      min(shiftLeftSaturating(multiplyHigh(x << (zeros - 1), rootOfHalf), 1),
          i32(min(i64(x) << spare, std::numeric_limits<int32_t>::max())));
  Formula power =
      max(((12 - zeros) << 25) + quarter, ((12 - spare) << 25) - quarter);

  Formula mean = i32((i64(r) + centre + 1) >> 1);
  Formula q = 2 * (r - centre);
  Formula square = multiplyHigh(q, q);
  Formula above =
      multiplyHigh(q, r) + multiplyHigh(multiplyHigh(q, square), 117049297);
  Formula below =
      multiplyHigh(mean, 1057819769 + q + multiplyHigh(127690142, square)) +
      multiplyHigh(638450708, q);
  Formula rest = multiplyHigh(shiftRightRounding(above, 6),
                              shiftLeftSaturating(invertOnePlus(below), 1));
  return shiftLeftSaturating(multiplyHigh(power, logOfTwo) + rest, 1);
}

std::optional<int> qgraph::tflite::findPowerOfTwo(float scale) {
  float exponent = std::log(scale) * (1 / std::numbers::ln2_v<float>);
  if (std::abs(exponent - std::round(exponent)) >= 1e-3F)
    return std::nullopt;
  return static_cast<int>(std::round(exponent));
}

template <typename T>
SmallVector<int32_t>
qgraph::tflite::sampleFunction(T inputScale, int32_t inputZeroPoint,
                               T outputScale, function_ref<T(T)> function) {
  constexpr int segments = 512;
  T first = inputScale * static_cast<T>(-32768 - inputZeroPoint);
  T last = inputScale * static_cast<T>(32767 - inputZeroPoint);
  T step = (last - first) / segments;
  T levels = 65536 / (outputScale * 32767 + outputScale * 32768);
  SmallVector<int32_t> knots;
  auto add = [&](T knot) {
    knots.push_back(
        static_cast<int32_t>(std::fmin(std::fmax(knot, -32768), 32767)));
  };
  for (int i = 0; i < segments; ++i) {
    T at = first + static_cast<T>(i) * step;
    T here = std::round(function(at) * levels);
    T next = function(first + static_cast<T>(i + 1) * step) * levels;
    // The knot takes half of the error in the middle of its segment.
    T error = std::round((next + here) / 2) -
              std::round(function(at + step / 2) * levels);
    add(std::isfinite(error) ? here - std::round(error / 2) : here);
  }
  add(std::round(function(last) * levels));
  return knots;
}

template SmallVector<int32_t>
qgraph::tflite::sampleFunction(float, int32_t, float,
                               function_ref<float(float)>);
template SmallVector<int32_t>
qgraph::tflite::sampleFunction(double, int32_t, double,
                               function_ref<double(double)>);

std::pair<Formula, Formula> qgraph::tflite::followKnots(Node &node,
                                                        ArrayRef<int32_t> knots,
                                                        const Formula &position,
                                                        int bits) {
  // One word holds a segment's 16-bit slope and, above it, its start.
  int32_t least = *llvm::min_element(knots);
  SmallVector<int32_t> segments;
  for (auto [start, end] : llvm::zip(knots, knots.drop_front()))
    segments.push_back(
        static_cast<int32_t>(static_cast<uint32_t>(start - least) << 16 |
                             static_cast<uint16_t>(end - start)));
  Value at = node.evaluate(position);
  Value index = node.evaluate(
      min(Formula(at) >> bits, static_cast<double>(segments.size() - 1)));
  Formula word = node.gather(node.createVector<int32_t>(segments), index, 0);
  return {((word >> 16) & 0xffff) + least,
          (word << 16 >> 16) * (Formula(at) & ((1 << bits) - 1))};
}

Formula qgraph::tflite::interpolateSamples(Node &node, ArrayRef<int32_t> knots,
                                           const Formula &x) {
  auto [start, rest] = followKnots(node, knots, x + 32768, 7);
  return (start + ((rest + 64) >> 7)) << 16 >> 16;
}

SmallVector<int32_t> qgraph::tflite::getSigmoidKnots() {
  // The reference's table is tuned: each digit is one more than an entry's
  // distance from the rounded value.
  constexpr StringLiteral tuning =
      "1111211121112122221222211212222212221212221222211221112111111122"
      "2121111111111111112111211111121111112112111111112111211111111111"
      "1111111211111111111111111111111111111111111111111111111111111111"
      "1111111111111111111111111111111111111111111111111111111111111112";
  SmallVector<int32_t> knots;
  for (auto [i, digit] : llvm::enumerate(tuning))
    knots.push_back(static_cast<int32_t>(std::lround(
                        65536 / (1 + std::exp(static_cast<double>(i) / -24)))) +
                    (digit - '1'));
  return knots;
}
