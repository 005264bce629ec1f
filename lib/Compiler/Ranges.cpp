//===- Ranges.cpp - The sizes that are left to each run -------------------===//

#include "Internal.h"

#include "Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace quantopt;

static StringRef getSizeName(const TensorInfo &input, size_t axis) {
  return axis < input.sizeNames.size() ? StringRef(input.sizeNames[axis]) : "";
}

LogicalResult quantopt::matchRanges(std::span<const TensorInfo *const> inputs,
                                    std::span<GivenInput *const> places,
                                    const CompileOptions &options,
                                    EmitErrorFn emitError) {
  const std::vector<SizeRange> &ranges = options.ranges;
  auto find = [&](auto from, StringRef name) {
    return std::ranges::find(from, ranges.end(), name, &SizeRange::name);
  };
  auto unnamed = find(ranges.begin(), "");
  for (auto [input, place] : llvm::zip_equal(inputs, places))
    for (auto [axis, size] : llvm::enumerate(*place->shape)) {
      StringRef name = getSizeName(*input, axis);
      if (size != TensorInfo::openDimension ||
          (!name.empty() && find(ranges.begin(), name) != ranges.end()))
        continue;
      if (unnamed == ranges.end())
        return emitError() << "input '" << input->name << "': expected "
                           << formatType(*input) << ", got "
                           << formatType(*place->shape, input->type);
      place->unnamedRanges.emplace_back(axis, unnamed - ranges.begin());
      unnamed = find(std::next(unnamed), "");
    }
  if (unnamed != ranges.end())
    return emitError() << "a range has no name, and no shape is open for it";
  return success();
}

LogicalResult quantopt::applyRanges(func::FuncOp entry,
                                    std::span<const TensorInfo> inputs,
                                    std::span<const GivenInput> given,
                                    const CompileOptions &options,
                                    EmitErrorFn emitError) {
  if (options.ranges.empty())
    return success();
  if (options.edgesInWorkspace)
    return emitError() << "--edges-in-workspace is unsupported with ranges";
  Builder b(entry.getContext());
  std::vector<SizeRange> ranges = options.ranges;
  auto isTaken = [&](StringRef name) {
    return llvm::is_contained(
        llvm::map_range(ranges, std::mem_fn(&SizeRange::name)), name);
  };
  for (auto [index, input, facts] : llvm::enumerate(inputs, given)) {
    if (facts.unnamedRanges.empty())
      continue;
    auto names = llvm::to_vector_of<StringRef>(input.sizeNames);
    names.resize(facts.shape->size());
    for (auto [axis, range] : facts.unnamedRanges) {
      ranges[range].name = names[axis].empty() || isTaken(names[axis])
                               ? input.name + "_" + std::to_string(axis)
                               : names[axis].str();
      names[axis] = ranges[range].name;
    }
    entry.setArgAttr(index, QGraphDialect::dimNamesAttrName,
                     b.getStrArrayAttr(names));
  }

  SmallVector<Attribute> dims;
  for (const auto &[name, min, max] : ranges) {
    if (llvm::count_if(ranges, [&](const SizeRange &other) {
          return other.name == name;
        }) > 1)
      return emitError() << "dimension '" << name << "' has two ranges";
    dims.push_back(DimAttr::getChecked(
        emitError, b.getContext(), StringRef(name), min, max, AffineMapAttr()));
    if (!dims.back())
      return failure();
  }
  entry->setAttr(QGraphDialect::dimsAttrName, b.getArrayAttr(dims));
  return verifyDims(entry, b.getArrayAttr(dims));
}

void quantopt::describeRanges(qexec::ProgramOp program, CompiledModel &model) {
  Ranges ranges(program);
  for (DimAttr dim : ranges.getDims())
    model.ranges.push_back({dim.getName().str(), dim.getMin(), dim.getMax()});
  for (auto [input, type] :
       llvm::zip_equal(model.inputs, program.getArgumentTypes())) {
    input.shape = cast<ShapedType>(type).getShape();
    for (std::string &name : input.sizeNames)
      if (std::ranges::count(model.ranges, name, &SizeRange::name) == 0)
        name.clear();
    if (llvm::all_of(input.sizeNames, std::mem_fn(&std::string::empty)))
      input.sizeNames.clear();
  }
  for (auto [output, type] :
       llvm::zip_equal(model.outputs, program.getResultTypes())) {
    output.shape = cast<ShapedType>(type).getShape();
    if (isBounded(type))
      for (const Polynomial &size : getSizes(type))
        output.sizeNames.push_back(size.isConstant() ? ""
                                                     : ranges.format(size));
  }
}
