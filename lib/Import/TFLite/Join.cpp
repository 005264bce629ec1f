//===- Join.cpp - Concatenation, pack, unpack and gather ------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::Node;

/// The inputs in the result's type. The reference rescales uint8 ones in
/// float32, which is a table, and takes no others that differ.
static FailureOr<SmallVector<Value>> rescaleInputs(const Node &node) {
  SmallVector<Value> inputs = node.inputs;
  for (Value &input : inputs) {
    if (!isQuantized(input) || !isPerTensor8Bit(node.resultElement) ||
        getElementTypeOrSelf(input) == node.resultElement)
      continue;
    Quantization from = getQuantization(input.getType());
    Quantization to = getQuantization(node.resultElement);
    if (from.isSigned || to.isSigned)
      return node.emitError()
             << "expected int8 inputs quantized as the result, with scale "
             << to.scale << " and zero point " << to.zeroPoint << "; found "
             << from.scale << " and " << from.zeroPoint;
    float factor = from.scale * (1 / to.scale);
    float offset = static_cast<float>(-from.zeroPoint) * factor;
    FailureOr<Value> rescaled = node.createLookup(input, [&](int32_t x) {
      return static_cast<float>(x) * factor + offset;
    });
    if (failed(rescaled))
      return failure();
    input = *rescaled;
  }
  return inputs;
}

FailureOr<Value> tflite::importConcatenation(const Node &node) {
  if (node.getOption(&ConcatenationOptions::activation) != Activation::NONE)
    return node.emitError() << "a fused activation is unsupported";
  FailureOr<SmallVector<Value>> inputs = rescaleInputs(node);
  if (failed(inputs))
    return failure();
  return node.create<ConcatOp>(
      ValueRange(*inputs),
      createIndex(node.b, node.b.getLoc(),
                  node.getOption(&ConcatenationOptions::axis)));
}

FailureOr<Value> tflite::importPack(const Node &node) {
  FailureOr<SmallVector<Value>> inputs = rescaleInputs(node);
  if (failed(inputs))
    return failure();
  return node.create<PackOp>(ValueRange(*inputs),
                             int64_t{node.getOption(&PackOptions::axis)});
}

FailureOr<Value> tflite::importUnpack(const Node &node) {
  FailureOr<Value> input = node.withResultElement(node.inputs[0]);
  if (failed(input))
    return failure();
  size_t count = node.op.outputs()->size();
  auto op = UnpackOp::create(
      node.b,
      SmallVector<Type>(count, UnrankedTensorType::get(node.resultElement)),
      *input, int64_t{node.getOption(&UnpackOptions::axis)}, count);
  if (failed(verifyAndRefineOrErase(op)))
    return failure();
  return Value(op.getResult(0));
}

FailureOr<Value> tflite::importGather(const Node &node) {
  FailureOr<Value> input = node.withResultElement(node.inputs[0]);
  if (failed(input))
    return failure();
  return node.create<GatherOp>(
      *input, node.inputs[1],
      createIndex(node.b, node.b.getLoc(),
                  node.getOption(&GatherOptions::axis)),
      int64_t{node.getOption(&GatherOptions::batch_dims)});
}
