//===- CommandLine.cpp - Flags that tools share ---------------------------===//

#include "Support/CommandLine.h"

#include "Support/Output.h"
#include "Support/Values.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "llvm/ADT/StringExtras.h"

#include "llvm/Support/WithColor.h"
#include <csignal>

using namespace llvm;
using namespace quantopt;

cl::OptionCategory &quantopt::getCategory() {
  static cl::OptionCategory category("Options");
  return category;
}

void quantopt::hideLibraryFlags() { cl::HideUnrelatedOptions(getCategory()); }

void quantopt::parseCommandLine(int argc, char **argv, StringRef overview) {
  // A reader that goes away is then a write error like any other.
  std::signal(SIGPIPE, SIG_IGN);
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

std::vector<std::string> InputFlags::getAll() const {
  std::vector<std::string> flags(bindings.begin(), bindings.end());
  append_range(flags, shapes);
  return flags;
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
  for (StringRef flag : shapes) {
    size_t equals = flag.rfind('=');
    bool isNamed = equals != StringRef::npos;
    options.shapes.push_back(
        {isNamed ? flag.take_front(equals).str() : "",
         orFail(parseShape(flag.substr(isNamed ? equals + 1 : 0)),
                "--shape=" + flag)});
  }
  for (StringRef flag : dimensions) {
    auto [name, text] = flag.rsplit('=');
    int64_t size = 0;
    if (!to_integer(text, size, 10))
      fail("--dim=" + flag + ": expected a name and a size, as in batch=1");
    options.dimensions.push_back({name.str(), size});
  }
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
          [](const std::string &line) { WithColor::note() << line << "\n"; }};
}
