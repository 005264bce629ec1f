//===- Elementwise.cpp - Arithmetic, activations and logic ----------------===//

#include "Node.h"

#include "mlir/IR/Matchers.h"

#include <numbers>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

using Term = const Formula &;

constexpr float infinity = std::numeric_limits<float>::infinity();

static Formula isFalse(Term x) { return equal(x, 0.0); }
static Formula isNaN(Term x) { return isFalse(equal(x, x)); }
static Formula hardSigmoid(Term x, double alpha, double beta) {
  return clamp(x * alpha + beta, 0.0, 1.0);
}
static Formula softplus(Term x) { return max(x, 0.0) + log1p(exp(-abs(x))); }

/// The only element of a constant.
static std::optional<double> readScalar(Value tensor) {
  DenseElementsAttr constant;
  if (!tensor || !matchPattern(tensor, m_Constant(&constant)) ||
      constant.size() != 1)
    return std::nullopt;
  if (isa<FloatType>(constant.getElementType()))
    return constant.getSplatValue<APFloat>().convertToDouble();
  return constant.getSplatValue<APInt>().roundToDouble(
      !constant.getElementType().isUnsignedInteger());
}

/// An op whose result has the type of its first input.
static Results give(Node &node, Term formula) {
  return Values{node.evaluate(formula, node.getElement(0))};
}

template <Formula (*Function)(Term)>
static Results unary(Node &node) {
  return give(node, Function(node[0]));
}

/// Combines any number of inputs from the left.
static Results combine(Node &node, function_ref<Formula(Term, Term)> function) {
  node.requireSameElement(node.inputs);
  Value result = node[0];
  for (Value next : llvm::drop_begin(node.inputs))
    result = node.evaluate(function(result, next), node.getElement(0));
  return Values{result};
}

/// On floats these are core ops, which can be fused.
template <typename OpT, typename Function>
static Results arithmetic(Node &node) {
  if (!node.getElement(0).isF32())
    return combine(node, Function());
  node.requireSameElement(node.inputs);
  Value result = node[0];
  for (Value next : llvm::drop_begin(node.inputs))
    result = node.combine<OpT>(result, next);
  return Values{result};
}

static Results importMean(Node &node) {
  Value sum = arithmetic<AddOp, std::plus<>>(node).front();
  return give(node, Formula(sum) / static_cast<double>(node.inputs.size()));
}

static Results importDiv(Node &node) {
  if (isa<FloatType>(node.getElement(0)))
    return combine(node, std::divides());
  node.requireDivisor(node[1]);
  return combine(node, divideIntegers);
}

static Results importMod(Node &node) {
  if (node.getElement(0).isF64())
    return node.emitError() << "unsupported on doubles";
  if (node.getElement(0).isInteger())
    node.requireDivisor(node[1]);
  return combine(node, node.getFlag("fmod") ? truncatedRest : wrap);
}

template <Formula (*Pick)(Term, Term)>
static Results extreme(Node &node) {
  return combine(
      node, [](Term a, Term b) { return select(isNaN(b), b, Pick(a, b)); });
}

static Results importPow(Node &node) {
  Formula x = node[0];
  std::optional<double> known = readScalar(node[1]);
  if (known && node.getRank(node[1]) <= node.getRank(node[0])) {
    if (*known == 2 || *known == 3)
      return give(node, *known == 2 ? x * x : x * x * x);
    if (*known == 0.5 && isa<FloatType>(node.getElement(0)))
      return give(node, select(-infinity < x, abs(sqrt(x)), abs(x)));
  }
  if (!node.getElement(0).isF32())
    return node.emitError() << "powers of integers and doubles, but for "
                               "squares and cubes, are unsupported";
  return give(node, pow(x, node[1]));
}

static Results buildClamp(Node &node, double low, double high) {
  return Values{
      node.apply<ClampOp>(node[0], node.b.getF64ArrayAttr({low, high}))};
}

static Results importRelu(Node &node) {
  return node.getElement(0).isF32() ? buildClamp(node, 0, infinity)
                                    : give(node, max(node[0], 0.0));
}

static Results importClip(Node &node) {
  node.requireSameElement(node.inputs);
  // A bound that is left out is the finite end of the type.
  constexpr float largest = std::numeric_limits<float>::max();
  bool isFloat = node.getElement(0).isF32();
  std::optional<double> low = node[1] || !isFloat
                                  ? readScalar(node[1])
                                  : node.getFloat("min", -largest);
  std::optional<double> high =
      node[2] || !isFloat ? readScalar(node[2]) : node.getFloat("max", largest);
  if (isFloat && low && high && !std::isunordered(*low, *high))
    return buildClamp(node, std::min(*low, *high), *high);
  Formula x = node[0];
  if (node[1] || low)
    x = max(x, node[1] ? Formula(node[1]) : *low);
  if (node[2] || high)
    x = min(x, node[2] ? Formula(node[2]) : *high);
  return give(node, x);
}

static Formula gelu(Term x) {
  return 0.5 * x * (1.0 + erf(x * std::sqrt(0.5)));
}

static Formula tanhGelu(Term x) {
  return 0.5 * x *
         (1.0 +
          tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

static Results importGelu(Node &node) {
  StringRef form = node.getString("approximate", "none");
  if (form != "none" && form != "tanh")
    return node.emitError()
           << "expected the approximation none or tanh, found '" << form << "'";
  return form == "none" ? unary<gelu>(node) : unary<tanhGelu>(node);
}

template <Formula (*Function)(Term)>
static Results afterBias(Node &node) {
  return give(node, Function(node[1] ? node.combine<AddOp>(node[0], node[1])
                                     : node[0]));
}

static Results buildSwish(Node &node, float defaultAlpha) {
  Formula x = node[0];
  return give(node, x * sigmoid(x * node.getFloat("alpha", defaultAlpha)));
}

static Formula leak(Term x, Term slope) {
  return select(x < 0.0, x * slope, x);
}

Formula qgraph::onnx::leakyRelu(Node &node, Term x) {
  return leak(x, node.getFloat("alpha", 0.01F));
}

static Results importElu(Node &node) {
  Formula x = node[0];
  return give(node,
              select(x < 0.0, (exp(x) - 1.0) * node.getFloat("alpha", 1), x));
}

static Results importHardSigmoid(Node &node) {
  float alpha = node.getFloat("alpha", 0.2F);
  return give(node, hardSigmoid(node[0], alpha, node.getFloat("beta", 0.5)));
}

static Results importIsInf(Node &node) {
  auto detects = [&](StringRef side, double value) {
    return equal(node[0], node.getFlag(side, true) ? value : std::nan(""));
  };
  return Values{node.evaluate(detects("detect_negative", -infinity) |
                              detects("detect_positive", infinity))};
}

template <typename Function>
static Results bitwise(Node &node) {
  if (!node.getElement(0).isInteger())
    return node.emitError() << "expected integers";
  return node[1] ? combine(node, Function())
                 : give(node, Function()(Formula(node[0]), -1));
}

static Formula tan(Term x) { return sin(x) / cos(x); }
static Formula atan(Term x) { return atan2(x, 1.0); }
/// The other side of a right triangle in the unit circle.
static Formula getLeg(Term x) { return sqrt(1.0 - f64(x) * x); }
static Formula asin(Term x) { return atan2(x, getLeg(x)); }
static Formula acos(Term x) { return atan2(getLeg(x), x); }
static Formula cosh(Term x) { return 0.5 * (expWide(x) + expWide(-x)); }
static Formula sinh(Term x) {
  return select(abs(x) < 1e-4, x, 0.5 * (expWide(x) - expWide(-x)));
}

static Results compare(Node &node, Term relation) {
  node.requireSameElement(node.inputs);
  return Values{node.evaluate(relation)};
}

static Results importWhere(Node &node) {
  node.requireSameElement({node[1], node[2]});
  return Values{
      node.evaluate(select(node[0], node[1], node[2]), node.getElement(1))};
}

static Results convert(Node &node, Type element) {
  node.ignore({"saturate", "round_mode"}); // Both are about 8-bit floats.
  if (!element)
    return node.emitError() << "expected the attribute 'to'";
  if (node.narrowResult == Narrow::Half && node.narrowInputs[0] == Narrow::Half)
    return Values{node[0]};
  Formula x = node[0];
  if (node.narrowResult == Narrow::Half && node.getElement(0).isF64())
    return node.emitError() << "a cast from double to float16 is unsupported";
  if (node.narrowResult == Narrow::Half)
    x = fromHalfBits(toHalfBits(f32(x)));
  else if (node.narrowResult != Narrow::No)
    return node.emitError() << "a cast to four bits is unsupported";
  return Values{
      node.evaluate(element.isInteger(1) ? isFalse(isFalse(x)) : x, element)};
}

static Results importCastLike(Node &node) {
  node.narrowResult = node.narrowInputs[1];
  return convert(node, node.getElement(1));
}

static Results importDropout(Node &node) {
  node.ignore({"ratio", "seed"});
  if (node[2] && !readScalar(node[2]))
    node.emitUnknown("a training mode that arrives at run time", node[2],
                     Need::Value);
  if (node[2] && readScalar(node[2]) != 0.0)
    return node.emitError() << "training is unsupported";
  return Values{node[0]};
}

ArrayRef<Operator> qgraph::onnx::getElementwiseOperators() {
  static const Operator operators[] = {
      {"Abs", "x", unary<abs>},
      {"Acos", "f", unary<acos>},
      {"Add", "xx", arithmetic<AddOp, std::plus<>>},
      {"And", "bb", bitwise<std::bit_and<>>},
      {"Asin", "f", unary<asin>},
      {"Atan", "f", unary<atan>},
      {"BitwiseAnd", "xx", bitwise<std::bit_and<>>},
      {"BitwiseNot", "x", bitwise<std::bit_xor<>>},
      {"BitwiseOr", "xx", bitwise<std::bit_or<>>},
      {"BitwiseXor", "xx", bitwise<std::bit_xor<>>},
      {"Cast", "x", [](Node &n) { return convert(n, n.getType("to", {})); }},
      {"CastLike", "xx", importCastLike},
      {"Ceil", "r", unary<ceil>},
      {"Clip", "xXX", importClip},
      {"Cos", "f", unary<cos>},
      {"Cosh", "f", unary<cosh>},
      {"Div", "xx", importDiv},
      {"Dropout", "fFB", importDropout},
      {"Elu", "f", importElu},
      {"Equal", "xx", [](Node &n) { return compare(n, equal(n[0], n[1])); }},
      {"Erf", "n", unary<erf>},
      {"Exp", "f", unary<exp>},
      {"Floor", "r", unary<floor>},
      {"Gelu", "f", importGelu},
      {"Greater", "xx",
       [](Node &n) { return compare(n, Formula(n[1]) < n[0]); }},
      {"GreaterOrEqual", "xx",
       [](Node &n) { return compare(n, Formula(n[1]) <= n[0]); }},
      {"HardSigmoid", "f", importHardSigmoid},
      {"HardSwish", "f",
       [](Node &n) { return give(n, n[0] * hardSigmoid(n[0], 1.0 / 6, 0.5)); }},
      {"Identity", "x", [](Node &n) -> Results { return Values{n[0]}; }},
      {"IsInf", "r", importIsInf},
      {"IsNaN", "r", [](Node &n) { return compare(n, isNaN(n[0])); }},
      {"LeakyRelu", "f", [](Node &n) { return give(n, leakyRelu(n, n[0])); }},
      {"Less", "xx", [](Node &n) { return compare(n, Formula(n[0]) < n[1]); }},
      {"LessOrEqual", "xx",
       [](Node &n) { return compare(n, Formula(n[0]) <= n[1]); }},
      {"Log", "n", unary<log>},
      {"Max", "x*", extreme<max>},
      {"Mean", "f*", importMean},
      {"Min", "x*", extreme<min>},
      {"Mish", "f",
       [](Node &n) { return give(n, n[0] * tanh(softplus(n[0]))); }},
      {"Mod", "xx", importMod},
      {"Mul", "xx", arithmetic<MulOp, std::multiplies<>>},
      {"Neg", "x", [](Node &n) { return give(n, -Formula(n[0])); }},
      {"Not", "b", unary<isFalse>},
      {"Or", "bb", bitwise<std::bit_or<>>},
      {"PRelu", "nn", [](Node &n) { return give(n, leak(n[0], n[1])); }},
      {"Pow", "xx", importPow},
      {"Reciprocal", "r", [](Node &n) { return give(n, 1.0 / Formula(n[0])); }},
      {"Relu", "x", importRelu},
      {"Round", "r", unary<roundEven>},
      {"Sigmoid", "f", unary<sigmoid>},
      {"Sign", "x",
       [](Node &n) { return give(n, select(isFalse(n[0]), 0.0, sign(n[0]))); }},
      {"Sin", "f", unary<sin>},
      {"Sinh", "f", unary<sinh>},
      {"Softplus", "f", unary<softplus>},
      {"Sqrt", "r", unary<sqrt>},
      {"Sub", "xx", arithmetic<SubOp, std::minus<>>},
      {"Sum", "f*", arithmetic<AddOp, std::plus<>>},
      {"Swish", "f", [](Node &n) { return buildSwish(n, 1); }},
      {"Tan", "f", unary<tan>},
      {"Tanh", "f", unary<tanh>},
      {"Where", "bxx", importWhere},
      {"Xor", "bb", bitwise<std::bit_xor<>>},
      {"com.microsoft.BiasGelu", "ff", afterBias<gelu>},
      {"com.microsoft.FastGelu", "fF", afterBias<tanhGelu>},
      {"com.microsoft.Gelu", "f", unary<gelu>},
      {"com.microsoft.QuickGelu", "f",
       [](Node &n) { return buildSwish(n, 1.702F); }},
  };
  return operators;
}
