//===- Products.cpp - Sums of products, in each form ----------------------===//

#include "Products.h"

#include "Dialect/Weights.h"
#include "Scope.h"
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
  return node.scaleWide(sums, mantissa, exponent);
}

static ArrayAttr getClamp(Node &node, const Products &products) {
  return products.activation ? node.getClamp(*products.activation) : nullptr;
}

static Type getWideSumType(Node &node, const Products &products) {
  using enum tflite::TensorType;
  bool isNarrow = products.biasType == INT32;
  if (products.bias)
    isNarrow = getElementTypeOrSelf(products.bias).isInteger(32);
  if (products.biasType != FLOAT32 &&
      products.biasType != (isNarrow ? INT32 : INT64))
    node.emitError()
        << "expected the options to give the bias's type, INT32 or "
           "INT64, found "
        << EnumNameTensorType(products.biasType);
  return node.b.getIntegerType(isNarrow ? 32 : 64);
}

static Value buildWide(Node &node, const Products &products,
                       MultiplyFn multiply) {
  Formula sums =
      multiply(getWideSumType(node, products), products.input, {}, {}, {});
  if (products.bias)
    sums = sums + products.bias;
  return node.fromSteps(rescaleWideSums(node, products, sums),
                        getClamp(node, products));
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
  if (products.activation)
    reals = node.activate(reals, *products.activation);
  return node.evaluate(reals, node.resultElement);
}

Value qgraph::tflite::buildProducts(Node &node, const Products &products,
                                    MultiplyFn multiply) {
  bool isHybrid = node.isFloat() && isQuantized(products.weights);
  if (!isHybrid && !isQuantizedTo16Bits(products.input))
    return multiply(node.resultElement, products.input, products.bias,
                    getClamp(node, products),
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

// The reference rounds each block's sum as a whole, so the last bits differ.
Value qgraph::tflite::buildBlockProducts(Node &node, const Products &products,
                                         const Blocks &blocks) {
  Dims dims = node.getStaticDims(products.weights, 2, "weights");
  std::optional<ConstantData> codes = ConstantData::find(products.weights);
  FailureOr<DenseElementsAttr> scales =
      node.scope.graph.getData(blocks.scales(), node.b.getLoc());
  if (!codes || failed(scales) || blocks.size() < 1 || dims[1] % 2 != 0 ||
      dims[1] % blocks.size() != 0 ||
      scales->size() != dims[0] * dims[1] / blocks.size())
    node.emitError() << "expected rows of whole blocks and of an even length, "
                        "and a scale for each block";
  if (products.activation != Activation::NONE)
    node.emitError() << "an activation after blockwise weights is unsupported";
  if (node.hasFailed())
    return products.input;
  constexpr uint8_t middle = 8;
  auto scale = scales->value_begin<float>();
  auto fill = [&](int64_t row, MutableArrayRef<BlockRows::Block> parts,
                  MutableArrayRef<uint8_t> terms) {
    for (BlockRows::Block &part : parts)
      part = {*scale++, middle};
    for (auto [index, term] : llvm::enumerate(terms))
      term = codes->get()[row * dims[1] + index] + middle;
  };
  Value weights =
      createBlockWeights(node.b, dims[0], dims[1], 4, blocks.size(), fill);
  auto [steps, inputScale] =
      quantizeAsymmetrically(node, products.input, node.indices({-1}));
  Formula reals = Formula(node.apply<BlockMatMulOp>(
                      node.evaluate(f32(steps)), weights, InputScales::None)) *
                  inputScale;
  return node.evaluate(products.bias ? reals + products.bias : reals,
                       node.resultElement);
}

Value qgraph::tflite::joinWeights(Node &node, ArrayRef<Value> tensors) {
  SmallVector<Quantization> rows;
  Values stored;
  for (Value tensor : tensors) {
    if (isQuantized(tensor) != isQuantized(tensors[0]))
      node.emitError()
          << "expected weights that are all quantized or all float";
    if (isQuantized(tensor)) {
      Quantization type = getQuantization(tensor.getType());
      if (!type.isSigned || getQuantizedAxis(tensor.getType()))
        node.emitError()
            << "uint8 weights, and those with several scales, are unsupported";
      type.zeroPoint = 0;
      rows.append(node.getStaticDims(tensor, 2, "a matrix of weights")[0],
                  type);
    }
    stored.push_back(
        node.withElement(tensor, getStorageType(getElementTypeOrSelf(tensor))));
  }
  Value joined = node.joinRows(stored);
  return rows.empty() || node.hasFailed()
             ? joined
             : node.reinterpret(joined,
                                getQuantizedType(node.b.getContext(), rows, 0));
}

Value qgraph::tflite::weigh(Node &node, Value input, Value weights, Value bias,
                            bool isAsymmetric) {
  auto multiply = [&](Type element, Value rows, Value offsets, ArrayAttr = {},
                      RescaleAttr = {}) {
    return node.create<MatMulOp>(element, rows, weights, offsets,
                                 /*transpose_weights=*/true, ArrayAttr(),
                                 RescaleAttr());
  };
  if (isQuantized(input))
    return multiply(node.b.getI32Type(), input, bias);
  return buildProducts(node,
                       {.input = input,
                        .weights = weights,
                        .bias = bias,
                        .scaledAxes = {-1},
                        .isAsymmetric = isAsymmetric},
                       multiply);
}
