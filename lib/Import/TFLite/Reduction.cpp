//===- Reduction.cpp - Pools and reductions -------------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

template <typename OpT, typename... Rest>
static Results importPool(Node &node, Rest... rest) {
  using Options = Pool2DOptionsT;
  node.requireOptions<Options>();
  bool same = node.isSamePadding(node.getOption(&Options::padding));
  ArrayAttr clamp = node.getClamp(node.getOption(&Options::activation));
  return {node.build<OpT>(node.withResultElement(node[0]),
                          Dims{node.getOption(&Options::window_h),
                               node.getOption(&Options::window_w)},
                          node.getPair(&Options::stride_h, &Options::stride_w),
                          /*padding=*/DenseI64ArrayAttr(), same, clamp,
                          rest...)};
}

static Results importAveragePool(Node &node) {
  return importPool<AveragePoolOp>(node, /*truncate=*/false, RescaleAttr());
}

static Results importMean(Node &node) {
  return {node.build<MeanOp>(node[0], node[1],
                             node.getOption(&ReducerOptionsT::keep_dims),
                             node.getRescale(RatioPrecision::F64))};
}

static Value reduceAsAsked(Node &node, Reduction kind, const Formula &values) {
  return node.reduce(kind, values, node[1],
                     node.getOption(&ReducerOptionsT::keep_dims));
}

static Results importSum(Node &node) {
  if (!isQuantized(node[0]))
    return {node.fromStored(reduceAsAsked(node, Reduction::Sum, node[0]))};
  Value sums = reduceAsAsked(node, Reduction::Sum, node.getSteps(node[0]));
  return {node.fromSteps(scale(sums, double{node.getInputType().scale} /
                                         node.getResultType().scale))};
}

template <Reduction Kind>
static Results importExtreme(Node &node) {
  Formula stored = node.getStored(node.withResultElement(node[0]));
  Formula extreme = reduceAsAsked(
      node, Kind, node.resultElement.isInteger(1) ? i32(stored) : stored);
  // The reference starts from the finite end of the type, so that is the
  // extreme of nothing.
  auto from = [&](double least, double most) {
    return Kind == Reduction::Max ? max(extreme, least) : min(extreme, most);
  };
  if (node.isFloat())
    extreme = from(std::numeric_limits<float>::lowest(),
                   std::numeric_limits<float>::max());
  if (isQuantized(node[0])) {
    StoredRange range = node.getResultType().getStorageRange();
    extreme = from(range.min, range.max);
  }
  return {node.fromStored(extreme)};
}

// Converters write it only to count a shape's elements.
static Results importProduct(Node &node) {
  ArrayRef<int64_t> dims = node.getDims(node[0]);
  if (ShapedType::isDynamicShape(dims))
    node.emitUnknown("a list of open length", node[0], Need::Shape);
  if (dims.size() != 1 || dims[0] < 0 || dims[0] > maxRank) {
    node.emitError() << "anything but a short list of sizes is unsupported";
    return {};
  }
  if (failed(node.normalize(node.getConstantList(1, "an axis", 1).front(), 1)))
    return {};
  Formula product = node.getOption(&ReducerOptionsT::keep_dims)
                        ? node.indices({1})
                        : node.index(1);
  for (int64_t position : llvm::seq(dims[0]))
    product = product * node.getEntry(node[0], position);
  return {node.fromStored(product)};
}

// Likewise, for the sizes that a contraction joins.
static Results importSegmentProduct(Node &node) {
  Dims segments = node.getConstantList(1, "the segments");
  int64_t count = node.getConstantList(2, "a count", 1).front();
  if (count < 1 || count > maxRank || std::ssize(segments) > maxRank ||
      node.getRank(node[0]) != 1)
    return node.emitError()
           << "anything but a short list of sizes is unsupported";
  node.requireDims(node[0], {std::ssize(segments)}, "a list");
  SmallVector<Formula> products(count, node.index(1));
  for (auto [position, segment] : llvm::enumerate(segments)) {
    if (segment >= count)
      return node.emitError()
             << "segment " << segment << " is not one of " << count;
    if (segment >= 0)
      products[segment] =
          products[segment] *
          node.getEntry(node[0], static_cast<int64_t>(position));
  }
  auto sizes = llvm::map_to_vector(
      products, [&](const Formula &size) { return node.evaluate(size); });
  return {node.fromStored(node.create<PackOp>(node.b.getI64Type(), sizes, 0))};
}

template <Reduction Kind, typename OptionsT>
static Results importArgReduce(Node &node) {
  node.requireOption(&OptionsT::type, node.storedResult->type(),
                     "the result's type");
  return {node.build<ArgReduceOp>(
      Kind, node[0], node.getConstantList(1, "an axis", 1).front())};
}

ArrayRef<OperatorInfo> qgraph::tflite::getReductionOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {ARG_MAX, "pi>i", Movable,
       importArgReduce<Reduction::Max, ArgMaxOptionsT>},
      {ARG_MIN, "pi>i", Movable,
       importArgReduce<Reduction::Min, ArgMinOptionsT>},
      {AVERAGE_POOL_2D, "x>x", Real, importAveragePool},
      {MAX_POOL_2D, "x>x", Real, importPool<MaxPoolOp>},
      {MEAN, "xi>x", Real, importMean},
      {REDUCE_ALL, "xi>x", Bool, importExtreme<Reduction::Min>},
      {REDUCE_ANY, "xi>x", Bool, importExtreme<Reduction::Max>},
      {REDUCE_MAX, "xi>x", Number, importExtreme<Reduction::Max>},
      {REDUCE_MIN, "xi>x", Number, importExtreme<Reduction::Min>},
      {REDUCE_PROD, "xi>x", Integer, importProduct},
      {SUM, "xi>x", Float | Quantized8 | Integer, importSum},
      {UNSORTED_SEGMENT_PROD, "xii>x", Integer, importSegmentProduct},
  };
  return operators;
}
