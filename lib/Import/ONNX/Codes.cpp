//===- Codes.cpp - Integers with a scale and a zero point -----------------===//

#include "Codes.h"

#include "quant-opt/Dialect/Evaluate.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

Value qgraph::onnx::readZeroPoint(Node &node, size_t input, Type storage) {
  if (node[input] && node.getElement(input) == storage)
    return node[input];
  if (node[input])
    node.emitError() << "input " << input << ": expected a zero point of "
                     << storage << ", found " << node.getElement(input);
  return createZeros(node.b, node.b.getLoc(),
                     RankedTensorType::get({}, storage));
}

Parameters Parameters::read(Node &node, size_t input, Type storage) {
  return {node[input], readZeroPoint(node, input + 1, storage)};
}

Type Parameters::getType(std::optional<int64_t> axis) const {
  DenseElementsAttr scales = evaluateIfConstant(scale);
  DenseElementsAttr zeroPoints = evaluateIfConstant(zeroPoint);
  if (!scales || !zeroPoints || !getStorage().isInteger(8))
    return {};
  if (scales.size() == 1)
    axis.reset();
  else if (!axis || scales.empty() || scales.getType().getRank() != 1)
    return {};
  if (zeroPoints.size() != 1 &&
      zeroPoints.getType().getShape() != scales.getType().getShape())
    return {};

  SmallVector<int32_t> stored = getStoredValues(zeroPoints);
  SmallVector<Quantization> channels;
  for (auto [i, each] : llvm::enumerate(scales.getValues<float>())) {
    if (!std::isnormal(each) || each < 0)
      return {};
    channels.push_back(
        getByteQuantization(getStorage(), each, stored[i % stored.size()]));
  }
  return getQuantizedType(scale.getContext(), channels, axis);
}

static Type getCastType(Value tensor, const Parameters &parameters,
                        int64_t axis, int64_t blockSize) {
  Shape shape = getShapeOf(tensor);
  int64_t rank = shape.hasRank() ? std::ssize(shape.getDims()) : 0;
  if (blockSize != 0 || axis < -rank || axis >= rank)
    return parameters.getType();
  return parameters.getType(axis < 0 ? axis + rank : axis);
}

Value qgraph::onnx::quantize(Node &node, Value real,
                             const Parameters &parameters, int64_t axis,
                             int64_t blockSize) {
  if (Type type = getCastType(real, parameters, axis, blockSize))
    return node.reinterpret(
        node.create<QuantizeOp>(type, real, Rounding::TiesEven, ArrayAttr()),
        parameters.getStorage());
  return node.create<LinearQuantizeOp>(parameters.getStorage(), real,
                                       parameters.scale, parameters.zeroPoint,
                                       axis, blockSize);
}

Value qgraph::onnx::dequantize(Node &node, Value codes,
                               const Parameters &parameters, int64_t axis,
                               int64_t blockSize) {
  Type real = node.b.getF32Type();
  if (Type type = getCastType(codes, parameters, axis, blockSize))
    return node.create<DequantizeOp>(real, node.reinterpret(codes, type));
  return node.create<LinearDequantizeOp>(real, codes, parameters.scale,
                                         parameters.zeroPoint, axis, blockSize);
}

Values qgraph::onnx::quantizeDynamically(Node &node, Value real) {
  auto bytes =
      UnrankedTensorType::get(node.b.getIntegerType(8, /*isSigned=*/false));
  return node.finish(DynamicQuantizeOp::create(
      node.b, bytes, UnrankedTensorType::get(node.b.getF32Type()), bytes,
      real));
}

RescaleAttr qgraph::onnx::getRescale(Node &node, Type result) {
  return result.isF32() ? RescaleAttr()
                        : node.b.getAttr<RescaleAttr>(RescaleMethod::Float,
                                                      RatioPrecision::F32);
}

Value qgraph::onnx::requantize(Node &node, Value sums, Value bias,
                               const Formula &scale, const Parameters &result) {
  Value ratio = node.evaluate(scale / result.scale);
  Value steps = node.evaluate(f32(bias ? Formula(sums) + bias : sums) * ratio);
  return quantize(node, steps,
                  {createFloat(node.b, node.b.getLoc(), 1), result.zeroPoint});
}
