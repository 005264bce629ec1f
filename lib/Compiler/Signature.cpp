//===- Signature.cpp - A model's inputs and outputs -----------------------===//

#include "Internal.h"

#include "quant-opt/Dialect/QGraph.h"
#include "llvm/ADT/StringExtras.h"

#include <fmt/format.h>

using namespace mlir;
using namespace mlir::qgraph;
using namespace quantopt;

namespace {
struct ElementInfo {
  StringLiteral name;
  size_t size;
};
} // namespace

/// Indexed by `ElementType`.
constexpr ElementInfo elementInfos[] = {
    {"i1", 1},   {"i8", 1},  {"ui8", 1},  {"i16", 2}, {"ui16", 2}, {"i32", 4},
    {"ui32", 4}, {"i64", 8}, {"ui64", 8}, {"f32", 4}, {"f16", 2}};

size_t quantopt::getElementSize(ElementType type) {
  return elementInfos[llvm::to_underlying(type)].size;
}

std::string quantopt::formatType(std::span<const int64_t> shape,
                                 ElementType type) {
  std::string text;
  for (int64_t dim : shape)
    text += (dim < 0 ? "?" : std::to_string(dim)) + "x";
  return text + elementInfos[llvm::to_underlying(type)].name.str();
}

std::string quantopt::formatType(const TensorInfo &info) {
  if (info.isOpaque)
    return "strings or handles";
  return (info.hasRank ? "" : "*x") + formatType(info.shape, info.type);
}

size_t TensorInfo::getByteSize() const {
  return llvm::product_of(shape) * getElementSize(type);
}

static ElementType getElementType(Type element) {
  std::string name;
  llvm::raw_string_ostream(name) << getStorageType(element);
  const ElementInfo *found = llvm::find_if(
      elementInfos, [&](const ElementInfo &info) { return info.name == name; });
  return static_cast<ElementType>(found - elementInfos);
}

SmallVector<StringRef> quantopt::getDimensionNames(DictionaryAttr attributes) {
  auto names =
      attributes ? attributes.getAs<ArrayAttr>(QGraphDialect::dimNamesAttrName)
                 : nullptr;
  return names ? llvm::to_vector(names.getAsValueRange<StringAttr>())
               : SmallVector<StringRef>();
}

static FailureOr<TensorInfo> describe(Operation *owner, Type type,
                                      DictionaryAttr attributes,
                                      const std::string &defaultName) {
  auto emitError = [&] { return mlir::emitError(owner->getLoc()); };
  auto tensor = dyn_cast<TensorType>(type);
  bool isOpaque = isa<StringType, HandleType>(getElementTypeOrSelf(type));
  if (!tensor || tensor.getElementType().isF64() ||
      !(isOpaque || isSupportedElement(tensor.getElementType())))
    return emitError() << defaultName << " has the unsupported type " << type;
  if (failed(verifyTensorType(tensor, emitError)))
    return failure();
  auto getText = [&](StringRef key, const std::string &fallback) {
    auto text = attributes ? attributes.getAs<StringAttr>(key) : nullptr;
    return text ? text.str() : fallback;
  };
  TensorInfo info{.name = getText(QGraphDialect::nameAttrName, defaultName),
                  .alias = getText(QGraphDialect::aliasAttrName, ""),
                  .type = isOpaque ? ElementType::U8
                                   : getElementType(tensor.getElementType()),
                  .isOpaque = isOpaque,
                  .hasRank = tensor.hasRank()};
  if (attributes && attributes.contains(QGraphDialect::float16AttrName))
    info.type = ElementType::F16;
  for (StringRef name : getDimensionNames(attributes))
    info.sizeNames.push_back(name.str());
  if (tensor.hasRank())
    for (int64_t dim : tensor.getShape())
      info.shape.push_back(std::max(dim, TensorInfo::openDimension));
  if (isa<quant::QuantizedType>(tensor.getElementType())) {
    info.quantizedAxis = getQuantizedAxis(tensor).value_or(0);
    for (const Quantization &channel : getChannelQuantizations(tensor)) {
      info.scales.push_back(channel.scale);
      info.zeroPoints.push_back(channel.zeroPoint);
    }
  }
  return info;
}

FailureOr<TensorInfo> quantopt::describeVariable(VariableOp variable) {
  return describe(variable, variable.getType(), {}, variable.getName().str());
}

LogicalResult quantopt::describeSignature(FunctionOpInterface entry,
                                          std::vector<TensorInfo> &inputs,
                                          std::vector<TensorInfo> &outputs) {
  auto append = [&](std::vector<TensorInfo> &list, StringRef prefix, Type type,
                    DictionaryAttr attributes) {
    FailureOr<TensorInfo> info =
        describe(entry, type, attributes, (prefix + Twine(list.size())).str());
    if (succeeded(info))
      list.push_back(*info);
    return succeeded(info);
  };
  for (auto [i, type] : llvm::enumerate(entry.getArgumentTypes()))
    if (!append(inputs, "in", type, entry.getArgAttrDict(i)))
      return failure();
  for (auto [i, type] : llvm::enumerate(entry.getResultTypes()))
    if (!append(outputs, "out", type, entry.getResultAttrDict(i)))
      return failure();
  return success();
}

static std::string formatTensor(const TensorInfo &info, bool namesSizes) {
  std::string text =
      fmt::format("'{}'  {}", escapeControls(info.name), formatType(info));
  if (namesSizes && !info.sizeNames.empty()) {
    std::vector<std::string> sizes;
    for (auto [size, name] : llvm::zip_equal(info.shape, info.sizeNames))
      sizes.push_back(name.empty() ? std::to_string(size)
                                   : escapeControls(name));
    text += fmt::format("  at most, as [{}]", fmt::join(sizes, ", "));
  }
  if (!info.scales.empty())
    text +=
        fmt::format("  scale {}  zero point {}", fmt::join(info.scales, ","),
                    fmt::join(info.zeroPoints, ","));
  return text;
}

std::vector<std::string>
quantopt::formatSignature(std::span<const TensorInfo> inputs,
                          std::span<const TensorInfo> outputs,
                          bool namesSizes) {
  std::vector<std::string> lines;
  for (auto [i, info] : llvm::enumerate(inputs))
    lines.push_back(
        fmt::format("input {}  {}", i, formatTensor(info, namesSizes)));
  for (auto [i, info] : llvm::enumerate(outputs))
    lines.push_back(
        fmt::format("output {}  {}", i, formatTensor(info, namesSizes)));
  return lines;
}
