//===- Sampling.cpp - GridSample and AffineGrid ---------------------------===//

#include "Windows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

using Term = const Formula &;

namespace {
/// A cell that each point of a grid reads.
struct Tap {
  Formula place, weight, isInside;
};

/// One axis of the image.
struct Axis {
  /// Mirrors `at` into the image, whose edges are its outer cells' centres if
  /// it `alignsCorners`, and else their borders.
  Formula reflect(Term at) const {
    Formula low = f32(alignsCorners ? 0.0 : -0.5);
    Formula range = alignsCorners ? size - 1.0 : size;
    Formula beyond = select(at < low, low - at, at - (low + range));
    Formula turns = floor(beyond / range);
    Formula rest = beyond - turns * range;
    Formula isFromLow = equal(at < low, equal(floor(turns * 0.5), turns * 0.5));
    Formula mirrored = select(isFromLow, low + rest, low + range - rest);
    return select(0.0 < beyond, select(0.0 < range, mirrored, low), at);
  }
  Tap read(Term cell, Term weight) const {
    Formula at = padding == "reflection" ? reflect(cell) : cell;
    Formula place = clamp(at, 0.0, size - 1.0);
    return {i64(place), weight,
            padding == "zeros" ? equal(place, at) : equal(size, size)};
  }

  Formula size;
  bool alignsCorners;
  StringRef padding;
};
} // namespace

/// `coordinate` is -1 and 1 at the image's edges.
static SmallVector<Tap, 4> getTaps(Node &node, const Axis &axis,
                                   Term coordinate, StringRef mode) {
  Formula at = node.evaluate(
      axis.alignsCorners ? (coordinate + 1.0) / 2.0 * (axis.size - 1.0)
                         : ((coordinate + 1.0) * axis.size - 1.0) / 2.0);
  if (mode == "nearest")
    return {axis.read(roundEven(at), 1.0)};
  Formula below = floor(at);
  if (mode == "linear")
    return {axis.read(below, below + 1.0 - at),
            axis.read(below + 1.0, at - below)};
  SmallVector<Tap, 4> taps;
  for (double offset : {-1, 0, 1, 2})
    taps.push_back(
        axis.read(below + offset, weighCubically(at - below - offset, -0.75)));
  return taps;
}

/// The weighted sum over the taps of the first of `axes`, of the like sums over
/// the others. `cells` is `[batch, places, channels]`.
static Formula interpolate(Node &node, Value cells,
                           ArrayRef<SmallVector<Tap, 4>> axes,
                           ArrayRef<Value> sizes, Term place) {
  auto forChannels = [&](Term each) {
    return node.expandDims(node.evaluate(each), -1);
  };
  if (axes.empty())
    return node.apply<GatherOp>(cells, node.evaluate(place), node.index(1),
                                /*batch_dims=*/1);
  std::optional<Formula> sum;
  for (const Tap &tap : axes.front()) {
    Formula inner =
        interpolate(node, cells, axes.drop_front(), sizes.drop_front(),
                    place * sizes.front() + tap.place);
    Formula term = select(forChannels(tap.isInside), inner, 0.0);
    if (axes.front().size() > 1)
      term = term * forChannels(tap.weight);
    sum = sum ? *sum + term : term;
  }
  return *sum;
}

static Results importGridSample(Node &node) {
  StringRef mode = node.getString("mode", "linear");
  mode.consume_front("bi"); // As it was before opset 20.
  StringRef padding = node.getString("padding_mode", "zeros");
  if (!llvm::is_contained({"nearest", "linear", "cubic"}, mode) ||
      !llvm::is_contained({"zeros", "border", "reflection"}, padding))
    return node.emitError() << "unsupported mode '" << mode
                            << "' or padding_mode '" << padding << "'";
  int64_t count = node.getRank(node[0]) - 2;
  if (count < 1 || count > (mode == "cubic" ? 2 : 3))
    return node.emitError()
           << "the mode " << mode << " is unsupported at rank " << count + 2;
  Dims grid(count + 2, ShapedType::kDynamic);
  grid.front() = node.getDims(node[0]).front();
  grid.back() = count;
  node.requireDims(node[1], grid, "a grid");

  SmallVector<SmallVector<Tap, 4>, 3> taps;
  Values sizes;
  for (int64_t axis : llvm::seq(count)) {
    sizes.push_back(node.getSize(node[0], 2 + axis));
    // The grid gives the last axis first.
    Value coordinate = node.gather(node[1], node.index(count - 1 - axis), -1);
    taps.push_back(getTaps(
        node, {f32(sizes.back()), node.getFlag("align_corners"), padding},
        coordinate, mode));
  }
  Value cells = node.regroup(toChannelsLast(node, node[0]), 1, count, -1);
  return {toChannelsFirst(node, node.evaluate(interpolate(
                                    node, cells, taps, sizes, node.index(0))))};
}

static Results importAffineGrid(Node &node) {
  Dims sizes = node.getConstantList(1, "sizes");
  int64_t count = std::ssize(sizes) - 2;
  if (count != 2 && count != 3)
    return node.emitError() << "expected 4 or 5 sizes, found " << sizes.size();
  node.requireDims(node[0], {sizes[0], count, count + 1}, "matrices");
  bool alignsCorners = node.getFlag("align_corners");
  Dims shape(count + 2, 1);
  shape.front() = -1;
  shape.back() = count;
  auto getColumn = [&](int64_t column) {
    Value entries = node.gather(node[0], node.index(column), 2);
    return node.apply<ReshapeOp>(entries, node.indices(shape));
  };
  Formula point = getColumn(count);
  for (int64_t axis : llvm::seq(count)) {
    Value size = node.index(sizes[2 + axis]);
    Formula at = f32(node.alongAxis(node.countTo(size), 1 + axis, count + 2));
    Formula coordinate = alignsCorners ? 2.0 * at / max(f32(size) - 1.0, 1.0)
                                       : (2.0 * at + 1.0) / f32(size);
    point = point + (coordinate - 1.0) * getColumn(count - 1 - axis);
  }
  return {node.evaluate(point)};
}

ArrayRef<Operator> qgraph::onnx::getSamplingOperators() {
  static const Operator operators[] = {{"AffineGrid", "fi", importAffineGrid},
                                       {"GridSample", "ff", importGridSample}};
  return operators;
}
