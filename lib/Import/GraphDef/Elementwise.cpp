//===- Elementwise.cpp - Functions of each element, and logic -------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

using Term = const Formula &;

static bool isFloat(Type element) { return element.isF32(); }
static bool isBoolean(Type element) { return element.isInteger(1); }
static bool isNumber(Type element) {
  return element.isF32() || element.isSignlessInteger(32) ||
         element.isSignlessInteger(64);
}

/// `function` of the inputs, which have one type that the op `takes`.
static Results give(Node &node, bool (*takes)(Type),
                    function_ref<Formula(Term, Term)> function) {
  node.requireSameElement(node.inputs);
  if (!takes(node.getElement(0)))
    node.emitError() << "unsupported on " << node.getElement(0) << " tensors";
  return node.hasFailed()
             ? Results()
             : Results{node.evaluate(function(node[0], node.inputs.back()),
                                     node.getElement(0))};
}

template <Formula (*Function)(Term), bool (*Takes)(Type) = isFloat>
static Results unary(Node &node) {
  return give(node, Takes, [](Term x, Term) { return Function(x); });
}

/// On floats these are core ops, which can be fused.
template <typename OpT, typename Function>
static Results arithmetic(Node &node) {
  if (!node.getElement(0).isF32())
    return give(node, isNumber, Function());
  node.requireFloats();
  return node.build<OpT>(node.getElement(0), node.inputs);
}

template <Formula (*Pick)(Term, Term)>
static Results extreme(Node &node) {
  return give(node, isNumber, [](Term a, Term b) {
    return select(equal(b, b), Pick(a, b), b);
  });
}

static Results importAddN(Node &node) {
  Values terms(ArrayRef(node.inputs));
  Results sum{terms.front()};
  for (Value next : llvm::drop_begin(terms)) {
    node.inputs = {sum.front(), next};
    (void)mergeEqual(getShapeOf(sum.front()), getShapeOf(next),
                     "the terms' shapes", [&] { return node.emitError(); });
    if (sum = arithmetic<AddOp, std::plus<>>(node); node.hasFailed())
      break;
  }
  return sum;
}

static Results importLeakyRelu(Node &node) {
  float alpha = node.getFloat("alpha", 0.2F);
  return give(node, isFloat,
              [&](Term x, Term) { return select(0.0 < x, x, x * alpha); });
}

static Formula negate(Term x) { return -x; }
static Formula invert(Term x) { return 1.0 / x; }
static Formula square(Term x) { return x * x; }

static Results importSelect(Node &node) {
  node.requireSameElement({node[1], node[2]});
  if (!isBoolean(node.getElement(0)) || !isPlainElement(node.getElement(1)))
    return node.emitError() << "unsupported on " << node.getElement(0)
                            << " and " << node.getElement(1) << " tensors";
  // In the old op a vector picks whole rows, and nothing else broadcasts.
  Value condition = node[0];
  if (node.def.op() == "Select") {
    (void)mergeEqual(getShapeOf(node[1]), getShapeOf(node[2]),
                     "the choices' shapes", [&] { return node.emitError(); });
    Value shaped = getShapeOf(node[1]).hasRank() ? node[1] : node[2];
    if (node.getRank(condition) == 1)
      condition = node.alongAxis(condition, 0, node.getRank(shaped));
  }
  return {
      node.evaluate(select(condition, node[1], node[2]), node.getElement(1))};
}

static Results importCast(Node &node) {
  node.ignore({"SrcT", "Truncate"}); // The second is about narrower floats.
  Type element = node.getType("DstT");
  if (!isPlainElement(node.getElement(0)) || !isPlainElement(element))
    return node.emitError()
           << "unsupported from " << node.getElement(0) << " to " << element;
  Formula x = node[0];
  return {node.evaluate(isBoolean(element) ? equal(equal(x, 0.0), 0.0) : x,
                        element)};
}

template <Reduction Kind>
static Results importLogicalReduce(Node &node) {
  if (!isBoolean(node.getElement(0)))
    return node.emitError()
           << "expected booleans, found " << node.getElement(0);
  Value bits = node.evaluate(i32(node[0]));
  Formula total =
      node.create<ReduceOp>(node.b.getI32Type(), Kind, bits, node[1],
                            node.getBool("keep_dims", false));
  return {node.evaluate(0.0 < total)};
}

ArrayRef<Operator> graphdef::getElementwiseOperators() {
  static const Operator operators[] = {
      {"Abs", 1, 1, unary<abs, isNumber>},
      {"Add AddV2", 2, 2, arithmetic<AddOp, std::plus<>>},
      {"AddN", 1, Operator::anyCount, importAddN},
      {"All", 2, 2, importLogicalReduce<Reduction::Min>},
      {"Any", 2, 2, importLogicalReduce<Reduction::Max>},
      {"Cast", 1, 1, importCast},
      {"Exp", 1, 1, unary<exp>},
      {"LeakyRelu", 1, 1, importLeakyRelu},
      {"LogicalAnd", 2, 2,
       [](Node &n) { return give(n, isBoolean, std::bit_and()); }},
      {"LogicalNot", 1, 1,
       [](Node &n) {
         return give(n, isBoolean, [](Term x, Term) { return equal(x, 0.0); });
       }},
      {"LogicalOr", 2, 2,
       [](Node &n) { return give(n, isBoolean, std::bit_or()); }},
      {"Maximum", 2, 2, extreme<max>},
      {"Minimum", 2, 2, extreme<min>},
      {"Mul", 2, 2, arithmetic<MulOp, std::multiplies<>>},
      {"Neg", 1, 1, unary<negate, isNumber>},
      {"RealDiv", 2, 2,
       [](Node &n) { return give(n, isFloat, std::divides()); }},
      {"Reciprocal", 1, 1, unary<invert>},
      {"Select SelectV2", 3, 3, importSelect},
      {"Sigmoid", 1, 1, unary<sigmoid>},
      {"Sqrt", 1, 1, unary<sqrt>},
      {"Square", 1, 1, unary<square, isNumber>},
      {"Sub", 2, 2, arithmetic<SubOp, std::minus<>>},
      {"Tanh", 1, 1, unary<tanh>},
  };
  return operators;
}
