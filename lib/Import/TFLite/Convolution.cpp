//===- Convolution.cpp - Convolutions and matmuls -------------------------===//

#include "../Taps.h"
#include "Products.h"
#include "Scope.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

/// A zero point of int8 weights that is not 0; else 0.
static int32_t findWeightZeroPoint(Node &node) {
  if (isQuantized(node[1]) && node.getInputType(1).isSigned)
    for (const Quantization &q : getChannelQuantizations(node[1].getType()))
      if (q.zeroPoint != 0)
        return q.zeroPoint;
  return 0;
}

template <typename OptionsT>
static Products describeConvolution(Node &node, Value input, Value bias) {
  node.requireOptions<OptionsT>();
  // The format forbids it, and the reference's kernels would ignore it.
  if (int32_t zeroPoint = findWeightZeroPoint(node))
    node.emitError() << "expected int8 weights with zero point 0, found "
                     << zeroPoint;
  bool isInt8 = isQuantized(node[1]) && node.getInputType(1).isSigned;
  Products products{.input = input,
                    .weights = node[1],
                    .bias = bias,
                    .activation = node.getOption(&OptionsT::activation),
                    .precision = isInt8 ? RatioPrecision::F64
                                        : RatioPrecision::F32Product,
                    .scaledAxes = {1, 2, 3}};
  if constexpr (requires { &OptionsT::bias_type; })
    products.biasType = node.getOption(&OptionsT::bias_type);
  return products;
}

/// Only the int16 and hybrid kernels use the option, and old files have it
/// wrong.
static void checkDepthMultiplier(Node &node) {
  int64_t given = node.getOption(&DepthwiseConv2DOptionsT::depth_multiplier);
  if (!isQuantizedTo16Bits(node[0]) &&
      (!node.isFloat() || !isQuantized(node[1])))
    return;
  ArrayRef<int64_t> from = node.getDims(node[0]).take_back();
  ArrayRef<int64_t> to = node.getDims(node[1]).take_back();
  if (given != 0 && !from.empty() && !to.empty() &&
      ShapedType::isStaticShape({from[0], to[0]}) && from[0] * given != to[0])
    node.emitError() << "a depth multiplier of " << given << " from " << from[0]
                     << " to " << to[0] << " channels is unsupported";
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
static Results importConvolution(Node &node) {
  Products products = describeConvolution<OptionsT>(node, node[0], node[2]);
  bool same = node.isSamePadding(node.getOption(&OptionsT::padding));
  if (std::is_same_v<OpT, DepthwiseConv2DOp>)
    checkDepthMultiplier(node);
  if (std::is_same_v<OpT, Conv2DOp> && node.isFloat() && isQuantized(node[1]))
    products.isAsymmetric = products.scalesInTurn =
        hasGroupsOrDistinctScales(node);
  return {buildProducts(
      node, products,
      [&](Type element, Value input, Value bias, ArrayAttr clamp,
          RescaleAttr rescale) {
        return node.create<OpT>(
            element, input, node[1], bias,
            node.getPair(&OptionsT::stride_h, &OptionsT::stride_w),
            node.getPair(&OptionsT::dilation_h, &OptionsT::dilation_w),
            /*padding=*/DenseI64ArrayAttr(), same, clamp, rescale);
      })};
}

static Results importConv3D(Node &node) {
  using Options = Conv3DOptionsT;
  node.requireOptions<Options>();
  Dims filter = node.getStaticDims(node[1], 5, "weights");
  ArrayRef<int64_t> dims = node.getDims(node[0]);
  int64_t stride = node.getOption(&Options::stride_d);
  int64_t dilation = node.getOption(&Options::dilation_d);
  bool same = node.isSamePadding(node.getOption(&Options::padding));
  if (dims.size() != 5 || failed(mergeDim(dims[4], filter[3])) || stride < 1 ||
      dilation < 1)
    return node.emitError() << "expected a volume with " << filter[3]
                            << " channels, and a positive stride and dilation";
  if (ShapedType::isDynamic(dims[1]))
    node.emitUnknown("an open depth", node[0], Need::Shape);
  if (node.hasFailed())
    return {};
  Window depth = resolveWindow({1, dims[1], 1, 1}, {filter[0], 1},
                               {{stride, 1}, {dilation, 1}, {}, same});
  Value weights = node.transpose(node[1], {4, 0, 1, 2, 3});
  return {
      Taps::slide(node, depth.y)
          .convolve(node, node[0], weights, {}, [&](Value image, Value slices) {
            return node.build<Conv2DOp>(
                image, slices, node[2],
                node.getPair(&Options::stride_h, &Options::stride_w),
                node.getPair(&Options::dilation_h, &Options::dilation_w),
                /*padding=*/DenseI64ArrayAttr(), same,
                node.getClamp(node.getOption(&Options::activation)),
                RescaleAttr());
          })};
}

static Results importTransposeConv(Node &node) {
  using Options = TransposeConvOptionsT;
  // The reference has no groups.
  if (Dims channels(node.getDims(node[1]).take_back());
      !channels.empty() && getShapeOf(node[2]).hasRank() &&
      node.getRank(node[2]) == 4)
    (void)mergeInto(channels[0], node.getDims(node[2]).back(),
                    "the channels of weights and input",
                    [&] { return node.emitError(); });
  Products products = describeConvolution<Options>(node, node[2], node[3]);
  bool same = node.isSamePadding(node.getOption(&Options::padding));
  return {
      buildProducts(node, products,
                    [&](Type element, Value input, Value bias, ArrayAttr clamp,
                        RescaleAttr rescale) {
                      return node.create<TransposeConv2DOp>(
                          element, input, node[1], node[0], bias,
                          node.getPair(&Options::stride_h, &Options::stride_w),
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

/// For the kernels that would ignore it, in the runtimes that do not refuse it.
static void refuseWeightZeroPoint(Node &node) {
  if (findWeightZeroPoint(node) != 0)
    node.emitError()
        << "per-channel or hybrid weights with a zero point are unsupported";
}

static Results importFullyConnected(Node &node) {
  using Options = FullyConnectedOptionsT;
  if (node.getOption(&Options::weights_format) != 0)
    node.emitError() << "shuffled weights are unsupported";
  const Blocks *blocks = node.scope.graph.getBlocks(node.op.inputs()->Get(1));
  if (!blocks && (node.isFloat() || isPerAxis8Bit(node.getElement(1))))
    refuseWeightZeroPoint(node);
  FailureOr<Dims> weightDims =
      getDimsOfRank(node[1], 2, "weights", [&] { return node.emitError(); });
  if (failed(weightDims))
    return {};
  Products products{.input = node[0],
                    .weights = node[1],
                    .bias = node[2] ? flatten(node, node[2], {-1}) : Value(),
                    .activation = node.getOption(&Options::activation),
                    .biasType = node.getOption(&Options::bias_type),
                    .scaledAxes = {-1},
                    .isAsymmetric =
                        node.getOption(&Options::asymmetric_inputs)};
  if (!node.getOption(&Options::keep_num_dims)) {
    if (ShapedType::isDynamic(weightDims->back()))
      node.emitUnknown("an open depth of weights", node[1], Need::Shape);
    products.input = flatten(node, node[0], {-1, weightDims->back()});
  }
  if (blocks)
    return {buildBlockProducts(node, products, *blocks)};
  // Its hybrid kernel does not keep floats finite.
  if (node.isFloat() && isQuantized(node[1]) &&
      products.activation == Activation::NONE)
    products.activation.reset();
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

static Results importBatchMatMul(Node &node) {
  using Options = BatchMatMulOptionsT;
  auto orient = [&](Value matrices, bool isTransposed) {
    if (!isTransposed || node.getRank(matrices) < 2)
      return matrices;
    auto order = llvm::to_vector(llvm::seq(node.getRank(matrices)));
    std::swap(order.back(), order[order.size() - 2]);
    return node.transpose(matrices, order);
  };
  if (isPerAxis8Bit(node.getElement(1)))
    node.emitError() << "more than one scale is unsupported";
  if (node.isFloat())
    refuseWeightZeroPoint(node);
  Products products{
      .input = orient(node[0], node.getOption(&Options::transpose_lhs)),
      .weights = orient(node[1], node.getOption(&Options::transpose_rhs)),
      .activation = std::nullopt,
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
      {CONV_2D, "xwP>x", Real, importConvolution<Conv2DOp, Conv2DOptionsT>},
      {CONV_3D, "xxX>x", Float, importConv3D},
      {DEPTHWISE_CONV_2D, "xwP>x", Real,
       importConvolution<DepthwiseConv2DOp, DepthwiseConv2DOptionsT>},
      {FULLY_CONNECTED, "xmP>x", Real, importFullyConnected},
      {TRANSPOSE_CONV, "iwxP>x", Real, importTransposeConv},
  };
  return operators;
}
