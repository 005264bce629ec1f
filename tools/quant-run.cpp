//===- quant-run.cpp - Compile a model and run it -------------------------===//

#include "Support/Array.h"
#include "Support/CommandLine.h"
#include "Support/Files.h"
#include "Support/Output.h"
#include "Support/RunSizes.h"
#include "Support/Timing.h"
#include "Support/Values.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include "Support/Compare.h"
#include "Support/Convert.h"
#include "Support/Report.h"
#include "Support/Summary.h"
#include <fmt/format.h>

using namespace llvm;
using namespace quantopt;

namespace {
struct RunFlags {
  ModelFlags model;
  InputFlags fixed;
  CompileFlags compile;
  ReportFlag report;
  cl::list<std::string> inputs{
      "input", cl::desc("A .npy file, or inline values: 2x2xi8=1,2,3,4"),
      cl::value_desc("[name=]value"), cl::cat(getCategory())};
  cl::opt<std::string> outputDirectory{
      "output-dir", cl::desc("Write out0.npy, out1.npy... instead of printing"),
      cl::value_desc("dir"), cl::cat(getCategory())};
  cl::opt<std::string> state{"state",
                             cl::desc("Go on from the state in this file, if "
                                      "it exists, and save the new one"),
                             cl::value_desc("file"), cl::cat(getCategory())};
  cl::opt<bool> convertsInputs{
      "convert-inputs", cl::desc("Quantize or convert inputs of another type"),
      cl::cat(getCategory())};
  cl::opt<bool> dequantizesOutputs{
      "dequantize-outputs", cl::desc("Give real values for quantized outputs"),
      cl::cat(getCategory())};
  cl::opt<bool> benchmark{
      "benchmark",
      cl::desc("Print the median latency; with no --input, on random inputs"),
      cl::cat(getCategory())};
  cl::opt<ProfileFormat> profile{
      "profile",
      cl::desc("Print each layer's time; inputs as with --benchmark"),
      cl::ValueOptional,
      cl::values(
          clEnumValN(ProfileFormat::Table, "", ""),
          clEnumValN(ProfileFormat::Table, "table", "As a table (default)"),
          clEnumValN(ProfileFormat::Json, "json", "As JSON")),
      cl::cat(getCategory())};
  cl::opt<unsigned> threads{
      "threads", cl::desc("The threads to run on (default: 1)"),
      cl::value_desc("n"), cl::init(1), cl::cat(getCategory())};
  cl::opt<std::string> dumpDirectory{
      "dump-tensors", cl::desc("Save every intermediate tensor"),
      cl::value_desc("dir"), cl::cat(getCategory())};
  cl::opt<std::string> compareDirectory{
      "compare", cl::desc("Compare the tensors with saved ones"),
      cl::value_desc("dir"), cl::cat(getCategory())};
  cl::list<std::string> expected{
      "expect", cl::desc("What each output in turn should be"),
      cl::value_desc("value"), cl::cat(getCategory())};
  cl::opt<double> tolerance{
      "tolerance", cl::desc("How far compared floats may differ (default: 0)"),
      cl::value_desc("x"), cl::cat(getCategory())};

  bool isProfiled() const { return profile.getNumOccurrences() != 0; }
  bool keepsTensors() const {
    return !dumpDirectory.empty() || !compareDirectory.empty();
  }
  bool hasRandomInputs() const {
    return (benchmark || isProfiled()) && inputs.empty();
  }
};

struct Input {
  Array array;
  /// " from x.npy", or empty.
  std::string origin;
};
} // namespace

/// The exit status if `--expect` or `--compare` finds a difference.
constexpr int differenceStatus = 3;

static std::string describeExpected(const TensorInfo &info,
                                    const RunFlags &flags) {
  return fmt::format("{}: input '{}': expected {}", flags.model.path.getValue(),
                     info.name, formatType(info));
}

/// Gives `input` the element type of `info`, if the flags allow that.
static void conform(Input &input, const TensorInfo &info,
                    const RunFlags &flags) {
  Array &array = input.array;
  if (array.type == info.type && !array.wasFloat64 && !info.isOpaque)
    return;
  std::string problem =
      describeExpected(info, flags) + ", got " +
      (array.wasFloat64 ? "float64" : formatType(array.shape, array.type)) +
      input.origin;
  if (!isConvertible(array, info))
    fail(problem);
  if (!flags.convertsInputs)
    fail(problem + "; --convert-inputs " +
         (info.scales.empty() ? "converts" : "quantizes") + " it");
  array = orFail(convert(array, info), problem);
}

/// A value for each input, in the model's order.
static std::vector<Input> readInputs(const RunFlags &flags, const Model &model,
                                     const CompileOptions &options) {
  std::vector<std::string> names;
  std::vector<StringRef> values;
  for (StringRef flag : flags.inputs) {
    auto [name, value] = splitName(flag, model);
    names.push_back(name.str());
    values.push_back(value);
  }
  std::vector<size_t> indices = orFail(model.findInputs(names));

  std::vector<Input> inputs;
  for (auto [index, info] : enumerate(model.getInputs())) {
    auto given = find(indices, index);
    if (given == indices.end())
      fail(describeExpected(info, flags) + ", got none; give it with --input");
    StringRef value = values[given - indices.begin()];
    Input input{readValue(value), isFile(value) ? " from " + value.str() : ""};
    // Which floats become quantized is known only after compiling.
    if (!options.quantizedEdges || info.type != ElementType::F32)
      conform(input, info, flags);
    inputs.push_back(std::move(input));
  }
  return inputs;
}

/// Binds the inputs that the model needs at compile time, gives the others'
/// shapes to `options` unless it has them, and returns those others.
static std::vector<Input> fixInputs(std::vector<Input> inputs,
                                    const Model &model,
                                    CompileOptions &options) {
  std::vector<InputShape> ranged = options.shapes;
  std::vector<size_t> shaped = orFail(
      model.findInputs(map_to_vector(ranged, std::mem_fn(&InputShape::name))));
  for (auto [shape, index] : zip_equal(ranged, shaped))
    shape.name = model.getInputs()[index].name;
  BitVector isBound(inputs.size());
  std::vector<size_t> more;
  do {
    for (size_t index : more)
      isBound.set(index);
    options.bindings.clear();
    options.shapes = ranged;
    for (auto [index, input, info] : enumerate(inputs, model.getInputs())) {
      const auto &[type, shape, bytes, _] = input.array;
      if (isBound.test(index))
        options.bindings.push_back({info.name, type, shape, bytes});
      else if (!is_contained(shaped, index))
        options.shapes.push_back({"", leaveOpen(shape, info, options.ranges)});
    }
    more = orFail(model.findInputsToBind(options));
  } while (!more.empty());

  std::vector<Input> remaining;
  for (auto [index, input] : enumerate(inputs))
    if (!isBound.test(index))
      remaining.push_back(std::move(input));
  return remaining;
}

static std::vector<Array> makeInputs(std::vector<Input> given,
                                     const CompiledModel &compiled,
                                     const RunFlags &flags, RunSizes &sizes) {
  sizes.get(compiled);    // A wrong size must not be allocated.
  std::mt19937_64 random; // The default seed is fixed.
  std::vector<Array> arrays;
  for (auto [index, info] : enumerate(compiled.inputs)) {
    if (flags.hasRandomInputs()) {
      arrays.push_back(makeRandomArray(sizes.resize(info), random));
      continue;
    }
    conform(given[index], info, flags);
    sizes.read(info, given[index].array.shape);
    arrays.push_back(std::move(given[index].array));
  }
  return arrays;
}

static void loadState(const std::string &path, const CompiledModel &compiled,
                      Runner &runner) {
  if (path.empty() || path == "-")
    fail("--state: expected the name of a file");
  if (!sys::fs::exists(path))
    return;
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    fail(path + ": cannot read the state: " + file.getError().message());
  if (auto error = compiled.loadState((*file)->getBuffer(), runner.getState()))
    fail(path + ": " + error->messages.front());
}

static Comparison checkOutputs(ArrayRef<NamedTensor> outputs,
                               const RunFlags &flags) {
  if (flags.expected.size() > outputs.size())
    fail("--expect is given " + Twine(flags.expected.size()) +
         " times, the model has " + Twine(outputs.size()) + " outputs");
  std::vector<NamedTensor> wanted;
  for (auto [value, output] : zip(flags.expected, outputs))
    wanted.push_back({{.name = output.info.name}, readValue(value)});
  return compareTensors(outputs.take_front(wanted.size()), wanted,
                        flags.tolerance);
}

/// Adds the text to print to `printed`, and the files to write to `files`.
/// Returns whether a tensor differs from the one that it is compared with.
static bool deliver(std::vector<NamedTensor> outputs, size_t count,
                    const RunFlags &flags, std::string &printed,
                    std::vector<OutputFile> &files) {
  std::vector<NamedTensor> kept(
      std::make_move_iterator(outputs.begin() + static_cast<ptrdiff_t>(count)),
      std::make_move_iterator(outputs.end()));
  outputs.resize(count);
  std::vector<Comparison> comparisons;
  if (!flags.compareDirectory.empty())
    comparisons.push_back(compareTensors(
        kept, readTensorFolder(flags.compareDirectory), flags.tolerance));
  if (!flags.expected.empty())
    comparisons.push_back(checkOutputs(outputs, flags));
  for (const Comparison &comparison : comparisons)
    printed += comparison.text;

  if (!flags.dumpDirectory.empty()) {
    createFolder(flags.dumpDirectory);
    files = formatTensorFolder(kept, flags.dumpDirectory);
  }
  if (!flags.outputDirectory.empty())
    createFolder(flags.outputDirectory);
  for (auto [index, output] : enumerate(outputs)) {
    if (flags.dequantizesOutputs)
      output.array = dequantize(output.array, output.info);
    if (!flags.outputDirectory.empty())
      files.push_back(
          {fmt::format("{}/out{}.npy", flags.outputDirectory.getValue(), index),
           formatNpy(output.array)});
    else if (comparisons.empty() && !flags.hasRandomInputs() &&
             flags.profile != ProfileFormat::Json)
      printed += formatInline(output.array) + "\n";
  }
  return any_of(comparisons, std::mem_fn(&Comparison::differs));
}

int main(int argc, char **argv) {
  hideLibraryFlags();
  // LLVM has a flag of this name, which no code of ours reaches.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("threads"))
    taken->removeArgument();
  RunFlags flags;
  parseCommandLine(argc, argv, "Compiles a quantized model and runs it\n");
  if (flags.keepsTensors() && (flags.benchmark || flags.isProfiled()))
    fail("keeping every tensor changes the code, so --dump-tensors and "
         "--compare cannot be timed");

  if (!flags.hasRandomInputs() && flags.fixed.isSet() &&
      (!flags.fixed.hasRanges() || !flags.fixed.bindings.empty()))
    fail("--shape, --dim and --bind are for random inputs or for ranges; "
         "--input gives both "
         "a shape and a value");

  Model model = flags.model.load(flags.hasRandomInputs() ? flags.fixed.getAll()
                                                         : flags.inputs);
  // This says where to cut a model, before its inputs are asked for.
  orFail(model.findInputsToBind());
  CompileOptions options = flags.compile.get();
  options.exportLayers = flags.isProfiled();
  options.keepTensors = flags.keepsTensors();
  Report report;
  if (flags.report.isSet())
    report.listen(options);
  std::vector<Input> given;
  flags.fixed.apply(model, options);
  RunSizes sizes(options);
  if (!flags.hasRandomInputs())
    given = fixInputs(readInputs(flags, model, options), model, options);
  CompiledModel compiled = compileWithProgress(model, options);

  std::vector<Array> inputs =
      makeInputs(std::move(given), compiled, flags, sizes);
  Runner runner(compiled, flags.threads);
  std::vector<int64_t> ranged = sizes.get(compiled);
  std::vector<Array> results;
  for (TensorInfo info : compiled.outputs) {
    info.shape = runner.getOutputShape(results.size(), ranged);
    results.push_back(Array::zeros(info));
  }
  auto getBytes = [](Array &array) -> void * { return array.bytes.data(); };
  runner.setArrays(map_to_vector(inputs, getBytes),
                   map_to_vector(results, getBytes), ranged.data());
  bool keepsState = flags.state.getNumOccurrences() != 0;
  if (keepsState)
    loadState(flags.state, compiled, runner);
  runner.run();
  std::vector<NamedTensor> outputs;
  for (auto [info, array] : zip_equal(compiled.outputs, results))
    outputs.push_back({info, array});
  std::string printed;
  std::vector<OutputFile> files;
  bool differs = deliver(std::move(outputs), model.getOutputs().size(), flags,
                         printed, files);

  // Timing runs the model again, so the state is taken first.
  if (keepsState)
    files.push_back({flags.state, compiled.saveState(runner.getState())});
  if (flags.benchmark)
    printed += measureLatency(runner);
  std::vector<double> times;
  if (flags.isProfiled()) {
    times = timeLayers(runner, compiled.layers);
    printed += formatProfile(compiled.layers, times, flags.profile);
  }
  if (flags.report.isSet())
    files.push_back(
        {flags.report.path, report.format(compiled, flags.model.path, times)});
  files.push_back({"-", printed});
  writeFiles(files, flags.model.path);
  return differs ? differenceStatus : 0;
}
