//===- Microsoft.cpp - ONNX Runtime's own quantized ops -------------------===//
//
// No standard defines them, so each follows the steps of ONNX Runtime's kernel
// for x86 with FMA.
//
//===----------------------------------------------------------------------===//

#include "Codes.h"
#include "Windows.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

static Parameters readSingle(Node &node, size_t input, Type storage) {
  (void)verifyOneElement(node[input], "a scale",
                         [&] { return node.emitError(); });
  return Parameters::read(node, input, storage);
}

/// The real values of an input that its scale and zero point follow.
static Value readReal(Node &node, size_t input) {
  return dequantize(node, node[input],
                    readSingle(node, input + 1, node.getElement(input)));
}

/// Quantizes by the scale at `input`, to the type of the first input.
static Results giveCodes(Node &node, Value real, size_t input) {
  return Values{
      quantize(node, real, readSingle(node, input, node.getElement(0)))};
}

namespace {
/// A scale and a zero point, as float scalars.
struct Scalars {
  static Scalars read(Node &node, size_t input) {
    auto [scale, zeroPoint] = readSingle(node, input, node.getElement(0));
    auto asScalar = [&](Value one) {
      return node.evaluate(f32(node.apply<ReshapeOp>(one, node.indices({}))));
    };
    return {asScalar(scale), asScalar(zeroPoint)};
  }

  Value scale, zero;
};
} // namespace

/// Rounds floats that already include the zero point, to the first input's
/// type. With an odd zero point, ties then go the other way than in
/// QuantizeLinear.
static Value roundToCodes(Node &node, const Formula &codes) {
  Type storage = node.getElement(0);
  return quantize(node, node.evaluate(codes),
                  {createFloat(node.b, node.b.getLoc(), 1),
                   createZeros(node.b, node.b.getLoc(),
                               RankedTensorType::get({}, storage))});
}

/// `code * ratio + addend`, rounded once: float64 holds the product exactly.
static Formula multiplyAdd(const Formula &code, const Formula &ratio,
                           const Formula &addend) {
  return f32(f64(code) * f64(ratio) + f64(addend));
}

/// Whether only the first of two tensors is broadcast along the innermost axis
/// that has more than one element.
static bool standsStill(Value first, Value second) {
  Shape lhs = getShapeOf(first);
  Shape rhs = getShapeOf(second);
  if (!lhs.hasRank() || !rhs.hasRank())
    return false;
  for (auto [own, other] : llvm::zip_longest(llvm::reverse(lhs.getDims()),
                                             llvm::reverse(rhs.getDims())))
    if (own.value_or(1) != 1 || other.value_or(1) != 1)
      return own.value_or(1) == 1;
  return true;
}

static Results importAdd(Node &node) {
  node.requireSameElement({node[0], node[3]});
  // The operand that stands still is added first.
  size_t outer = standsStill(node[0], node[3]) ? 3 : 0;
  size_t inner = 3 - outer;
  Scalars a = Scalars::read(node, outer + 1);
  Scalars b = Scalars::read(node, inner + 1);
  Scalars y = Scalars::read(node, 6);
  Value aRatio = node.evaluate(Formula(a.scale) / y.scale);
  Value bRatio = node.evaluate(Formula(b.scale) / y.scale);
  Value offset = node.evaluate(
      y.zero - multiplyAdd(a.zero, aRatio, Formula(b.zero) * bRatio));
  return Values{roundToCodes(
      node, multiplyAdd(node[outer], aRatio,
                        multiplyAdd(node[inner], bRatio, offset)))};
}

static Results importMul(Node &node) {
  node.requireSameElement({node[0], node[3]});
  Scalars a = Scalars::read(node, 1);
  Scalars b = Scalars::read(node, 4);
  Scalars y = Scalars::read(node, 6);
  Value ratio = node.evaluate(Formula(a.scale) * b.scale / y.scale);
  return Values{roundToCodes(
      node,
      (f32(node[0]) - a.zero) * (f32(node[3]) - b.zero) * ratio + y.zero)};
}

static Results importSigmoid(Node &node) {
  return giveCodes(node, node.evaluate(sigmoid(readReal(node, 0))), 3);
}

static Results importLeakyRelu(Node &node) {
  return giveCodes(node, node.evaluate(leakyRelu(node, readReal(node, 0))), 3);
}

/// `exp(-distance * scale)`, times some factor, for rows of `length` codes.
static Value getExponentials(Node &node, const Formula &distance, Value scale,
                             int64_t length) {
  DenseElementsAttr known = evaluateIfConstant(scale);
  if (!known || length <= 0)
    return node.evaluate(exp(-f32(distance) * scale));
  // The factor keeps a row's sum just within float32, and decides the last bit.
  double step = known.getSplatValue<float>();
  float room = std::numeric_limits<float>::max() / static_cast<float>(length);
  double shift = (static_cast<float>(std::log(double{room})) - 5) / step;
  auto table = llvm::map_to_vector(llvm::seq(256), [&](int steps) {
    return static_cast<float>(std::exp((shift - steps) * step));
  });
  return node.gather(node.floats(table), node.evaluate(distance), 0);
}

static Results importSoftmax(Node &node) {
  Scalars x = Scalars::read(node, 1);
  Scalars y = Scalars::read(node, 3);
  auto reduceRows = [&](Reduction kind, Value rows) {
    return node.create<ReduceOp>(getElementTypeOrSelf(rows), kind, rows,
                                 node.indices({-1}), /*keep_dims=*/true);
  };
  return Values{applyAlongAxis(
      node, node[0], node.getInt("opset", node.opset), /*defaultAxis=*/-1,
      [&](Value codes) {
        if (node.hasFailed())
          return codes;
        Value wide = node.evaluate(i32(codes));
        Value terms = getExponentials(
            node, Formula(reduceRows(Reduction::Max, wide)) - wide, x.scale,
            node.getDims(codes).back());
        Value levels = node.evaluate(floor(1.0 / Formula(y.scale)));
        Formula steps =
            roundEven(f64(terms) * levels / reduceRows(Reduction::Sum, terms));
        return roundToCodes(node, f32(steps) + y.zero);
      })};
}

/// Applies `pool` with the channels first, wherever the node has them.
static Results inNodeLayout(Node &node, Value input,
                            function_ref<Value(Value)> pool) {
  if (!node.getFlag("channels_last"))
    return Values{pool(input)};
  return Values{toChannelsLast(node, pool(toChannelsFirst(node, input)))};
}

// The sum is of integers, and the count goes into the ratio.
static Results importGlobalAveragePool(Node &node) {
  Parameters x = readSingle(node, 1, node.getElement(0));
  Parameters y = readSingle(node, 3, node.getElement(0));
  return inNodeLayout(node, node[0], [&](Value codes) {
    if (!x.getType() || !y.getType())
      return quantize(
          node, buildGlobalAveragePool(node, dequantize(node, codes, x)), y);
    Dims axes = llvm::to_vector<4>(
        llvm::seq<int64_t>(2, std::max<int64_t>(2, node.getRank(codes))));
    Value mean = node.create<MeanOp>(
        y.getType(), node.reinterpret(codes, x.getType()), node.indices(axes),
        /*keep_dims=*/true,
        node.b.getAttr<RescaleAttr>(RescaleMethod::Float, RatioPrecision::F32));
    return node.reinterpret(mean, y.getStorage());
  });
}

/// Whether the node's one window is the whole of its input.
static bool poolsEverything(Node &node) {
  ArrayRef<int64_t> dims = node.getDims(node[0]);
  if (dims.size() < 3)
    return false;
  ArrayRef<int64_t> cells =
      dims.slice(node.getFlag("channels_last") ? 1 : 2, dims.size() - 2);
  return cells == ArrayRef(node.getInts("kernel_shape")) &&
         !node.getString("auto_pad", "").starts_with("SAME") &&
         !unlessAll(node, node.getInts("pads"), 0);
}

static Results importAveragePool(Node &node) {
  if (poolsEverything(node)) {
    node.ignore({"ceil_mode", "count_include_pad", "strides"});
    return importGlobalAveragePool(node);
  }
  Scalars y = Scalars::read(node, 3);
  return inNodeLayout(node, readReal(node, 0), [&](Value reals) {
    Formula average = buildAveragePool(node, reals, /*countsOverhang=*/true);
    return roundToCodes(node, average / y.scale + y.zero);
  });
}

static Results importConcat(Node &node) {
  if (node.inputs.size() % 3 != 2 || !node.find("axis", AttributeProto::INT))
    return node.emitError()
           << "expected an axis, and a scale and a zero point with each tensor";
  SmallVector<Value> parts;
  for (size_t input = 2; input < node.inputs.size(); input += 3)
    parts.push_back(readReal(node, input));
  Value joined = node.concat(parts, node.getInt("axis", 0));
  return Values{
      quantize(node, joined, readSingle(node, 0, node.getElement(1)))};
}

static Results importWhere(Node &node) {
  node.requireSameElement({node[1], node[4]});
  Parameters y = readSingle(node, 7, node.getElement(1));
  Formula ifTrue = quantize(node, readReal(node, 1), y);
  Formula ifFalse = quantize(node, readReal(node, 4), y);
  return Values{
      node.evaluate(select(node[0], ifTrue, ifFalse), node.getElement(1))};
}

ArrayRef<Operator> qgraph::onnx::getMicrosoftOperators() {
  static const Operator operators[] = {
      {"com.microsoft.QLinearAdd", "qfQqfQfQ", importAdd},
      {"com.microsoft.QLinearAveragePool", "qfQfQ", importAveragePool},
      {"com.microsoft.QLinearConcat", "fqqfx*", importConcat},
      {"com.microsoft.QLinearGlobalAveragePool", "qfQfQ",
       importGlobalAveragePool},
      {"com.microsoft.QLinearLeakyRelu", "qfQfQ", importLeakyRelu},
      {"com.microsoft.QLinearMul", "qfQqfQfQ", importMul},
      {"com.microsoft.QLinearSigmoid", "qfQfQ", importSigmoid},
      {"com.microsoft.QLinearSoftmax", "qfQfQ", importSoftmax},
      {"com.microsoft.QLinearWhere", "bqfqqfqfq", importWhere},
  };
  return operators;
}
