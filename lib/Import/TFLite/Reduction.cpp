//===- Reduction.cpp - Pools and reductions -------------------------------===//

#include "../Regions.h"
#include "Node.h"

#include "quant-opt/Dialect/FixedPoint.h"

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
  // 2.19 takes int16 for plain integers, which wrap.
  bool wraps =
      isQuantizedTo16Bits(node[0]) && node.runtime == TFLiteRuntime::TFLite219;
  if (wraps && node.getElement(0) != node.resultElement)
    return node.emitError() << "int16 with two scales is unsupported in 2.19; "
                               "try --match=litert";
  if (wraps || !isQuantized(node[0]))
    return {node.fromStored(
        reduceAsAsked(node, Reduction::Sum, node.getStored(node[0])))};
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

// Each step is rescaled by the same ratio, so that the product stays in range.
static Results multiplySteps(Node &node) {
  Dims dims = node.getStaticDims(node[0], node.getRank(node[0]), "an input");
  FailureOr<llvm::SmallBitVector> axes =
      getAxisSet(node.getConstantList(1, "a list of axes"), std::ssize(dims),
                 [&] { return node.emitError(); });
  if (node.hasFailed() || llvm::is_contained(dims, 0))
    return node.emitError() << "an empty input is unsupported";
  Dims order(axes->set_bits_begin(), axes->set_bits_end());
  Dims result;
  bool keepsDims = node.getOption(&ReducerOptionsT::keep_dims);
  for (auto [axis, size] : llvm::enumerate(dims)) {
    if (!axes->test(axis))
      order.push_back(static_cast<int64_t>(axis));
    if (!axes->test(axis) || keepsDims)
      result.push_back(axes->test(axis) ? 1 : size);
  }
  int64_t count = llvm::product_of(dims) / llvm::product_of(result);
  result.insert(result.begin(), count);
  Value moved = node.transpose(node.evaluate(node.getSteps(node[0])), order);
  Value factors = node.apply<ReshapeOp>(moved, node.indices(result));
  Multiplier ratio = splitRatio(node.getInputType().scale /
                                std::pow(double{node.getResultType().scale},
                                         1.0 / static_cast<double>(count)));
  auto rescale = [&](const Formula &x) {
    Value mantissa = node.index(ratio.mantissa);
    return node.scaleWide(x, mantissa, node.index(ratio.exponent));
  };
  Results last =
      Scan{count - 1, {node.gather(factors, node.index(0), 0)}}.build(
          node, [&](Value step, ValueRange product) -> Results {
            Value next =
                node.gather(factors, node.evaluate(Formula(step) + 1), 0);
            return {node.evaluate(rescale(i64(product[0]) * next))};
          });
  return node.hasFailed() ? Results()
                          : Results{node.fromSteps(rescale(i64(last[0])))};
}

static Results importProduct(Node &node) {
  if (isQuantized(node[0]))
    return multiplySteps(node);
  // A product of sizes must stay arithmetic, which can follow open sizes.
  ArrayRef<int64_t> dims = node.getDims(node[0]);
  if (node.isFloat() || dims.size() != 1 || dims[0] < 0 || dims[0] > maxRank)
    return {reduceAsAsked(node, Reduction::Product, node[0])};
  if (failed(node.normalize(node.getConstantList(1, "an axis", 1).front(), 1)))
    return {};
  Formula product = node.getOption(&ReducerOptionsT::keep_dims)
                        ? node.indices({1})
                        : node.index(1);
  for (int64_t position : llvm::seq(dims[0]))
    product = product * node.getEntry(node[0], position);
  return {node.fromStored(product)};
}

static Results importCumSum(Node &node) {
  return {node.scan(Reduction::Sum, node[0],
                    node.getConstantList(1, "an axis", 1).front(),
                    node.getOption(&CumsumOptionsT::exclusive),
                    node.getOption(&CumsumOptionsT::reverse))};
}

// Converters write it only for the sizes that a contraction joins.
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
      {CUMSUM, "xi>x", Float | Integer, importCumSum},
      {MAX_POOL_2D, "x>x", Real, importPool<MaxPoolOp>},
      {MEAN, "xi>x", Real, importMean},
      {REDUCE_ALL, "xi>x", Bool, importExtreme<Reduction::Min>},
      {REDUCE_ANY, "xi>x", Bool, importExtreme<Reduction::Max>},
      {REDUCE_MAX, "xi>x", Number, importExtreme<Reduction::Max>},
      {REDUCE_MIN, "xi>x", Number, importExtreme<Reduction::Min>},
      {REDUCE_PROD, "xi>x", Number, importProduct},
      {SUM, "xi>x", Number, importSum},
      {UNSORTED_SEGMENT_PROD, "xii>x", Integer, importSegmentProduct},
  };
  return operators;
}
