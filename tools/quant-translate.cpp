//===- quant-translate.cpp - Import a model as MLIR -----------------------===//

#include "Support/CommandLine.h"
#include "Support/Files.h"
#include "Support/Output.h"
#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace quantopt;

int main(int argc, char **argv) {
  hideLibraryFlags();
  mlir::registerAsmPrinterCLOptions();
  ModelFlags modelFlags;
  InputFlags inputFlags;
  CalibrationFlags calibration;
  cl::opt<bool> import("import", cl::Required,
                       cl::desc("Translate a model to qgraph MLIR"),
                       cl::cat(getCategory()));
  auto printOperators = [](Format format) {
    writeFiles(OutputFile{"-", join(listOperators(format), "\n") + "\n"});
    std::exit(0);
  };
  cl::opt<Format> list(
      "list-ops", cl::desc("Print the operators that an importer takes"),
      cl::values(clEnumValN(Format::TFLite, "tflite", "TensorFlow Lite"),
                 clEnumValN(Format::ONNX, "onnx", "ONNX"),
                 clEnumValN(Format::GraphDef, "graphdef", "TensorFlow")),
      cl::cat(getCategory()));
  list.setCallback(printOperators);
  cl::opt<std::string> output("o", cl::desc("The output file"),
                              cl::value_desc("file"), cl::init("-"),
                              cl::cat(getCategory()));
  parseCommandLine(argc, argv, "Imports a model as qgraph MLIR\n");

  std::vector<LayerError> errors;
  Model model = calibration.apply(modelFlags.load(inputFlags.getAll()), errors);
  CompileOptions options;
  inputFlags.apply(model, options);
  writeFiles(OutputFile{output, orFail(model.print(Stage::Imported, options))},
             modelFlags.path);
  return 0;
}
