//===- Array.cpp - Tensor values, inline ----------------------------------===//

#include "Support/Array.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLForwardCompat.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <fmt/format.h>

using namespace llvm;
using namespace quantopt;

uint16_t quantopt::toFloat16(float value) {
  APFloat half(value);
  bool isInexact = false;
  half.convert(APFloat::IEEEhalf(), APFloat::rmNearestTiesToEven, &isInexact);
  return half.bitcastToAPInt().getZExtValue();
}

float quantopt::fromFloat16(uint16_t bits) {
  return APFloat(APFloat::IEEEhalf(), APInt(16, bits)).convertToFloat();
}

std::optional<ElementType>
quantopt::findElementType(function_ref<bool(ElementType)> matches) {
  for (uint8_t i = 0; i <= to_underlying(ElementType::F16); ++i)
    if (auto type = static_cast<ElementType>(i); matches(type))
      return type;
  return std::nullopt;
}

uint64_t quantopt::countElements(std::span<const int64_t> shape) {
  uint64_t count = 1;
  for (uint64_t dim : shape)
    count = SaturatingMultiply(count, dim);
  return count;
}

Expected<std::vector<int64_t>> quantopt::parseShape(StringRef text) {
  std::vector<int64_t> shape;
  if (text.empty())
    return shape;
  for (StringRef dim : split(text, 'x'))
    if (dim.getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
      return createStringError("expected a shape such as 1x8x8x3, got '" +
                               text + "'");
  return shape;
}

template <typename T>
static std::optional<T> parseElement(StringRef text) {
  if constexpr (std::is_same_v<T, bool>) {
    if (text == "0" || text == "false" || text == "1" || text == "true")
      return text == "1" || text == "true";
    return std::nullopt;
  } else {
    T value{};
    text.consume_front("+");
    auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end())
      return std::nullopt;
    return value;
  }
}

Expected<Array> quantopt::parseInline(StringRef text) {
  auto [head, values] = text.split('=');
  size_t lastX = head.rfind('x');
  StringRef typeName = head.substr(lastX == StringRef::npos ? 0 : lastX + 1);
  // Quantized types write u8 where builtin ones write ui8.
  std::optional<ElementType> type = findElementType([&](ElementType each) {
    return formatType({}, each) == (typeName == "u8" ? "ui8" : typeName);
  });
  if (!type)
    return createStringError(
        "expected a type such as 2x2xi8, ui8, i32 or f32, got '" + head + "'");
  Array array{*type};
  if (llvm::Error error = parseShape(head.drop_back(typeName.size()).rtrim('x'))
                              .moveInto(array.shape))
    return error;

  SmallVector<StringRef> elements;
  if (!values.trim().empty())
    values.split(elements, ',');
  if (elements.size() != countElements(array.shape))
    return createStringError("expected " + Twine(countElements(array.shape)) +
                             " values for " + head + ", got " +
                             Twine(elements.size()));
  for (StringRef element : elements) {
    bool parsed = withNativeType(*type, [&]<typename T>(T) {
      std::optional<T> value = parseElement<T>(element.trim());
      if (value)
        array.append(*value);
      return value.has_value();
    });
    if (!parsed)
      return createStringError("expected a value of type " + typeName +
                               ", got '" + element + "'");
  }
  return array;
}

std::string quantopt::formatInline(const Array &array) {
  std::string text = formatType(array.shape, array.type) + "=";
  array.forEach([&](auto value) {
    text += fmt::format("{}{}", text.back() == '=' ? "" : ",", +value);
  });
  return text;
}

Array quantopt::makeRandomArray(const TensorInfo &info,
                                std::mt19937_64 &random) {
  Array array{info.type, info.shape};
  withNativeType(info.type, [&]<typename T>(T) {
    for (uint64_t left = countElements(info.shape); left != 0; --left) {
      if constexpr (std::is_floating_point_v<T>)
        array.append(std::uniform_real_distribution<T>(-1, 1)(random));
      else
        array.append(
            static_cast<T>(random() >> (std::is_same_v<T, bool> ? 63 : 0)));
    }
  });
  return array;
}
