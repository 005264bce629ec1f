//===- Reduction.cpp - Pools, mean and softmax ----------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::Node;

template <typename OpT, typename... Rest>
static FailureOr<Value> importPool(const Node &node, Rest... rest) {
  auto found = node.requireOptions<tflite::Pool2DOptions>();
  if (failed(found))
    return failure();
  const tflite::Pool2DOptions &options = **found;
  FailureOr<bool> same = node.isSamePadding(options.padding());
  FailureOr<ArrayAttr> clamp = node.getClamp(options.activation());
  FailureOr<Value> input = node.withResultElement(node.inputs[0]);
  if (failed(same) || failed(clamp) || failed(input))
    return failure();
  return node.create<OpT>(*input, Dims{options.window_h(), options.window_w()},
                          node.getSteps(options.stride_h(), options.stride_w()),
                          /*padding=*/DenseI64ArrayAttr(), *same, *clamp,
                          rest...);
}

FailureOr<Value> tflite::importAveragePool(const Node &node) {
  return importPool<AveragePoolOp>(node, /*truncate=*/false, RescaleAttr());
}

FailureOr<Value> tflite::importMaxPool(const Node &node) {
  return importPool<MaxPoolOp>(node);
}

FailureOr<Value> tflite::importMean(const Node &node) {
  return node.create<MeanOp>(node.inputs[0], node.inputs[1],
                             node.getOption(&ReducerOptions::keep_dims),
                             node.getRescale(RatioPrecision::F64));
}

FailureOr<Value> tflite::importSoftmax(const Node &node) {
  // The reference writes 256ths, whatever scale the file gives the result.
  Type element = node.resultElement;
  if (auto stored = dyn_cast<quant::QuantizedType>(element))
    element = quant::UniformQuantizedType::get(
        stored.getFlags(), stored.getStorageType(), stored.getExpressedType(),
        1.0 / 256, stored.getStorageTypeMin(), stored.getStorageTypeMin(),
        stored.getStorageTypeMax());
  FailureOr<Value> result = createInferred<SoftmaxOp>(
      node.b, element, node.inputs[0],
      node.b.getF32FloatAttr(node.getOption(&SoftmaxOptions::beta)));
  if (failed(result))
    return failure();
  return node.withResultElement(*result);
}
