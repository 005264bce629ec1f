//===- ElementTypes.h - Storage and scales ----------------------*- C++ -*-===//

#ifndef QUANT_OPT_DIALECT_ELEMENTTYPES_H
#define QUANT_OPT_DIALECT_ELEMENTTYPES_H

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"

namespace mlir::qgraph {

bool isPerTensor8Bit(Type element);

bool isPerTensor16Bit(Type element);
bool isPerAxis8Bit(Type element);
/// f32, i1, or an integer of 8 to 64 bits that is signless or unsigned.
bool isPlainElement(Type element);
/// Any of the kinds above.
bool isSupportedElement(Type element);
bool isQuantized(Value tensor);
bool isQuantizedTo16Bits(Value tensor);

/// The builtin type that holds an element: `ui8` for a `u8` quantized type.
Type getStorageType(Type element);
/// The signless type of one of `tensor`'s stored elements.
Type getScalarType(Value tensor);
/// The bytes that an element takes in memory. An `i1` takes one.
int64_t getElementBytes(Type element);
/// The bytes of a statically shaped tensor.
int64_t getTensorBytes(Type tensor);

/// An inclusive range of stored values.
struct StoredRange {
  int32_t min, max;
  bool operator==(const StoredRange &) const = default;
};

/// What the stored integers of a tensor, or of one of its channels, mean.
struct Quantization {
  float scale;
  int32_t zeroPoint;
  StoredRange range;
  bool isSigned;
  unsigned bits = 8;

  /// Every value that the storage can hold; `range` may be narrower.
  StoredRange getStorageRange() const {
    int32_t least = isSigned ? -(1 << (bits - 1)) : 0;
    return {least, least + (1 << bits) - 1};
  }

  /// The most steps between the zero point and a value in the range.
  int32_t getReach() const {
    return std::max(range.max - zeroPoint, zeroPoint - range.min);
  }

  /// The stored value for `steps` scales above zero: ties go away from zero,
  /// and the result saturates.
  int32_t storeSteps(float steps) const;
};

/// `type` is a quantized type or a tensor of one. A per-tensor type ignores
/// `channel`.
Quantization getQuantization(Type type, int64_t channel = 0);

/// One entry for a per-tensor type, one for each channel of a per-axis type.
SmallVector<Quantization> getChannelQuantizations(Type type);

/// The range of a quantized result, narrowed by its op's `clamp` if not null.
StoredRange getClampedRange(Type type, ArrayAttr clamp);

/// The ends of a float op's `clamp`.
std::pair<float, float> getFloatBounds(ArrayAttr clamp);

using Bytes = SmallVector<char, 0>;

template <typename T>
void appendBytes(Bytes &bytes, ArrayRef<T> values) {
  const char *begin = reinterpret_cast<const char *>(values.data());
  bytes.append(begin, begin + values.size() * sizeof(T));
}

template <typename T>
Bytes toBytes(ArrayRef<T> values) {
  Bytes bytes;
  appendBytes(bytes, values);
  return bytes;
}

/// A constant's elements as they lie in memory, splats expanded.
Bytes getConstantBytes(DenseElementsAttr constant);

/// The inverse of `getConstantBytes`. `type` may have quantized elements.
DenseElementsAttr getConstantFromBytes(ShapedType type, ArrayRef<char> bytes);

/// The per-tensor type of one entry, or with an `axis` the per-axis type of
/// several. They share their range and signedness.
Type getQuantizedType(MLIRContext *context, ArrayRef<Quantization> channels,
                      std::optional<int64_t> axis = std::nullopt);

/// The axis along which a per-axis type's scales run; nothing for other types.
std::optional<int64_t> getQuantizedAxis(Type type);

/// The codes of the plain 8-bit `storage` with a scale and a zero point.
Quantization getByteQuantization(Type storage, float scale = 1,
                                 int32_t zeroPoint = 0);

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_ELEMENTTYPES_H
