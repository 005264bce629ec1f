//===- Normalization.cpp - Functions of whole rows ------------------------===//

#include "../Taps.h"
#include "FixedFunctions.h"

#include "quant-opt/Dialect/FixedPoint.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

static Formula reduceRows(Node &node, Reduction kind, const Formula &values) {
  return node.reduce(kind, values, node.indices({-1}));
}

/// Each input less the largest in its row.
static Formula getDistances(Node &node) {
  Formula stored = node.getStored(node[0]);
  return stored - reduceRows(node, Reduction::Max, stored);
}

/// Exponentials over [-10, 0] and the reciprocal over [1, 2] come from tables.
/// `T` is the precision in which those are filled.
template <typename T>
static Value buildSoftmax16(Node &node, float beta) {
  constexpr T levels = 65535;
  auto exponentials = sampleFunction<T>(10 / levels, 32767, 2 / levels,
                                        [](T x) { return std::exp(x); });
  auto reciprocals = sampleFunction<T>(1 / levels, -32768, 2 / levels,
                                       [](T x) { return 1 / (1 + x); });
  auto toInt16 = [](const Formula &x) { return clamp(x, -32768, 32767); };
  Formula position = scale(getDistances(node),
                           node.getRatio(node.getInputType().scale, beta, 1) /
                               (10.0 / levels)) +
                     32767;
  Value terms =
      node.evaluate(interpolateSamples(node, exponentials, toInt16(position)));
  Formula sum = max(reduceRows(node, Reduction::Sum, terms), 1);
  Formula zeros = node.evaluate(countLeadingZeros(sum));
  Formula normal = i32(((i64(sum) << (zeros - 1)) + (1 << 13)) >> 14);
  Value inverse = node.evaluate(
      interpolateSamples(node, reciprocals, toInt16(normal - (3 << 15))));
  Formula shift = max(31 - zeros, 1);
  return node.fromStored(clamp(
      (Formula(terms) * inverse + (1 << (shift - 1))) >> shift, 0.0, 32767));
}

static Results importSoftmax(Node &node) {
  float beta = node.getOption(&SoftmaxOptionsT::beta);
  if (isQuantizedTo16Bits(node[0]) && isPerTensor16Bit(node.resultElement))
    return {node.runtime == TFLiteRuntime::Micro
                ? buildSoftmax16<float>(node, beta)
                : buildSoftmax16<double>(node, beta)};
  // The reference spans the type, whatever scale the file gives the result.
  Type element = node.resultElement;
  if (!node.isFloat()) {
    Quantization type = node.getResultType();
    type.scale = 1 / static_cast<float>(1 << type.bits);
    type.zeroPoint = type.range.min;
    element = getQuantizedType(node.b.getContext(), type);
  }
  return {
      node.create<SoftmaxOp>(element, node[0], node.b.getF32FloatAttr(beta))};
}

static Results importLogSoftmax(Node &node) {
  Formula distance = getDistances(node);
  if (node.isFloat())
    return {node.evaluate(
        distance -
        node.evaluate(log(reduceRows(node, Reduction::Sum, exp(distance)))))};

  float step = node.getInputType().scale;
  Multiplier toQ26 = getSoftmaxMultiplier(step);
  Formula exponentials =
      node.gather(node.createVector<int32_t>(getSoftmaxExponentials(step)),
                  node.evaluate(-distance), 0);
  Formula sum = reduceRows(node, Reduction::Sum,
                           i64(shiftRightRounding(exponentials, 12)));
  Formula logarithm = node.evaluate(
      logOfSum(i32(min(sum, std::numeric_limits<int32_t>::max()))));
  // From here down, the difference would not fit Q26.
  Formula lowest = node.evaluate(
      max(static_cast<double>(-getSoftmaxReach(toQ26) - 1),
          scale(logarithm + std::numeric_limits<int32_t>::min(),
                std::ldexp(1, 31 - toQ26.exponent) / toQ26.mantissa)));
  Formula sixteenths = shiftRightRounding(
      scale(distance, toQ26.mantissa, toQ26.exponent) - logarithm, 22);
  return {node.fromStored(
      select(lowest < distance, clamp(sixteenths, -255, 0.0), -255) +
      node.getResultType().range.max)};
}

static Results importL2Normalization(Node &node) {
  Formula x = node.isFloat() ? node[0] : node.getSteps(node[0]);
  Formula squares = reduceRows(node, Reduction::Sum, x * x);
  if (node.isFloat())
    return {node.evaluate(x / node.evaluate(max(sqrt(squares), 1e-6)))};

  Quantization result = node.getResultType();
  if (result.scale != 1.0F / 128 || result.zeroPoint != result.range.min + 128)
    node.emitError() << "expected a result with scale 1/128 and zero point "
                     << result.range.min + 128;
  RunTimeMultiplier inverse = invertRoot(max(squares, 0.0));
  Formula mantissa = node.evaluate(inverse.mantissa);
  Formula exponent = node.evaluate(inverse.exponent);
  return {node.fromSteps(result.isSigned ? scale(x, mantissa, exponent + 7)
                                         : scale(x << 7, mantissa, exponent))};
}

static Results importLocalResponse(Node &node) {
  using Options = LocalResponseNormalizationOptionsT;
  int64_t radius = node.getOption(&Options::radius);
  if (node.getRank(node[0]) != 4)
    return node.emitError() << "expected an image of rank 4";
  // The reference's window stops one channel short.
  Formula sum = radius == 0
                    ? f32(0.0)
                    : sumNearbySquares(node, node[0], 3, radius, radius - 1);
  Formula divisor =
      node.getOption(&Options::bias) + node.getOption(&Options::alpha) * sum;
  return {
      node.evaluate(node[0] * pow(divisor, -node.getOption(&Options::beta)))};
}

ArrayRef<OperatorInfo> qgraph::tflite::getNormalizationOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {L2_NORMALIZATION, "x>x", Float | Quantized8, importL2Normalization},
      {LOCAL_RESPONSE_NORMALIZATION, "x>x", Float, importLocalResponse},
      {LOG_SOFTMAX, "x>x", Float | Quantized8, importLogSoftmax},
      {SOFTMAX, "x>r", Real, importSoftmax},
  };
  return operators;
}
