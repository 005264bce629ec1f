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
  float inverseScale = 1 / getQuantization(node.resultElement).scale;
  return node.createLookup(node.inputs[0], [&](int32_t x) {
    return function(input.scale * static_cast<float>(x - input.zeroPoint)) *
           inverseScale;
  });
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
    return node.create<QuantizeOp>(node.inputs[0], Rounding::TiesAway,
                                   /*clamp=*/ArrayAttr());
  return node.create<RequantizeOp>(node.inputs[0], /*clamp=*/ArrayAttr(),
                                   node.getRescale(RatioPrecision::F64));
}

FailureOr<Value> tflite::importDequantize(const Node &node) {
  return node.create<DequantizeOp>(node.inputs[0]);
}

FailureOr<Value> tflite::importFakeQuant(const Node &node) {
  auto found = node.requireOptions<FakeQuantOptions>();
  if (failed(found))
    return failure();
  const FakeQuantOptions &options = **found;
  Value low = createFloat(node.b, node.b.getLoc(), options.min());
  Value high = createFloat(node.b, node.b.getLoc(), options.max());
  return node.create<FakeQuantOp>(
      node.inputs[0], low, high, FakeQuantForm::TFLite,
      static_cast<uint64_t>(options.num_bits()), options.narrow_range());
}

FailureOr<Value> tflite::importComparison(const Node &node,
                                          Comparison relation) {
  if (isPerTensor16Bit(getElementTypeOrSelf(node.inputs[0])))
    return node.emitError() << "quantized INT16 tensors are unsupported";
  return node.create<CompareOp>(relation, node.inputs[0], node.inputs[1],
                                isQuantized(node.inputs[0])
                                    ? node.getRescale(RatioPrecision::F64)
                                    : RescaleAttr());
}
