//===- Normalization.cpp - Layer, RMS, instance and batch norms -----------===//

#include "../Taps.h"
#include "Codes.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

static float getEpsilon(Node &node) { return node.getFloat("epsilon", 1e-5F); }
/// ONNX Runtime's fused ops have another default.
static float getFusedEpsilon(Node &node) {
  return node.getFloat("epsilon", 1e-12F);
}

/// The result, the mean and the inverse standard deviation. `bias` may be null.
/// Unless it `centres`, the mean is null and counts as zero.
static Results standardize(Node &node, Value input, int64_t firstAxis,
                           Value scale, Value bias, float epsilon,
                           bool centres = true) {
  Dims axes = getAxesFrom(firstAxis, node.getRank(input));
  Value centre = centres ? mean(node, input, axes) : Value();
  Formula centred = centres ? Formula(input) - centre : input;
  Formula variance = mean(node, node.evaluate(centred * centred), axes);
  Value inverse = node.evaluate(1.0 / sqrt(variance + epsilon));
  Formula scaled = centred * inverse * scale;
  return Values{node.evaluate(bias ? scaled + bias : scaled), centre, inverse};
}

template <bool Centres>
static Results importLayerNorm(Node &node) {
  FailureOr<int64_t> axis = node.getAxis(node[0], -1);
  if (failed(axis))
    return {};
  if (node.getInt("stash_type", TensorProto::FLOAT) != TensorProto::FLOAT)
    return node.emitError() << "a stash_type other than FLOAT is unsupported";
  Results results = standardize(node, node[0], *axis, node[1], node[2],
                                getEpsilon(node), Centres);
  llvm::erase(results, Value());
  return results;
}

/// The sum of the inputs is the fourth result.
template <bool Centres>
static Results importSkipLayerNorm(Node &node) {
  Value sum = node.combine<AddOp>(node[0], node[1]);
  if (Value bias = node[Centres ? 4 : 3])
    sum = node.combine<AddOp>(sum, bias);
  Results results = standardize(
      node, sum, std::max<int64_t>(node.getRank(sum) - 1, 0), node[2],
      Centres ? node[3] : Value(), getFusedEpsilon(node), Centres);
  results.push_back(sum);
  return results;
}

/// In the quantized form, inputs 2 to 6 have their scales from input 8 on, and
/// their zero points from 13.
template <bool IsQuantized>
static Results importEmbedLayerNorm(Node &node) {
  node.ignore({"mask_index_type"}); // It is for shape inference.
  if (node.getRank(node[0]) != 2 || !node[1] != !node[4] ||
      (IsQuantized && node[4] && !node[10]))
    return node.emitError() << "expected a matrix of tokens, and segments only "
                               "together with their table";
  auto toReal = [&](size_t input, Value stored) {
    if (!IsQuantized)
      return stored;
    return dequantize(node, stored,
                      {node[input + 6], readZeroPoint(node, input + 11,
                                                      node.getElement(input))});
  };
  auto lookUp = [&](size_t table, Value ids) {
    return toReal(table, node.gather(node[table], ids, 0));
  };
  Value positions = !IsQuantized && node[8]
                        ? node[8]
                        : node.countTo(node.getSize(node[0], 1));
  Value sum = lookUp(2, node[0]);
  sum = node.combine<AddOp>(sum, lookUp(3, positions));
  if (node[1])
    sum = node.combine<AddOp>(sum, lookUp(4, node[1]));
  Value scale = toReal(5, node[5]);
  Value result = standardize(node, sum, 2, scale, toReal(6, node[6]),
                             getFusedEpsilon(node))
                     .front();
  Value counted =
      node.evaluate(i32(node[7] ? select(equal(node[7], 1.0), node[7], 0.0)
                                : Formula(node[0]) & 0.0));
  return Values{result,
                reduce(node, Reduction::Sum, counted, 1, /*keepDims=*/false),
                sum};
}

static Value alongChannels(Node &node, Value vector) {
  return node.alongAxis(vector, 1, node.getRank(node[0]));
}

static Results importInstanceNorm(Node &node) {
  Value scale = alongChannels(node, node[1]);
  return standardize(node, node[0], 2, scale, alongChannels(node, node[2]),
                     getEpsilon(node));
}

static Results importBatchNorm(Node &node) {
  node.ignore({"momentum"});
  if (!node.getFlag("spatial", true))
    return node.emitError() << "statistics for each pixel are unsupported";
  // Before opset 14, asking for the statistics means training.
  if (node.getFlag("training_mode") || node.def.output_size() > 1)
    return node.emitError() << "training is unsupported";
  Value factor =
      node.evaluate(1.0 / sqrt(Formula(node[4]) + getEpsilon(node)) * node[1]);
  Value offset = node.evaluate(node[2] - Formula(node[3]) * factor);
  Value scaled = node.combine<MulOp>(node[0], alongChannels(node, factor));
  return Values{node.combine<AddOp>(scaled, alongChannels(node, offset))};
}

static Results importLRN(Node &node) {
  int64_t size = std::max<int64_t>(node.getInt("size", 0), 0);
  if (size == 0 || node.getRank(node[0]) < 2)
    return node.emitError() << "expected channels, and a positive size";
  Formula sum = sumNearbySquares(node, node[0], 1, (size - 1) / 2, size / 2);
  float factor = node.getFloat("alpha", 1e-4F) / static_cast<float>(size);
  Formula divisor = sum * factor + node.getFloat("bias", 1);
  return Values{
      node.evaluate(node[0] * pow(divisor, -node.getFloat("beta", 0.75)))};
}

ArrayRef<Operator> qgraph::onnx::getNormalizationOperators() {
  static const Operator operators[] = {
      {"BatchNormalization", "fffff", importBatchNorm},
      {"InstanceNormalization", "fff", importInstanceNorm},
      {"LRN", "f", importLRN},
      {"LayerNormalization", "ffF", importLayerNorm<true>},
      {"RMSNormalization", "ff", importLayerNorm<false>},
      {"SimplifiedLayerNormalization", "ff", importLayerNorm<false>},
      {"com.microsoft.EmbedLayerNormalization", "iIffFffII",
       importEmbedLayerNorm<false>, 2},
      {"com.microsoft.QEmbedLayerNormalization", "iIqqQqqIffFffqqQqq",
       importEmbedLayerNorm<true>, 2},
      {"com.microsoft.SkipLayerNormalization", "fffFF",
       importSkipLayerNorm<true>},
      {"com.microsoft.SkipSimplifiedLayerNormalization", "fffF",
       importSkipLayerNorm<false>},
  };
  return operators;
}
