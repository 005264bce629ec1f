//===- Arithmetic.cpp - Functions of two values, and selection ------------===//

#include "FixedFunctions.h"

#include "quant-opt/Dialect/FixedPoint.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

/// Old int16 models only shift one operand, if all scales are powers of two.
static std::optional<std::array<int, 2>> findShifts(Node &node) {
  if (!isQuantizedTo16Bits(node[0]) || node.runtime == TFLiteRuntime::Micro)
    return std::nullopt;
  std::optional<int> lhs = findPowerOfTwo(node.getInputType(0).scale);
  std::optional<int> rhs = findPowerOfTwo(node.getInputType(1).scale);
  std::optional<int> result = findPowerOfTwo(node.getResultType().scale);
  if (!lhs || !rhs || result != std::max(lhs, rhs))
    return std::nullopt;
  return std::array{std::min(*result - *lhs, 31), std::min(*result - *rhs, 31)};
}

template <typename OpT, typename OptionsT, typename Combine>
static Results importSum(Node &node) {
  Activation activation = node.getOption(&OptionsT::activation);
  bool allowsShifts = node.getOption(&OptionsT::power_of_two);
  // Micro's integer ADD has no activation.
  if (node.resultElement.isInteger() && std::is_same_v<OpT, AddOp> &&
      node.runtime == TFLiteRuntime::Micro)
    activation = Activation::NONE;
  if (node.resultElement.isInteger())
    return {node.fromStored(
        node.activate(Combine()(node[0], node[1]), activation))};
  ArrayAttr clamp = node.getClamp(activation);
  if (auto shifts = findShifts(node); shifts && allowsShifts) {
    Formula lhs = shiftRightRounding(node.getSteps(node[0]), shifts->front());
    Formula rhs = shiftRightRounding(node.getSteps(node[1]), shifts->back());
    return {node.fromSteps(Combine()(lhs, rhs), clamp)};
  }
  return {node.build<OpT>(node[0], node[1], clamp,
                          node.getRescale(RatioPrecision::F64))};
}

static Results importMul(Node &node) {
  Activation activation = node.getOption(&MulOptionsT::activation);
  if (node.resultElement.isInteger())
    return {
        node.fromStored(node.activate(Formula(node[0]) * node[1], activation))};

  return {node.build<MulOp>(node[0], node[1], node.getClamp(activation),
                            node.getRescale(RatioPrecision::F32))};
}

static Results importDiv(Node &node) {
  Activation activation = node.getOption(&DivOptionsT::activation);
  if (node.isFloat())
    return {
        node.evaluate(node.activate(Formula(node[0]) / node[1], activation))};
  if (node.resultElement.isInteger())
    return {node.fromStored(node.activate(
        divideIntegers(node[0], node.requireDivisor(node[1])), activation))};

  // Both sides move up to the top bit, and the divisor is inverted there.
  Formula given = node.requireDivisor(node.getSteps(node[1]));
  Formula divisor = max(abs(given), 1);
  Formula dividend = node.getSteps(node[0]) * sign(given);
  Formula divisorRoom = countLeadingZeros(divisor) - 1;
  Formula room = countLeadingZeros(max(dividend, -1 - dividend)) - 1;
  Formula inverse = shiftLeftSaturating(invertHalf(divisor << divisorRoom), 1);
  Multiplier last =
      splitRatio(node.getRatio(node.getInputType(0).scale, 1,
                               node.getRatio(node.getInputType(1).scale,
                                             node.getResultType().scale, 1)));
  Formula shift = clamp(30 - divisorRoom + room - last.exponent, 0.0, 62);
  Formula quotient =
      multiplyHigh(multiplyHigh(dividend << room, inverse), last.mantissa);
  return {node.fromSteps(shiftRightRounding(quotient, shift),
                         node.getClamp(activation))};
}

static Results importFloorDiv(Node &node) {
  if (node.isFloat())
    return {node.evaluate(f32(floor(f64(node[0]) / f64(node[1]))))};
  Formula divisor = node.requireDivisor(node[1]);
  return {node.fromStored(
      divideIntegers(i64(node[0]) - wrap(node[0], divisor), divisor))};
}

static Results importFloorMod(Node &node) {
  return {node.fromStored(
      wrap(node[0], node.isFloat() ? node[1] : node.requireDivisor(node[1])))};
}

template <Formula (*Function)(const Formula &, const Formula &)>
static Results importPlain(Node &node) {
  return {node.fromStored(Function(node[0], node[1]))};
}

static Results importAddN(Node &node) {
  Formula sum = 0.0;
  for (Value term : node.inputs)
    sum = node.fromStored(sum + term);
  return {node.fromStored(sum)};
}

static Results importSquaredDifference(Node &node) {
  if (!isQuantized(node[0])) {
    Formula difference = Formula(node[0]) - node[1];
    return {node.fromStored(difference * difference)};
  }
  constexpr int fractionBits = 7;
  double common =
      2.0 * std::max(node.getInputType(0).scale, node.getInputType(1).scale);
  auto toCommon = [&](size_t input) {
    return scale(node.getSteps(node[input]) << fractionBits,
                 node.getInputType(input).scale / common);
  };
  Formula lhs = toCommon(0);
  Formula difference = lhs - toCommon(1);
  return {node.fromSteps(
      scale(difference * difference,
            common * common /
                std::ldexp(node.getResultType().scale, 2 * fractionBits)))};
}

static Results importPrelu(Node &node) {
  if (node.isFloat()) {
    Formula x = node[0];
    return {node.evaluate(select(0.0 <= x, x, x * node[1]))};
  }
  float from = node.getInputType(0).scale;
  float to = node.getResultType().scale;
  Formula x = node.getSteps(node[0]);
  return {node.fromSteps(
      select(x < 0.0,
             scale(x * node.getSteps(node[1]),
                   node.getRatio(from, node.getInputType(1).scale, to)),
             scale(x, node.getRatio(from, 1, to))))};
}

// These compare and pass on stored values, whatever their scales.
template <bool IsMax>
static Results importExtreme(Node &node) {
  Formula lhs = node.getStored(node.withResultElement(node[0]));
  Formula rhs = node.getStored(node.withResultElement(node[1]));
  return {node.fromStored(select(IsMax ? rhs < lhs : lhs < rhs, lhs, rhs))};
}

template <bool ConditionPicksRows>
static Results importSelect(Node &node) {
  Value condition = node[0];
  if (ConditionPicksRows && node.getRank(condition) == 1)
    condition = node.alongAxis(condition, 0, node.getRank(node[1]));
  Formula ifTrue = node.getStored(node.withResultElement(node[1]));
  Formula ifFalse = node.getStored(node.withResultElement(node[2]));
  return {node.fromStored(select(condition, ifTrue, ifFalse))};
}

template <Comparison Relation>
static Results compare(Node &node) {
  RescaleAttr rescale =
      isQuantized(node[0]) ? node.getRescale(RatioPrecision::F64) : nullptr;
  return {node.build<CompareOp>(Relation, node[0], node[1], rescale)};
}

constexpr unsigned comparable = Plain | Quantized8;

ArrayRef<OperatorInfo> qgraph::tflite::getArithmeticOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {ADD, "xx>x", Number, importSum<AddOp, AddOptionsT, std::plus<Formula>>},
      {ADD_N, "xx*>x", Float | Integer, importAddN},
      {ATAN2, "xx>x", Float, importPlain<qgraph::atan2>},
      {DIV, "xx>x", Float | Quantized8 | Integer, importDiv},
      {EQUAL, "xx>b", comparable, compare<Comparison::Eq>},
      {FLOOR_DIV, "xx>x", Float | Integer, importFloorDiv},
      {FLOOR_MOD, "xx>x", Float | Integer, importFloorMod},
      {GREATER, "xx>b", comparable, compare<Comparison::Gt>},
      {GREATER_EQUAL, "xx>b", comparable, compare<Comparison::Ge>},
      {LESS, "xx>b", comparable, compare<Comparison::Lt>},
      {LESS_EQUAL, "xx>b", comparable, compare<Comparison::Le>},
      {LOGICAL_AND, "xx>x", Bool, importPlain<qgraph::operator&>},
      {LOGICAL_OR, "xx>x", Bool, importPlain<qgraph::operator| >},
      {MAXIMUM, "xx>x", Number | Narrow, importExtreme<true>},
      {MINIMUM, "xx>x", Number | Narrow, importExtreme<false>},
      {MUL, "xx>x", Number, importMul},
      {NOT_EQUAL, "xx>b", comparable, compare<Comparison::Ne>},
      {POW, "xx>x", Float, importPlain<qgraph::pow>},
      {PRELU, "xx>x", Float | Quantized8, importPrelu},
      {SELECT, "bpp>p", Movable, importSelect<true>},
      {SELECT_V2, "bpp>p", Movable, importSelect<false>},
      {SQUARED_DIFFERENCE, "xx>x", Float | Quantized8 | Integer,
       importSquaredDifference},
      {SUB, "xx>x", Number, importSum<SubOp, SubOptionsT, std::minus<Formula>>},
  };
  return operators;
}
