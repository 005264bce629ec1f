//===- Positions.cpp - Reading and writing by indices ---------------------===//

#include "Positions.h"

#include "Regions.h"

using namespace mlir;
using namespace mlir::qgraph;

/// `getPlace` takes each of the first `count` axes and its size.
static Positions
flatten(NodeBuilder &node, Value tensor, int64_t count,
        function_ref<Formula(int64_t, const Formula &)> getPlace) {
  if (node.hasFailed())
    return {tensor, tensor, tensor};
  Formula position = node.index(0);
  for (int64_t axis : llvm::seq(count)) {
    Formula size = node.getSize(tensor, axis);
    Formula place = getPlace(axis, size);
    position = select(min(place, position) < 0.0, -1, position * size + place);
  }
  Value rows = node.regroup(tensor, 0, count, -1);
  return {tensor, rows, node.evaluate(position)};
}

static Value getCoordinates(NodeBuilder &node, Value indices, int64_t axis,
                            int64_t rank) {
  return node.alongAxis(node.countTo(node.getSize(indices, axis)), axis, rank);
}

Positions Positions::ofTuples(NodeBuilder &node, Value tensor, Value indices,
                              int64_t batchAxes, PlaceFn place) {
  int64_t rank = node.getRank(tensor);
  ArrayRef<int64_t> dims = node.getDims(indices);
  int64_t depth = dims.empty() ? 0 : dims.back();
  if (ShapedType::isDynamic(depth))
    node.emitUnknown("an open depth of indices", indices, Need::Shape);
  if (batchAxes < 0 || batchAxes >= std::ssize(dims) || depth < 1 ||
      depth > rank - batchAxes)
    node.emitError() << "expected indices that end in a known axis of 1 to "
                     << rank - std::clamp<int64_t>(batchAxes, 0, rank)
                     << ", found " << formatDims(dims);
  else if (failed(mergeShapes(
               Shape(Dims(dims.take_front(batchAxes))),
               Shape(Dims(node.getDims(tensor).take_front(batchAxes))))))
    node.emitError() << "the input and the indices differ in their batch axes";
  return flatten(
      node, tensor, node.hasFailed() ? 0 : batchAxes + depth,
      [&](int64_t axis, const Formula &size) -> Formula {
        if (axis < batchAxes)
          return getCoordinates(node, indices, axis, std::ssize(dims) - 1);
        return place(
            i64(node.gather(indices, node.index(axis - batchAxes), -1)), size);
      });
}

Positions Positions::ofElements(NodeBuilder &node, Value tensor, Value indices,
                                int64_t axis, PlaceFn place) {
  int64_t rank = node.getRank(tensor);
  if (node.getRank(indices) != rank)
    node.emitError() << "expected indices of rank " << rank << ", found "
                     << formatDims(node.getDims(indices));
  return flatten(node, tensor, rank,
                 [&](int64_t each, const Formula &size) -> Formula {
                   if (each == axis)
                     return place(i64(indices), size);
                   node.require(node.getSize(indices, each) <= size,
                                "the indices reach past the input");
                   return getCoordinates(node, indices, each, rank);
                 });
}

/// For each row of the result, where it is among the rows and then the updates.
/// Null unless `places` are known, and in range.
static Value findSources(NodeBuilder &node, Value places, int64_t rows) {
  std::optional<Dims> known = getConstantInts(places);
  if (!known || rows > maxIndexElements)
    return {};
  auto sources = llvm::to_vector(llvm::seq(rows));
  for (auto [update, place] : llvm::enumerate(*known)) {
    if (place < 0 || place >= rows)
      return {};
    sources[place] = rows + static_cast<int64_t>(update);
  }
  return node.indices(sources);
}

Value Positions::scatter(NodeBuilder &node, Value updates,
                         CombineFn combine) const {
  node.requireSameElement({rows, updates});
  Dims table = node.getStaticDims(rows, node.getRank(rows), "an input");
  Dims dims = node.getStaticDims(flat, node.getRank(flat), "indices");
  if (node.hasFailed())
    return tensor;
  int64_t count = llvm::product_of(dims);
  llvm::append_range(dims, llvm::drop_begin(table));
  node.requireDims(updates, dims, "updates");
  int64_t numRows = std::exchange(table.front(), count);
  Value slices = node.apply<ReshapeOp>(updates, node.indices(table));
  Value places = node.apply<ReshapeOp>(flat, node.indices(count));
  if (node.hasFailed() || count == 0)
    return tensor;
  if (Value sources = combine ? Value() : findSources(node, places, numRows))
    return node.reshapeLike(
        node.gather(node.concat({rows, slices}, 0), sources, 0), tensor);

  Results last = Scan{count, {rows}}.build(
      node, [&](Value step, ValueRange carried) -> Results {
        Value place = node.gather(places, step, 0);
        Value slice = node.gather(slices, step, 0);
        if (combine)
          slice =
              node.evaluate(combine(node.gather(carried[0], place, 0), slice),
                            getElementTypeOrSelf(rows));
        return {node.apply<PutOp>(carried[0], slice, place, 0)};
      });
  return node.hasFailed() ? tensor : node.reshapeLike(last.front(), tensor);
}

Formula qgraph::isHot(NodeBuilder &node, Value indices, Value depth,
                      int64_t axis) {
  int64_t rank = node.getRank(indices) + 1;
  axis = node.normalize(axis, rank).value_or(0);
  node.require(0.0 <= Formula(depth), "expected a depth that is not negative");
  Value count =
      node.apply<ReshapeOp>(node.evaluate(i64(depth)), node.indices({}));
  Value places = node.alongAxis(node.countTo(count), axis, rank);
  return equal(node.expandDims(indices, axis), places);
}
