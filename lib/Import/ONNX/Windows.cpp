//===- Windows.cpp - What convolutions and pools share --------------------===//

#include "Windows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

static Value rotateAfterBatch(Node &node, Value tensor, bool toLast) {
  auto order = llvm::to_vector(llvm::seq(node.getRank(tensor)));
  if (order.size() > 2)
    std::rotate(order.begin() + 1, toLast ? order.begin() + 2 : order.end() - 1,
                order.end());
  return node.transpose(tensor, order);
}

Value qgraph::onnx::toChannelsLast(Node &node, Value tensor) {
  return rotateAfterBatch(node, tensor, /*toLast=*/true);
}

Value qgraph::onnx::toChannelsFirst(Node &node, Value tensor) {
  return rotateAfterBatch(node, tensor, /*toLast=*/false);
}

Value qgraph::onnx::toImage(Node &node, Value tensor) {
  int64_t rank = node.getRank(tensor);
  if (rank < 3 || rank != node.getRank(node[0]))
    node.emitError() << "expected rank "
                     << std::max<int64_t>(3, node.getRank(node[0]))
                     << ", found shape " << formatDims(node.getDims(tensor));
  Value moved = toChannelsLast(node, tensor);
  return rank == 3 ? node.expandDims(moved, 1) : moved;
}

Value qgraph::onnx::fromImage(Node &node, Value image) {
  return toChannelsFirst(
      node, node.getRank(node[0]) == 3 ? node.squeeze(image, 1) : image);
}

DenseI64ArrayAttr qgraph::onnx::unlessAll(Node &node, ArrayRef<int64_t> values,
                                          int64_t usual) {
  if (llvm::count(values, usual) == std::ssize(values))
    return {};
  return node.b.getDenseI64ArrayAttr(values);
}

Dims qgraph::onnx::readSpatial(Node &node, StringRef name, int64_t perAxis,
                               int64_t least) {
  size_t count = perAxis * (node.getRank(node[0]) - 2);
  Dims values = node.getInts(name, Dims(count, least));
  if (values.size() != count || llvm::any_of(values, [&](int64_t value) {
        return value < least || value > maxElements;
      }))
    node.emitError() << "expected " << count << " " << name << " from " << least
                     << " to " << maxElements << ", found [" << values << "]";
  return values;
}

/// Where SAME windows leave cells over, ONNX Runtime shares those out as it
/// does padding, and so starts late. The padding to share is `-spare + lean`.
static Value skipSpareCells(Node &node, Value image, const Placement &window,
                            int64_t lean) {
  size_t rank = window.taps.size() + 2;
  Dims starts(rank, 0);
  for (size_t axis : llvm::seq(rank - 2)) {
    int64_t stride = window.strides[axis];
    int64_t size = node.getDims(image)[1 + axis];
    if (ShapedType::isDynamic(window.taps[axis]))
      continue;
    int64_t reach = window.getReach(axis);
    if (stride - reach - lean < 2)
      continue;
    if (ShapedType::isDynamic(size))
      node.emitUnknown("this auto_pad with a stride over an open size", image,
                       Need::Shape);
    else
      starts[1 + axis] =
          std::max<int64_t>(0, ((size - 1) % stride + 1 - reach - lean) / 2);
  }
  if (starts == Dims(rank, 0))
    return image;
  return node.apply<StridedSliceOp>(image, node.indices(starts),
                                    node.indices(Dims(rank, maxElements)),
                                    node.indices(Dims(rank, 1)));
}

FailureOr<Placement> Placement::readAttributes(Node &node, Dims taps) {
  if (node.hasFailed())
    return failure();
  if (node.find("kernel_shape", AttributeProto::INTS) || taps.empty()) {
    Dims given = readSpatial(node, "kernel_shape", 1, 1);
    if (!node.find("kernel_shape", AttributeProto::INTS))
      node.emitError() << "expected the attribute 'kernel_shape'";
    if (!taps.empty() && failed(mergeShapes(Shape(taps), Shape(given))))
      node.emitError() << "kernel_shape is " << formatDims(given)
                       << ", the weights have " << formatDims(taps);
    taps = given;
  }
  Placement window{taps, readSpatial(node, "strides", 1, 1),
                   readSpatial(node, "dilations", 1, 1)};
  Dims pads = readSpatial(node, "pads", 2, 0);
  StringRef mode = node.getString("auto_pad", "NOTSET");
  if (!llvm::is_contained({"", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"},
                          mode))
    node.emitError() << "unknown auto_pad '" << mode << "'";
  if (node.hasFailed())
    return failure();

  window.same = mode.starts_with("SAME");
  if (window.same || mode == "VALID")
    llvm::fill(pads, 0);
  // ONNX lists all the starts, then all the ends.
  for (size_t axis : llvm::seq(taps.size()))
    window.padding.append({pads[axis], pads[taps.size() + axis]});
  if (taps.size() == 1) {
    for (Dims *list : {&window.taps, &window.strides, &window.dilations})
      list->insert(list->begin(), 1);
    window.padding.insert(window.padding.begin(), {0, 0});
  }
  return window;
}

FailureOr<Placement> Placement::read(Node &node, Value &image, Dims taps) {
  bool isConvolution = !taps.empty();
  FailureOr<Placement> window = readAttributes(node, std::move(taps));
  if (failed(window) || !window->same)
    return window;
  bool isLower = node.getString("auto_pad", "") == "SAME_LOWER";
  image = skipSpareCells(node, image, *window,
                         (isConvolution ? 1 : 0) + (isLower ? 1 : 0));
  if ((isLower || window->taps.size() > 2) &&
      failed(window->resolve(node, image)))
    return failure();
  for (size_t axis = 0; isLower && axis < window->taps.size(); ++axis)
    std::swap(window->padding[2 * axis], window->padding[2 * axis + 1]);
  return window;
}

LogicalResult Placement::resolve(Node &node, Value image) {
  if (!std::exchange(same, false))
    return success();
  padding.clear();
  for (auto [axis, stride] : llvm::enumerate(strides)) {
    int64_t size = stride == 1 ? 1 : node.getDims(image)[1 + axis];
    if (ShapedType::isDynamicShape({size, taps[axis]})) {
      node.emitUnknown("this auto_pad with a stride over an open size", image,
                       Need::Shape);
      return failure();
    }
    WindowAxis resolved =
        resolveWindow(
            {1, size, 1, 1}, {taps[axis], 1},
            {{stride, 1}, {dilations[axis], 1}, {}, /*samePadding=*/true})
            .y;
    padding.append({resolved.before, resolved.after});
  }
  return success();
}

SmallVector<WindowAxis> Placement::takeAxes(Node &node, Value image,
                                            size_t count) {
  SmallVector<WindowAxis> axes;
  for (size_t axis : llvm::seq(count)) {
    ArrayRef<int64_t> dims = node.getDims(image);
    if (node.hasFailed() ||
        ShapedType::isDynamicShape({dims[1 + axis], taps[axis]})) {
      node.emitUnknown("such a window over an open size", image, Need::Shape);
      return {};
    }
    axes.push_back({dims[1 + axis], taps[axis], strides[axis], dilations[axis],
                    padding[2 * axis], padding[2 * axis + 1]});
  }
  for (Dims *list : {&taps, &strides, &dilations, &padding, &padding})
    list->erase(list->begin(), list->begin() + count);
  return axes;
}
