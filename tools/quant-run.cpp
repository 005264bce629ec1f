//===- quant-run.cpp - Compile a model and run it -------------------------===//

#include "Support/Array.h"
#include "Support/CommandLine.h"
#include "Support/Output.h"
#include "Support/Timing.h"
#include "Support/Values.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Memory.h"

#include <fmt/format.h>
#include "Support/Convert.h"

using namespace llvm;
using namespace quantopt;

/// A value for each of the model's inputs, in its order.
static std::vector<Array> readInputs(ArrayRef<std::string> flags,
                                     const Model &model, StringRef modelPath, bool converts) {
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
    Array &array = arrays.emplace_back(readValue(value));
if (array.type == info.type && !array.wasFloat64 && !info.isOpaque) continue;
std::string problem = expected + ", got " + (array.wasFloat64 ? "float64" : formatType(array.shape, array.type)) + (isFile(value) ? " from " + value.str() : "");
if (!isConvertible(array, info)) fail(problem);
if (!converts) fail(problem + "; --convert-inputs " + (info.scales.empty() ? "converts" : "quantizes") + " it");
array = orFail(convert(array, info), problem);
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
  cl::opt<bool> convertsInputs("convert-inputs", cl::desc("Quantize or convert inputs of another type"), cl::cat(getCategory()));
cl::opt<bool> dequantizesOutputs("dequantize-outputs", cl::desc("Give real values for quantized outputs"), cl::cat(getCategory()));
cl::opt<bool> benchmark(
      "benchmark",
      cl::desc("Print the median latency; with no --input, on random inputs"),
      cl::cat(getCategory()));
  cl::opt<ProfileFormat> profile(
      "profile",
      cl::desc("Print each layer's time; inputs as with --benchmark"),
      cl::ValueOptional,
      cl::values(
          clEnumValN(ProfileFormat::Table, "", ""),
          clEnumValN(ProfileFormat::Table, "table", "As a table (default)"),
          clEnumValN(ProfileFormat::Json, "json", "As JSON")),
      cl::cat(getCategory()));
  // LLVM has a flag of this name, which no code of ours reaches.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("threads"))
    taken->removeArgument();
  cl::opt<unsigned> threads(
      "threads", cl::desc("The threads to run on (default: 1)"),
      cl::value_desc("n"), cl::init(1), cl::cat(getCategory()));
  parseCommandLine(argc, argv, "Compiles a quantized model and runs it\n");

  Model model = modelFlags.load(inputFlags);
  std::vector<size_t> toBind = orFail(model.findInputsToBind());
  bool isProfiled = profile.getNumOccurrences() != 0;
  bool randomInputs = (benchmark || isProfiled) && inputFlags.empty();
  std::vector<Array> inputs;
  if (!randomInputs)
    inputs = readInputs(inputFlags, model, modelFlags.path, convertsInputs);
  CompileOptions options = compileFlags.get();
  options.exportLayers = isProfiled;
  inputs = fixInputs(std::move(inputs), toBind, model, options);
  CompiledModel compiled = orFail(model.compile(options));
  if (randomInputs) {
    std::mt19937_64 random; // The default seed is fixed.
    for (const TensorInfo &info : compiled.inputs)
      inputs.push_back(makeRandomArray(info, random));
  }

  Runner runner(compiled, inputs, threads);
  runner.run();
  std::vector<Array> outputs = runner.getOutputs();
if (dequantizesOutputs)
for (auto [output, info] : zip_equal(outputs, compiled.outputs)) output = dequantize(output, info);
OutputFile printed{"-"};
  if (!outputDirectory.empty())
    saveOutputs(outputs, outputDirectory);
  else if (!randomInputs && profile != ProfileFormat::Json)
    for (const Array &output : outputs)
      printed.contents += formatInline(output) + "\n";
  if (benchmark)
    printed.contents += measureLatency(runner);
  if (isProfiled)
    printed.contents += profileLayers(runner, compiled.layers, profile);
  writeFiles(printed);
}
