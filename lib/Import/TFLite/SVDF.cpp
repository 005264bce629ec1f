//===- SVDF.cpp - Filters over features, and then over time ---------------===//

#include "Products.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

namespace {
enum Operand : uint8_t { Input, FeatureWeights, TimeWeights, Bias, State };
} // namespace

static void requireTypes(Node &node) {
  Type state = getStorageType(node.getElement(State));
  Type time = getStorageType(node.getElement(TimeWeights));
  bool isMicro = node.runtime == TFLiteRuntime::Micro;
  bool fits =
      node.isFloat()
          ? state.isF32() &&
                time == getStorageType(node.getElement(FeatureWeights)) &&
                (time.isF32() || isQuantized(node[TimeWeights]))
          : node.getInputType().isSigned && isQuantized(node[State]) &&
                isQuantized(node[TimeWeights]) && time == state &&
                (state.isSignlessInteger(16) ||
                 (isMicro && state.isSignlessInteger(8)));
  if (!fits)
    node.emitError() << "unsupported with time weights of " << time
                     << " and a state of " << state;
  if (node[Bias] && !(node.isFloat() ? node.getElement(Bias).isF32()
                                     : node.getElement(Bias).isInteger(32)))
    node.emitError() << "unsupported with a bias of " << node.getElement(Bias);
}

/// `a * b / c` of three tensors' scales. Every runtime takes it in float32.
static double getScaleRatio(Type a, Type b, Type c) {
  return getRatio(RatioPrecision::F32, getQuantization(a).scale,
                  getQuantization(b).scale, getQuantization(c).scale);
}

static Results importSVDF(Node &node) {
  node.requireOptions<SVDFOptionsT>();
  requireTypes(node);
  Activation activation = node.getOption(&SVDFOptionsT::activation);
  int64_t rank = node.getOption(&SVDFOptionsT::rank);
  Dims input = node.getStaticDims(node[Input], 2, "an input");
  Dims time = node.getStaticDims(node[TimeWeights], 2, "a matrix of weights");
  auto [batch, filters, memory] = std::tuple(input[0], time[0], time[1]);
  if (rank < 1 || filters % rank != 0 || memory == 0)
    return node.emitError()
           << "expected a memory, and a rank that divides the " << filters
           << " filters; found " << memory << " and " << rank;
  node.requireDims(node[FeatureWeights], {filters, input[1]},
                   "feature weights");
  node.requireDims(node[Bias], {filters / rank}, "a bias");
  node.requireDims(node[State], {batch, filters * memory}, "a state");
  // The int8 kernel demands it, and does not apply it.
  if (!node.isFloat() && activation != Activation::RELU &&
      node.runtime != TFLiteRuntime::Micro)
    node.emitError() << "expected RELU as the activation of an int8 layer";
  Value weights = joinWeights(node, node[FeatureWeights]);
  if (node.hasFailed())
    return {};

  Type element = node.getElement(State);
  Value newest = weigh(node, node[Input], weights, {},
                       node.getOption(&SVDFOptionsT::asymmetric_inputs));
  // Only Micro, where the state may be int8, counts from its zero point.
  int32_t zeroPoint = 0;
  if (!node.isFloat()) {
    Quantization state = getQuantization(element);
    zeroPoint = node.runtime == TFLiteRuntime::Micro ? state.zeroPoint : 0;
    Formula steps =
        scale(newest, getScaleRatio(node.getElement(Input),
                                    node.getElement(FeatureWeights), element));
    newest = node.reinterpret(
        node.evaluate(clamp(steps, state.range.min, state.range.max) +
                          zeroPoint,
                      getStorageType(element)),
        element);
  }
  Value older =
      node.slice(node.apply<ReshapeOp>(node[State],
                                       node.indices({batch, filters, memory})),
                 2, 1, memory - 1);
  Value history = node.concat({older, node.expandDims(newest, 2)}, 2);
  node.assignVariableTensor(State, history);

  Formula factors = node.getStored(node[TimeWeights]);
  if (node.isFloat() && isQuantized(node[TimeWeights]))
    factors = f32(factors) * node.getInputType(TimeWeights).scale;
  Value byFilter = node.reduce(Reduction::Sum,
                               factors * (node.getStored(history) - zeroPoint),
                               node.indices(2));
  Formula sums =
      node.reduce(Reduction::Sum,
                  node.apply<ReshapeOp>(
                      byFilter, node.indices({batch, filters / rank, rank})),
                  node.indices(2), /*keepDims=*/false);
  if (node[Bias])
    sums = sums + node[Bias];
  if (node.isFloat())
    return {node.evaluate(node.activateCell(sums, activation))};
  return {node.fromSteps(
      scale(sums, getScaleRatio(element, node.getElement(TimeWeights),
                                node.resultElement)))};
}

ArrayRef<OperatorInfo> qgraph::tflite::getSVDFOperators() {
  static const OperatorInfo operators[] = {
      {BuiltinOperator::SVDF, "xwpPp>x", Float | Quantized8, importSVDF},
  };
  return operators;
}
