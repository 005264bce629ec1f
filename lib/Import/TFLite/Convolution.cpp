//===- Convolution.cpp - Convolutions and dense layers --------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::Node;

static bool isSignedQuantized(Value tensor) {
  return isQuantized(tensor) && getQuantization(tensor.getType()).isSigned;
}

template <typename OpT, typename OptionsT>
static FailureOr<Value> importConvolution(const Node &node) {
  FailureOr<const OptionsT *> found = node.requireOptions<OptionsT>();
  if (failed(found))
    return failure();
  const OptionsT &options = **found;
  FailureOr<bool> same = node.isSamePadding(options.padding());
  FailureOr<ArrayAttr> clamp = node.getClamp(options.activation());
  if (failed(same) || failed(clamp))
    return failure();

  // The reference's int8 kernels would ignore such a zero point.
  Value weights = node.inputs[1];
  bool isInt8 = isSignedQuantized(weights);
  if (isInt8)
    for (const Quantization &q : getChannelQuantizations(weights.getType()))
      if (q.zeroPoint != 0)
        return node.emitError()
               << "expected int8 weights with zero point 0, found "
               << q.zeroPoint;

  return node.create<OpT>(
      node.inputs[0], weights, node.inputs[2],
      node.getSteps(options.stride_h(), options.stride_w()),
      node.getSteps(options.dilation_h(), options.dilation_w()),
      /*padding=*/DenseI64ArrayAttr(), *same, *clamp,
      node.getRescale(isInt8 ? RatioPrecision::F64
                             : RatioPrecision::F32Product));
}

FailureOr<Value> tflite::importConv2D(const Node &node) {
  return importConvolution<Conv2DOp, Conv2DOptions>(node);
}

FailureOr<Value> tflite::importDepthwiseConv2D(const Node &node) {
  return importConvolution<DepthwiseConv2DOp, DepthwiseConv2DOptions>(node);
}

/// `tensor` reshaped to `dims`, whose first entry is -1, unless it fits them.
static FailureOr<Value> flatten(const Node &node, Value tensor,
                                ArrayRef<int64_t> dims) {
  auto type = cast<ShapedType>(tensor.getType());
  if (type.hasRank() && type.getRank() == std::ssize(dims) &&
      type.getShape().drop_front() == dims.drop_front())
    return tensor;
  return createInferred<ReshapeOp>(
      node.b, type.getElementType(), tensor,
      createIndexVector(node.b, node.b.getLoc(), dims));
}

FailureOr<Value> tflite::importFullyConnected(const Node &node) {
  if (node.getOption(&FullyConnectedOptions::weights_format) != 0)
    return node.emitError() << "shuffled weights are unsupported";
  Value weights = node.inputs[1];
  FailureOr<Dims> weightDims =
      getDimsOfRank(weights, 2, "weights", [&] { return node.emitError(); });
  FailureOr<ArrayAttr> clamp =
      node.getClamp(node.getOption(&FullyConnectedOptions::activation));
  if (failed(weightDims) || failed(clamp))
    return failure();

  FailureOr<Value> rows = node.inputs[0];
  if (!node.getOption(&FullyConnectedOptions::keep_num_dims)) {
    if (ShapedType::isDynamic(weightDims->back()))
      return node.emitError() << "weights of open depth are unsupported";
    rows = flatten(node, *rows, {-1, weightDims->back()});
  }
  FailureOr<Value> bias = node.inputs[2];
  if (*bias)
    bias = flatten(node, *bias, {-1});
  if (failed(rows) || failed(bias))
    return failure();

  bool perChannel = isPerAxis8Bit(getElementTypeOrSelf(weights));
  return node.create<MatMulOp>(
      *rows, weights, *bias, /*transpose_weights=*/true, *clamp,
      node.getRescale(perChannel ? RatioPrecision::F64
                                 : RatioPrecision::F32Product));
}
