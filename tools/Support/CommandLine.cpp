//===- CommandLine.cpp - Flags that tools share ---------------------------===//

#include "Support/CommandLine.h"

#include "Support/Output.h"
#include "Support/Summary.h"
#include "Support/Values.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "llvm/ADT/StringExtras.h"

#include "llvm/Support/WithColor.h"

#include <map>

using namespace llvm;
using namespace quantopt;

cl::OptionCategory &quantopt::getCategory() {
  static cl::OptionCategory category("Options");
  return category;
}

void quantopt::hideLibraryFlags() { cl::HideUnrelatedOptions(getCategory()); }

static bool isOurs(const cl::Option &flag) {
  // The list of passes has no name of its own.
  return is_contained(flag.Categories, &getCategory()) ||
         is_contained({"", "help", "version"}, flag.ArgStr);
}

void quantopt::parseCommandLine(int argc, char **argv, StringRef overview) {
  failInsteadOfAborting();
  for (auto &[name, flag] : cl::getRegisteredOptions())
    if (flag->getOptionHiddenFlag() == cl::NotHidden && !isOurs(*flag))
      flag->setHiddenFlag(cl::Hidden);
  cl::getRegisteredOptions()["help-hidden"]->setHiddenFlag(cl::NotHidden);
  std::string complaint;
  raw_string_ostream os(complaint);
  if (!cl::ParseCommandLineOptions(argc, argv, overview, &os))
    fail(complaint.empty() ? "invalid command line; see --help"
                           : StringRef(complaint).trim());
}

Model ModelFlags::load(ArrayRef<std::string> inputFlags) const {
  LoadOptions options{
      entry, {from.begin(), from.end()}, {to.begin(), to.end()}};
  options.match = match;
  for (StringRef flag : inputFlags)
    options.given.push_back(flag.split('=').first.str());
  return orFail(Model::load(path, options));
}

Model CalibrationFlags::apply(const Model &model,
                              std::vector<LayerError> &errors) const {
  if (samples.getNumOccurrences() == 0) {
    if (ranges.getNumOccurrences() != 0 || !keepFloat.empty() ||
        !keepInt16.empty())
      fail(
          "--calibrate-ranges, --keep-float and --keep-int16 need --calibrate");
    return model;
  }
  return quantizeWithProgress(model,
                              {orFail(readNpz(samples), samples),
                               ranges,
                               {keepFloat.begin(), keepFloat.end()},
                               {keepInt16.begin(), keepInt16.end()}},
                              errors);
}

std::vector<std::string> InputFlags::getAll() const {
  std::vector<std::string> flags(bindings.begin(), bindings.end());
  append_range(flags, shapes);
  return flags;
}

bool InputFlags::hasRanges() const {
  return any_of(concat<const std::string>(shapes, dimensions),
                [](StringRef flag) {
                  return flag.substr(flag.rfind('=') + 1).contains("..");
                });
}

/// "1..512". Nothing if `text` has no dots.
static std::optional<SizeRange> parseRange(StringRef text, const Twine &flag) {
  if (!text.contains(".."))
    return std::nullopt;
  auto [min, max] = text.split("..");
  SizeRange range{};
  if (!to_integer(min, range.min, 10) || !to_integer(max, range.max, 10))
    fail(flag + ": expected a range such as 1..512, got '" + text + "'");
  return range;
}

void InputFlags::apply(const Model &model, CompileOptions &options) const {
  for (StringRef flag : bindings) {
    auto [name, value] = splitName(flag, model);
    Array array = readValue(value);
    if (array.wasFloat64)
      fail("--bind=" + flag + ": expected float32, got float64");
    options.bindings.push_back(
        {name.str(), array.type, array.shape, array.bytes});
  }
  // By the places of their flags on the command line.
  std::multimap<unsigned, SizeRange> ranges;
  for (auto [index, given] : enumerate(shapes)) {
    StringRef flag = given;
    size_t start = flag.rfind('=') + 1;
    InputShape &input = options.shapes.emplace_back();
    input.name = flag.take_front(start).drop_back(start != 0);
    if (!flag.substr(start).contains("..")) {
      input.shape = orFail(parseShape(flag.substr(start)), "--shape=" + flag);
      continue;
    }
    for (StringRef size : split(flag.substr(start), 'x')) {
      int64_t &dim = input.shape.emplace_back(TensorInfo::openDimension);
      if (std::optional<SizeRange> range = parseRange(size, "--shape=" + flag))
        ranges.emplace(shapes.getPosition(index), *range);
      else if (!to_integer(size, dim, 10) || dim < 0)
        fail("--shape=" + flag + ": expected a shape such as 1..8x8x8x3");
    }
  }
  for (auto [index, flag] : enumerate(dimensions)) {
    auto [name, text] = StringRef(flag).rsplit('=');
    std::optional<SizeRange> range = parseRange(text, "--dim=" + flag);
    int64_t size = 0;
    if (range ? name.empty() : !to_integer(text, size, 10))
      fail("--dim=" + flag + ": expected a name and a size, as in batch=1");
    if (range)
      ranges.emplace(dimensions.getPosition(index), *range)->second.name = name;
    else
      options.dimensions.push_back({name.str(), size});
  }
  append_range(options.ranges, make_second_range(ranges));
}

void ExplainFlag::print(const std::string &line) {
  WithColor::remark() << line << "\n";
}

CompileFlags::CompileFlags() {
  mlir::qgraph::registerPasses(); // The printing flags name them.
  mlir::registerAsmPrinterCLOptions();
  mlir::registerPassManagerCLOptions();
  mlir::registerDefaultTimingManagerCLOptions();
}

static std::optional<size_t> parseLimit(const cl::opt<std::string> &flag) {
  if (flag.getNumOccurrences() == 0 || flag == "min")
    return std::nullopt;
  size_t bytes = 0;
  if (!to_integer(flag.getValue(), bytes, 10))
    fail("--max-workspace=" + flag.getValue() +
         ": expected a number of bytes, or min");
  return bytes;
}

CompileOptions CompileFlags::get() const {
  return {
      .fold = fold,
      .kernels = kernels,
      .cpu = cpu,
      .features = join(features, ","),
      .spareWorkspace = spareWorkspace,
      .quantizedEdges = edges == Edges::Quantized,
      .instrument =
          [](mlir::PassManager &pm) {
            if (mlir::failed(mlir::applyPassManagerCLOptions(pm)))
              fail("invalid pass manager flags");
            mlir::applyDefaultTimingPassManagerCLOptions(pm);
          },
      .explainFold = explain.isSet ? ExplainFlag::print : nullptr,
      .note =
          [](const std::string &line) { WithColor::note() << line << "\n"; },
      .warn =
          [](const std::string &line) { WithColor::warning() << line << "\n"; },
      .maxWorkspace = parseLimit(maxWorkspace),
      .leastWorkspace = maxWorkspace == "min",
      .edgesInWorkspace = edgesInWorkspace};
}
