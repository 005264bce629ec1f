//===- Products.cpp - Sums of products, in each form ----------------------===//

#include "Products.h"

#include "quant-opt/Dialect/Evaluate.h"
#include "quant-opt/Dialect/FixedPoint.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

/// `acc * ratio` for each channel, as the int16 kernels round it.
static Formula rescaleWideSums(Node &node, const Products &products,
                               const Formula &sums) {
  bool isWide = sums.getKind() == Formula::Kind::I64;
  float from = getQuantization(products.input.getType()).scale;
  float to = node.getResultType().scale;
  SmallVector<float> scales;
  SmallVector<int32_t> mantissas;
  SmallVector<int32_t> exponents;
  for (const Quantization &channel :
       getChannelQuantizations(products.weights.getType())) {
    auto [mantissa, exponent] = splitRatio(getRatio(
        node.getPrecision(products.precision), from, channel.scale, to));
    scales.push_back(channel.scale);
    mantissas.push_back(mantissa);
    exponents.push_back(exponent);
  }
  if (products.method == RescaleMethod::Double)
    return i32(
        clamp(roundAway(f64(sums) *
                        (f64(node.createVector<float>(scales)) * from / to)),
              -0x1p17, 0x1p17));
  Formula mantissa = node.createVector<int32_t>(mantissas);
  Formula exponent = node.createVector<int32_t>(exponents);
  if (!isWide)
    return scale(sums, mantissa, exponent);
  // One rounding, with a mantissa of 15 bits.
  Value narrow = node.evaluate(min((i64(mantissa) + 0x8000) >> 16, 0x7fff));
  Value shift = node.evaluate(i64(max(15 - exponent, 1)));
  Value half = node.evaluate(i64(1) << (Formula(shift) - 1));
  return i32((sums * narrow + half) >> shift);
}

static Value buildWide(Node &node, const Products &products,
                       MultiplyFn multiply) {
  bool hasNarrowBias =
      products.bias && getElementTypeOrSelf(products.bias).isInteger(32);
  Formula sums = multiply(node.b.getIntegerType(hasNarrowBias ? 32 : 64),
                          products.input, {}, {}, {});
  if (products.bias)
    sums = sums + products.bias;
  return node.fromSteps(rescaleWideSums(node, products, sums),
                        node.getClamp(products.activation));
}

namespace {
/// Floats as integers that are centred on zero.
struct DynamicCodes {
  Formula steps;
  Value scale;
};
} // namespace

static DynamicCodes quantizeSymmetrically(Node &node, Value reals, Value axes) {
  Formula range = node.reduce(Reduction::Max, abs(Formula(reals)), axes);
  Value inverse = node.evaluate(select(equal(range, 0.0), 0.0, 127 / range));
  return {clamp(i32(roundAway(Formula(reals) * inverse)), -127, 127),
          node.evaluate(select(equal(range, 0.0), 1, range / 127))};
}

static DynamicCodes quantizeAsymmetrically(Node &node, Value reals,
                                           Value axes) {
  Formula low = f64(min(0.0, node.reduce(Reduction::Min, reals, axes)));
  Formula high = f64(max(0.0, node.reduce(Reduction::Max, reals, axes)));
  Formula step = select(equal(low, high), 1, (high - low) / 255);
  // The zero point comes from the end that errs less.
  Formula zero = select(128 + abs(low / step) < 127 + abs(high / step),
                        -128 - low / step, 127 - high / step);
  Value offset = node.evaluate(f32(roundAway(clamp(zero, -128, 127))));
  Value scale = node.evaluate(f32(step));
  Formula stored =
      roundAway(offset + Formula(reals) * node.evaluate(1 / Formula(scale)));
  return {i32(clamp(stored, -128, 127) - offset), scale};
}

static Value buildHybrid(Node &node, const Products &products,
                         MultiplyFn multiply) {
  Value axes = node.indices(products.scaledAxes);
  auto [steps, inputScale] =
      products.isAsymmetric ? quantizeAsymmetrically(node, products.input, axes)
                            : quantizeSymmetrically(node, products.input, axes);
  // Less a zero point, which differs between images, the codes need nine bits.
  Quantization unit{
      .scale = 1, .isSigned = true, .bits = products.isAsymmetric ? 16U : 8U};
  unit.range = unit.getStorageRange();
  Type element = getQuantizedType(node.b.getContext(), unit);
  Value codes =
      node.reinterpret(node.evaluate(steps, getStorageType(element)), element);
  Formula sums = f32(multiply(node.b.getI32Type(), codes, {}, {}, {}));

  auto scales = llvm::map_to_vector(
      getChannelQuantizations(products.weights.getType()),
      [](const Quantization &channel) { return channel.scale; });
  Formula weightScale = node.createVector<float>(scales);
  Formula reals = products.scalesInTurn ? sums * weightScale * inputScale
                                        : sums * (weightScale * inputScale);
  if (products.bias)
    reals = reals + products.bias;
  return node.evaluate(node.activate(reals, products.activation),
                       node.resultElement);
}

Value qgraph::tflite::buildProducts(Node &node, const Products &products,
                                    MultiplyFn multiply) {
  bool isHybrid = node.isFloat() && isQuantized(products.weights);
  if (!isHybrid && !isQuantizedTo16Bits(products.input))
    return multiply(node.resultElement, products.input, products.bias,
                    node.getClamp(products.activation),
                    node.getRescale(products.precision, products.method));
  if (products.bias && getElementTypeOrSelf(products.bias).isF32() != isHybrid)
    node.emitError() << "expected " << (isHybrid ? "a float" : "an integer")
                     << " bias";
  if (products.bias && node.getRank(products.bias) != 1)
    node.emitError() << "expected a bias of rank 1";
  if (node.hasFailed())
    return products.input;
  return isHybrid ? buildHybrid(node, products, multiply)
                  : buildWide(node, products, multiply);
}
