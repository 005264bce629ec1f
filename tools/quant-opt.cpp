//===- quant-opt.cpp - Run passes on MLIR ---------------------------------===//

#include "Support/CommandLine.h"
#include "Support/Files.h"
#include "Support/Output.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace quantopt;

// Not MlirOptMain's own main, which drops the old output file when a run fails.
int main(int argc, char **argv) {
  hideLibraryFlags();
  mlir::DialectRegistry registry;
  mlir::qgraph::registerDialects(registry);
  mlir::qgraph::registerPasses();
  mlir::registerCLIOptions("quant-opt", registry);
  cl::opt<std::string> inputPath(cl::Positional, cl::desc("<input file>"),
                                 cl::init("-"));
  cl::opt<std::string> outputPath("o", cl::desc("The output file"),
                                  cl::value_desc("file"), cl::init("-"),
                                  cl::cat(getCategory()));
  ExplainFlag explain;
  parseCommandLine(argc, argv, "Runs passes on qgraph MLIR\n");

  auto input = MemoryBuffer::getFileOrSTDIN(inputPath);
  if (!input)
    fail(inputPath + ": cannot read: " + input.getError().message());
  StringRef text = (*input)->getBuffer();
  if (text.consume_front("\xEF\xBB\xBF"))
    input =
        MemoryBuffer::getMemBufferCopy(text, (*input)->getBufferIdentifier());

  const auto given = mlir::MlirOptMainConfig::createFromCLOptions();
  mlir::MlirOptMainConfig config = given;
  config.setPassPipelineSetupFn([&](mlir::PassManager &pm) {
    if (explain.isSet)
      mlir::qgraph::explainFolds(*pm.getContext(), inputPath,
                                 ExplainFlag::print);
    return given.setupPassPipeline(pm);
  });

  OutputFile output{outputPath};
  raw_string_ostream os(output.contents);
  if (mlir::failed(mlir::MlirOptMain(os, std::move(*input), registry, config)))
    return 1;
  writeFiles(output); // As with mlir-opt, it may be the input.
  return 0;
}
