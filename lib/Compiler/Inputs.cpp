//===- Inputs.cpp - What a compilation is told of the inputs --------------===//

#include "Internal.h"

#include "Dialect/Sizes.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace quantopt;

/// As `Model::findInputs`.
static FailureOr<std::vector<size_t>>
matchNames(std::span<const TensorInfo> inputs,
           std::span<const std::string> names, EmitErrorFn emitError) {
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

/// Matches each of `entries` to one of `inputs`, by its name or its place.
template <typename Entry>
static FailureOr<std::vector<size_t>>
matchEntries(std::span<const TensorInfo> inputs,
             const std::vector<Entry> &entries, EmitErrorFn emitError) {
  return matchNames(inputs,
                    llvm::map_to_vector(entries, std::mem_fn(&Entry::name)),
                    emitError);
}

FailureOr<std::vector<GivenInput>>
quantopt::matchInputs(Model::Impl &model, const CompileOptions &options) {
  auto emitError = [&] {
    return mlir::emitError(UnknownLoc::get(&model.context));
  };
  std::vector<GivenInput> given(model.inputs.size());
  auto bound = matchEntries(model.inputs, options.bindings, emitError);
  if (failed(bound))
    return failure();
  for (auto [index, binding] : llvm::zip_equal(*bound, options.bindings))
    given[index] = {&binding, &binding.shape};

  std::vector<TensorInfo> remaining;
  std::vector<GivenInput *> places;
  for (auto [input, place] : llvm::zip_equal(model.inputs, given))
    if (!place.binding) {
      remaining.push_back(input);
      places.push_back(&place);
    }
  auto shaped = matchEntries(remaining, options.shapes, emitError);
  if (failed(shaped))
    return failure();
  std::vector<const TensorInfo *> shapedInputs;
  std::vector<GivenInput *> shapedPlaces;
  for (auto [index, entry] : llvm::zip_equal(*shaped, options.shapes)) {
    shapedInputs.push_back(&remaining[index]);
    shapedPlaces.emplace_back(places[index])->shape = &entry.shape;
  }
  if (failed(matchRanges(shapedInputs, shapedPlaces, options, emitError)))
    return failure();

  for (auto [input, place] : llvm::zip_equal(model.inputs, given)) {
    if (!place.shape)
      continue;
    place.changesBatch = model.source.isTFLite() && !place.shape->empty() &&
                         (place.shape->front() > 1 ||
                          place.shape->front() == TensorInfo::openDimension) &&
                         !input.shape.empty() && input.shape.front() == 1;
    place.tellsMore =
        place.binding || !input.hasRank || *place.shape != input.shape;
  }
  return given;
}

static LogicalResult setShape(BlockArgument argument, const TensorInfo &input,
                              ArrayRef<int64_t> shape, bool changesBatch,
                              EmitErrorFn emitError) {
  auto type = cast<TensorType>(argument.getType());
  Dims dims(shape);
  llvm::replace(dims, TensorInfo::openDimension, ShapedType::kDynamic);
  Dims stored = dims;
  if (changesBatch)
    stored.front() = 1;
  FailureOr<Shape> merged = mergeShapes(getShapeOf(argument), Shape(stored));
  if (llvm::any_of(
          shape, [](int64_t dim) { return dim < TensorInfo::openDimension; }) ||
      failed(merged) || merged->getDims() != ArrayRef(stored))
    return emitError() << "input '" << input.name << "': expected "
                       << formatType(input) << ", got "
                       << formatType(shape, input.type);
  argument.setType(type.clone(dims));
  return verifyTensorType(type.clone(dims), emitError);
}

static LogicalResult bind(BlockArgument argument, const TensorInfo &input,
                          const Binding &binding, EmitErrorFn emitError) {
  if (binding.type != input.type || input.isOpaque ||
      llvm::is_contained(binding.shape, TensorInfo::openDimension))
    return emitError() << "input '" << input.name << "': expected "
                       << formatType(input) << ", got "
                       << formatType(binding.shape, binding.type);
  auto type = cast<ShapedType>(argument.getType());
  if (std::ssize(binding.bytes) != getTensorBytes(type))
    return emitError() << "input '" << input.name << "': expected "
                       << getTensorBytes(type) << " bytes, got "
                       << binding.bytes.size();
  auto b = OpBuilder::atBlockBegin(argument.getOwner());
  argument.replaceAllUsesWith(ConstantOp::create(
      b, argument.getLoc(), type, getConstantFromBytes(type, binding.bytes)));
  return success();
}

static SmallVector<StringRef> getDimensionNames(BlockArgument input) {
  auto entry = cast<func::FuncOp>(input.getOwner()->getParentOp());
  return quantopt::getDimensionNames(
      entry.getArgAttrDict(input.getArgNumber()));
}

static bool hasRange(func::FuncOp entry, StringRef name) {
  return std::ranges::count(Ranges(entry).getDims(), name, &DimAttr::getName) !=
         0;
}

/// A range that the graph was stored with, if it has one, becomes that size.
static LogicalResult narrowRange(func::FuncOp entry, StringRef name,
                                 int64_t size, const CompileOptions &options,
                                 EmitErrorFn emitError) {
  auto dims = llvm::to_vector_of<Attribute>(Ranges(entry).getDims());
  for (Attribute &each : dims) {
    auto dim = cast<DimAttr>(each);
    if (dim.getName() != name)
      continue;
    if (!options.ranges.empty() || size < dim.getMin() || size > dim.getMax())
      return emitError() << "dimension '" << name << "' has both the range "
                         << dim.getMin() << ".." << dim.getMax()
                         << " and the size " << size;
    each = DimAttr::get(entry.getContext(), name, size,
                        std::max<int64_t>(size, 1), dim.getEquals());
    entry->setAttr(QGraphDialect::dimsAttrName,
                   ArrayAttr::get(entry.getContext(), dims));
  }
  return success();
}

/// Gives each named dimension the size asked for, or else the size that another
/// input has for that name.
static LogicalResult setNamedDimensions(func::FuncOp entry,
                                        const CompileOptions &options,
                                        EmitErrorFn emitError) {
  llvm::MapVector<StringRef, int64_t> sizes;
  for (BlockArgument input : entry.getArguments())
    for (auto [axis, name] : llvm::enumerate(getDimensionNames(input)))
      if (!name.empty()) {
        int64_t &size =
            sizes.try_emplace(name, ShapedType::kDynamic).first->second;
        size = std::max(size, getShapeOf(input).getDims()[axis]);
      }
  auto verifyName = [&](StringRef name) -> LogicalResult {
    if (sizes.contains(name))
      return success();
    InFlightDiagnostic error = emitError();
    error << "no dimension is named '" << name << "'";
    for (auto [i, known] : llvm::enumerate(sizes.keys()))
      error << (i == 0 ? "; expected '" : " or '") << known << "'";
    return error;
  };
  for (const auto &[name, size] : options.dimensions) {
    if (failed(verifyName(name)))
      return failure();
    if (size < 0)
      return emitError() << "dimension '" << name << "' cannot be " << size;
    if (failed(mergeInto(sizes[name], size,
                         "the sizes given for '" + name + "'", emitError)))
      return failure();
  }
  for (const SizeRange &range : options.ranges)
    if (!range.name.empty() && failed(verifyName(range.name)))
      return failure();
  for (auto [name, size] : sizes)
    if (ShapedType::isStatic(size) &&
        failed(narrowRange(entry, name, size, options, emitError)))
      return failure();
  for (BlockArgument input : entry.getArguments()) {
    SmallVector<StringRef> names = getDimensionNames(input);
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
  for (auto [axis, name] : llvm::enumerate(getDimensionNames(input)))
    if (!name.empty() && !hasRange(entry, name) &&
        ShapedType::isDynamic(getShapeOf(input).getDims()[axis]))
      flags += " --dim=" + name.str() + "=N";
  return flags.empty() ? "--shape" : "--shape or" + flags;
}

/// Whether each size of `input` is fixed or has a range.
static bool isSettled(func::FuncOp entry, BlockArgument input) {
  Shape shape = getShapeOf(input);
  SmallVector<StringRef> names = getDimensionNames(input);
  return shape.hasRank() &&
         llvm::all_of(llvm::enumerate(shape.getDims()), [&](auto size) {
           return ShapedType::isStatic(size.value()) ||
                  (!names.empty() && hasRange(entry, names[size.index()]));
         });
}

/// Gives an input of open shape the default that the model has for it.
static LogicalResult settleShape(func::FuncOp entry, BlockArgument argument,
                                 const TensorInfo &input, OpenShape open,
                                 WarnFn warn, EmitErrorFn emitError) {
  StringRef defaultName = QGraphDialect::defaultShapeAttrName;
  auto fallback = entry.getArgAttrOfType<DenseI64ArrayAttr>(
      argument.getArgNumber(), defaultName);
  auto type = cast<TensorType>(argument.getType());
  if (!isSettled(entry, argument)) {
    if (open == OpenShape::Stays ||
        (open == OpenShape::TakesDefault && !fallback))
      return success();
    if (!fallback)
      return emitError() << "input '" << input.name
                         << "' has an open shape; give it with "
                         << suggestShapeFlags(entry, argument);
    if (failed(setShape(argument, input, fallback, false, emitError)))
      return failure();
    // One example at a time is a fair guess. One pixel is not.
    if (!type.hasRank() || type.getRank() == 1 ||
        ShapedType::isDynamicShape(type.getShape().drop_front()))
      warn("input '" + input.name + "' is " + formatType(input) +
           ", and is compiled as " +
           formatType(fallback.asArrayRef(), input.type) +
           "; give its size with --shape");
  }
  entry.removeArgAttr(argument.getArgNumber(), defaultName);
  return success();
}

LogicalResult quantopt::applyGivenInputs(func::FuncOp entry,
                                         std::span<const TensorInfo> inputs,
                                         std::span<const GivenInput> given,
                                         const CompileOptions &options,
                                         OpenShape open, WarnFn warn) {
  auto emitError = [&] {
    return mlir::emitError(UnknownLoc::get(entry.getContext()));
  };
  BitVector bound(inputs.size());
  for (auto [argument, input, facts] :
       llvm::zip_equal(entry.getArguments(), inputs, given)) {
    if ((facts.shape && failed(setShape(argument, input, *facts.shape,
                                        facts.changesBatch, emitError))) ||
        (facts.binding &&
         failed(bind(argument, input, *facts.binding, emitError))))
      return failure();
    bound[argument.getArgNumber()] = facts.binding != nullptr;
  }
  if (failed(applyRanges(entry, inputs, given, options, emitError)) ||
      failed(setNamedDimensions(entry, options, emitError)))
    return failure();
  for (auto [argument, input] : llvm::zip_equal(entry.getArguments(), inputs))
    if (failed(settleShape(entry, argument, input, open, warn, emitError)))
      return failure();
  if (failed(entry.eraseArguments(bound)))
    return failure();

  // An input may be an output too.
  TypeRange results = entry.getResultTypes();
  if (entry.getBody().hasOneBlock())
    results = entry.front().getTerminator()->getOperandTypes();
  entry.setType(FunctionType::get(entry.getContext(),
                                  entry.front().getArgumentTypes(), results));
  return success();
}
