//===- Scatter.cpp - Gathers and scatters by tensors of indices -----------===//

#include "../Positions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

using Term = const Formula &;

/// A negative index counts from the end.
static Formula placeIndex(Term index, Term size) {
  return select(index < 0.0, index + size, select(index < size, index, -1));
}

static Positions readElements(Node &node) {
  int64_t axis = node.getAxis(node[0], 0).value_or(0);
  return Positions::ofElements(node, node[0], node[1], axis, placeIndex);
}

static Positions readTuples(Node &node, int64_t batchAxes) {
  return Positions::ofTuples(node, node[0], node[1], batchAxes, placeIndex);
}

static Results scatter(Node &node, const Positions &positions) {
  auto with = [&](CombineFn combine) {
    return Values{positions.scatter(node, node[2], combine)};
  };
  StringRef reduction = node.getString("reduction", "none");
  if (reduction == "none")
    return with(nullptr);
  if (node.getElement(0).isInteger(1))
    return node.emitError() << "a reduction of booleans is unsupported";
  if (reduction == "add")
    return with(std::plus<>());
  if (reduction == "mul")
    return with(std::multiplies<>());
  if (reduction == "min" || reduction == "max")
    return with(reduction == "min" ? qgraph::min : qgraph::max);
  return node.emitError() << "unsupported reduction '" << reduction << "'";
}

static Results importScatterElements(Node &node) {
  return scatter(node, readElements(node));
}

static Results importOneHot(Node &node) {
  node.requireDims(node[2], {2}, "an off and an on value");
  Value depth =
      node.apply<ReshapeOp>(node.evaluate(i64(node[1])), node.indices({}));
  Value places = node.evaluate(placeIndex(i64(node[0]), depth));
  Formula hot = isHot(node, places, depth, node.getInt("axis", -1));
  Value off = node.gather(node[2], node.index(0), 0);
  Value on = node.gather(node[2], node.index(1), 0);
  return Values{node.evaluate(select(hot, on, off), node.getElement(2))};
}

static Results importReverseSequence(Node &node) {
  int64_t time = node.getInt("time_axis", 0);
  int64_t batch = node.getInt("batch_axis", 1);
  if (std::min(time, batch) != 0 || std::max(time, batch) != 1 ||
      node.getRank(node[0]) < 2)
    return node.emitError() << "expected time and batch as the first two axes";
  Formula steps = node.getSize(node[0], time);
  node.require(equal(node.getSize(node[1], 0), node.getSize(node[0], batch)),
               "expected a length for each sequence");
  node.require((0.0 <= Formula(node[1])) & (node[1] <= steps),
               "a length is negative, or past the end");
  Formula length = node.expandDims(node[1], 1);
  Formula step = node.countTo(node.evaluate(steps));
  Value sources = node.evaluate(select(step < length, length - 1 - step, step));
  Dims order = getAxesFrom(0, node.getRank(node[0]));
  std::swap(order[0], order[batch]);
  Value rows = node.transpose(node[0], order);
  return Values{node.transpose(
      node.apply<GatherOp>(rows, sources, node.index(1), /*batch_dims=*/1),
      order)};
}

ArrayRef<Operator> qgraph::onnx::getScatterOperators() {
  static const Operator operators[] = {
      {"GatherElements", "xi",
       [](Node &n) -> Results { return {readElements(n).gather(n)}; }},
      {"GatherND", "xi",
       [](Node &n) -> Results {
         return {readTuples(n, n.getInt("batch_dims", 0)).gather(n)};
       }},
      {"OneHot", "xxx", importOneHot},
      {"ReverseSequence", "xi", importReverseSequence},
      {"Scatter", "xix", importScatterElements},
      {"ScatterElements", "xix", importScatterElements},
      {"ScatterND", "xix",
       [](Node &n) { return scatter(n, readTuples(n, 0)); }},
  };
  return operators;
}
