//===- Signature.cpp - A model's inputs and outputs -----------------------===//

#include "Internal.h"

#include "quant-opt/Dialect/QGraph.h"
#include "llvm/ADT/StringExtras.h"

#include "llvm/ADT/MapVector.h"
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
    {"i1", 1},  {"i8", 1},   {"ui8", 1}, {"i16", 2},  {"ui16", 2},
    {"i32", 4}, {"ui32", 4}, {"i64", 8}, {"ui64", 8}, {"f32", 4}};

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

static FailureOr<TensorInfo> describe(func::FuncOp entry, Type type,
                                      DictionaryAttr attributes,
                                      const std::string &defaultName) {
  auto emitError = [&] { return mlir::emitError(entry.getLoc()); };
  auto tensor = dyn_cast<TensorType>(type);
  bool isOpaque = isa<StringType, HandleType>(getElementTypeOrSelf(type));
  if (!tensor || !(isOpaque || isSupportedElement(tensor.getElementType())))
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

LogicalResult quantopt::describeSignature(func::FuncOp entry,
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

static std::string formatTensor(const TensorInfo &info) {
  std::string text =
      fmt::format("'{}'  {}", escapeControls(info.name), formatType(info));
  if (!info.scales.empty())
    text +=
        fmt::format("  scale {}  zero point {}", fmt::join(info.scales, ","),
                    fmt::join(info.zeroPoints, ","));
  return text;
}

std::vector<std::string>
quantopt::formatSignature(std::span<const TensorInfo> inputs,
                          std::span<const TensorInfo> outputs) {
  std::vector<std::string> lines;
  for (auto [i, info] : llvm::enumerate(inputs))
    lines.push_back(fmt::format("input {}  {}", i, formatTensor(info)));
  for (auto [i, info] : llvm::enumerate(outputs))
    lines.push_back(fmt::format("output {}  {}", i, formatTensor(info)));
  return lines;
}

FailureOr<std::vector<size_t>>
quantopt::matchNames(std::span<const TensorInfo> inputs,
                     std::span<const std::string> names,
                     EmitErrorFn emitError) {
  std::vector<size_t> indices(names.size());
  llvm::SmallBitVector isFree(inputs.size(), true);
  for (auto [name, index] : llvm::zip_equal(names, indices)) {
    if (name.empty())
      continue;
    auto found = std::ranges::find(inputs, name, &TensorInfo::name);
    if (found == inputs.end())
      found = std::ranges::find(inputs, name, &TensorInfo::alias);
    if (found == inputs.end()) {
      InFlightDiagnostic error = emitError();
      error << "no input is named '" << name << "'";
      for (auto [i, input] : llvm::enumerate(inputs))
        error << (i == 0 ? "; expected '" : " or '") << input.name << "'";
      return error;
    }
    index = found - inputs.begin();
    if (!isFree.test(index))
      return emitError() << "input '" << found->name << "' is given twice";
    isFree.reset(index);
  }
  for (auto [name, index] : llvm::zip_equal(names, indices)) {
    if (!name.empty())
      continue;
    if (isFree.none())
      return emitError() << "expected " << inputs.size() << " input"
                         << (inputs.size() == 1 ? "" : "s") << ", got "
                         << names.size();
    index = isFree.find_first();
    isFree.reset(index);
  }
  return indices;
}

Result<std::vector<size_t>>
Model::findInputs(std::span<const std::string> names) const {
  std::scoped_lock lock(impl->mutex);
  ErrorCollector errors(&impl->context, impl->fileName);
  auto indices = matchNames(impl->inputs, names, [&] {
    return emitError(UnknownLoc::get(&impl->context));
  });
  if (failed(indices))
    return errors.take();
  return *indices;
}

LogicalResult quantopt::setShape(BlockArgument argument,
                                 const TensorInfo &input,
                                 ArrayRef<int64_t> shape,
                                 EmitErrorFn emitError) {
  auto type = cast<TensorType>(argument.getType());
  if (llvm::any_of(shape, [](int64_t dim) { return dim < 0; }) ||
      failed(mergeShapes(getShapeOf(argument), Shape(shape))))
    return emitError() << "input '" << input.name << "': expected "
                       << formatType(input) << ", got "
                       << formatType(shape, input.type);
  argument.setType(type.clone(shape));
  return verifyTensorType(type.clone(shape), emitError);
}

/// A name for each dimension, which may be empty; or none at all.
static SmallVector<StringRef> getDimensionNames(func::FuncOp entry,
                                                unsigned input) {
  auto names =
      entry.getArgAttrOfType<ArrayAttr>(input, QGraphDialect::dimNamesAttrName);
  return names ? llvm::to_vector(names.getAsValueRange<StringAttr>())
               : SmallVector<StringRef>();
}

/// Gives each named dimension the size asked for, or else the size that another
/// input has for that name.
static LogicalResult setNamedDimensions(func::FuncOp entry,
                                        std::span<const NamedDimension> given,
                                        EmitErrorFn emitError) {
  llvm::MapVector<StringRef, int64_t> sizes;
  for (BlockArgument input : entry.getArguments())
    for (auto [axis, name] :
         llvm::enumerate(getDimensionNames(entry, input.getArgNumber())))
      if (!name.empty()) {
        int64_t &size =
            sizes.try_emplace(name, ShapedType::kDynamic).first->second;
        size = std::max(size, getShapeOf(input).getDims()[axis]);
      }
  for (const auto &[name, size] : given) {
    if (!sizes.contains(name)) {
      InFlightDiagnostic error = emitError();
      error << "no dimension is named '" << name << "'";
      for (auto [i, known] : llvm::enumerate(sizes.keys()))
        error << (i == 0 ? "; expected '" : " or '") << known << "'";
      return error;
    }
    if (size < 0)
      return emitError() << "dimension '" << name << "' cannot be " << size;
    if (failed(mergeInto(sizes[name], size,
                         "the sizes given for '" + name + "'", emitError)))
      return failure();
  }
  for (BlockArgument input : entry.getArguments()) {
    SmallVector<StringRef> names =
        getDimensionNames(entry, input.getArgNumber());
    if (names.empty())
      continue;
    Dims dims(getShapeOf(input).getDims());
    for (auto [size, name] : llvm::zip_equal(dims, names))
      if (ShapedType::isDynamic(size) && !name.empty())
        size = sizes[name];
    TensorType type = cast<TensorType>(input.getType()).clone(dims);
    input.setType(type);
    if (failed(verifyTensorType(type, emitError)))
      return failure();
  }
  return success();
}

/// The flags that would fix the open shape of `input`.
static std::string suggestShapeFlags(func::FuncOp entry, BlockArgument input) {
  std::string flags;
  for (auto [axis, name] :
       llvm::enumerate(getDimensionNames(entry, input.getArgNumber())))
    if (!name.empty() &&
        ShapedType::isDynamic(getShapeOf(input).getDims()[axis]))
      flags += " --dim=" + name.str() + "=N";
  return flags.empty() ? "--shape" : "--shape or" + flags;
}

LogicalResult quantopt::setInputShapes(func::FuncOp entry,
                                       std::span<const TensorInfo> inputs,
                                       const CompileOptions &options,
                                       OpenShape open) {
  const std::vector<InputShape> &shapes = options.shapes;
  auto emitError = [&] {
    return mlir::emitError(UnknownLoc::get(entry.getContext()));
  };
  std::vector<std::string> names;
  names.reserve(shapes.size());
  for (const InputShape &shape : shapes)
    names.push_back(shape.name);
  FailureOr<std::vector<size_t>> indices = matchNames(inputs, names, emitError);
  if (failed(indices))
    return failure();
  for (auto [index, given] : llvm::zip_equal(*indices, shapes))
    if (failed(setShape(entry.getArgument(index), inputs[index], given.shape,
                        emitError)))
      return failure();

  if (failed(setNamedDimensions(entry, options.dimensions, emitError)))
    return failure();

  StringRef defaultName = QGraphDialect::defaultShapeAttrName;
  for (auto [i, argument] : llvm::enumerate(entry.getArguments())) {
    bool isOpen = !cast<TensorType>(argument.getType()).hasStaticShape();

    auto fallback = entry.getArgAttrOfType<DenseI64ArrayAttr>(i, defaultName);
    if (isOpen && (open == OpenShape::Stays ||
                   (open == OpenShape::TakesDefault && !fallback)))
      continue;
    if (isOpen && !fallback)
      return emitError() << "input '" << inputs[i].name
                         << "' has an open shape; give it with "
                         << suggestShapeFlags(entry, argument);
    if (isOpen && failed(setShape(argument, inputs[i], fallback, emitError)))
      return failure();
    entry.removeArgAttr(i, defaultName);
  }
  // An input may be an output too.
  TypeRange results = entry.getResultTypes();
  if (entry.getBody().hasOneBlock())
    results = entry.front().getTerminator()->getOperandTypes();
  entry.setType(FunctionType::get(entry.getContext(),
                                  entry.front().getArgumentTypes(), results));
  return success();
}
