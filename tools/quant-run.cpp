//===- quant-run.cpp - Compile a model and run it -------------------------===//

#include "Support/Array.h"
#include "Support/CommandLine.h"
#include "Support/Output.h"
#include "Support/Values.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Memory.h"

#include <chrono>
#include <fmt/format.h>

using namespace llvm;
using namespace quantopt;

/// A value for each of the model's inputs, in its order.
static std::vector<Array> readInputs(ArrayRef<std::string> flags,
                                     const Model &model, StringRef modelPath) {
  std::vector<std::string> names;
  std::vector<StringRef> values;
  for (StringRef flag : flags) {
    auto [name, value] = splitName(flag, model);
    names.push_back(name.str());
    values.push_back(value);
  }
  std::vector<size_t> indices = orFail(model.findInputs(names));
  std::vector<Array> arrays;
  for (auto [index, info] : enumerate(model.getInputs())) {
    std::string expected =
        fmt::format("{}: input '{}': expected {}", modelPath.str(), info.name,
                    formatType(info));
    auto given = find(indices, index);
    if (given == indices.end())
      fail(expected + ", got none; give it with --input");
    StringRef value = values[given - indices.begin()];
    const Array &array = arrays.emplace_back(readValue(value));
    if (array.type != info.type || info.isOpaque)
      fail(expected + ", got " + formatType(array.shape, array.type) +
           (isFile(value) ? " from " + value.str() : ""));
  }
  return arrays;
}

/// Binds the inputs that the code depends on and gives the others' shapes.
/// Returns those others.
static std::vector<Array> fixInputs(std::vector<Array> inputs,
                                    ArrayRef<size_t> toBind, const Model &model,
                                    CompileOptions &options) {
  std::vector<Array> remaining;
  for (auto [index, input] : enumerate(inputs)) {
    if (is_contained(toBind, index)) {
      options.bindings.push_back({model.getInputs()[index].name, input.type,
                                  input.shape, input.bytes});
      continue;
    }
    options.shapes.push_back({"", input.shape});
    remaining.push_back(std::move(input));
  }
  return remaining;
}

/// Times calls for about half a second, in batches long enough for the clock.
static std::string measure(function_ref<void()> run) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  auto time = [&](int64_t calls) {
    auto start = std::chrono::steady_clock::now();
    for (int64_t i = 0; i < calls; ++i)
      run();
    return Microseconds(std::chrono::steady_clock::now() - start).count();
  };
  constexpr double shortestBatch = 20;
  constexpr double budget = 500'000;
  constexpr size_t fewestBatches = 5;
  int64_t calls = 1;
  while (time(calls) < shortestBatch)
    calls *= 2;
  std::vector<double> batches;
  for (double spent = 0; spent < budget || batches.size() < fewestBatches;)
    spent += batches.emplace_back(time(calls));
  sort(batches);
  return fmt::format("median latency: {:.3f} us over {} runs\n",
                     batches[batches.size() / 2] / static_cast<double>(calls),
                     batches.size() * calls);
}

namespace {
/// A loaded model with its buffers.
class Runner {
public:
  Runner(const CompiledModel &compiled, ArrayRef<Array> inputs)
      : executable(orFail(compiled.load())) {
    for (const Array &input : inputs)
      inputPointers.push_back(input.bytes.data());
    outputs.reserve(compiled.outputs.size());
    for (const TensorInfo &info : compiled.outputs)
      outputPointers.push_back(
          outputs.emplace_back(Array::zeros(info)).bytes.data());
    std::error_code error;
    workspace = sys::OwningMemoryBlock(sys::Memory::allocateMappedMemory(
        compiled.workspaceSize, nullptr,
        sys::Memory::MF_READ | sys::Memory::MF_WRITE, error));
    if (error)
      fail("cannot allocate the workspace: " + error.message());
  }

  void run() {
    if (auto error = executable.run(inputPointers.data(), outputPointers.data(),
                                    workspace.base()))
      fail(*error);
  }
  ArrayRef<Array> getOutputs() const { return outputs; }

private:
  Executable executable;
  std::vector<Array> outputs;
  std::vector<const void *> inputPointers;
  std::vector<void *> outputPointers;
  sys::OwningMemoryBlock workspace;
};
} // namespace

static void saveOutputs(ArrayRef<Array> outputs, const std::string &directory) {
  if (std::error_code error = sys::fs::create_directories(directory))
    fail(directory + ": cannot create the folder: " + error.message());
  std::vector<OutputFile> files;
  for (auto [i, output] : enumerate(outputs))
    files.push_back(
        {fmt::format("{}/out{}.npy", directory, i), formatNpy(output)});
  writeFiles(files);
}

int main(int argc, char **argv) {
  hideLibraryFlags();
  ModelFlags modelFlags;
  CompileFlags compileFlags;
  cl::list<std::string> inputFlags(
      "input", cl::desc("A .npy file, or inline values: 2x2xi8=1,2,3,4"),
      cl::value_desc("[name=]value"), cl::cat(getCategory()));
  cl::opt<std::string> outputDirectory(
      "output-dir", cl::desc("Write out0.npy, out1.npy... instead of printing"),
      cl::value_desc("dir"), cl::cat(getCategory()));
  cl::opt<bool> benchmark(
      "benchmark",
      cl::desc("Print the median latency; with no --input, on random inputs"),
      cl::cat(getCategory()));
  parseCommandLine(argc, argv, "Compiles a quantized model and runs it\n");

  Model model = modelFlags.load(inputFlags);
  std::vector<size_t> toBind = orFail(model.findInputsToBind());
  bool randomInputs = benchmark && inputFlags.empty();
  std::vector<Array> inputs;
  if (!randomInputs)
    inputs = readInputs(inputFlags, model, modelFlags.path);
  CompileOptions options = compileFlags.get();
  inputs = fixInputs(std::move(inputs), toBind, model, options);
  CompiledModel compiled = orFail(model.compile(options));
  if (randomInputs) {
    std::mt19937_64 random; // The default seed is fixed.
    for (const TensorInfo &info : compiled.inputs)
      inputs.push_back(makeRandomArray(info, random));
  }

  Runner runner(compiled, inputs);
  runner.run();
  OutputFile printed{"-"};
  if (!outputDirectory.empty())
    saveOutputs(runner.getOutputs(), outputDirectory);
  else if (!randomInputs)
    for (const Array &output : runner.getOutputs())
      printed.contents += formatInline(output) + "\n";
  if (benchmark)
    printed.contents += measure([&] { runner.run(); });
  writeFiles(printed);
}
