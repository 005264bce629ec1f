//===- Npy.cpp - NumPy's file format --------------------------------------===//
//
// A magic string, a version, the length of a header that is a Python
// dictionary, and then the elements.
//
//===----------------------------------------------------------------------===//

#include "Support/Array.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Regex.h"

#include <fmt/format.h>

using namespace llvm;
using namespace quantopt;

constexpr StringLiteral magic = "\x93NUMPY";
/// NumPy's own limit.
constexpr size_t maxRank = 64;

/// NumPy's code for a type, less its byte order: "i1", "f4".
static std::string getTypeCode(ElementType type) {
  return withNativeType(type, [&]<typename T>(T) {
    char kind = std::is_signed_v<T> ? 'i' : 'u';
    if (std::is_same_v<T, bool> || std::is_floating_point_v<T>)
      kind = std::is_floating_point_v<T> ? 'f' : 'b';
    return fmt::format("{}{}", kind, getElementSize(type));
  });
}

/// The part of an entry's value that `pattern` captures.
static std::optional<StringRef> findEntry(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef, 2> groups;
  if (!Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(header, &groups))
    return std::nullopt;
  return groups[1];
}

/// Splits the header off the front of `rest`, which follows the magic string.
static std::optional<StringRef> consumeHeader(StringRef &rest) {
  if (rest.size() < 6 || rest[0] < 1 || rest[0] > 3)
    return std::nullopt;
  bool isShort = rest[0] == 1;
  size_t length = isShort ? support::endian::read16le(rest.data() + 2)
                          : support::endian::read32le(rest.data() + 2);
  rest = rest.drop_front(isShort ? 4 : 6);
  if (length > rest.size())
    return std::nullopt;
  StringRef header = rest.take_front(length);
  rest = rest.drop_front(length);
  return header;
}

/// Leaves booleans 0 or 1, and float64 as float32.
static void normalize(Array &array) {
  if (array.type == ElementType::Bool)
    for (char &byte : array.bytes)
      byte = static_cast<char>(byte != 0);
  if (!array.wasFloat64)
    return;
  Array wide{ElementType::U64, array.shape, std::exchange(array.bytes, {})};
  wide.forEach([&](auto bits) {
    array.append(
        static_cast<float>(std::bit_cast<double>(static_cast<uint64_t>(bits))));
  });
}

static void reorderFromFortran(Array &array) {
  size_t size = getElementSize(array.type);
  std::vector<char> source = array.bytes;
  for (size_t i = 0; i * size < source.size(); ++i) {
    size_t rest = i;
    size_t target = 0;
    for (size_t dim : array.shape) {
      target = target * dim + rest % dim;
      rest /= dim;
    }
    std::copy_n(&source[i * size], size, &array.bytes[target * size]);
  }
}

Expected<Array> quantopt::parseNpy(StringRef file) {
  if (!file.consume_front(magic))
    return createStringError("expected a .npy file, as numpy.save writes");
  StringRef header = consumeHeader(file).value_or("");
  auto descr = findEntry(header, "descr", R"(['"]([<>|=][^'"]*)['"])");
  auto order = findEntry(header, "fortran_order", "(True|False)");
  auto shape = findEntry(header, "shape", "\\(([0-9L, ]*)\\)");
  if (!descr || !order || !shape)
    return createStringError("expected the .npy header of a plain array; it is "
                             "cut off, damaged or describes records");
  bool isFloat64 = descr->drop_front() == "f8";
  std::optional<ElementType> type = findElementType([&](ElementType each) {
    return getTypeCode(each) == (isFloat64 ? "f4" : descr->drop_front());
  });
  if (!type)
    return createStringError(
        "expected float32, integer or bool elements, got '" + *descr + "'");

  Array array{.type = *type, .wasFloat64 = isFloat64};
  SmallVector<StringRef> dims;
  SplitString(*shape, dims, "L, ");
  if (llvm::Error error = parseShape(join(dims, "x")).moveInto(array.shape))
    return error;
  if (array.shape.size() > maxRank)
    return createStringError("rank " + Twine(array.shape.size()) +
                             " is past the limit of " + Twine(maxRank));
  uint64_t size = isFloat64 ? 8 : getElementSize(*type);
  uint64_t needed = SaturatingMultiply(countElements(array.shape), size);
  if (file.size() != needed)
    return createStringError(
        "expected " + Twine(needed) + " bytes for " +
        (isFloat64 ? "its float64 elements" : formatType(array.shape, *type)) +
        ", found " + Twine(file.size()));
  array.bytes.assign(file.begin(), file.end());

  if (descr->front() == '>')
    for (uint64_t at = 0; at < needed; at += size)
      std::ranges::reverse(std::span(array.bytes).subspan(at, size));
  normalize(array);
  if (*order == "True")
    reorderFromFortran(array);
  return array;
}

std::string quantopt::formatNpy(const Array &array) {
  constexpr size_t alignment = 64;
  constexpr size_t prefixSize = magic.size() + 4;
  std::string header = fmt::format(
      "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
      getElementSize(array.type) == 1 ? '|' : '<', getTypeCode(array.type),
      fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  header.resize(alignTo(prefixSize + header.size() + 1, alignment) - prefixSize,
                ' ');
  header.back() = '\n';
  std::array<char, 4> versionAndLength = {1, 0};
  support::endian::write16le(&versionAndLength[2], header.size());
  std::string file = magic.str();
  append_range(file, versionAndLength);
  file += header;
  append_range(file, array.bytes);
  return file;
}
