//===- quant-compile.cpp - Compile a model to native code -----------------===//

#include "Support/CommandLine.h"
#include "Support/Files.h"
#include "Support/Output.h"
#include "Support/Report.h"
#include "Support/Summary.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace quantopt;

/// Whether `output` is to be linked. FILE.wasm implies its target.
static bool readExtension(StringRef output, std::string &target) {
  std::string extension = sys::path::extension(output).lower();
  if (extension == ".o" || extension == ".obj")
    return false;
  if (extension != ".so" && extension != ".wasm")
    fail("expected -o FILE.o or -o FILE.so, or else --emit; FILE.obj and "
         "FILE.wasm are for Windows and the web");
  if (extension == ".wasm" && target.empty())
    target = "wasm32";
  if (target.starts_with("wasm") != (extension == ".wasm"))
    fail("a WebAssembly module is FILE.wasm, and any other library FILE.so");
  return true;
}

int main(int argc, char **argv) {
  hideLibraryFlags();
  ModelFlags modelFlags;
  InputFlags inputFlags;
  CalibrationFlags calibration;
  CompileFlags compileFlags;
  cl::opt<std::string> output(
      "o", cl::desc("FILE.o, .obj, .so or .wasm, with FILE.h beside it"),
      cl::value_desc("file"), cl::init("-"), cl::cat(getCategory()));
  cl::opt<std::string> name(
      "name", cl::desc("The prefix of the C functions (default: FILE's stem)"),
      cl::value_desc("name"), cl::cat(getCategory()));
  cl::opt<std::string> target(
      "target", cl::desc("The triple to compile for (default: this machine)"),
      cl::value_desc("triple"), cl::cat(getCategory()));
  cl::opt<Stage> emit(
      "emit", cl::desc("Stop early, and write text"),
      cl::values(clEnumValN(Stage::Info, "info", "The inputs and outputs"),
                 clEnumValN(Stage::Graph, "graph", "The optimised graph"),
                 clEnumValN(Stage::Schedule, "schedule",
                            "Every decision, to edit and compile again"),
                 clEnumValN(Stage::Lowered, "loops", "The lowered MLIR"),
                 clEnumValN(Stage::LLVM, "llvm", "LLVM IR"),
                 clEnumValN(Stage::Assembly, "asm", "Assembly")),
      cl::cat(getCategory()));
  cl::opt<bool> cacheInState("cache-in-state",
                             cl::desc("Keep a decoder's keys and values in the "
                                      "state, where they grow in place"),
                             cl::cat(getCategory()));
  ReportFlag reportFlag;
  cl::opt<bool> isQuiet("quiet", cl::desc("Print no summary"),
                        cl::cat(getCategory()));
  parseCommandLine(argc, argv, "Compiles a quantized model to native code\n");

  CompileOptions options = compileFlags.get();
  options.target = target;
  options.cacheInState = cacheInState;
  if (name.getNumOccurrences() != 0)
    options.name = name;
  else if (output != "-")
    options.name = makeIdentifier(sys::path::stem(output));

  bool stopsEarly = emit.getNumOccurrences() != 0;
  Model model = modelFlags.load(inputFlags.getAll());
  if (stopsEarly && reportFlag.isSet())
    fail("--report describes a whole compilation, which --emit cuts short");
  bool isLinked = !stopsEarly && readExtension(output, options.target);

  Report report;
  model = calibration.apply(model, report.errors);
  inputFlags.apply(model, options);
  if (stopsEarly) {
    writeFiles(OutputFile{output, orFail(model.print(emit, options))},
               modelFlags.path);
    return 0;
  }
  if (reportFlag.isSet())
    report.listen(options);
  CompiledModel compiled = compileWithProgress(model, options);
  SmallString<128> headerPath(output);
  sys::path::replace_extension(headerPath, ".h");
  std::vector<OutputFile> files;
  files.push_back({output, isLinked ? orFail(compiled.linkSharedLibrary())
                                    : std::move(compiled.object)});
  files.push_back({std::string(headerPath), compiled.header});
  if (reportFlag.isSet())
    files.push_back(
        {reportFlag.path, report.format(compiled, modelFlags.path)});
  if (!isQuiet)
    files.push_back({"-", summarize(compiled)});
  writeFiles(files, modelFlags.path);
  return 0;
}
