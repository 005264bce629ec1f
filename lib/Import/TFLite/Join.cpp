//===- Join.cpp - Joining and unpacking -----------------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

/// The inputs in the result's type. The reference rescales uint8 ones in
/// float32, which is a table, and takes no others that differ.
static Results rescaleInputs(Node &node) {
  Values inputs(node.inputs.begin(), node.inputs.end());
  for (Value &input : inputs) {
    if (!isPerTensor8Bit(getElementTypeOrSelf(input)) ||
        !isPerTensor8Bit(node.resultElement)) {
      input = node.withResultElement(input);
      continue;
    }
    if (getElementTypeOrSelf(input) == node.resultElement)
      continue;
    Quantization from = getQuantization(input.getType());
    Quantization to = node.getResultType();
    if (from.isSigned || to.isSigned)
      node.emitError()
          << "expected int8 inputs quantized as the result, with scale "
          << to.scale << " and zero point " << to.zeroPoint << "; found "
          << from.scale << " and " << from.zeroPoint;
    float factor = from.scale * (1 / to.scale);
    float offset = static_cast<float>(-from.zeroPoint) * factor;
    input = node.createLookup(input, [&](int32_t x) {
      return static_cast<float>(x) * factor + offset;
    });
  }
  return inputs;
}

static Results importConcatenation(Node &node) {
  if (Value list = importAsSlotWrite(node))
    return {list};
  return {node.concat(rescaleInputs(node),
                      node.getOption(&ConcatenationOptionsT::axis))};
}

static Results importPack(Node &node) {
  node.requireOption(&PackOptionsT::count,
                     static_cast<int32_t>(node.inputs.size()), "the count");
  return {node.build<PackOp>(ValueRange(rescaleInputs(node)),
                             int64_t{node.getOption(&PackOptionsT::axis)})};
}

static Results importUnpack(Node &node) {
  size_t count = node.op.outputs()->size();
  node.requireOption(&UnpackOptionsT::count, static_cast<int32_t>(count),
                     "the count");
  return node.finish(UnpackOp::create(
      node.b,
      SmallVector<Type>(count, UnrankedTensorType::get(node.getElement(0))),
      node[0], int64_t{node.getOption(&UnpackOptionsT::axis)}, count));
}

ArrayRef<OperatorInfo> qgraph::tflite::getJoinOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {CONCATENATION, "p*>p", Movable, importConcatenation},
      {PACK, "p*>p", Movable, importPack},
      {UNPACK, "p>p*", Movable, importUnpack},
  };
  return operators;
}
