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
  if (element.isF64())
    node.emitError() << "unsupported on doubles";
  if (bits >= 32)
    return node.create<ReduceOp>(element, kind, tensor, node.indices(axes),
                                 keepDims);
  // The op takes no integer narrower than 32 bits, so its extreme of nothing
  // lies beyond this type.
  Formula wide = reduce(node, kind, node.evaluate(i32(tensor)), axes, keepDims);
  if (bits == 1)
    return node.evaluate(0.0 < wide);
  if (kind == Reduction::Min || kind == Reduction::Max) {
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

// A product of sizes must stay arithmetic, which can follow open sizes.
static Results importReduceProd(Node &node) {
  ArrayRef<int64_t> dims = node.getDims(node[0]);
  Dims axes = getReducedAxes(node);
  if (!node.getElement(0).isInteger(64) || dims.size() != 1 || dims[0] < 0 ||
      dims[0] > maxRank || axes.size() != 1)
    return importReduce<Reduction::Product>(node);
  if (failed(node.normalize(axes[0], 1)))
    return {};
  Formula product = node.index(1);
  for (int64_t i : llvm::seq(dims[0]))
    product = product * node.gather(node[0], node.index(i), 0);
  Value result = node.evaluate(product);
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
  Dims count = node.opset < 10 ? Dims{node.getInt("k", -1)}
                               : node.getConstantList(1, "counts");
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

template <Reduction Kind>
static Results importScan(Node &node) {
  Dims given = node.getConstantList(1, "axes");
  if (given.size() != 1)
    return node.emitError() << "expected one axis, found " << given.size();
  return Values{node.scan(Kind, node[0], given[0], node.getFlag("exclusive"),
                          node.getFlag("reverse"))};
}

Formula qgraph::onnx::getNorm(Node &node, Value tensor,
                              function_ref<Value(Value)> sum) {
  int64_t order = node.getInt("p", 2);
  Formula x = tensor;
  if (order < 1)
    node.emitError() << "expected a positive p, found " << order;
  if (order <= 2)
    return order == 2 ? sqrt(sum(node.evaluate(x * x)))
                      : sum(node.evaluate(abs(x)));
  auto power = static_cast<float>(order);
  return pow(sum(node.evaluate(pow(abs(x), f32(power)))), f32(1 / power));
}

static Results importLpNormalization(Node &node) {
  int64_t axis = node.getInt("axis", -1);
  Formula norm = node.evaluate(getNorm(node, node[0], [&](Value terms) {
    return reduce(node, Reduction::Sum, terms, axis);
  }));
  return Values{node.evaluate(select(equal(norm, 0.0), 0.0, node[0] / norm))};
}

static Results importGlobalLpPool(Node &node) {
  Dims axes = getAxesFrom(2, node.getRank(node[0]));
  return Values{node.evaluate(getNorm(node, node[0], [&](Value terms) {
    return reduce(node, Reduction::Sum, terms, axes);
  }))};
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
    return node.reshapeLike(function(node.flatten(input, *axis)), input);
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

static Results importHardmax(Node &node) {
  return normalizeRows(node, [&](Value x) {
    Value best = node.create<ArgReduceOp>(node.b.getI64Type(), Reduction::Max,
                                          x, -1, /*keep_dims=*/true);
    return node.evaluate(
        f32(equal(best, node.countTo(node.getSize(x, node.getRank(x) - 1)))));
  });
}

ArrayRef<Operator> qgraph::onnx::getReductionOperators() {
  static const Operator operators[] = {
      {"ArgMax", "x", importArgReduce<Reduction::Max>},
      {"ArgMin", "x", importArgReduce<Reduction::Min>},
      {"CumProd", "xi", importScan<Reduction::Product>},
      {"CumSum", "xi", importScan<Reduction::Sum>},
      {"GlobalAveragePool", "f",
       [](Node &n) -> Results {
         return Values{buildGlobalAveragePool(n, n[0])};
       }},
      {"GlobalLpPool", "f", importGlobalLpPool},
      {"GlobalMaxPool", "f", importGlobalMaxPool},
      {"Hardmax", "f", importHardmax},
      {"LogSoftmax", "f", importLogSoftmax},
      {"LpNormalization", "f", importLpNormalization},
      {"ReduceMax", "xI", importReduce<Reduction::Max>},
      {"ReduceMean", "nI", importReduceMean},
      {"ReduceMin", "xI", importReduce<Reduction::Min>},
      {"ReduceProd", "xI", importReduceProd},
      {"ReduceSum", "xI", importReduce<Reduction::Sum>},
      {"Softmax", "f", importSoftmax},
      {"TopK", "xI", importTopK},
  };
  return operators;
}
