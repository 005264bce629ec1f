//===- Elementwise.cpp - Arithmetic, activations and casts ----------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::Node;

template <typename OpT, typename OptionsT>
static FailureOr<Value> importBinary(const Node &node,
                                     RatioPrecision precision) {
  FailureOr<ArrayAttr> clamp =
      node.getClamp(node.getOption(&OptionsT::activation));
  if (failed(clamp))
    return failure();
  return node.create<OpT>(node.inputs[0], node.inputs[1], *clamp,
                          node.getRescale(precision));
}

FailureOr<Value> tflite::importAdd(const Node &node) {
  return importBinary<AddOp, AddOptions>(node, RatioPrecision::F64);
}

FailureOr<Value> tflite::importSub(const Node &node) {
  return importBinary<SubOp, SubOptions>(node, RatioPrecision::F64);
}

FailureOr<Value> tflite::importMul(const Node &node) {
  return importBinary<MulOp, MulOptions>(node, RatioPrecision::F32);
}

/// The reference defines 8-bit functions by a table, filled in float32.
static FailureOr<Value> importAsTable(const Node &node,
                                      function_ref<float(float)> function) {
  Quantization input = getQuantization(node.inputs[0].getType());
  Quantization output = getQuantization(node.resultElement);
  float inverseScale = 1 / output.scale;
  SmallVector<char> entries;
  StoredRange stored = input.getStorageRange();
  for (int32_t x = stored.min; x <= stored.max; ++x) {
    float real = input.scale * static_cast<float>(x - input.zeroPoint);
    entries.push_back(
        static_cast<char>(output.storeSteps(function(real) * inverseScale)));
  }
  auto type = RankedTensorType::get({256}, node.resultElement);
  Value table =
      ConstantOp::create(node.b, type, getConstantFromBytes(type, entries));
  return node.create<LookupOp>(node.inputs[0], table);
}

FailureOr<Value> tflite::importLogistic(const Node &node) {
  return importAsTable(node, [](float x) { return 1 / (1 + std::exp(-x)); });
}

static FailureOr<Value> importActivation(const Node &node,
                                         tflite::Activation activation) {
  return node.create<RequantizeOp>(node.inputs[0], *node.getClamp(activation),
                                   node.getRescale(RatioPrecision::F32));
}

FailureOr<Value> tflite::importRelu(const Node &node) {
  return importActivation(node, Activation::RELU);
}

FailureOr<Value> tflite::importRelu6(const Node &node) {
  return importActivation(node, Activation::RELU6);
}

FailureOr<Value> tflite::importQuantize(const Node &node) {
  if (!isQuantized(node.inputs[0]))
    return node.create<QuantizeOp>(node.inputs[0], Rounding::TiesAway);
  return node.create<RequantizeOp>(node.inputs[0], /*clamp=*/ArrayAttr(),
                                   node.getRescale(RatioPrecision::F64));
}

FailureOr<Value> tflite::importDequantize(const Node &node) {
  return node.create<DequantizeOp>(node.inputs[0]);
}
