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

static Results importReshape(Node &node) {
  const auto *options = node.op.options_as<ReshapeOptions>();
  bool hasOption = options && options->new_shape();
  auto dims = llvm::to_vector_of<int64_t, 4>(
      node.getOption(&ReshapeOptionsT::new_shape));
  // A second input that is not an int32 vector gives way to the options.
  if (Value shape = node[1]) {
    auto type = cast<ShapedType>(shape.getType());
    if ((!type.hasRank() || type.getRank() == 1) &&
        (type.getElementType().isInteger(32) || !hasOption))
      return importCopy<ReshapeOp>(node, shape);
  }
  if (!hasOption)
    dims = dimsOf(node.storedResult->shape());
  // Old converters write a scalar's shape as [0].
  if (hasOption && dims == Dims{0})
    dims.clear();
  return importCopy<ReshapeOp>(node, node.indices(dims));
}

static Results importSqueeze(Node &node) {
  return importCopy<SqueezeOp>(node, llvm::to_vector_of<int64_t>(node.getOption(
                                         &SqueezeOptionsT::axes)));
}

template <typename OpT>
static Results importWithOperand(Node &node) {
  return importCopy<OpT>(node, node[1]);
}

static Results importPad(Node &node) {
  Value input = node.preparePadding(node[0]);
  return {node.build<PadOp>(
      input, node[1], node[2] ? node.withResultElement(node[2]) : Value())};
}

static Results importTranspose(Node &node) {
  Dims order = node.getConstantList(1, "a permutation");
  for (int64_t &axis : order)
    axis += axis < 0 ? std::ssize(order) : 0;
  return importCopy<TransposeOp>(node, order);
}

static Results importShape(Node &node) {
  node.requireOption(&ShapeOptionsT::type, node.storedResult->type(),
                     "the result's type");
  return {node.build<ShapeOp>(node[0])};
}

static Results importFill(Node &node) {
  if (failed(getDimsOfRank(node[1], 0, "the value",
                           [&] { return node.emitError(); })))
    return {};
  return {node.build<BroadcastOp>(node.withResultElement(node[1]), node[0])};
}

static Results importZerosLike(Node &node) {
  Value zero = createZeros(node.b, node.b.getLoc(),
                           RankedTensorType::get({}, node.resultElement));
  return {node.build<BroadcastOp>(
      zero, node.create<ShapeOp>(node.b.getI64Type(), node[0]))};
}

static Results importBroadcastArgs(Node &node) {
  int64_t lhsRank = node.getStaticDims(node[0], 1, "a shape")[0];
  int64_t rhsRank = node.getStaticDims(node[1], 1, "a shape")[0];
  Value one = node.evaluate(node.index(1), node.resultElement);
  Formula lhs =
      node.pad(node[0], 0, std::max<int64_t>(rhsRank - lhsRank, 0), 0, one);
  Formula rhs =
      node.pad(node[1], 0, std::max<int64_t>(lhsRank - rhsRank, 0), 0, one);
  node.require(equal(lhs, rhs) | equal(lhs, 1) | equal(rhs, 1),
               "the shapes do not broadcast");
  return {node.fromStored(select(equal(lhs, 1), rhs, lhs))};
}

// A sparse constant is dense once it is read.
static Results importDensify(Node &node) { return {node[0]}; }

static Results importRange(Node &node) {
  if (node.isFloat())
    return {node.countFloats(node[0], node[1], node[2])};
  return {node.fromStored(
      node.create<SequenceOp>(node.b.getI64Type(), node[0], node[1], node[2]))};
}

ArrayRef<OperatorInfo> qgraph::tflite::getMovementOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {BROADCAST_ARGS, "xx>x", Integer, importBroadcastArgs},
      {BROADCAST_TO, "pi>p", Movable, importWithOperand<BroadcastOp>},
      {DENSIFY, "x>x", Float | Quantized8 | PerAxis, importDensify},
      {EXPAND_DIMS, "pi>p", Movable, importWithOperand<ExpandDimsOp>},
      {FILL, "ip>p", Movable, importFill},
      {PAD, "piP>p", Movable, importPad},
      {PADV2, "piP>p", Movable, importPad},
      {RANGE, "xxx>x", Float | Integer, importRange},
      {RESHAPE, "pP>p", Movable, importReshape},
      {SHAPE, "p>i", Movable, importShape},
      {SQUEEZE, "p>p", Movable, importSqueeze},
      {TRANSPOSE, "pi>p", Movable, importTranspose},
      {ZEROS_LIKE, "x>x", Float | Integer, importZerosLike},
  };
  return operators;
}
