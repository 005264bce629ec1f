//===- Node.cpp - One operator, ready to translate ------------------------===//

#include "Node.h"
#include "Scope.h"

#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

Node::Node(Scope &scope, const Operator &op)
    : NodeBuilder(scope.shared.b, scope.graph.getOperatorName(op)),
      scope(scope), op(op), options(op), runtime(scope.shared.runtime) {}

Value Node::withElement(Value value, Type element) {
  Type given = getElementTypeOrSelf(value);
  if (given == element)
    return value;
  if (getStorageType(given) != getStorageType(element))
    emitError() << "expected an input of the result's type "
                << getStorageType(element) << ", found "
                << getStorageType(given);
  return reinterpret(value, element);
}

Formula Node::getStored(Value tensor) {
  if (!isQuantized(tensor))
    return tensor;
  return reinterpret(tensor, getStorageType(getElementTypeOrSelf(tensor)));
}

Formula Node::getSteps(Value tensor) {
  return getStored(tensor) - getQuantization(tensor.getType()).zeroPoint;
}

Value Node::fromStored(const Formula &stored) {
  return withResultElement(evaluate(stored, getStorageType(resultElement)));
}

Value Node::fromSteps(const Formula &steps, ArrayAttr clamp) {
  StoredRange range = getClampedRange(resultElement, clamp);
  return fromStored(
      qgraph::clamp(steps + getResultType().zeroPoint, range.min, range.max));
}

Formula Node::scaleWide(const Formula &x, const Formula &mantissa,
                        const Formula &exponent) {
  Value narrow = evaluate(min((i64(mantissa) + 0x8000) >> 16, 0x7fff));
  Value shift = evaluate(i64(max(15 - exponent, 1)));
  Value half = evaluate(i64(1) << (Formula(shift) - 1));
  return i32((x * narrow + half) >> shift);
}

Value Node::createLookup(Value input, function_ref<float(int32_t)> getSteps) {
  StoredRange stored = getQuantization(input.getType()).getStorageRange();
  Bytes entries;
  for (int32_t x = stored.min; x <= stored.max; ++x)
    entries.push_back(
        static_cast<char>(getResultType().storeSteps(getSteps(x))));
  auto type = RankedTensorType::get({256}, resultElement);
  return build<LookupOp>(
      input, ConstantOp::create(b, type, getConstantFromBytes(type, entries)));
}

Value Node::mapSteps(function_ref<Formula(const Formula &)> function) {
  if (isQuantizedTo16Bits(inputs[0]))
    return fromSteps(function(getSteps(inputs[0])));
  int32_t least =
      getInputType().getStorageRange().min - getInputType().zeroPoint;
  Value steps =
      createVector<int32_t>(llvm::to_vector(llvm::seq(least, least + 256)));
  return build<LookupOp>(inputs[0], fromSteps(function(steps)));
}

Value Node::getEntry(Value indices, int64_t position) {
  Value list = apply<ReshapeOp>(indices, this->indices({-1}));
  return evaluate(gather(list, index(position), 0), b.getI64Type());
}

Dims Node::getConstantList(size_t input, StringRef role,
                           std::optional<size_t> count) {
  std::optional<Dims> values = getConstantInts(inputs[input]);
  if (!values)
    emitUnknown(role + " that arrives at run time", inputs[input], Need::Value);
  else if (values->size() != count.value_or(values->size()))
    emitError() << "expected " << role << " of length " << *count << ", found "
                << values->size();
  else
    return *values;
  return Dims(count.value_or(0), 1);
}

Value Node::reduce(Reduction kind, const Formula &values, Value axes,
                   bool keepDims) {
  Value tensor = evaluate(values);
  return create<ReduceOp>(getElementTypeOrSelf(tensor), kind, tensor, axes,
                          keepDims);
}

Value Node::preparePadding(Value input) {
  const QuantizationParameters *stored = storedResult->quantization();
  if (stored && stored->scale() && stored->scale()->size() == 1 &&
      (resultElement.isInteger(8) || resultElement.isInteger(16)))
    if (SmallVector<int64_t> zero = elementsOf(stored->zero_point());
        zero.size() == 1 && zero[0] != 0) {
      Quantization type{.scale = 1,
                        .isSigned = !resultElement.isUnsignedInteger(),
                        .bits = resultElement.getIntOrFloatBitWidth()};
      type.range = type.getStorageRange();
      type.zeroPoint = static_cast<int32_t>(
          std::clamp<int64_t>(zero[0], type.range.min, type.range.max));
      if (type.zeroPoint != zero[0])
        emitError() << "zero point " << zero[0] << " is outside the type";
      resultElement = getQuantizedType(b.getContext(), type);
    }
  return withResultElement(input);
}

constexpr float largestFloat = std::numeric_limits<float>::max();

static std::pair<float, float> getBounds(Node &node, Activation activation) {
  switch (activation) {
  case Activation::NONE:
    return {-largestFloat, largestFloat};
  case Activation::RELU:
    return {0, largestFloat};
  case Activation::RELU6:
    return {0, 6};
  case Activation::RELU_N1_TO_1:
    return {-1, 1};
  default:
    node.emitError() << "unsupported fused activation "
                     << static_cast<int>(activation);
    return {};
  }
}

ArrayAttr Node::getClamp(Activation activation) {
  auto [low, high] = getBounds(*this, activation);
  if (isFloat())
    return b.getF64ArrayAttr({low, high});
  Quantization result = getResultType();
  StoredRange range = result.range;
  if (low != -largestFloat)
    range.min = result.storeSteps(low / result.scale);
  if (high != largestFloat)
    range.max = result.storeSteps(high / result.scale);
  return range == result.range ? ArrayAttr()
                               : b.getI64ArrayAttr({range.min, range.max});
}

Formula Node::activate(const Formula &values, Activation activation) {
  auto [low, high] = getBounds(*this, activation);
  if (isFloat() || high != largestFloat)
    return clamp(values, low, high);
  return activation == Activation::NONE ? values : max(values, low);
}

Formula Node::activateCell(const Formula &values, Activation activation) {
  if (activation == Activation::NONE)
    return values;
  return activation == Activation::TANH ? tanh(values)
                                        : activate(values, activation);
}

double Node::getRatio(double a, double b, double c) const {
  return qgraph::getRatio(getPrecision(RatioPrecision::F32), a, b, c);
}

RescaleAttr Node::getRescale(RatioPrecision precision,
                             RescaleMethod method) const {
  return isFloat() ? RescaleAttr()
                   : RescaleAttr::get(b.getContext(), method,
                                      getPrecision(precision));
}

bool Node::isSamePadding(Padding padding) {
  if (padding != Padding::SAME && padding != Padding::VALID)
    emitError() << "expected SAME or VALID padding, found "
                << static_cast<int>(padding);
  return padding == Padding::SAME;
}
