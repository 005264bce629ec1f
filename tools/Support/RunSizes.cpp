//===- RunSizes.cpp - The sizes that one run gives its ranges -------------===//

#include "RunSizes.h"
#include "Output.h"

#include <fmt/format.h>

using namespace llvm;
using namespace quantopt;

static bool hasRange(std::span<const SizeRange> ranges,
                     const std::string &name) {
  return !name.empty() &&
         std::ranges::count(ranges, name, &SizeRange::name) != 0;
}

RunSizes::RunSizes(CompileOptions &options) {
  std::erase_if(options.dimensions, [&](const NamedDimension &dim) {
    return hasRange(options.ranges, dim.name) &&
           sizes.try_emplace(dim.name, dim.size).second;
  });
}

void RunSizes::read(const TensorInfo &input, std::span<const int64_t> shape) {
  for (auto [name, size] : zip(input.sizeNames, shape))
    if (!name.empty())
      sizes.try_emplace(name, size);
  if (TensorInfo expected = resize(input);
      !std::ranges::equal(expected.shape, shape))
    fail(fmt::format("input '{}': expected {}, got {}", input.name,
                     formatType(expected), formatType(shape, input.type)));
}

std::vector<int64_t> RunSizes::get(const CompiledModel &compiled) const {
  std::vector<int64_t> list;
  for (const auto &[name, min, max] : compiled.ranges) {
    int64_t size =
        list.emplace_back(sizes.contains(name) ? sizes.at(name) : max);
    if (size < min || size > max)
      fail(fmt::format("dimension '{}' is {}, outside its range {}..{}", name,
                       size, min, max));
  }
  return list;
}

TensorInfo RunSizes::resize(TensorInfo input) const {
  for (auto [name, size] : zip(input.sizeNames, input.shape))
    if (sizes.contains(name))
      size = sizes.at(name);
  return input;
}

std::vector<int64_t> quantopt::leaveOpen(std::vector<int64_t> shape,
                                         const TensorInfo &input,
                                         std::span<const SizeRange> ranges) {
  for (auto [name, size] : zip(input.sizeNames, shape))
    if (hasRange(ranges, name))
      size = TensorInfo::openDimension;
  return shape;
}
