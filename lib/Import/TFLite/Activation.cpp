//===- Activation.cpp - Functions of one value ----------------------------===//

#include "FixedFunctions.h"

#include "quant-opt/Dialect/FixedPoint.h"
#include <numbers>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

/// The reference defines these by a table, filled in float32.
static Values tabulate(Node &node, function_ref<float(float)> function) {
  Quantization input = node.getInputType();
  float scale = node.getResultType().scale;
  if (input.bits == 16) {
    auto samples =
        sampleFunction(input.scale, input.zeroPoint, scale, function);
    return {node.fromStored(
        interpolateSamples(node, samples, node.getStored(node[0])))};
  }
  return {node.createLookup(node[0], [&](int32_t x) {
    return function(input.scale * static_cast<float>(x - input.zeroPoint)) *
           (1 / scale);
  })};
}

/// The real input times `3 * 2^12`, for the int16 logistic and tanh.
/// `exactShifts` powers of two, from 2^-12 up, take no multiplier.
static Formula toSigmoidPosition(Node &node, int exactShifts) {
  float scale = node.getInputType().scale;
  Formula x = node.getStored(node[0]);
  if (int shift = findPowerOfTwo(scale).value_or(0) + 12;
      shift >= 0 && shift < exactShifts)
    return x * (3 << shift);
  double factor = std::fmin(scale * 4096.0 * 3, 1 << 30);
  int shift = 0;
  for (; factor <= 32767.0 / 2 && shift <= 30; ++shift)
    factor *= 2;
  return (x * std::floor(factor) + (shift > 0 ? 1 << (shift - 1) : 0)) >> shift;
}

/// TFLite Micro's 8-bit logistic and tanh. `function` takes the input's steps
/// and `exp(-|x| * slope)` in Q31 to the stored result.
static Value tabulateInFixedPoint(
    Node &node, int slope,
    function_ref<Formula(const Formula &x, const Formula &exponential)>
        function) {
  Quantization input = node.getInputType();
  Multiplier toQ27 = splitRatio(std::ldexp(input.scale, 27));
  int64_t reach = (int64_t{15} << 27) >> std::max(toQ27.exponent, 0);
  SmallVector<int32_t> exponentials;
  for (int32_t stored : llvm::seq(256)) {
    int32_t x = stored + input.getStorageRange().min - input.zeroPoint;
    exponentials.push_back(
        std::abs(x) >= reach
            ? 0
            : expOfNegative(-std::abs(applyMultiplier(x, toQ27)), 28 - slope));
  }
  return node.mapSteps([&](const Formula &x) {
    return function(x, node.createVector<int32_t>(exponentials)) -
           node.getResultType().zeroPoint;
  });
}

static Results importLogistic(Node &node) {
  if (node.isFloat())
    return {node.evaluate(sigmoid(node[0]))};
  if (isQuantizedTo16Bits(node[0]))
    return {node.fromStored(followLogistic(node, toSigmoidPosition(node, 1)))};
  if (node.runtime != TFLiteRuntime::Micro)
    return tabulate(node, [](float x) { return 1 / (1 + std::exp(-x)); });
  int32_t least = node.getResultType().getStorageRange().min;
  return {tabulateInFixedPoint(
      node, 1, [&](const Formula &x, const Formula &exponential) {
        Formula upper = shiftLeftSaturating(invertOnePlus(exponential), 1);
        Formula value =
            select(x < 0.0, std::numeric_limits<int32_t>::max() - upper, upper);
        return shiftRightRounding(value, 23) + least;
      })};
}

static Results importTanh(Node &node) {
  if (node.isFloat())
    return {node.evaluate(tanh(Formula(node[0])))};
  if (isQuantizedTo16Bits(node[0]))
    return {node.fromStored(followTanh(node, toSigmoidPosition(node, 2)))};
  if (node.runtime != TFLiteRuntime::Micro)
    return tabulate(node, [](float x) { return std::tanh(x); });
  int32_t middle = node.getResultType().getStorageRange().min + 128;
  return {tabulateInFixedPoint(
      node, 2, [&](const Formula &x, const Formula &exponential) {
        Formula size =
            shiftLeftSaturating(invertOnePlus(exponential) - (1 << 29), 2);
        return shiftRightRounding(select(x < 0.0, -size, size), 24) + middle;
      })};
}

static Results importExp(Node &node) {
  if (node.isFloat())
    return {node.evaluate(exp(Formula(node[0])))};
  return tabulate(node, [](float x) { return std::exp(x); });
}

static Results importLog(Node &node) {
  if (node.isFloat())
    return {node.evaluate(log(Formula(node[0])))};
  Quantization result = node.getResultType();
  float least =
      static_cast<float>(result.range.min - result.zeroPoint) * result.scale;
  return tabulate(node, [&](float x) { return x <= 0 ? least : std::log(x); });
}

static Results importElu(Node &node) {
  if (!node.isFloat())
    return tabulate(node, [](float x) { return x < 0 ? std::expm1(x) : x; });
  Formula x = node[0];
  return {node.evaluate(select(x < 0.0, expm1(x), x))};
}

static Results importGelu(Node &node) {
  bool isApproximate = node.getOption(&GeluOptionsT::approximate);
  constexpr float rootOfHalf = std::numbers::sqrt2_v<float> / 2;
  auto approximate = [](const auto &x) {
    using std::tanh;
    constexpr auto factor =
        static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
    return 0.5F * x * (1 + tanh(factor * (x + 0.044715F * x * x * x)));
  };
  if (!node.isFloat())
    return tabulate(node, [&](float x) {
      return isApproximate ? approximate(x)
                           : 0.5F * x * std::erfc(x * -rootOfHalf);
    });
  Formula x = node[0];
  return {node.evaluate(isApproximate ? approximate(x)
                                      : 0.5 * x * erfc(x * -rootOfHalf))};
}

/// A multiplier with its mantissa rounded to 15 bits.
static Multiplier splitNarrowly(double ratio) {
  auto [mantissa, exponent] = splitRatio(ratio);
  return {static_cast<int32_t>(
              std::min<int64_t>((int64_t{mantissa} + 0x8000) >> 16, 0x7fff)),
          exponent};
}

// In 16 bits, with seven fraction bits added to the input.
static Results importHardSwish(Node &node) {
  if (node.isFloat()) {
    Formula x = node[0];
    return {node.evaluate(x * clamp(x + 3, 0.0, 6) / 6)};
  }
  float fine = node.getInputType().scale / 128;
  float to = node.getResultType().scale;
  Multiplier toResult = splitNarrowly(
      node.runtime == TFLiteRuntime::Micro ? double{fine} / to : fine / to);
  Multiplier toGate = splitNarrowly(fine / (3.0F / 32768));
  if (toResult.exponent > 0) {
    node.emitError() << "expected a result scale above 1/128 of the input's";
    return {};
  }
  auto times = [](const Formula &x, Multiplier by) {
    return (x * by.mantissa + (1 << 14)) >> 15;
  };
  auto shiftLeft = [](const Formula &x, int amount) {
    return clamp(x << std::min(amount, 15), -32768, 32767);
  };
  return {node.mapSteps([&](const Formula &steps) {
    Formula x = steps << 7;
    Formula gate =
        toGate.exponent > 0
            ? shiftLeft(times(shiftLeft(x, toGate.exponent - 1), toGate), 1)
            : shiftRightRounding(times(x, toGate), -toGate.exponent);
    Formula gated = ((gate + 32768) >> 1) * times(x, toResult) / 32768;
    return shiftRightRounding(gated, -toResult.exponent);
  })};
}

static Results importLeakyRelu(Node &node) {
  float alpha = node.getOption(&LeakyReluOptionsT::alpha);
  if (node.isFloat()) {
    Formula x = node[0];
    return {node.evaluate(select(0.0 < x, x, x * alpha))};
  }
  float from = node.getInputType().scale;
  float to = node.getResultType().scale;
  // Later releases round the size, and then apply a negative slope's sign.
  double sign = alpha < 0 && node.runtime != TFLiteRuntime::TFLite219 ? -1 : 1;
  return {node.mapSteps([&](const Formula &x) {
    return select(x < 0.0,
                  scale(x, sign * node.getRatio(from, alpha, to)) * sign,
                  scale(x, node.getRatio(from, 1, to)));
  })};
}

static Results importAbs(Node &node) {
  if (!isQuantized(node[0]))
    return {node.fromStored(abs(Formula(node[0])))};
  double ratio =
      node.getRatio(node.getInputType().scale, 1, node.getResultType().scale);
  return {
      node.mapSteps([&](const Formula &x) { return scale(abs(x), ratio); })};
}

static Results importRsqrt(Node &node) {
  if (node.isFloat())
    return {node.evaluate(1 / sqrt(Formula(node[0])))};
  Quantization input = node.getInputType();
  float to = node.getResultType().scale;
  if (input.zeroPoint > input.range.min)
    node.requireDomain(0.0 <= node.getSteps(node[0]));
  if (input.bits == 16 && node.runtime != TFLiteRuntime::Micro)
    return tabulate(
        node, [&](float x) { return x <= 0 ? 32767 * to : 1 / std::sqrt(x); });
  constexpr int fractionBits = 20;
  double rootOfScale = node.getRatio(std::sqrt(double{input.scale}), 1, 1);
  Multiplier last = splitRatio(1 / node.getRatio(rootOfScale, to, 1));
  return {node.mapSteps([&](const Formula &x) {
    auto [mantissa, exponent] = invertRoot(max(x, 0.0));
    Formula root = scale(1, mantissa, exponent + fractionBits);
    return select(x <= 0.0, 0xffff,
                  scale(root, last.mantissa, last.exponent - fractionBits));
  })};
}

static Values limit(Node &node, ArrayAttr clamp) {
  if (node.isFloat())
    return {node.build<ClampOp>(node[0], clamp)};
  return {node.build<RequantizeOp>(node[0], clamp,
                                   node.getRescale(RatioPrecision::F32))};
}

template <Activation Kind>
static Results importRelu(Node &node) {
  // Unlike the fused one, it lets infinity through.
  if (Kind == Activation::RELU && node.isFloat())
    return limit(node, node.b.getF64ArrayAttr(
                           {0, std::numeric_limits<double>::infinity()}));
  // Micro's RELU6 works in the input's scale, whatever the result's is.
  if (Kind == Activation::RELU6 && node.runtime == TFLiteRuntime::Micro)
    node.resultElement = node.getElement(0);
  return limit(node, node.getClamp(Kind));
}

static Results importRelu0To1(Node &node) {
  if (node.isFloat())
    return limit(node, node.b.getF64ArrayAttr({0, 1}));
  Quantization result = node.getResultType();
  return limit(node,
               node.b.getI64ArrayAttr(
                   {result.zeroPoint, result.storeSteps(1 / result.scale)}));
}

template <Formula (*Function)(const Formula &)>
static Results importPlain(Node &node) {
  return {node.fromStored(Function(node[0]))};
}

// The reference rounds up from the floor, so -0.25 gives +0.
static Formula roundFromFloor(const Formula &x) {
  return select(x < 0.0, roundEven(x) + 0.0, roundEven(x));
}
static Formula negate(const Formula &x) { return -x; }
static Formula signOrZero(const Formula &x) {
  return i32(0.0 < x) - i32(x < 0.0);
}
static Formula square(const Formula &x) { return x * x; }
static Formula logicalNot(const Formula &x) { return equal(x, 0.0); }

ArrayRef<OperatorInfo> qgraph::tflite::getActivationOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {ABS, "x>x", Number, importAbs},
      {CEIL, "x>x", Float, importPlain<qgraph::ceil>},
      {COS, "x>x", Float, importPlain<qgraph::cos>},
      {ELU, "x>x", Float | Quantized8, importElu},
      {EXP, "x>x", Real, importExp},
      {FLOOR, "x>x", Float, importPlain<qgraph::floor>},
      {GELU, "x>x", Real, importGelu},
      {HARD_SWISH, "x>x", Float | Quantized8, importHardSwish},
      {LEAKY_RELU, "x>x", Real, importLeakyRelu},
      {LOG, "x>x", Real, importLog},
      {LOGICAL_NOT, "x>x", Bool, importPlain<logicalNot>},
      {LOGISTIC, "x>x", Real, importLogistic},
      {NEG, "x>x", Float | Integer, importPlain<negate>},
      {RELU, "x>x", Real, importRelu<Activation::RELU>},
      {RELU6, "x>x", Real, importRelu<Activation::RELU6>},
      {RELU_0_TO_1, "x>x", Real, importRelu0To1},
      {RELU_N1_TO_1, "x>x", Real, importRelu<Activation::RELU_N1_TO_1>},
      {ROUND, "x>x", Float, importPlain<roundFromFloor>},
      {RSQRT, "x>x", Real, importRsqrt},
      {SIGN, "x>x", Float | Integer, importPlain<signOrZero>},
      {SIN, "x>x", Float, importPlain<qgraph::sin>},
      {SQRT, "x>x", Float, importPlain<qgraph::sqrt>},
      {SQUARE, "x>x", Float, importPlain<square>},
      {TANH, "x>x", Real, importTanh},
  };
  return operators;
}
