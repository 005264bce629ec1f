//===- Convolution.cpp - Convolutions and matmuls -------------------------===//

#include "Products.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

static Products describeConvolution(Node &node, Value input, Value bias,
                                    Activation activation) {
  Value weights = node[1];
  bool isInt8 = isQuantized(weights) && node.getInputType(1).isSigned;
  // The reference's int8 kernels would ignore such a zero point.
  if (isInt8)
    for (const Quantization &q : getChannelQuantizations(weights.getType()))
      if (q.zeroPoint != 0)
        node.emitError() << "expected int8 weights with zero point 0, found "
                         << q.zeroPoint;
  return {.input = input,
          .weights = weights,
          .bias = bias,
          .activation = activation,
          .precision =
              isInt8 ? RatioPrecision::F64 : RatioPrecision::F32Product,
          .scaledAxes = {1, 2, 3}};
}

/// The reference has two hybrid kernels, and picks by these facts.
static bool hasGroupsOrDistinctScales(Node &node) {
  SmallVector<Quantization> channels =
      getChannelQuantizations(node[1].getType());
  return node.getDims(node[0]).take_back() !=
             node.getDims(node[1]).take_back() ||
         llvm::any_of(channels, [&](const Quantization &channel) {
           return channel.scale != channels.front().scale;
         });
}

template <typename OpT, typename OptionsT>
static Values importConvolution(Node &node) {
  const auto *options = node.requireOptions<OptionsT>();
  if (!options)
    return {};
  bool same = node.isSamePadding(options->padding());
  Products products =
      describeConvolution(node, node[0], node[2], options->activation());
  if (std::is_same_v<OpT, Conv2DOp> && node.isFloat() && isQuantized(node[1]))
    products.isAsymmetric = products.scalesInTurn =
        hasGroupsOrDistinctScales(node);
  return {buildProducts(
      node, products,
      [&](Type element, Value input, Value bias, ArrayAttr clamp,
          RescaleAttr rescale) {
        return node.create<OpT>(
            element, input, node[1], bias,
            node.getPair(options->stride_h(), options->stride_w()),
            node.getPair(options->dilation_h(), options->dilation_w()),
            /*padding=*/DenseI64ArrayAttr(), same, clamp, rescale);
      })};
}

static Values importTransposeConv(Node &node) {
  const auto *options = node.requireOptions<TransposeConvOptions>();
  if (!options)
    return {};
  bool same = node.isSamePadding(options->padding());
  Products products =
      describeConvolution(node, node[2], node[3], options->activation());
  return {buildProducts(node, products,
                        [&](Type element, Value input, Value bias,
                            ArrayAttr clamp, RescaleAttr rescale) {
                          return node.create<TransposeConv2DOp>(
                              element, input, node[1], node[0], bias,
                              node.getPair(options->stride_h(),
                                           options->stride_w()),
                              same, clamp, rescale);
                        })};
}

/// `tensor` reshaped to `dims`, whose first entry is -1, unless it fits them.
static Value flatten(Node &node, Value tensor, ArrayRef<int64_t> dims) {
  auto type = cast<ShapedType>(tensor.getType());
  if (type.hasRank() && type.getRank() == std::ssize(dims) &&
      type.getShape().drop_front() == dims.drop_front())
    return tensor;
  return node.apply<ReshapeOp>(tensor, node.indices(dims));
}

static Values importFullyConnected(Node &node) {
  using Options = FullyConnectedOptions;
  if (node.getOption(&Options::weights_format) != 0)
    node.emitError() << "shuffled weights are unsupported";
  FailureOr<Dims> weightDims =
      getDimsOfRank(node[1], 2, "weights", [&] { return node.emitError(); });
  if (failed(weightDims))
    return {};
  Products products{.input = node[0],
                    .weights = node[1],
                    .bias = node[2] ? flatten(node, node[2], {-1}) : Value(),
                    .activation = node.getOption(&Options::activation),
                    .scaledAxes = {-1},
                    .isAsymmetric =
                        node.getOption(&Options::asymmetric_inputs)};
  if (!node.getOption(&Options::keep_num_dims)) {
    if (ShapedType::isDynamic(weightDims->back()))
      node.emitError() << "weights of open depth are unsupported";
    products.input = flatten(node, node[0], {-1, weightDims->back()});
  }
  if (node.runtime == TFLiteRuntime::LiteRT)
    products.method = RescaleMethod::Double;
  if (!isPerAxis8Bit(node.getElement(1)))
    products.precision = RatioPrecision::F32Product;
  return {buildProducts(node, products,
                        [&](Type element, Value input, Value bias,
                            ArrayAttr clamp, RescaleAttr rescale) {
                          return node.create<MatMulOp>(
                              element, input, node[1], bias,
                              /*transpose_weights=*/true, clamp, rescale);
                        })};
}

static Values importBatchMatMul(Node &node) {
  using Options = BatchMatMulOptions;
  auto orient = [&](Value matrices, bool isTransposed) {
    if (!isTransposed || node.getRank(matrices) < 2)
      return matrices;
    auto order = llvm::to_vector(llvm::seq(node.getRank(matrices)));
    std::swap(order.back(), order[order.size() - 2]);
    return node.transpose(matrices, order);
  };
  if (isPerAxis8Bit(node.getElement(1)))
    node.emitError() << "more than one scale is unsupported";
  Products products{
      .input = orient(node[0], node.getOption(&Options::transpose_lhs)),
      .weights = orient(node[1], node.getOption(&Options::transpose_rhs)),
      .precision = RatioPrecision::F32Product,
      .scaledAxes = {-1},
      .isAsymmetric = node.getOption(&Options::asymmetric_inputs)};
  return {buildProducts(node, products,
                        [&](Type element, Value input, Value, ArrayAttr clamp,
                            RescaleAttr rescale) {
                          return node.create<BatchMatMulOp>(
                              element, input, products.weights, clamp, rescale);
                        })};
}

ArrayRef<OperatorInfo> qgraph::tflite::getConvolutionOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {BATCH_MATMUL, "xw>x", Real, importBatchMatMul},
      {CONV_2D, "xwP>x", Real, importConvolution<Conv2DOp, Conv2DOptions>},
      {DEPTHWISE_CONV_2D, "xwP>x", Real,
       importConvolution<DepthwiseConv2DOp, DepthwiseConv2DOptions>},
      {FULLY_CONNECTED, "xwP>x", Real, importFullyConnected},
      {TRANSPOSE_CONV, "iwxP>x", Real, importTransposeConv},
  };
  return operators;
}
