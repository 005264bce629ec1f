//===- LSTMCells.cpp - The arithmetic of an LSTM's step -------------------===//

#include "FixedFunctions.h"
#include "LSTM.h"
#include "Products.h"
#include "Scope.h"
#include "quant-opt/Dialect/FixedPoint.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

namespace {
/// What the forms share: their two matrices, each of all gates.
class CellBase : public LSTMCell {
protected:
  CellBase(Node &node, const LSTMLayer &layer)
      : node(node), layer(layer),
        weights(joinWeights(node, layer.collect(&LSTMGate::weights))),
        recurrentWeights(
            joinWeights(node, layer.collect(&LSTMGate::recurrentWeights))),
        // A norm would undo the bias, which so comes after it.
        bias(layer.hasLayerNorm()
                 ? Value()
                 : node.joinRows(layer.collect(&LSTMGate::bias))) {}

  Value weigh(Value input, Value matrix, Value offsets) {
    return tflite::weigh(node, input, matrix, offsets, layer.isAsymmetric);
  }
  Value project(Value input) {
    return weigh(input, joinWeights(node, layer.projection),
                 layer.projectionBias);
  }
  Value sumCells(const Formula &values) {
    return node.reduce(Reduction::Sum, values, node.indices(-1));
  }
  /// An error unless each of `tensors` is null or `holds` of its element.
  void requireElements(ArrayRef<Value> tensors,
                       function_ref<bool(Type)> holds) {
    for (Value tensor : tensors)
      if (tensor && !holds(getElementTypeOrSelf(tensor)))
        node.emitError() << "unsupported with an operand of "
                         << getElementTypeOrSelf(tensor);
  }

  Node &node;
  const LSTMLayer &layer;
  Value weights, recurrentWeights, bias;
};

/// Floats, with weights that are floats or int8.
class FloatCell : public CellBase {
public:
  FloatCell(Node &node, const LSTMLayer &layer) : CellBase(node, layer) {
    auto isFloat = [](Type element) { return element.isF32(); };
    requireElements({layer.cell, layer.projectionBias}, isFloat);
    for (const LSTMGate &gate : layer.gates) {
      requireElements({gate.bias, gate.gain}, isFloat);
      requireElements(gate.peephole, [](Type element) {
        return element.isF32() || isPerTensor8Bit(element);
      });
    }
  }

  Value weighInput(Value input) override { return weigh(input, weights, bias); }

  Value addRecurrence(Value fromInput, Value output) override {
    return node.evaluate(Formula(fromInput) +
                         weigh(output, recurrentWeights, {}));
  }

  Formula finishSums(const LSTMGate &gate, Value sums, Value cell) override {
    Formula total = sums;
    if (gate.peephole && isQuantized(gate.peephole))
      total = total + f32(node.getStored(gate.peephole)) *
                          getQuantization(gate.peephole.getType()).scale * cell;
    else if (gate.peephole)
      total = total + Formula(gate.peephole) * cell;
    if (!gate.gain)
      return total;
    constexpr float epsilon = 1e-8F;
    auto count = static_cast<double>(layer.cells);
    Value values = node.evaluate(total);
    Formula centred = values - Formula(sumCells(values)) / count;
    Formula inverse =
        1 / sqrt(Formula(sumCells(centred * centred)) / count + epsilon);
    return centred * inverse * gate.gain + gate.bias;
  }

  Value updateCell(Value cell, const std::optional<Formula> &input,
                   const Formula &forget, const Formula &update) override {
    Formula kept = sigmoid(forget);
    Formula added = node.activateCell(update, layer.activation) *
                    (input ? sigmoid(*input) : 1 - kept);
    return node.evaluate(clip(kept * cell + added, layer.cellClip));
  }

  Value computeOutput(Value cell, const Formula &gate) override {
    Value output = node.evaluate(sigmoid(gate) *
                                 node.activateCell(cell, layer.activation));
    return layer.projection
               ? node.evaluate(clip(project(output), layer.projectionClip))
               : output;
  }

private:
  static Formula clip(const Formula &x, float bound) {
    return bound > 0 ? clamp(x, -bound, bound) : x;
  }
};

/// int8, with gates and cells of 16 bits. The options' activation takes no
/// part.
class IntegerCell : public CellBase {
public:
  IntegerCell(Node &node, const LSTMLayer &layer);

  Value weighInput(Value input) override {
    return toInt16(
        rescaleSums(weigh(input, weights, bias), input, &LSTMGate::weights));
  }

  Value addRecurrence(Value fromInput, Value output) override {
    return toInt16(fromInput + rescaleSums(weigh(output, recurrentWeights, {}),
                                           output,
                                           &LSTMGate::recurrentWeights));
  }

  Formula finishSums(const LSTMGate &gate, Value sums, Value cell) override {
    Formula total = sums;
    if (gate.peephole) {
      auto ratio =
          static_cast<float>(std::ldexp(getScale(gate.peephole), -cellBits) /
                             double{getGateScale(gate)});
      total = saturateToInt16(
          total +
          scale(node.getStored(gate.peephole) * node.getStored(cell), ratio));
    }
    return gate.gain ? normalize(gate, node.evaluate(total)) : total;
  }

  Value updateCell(Value cell, const std::optional<Formula> &input,
                   const Formula &forget, const Formula &update) override {
    Formula kept = computeLogistic(forget);
    Formula added = (input ? computeLogistic(*input) : INT16_MAX - kept) *
                    computeTanh(update, gateBits);
    return storeCell(shiftSmallRight(kept * node.getStored(cell), 15) +
                     shiftSmallRight(added, 30 - cellBits));
  }

  Value computeOutput(Value cell, const Formula &gate) override;

protected:
  static constexpr int gateBits = 12;
  static float getScale(Value tensor) {
    return getQuantization(tensor.getType()).scale;
  }

  Value toInt16(const Formula &x) {
    return node.evaluate(saturateToInt16(x), node.b.getI16Type());
  }
  /// Limits the stored values to int8, and gives them `element`'s meaning.
  Value toInt8(const Formula &x, Type element) {
    return node.reinterpret(
        node.evaluate(clamp(x, INT8_MIN, INT8_MAX), node.b.getI8Type()),
        element);
  }
  /// The bound is in steps of `scale`, and is none if it truncates to zero.
  static Formula clip(const Formula &x, float bound, float scale,
                      int32_t most) {
    double steps = std::trunc(std::fmin(bound / scale, most));
    return steps > 0 ? clamp(x, -steps, steps) : x;
  }
  Value storeCell(const Formula &x) {
    return node.withElement(
        toInt16(clip(x, layer.cellClip, getScale(layer.cell), INT16_MAX)),
        getElementTypeOrSelf(layer.cell));
  }
  virtual Formula rescaleSums(Value sums, Value input, Value LSTMGate::*matrix);

  int cellBits = 0;

private:
  Quantization getIntermediate(size_t position);
  float getGateScale(const LSTMGate &gate) {
    return gate.gain ? getIntermediate(gate.place).scale
                     : std::ldexp(1.0F, -gateBits);
  }
  Formula normalize(const LSTMGate &gate, Value sums);
};

/// TensorFlow Lite Micro follows tables, and rounds each product as a MUL does.
class MicroCell : public IntegerCell {
public:
  MicroCell(Node &node, const LSTMLayer &layer) : IntegerCell(node, layer) {
    if (layer.gates.size() != 4 || layer.projection || layer.hasLayerNorm() ||
        layer.gates.back().peephole)
      node.emitError() << "coupled gates, peepholes, projections and layer "
                          "norms are unsupported in TensorFlow Lite Micro";
  }

  Value updateCell(Value cell, const std::optional<Formula> &input,
                   const Formula &forget, const Formula &update) override {
    Formula kept = followLogistic(node, forget * 3) * node.getStored(cell);
    Formula share = followLogistic(node, *input * 3);
    Formula added = share * followTanh(node, update * 3);
    return storeCell(
        saturateToInt16(scale(kept, 0x1p-15)) +
        saturateToInt16(scale(added, 0x1p-30 / getScale(layer.cell))));
  }

  Value computeOutput(Value cell, const Formula &gate) override {
    int shift = gateBits - cellBits;
    Formula tripled = node.getStored(cell) * 3;
    Formula squashed = followTanh(
        node, shift >= 0 ? tripled << shift
                         : (tripled + (1 << (-shift - 1))) >> -shift);
    Quantization type = getQuantization(layer.output.getType());
    return toInt8(
        scale(followLogistic(node, gate * 3) * squashed, 0x1p-30 / type.scale) +
            type.zeroPoint,
        getElementTypeOrSelf(layer.output));
  }

private:
  Formula rescaleSums(Value sums, Value input,
                      Value LSTMGate::*matrix) override {
    return saturateToInt16(IntegerCell::rescaleSums(sums, input, matrix));
  }
};
} // namespace

IntegerCell::IntegerCell(Node &node, const LSTMLayer &layer)
    : CellBase(node, layer) {
  auto isInt32 = [](Type element) { return element.isInteger(32); };
  requireElements({node[0], layer.output}, [](Type element) {
    return getQuantization(element).isSigned;
  });
  requireElements(layer.cell, isPerTensor16Bit);
  requireElements(layer.projectionBias, isInt32);
  for (const LSTMGate &gate : layer.gates) {
    requireElements(gate.bias, isInt32);
    requireElements({gate.peephole, gate.gain}, isPerTensor16Bit);
  }
  if (node.hasFailed())
    return;
  cellBits = -findPowerOfTwo(getScale(layer.cell)).value_or(0);
  if (cellBits < 9 || cellBits > 15)
    node.emitError()
        << "a cell's scale of " << getScale(layer.cell)
        << " is unsupported; expected a power of two from 2^-15 to 2^-9";
}

/// These tensors carry nothing but a scale and a zero point.
Quantization IntegerCell::getIntermediate(size_t position) {
  SmallVector<int32_t> tensors = elementsOf(node.op.intermediates());
  const QuantizationParameters *given =
      tensors.size() == 5
          ? node.scope.graph.getTensor(tensors[position]).quantization()
          : nullptr;
  SmallVector<float> scales = elementsOf(given ? given->scale() : nullptr);
  SmallVector<int64_t> zeroPoints =
      elementsOf(given ? given->zero_point() : nullptr);
  if (scales.size() == 1 && zeroPoints.size() == 1 && scales[0] > 0 &&
      llvm::isInt<8>(zeroPoints[0]))
    return getByteQuantization(node.b.getI8Type(), scales[0], zeroPoints[0]);
  node.emitError() << "expected five intermediate tensors, each with a scale "
                      "and a zero point";
  return getByteQuantization(node.b.getI8Type());
}

Formula IntegerCell::rescaleSums(Value sums, Value input,
                                 Value LSTMGate::*matrix) {
  SmallVector<int32_t> mantissas;
  SmallVector<int32_t> exponents;
  for (const LSTMGate &gate : layer.gates) {
    auto [mantissa, exponent] = splitRatio(
        getScale(gate.*matrix) * getScale(input) / getGateScale(gate));
    mantissas.append(layer.cells, mantissa);
    exponents.append(layer.cells, exponent);
  }
  Value factors = node.createVector<int32_t>(mantissas);
  return scale(sums, factors, node.createVector<int32_t>(exponents));
}

// The mean has ten fraction bits, and its square twenty.
Formula IntegerCell::normalize(const LSTMGate &gate, Value sums) {
  constexpr int bits = 10;
  constexpr int32_t squaredUnit = 1 << (2 * bits);
  Formula wide = i64(sums);
  Value mean = node.evaluate(i32((Formula(sumCells(wide)) << bits) /
                                 static_cast<double>(layer.cells)));
  int64_t share = squaredUnit / layer.cells;
  Formula variance =
      i32((Formula(sumCells(wide * wide)) * static_cast<double>(share) -
           i64(mean) * mean) /
          squaredUnit);
  float gain = getScale(gate.gain);
  auto [mantissa, exponent] = invertRoot(
      select(variance < 1, std::clamp(std::trunc(10000 * gain), 1.0F, 0x1p30F),
             variance));
  Value factor = node.evaluate(mantissa);
  Formula standard =
      scale((Formula(sums) << bits) - mean, factor, node.evaluate(exponent));
  return saturateToInt16(
      scale(shiftRightRounding(standard * node.getStored(gate.gain) + gate.bias,
                               bits),
            std::ldexp(gain, gateBits)));
}

Value IntegerCell::computeOutput(Value cell, const Formula &gate) {
  Quantization hidden = getIntermediate(4);
  Formula product =
      computeLogistic(gate) * computeTanh(node.getStored(cell), cellBits);
  Formula steps = scale(product, static_cast<float>(0x1p-30 / hidden.scale));
  Type element = getElementTypeOrSelf(layer.output);
  if (!layer.projection)
    return toInt8(steps + hidden.zeroPoint, element);

  // On the way to a projection the reference gives the zero point the other
  // sign. Negated it may not fit int8, so it stays out of the type.
  Value stored =
      toInt8(steps - hidden.zeroPoint,
             getQuantizedType(node.b.getContext(),
                              getByteQuantization(node.b.getI8Type())));
  Value rowSums =
      node.reduce(Reduction::Sum, i32(node.getStored(layer.projection)),
                  node.indices(1), /*keepDims=*/false);
  Formula sums = project(stored) + Formula(rowSums) * hidden.zeroPoint;
  Quantization result = getQuantization(element);
  Formula output =
      scale(sums, getScale(layer.projection) * hidden.scale / result.scale) +
      result.zeroPoint;
  return toInt8(
      clip(output, layer.projectionClip, node.getResultType().scale, INT8_MAX),
      element);
}

std::unique_ptr<LSTMCell> LSTMCell::create(Node &node, const LSTMLayer &layer) {
  if (node.isFloat())
    return std::make_unique<FloatCell>(node, layer);
  if (node.runtime == TFLiteRuntime::Micro)
    return std::make_unique<MicroCell>(node, layer);
  return std::make_unique<IntegerCell>(node, layer);
}
