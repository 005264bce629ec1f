//===- Reduction.cpp - Reductions and softmax -----------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

Dims qgraph::onnx::getAxesFrom(int64_t first, int64_t rank) {
  return llvm::to_vector<4>(llvm::seq(std::min(first, rank), rank));
}

Value qgraph::onnx::reduce(Node &node, Reduction kind, Value tensor,
                           ArrayRef<int64_t> axes, bool keepDims) {
  Type element = getElementTypeOrSelf(tensor);
  unsigned bits = element.getIntOrFloatBitWidth();
  if (bits >= 32)
    return node.create<ReduceOp>(element, kind, tensor, node.indices(axes),
                                 keepDims);
  // The op takes no integer narrower than 32 bits, so its extreme of nothing
  // lies beyond this type.
  Formula wide = reduce(node, kind, node.evaluate(i32(tensor)), axes, keepDims);
  if (kind != Reduction::Sum && bits > 1) {
    StoredRange range =
        Quantization{.isSigned = !element.isUnsignedInteger(), .bits = bits}
            .getStorageRange();
    wide = clamp(wide, range.min, range.max);
  }
  return node.evaluate(wide, element);
}

/// Along a row ONNX Runtime keeps eight partial sums, and adds those in halves.
/// That is also faster and closer than one sum, which matters before a dynamic
/// quantization: there one code that differs changes all later layers.
Value qgraph::onnx::mean(Node &node, Value tensor, ArrayRef<int64_t> axes,
                         bool keepDims) {
  ArrayRef<int64_t> dims = node.getDims(tensor);
  int64_t last = std::ssize(dims) - 1;
  bool isRow =
      last >= 0 && axes.size() == 1 && (axes[0] == -1 || axes[0] == last);
  // The core op is the one that can be fused with casts.
  if (!isRow || dims[last] <= 0 || dims[last] % RowSumOp::partialSums != 0 ||
      tensor.getDefiningOp<DequantizeOp>())
    return node.apply<MeanOp>(tensor, node.indices(axes), keepDims,
                              RescaleAttr());
  Value sums = node.apply<RowSumOp>(tensor);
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
  if (dims.size() == 1 && ShapedType::isDynamic(dims[0]))
    node.emitUnknown("a vector of open length", node[0], Need::Shape);
  if (dims.size() != 1 || dims[0] < 0 || dims[0] > maxRank || axes.size() != 1)
    return node.emitError() << "unsupported on all but vectors of up to "
                            << maxRank << " elements";
  if (failed(node.normalize(axes[0], 1)))
    return {};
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

static Results importTopK(Node &node) {
  node.ignore({"sorted"}); // Without it any order will do.
  Reduction kind =
      node.getFlag("largest", true) ? Reduction::Max : Reduction::Min;
  Dims count = node.getConstantList(1, "counts");
  FailureOr<int64_t> axis = node.getAxis(node[0], -1);
  if (failed(axis) || count.size() != 1)
    return node.emitError() << "expected one count, found " << count.size();
  Dims swapped = getAxesFrom(0, node.getRank(node[0]));
  std::swap(swapped[*axis], swapped.back());
  Values best = node.takeBest(kind, node.transpose(node[0], swapped), count[0],
                              node.b.getI64Type());
  return Values{node.transpose(best[0], swapped),
                node.transpose(best[1], swapped)};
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
    return {};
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

// ONNX Runtime's pools start from the least finite float.
static Results importGlobalMaxPool(Node &node) {
  return Values{node.evaluate(max(reduce(node, Reduction::Max, node[0],
                                         getAxesFrom(2, node.getRank(node[0]))),
                                  std::numeric_limits<float>::lowest()))};
}

Value qgraph::onnx::applyAlongAxis(Node &node, Value input, int64_t opset,
                                   int64_t defaultAxis,
                                   function_ref<Value(Value)> function) {
  int64_t rank = node.getRank(input);
  FailureOr<int64_t> axis = node.getAxis(input, defaultAxis);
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

static Results normalizeRows(Node &node, function_ref<Value(Value)> function) {
  return Values{applyAlongAxis(node, node[0], node.opset,
                               node.opset < 13 ? 1 : -1, function)};
}

static Results importSoftmax(Node &node) {
  return normalizeRows(node, [&](Value x) {
    return node.apply<SoftmaxOp>(x, node.b.getF32FloatAttr(1));
  });
}

static Results importLogSoftmax(Node &node) {
  return normalizeRows(node, [&](Value x) {
    Formula shifted = Formula(x) - reduce(node, Reduction::Max, x, -1);
    Value total = reduce(node, Reduction::Sum, node.evaluate(exp(shifted)), -1);
    return node.evaluate(shifted - node.evaluate(log(total)));
  });
}

ArrayRef<Operator> qgraph::onnx::getReductionOperators() {
  static const Operator operators[] = {
      {"ArgMax", "x", importArgReduce<Reduction::Max>},
      {"ArgMin", "x", importArgReduce<Reduction::Min>},
      {"CumSum", "xi", importCumSum},
      {"GlobalAveragePool", "f",
       [](Node &n) -> Results {
         return Values{buildGlobalAveragePool(n, n[0])};
       }},
      {"GlobalMaxPool", "f", importGlobalMaxPool},
      {"LogSoftmax", "f", importLogSoftmax},
      {"ReduceL2", "nI", importReduceL2},
      {"ReduceMax", "xI", importReduce<Reduction::Max>},
      {"ReduceMean", "nI", importReduceMean},
      {"ReduceMin", "xI", importReduce<Reduction::Min>},
      {"ReduceProd", "xI", importReduceProd},
      {"ReduceSum", "xI", importReduce<Reduction::Sum>},
      {"Softmax", "f", importSoftmax},
      {"TopK", "xi", importTopK},
  };
  return operators;
}
