//===- Observer.cpp - Runs a graph on samples -----------------------------===//

#include "Observer.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/Memory.h"

#include <fmt/format.h>

using namespace llvm;
using namespace quantopt;

static bool fits(std::span<const int64_t> shape, const TensorInfo &input) {
  return !input.hasRank ||
         std::ranges::equal(
             shape, input.shape, [](int64_t size, int64_t wanted) {
               return size == wanted || wanted == TensorInfo::openDimension;
             });
}

/// The index of the first element that is infinite or NaN.
static std::optional<size_t> findNonFinite(const Binding &array) {
  size_t width = getElementSize(array.type);
  bool isHalf = array.type == ElementType::F16;
  if (!isHalf && array.type != ElementType::F32)
    return std::nullopt;
  // The last two bytes hold the exponent.
  unsigned exponent = isHalf ? 0x7c00 : 0x7f80;
  for (size_t at = width - 2; at < array.bytes.size(); at += width)
    if ((support::endian::read16le(&array.bytes[at]) & exponent) == exponent)
      return at / width;
  return std::nullopt;
}

static Result<Samples> match(const Binding &array, const TensorInfo &input,
                             StringRef fileName) {
  auto refuse = [&](const std::string &problem) {
    return makeError(fileName + ": the samples of input '" + input.name + "' " +
                     problem);
  };
  if (array.shape.empty() || array.bytes.empty())
    return refuse("are empty");
  Samples samples{&array,
                  array.shape.front(),
                  {array.shape.begin() + 1, array.shape.end()}};
  if (input.hasRank && array.shape.size() == input.shape.size())
    samples.shape.insert(samples.shape.begin(), 1);
  if (array.type != input.type || !fits(samples.shape, input) ||
      array.bytes.size() !=
          TensorInfo{.type = array.type, .shape = array.shape}.getByteSize())
    return refuse(
        fmt::format("are {}; expected any number of {}, along a new first axis",
                    formatType(array.shape, array.type), formatType(input)));
  if (std::optional<size_t> at = findNonFinite(array))
    return refuse(fmt::format("are not finite: see sample {}",
                              *at * getElementSize(array.type) * samples.count /
                                  array.bytes.size()));
  return samples;
}

Result<std::vector<Samples>>
quantopt::matchSamples(const Model &model, StringRef fileName,
                       std::span<const Binding> arrays) {
  Result<std::vector<size_t>> indices =
      model.findInputs(map_to_vector(arrays, std::mem_fn(&Binding::name)));
  if (!indices)
    return indices.error();
  std::vector<Samples> all;
  for (auto [index, input] : enumerate(model.getInputs())) {
    auto given = find(*indices, index);
    if (given == indices->end())
      return makeError(fileName + ": input '" + input.name +
                       "' has no samples");
    Result<Samples> samples =
        match(arrays[given - indices->begin()], input, fileName);
    if (!samples)
      return samples.error();
    all.push_back(*samples);
    if (samples->count != all.front().count)
      return makeError(
          fileName + fmt::format(": input '{}' has {} samples, and '{}' has {}",
                                 input.name, samples->count,
                                 model.getInputs().front().name,
                                 all.front().count));
  }
  if (all.empty())
    return makeError(fileName + ": the model has no input to take samples");
  return all;
}

CompileOptions quantopt::getOptionsFor(std::span<const Samples> samples) {
  CompileOptions options{.fold = Fold::None};
  for (const Samples &each : samples)
    options.shapes.push_back({"", each.shape});
  return options;
}

Result<Observer> Observer::create(const Model &graph,
                                  std::span<const Samples> samples) {
  Result<CompiledModel> compiled = graph.compile(getOptionsFor(samples));
  if (!compiled)
    return compiled.error();
  Result<Executable> executable = compiled->load();
  if (!executable)
    return executable.error();
  Observer observer;
  observer.samples = samples;
  observer.compiled = std::move(*compiled);
  observer.executable = std::move(*executable);
  return observer;
}

std::optional<quantopt::Error>
Observer::run(LookFn look, function_ref<void(double)> progress) const {
  size_t stateOffset =
      alignTo(compiled.workspaceSize, Executable::workspaceAlignment);
  std::error_code error;
  sys::OwningMemoryBlock memory(sys::Memory::allocateMappedMemory(
      stateOffset + compiled.stateSize, nullptr,
      sys::Memory::MF_READ | sys::Memory::MF_WRITE, error));
  if (error)
    return makeError("cannot allocate the workspace: " + error.message());
  std::vector<std::vector<float>> tensors;
  SmallVector<void *> outputs;
  for (const TensorInfo &output : compiled.outputs)
    outputs.push_back(
        tensors.emplace_back(output.getByteSize() / sizeof(float)).data());
  // The samples of a model with state are one stream.
  executable.resetState(
      outputs.emplace_back(static_cast<char *>(memory.base()) + stateOffset));

  int64_t count = samples.front().count;
  for (int64_t sample : seq(count)) {
    auto inputs = map_to_vector(
        samples, [&](const Samples &each) { return each.get(sample); });
    if (std::optional<quantopt::Error> failure =
            executable.run(inputs.data(), outputs.data(), memory.base()))
      return makeError("sample " + Twine(sample) + ": " +
                       failure->messages.front());
    for (auto [index, values, info] : enumerate(tensors, compiled.outputs))
      look(index, values, info.shape.empty() ? 1 : info.shape.back());
    progress(static_cast<double>(sample + 1) / static_cast<double>(count));
  }
  return std::nullopt;
}
