//===- FixedFunctions.cpp - The reference's fixed-point functions ---------===//

#include "FixedFunctions.h"
#include <numbers>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

constexpr int32_t int32Max = std::numeric_limits<int32_t>::max();
constexpr int32_t int16Min = std::numeric_limits<int16_t>::min();
constexpr int32_t int16Max = std::numeric_limits<int16_t>::max();
constexpr int32_t int16Values = 1 << 16;

/// A function of an int16 is sampled at every so many values.
constexpr int segmentBits = 7;

// In Q31.
constexpr int32_t oneHalf = 1 << 30;
constexpr int32_t rootOfHalf = 1518500250;
constexpr int32_t fourthRootOfHalf = 1805811301;
constexpr int32_t logOfTwo = 1488522236;

// Newton's method: x <- 3/2 x - n/2 x^3, from x = 1.
RunTimeMultiplier qgraph::tflite::invertRoot(const Formula &n) {
  constexpr int wholeBits = 3;
  constexpr int32_t one = 1 << (31 - wholeBits);
  constexpr int newtonSteps = 5;
  // The right shift of the result, if `n` did not have to move.
  constexpr int baseShift = 11;
  // Pairs of bits move, until the value in Q28 lies in [1/4, 1).
  Formula pairs = ((countLeadingZeros(max(n, 2)) - 1) >> 1) - 1;
  Formula normal = select(pairs < 0.0, n >> 2, n << (2 * max(pairs, 0.0)));
  Formula half = shiftRightRounding(normal >> 1, 1);
  Formula x = i32(one);
  // Each product has the whole bits of both factors; a shift takes it back.
  for (int step = 0; step < newtonSteps; ++step) {
    Formula cube =
        shiftLeftSaturating(multiplyHigh(multiplyHigh(x, x), x), 2 * wholeBits);
    x = shiftLeftSaturating(multiplyHigh(one + (one >> 1), x) -
                                multiplyHigh(half, cube),
                            wholeBits);
  }
  Formula exponent = pairs - baseShift;
  Formula mantissa = multiplyHigh(x, rootOfHalf) << max(exponent, 0.0);
  return {select(n <= 1, int32Max, mantissa),
          select(n <= 1, 0.0, min(exponent, 0.0))};
}

Formula qgraph::tflite::invertOnePlus(const Formula &x) {
  return invertHalf((x >> 1) + oneHalf);
}

// x = r * 2^p, with p an odd multiple of 1/4 and r near 2^(-1/4). A rational
// function of their difference gives the rest.
Formula qgraph::tflite::logOfSum(const Formula &x) {
  constexpr int inputWholeBits = 12;
  // The sum is taken in Q25.
  constexpr int wholeBits = 6;
  constexpr int fractionBits = 31 - wholeBits;
  constexpr int32_t quarter = 1 << (fractionBits - 2);
  // The rational function's coefficients, in Q31, by their power of `q`.
  constexpr int32_t aboveCubic = 117049297;
  constexpr int32_t belowConstant = 1057819769;
  constexpr int32_t belowLinear = 638450708;
  constexpr int32_t belowSquare = 127690142;

  Formula zeros = countLeadingZeros(x);
  Formula spare = countLeadingZeros(multiplyHigh(x, rootOfHalf)) - 1;
  Formula r =
      min(shiftLeftSaturating(multiplyHigh(x << (zeros - 1), rootOfHalf), 1),
          i32(min(i64(x) << spare, int32Max)));
  Formula power = max(((inputWholeBits - zeros) << fractionBits) + quarter,
                      ((inputWholeBits - spare) << fractionBits) - quarter);

  Formula mean = i32((i64(r) + fourthRootOfHalf + 1) >> 1);
  Formula q = 2 * (r - fourthRootOfHalf);
  Formula square = multiplyHigh(q, q);
  Formula above =
      multiplyHigh(q, r) + multiplyHigh(multiplyHigh(q, square), aboveCubic);
  Formula below = multiplyHigh(mean, belowConstant + q +
                                         multiplyHigh(belowSquare, square)) +
                  multiplyHigh(belowLinear, q);
  Formula rest = multiplyHigh(shiftRightRounding(above, wholeBits),
                              shiftLeftSaturating(invertOnePlus(below), 1));
  return shiftLeftSaturating(multiplyHigh(power, logOfTwo) + rest, 1);
}

std::optional<int> qgraph::tflite::findPowerOfTwo(float scale) {
  constexpr float tolerance = 1e-3F;
  float exponent = std::log(scale) * (1 / std::numbers::ln2_v<float>);
  if (std::abs(exponent - std::round(exponent)) >= tolerance)
    return std::nullopt;
  return static_cast<int>(std::round(exponent));
}

template <typename T>
SmallVector<int32_t>
qgraph::tflite::sampleFunction(T inputScale, int32_t inputZeroPoint,
                               T outputScale, function_ref<T(T)> function) {
  constexpr int segments = int16Values >> segmentBits;
  T first = inputScale * static_cast<T>(int16Min - inputZeroPoint);
  T last = inputScale * static_cast<T>(int16Max - inputZeroPoint);
  T step = (last - first) / segments;
  T levels = int16Values / (outputScale * int16Max - outputScale * int16Min);
  SmallVector<int32_t> samples;
  auto add = [&](T sample) {
    samples.push_back(
        static_cast<int32_t>(std::fmin(std::fmax(sample, int16Min), int16Max)));
  };
  for (int i = 0; i < segments; ++i) {
    T at = first + static_cast<T>(i) * step;
    T here = std::round(function(at) * levels);
    T next = function(first + static_cast<T>(i + 1) * step) * levels;
    // The sample takes half of the error in the middle of its segment.
    T error = std::round((next + here) / 2) -
              std::round(function(at + step / 2) * levels);
    add(std::isfinite(error) ? here - std::round(error / 2) : here);
  }
  add(std::round(function(last) * levels));
  return samples;
}

template SmallVector<int32_t>
qgraph::tflite::sampleFunction(float, int32_t, float,
                               function_ref<float(float)>);
template SmallVector<int32_t>
qgraph::tflite::sampleFunction(double, int32_t, double,
                               function_ref<double(double)>);

static Formula wrapToInt16(const Formula &x) { return x << 16 >> 16; }

std::pair<Formula, Formula>
qgraph::tflite::followSamples(Node &node, ArrayRef<int32_t> samples,
                              const Formula &position, int bits) {
  // One word holds a segment's 16-bit slope and, above it, its start.
  int32_t least = *llvm::min_element(samples);
  SmallVector<int32_t> segments;
  for (auto [start, end] : llvm::zip(samples, samples.drop_front()))
    segments.push_back(
        static_cast<int32_t>(static_cast<uint32_t>(start - least) << 16 |
                             static_cast<uint16_t>(end - start)));
  Value at = node.evaluate(position);
  Value index = node.evaluate(
      min(Formula(at) >> bits, static_cast<double>(segments.size() - 1)));
  Formula word = node.gather(node.createVector<int32_t>(segments), index, 0);
  return {((word >> 16) & 0xffff) + least,
          wrapToInt16(word) * (Formula(at) & ((1 << bits) - 1))};
}

Formula qgraph::tflite::interpolateSamples(Node &node,
                                           ArrayRef<int32_t> samples,
                                           const Formula &x) {
  auto [start, rest] = followSamples(node, samples, x - int16Min, segmentBits);
  constexpr int32_t half = 1 << (segmentBits - 1);
  return wrapToInt16(start + ((rest + half) >> segmentBits));
}

/// `sigmoid(i / 24)` in Q16, for `i` below 256, as the reference has it.
static SmallVector<int32_t> getSigmoidSamples() {
  constexpr int samplesPerUnit = 24;
  // The reference's table is tuned: each digit is one more than an entry's
  // distance from the rounded value.
  constexpr StringLiteral tuning =
      "1111211121112122221222211212222212221212221222211221112111111122"
      "2121111111111111112111211111121111112112111111112111211111111111"
      "1111111211111111111111111111111111111111111111111111111111111111"
      "1111111111111111111111111111111111111111111111111111111111111112";
  SmallVector<int32_t> samples;
  for (auto [i, digit] : llvm::enumerate(tuning))
    samples.push_back(static_cast<int32_t>(std::lround(
                          int16Values / (1 + std::exp(static_cast<double>(i) /
                                                      -samplesPerUnit)))) +
                      (digit - '1'));
  return samples;
}

/// `sigmoid(|position| / 24 / 2^bits)`, with `16 + bits` fraction bits.
static Formula followSigmoid(Node &node, const Formula &position, int bits,
                             int32_t most) {
  Formula size = max(abs(position), 0.0);
  auto [start, rest] = followSamples(node, getSigmoidSamples(), size, bits);
  return select(size < (255 << bits), (start << bits) + rest, most);
}

Formula qgraph::tflite::followLogistic(Node &node, const Formula &position) {
  Formula upper = followSigmoid(node, position, 9, 0x7fff << 10);
  return (select(position < 0.0, (1 << 25) - 1 - upper, upper) + 512) >> 10;
}

Formula qgraph::tflite::followTanh(Node &node, const Formula &position) {
  Formula upper = followSigmoid(node, position, 8, 0xffff << 8) - (1 << 23);
  return (select(position < 0.0, -1 - upper, upper) + 128) >> 8;
}

Formula qgraph::tflite::shiftSmallRight(const Formula &x, int amount) {
  return (x + (1 << (amount - 1)) + (x >> 31)) >> amount;
}

Formula qgraph::tflite::saturateToInt16(const Formula &x) {
  return clamp(x, int16Min, int16Max);
}

/// The product of two values in Q15.
static Formula multiplyShort(const Formula &a, const Formula &b) {
  return (a * b + (1 << 14)) >> 15;
}

/// `exp(x)` in Q15, for `x < 0` with `fractionBits`: a series around -1/8 for
/// the part within a quarter, and a factor for each bit of the rest.
static Formula expOfNegativeShort(const Formula &x, int fractionBits) {
  constexpr int32_t oneEighth = 1 << 12;
  constexpr int32_t oneThird = 10923;
  constexpr int32_t expOfMinusEighth = 28918;
  // exp(-1/4), exp(-1/2), exp(-1)... up to where they round to zero.
  constexpr std::array factors{25520, 19875, 12055, 4435, 600, 11};

  int32_t quarter = 1 << (fractionBits - 2);
  Formula part = (x & (quarter - 1)) - quarter;
  Formula rest = part - x;
  Formula u = (part << (15 - fractionBits)) + oneEighth;
  Formula square = multiplyShort(u, u);
  Formula higher = shiftSmallRight(multiplyShort(square, square), 2) +
                   multiplyShort(square, u);
  Formula series =
      u + shiftSmallRight(multiplyShort(higher, oneThird) + square, 1);
  Formula result =
      min(expOfMinusEighth + multiplyShort(series, expOfMinusEighth), int16Max);
  int32_t bit = quarter;
  for (int32_t factor : factors) {
    if (bit <= int16Max)
      result =
          select(0.0 < (rest & bit), multiplyShort(result, factor), result);
    bit *= 2;
  }
  return bit > int16Max ? result : select(rest < bit, result, 0.0);
}

/// `2 / (1 + x)` in Q13, for `x` in [0, 1) in Q15, by Newton's method.
static Formula invertOnePlusShort(const Formula &x) {
  constexpr int32_t one = 1 << 13;
  // 48/17 and -32/17.
  constexpr int32_t intercept = 23130;
  constexpr int32_t slope = -15420;
  Formula half = (x + (1 << 15)) >> 1;
  Formula guess = intercept + multiplyShort(half, slope);
  // A correction is small, so the reference's saturation of it never acts.
  for (int step = 0; step < 3; ++step)
    guess =
        guess + (multiplyShort(guess, one - multiplyShort(half, guess)) << 2);
  return guess;
}

Formula qgraph::tflite::computeLogistic(const Formula &x) {
  Formula upper = min(
      invertOnePlusShort(expOfNegativeShort(min(x, -x), 12)) << 1, int16Max);
  return select(0.0 < x, upper, select(x < 0.0, int16Max - upper, 1 << 14));
}

Formula qgraph::tflite::computeTanh(const Formula &x, int fractionBits) {
  Formula inverse =
      invertOnePlusShort(expOfNegativeShort(min(x, -x), fractionBits - 1));
  Formula size = min((inverse - (1 << 13)) << 2, int16Max);
  return select(0.0 < x, size, select(x < 0.0, -size, 0.0));
}
