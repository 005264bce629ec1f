//===- Movement.cpp - Shapes, and moves of whole tensors ------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

/// Builds an op that passes its first input's stored values on.
template <typename OpT, typename... Args>
static Values importCopy(Node &node, Args &&...args) {
  return {node.build<OpT>(node.withResultElement(node[0]),
                          std::forward<Args>(args)...)};
}

static Values importReshape(Node &node) {
  // A second input that is not a vector gives way to the options.
  if (Value shape = node[1]) {
    auto type = cast<ShapedType>(shape.getType());
    if (!type.hasRank() || type.getRank() == 1)
      return importCopy<ReshapeOp>(node, shape);
  }
  const auto *option = node.getOption(&ReshapeOptions::new_shape);
  Dims dims = option ? dimsOf(option) : node.storedShape;
  // Old converters write a scalar's shape as [0].
  if (option && dims == Dims{0})
    dims.clear();
  return importCopy<ReshapeOp>(node, node.indices(dims));
}

static Values importSqueeze(Node &node) {
  return importCopy<SqueezeOp>(node,
                               dimsOf(node.getOption(&SqueezeOptions::axes)));
}

template <typename OpT>
static Values importWithOperand(Node &node) {
  return importCopy<OpT>(node, node[1]);
}

static Values importPad(Node &node) {
  return importCopy<PadOp>(node, node[1],
                           node[2] ? node.withResultElement(node[2]) : Value());
}

static Values importTranspose(Node &node) {
  Dims order = node.getConstantList(1, "a permutation");
  for (int64_t &axis : order)
    axis += axis < 0 ? std::ssize(order) : 0;
  return importCopy<TransposeOp>(node, order);
}

static Values importShape(Node &node) { return {node.build<ShapeOp>(node[0])}; }

static Values importFill(Node &node) {
  if (failed(getDimsOfRank(node[1], 0, "the value",
                           [&] { return node.emitError(); })))
    return {};
  return {node.build<BroadcastOp>(node.withResultElement(node[1]), node[0])};
}

static Values importRange(Node &node) {
  return {node.fromStored(
      node.create<SequenceOp>(node.b.getI64Type(), node[0], node[1], node[2]))};
}

ArrayRef<OperatorInfo> qgraph::tflite::getMovementOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {BROADCAST_TO, "pi>p", Movable, importWithOperand<BroadcastOp>},
      {EXPAND_DIMS, "pi>p", Movable, importWithOperand<ExpandDimsOp>},
      {FILL, "ip>p", Movable, importFill},
      {PAD, "piP>p", Movable, importPad},
      {PADV2, "piP>p", Movable, importPad},
      {RANGE, "xxx>x", Integer, importRange},
      {RESHAPE, "pP>p", Movable, importReshape},
      {SHAPE, "p>i", Movable, importShape},
      {SQUEEZE, "p>p", Movable, importSqueeze},
      {TRANSPOSE, "pi>p", Movable, importTranspose},
  };
  return operators;
}
