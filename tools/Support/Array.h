//===- Array.h - Tensor values, inline and as .npy --------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_ARRAY_H
#define QUANT_OPT_TOOLS_SUPPORT_ARRAY_H

#include "quant-opt/Compiler/Compiler.h"
#include "llvm/Support/Error.h"

#include <bit>
#include <cstring>
#include <random>

namespace quantopt {

/// Calls `visit` with a value of the C++ type that holds `type`. For float16
/// that is `float`, which `Array` converts.
template <typename Fn>
auto withNativeType(ElementType type, Fn visit) {
  switch (type) {
  case ElementType::Bool:
    return visit(bool{});
  case ElementType::I8:
    return visit(int8_t{});
  case ElementType::U8:
    return visit(uint8_t{});
  case ElementType::I16:
    return visit(int16_t{});
  case ElementType::U16:
    return visit(uint16_t{});
  case ElementType::I32:
    return visit(int32_t{});
  case ElementType::U32:
    return visit(uint32_t{});
  case ElementType::I64:
    return visit(int64_t{});
  case ElementType::U64:
    return visit(uint64_t{});
  case ElementType::F32:
  case ElementType::F16:
    return visit(float{});
  }
  llvm_unreachable("unknown element type");
}

inline bool isFloat(ElementType type) {
  return type == ElementType::F32 || type == ElementType::F16;
}

uint16_t toFloat16(float value);
float fromFloat16(uint16_t bits);

/// Dense, row-major elements in this machine's byte order.
struct Array {
  static Array zeros(const TensorInfo &info) {
    return {info.type, info.shape, std::vector<char>(info.getByteSize())};
  }

  template <typename T>
  void append(T value) {
    if constexpr (std::is_same_v<T, float>)
      if (type == ElementType::F16)
        return append(toFloat16(value));
    auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
    bytes.insert(bytes.end(), raw.begin(), raw.end());
  }

  /// Calls `visit` with each element.
  template <typename Fn>
  void forEach(Fn visit) const {
    withNativeType(type, [&]<typename T>(T value) {
      size_t size = getElementSize(type);
      for (size_t at = 0; at < bytes.size(); at += size) {
        std::memcpy(&value, &bytes[at], size);
        if constexpr (std::is_same_v<T, float>)
          if (type == ElementType::F16)
            value = fromFloat16(std::bit_cast<uint32_t>(value));
        visit(value);
      }
    });
  }

  ElementType type;
  std::vector<int64_t> shape;
  std::vector<char> bytes;
  /// The file held float64, which has been rounded.
  bool wasFloat64 = false;
};

/// The element type that `matches`, if any does.
std::optional<ElementType>
findElementType(llvm::function_ref<bool(ElementType)> matches);

/// The number of elements, saturating.
uint64_t countElements(std::span<const int64_t> shape);

/// "2x3". The empty text is a scalar's shape.
llvm::Expected<std::vector<int64_t>> parseShape(llvm::StringRef text);

/// "2x2xi8=1,2,3,4", or "f32=0.5".
llvm::Expected<Array> parseInline(llvm::StringRef text);
std::string formatInline(const Array &array);

/// Floats are from [-1, 1), integers from their whole range.
Array makeRandomArray(const TensorInfo &info, std::mt19937_64 &random);

// Npy.cpp

llvm::Expected<Array> parseNpy(llvm::StringRef file);
std::string formatNpy(const Array &array);

// Npz.cpp

/// The arrays that `numpy.savez` was given without a name have none.
llvm::Expected<std::vector<Binding>> readNpz(const std::string &path);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_ARRAY_H
