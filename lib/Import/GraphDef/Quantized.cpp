//===- Quantized.cpp - Fake quantization and range ops --------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::graphdef;

static Attribute getFlag(Node &node, StringRef name, bool fallback = false) {
  return node.flag(node.getBool(name, fallback));
}

static Results importFakeQuant(Node &node) {
  ImplicitLocOpBuilder &b = node.b;
  StringRef name = node.def.op();
  SmallVector<Value> operands = node.inputs;
  FakeQuantForm form = name.contains("PerChannel") ? FakeQuantForm::PerChannel
                                                   : FakeQuantForm::Vars;
  if (name.contains("Args")) {
    form = FakeQuantForm::Args;
    float low = node.getFloat("min", -6);
    float high = node.getFloat("max", 6);
    if (!(low < high))
      return node.emitError()
             << "min " << low << " must be less than max " << high;
    operands.append(
        {createFloat(b, b.getLoc(), low), createFloat(b, b.getLoc(), high)});
  }
  bool isGradient = name.ends_with("Gradient");
  Results results = node.build(
      isGradient ? FakeQuantGradOp::getOperationName()
                 : FakeQuantOp::getOperationName(),
      SmallVector<Type>(isGradient ? 3 : 1, b.getF32Type()), operands,
      {{"form", b.getAttr<FakeQuantFormAttr>(form)},
       {"num_bits", b.getI64IntegerAttr(node.getInt("num_bits", 8))},
       {"narrow_range", getFlag(node, "narrow_range")}});
  if (form == FakeQuantForm::Args)
    results.truncate(1);
  return results;
}

static Results importQuantizeAndDequantize(Node &node) {
  int64_t bits = node.getInt("num_bits", 8);
  // The third version takes its width as an operand, and has other defaults.
  bool isV3 = node.inputs.size() == 4;
  if (isV3)
    bits = node.getConstantScalar(3, "num_bits");
  return node.build<FakeQuantScaledOp>(
      node.getElement(0), ArrayRef(node.inputs).take_front(3),
      {{"num_bits", node.b.getI64IntegerAttr(bits)},
       {"signed_input", getFlag(node, "signed_input", true)},
       {"range_given", getFlag(node, "range_given", isV3)},
       {"narrow_range", getFlag(node, "narrow_range")},
       {"ties_up",
        node.flag(node.getChoice("round_mode", {"HALF_TO_EVEN", "HALF_UP"}) ==
                  "HALF_UP")},
       {"axis", node.getRangeAxis()}});
}

static Attribute getMode(Node &node) {
  StringRef name =
      node.getChoice("mode", {"MIN_COMBINED", "MIN_FIRST", "SCALED"});
  return node.b.getAttr<RangeModeAttr>(*symbolizeRangeMode(name.lower()));
}

/// An op that gives codes and their range.
template <typename OpT>
static Results withRange(Node &node, Type codes, Attributes attributes = {}) {
  Type real = node.b.getF32Type();
  return node.build<OpT>({codes, real, real}, node.inputs, attributes);
}

static Results importQuantize(Node &node) {
  return withRange<RangeQuantizeOp>(
      node, node.getType("T"),
      {{"mode", getMode(node)},
       {"minimum_range",
        node.b.getF32FloatAttr(node.getFloat("ensure_minimum_range", 0.01F))},
       {"narrow_range", getFlag(node, "narrow_range")},
       {"ties_even",
        node.flag(node.getChoice("round_mode",
                                 {"HALF_AWAY_FROM_ZERO", "HALF_TO_EVEN"}) ==
                  "HALF_TO_EVEN")},
       {"axis", node.getRangeAxis()}});
}

static Results importDequantize(Node &node) {
  Type real = node.getType("dtype", DT_FLOAT);
  return node.build<RangeDequantizeOp>(
      real, node.inputs,
      {{"mode", getMode(node)},
       {"narrow_range", getFlag(node, "narrow_range")},
       {"axis", node.getRangeAxis()}});
}

static Results importUsedRange(Node &node) {
  return node.build<RangeUsedOp>({node.b.getF32Type(), node.b.getF32Type()},
                                 node.inputs);
}

template <typename OpT>
static Results importToBytes(Node &node) {
  return withRange<OpT>(node, node.getType("out_type", DT_QUINT8));
}

static Type getWideType(Node &node) {
  return node.getType(node.has("Toutput") ? "Toutput" : "out_type", DT_QINT32);
}

template <typename OpT>
static Results importToWide(Node &node) {
  return withRange<OpT>(node, getWideType(node));
}

template <typename OpT>
static Results importKeepingType(Node &node) {
  if (node.has("out_type") && node.getType("out_type") != node.getElement(0))
    return node.emitError()
           << "an out_type other than the input's is unsupported";
  return withRange<OpT>(
      node, node.getElement(0),
      {{"six", node.flag(node.def.op() == "QuantizedRelu6")}});
}

static Results importConcat(Node &node) {
  return withRange<RangeConcatOp>(node, node.getElement(1));
}

static Results importConv2D(Node &node) {
  DenseI64ArrayAttr strides = node.getSpatial("strides");
  bool same = node.isSamePadding();
  if (llvm::any_of(node.getInts("dilations"), [](int64_t d) { return d != 1; }))
    return node.emitError() << "expected no dilation, which TensorFlow does "
                               "not define for this op";
  return withRange<RangeConv2DOp>(
      node, getWideType(node),
      {{"strides", strides}, {"same_padding", node.flag(same)}});
}

static Results importMatMul(Node &node) {
  node.ignore({"Tactivation"}); // No kernel reads it.
  return withRange<RangeMatMulOp>(
      node, getWideType(node),
      {{"transpose_lhs", getFlag(node, "transpose_a")},
       {"transpose_rhs", getFlag(node, "transpose_b")}});
}

static Results importBatchNorm(Node &node) {
  return withRange<RangeBatchNormOp>(
      node, getWideType(node),
      {{"epsilon",
        node.b.getF32FloatAttr(node.getFloat("variance_epsilon", 0))},
       {"use_gamma", getFlag(node, "scale_after_normalization")}});
}

static Results importPool(Node &node) {
  if (node.getElement(0).isSignlessInteger(8))
    return node.emitError() << "unsupported on qint8";
  Type real = node.b.getF32Type();
  return node.buildPool(RangePoolOp::getOperationName(),
                        {node.getElement(0), real, real},
                        /*average=*/node.def.op() == "QuantizedAvgPool");
}

ArrayRef<Operator> graphdef::getQuantizedOperators() {
  static const Operator operators[] = {
      {"Dequantize", 3, 3, importDequantize},
      {"FakeQuantWithMinMaxArgs", 1, 1, importFakeQuant},
      {"FakeQuantWithMinMaxArgsGradient", 2, 2, importFakeQuant},
      {"FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel", 3, 3,
       importFakeQuant},
      {"FakeQuantWithMinMaxVarsGradient "
       "FakeQuantWithMinMaxVarsPerChannelGradient",
       4, 4, importFakeQuant},
      {"QuantizeAndDequantizeV2 QuantizeAndDequantizeV4", 3, 3,
       importQuantizeAndDequantize},
      {"QuantizeAndDequantizeV3", 4, 4, importQuantizeAndDequantize},
      {"QuantizeDownAndShrinkRange", 3, 3, importToBytes<RangeShrinkOp>},
      {"QuantizeV2", 3, 3, importQuantize},
      {"QuantizedAdd", 6, 6, importToWide<RangeAddOp>},
      {"QuantizedAvgPool QuantizedMaxPool", 3, 3, importPool},
      {"QuantizedBatchNormWithGlobalNormalization", 15, 15, importBatchNorm},
      {"QuantizedBiasAdd", 6, 6, importToWide<RangeBiasAddOp>},
      {"QuantizedConcat", 4, Operator::anyCount, importConcat},
      {"QuantizedConv2D", 6, 6, importConv2D},
      {"QuantizedMatMul", 6, 6, importMatMul},
      {"QuantizedMul", 6, 6, importToWide<RangeMulOp>},
      {"QuantizedRelu QuantizedRelu6", 3, 3, importKeepingType<RangeReluOp>},
      {"QuantizedReshape", 4, 4, importKeepingType<RangeReshapeOp>},
      {"RequantizationRange", 3, 3, importUsedRange},
      {"Requantize", 5, 5, importToBytes<RangeRequantizeOp>},
  };
  return operators;
}
