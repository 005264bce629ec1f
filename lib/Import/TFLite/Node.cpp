//===- Node.cpp - One operator, ready to translate ------------------------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::qgraph;
using tflite::Node;

InFlightDiagnostic Node::emitError() const {
  return b.emitError() << operatorName << ": ";
}

FailureOr<Value> Node::withResultElement(Value value) const {
  Type element = getElementTypeOrSelf(value);
  if (element == resultElement)
    return value;
  if (getStorageType(element) != getStorageType(resultElement))
    return emitError() << "expected an input of the result's type "
                       << getStorageType(resultElement) << ", found "
                       << getStorageType(element);
  return create<ReinterpretOp>(value);
}

FailureOr<ArrayAttr> Node::getClamp(Activation activation) const {
  float low = 0;
  float high = std::numeric_limits<float>::infinity();
  switch (activation) {
  case Activation::NONE:
    return ArrayAttr();
  case Activation::RELU:
    break;
  case Activation::RELU6:
    high = 6;
    break;
  case Activation::RELU_N1_TO_1:
    low = -1;
    high = 1;
    break;
  default:
    return emitError() << "unsupported fused activation "
                       << static_cast<int>(activation);
  }
  if (resultElement.isF32())
    return b.getF64ArrayAttr({low, high});
  Quantization result = getQuantization(resultElement);
  StoredRange range{result.storeSteps(low / result.scale),
                    result.storeSteps(high / result.scale)};
  if (range == result.range)
    return ArrayAttr();
  return b.getI64ArrayAttr({range.min, range.max});
}

RescaleAttr Node::getRescale(RatioPrecision precision) const {
  if (resultElement.isF32())
    return {};
  return RescaleAttr::get(b.getContext(), RescaleMethod::TwoStep, precision);
}

DenseI64ArrayAttr Node::getSteps(int32_t y, int32_t x) const {
  return y == 1 && x == 1 ? DenseI64ArrayAttr()
                          : b.getDenseI64ArrayAttr({y, x});
}

FailureOr<bool> Node::isSamePadding(Padding padding) const {
  if (padding != Padding::SAME && padding != Padding::VALID)
    return emitError() << "expected SAME or VALID padding, found "
                       << static_cast<int>(padding);
  return padding == Padding::SAME;
}

FailureOr<Value>
Node::createLookup(Value input, function_ref<float(int32_t)> getSteps) const {
  Quantization result = getQuantization(resultElement);
  StoredRange stored = getQuantization(input.getType()).getStorageRange();
  Bytes entries;
  for (int32_t x = stored.min; x <= stored.max; ++x)
    entries.push_back(static_cast<char>(result.storeSteps(getSteps(x))));
  auto type = RankedTensorType::get({256}, resultElement);
  Value table =
      ConstantOp::create(b, type, getConstantFromBytes(type, entries));
  return create<LookupOp>(input, table);
}
