//===- ElementTypes.cpp - Storage and scales ------------------------------===//

#include "quant-opt/Dialect/ElementTypes.h"
#include "Weights.h"
#include "mlir/IR/Builders.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::qgraph;

static bool hasWidth(quant::QuantizedType type, unsigned bits) {
  return type && type.getStorageTypeIntegralWidth() == bits &&
         type.getExpressedType().isF32();
}

bool qgraph::isPerTensor8Bit(Type element) {
  return hasWidth(dyn_cast<quant::UniformQuantizedType>(element), 8);
}

bool qgraph::isPerTensor16Bit(Type element) {
  return hasWidth(dyn_cast<quant::UniformQuantizedType>(element), 16);
}

bool qgraph::isPerAxis8Bit(Type element) {
  return hasWidth(dyn_cast<quant::UniformQuantizedPerAxisType>(element), 8);
}

bool qgraph::isPlainElement(Type element) {
  auto integer = dyn_cast<IntegerType>(element);
  if (!integer)
    return element.isF32() || element.isF64();
  return integer.isSignlessInteger(1) ||
         (!integer.isSigned() &&
          llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth()));
}

bool qgraph::isSupportedElement(Type element) {
  return isPerTensor8Bit(element) || isPerTensor16Bit(element) ||
         isPerAxis8Bit(element) || isPlainElement(element);
}

bool qgraph::isQuantized(Value tensor) {
  return isa<quant::QuantizedType>(getElementTypeOrSelf(tensor));
}

bool qgraph::isQuantizedTo16Bits(Value tensor) {
  return isPerTensor16Bit(getElementTypeOrSelf(tensor));
}

Type qgraph::getStorageType(Type element) {
  auto quantized = dyn_cast<quant::QuantizedType>(element);
  if (!quantized)
    return element;
  return IntegerType::get(
      element.getContext(), quantized.getStorageTypeIntegralWidth(),
      quantized.isSigned() ? IntegerType::Signless : IntegerType::Unsigned);
}

int64_t qgraph::getElementBytes(Type element) {
  return llvm::divideCeil(getStorageType(element).getIntOrFloatBitWidth(), 8);
}

int64_t qgraph::getTensorBytes(Type tensor) {
  auto shaped = cast<ShapedType>(tensor);
  if (isa<BlocksType>(shaped.getElementType()))
    return shaped.getDimSize(0) * BlockRows(tensor).rowBytes;
  return shaped.getNumElements() * getElementBytes(shaped.getElementType());
}

int32_t Quantization::storeSteps(float steps) const {
  double stored = static_cast<double>(std::round(steps)) + zeroPoint;
  return static_cast<int32_t>(
      std::fmin(std::fmax(stored, range.min), range.max));
}

Quantization qgraph::getQuantization(Type type, int64_t channel) {
  auto quantized = cast<quant::QuantizedType>(getElementTypeOrSelf(type));
  auto describe = [&](double scale, int64_t zeroPoint) {
    return Quantization{static_cast<float>(scale),
                        static_cast<int32_t>(zeroPoint),
                        {static_cast<int32_t>(quantized.getStorageTypeMin()),
                         static_cast<int32_t>(quantized.getStorageTypeMax())},
                        quantized.isSigned(),
                        quantized.getStorageTypeIntegralWidth()};
  };
  if (auto perTensor = dyn_cast<quant::UniformQuantizedType>(quantized))
    return describe(perTensor.getScale(), perTensor.getZeroPoint());
  auto perAxis = cast<quant::UniformQuantizedPerAxisType>(quantized);
  return describe(perAxis.getScales()[channel],
                  perAxis.getZeroPoints()[channel]);
}

SmallVector<Quantization> qgraph::getChannelQuantizations(Type type) {
  auto perAxis =
      dyn_cast<quant::UniformQuantizedPerAxisType>(getElementTypeOrSelf(type));
  int64_t channels = perAxis ? std::ssize(perAxis.getScales()) : 1;
  return llvm::map_to_vector(llvm::seq(channels), [&](int64_t channel) {
    return getQuantization(type, channel);
  });
}

StoredRange qgraph::getClampedRange(Type type, ArrayAttr clamp) {
  if (!clamp)
    return getQuantization(type).range;
  auto bound = [&](unsigned i) {
    return static_cast<int32_t>(cast<IntegerAttr>(clamp[i]).getInt());
  };
  return {bound(0), bound(1)};
}

std::pair<float, float> qgraph::getFloatBounds(ArrayAttr clamp) {
  auto bound = [&](unsigned i) {
    return static_cast<float>(cast<FloatAttr>(clamp[i]).getValueAsDouble());
  };
  return {bound(0), bound(1)};
}

Bytes qgraph::getConstantBytes(DenseElementsAttr constant) {
  Bytes bytes;
  bytes.reserve(getTensorBytes(constant.getType()));
  // MLIR packs booleans eight to a byte.
  if (constant.getElementType().isInteger(1)) {
    for (bool element : constant.getValues<bool>())
      bytes.push_back(static_cast<char>(element));
    return bytes;
  }
  int64_t copies = constant.isSplat() ? constant.getNumElements() : 1;
  for (int64_t i = 0; i < copies; ++i)
    llvm::append_range(bytes, constant.getRawData());
  return bytes;
}

DenseElementsAttr qgraph::getConstantFromBytes(ShapedType type,
                                               ArrayRef<char> bytes) {
  ShapedType storage = type.clone(getStorageType(type.getElementType()));
  if (storage.getElementType().isInteger(1))
    return DenseElementsAttr::get(storage, SmallVector<bool>(bytes));
  return DenseElementsAttr::getFromRawBuffer(storage, bytes);
}

Type qgraph::getScalarType(Value tensor) {
  Type storage = getStorageType(getElementTypeOrSelf(tensor));
  if (auto integer = dyn_cast<IntegerType>(storage))
    return IntegerType::get(storage.getContext(), integer.getWidth());
  return storage;
}

Type qgraph::getQuantizedType(MLIRContext *context,
                              ArrayRef<Quantization> channels,
                              std::optional<int64_t> axis) {
  Builder b(context);
  const Quantization &first = channels.front();
  unsigned flags = first.isSigned ? quant::QuantizationFlags::Signed : 0;
  if (!axis)
    return quant::UniformQuantizedType::get(
        flags, b.getIntegerType(first.bits), b.getF32Type(), first.scale,
        first.zeroPoint, first.range.min, first.range.max);

  SmallVector<double> scales;
  SmallVector<int64_t> zeroPoints;
  for (const Quantization &channel : channels) {
    scales.push_back(channel.scale);
    zeroPoints.push_back(channel.zeroPoint);
  }
  return quant::UniformQuantizedPerAxisType::get(
      flags, b.getIntegerType(first.bits), b.getF32Type(), scales, zeroPoints,
      static_cast<int32_t>(*axis), first.range.min, first.range.max);
}

std::optional<int64_t> qgraph::getQuantizedAxis(Type type) {
  if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(
          getElementTypeOrSelf(type)))
    return perAxis.getQuantizedDimension();
  return std::nullopt;
}

Quantization qgraph::getByteQuantization(Type storage, float scale,
                                         int32_t zeroPoint) {
  Quantization codes{scale, zeroPoint, {}, !storage.isUnsignedInteger()};
  codes.range = codes.getStorageRange();
  return codes;
}
