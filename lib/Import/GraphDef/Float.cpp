//===- Float.cpp - Float arithmetic ---------------------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

template <typename OpT>
static Results importBinary(const Node &node) {
  if (failed(node.requireFloats()))
    return failure();
  return node.create<OpT>(node.getElement(0), node.inputs);
}

static Results importBiasAdd(const Node &node) {
  auto emitError = [&] { return node.emitError(); };
  FailureOr<Dims> length = getDimsOfRank(node.inputs[1], 1, "bias", emitError);
  if (failed(length) || failed(node.requireChannelsLast()))
    return failure();
  // Unlike a sum, it does not broadcast a size of 1.
  Shape input = getShapeOf(node.inputs[0]);
  if (input.hasRank() && !input.getDims().empty() &&
      failed(mergeInto(length->front(), input.getDims().back(),
                       "the bias's length and the input's channels",
                       emitError)))
    return failure();
  return importBinary<AddOp>(node);
}

static Results importUnary(const Node &node) {
  if (failed(node.requireFloats()))
    return failure();
  if (node.def.op() == "Rsqrt")
    return node.evaluate(1.0 / sqrt(node.inputs[0]));
  double high =
      node.def.op() == "Relu" ? std::numeric_limits<double>::infinity() : 6;
  return node.create<ClampOp>(node.getElement(0), node.inputs,
                              {{"clamp", node.b.getF64ArrayAttr({0, high})}});
}

static Results importBatchNorm(const Node &node) {
  if (failed(node.requireFloats()) || failed(node.requireChannelsLast()))
    return failure();
  if (node.getBool("is_training", true))
    return node.emitError()
           << "training mode is unsupported; export the graph for inference";
  ArrayRef<Value> in = node.inputs;
  Results factor = node.evaluate(
      1.0 / sqrt(Formula(in[4]) + node.getFloat("epsilon", 0.0001F)) * in[1]);
  Type f32 = node.getElement(0);
  Results x = failed(factor) ? factor : node.create<SubOp>(f32, {in[0], in[3]});
  if (succeeded(x))
    x = node.create<MulOp>(f32, {x->front(), factor->front()});
  return failed(x) ? x : node.create<AddOp>(f32, {x->front(), in[2]});
}

static Results transpose(const Node &node, Value tensor,
                         ArrayRef<int64_t> order) {
  return node.create<TransposeOp>(
      getElementTypeOrSelf(tensor), tensor,
      {{"permutation", node.b.getDenseI64ArrayAttr(order)}});
}

template <typename OpT>
static Results importConvolution(const Node &node, const Results &weights) {
  if (failed(weights) || failed(node.requireFloats()))
    return failure();
  FailureOr<DenseI64ArrayAttr> strides = node.getSpatial("strides");
  if (failed(strides))
    return failure();
  FailureOr<DenseI64ArrayAttr> dilations = node.getSpatial("dilations");
  Dims cells = node.getInts("explicit_paddings");
  bool isExplicit =
      node.getString("padding", "") == "EXPLICIT" && cells.size() == 8;
  FailureOr<bool> same = isExplicit ? false : node.isSamePadding();
  if (failed(dilations) || failed(same))
    return failure();
  return node.create<OpT>(
      node.getElement(0), {node.inputs[0], weights->front()},
      {{"strides", *strides},
       {"dilations", *dilations},
       {"same_padding", node.flag(*same)},
       {"padding",
        isExplicit ? node.b.getDenseI64ArrayAttr(ArrayRef(cells).slice(2, 4))
                   : nullptr}});
}

static Results importConv2D(const Node &node) {
  return importConvolution<Conv2DOp>(
      node, transpose(node, node.inputs[1], {3, 0, 1, 2}));
}

static Results importDepthwise(const Node &node) {
  FailureOr<Dims> dims = getDimsOfRank(node.inputs[1], 4, "weights",
                                       [&] { return node.emitError(); });
  if (failed(dims))
    return failure();
  if (ShapedType::isDynamicShape(*dims))
    return node.emitError() << "weights of open shape are unsupported";
  Value shape = createIndexVector(node.b, node.b.getLoc(),
                                  {1, (*dims)[0], (*dims)[1], -1});
  return importConvolution<DepthwiseConv2DOp>(
      node,
      node.create<ReshapeOp>(node.getElement(1), {node.inputs[1], shape}));
}

static Results importMatMul(const Node &node) {
  if (failed(node.requireFloats()) ||
      failed(getDimsOfRank(node.inputs[0], 2, "lhs",
                           [&] { return node.emitError(); })))
    return failure();
  Results rows = node.getBool("transpose_a", false)
                     ? transpose(node, node.inputs[0], {1, 0})
                     : Values{node.inputs[0]};
  if (failed(rows))
    return failure();
  return node.create<MatMulOp>(
      node.getElement(0), {rows->front(), node.inputs[1]},
      {{"transpose_weights", node.flag(node.getBool("transpose_b", false))}});
}

template <typename OpT>
static Results importPool(const Node &node) {
  if (failed(node.requireFloats()))
    return failure();
  return node.createPool(OpT::getOperationName(), node.getElement(0),
                         /*average=*/false);
}

static Results importMean(const Node &node) {
  if (!node.getElement(0).isF32())
    return node.requireFloats();
  return node.create<MeanOp>(
      node.getElement(0), node.inputs,
      {{"keep_dims", node.flag(node.getBool("keep_dims", false))}});
}

template <Reduction Kind>
static Results importReduce(const Node &node) {
  if (!node.getElement(0).isF32() && !node.getElement(0).isInteger(32))
    return node.requireFloats();
  return node.create<ReduceOp>(
      node.getElement(0), node.inputs,
      {{"kind", node.b.getAttr<ReductionAttr>(Kind)},
       {"keep_dims", node.flag(node.getBool("keep_dims", false))}});
}

static Results importSoftmax(const Node &node) {
  if (failed(node.requireFloats()))
    return failure();
  return node.create<SoftmaxOp>(node.getElement(0), node.inputs,
                                {{"beta", node.b.getF32FloatAttr(1)}});
}

template <Comparison Relation>
static Results importComparison(const Node &node) {
  return node.create<CompareOp>(
      node.b.getI1Type(), node.inputs,
      {{"relation", node.b.getAttr<ComparisonAttr>(Relation)}});
}

ArrayRef<Operator> graphdef::getFloatOperators() {
  static const Operator operators[] = {
      {"Add AddV2", 2, 2, importBinary<AddOp>},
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
      {"Mul", 2, 2, importBinary<MulOp>},
      {"NotEqual", 2, 2, importComparison<Comparison::Ne>},
      {"Relu Relu6 Rsqrt", 1, 1, importUnary},
      {"Softmax", 1, 1, importSoftmax},
      {"Sub", 2, 2, importBinary<SubOp>},
      {"Sum", 2, 2, importReduce<Reduction::Sum>},
  };
  return operators;
}
