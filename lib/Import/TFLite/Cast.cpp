//===- Cast.cpp - Changes of element type ---------------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

static Results importQuantize(Node &node) {
  if (!isQuantized(node[0]))
    return {node.build<QuantizeOp>(node[0], Rounding::TiesAway,
                                   /*clamp=*/ArrayAttr())};
  return {node.build<RequantizeOp>(node[0], /*clamp=*/ArrayAttr(),
                                   node.getRescale(RatioPrecision::F64))};
}

static Results importDequantize(Node &node) {
  // Weights in float16 have been read as float32.
  if (node.getElement(0).isF32())
    return {node[0]};
  return {node.build<DequantizeOp>(node[0])};
}

static Results importFakeQuant(Node &node) {
  using Options = FakeQuantOptionsT;
  node.requireOptions<Options>();
  Value low =
      createFloat(node.b, node.b.getLoc(), node.getOption(&Options::min));
  Value high =
      createFloat(node.b, node.b.getLoc(), node.getOption(&Options::max));
  return {node.build<FakeQuantOp>(
      node[0], low, high, FakeQuantForm::TFLite,
      static_cast<uint64_t>(node.getOption(&Options::num_bits)),
      node.getOption(&Options::narrow_range))};
}

// Stored values are cast; scales take no part.
static Results importCast(Node &node) {
  Formula stored = node.getStored(node[0]);
  if (node.resultElement.isInteger(1))
    return {node.evaluate(equal(equal(stored, 0.0), 0.0))};
  return {node.fromStored(stored)};
}

ArrayRef<OperatorInfo> qgraph::tflite::getCastOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {CAST, "p>p", Movable, importCast},
      {DEQUANTIZE, "r>x", Float, importDequantize},
      {FAKE_QUANT, "x>x", Float, importFakeQuant},
      {QUANTIZE, "r>x", Quantized | PerAxis, importQuantize},
  };
  return operators;
}
