//===- Heads.cpp - What the attention operators share ---------------------===//

#include "Heads.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

constexpr std::array<int64_t, 4> middleSwapped{0, 2, 1, 3};

/// Reshapes the axes after the first `kept`.
static Value regroup(Node &node, Value tensor, int64_t kept,
                     ArrayRef<int64_t> sizes) {
  Dims shape(kept, 0);
  llvm::append_range(shape, sizes);
  return node.apply<ReshapeOp>(tensor, node.indices(shape),
                               /*zeroCopies=*/true);
}

Heads Heads::read(Node &node, Value tensor, int64_t count) {
  ArrayRef<int64_t> dims = node.getDims(tensor);
  if (dims.size() != 3 && dims.size() != 4)
    node.emitError() << "heads of shape " << formatDims(dims)
                     << " are unsupported";
  else if (ShapedType::isDynamic(dims.back()) ||
           (dims.size() == 4 && ShapedType::isDynamic(dims[1])))
    node.emitUnknown("an open size or number of heads", tensor, Need::Shape);
  else if (dims.back() == 0 ||
           (dims.size() == 4 ? dims[1] == 0
                             : count < 1 || dims[2] % count != 0))
    node.emitError() << "cannot split shape " << formatDims(dims) << " into "
                     << count << " heads";
  if (node.hasFailed() || dims.size() == 4)
    return {tensor, false};
  return {regroup(node, tensor, 2, {count, dims[2] / count}), true};
}

Value Heads::getPlain(Node &node) const {
  return areLast ? node.transpose(tensor, middleSwapped) : tensor;
}

Value Heads::join(Node &node) const {
  ArrayRef<int64_t> dims = node.getDims(tensor);
  return areLast && !node.hasFailed()
             ? regroup(node, tensor, 2, dims[2] * dims[3])
             : tensor;
}

Heads Heads::after(Node &node, Value past) const {
  return past ? Heads{node.concat({past, getPlain(node)}, 2), false} : *this;
}

Heads Heads::rotate(Node &node, Value cosines, Value sines, int64_t width,
                    bool isInterleaved) const {
  int64_t size = node.hasFailed() ? 0 : node.getDims(tensor).back();
  if (width < 2 || width > size || width % 2 != 0)
    node.emitError() << "cannot rotate " << width << " of " << size
                     << " elements in pairs";
  int64_t pairs = width / 2;
  for (Value table : {cosines, sines})
    node.requireDims(table, {ShapedType::kDynamic, ShapedType::kDynamic, pairs},
                     "angles");
  if (node.hasFailed())
    return *this;
  auto getHalf = [&](int64_t which) {
    if (!isInterleaved)
      return node.slice(tensor, 3, which * pairs, pairs);
    Value turned =
        regroup(node, node.slice(tensor, 3, 0, width), 3, {pairs, 2});
    return node.gather(turned, node.index(which), 4);
  };
  Formula cosine = node.expandDims(cosines, areLast ? 2 : 1);
  Formula sine = node.expandDims(sines, areLast ? 2 : 1);
  Formula x = getHalf(0);
  Formula y = getHalf(1);
  Values parts{node.evaluate(x * cosine - y * sine),
               node.evaluate(y * cosine + x * sine)};
  if (isInterleaved)
    parts = {regroup(node, node.create<PackOp>(node.b.getF32Type(), parts, 4),
                     3, width)};
  if (width < size)
    parts.push_back(node.slice(tensor, 3, width, size - width));
  return {node.concat(parts, 3), areLast};
}

Attention::Attention(Node &node, Heads queries, Heads keys, Heads values)
    : node(node), queries(queries), keys(keys), values(values),
      scale(node.getFloat("scale", 0)) {
  if (scale == 0 && !node.hasFailed())
    scale =
        1 / std::sqrt(static_cast<float>(node.getDims(queries.tensor).back()));
}

Formula Attention::getKeyPlaces() const {
  return node.countTo(keys.countPositions(node));
}

Formula Attention::getQueryPlaces(const Formula &offset) const {
  return node.expandDims(node.countTo(queries.countPositions(node)), 1) +
         offset;
}

void Attention::keepOnly(const Formula &isKept, float penalty) {
  addToScores(select(isKept, createFloat(node.b, node.b.getLoc(), 0), penalty));
}

/// `heads`, with one for each of `queries`.
static Value repeat(Node &node, const Heads &heads, const Heads &queries) {
  Value plain = heads.getPlain(node);
  Value wanted = node.getSize(queries.tensor, queries.areLast ? 2 : 1);
  Formula own = node.getSize(plain, 1);
  node.require(equal(wrap(wanted, own), 0.0),
               "the heads of queries cannot share those of keys");
  return node.gather(
      plain, node.evaluate(divideIntegers(node.countTo(wanted) * own, wanted)),
      1);
}

static Value multiply(Node &node, Value lhs, Value rhs) {
  return node.hasFailed() ? lhs : buildMatMul(node, lhs, rhs);
}

SmallVector<Value, 4> Attention::getSteps() const {
  Value columns = node.transpose(repeat(node, keys, queries), {0, 1, 3, 2});
  Formula scores =
      Formula(multiply(node, queries.getPlain(node), columns)) * scale;
  Formula capped = softcap > 0 ? tanh(scores / softcap) * softcap : scores;
  Value masked = node.evaluate(mask ? capped + *mask : capped);
  return {node.evaluate(scores), node.evaluate(capped), masked,
          node.apply<SoftmaxOp>(masked, node.b.getF32FloatAttr(1))};
}

Heads Attention::build() const {
  if (softcap > 0) {
    Value weights = getSteps().back();
    Value result = multiply(node, weights, repeat(node, values, queries));
    return {queries.areLast ? node.transpose(result, middleSwapped) : result,
            queries.areLast};
  }
  return {
      node.apply<AttentionOp>(queries.tensor, keys.tensor, values.tensor,
                              mask ? node.evaluate(*mask) : Value(),
                              /*length=*/Value(), APFloat(scale),
                              ArrayRef<bool>{queries.areLast, keys.areLast,
                                             values.areLast, queries.areLast}),
      queries.areLast};
}
