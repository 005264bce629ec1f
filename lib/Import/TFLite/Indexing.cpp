//===- Indexing.cpp - Slices and gathers ----------------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

static Values importStridedSlice(Node &node) {
  using Slice = StridedSliceOptions;
  Value end = node[2];
  if (node.getOption(&Slice::end_is_offset))
    end = node.evaluate(Formula(node[1]) + end);
  auto mask = [&](int32_t (Slice::*field)() const) {
    return static_cast<uint32_t>(node.getOption(field));
  };
  return {node.build<StridedSliceOp>(
      node.withResultElement(node[0]), node[1], end, node[3],
      mask(&Slice::begin_mask), mask(&Slice::end_mask),
      mask(&Slice::ellipsis_mask), mask(&Slice::new_axis_mask),
      mask(&Slice::shrink_mask))};
}

/// An error unless the index tensor `input` has `dims`.
static void requireDims(Node &node, size_t input, const Dims &dims,
                        StringRef role) {
  if (failed(mergeShapes(getShapeOf(node[input]), Shape(dims))))
    node.emitError() << "expected " << role << " of shape " << formatDims(dims)
                     << ", found " << formatDims(node.getDims(node[input]));
}

static Values importSlice(Node &node) {
  Value input = node.withResultElement(node[0]);
  int64_t rank = node.getRank(input);
  requireDims(node, 1, {rank}, "a start");
  requireDims(node, 2, {rank}, "sizes");
  Formula all = node.create<ShapeOp>(node.b.getI64Type(), input);
  Value sizes =
      node.evaluate(select(equal(node[2], -1), all - node[1], node[2]));
  Value part = node.build<StridedSliceOp>(
      input, node[1], node.evaluate(Formula(node[1]) + sizes),
      node.indices(Dims(rank, 1)));
  // A strided slice would stop at the edge in silence; this then fails.
  return {node.apply<ReshapeOp>(part, sizes)};
}

/// Consecutive parts of `input` along the axis that `axisInput` gives.
/// `getSize` takes a part's number and the axis's size.
static Values split(Node &node, Value input, size_t axisInput,
                    function_ref<Formula(int64_t, const Formula &)> getSize) {
  FailureOr<int64_t> axis =
      node.normalize(node.getConstantList(axisInput, "an axis", 1).front(),
                     node.getRank(input));
  if (failed(axis))
    return {};
  Value total = node.getSize(input, *axis);
  auto asBounds = [&](Value scalar) {
    return node.apply<BroadcastOp>(scalar, node.indices({*axis + 1}));
  };
  Value steps = node.indices(Dims(*axis + 1, 1));
  uint32_t before = (1U << *axis) - 1;
  Values parts;
  Value begin = node.index(0);
  for (int64_t part = 0;
       std::cmp_less(part, node.op.outputs()->size()) && !node.hasFailed();
       ++part) {
    Value end = node.evaluate(begin + getSize(part, total));
    parts.push_back(node.apply<StridedSliceOp>(
        input, asBounds(begin), asBounds(end), steps, before, before));
    begin = end;
  }
  std::optional<Dims> covered = getConstantInts(begin);
  if (std::optional<Dims> known = getConstantInts(total);
      covered && known && *covered != *known)
    node.emitError() << "the parts add up to " << covered->front()
                     << ", the axis has " << known->front();
  return parts;
}

static Values importSplit(Node &node) {
  return split(node, node[1], 0, [&](int64_t, const Formula &total) {
    return total / node.op.outputs()->size();
  });
}

static Values importSplitV(Node &node) {
  Dims sizes =
      node.getConstantList(1, "a list of sizes", node.op.outputs()->size());
  if (llvm::count(sizes, -1) > 1 || llvm::any_of(sizes, [](int64_t size) {
        return size < -1 || size > maxElements;
      })) {
    node.emitError() << "sizes [" << sizes
                     << "] may have one -1 and no other size out of range";
    return {};
  }
  int64_t others = llvm::sum_of(sizes) + 1;
  return split(node, node[0], 2,
               [&](int64_t part, const Formula &total) -> Formula {
                 return sizes[part] < 0 ? max(total - node.index(others), 0.0)
                                        : node.index(sizes[part]);
               });
}

static Values importGather(Node &node) {
  return {node.build<GatherOp>(
      node.withResultElement(node[0]), node[1],
      node.index(node.getOption(&GatherOptions::axis)),
      int64_t{node.getOption(&GatherOptions::batch_dims)})};
}

// As in the reference, only a negative index or a flat position past the end
// is an error.
static Values importGatherNd(Node &node) {
  Value input = node.withResultElement(node[0]);
  int64_t rank = node.getRank(input);
  ArrayRef<int64_t> indexDims = node.getDims(node[1]);
  if (indexDims.empty() || indexDims.back() < 1 || indexDims.back() > rank) {
    node.emitError() << "expected indices that end in a known axis of 1 to "
                     << rank << ", found " << formatDims(indexDims);
    return {};
  }
  Formula rows = node.index(1);
  Formula position = node.index(0);
  for (int64_t axis : llvm::seq(indexDims.back())) {
    Formula size = node.getSize(input, axis);
    Formula index =
        min(i64(node.gather(node[1], node.index(axis), -1)), maxElements);
    position = select(min(index, position) < 0.0, -1, position * size + index);
    rows = rows * size;
  }
  Values sizes{node.evaluate(rows)};
  for (int64_t axis : llvm::seq(indexDims.back(), rank))
    sizes.push_back(node.getSize(input, axis));
  return {node.gather(node.reshape(input, sizes), node.evaluate(position), 0)};
}

static bool isKnownToBe(Value scalar, int64_t value) {
  return getConstantInts(scalar) == Dims{value};
}

static Values importTile(Node &node) {
  Value tiled = node.withResultElement(node[0]);
  int64_t rank = node.getRank(tiled);
  requireDims(node, 1, {rank}, "multiples");
  for (int64_t axis : llvm::reverse(llvm::seq(rank))) {
    Value copies = node.getEntry(node[1], axis);
    if (isKnownToBe(copies, 1))
      continue;
    Formula size = node.getSize(tiled, axis);
    Value positions = node.countTo(node.evaluate(size * copies));
    tiled = node.gather(
        tiled, node.evaluate(i32(truncatedRest(i32(positions), size))), axis);
  }
  return {tiled};
}

static Values importMirrorPad(Node &node) {
  Value padded = node.withResultElement(node[0]);
  int64_t rank = node.getRank(padded);
  requireDims(node, 1, {rank, 2}, "paddings");
  int edge = node.getOption(&MirrorPadOptions::repeats_edge) ? 1 : 0;
  for (int64_t axis : llvm::reverse(llvm::seq(rank))) {
    Value before = node.getEntry(node[1], 2 * axis);
    Value after = node.getEntry(node[1], 2 * axis + 1);
    if (isKnownToBe(before, 0) && isKnownToBe(after, 0))
      continue;
    Formula size = node.getSize(padded, axis);
    Formula at =
        node.countTo(node.evaluate(size + before + after)) - Formula(before);
    at = select(at < 0.0, -at - edge,
                select(at < size, at, 2 * size - 2 + edge - at));
    padded = node.gather(padded, node.evaluate(i32(at)), axis);
  }
  return {padded};
}

ArrayRef<OperatorInfo> qgraph::tflite::getIndexingOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {GATHER, "pp>p", Movable, importGather},
      {GATHER_ND, "pi>p", Movable, importGatherNd},
      {MIRROR_PAD, "pi>p", Movable, importMirrorPad},
      {SLICE, "pii>p", Movable, importSlice},
      {SPLIT, "ip>p*", Movable, importSplit},
      {SPLIT_V, "pii>p*", Movable, importSplitV},
      {STRIDED_SLICE, "piii>p", Movable, importStridedSlice},
      {TILE, "pi>p", Movable, importTile},
  };
  return operators;
}
