//===- Reduction.cpp - Pools and reductions -------------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

template <typename OpT, typename... Rest>
static Values importPool(Node &node, Rest... rest) {
  const auto *options = node.requireOptions<Pool2DOptions>();
  if (!options)
    return {};
  bool same = node.isSamePadding(options->padding());
  ArrayAttr clamp = node.getClamp(options->activation());
  return {
      node.build<OpT>(node.withResultElement(node[0]),
                      Dims{options->window_h(), options->window_w()},
                      node.getPair(options->stride_h(), options->stride_w()),
                      /*padding=*/DenseI64ArrayAttr(), same, clamp, rest...)};
}

static Values importAveragePool(Node &node) {
  return importPool<AveragePoolOp>(node, /*truncate=*/false, RescaleAttr());
}

static Values importMean(Node &node) {
  return {node.build<MeanOp>(node[0], node[1],
                             node.getOption(&ReducerOptions::keep_dims),
                             node.getRescale(RatioPrecision::F64))};
}

static Value reduceAsAsked(Node &node, Reduction kind, const Formula &values) {
  return node.reduce(kind, values, node[1],
                     node.getOption(&ReducerOptions::keep_dims));
}

static Values importSum(Node &node) {
  if (!isQuantized(node[0]))
    return {node.fromStored(reduceAsAsked(node, Reduction::Sum, node[0]))};
  Value sums = reduceAsAsked(node, Reduction::Sum, node.getSteps(node[0]));
  return {node.fromSteps(scale(sums, double{node.getInputType().scale} /
                                         node.getResultType().scale))};
}

template <Reduction Kind>
static Values importExtreme(Node &node) {
  Formula stored = node.getStored(node.withResultElement(node[0]));
  return {node.fromStored(reduceAsAsked(
      node, Kind, node.resultElement.isInteger(1) ? i32(stored) : stored))};
}

// Converters write it only to count a shape's elements.
static Values importProduct(Node &node) {
  ArrayRef<int64_t> dims = node.getDims(node[0]);
  if (dims.size() != 1 || dims[0] < 0 || dims[0] > maxRank) {
    node.emitError() << "anything but a short list of sizes is unsupported";
    return {};
  }
  if (failed(node.normalize(node.getConstantList(1, "an axis", 1).front(), 1)))
    return {};
  Formula product = node.getOption(&ReducerOptions::keep_dims)
                        ? node.indices({1})
                        : node.index(1);
  for (int64_t position : llvm::seq(dims[0]))
    product = product * node.getEntry(node[0], position);
  return {node.fromStored(product)};
}

template <Reduction Kind>
static Values importArgReduce(Node &node) {
  return {node.build<ArgReduceOp>(
      Kind, node[0], node.getConstantList(1, "an axis", 1).front())};
}

ArrayRef<OperatorInfo> qgraph::tflite::getReductionOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {ARG_MAX, "pi>i", Movable, importArgReduce<Reduction::Max>},
      {ARG_MIN, "pi>i", Movable, importArgReduce<Reduction::Min>},
      {AVERAGE_POOL_2D, "x>x", Real, importAveragePool},
      {MAX_POOL_2D, "x>x", Real, importPool<MaxPoolOp>},
      {MEAN, "xi>x", Real, importMean},
      {REDUCE_ALL, "xi>x", Bool, importExtreme<Reduction::Min>},
      {REDUCE_ANY, "xi>x", Bool, importExtreme<Reduction::Max>},
      {REDUCE_MAX, "xi>x", Number, importExtreme<Reduction::Max>},
      {REDUCE_MIN, "xi>x", Number, importExtreme<Reduction::Min>},
      {REDUCE_PROD, "xi>x", Integer, importProduct},
      {SUM, "xi>x", Float | Quantized8 | Integer, importSum},
  };
  return operators;
}
