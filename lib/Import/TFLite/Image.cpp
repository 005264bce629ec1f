//===- Image.cpp - Resizing and regrouping images -------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

static Results importResizeBilinear(Node &node) {
  using Options = ResizeBilinearOptionsT;
  return {node.build<ResizeOp>(node.withResultElement(node[0]), node[1],
                               node.getOption(&Options::align_corners),
                               node.getOption(&Options::half_pixel),
                               /*fixed_point=*/!node.isFloat() &&
                                   node.getResultType().isSigned)};
}

static Results importResizeNearest(Node &node) {
  using Options = ResizeNearestNeighborOptionsT;
  bool alignsCorners = node.getOption(&Options::align_corners);
  Value image = node.withResultElement(node[0]);
  auto emitError = [&] { return node.emitError(); };
  if (failed(getDimsOfRank(image, 4, "input", emitError)) ||
      failed(mergeEqual(getShapeOf(node[1]), Dims{2},
                        "the size's shape and a pair's", emitError)))
    return {};
  // Columns first, so that the second step copies whole rows.
  for (int64_t axis : {2, 1}) {
    Formula from = node.getSize(image, axis);
    Value to = node.getEntry(node[1], axis - 1);
    Formula ends = select(1 < Formula(to), i64(alignsCorners ? 1 : 0), 0.0);
    Formula at = (f32(node.countTo(to)) +
                  (node.getOption(&Options::half_pixel) ? 0.5 : 0.0)) *
                 (f32(from - ends) / f32(to - ends));
    image = node.gather(
        image,
        node.evaluate(
            i32(min(i64(alignsCorners ? roundAway(at) : at), from - 1))),
        axis);
  }
  return {image};
}

template <typename OptionsT>
static Results importDepthMove(Node &node) {
  constexpr bool toDepth = std::is_same_v<OptionsT, SpaceToDepthOptionsT>;
  int32_t side = node.getOption(&OptionsT::block);
  if (side < 1)
    node.emitError() << "expected a positive block size, found " << side;
  Value image = node.withResultElement(node[0]);
  if (failed(
          getDimsOfRank(image, 4, "input", [&] { return node.emitError(); })) ||
      node.hasFailed())
    return {};
  auto [batch, height, width, depth] =
      std::array{node.getSize(image, 0), node.getSize(image, 1),
                 node.getSize(image, 2), node.getSize(image, 3)};
  auto times = [&](Value size) { return node.evaluate(Formula(size) * side); };
  auto over = [&](Value size) { return node.evaluate(Formula(size) / side); };
  // Each row of a block is one run of elements.
  Value block = node.index(side);
  Values runs =
      toDepth ? Values{batch, over(height), block, over(width), times(depth)}
              : Values{batch, height, width, block, over(depth)};
  Value moved = node.transpose(node.reshape(image, runs), {0, 1, 3, 2, 4});
  return {node.reshape(
      moved, toDepth
                 ? Values{batch, runs[1], runs[3], times(runs[4])}
                 : Values{batch, times(height), times(width), over(runs[4])})};
}

// A signal is an image one pixel high, as in the convolution that follows.
template <typename OpT>
static Results importBatchMove(Node &node) {
  Value image = std::is_same_v<OpT, SpaceToBatchOp>
                    ? node.preparePadding(node[0])
                    : node.withResultElement(node[0]);
  bool isSignal = node.getRank(image) == 3;
  Dims block = node.getConstantList(1, "a block shape", isSignal ? 1 : 2);
  if (!isSignal)
    return {node.build<OpT>(image, node[2], block)};
  Value none = createZeros(node.b, node.b.getLoc(),
                           RankedTensorType::get({1, 2}, node.getElement(2)));
  Value list = node.concat({node.apply<ReshapeOp>(none, node.indices({2})),
                            node.apply<ReshapeOp>(node[2], node.indices({2}))},
                           0);
  Value margins = node.apply<ReshapeOp>(list, node.indices({2, 2}));
  return {node.squeeze(
      node.build<OpT>(node.expandDims(image, 1), margins, Dims{1, block[0]}),
      {1})};
}

ArrayRef<OperatorInfo> qgraph::tflite::getImageOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {BATCH_TO_SPACE_ND, "pii>p", Movable, importBatchMove<BatchToSpaceOp>},
      {DEPTH_TO_SPACE, "p>p", Movable, importDepthMove<DepthToSpaceOptionsT>},
      {RESIZE_BILINEAR, "xi>x", Real, importResizeBilinear},
      {RESIZE_NEAREST_NEIGHBOR, "pi>p", Movable, importResizeNearest},
      {SPACE_TO_BATCH_ND, "pii>p", Movable, importBatchMove<SpaceToBatchOp>},
      {SPACE_TO_DEPTH, "p>p", Movable, importDepthMove<SpaceToDepthOptionsT>},
  };
  return operators;
}
