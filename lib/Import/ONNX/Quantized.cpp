//===- Quantized.cpp - Casts between floats and codes ---------------------===//

#include "Codes.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

static Results importQuantize(Node &node) {
  node.ignore({"saturate"}); // It is about 8-bit floats.
  if (node.getInt("precision", 0) > TensorProto::FLOAT)
    return node.emitError() << "a precision other than FLOAT is unsupported";
  node.narrowResult = node[2] ? node.narrowInputs[2] : Narrow::No;
  Type storage = node.getType(
      "output_dtype", node[2] ? node.getElement(2)
                              : node.b.getIntegerType(8, /*isSigned=*/false));
  Value input = node.evaluate(node[0], node.b.getF32Type());
  Value codes = quantize(node, input, Parameters::read(node, 1, storage),
                         node.getInt("axis", 1), node.getInt("block_size", 0));
  if (node.narrowResult == Narrow::No)
    return Values{codes};
  double least = node.narrowResult == Narrow::Int4 ? -8 : 0;
  return Values{node.evaluate(clamp(codes, least, least + 15), storage)};
}

static Results importDequantize(Node &node) {
  if (!node.getType("output_dtype", node.b.getF32Type()).isF32())
    return node.emitError() << "expected a float output_dtype";
  return Values{
      dequantize(node, node[0], Parameters::read(node, 1, node.getElement(0)),
                 node.getInt("axis", 1), node.getInt("block_size", 0))};
}

ArrayRef<Operator> qgraph::onnx::getQuantizedOperators() {
  static const Operator operators[] = {
      {"DequantizeLinear", "xfX", importDequantize},
      {"DynamicQuantizeLinear", "f",
       [](Node &n) -> Results { return quantizeDynamically(n, n[0]); }},
      {"QuantizeLinear", "xnX", importQuantize},
      // These two brought 16 bits before opset 21 did.
      {"com.microsoft.DequantizeLinear", "xfX", importDequantize},
      {"com.microsoft.QuantizeLinear", "ffX", importQuantize},
  };
  return operators;
}
