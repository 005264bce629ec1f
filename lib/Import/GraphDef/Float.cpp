//===- Float.cpp - Float arithmetic ---------------------------------------===//

#include "Node.h"

#include "mlir/Dialect/Traits.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

static Results importBiasAdd(Node &node) {
  auto emitError = [&] { return node.emitError(); };
  FailureOr<Dims> length = getDimsOfRank(node[1], 1, "bias", emitError);
  if (failed(length))
    return {};
  node.requireChannelsLast();
  // Unlike a sum, it does not broadcast a size of 1.
  Shape input = getShapeOf(node[0]);
  if (input.hasRank() && !input.getDims().empty() &&
      failed(mergeInto(length->front(), input.getDims().back(),
                       "the bias's length and the input's channels",
                       emitError)))
    return {};
  node.requireFloats();
  return node.build<AddOp>(node.getElement(0), node.inputs);
}

static Results importUnary(Node &node) {
  node.requireFloats();
  if (node.def.op() == "Rsqrt")
    return node.hasFailed() ? Results()
                            : Results{node.evaluate(1.0 / sqrt(node[0]))};
  double high =
      node.def.op() == "Relu" ? std::numeric_limits<double>::infinity() : 6;
  return node.build<ClampOp>(node.getElement(0), node.inputs,
                             {{"clamp", node.b.getF64ArrayAttr({0, high})}});
}

static Results importBatchNorm(Node &node) {
  node.requireFloats();
  node.requireChannelsLast();
  node.ignore({"exponential_avg_factor"}); // It is about training.
  if (node.getBool("is_training", true))
    return node.emitError()
           << "training mode is unsupported; export the graph for inference";
  if (node.hasFailed())
    return {};
  auto [input, scale, offset, mean, variance] =
      std::array{node[0], node[1], node[2], node[3], node[4]};
  Value factor = node.evaluate(
      1.0 / sqrt(Formula(variance) + node.getFloat("epsilon", 0.0001F)) *
      scale);
  Value centred = node.combine<SubOp>(input, mean);
  return {node.combine<AddOp>(node.combine<MulOp>(centred, factor), offset)};
}

template <typename OpT>
static Results importConvolution(Node &node, Value weights) {
  node.requireFloats();
  node.ignore({"use_cudnn_on_gpu"});
  DenseI64ArrayAttr strides = node.getSpatial("strides");
  DenseI64ArrayAttr dilations = node.getSpatial("dilations");
  DenseI64ArrayAttr padding = node.getExplicitPadding();
  return node.build<OpT>(
      node.getElement(0), {node[0], weights},
      {{"strides", strides},
       {"dilations", dilations},
       {"same_padding", node.flag(!padding && node.isSamePadding())},
       {"padding", padding}});
}

static Results importConv2D(Node &node) {
  return importConvolution<Conv2DOp>(node,
                                     node.transpose(node[1], {3, 0, 1, 2}));
}

static Results importDepthwise(Node &node) {
  FailureOr<Dims> dims =
      getDimsOfRank(node[1], 4, "weights", [&] { return node.emitError(); });
  if (failed(dims))
    return {};
  if (ShapedType::isDynamicShape(*dims)) {
    node.emitUnknown("a filter of open shape", node[1], Need::Shape);
    return {};
  }
  Value shape = node.indices({1, (*dims)[0], (*dims)[1], -1});
  return importConvolution<DepthwiseConv2DOp>(
      node, node.apply<ReshapeOp>(node[1], shape));
}

static Results importMatMul(Node &node) {
  node.requireFloats();
  if (failed(
          getDimsOfRank(node[0], 2, "lhs", [&] { return node.emitError(); })))
    return {};
  node.ignore(
      {"grad_a", "grad_b"}); // They let an accelerator pick a precision.
  Value rows = node.getBool("transpose_a", false)
                   ? node.transpose(node[0], {1, 0})
                   : node[0];
  return node.build<MatMulOp>(
      node.getElement(0), {rows, node[1]},
      {{"transpose_weights", node.flag(node.getBool("transpose_b", false))}});
}

template <typename OpT>
static Results importPool(Node &node) {
  node.requireFloats();
  return node.buildPool(OpT::getOperationName(), node.getElement(0),
                        /*average=*/false);
}

static Results importMean(Node &node) {
  if (!node.getElement(0).isF32())
    node.requireFloats();
  return node.build<MeanOp>(
      node.getElement(0), node.inputs,
      {{"keep_dims", node.flag(node.getBool("keep_dims", false))}});
}

template <Reduction Kind>
static Results importReduce(Node &node) {
  if (!node.getElement(0).isF32() && !node.getElement(0).isInteger(32))
    node.requireFloats();
  return node.build<ReduceOp>(
      node.getElement(0), node.inputs,
      {{"kind", node.b.getAttr<ReductionAttr>(Kind)},
       {"keep_dims", node.flag(node.getBool("keep_dims", false))}});
}

static Results importArgMax(Node &node) {
  Type element = node.getType("output_type", DT_INT64);
  int64_t axis = node.getConstantScalar(1, "axis");
  return node.hasFailed() ? Results()
                          : Results{node.create<ArgReduceOp>(
                                element, Reduction::Max, node[0], axis)};
}

static Results importSoftmax(Node &node) {
  node.requireFloats();
  return node.build<SoftmaxOp>(node.getElement(0), node.inputs,
                               {{"beta", node.b.getF32FloatAttr(1)}});
}

template <Comparison Relation>
static Results importComparison(Node &node) {
  Shape lhs = getShapeOf(node[0]);
  Shape rhs = getShapeOf(node[1]);
  if (!node.getBool("incompatible_shape_error", true) && lhs.hasRank() &&
      rhs.hasRank())
    if (Dims dims;
        !OpTrait::util::getBroadcastedShape(lhs.getDims(), rhs.getDims(), dims))
      return node.emitError()
             << "comparing shapes that do not broadcast is unsupported";
  return node.build<CompareOp>(
      node.b.getI1Type(), node.inputs,
      {{"relation", node.b.getAttr<ComparisonAttr>(Relation)}});
}

ArrayRef<Operator> graphdef::getFloatOperators() {
  static const Operator operators[] = {
      {"ArgMax", 2, 2, importArgMax},
      {"AvgPool", 1, 1, importPool<AveragePoolOp>},
      {"BiasAdd", 2, 2, importBiasAdd},
      {"Conv2D", 2, 2, importConv2D},
      {"DepthwiseConv2dNative", 2, 2, importDepthwise},
      {"Equal", 2, 2, importComparison<Comparison::Eq>},
      {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", 5, 5,
       importBatchNorm},
      {"Greater", 2, 2, importComparison<Comparison::Gt>},
      {"GreaterEqual", 2, 2, importComparison<Comparison::Ge>},
      {"Less", 2, 2, importComparison<Comparison::Lt>},
      {"LessEqual", 2, 2, importComparison<Comparison::Le>},
      {"MatMul", 2, 2, importMatMul},
      {"Max", 2, 2, importReduce<Reduction::Max>},
      {"MaxPool", 1, 1, importPool<MaxPoolOp>},
      {"Mean", 2, 2, importMean},
      {"Min", 2, 2, importReduce<Reduction::Min>},
      {"NotEqual", 2, 2, importComparison<Comparison::Ne>},
      {"Relu Relu6 Rsqrt", 1, 1, importUnary},
      {"Softmax", 1, 1, importSoftmax},
      {"Sum", 2, 2, importReduce<Reduction::Sum>},
  };
  return operators;
}
