//===- Quantized.cpp - Casts, and the ops that they define ----------------===//
//
// Each `com.microsoft` op here is a dequantize, a float op and a quantize,
// which
// `--fuse-qdq` joins again.
//
//===----------------------------------------------------------------------===//

#include "Codes.h"
#include "Windows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

static Results importQuantize(Node &node) {
  node.ignore({"saturate"}); // It is about 8-bit floats.
  Type real = node.b.getF32Type();
  if (node.getType("precision", real) != real)
    return node.emitError() << "expected a float precision";
  Type storage = node.getType(
      "output_dtype", node[2] ? node.getElement(2)
                              : node.b.getIntegerType(8, /*isSigned=*/false));
  Value input = node.evaluate(node[0], real);
  return Values{quantize(node, input, Parameters::read(node, 1, storage),
                         node.getInt("axis", 1), node.getInt("block_size", 0))};
}

static Results importDequantize(Node &node) {
  if (!node.getType("output_dtype", node.b.getF32Type()).isF32())
    return node.emitError() << "expected a float output_dtype";
  return Values{
      dequantize(node, node[0], Parameters::read(node, 1, node.getElement(0)),
                 node.getInt("axis", 1), node.getInt("block_size", 0))};
}

static Results importDynamicQuantize(Node &node) {
  auto bytes =
      UnrankedTensorType::get(node.b.getIntegerType(8, /*isSigned=*/false));
  return node.finish(DynamicQuantizeOp::create(
      node.b, bytes, UnrankedTensorType::get(node.b.getF32Type()), bytes,
      node[0]));
}

static Parameters readSingle(Node &node, size_t input, Type storage) {
  (void)verifyOneElement(node[input], "a scale",
                         [&] { return node.emitError(); });
  return Parameters::read(node, input, storage);
}

/// The real values of an input that its scale and zero point follow.
static Value readReal(Node &node, size_t input) {
  return dequantize(node, node[input],
                    readSingle(node, input + 1, node.getElement(input)));
}

/// Quantizes by the scale at `input`, to the type of the first input.
static Results giveCodes(Node &node, Value real, size_t input) {
  return Values{
      quantize(node, real, readSingle(node, input, node.getElement(0)))};
}

template <typename OpT>
static Results importBinary(Node &node) {
  Value lhs = readReal(node, 0);
  return giveCodes(node, node.combine<OpT>(lhs, readReal(node, 3)), 6);
}

static Results importSigmoid(Node &node) {
  return giveCodes(node, node.evaluate(sigmoid(readReal(node, 0))), 3);
}

static Results importLeakyRelu(Node &node) {
  return giveCodes(node, node.evaluate(leakyRelu(node, readReal(node, 0))), 3);
}

static Results importSoftmax(Node &node) {
  return giveCodes(
      node,
      buildSoftmax(node, readReal(node, 0), node.getInt("opset", node.opset)),
      3);
}

template <Value (*Pool)(Node &, Value)>
static Results importPool(Node &node) {
  Value real = readReal(node, 0);
  if (!node.getFlag("channels_last"))
    return giveCodes(node, Pool(node, real), 3);
  return giveCodes(
      node, toChannelsLast(node, Pool(node, toChannelsFirst(node, real))), 3);
}

static Results importConcat(Node &node) {
  if (node.inputs.size() % 3 != 2 || !node.find("axis", AttributeProto::INT))
    return node.emitError()
           << "expected an axis, and a scale and a zero point with each tensor";
  SmallVector<Value> parts;
  for (size_t input = 2; input < node.inputs.size(); input += 3)
    parts.push_back(readReal(node, input));
  Value joined = node.concat(parts, node.getInt("axis", 0));
  return Values{
      quantize(node, joined, readSingle(node, 0, node.getElement(1)))};
}

ArrayRef<Operator> qgraph::onnx::getQuantizedOperators() {
  static const Operator operators[] = {
      {"DequantizeLinear", "xfX", importDequantize},
      {"DynamicQuantizeLinear", "f", importDynamicQuantize},
      {"QuantizeLinear", "xnX", importQuantize},
      // These two brought 16 bits before opset 21 did.
      {"com.microsoft.DequantizeLinear", "xfX", importDequantize},
      {"com.microsoft.QuantizeLinear", "ffX", importQuantize},
      {"com.microsoft.QLinearAdd", "qfQqfQfQ", importBinary<AddOp>},
      {"com.microsoft.QLinearAveragePool", "qfQfQ",
       importPool<buildAveragePool>},
      {"com.microsoft.QLinearConcat", "fqqfx*", importConcat},
      {"com.microsoft.QLinearGlobalAveragePool", "qfQfQ",
       importPool<buildGlobalAveragePool>},
      {"com.microsoft.QLinearLeakyRelu", "qfQfQ", importLeakyRelu},
      {"com.microsoft.QLinearMul", "qfQqfQfQ", importBinary<MulOp>},
      {"com.microsoft.QLinearSigmoid", "qfQfQ", importSigmoid},
      {"com.microsoft.QLinearSoftmax", "qfQfQ", importSoftmax},
  };
  return operators;
}
