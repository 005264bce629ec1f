//===- Indexing.cpp - Slices and gathers ----------------------------------===//

#include "../Positions.h"
#include "../Regions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

using Slice = StridedSliceOptionsT;

/// Where each subscript starts, once it is masked, wrapped and limited.
static Formula getStarts(Node &node) {
  if (node.getOption(&Slice::ellipsis_mask) != 0 ||
      node.getOption(&Slice::new_axis_mask) != 0)
    node.emitError()
        << "an offset with an ellipsis or a new axis is unsupported";
  Formula axes = node.countTo(node.getSize(node[1], 0));
  Formula size = node.gather(node.create<ShapeOp>(node.b.getI64Type(), node[0]),
                             node.evaluate(axes), 0);
  Formula isMasked =
      0.0 < ((node.getOption(&Slice::begin_mask) >> min(axes, 31)) & 1);
  Formula begin = i64(node[1]);
  Formula start = select(begin < 0.0, begin + size, begin);
  return select(0.0 < Formula(node[3]),
                select(isMasked, 0.0, clamp(start, 0.0, size)),
                select(isMasked, size - 1, clamp(start, -1, size - 1)));
}

static Results importStridedSlice(Node &node) {
  if (node.getOption(&Slice::ellipsis_mask) == 0 &&
      node.getOption(&Slice::new_axis_mask) == 0 &&
      !node.getOption(&Slice::end_is_offset))
    gatherShrunkAxes(node, node.getOption(&Slice::shrink_mask) &
                               ~node.getOption(&Slice::begin_mask));
  Value end = node[2];
  if (node.getOption(&Slice::end_is_offset))
    end = node.evaluate(getStarts(node) + end);
  auto mask = [&](int32_t Slice::*field) {
    return static_cast<uint32_t>(node.getOption(field));
  };
  return {node.build<StridedSliceOp>(
      node.withResultElement(node[0]), node[1], end, node[3],
      mask(&Slice::begin_mask), mask(&Slice::end_mask),
      mask(&Slice::ellipsis_mask), mask(&Slice::new_axis_mask),
      mask(&Slice::shrink_mask))};
}

static Results importSlice(Node &node) {
  Value input = node.withResultElement(node[0]);
  int64_t rank = node.getRank(input);
  node.requireDims(node[1], {rank}, "a start");
  node.requireDims(node[2], {rank}, "sizes");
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
template <typename OptionsT>
static Values split(Node &node, Value input, size_t axisInput,
                    function_ref<Formula(int64_t, const Formula &)> getSize) {
  node.requireOption(&OptionsT::parts,
                     static_cast<int32_t>(node.op.outputs()->size()),
                     "the number of parts");
  FailureOr<int64_t> axis =
      node.normalize(node.getConstantList(axisInput, "an axis", 1).front(),
                     node.getRank(input));
  if (failed(axis))
    return {};
  Value total = node.getSize(input, *axis);
  Values parts;
  Value begin = node.index(0);
  for (int64_t part = 0;
       std::cmp_less(part, node.op.outputs()->size()) && !node.hasFailed();
       ++part) {
    Value end = node.evaluate(begin + getSize(part, total));
    parts.push_back(node.slice(input, *axis, begin, end));
    begin = end;
  }
  std::optional<Dims> covered = getConstantInts(begin);
  if (std::optional<Dims> known = getConstantInts(total);
      covered && known && *covered != *known)
    node.emitError() << "the parts add up to " << covered->front()
                     << ", the axis has " << known->front();
  return parts;
}

static Results importSplit(Node &node) {
  return split<SplitOptionsT>(node, node[1], 0,
                              [&](int64_t, const Formula &total) {
                                return total / node.op.outputs()->size();
                              });
}

static Results importSplitV(Node &node) {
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
  return split<SplitVOptionsT>(
      node, node[0], 2, [&](int64_t part, const Formula &total) -> Formula {
        return sizes[part] < 0 ? max(total - node.index(others), 0.0)
                               : node.index(sizes[part]);
      });
}

static Results importGather(Node &node) {
  return {node.build<GatherOp>(
      node.withResultElement(node[0]), node[1],
      node.index(node.getOption(&GatherOptionsT::axis)),
      int64_t{node.getOption(&GatherOptionsT::batch_dims)})};
}

// As in the reference, only a negative index or a flat position past the end
// is an error.
static Formula placeIndex(const Formula &index, const Formula &) {
  return min(index, maxElements);
}

static Results importGatherNd(Node &node) {
  return {Positions::ofTuples(node, node.withResultElement(node[0]), node[1], 0,
                              placeIndex)
              .gather(node)};
}

// The reference adds stored values, to stored zeros.
static Results importScatterNd(Node &node) {
  Type storage = getStorageType(node.resultElement);
  Value zero =
      createZeros(node.b, node.b.getLoc(), RankedTensorType::get({}, storage));
  Value zeros = node.apply<BroadcastOp>(
      zero, node.indices(node.getConstantList(2, "a shape")));
  return {
      Positions::ofTuples(node, zeros, node[0], 0, placeIndex)
          .scatter(node, node.withElement(node[1], storage), std::plus<>())};
}

static Results importOneHot(Node &node) {
  Formula hot =
      isHot(node, node[0], node[1], node.getOption(&OneHotOptionsT::axis));
  auto read = [&](size_t input) {
    return node.getStored(node.apply<ReshapeOp>(
        node.withResultElement(node[input]), node.indices({})));
  };
  Formula on = read(2);
  return {node.fromStored(select(hot, on, read(3)))};
}

static Results importEmbeddingLookup(Node &node) {
  if (node.getRank(node[0]) != 1 ||
      (!node.isFloat() && getQuantizedAxis(node[1].getType())))
    return node.emitError() << "all but a vector of rows, with one scale or as "
                               "floats, is unsupported";
  if (!node.isFloat() || !isQuantized(node[1]))
    return {node.gather(node.withResultElement(node[1]), node[0], 0)};
  SmallVector<float> scales;
  for (const Quantization &row : getChannelQuantizations(node[1].getType())) {
    if (row.zeroPoint != 0 || !row.isSigned || row.bits != 8 ||
        getQuantizedAxis(node[1].getType()).value_or(0) != 0)
      return node.emitError() << "all but int8 with no zero point, and a scale "
                                 "for all or for each row, is unsupported";
    scales.push_back(row.scale);
  }
  Formula scale = scales.front();
  if (scales.size() > 1)
    scale = node.alongAxis(node.gather(node.floats(scales), node[0], 0), 0,
                           node.getRank(node[1]));
  Value codes =
      node.gather(node.withElement(node[1], node.b.getI8Type()), node[0], 0);
  return {node.evaluate(f32(codes) * scale)};
}

static bool isKnownToBe(Value scalar, int64_t value) {
  return getConstantInts(scalar) == Dims{value};
}

static Results importTile(Node &node) {
  Value tiled = node.withResultElement(node[0]);
  int64_t rank = node.getRank(tiled);
  node.requireDims(node[1], {rank}, "multiples");
  node.require(0.0 <= Formula(node[1]), "expected no negative multiple");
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

static Results importMirrorPad(Node &node) {
  Value padded = node.withResultElement(node[0]);
  int64_t rank = node.getRank(padded);
  node.requireDims(node[1], {rank, 2}, "paddings");
  int edge = node.getOption(&MirrorPadOptionsT::repeats_edge) ? 1 : 0;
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

static Results importReverse(Node &node) {
  Value input = node.withResultElement(node[0]);
  int64_t rank = node.getRank(input);
  Dims steps(rank, 1);
  for (int64_t given : node.getConstantList(1, "a list of axes"))
    if (FailureOr<int64_t> axis = node.normalize(given, rank);
        succeeded(axis) && std::exchange(steps[*axis], -1) < 0)
      node.emitError() << "axis " << *axis << " is named twice";
  Value zeros = node.indices(Dims(rank, 0));
  uint32_t all = (1U << rank) - 1;
  return {node.build<StridedSliceOp>(input, zeros, zeros, node.indices(steps),
                                     all, all)};
}

ArrayRef<OperatorInfo> qgraph::tflite::getIndexingOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {EMBEDDING_LOOKUP, "iw>x", Float | Quantized8, importEmbeddingLookup},
      {GATHER, "pp>p", Movable, importGather},
      {GATHER_ND, "pi>p", Movable, importGatherNd},
      {MIRROR_PAD, "pi>p", Movable, importMirrorPad},
      {ONE_HOT, "iipp>p", Movable, importOneHot},
      {REVERSE_V2, "pi>p", Movable, importReverse},
      {SCATTER_ND, "ixi>x", Float | Quantized8 | Integer, importScatterNd},
      {SLICE, "pii>p", Movable, importSlice},
      {SPLIT, "ip>p*", Movable, importSplit},
      {SPLIT_V, "pii>p*", Movable, importSplitV},
      {STRIDED_SLICE, "piii>p", Movable, importStridedSlice},
      {TILE, "pi>p", Movable, importTile},
  };
  return operators;
}
