//===- Reduction.cpp - Reductions, softmax and normalization --------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

static Dims getAxesFrom(int64_t first, int64_t rank) {
  return llvm::to_vector<4>(llvm::seq(std::min(first, rank), rank));
}

static Value reduce(Node &node, Reduction kind, Value tensor,
                    ArrayRef<int64_t> axes, bool keepDims = true) {
  // The op takes no integer narrower than 32 bits.
  Type element = getElementTypeOrSelf(tensor);
  Value wide = element.getIntOrFloatBitWidth() < 32 ? node.evaluate(i32(tensor))
                                                    : tensor;
  return node.evaluate(node.create<ReduceOp>(getElementTypeOrSelf(wide), kind,
                                             wide, node.indices(axes),
                                             keepDims),
                       element);
}

/// Along a row ONNX Runtime keeps eight partial sums, and adds those in halves.
/// That is also faster and closer than one sum, which matters before a dynamic
/// quantization: there one code that differs changes all later layers.
static Value mean(Node &node, Value tensor, ArrayRef<int64_t> axes,
                  bool keepDims = true) {
  constexpr int64_t partialSums = 8;
  ArrayRef<int64_t> dims = node.getDims(tensor);
  int64_t last = std::ssize(dims) - 1;
  bool isRow =
      last >= 0 && axes.size() == 1 && (axes[0] == -1 || axes[0] == last);
  // The core op is the one that can be fused with casts.
  if (!isRow || dims[last] <= 0 || dims[last] % partialSums != 0 ||
      tensor.getDefiningOp<DequantizeOp>())
    return node.apply<MeanOp>(tensor, node.indices(axes), keepDims,
                              RescaleAttr());
  Value sums = tensor;
  for (int64_t size = dims[last], width = partialSums; width != 0;
       size = std::exchange(width, width / 2)) {
    Dims split(last, 0);
    split.append({size / width, width});
    sums = reduce(
        node, Reduction::Sum,
        node.apply<ReshapeOp>(sums, node.indices(split), /*zeroCopies=*/true),
        last, /*keepDims=*/false);
  }
  Value result = node.evaluate(Formula(sums) / static_cast<double>(dims[last]));
  return keepDims ? result : node.squeeze(result, -1);
}

static Dims getReducedAxes(Node &node) {
  Dims axes = node.getConstantList(1, "axes");
  if (!node.getFlag("noop_with_empty_axes") && axes.empty())
    return getAxesFrom(0, node.getRank(node[0]));
  return axes;
}

template <Reduction Kind>
static Results importReduce(Node &node) {
  return Values{reduce(node, Kind, node[0], getReducedAxes(node),
                       node.getFlag("keepdims", true))};
}

static Results importReduceMean(Node &node) {
  return Values{mean(node, node[0], getReducedAxes(node),
                     node.getFlag("keepdims", true))};
}

static Results importReduceL2(Node &node) {
  Value squares = node.evaluate(Formula(node[0]) * node[0]);
  return Values{node.evaluate(
      sqrt(reduce(node, Reduction::Sum, squares, getReducedAxes(node),
                  node.getFlag("keepdims", true))))};
}

/// Exporters use it to multiply sizes.
static Results importReduceProd(Node &node) {
  ArrayRef<int64_t> dims = node.getDims(node[0]);
  Dims axes = getReducedAxes(node);
  if (dims.size() != 1 || dims[0] < 0 || dims[0] > maxRank || axes.size() != 1)
    return node.emitError() << "unsupported on all but vectors of up to "
                            << maxRank << " elements";
  if (failed(node.normalize(axes[0], 1)))
    return failure();
  Formula product = node.index(1);
  for (int64_t i : llvm::seq(dims[0]))
    product = product * node.gather(node[0], node.index(i), 0);
  Value result = node.evaluate(product, node.getElement(0));
  return Values{node.getFlag("keepdims", true) ? node.expandDims(result, 0)
                                               : result};
}

template <Reduction Kind>
static Results importArgReduce(Node &node) {
  return Values{node.create<ArgReduceOp>(
      node.b.getI64Type(), Kind, node[0], node.getInt("axis", 0),
      node.getFlag("keepdims", true), node.getFlag("select_last_index"))};
}

/// Each result is a sum of its own, which is quadratic: encoders use the op
/// once, to count the tokens before each position.
static Results importCumSum(Node &node) {
  Dims given = node.getConstantList(1, "axes");
  if (given.size() != 1)
    return node.emitError() << "expected one axis, found " << given.size();
  int64_t rank = node.getRank(node[0]);
  FailureOr<int64_t> axis = node.normalize(given[0], rank);
  if (failed(axis))
    return failure();
  Value positions = node.countTo(node.getSize(node[0], *axis));
  Formula result = node.alongAxis(positions, *axis, rank + 1);
  Formula term = node.alongAxis(positions, *axis + 1, rank + 1);
  if (node.getFlag("reverse"))
    std::swap(result, term);
  Formula counts = node.getFlag("exclusive") ? term < result : term <= result;
  Value terms = node.evaluate(
      select(counts, node.expandDims(node[0], *axis), 0.0), node.getElement(0));
  return Values{
      reduce(node, Reduction::Sum, terms, *axis + 1, /*keepDims=*/false)};
}

Value qgraph::onnx::buildGlobalAveragePool(Node &node, Value input) {
  return mean(node, input, getAxesFrom(2, node.getRank(input)));
}

static Results importGlobalMaxPool(Node &node) {
  return Values{reduce(node, Reduction::Max, node[0],
                       getAxesFrom(2, node.getRank(node[0])))};
}

/// Applies `function`, which works along the last axis, along the node's.
/// Before opset 13 all the axes from that one on count as one.
static Value applyAlongAxis(Node &node, Value input, int64_t opset,
                            function_ref<Value(Value)> function) {
  int64_t rank = node.getRank(input);
  FailureOr<int64_t> axis = node.getAxis(input, opset < 13 ? 1 : -1);
  if (failed(axis) || *axis == rank - 1)
    return function(input);
  if (opset < 13) {
    Value rows = function(node.flatten(input, *axis));
    return node.apply<ReshapeOp>(
        rows, node.create<ShapeOp>(node.b.getI64Type(), input));
  }
  Dims swapped = getAxesFrom(0, rank);
  std::swap(swapped[*axis], swapped.back());
  return node.transpose(function(node.transpose(input, swapped)), swapped);
}

Value qgraph::onnx::buildSoftmax(Node &node, Value input, int64_t opset) {
  return applyAlongAxis(node, input, opset, [&](Value x) {
    return node.apply<SoftmaxOp>(x, node.b.getF32FloatAttr(1));
  });
}

static Results importLogSoftmax(Node &node) {
  return Values{applyAlongAxis(node, node[0], node.opset, [&](Value x) {
    Formula shifted = Formula(x) - reduce(node, Reduction::Max, x, -1);
    Value total = reduce(node, Reduction::Sum, node.evaluate(exp(shifted)), -1);
    return node.evaluate(shifted - node.evaluate(log(total)));
  })};
}

static float getEpsilon(Node &node) { return node.getFloat("epsilon", 1e-5F); }

/// The result, the mean and the inverse standard deviation. `bias` may be null.
static Results standardize(Node &node, int64_t firstAxis, Value scale,
                           Value bias) {
  Dims axes = getAxesFrom(firstAxis, node.getRank(node[0]));
  Value centre = mean(node, node[0], axes);
  Formula centred = Formula(node[0]) - centre;
  Formula variance = mean(node, node.evaluate(centred * centred), axes);
  Value inverse = node.evaluate(1.0 / sqrt(variance + getEpsilon(node)));
  Formula scaled = centred * inverse * scale;
  return Values{node.evaluate(bias ? scaled + bias : scaled), centre, inverse};
}

static Results importLayerNorm(Node &node) {
  FailureOr<int64_t> axis = node.getAxis(node[0], -1);
  if (failed(axis))
    return failure();
  if (node.getInt("stash_type", TensorProto::FLOAT) != TensorProto::FLOAT)
    return node.emitError() << "a stash_type other than FLOAT is unsupported";
  return standardize(node, *axis, node[1], node[2]);
}

static Value alongChannels(Node &node, Value vector) {
  return node.alongAxis(vector, 1, node.getRank(node[0]));
}

static Results importInstanceNorm(Node &node) {
  Value scale = alongChannels(node, node[1]);
  return standardize(node, 2, scale, alongChannels(node, node[2]));
}

static Results importBatchNorm(Node &node) {
  node.ignore({"momentum"});
  if (node.getFlag("training_mode"))
    return node.emitError() << "training is unsupported";
  Value factor =
      node.evaluate(1.0 / sqrt(Formula(node[4]) + getEpsilon(node)) * node[1]);
  Value offset = node.evaluate(node[2] - Formula(node[3]) * factor);
  Value scaled = node.combine<MulOp>(node[0], alongChannels(node, factor));
  return Values{node.combine<AddOp>(scaled, alongChannels(node, offset))};
}

ArrayRef<Operator> qgraph::onnx::getReductionOperators() {
  static const Operator operators[] = {
      {"ArgMax", "x", importArgReduce<Reduction::Max>},
      {"ArgMin", "x", importArgReduce<Reduction::Min>},
      {"BatchNormalization", "fffff", importBatchNorm},
      {"CumSum", "xi", importCumSum},
      {"GlobalAveragePool", "f",
       [](Node &n) -> Results {
         return Values{buildGlobalAveragePool(n, n[0])};
       }},
      {"GlobalMaxPool", "f", importGlobalMaxPool},
      {"InstanceNormalization", "fff", importInstanceNorm},
      {"LayerNormalization", "ffF", importLayerNorm},
      {"LogSoftmax", "f", importLogSoftmax},
      {"ReduceL2", "nI", importReduceL2},
      {"ReduceMax", "xI", importReduce<Reduction::Max>},
      {"ReduceMean", "nI", importReduceMean},
      {"ReduceMin", "xI", importReduce<Reduction::Min>},
      {"ReduceProd", "xI", importReduceProd},
      {"ReduceSum", "xI", importReduce<Reduction::Sum>},
      {"Softmax", "f",
       [](Node &n) -> Results {
         return Values{buildSoftmax(n, n[0], n.opset)};
       }},
  };
  return operators;
}
