//===- Movement.cpp - Shapes, views and copies ----------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::Node;

/// Builds an op that passes its first input's stored values on.
template <typename OpT, typename... Args>
static FailureOr<Value> importCopy(const Node &node, Args &&...args) {
  FailureOr<Value> input = node.withResultElement(node.inputs[0]);
  if (failed(input))
    return failure();
  return node.create<OpT>(*input, std::forward<Args>(args)...);
}

FailureOr<Value> tflite::importReshape(const Node &node) {
  // A second input that is not a vector gives way to the options.
  if (Value shape = node.inputs[1]) {
    auto type = cast<ShapedType>(shape.getType());
    if (!type.hasRank() || type.getRank() == 1)
      return importCopy<ReshapeOp>(node, shape);
  }
  const auto *option = node.getOption(&ReshapeOptions::new_shape);
  Dims dims = option ? dimsOf(option) : node.storedShape;
  // Old converters write a scalar's shape as [0].
  if (option && dims == Dims{0})
    dims.clear();
  return importCopy<ReshapeOp>(
      node, createIndexVector(node.b, node.b.getLoc(), dims));
}

FailureOr<Value> tflite::importSqueeze(const Node &node) {
  return importCopy<SqueezeOp>(node,
                               dimsOf(node.getOption(&SqueezeOptions::axes)));
}

FailureOr<Value> tflite::importExpandDims(const Node &node) {
  return importCopy<ExpandDimsOp>(node, node.inputs[1]);
}

FailureOr<Value> tflite::importPad(const Node &node) {
  FailureOr<Value> value = node.inputs[2];
  if (*value)
    value = node.withResultElement(*value);
  if (failed(value))
    return failure();
  return importCopy<PadOp>(node, node.inputs[1], *value);
}

FailureOr<Value> tflite::importShape(const Node &node) {
  return node.create<ShapeOp>(node.inputs[0]);
}

FailureOr<Value> tflite::importStridedSlice(const Node &node) {
  using Slice = StridedSliceOptions;
  if (node.getOption(&Slice::end_is_offset))
    return node.emitError() << "an end given as an offset is unsupported";
  auto mask = [&](int32_t (Slice::*field)() const) {
    return static_cast<uint32_t>(node.getOption(field));
  };
  return importCopy<StridedSliceOp>(
      node, node.inputs[1], node.inputs[2], node.inputs[3],
      mask(&Slice::begin_mask), mask(&Slice::end_mask),
      mask(&Slice::ellipsis_mask), mask(&Slice::new_axis_mask),
      mask(&Slice::shrink_mask));
}
