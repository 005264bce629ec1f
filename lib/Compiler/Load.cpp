//===- Load.cpp - Read a model in any format ------------------------------===//

#include "Internal.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "quant-opt/Import/GraphDef.h"
#include "quant-opt/Import/ONNX.h"
#include "quant-opt/Import/TFLite.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace quantopt;

constexpr StringLiteral standardInputName = "<stdin>";

static StringRef dropByteOrderMark(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text;
}

static OwningOpRef<ModuleOp> parseMLIR(StringRef bytes, StringRef fileName,
                                       MLIRContext *context) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(bytes, fileName), llvm::SMLoc());
  return parseSourceFile<ModuleOp>(sources, context);
}

static OwningOpRef<ModuleOp> import(StringRef bytes, StringRef fileName,
                                    const LoadOptions &options,
                                    MLIRContext *context) {
  qgraph::Cut cut{options.from, options.to};
  auto refuse = [&](const Twine &message) {
    emitError(UnknownLoc::get(context), message);
    return OwningOpRef<ModuleOp>();
  };
  constexpr StringLiteral expected =
      "expected a .tflite, .onnx, .pb, .pbtxt or .mlir model";
  if (bytes.empty())
    return refuse("the file is empty; " + expected);
  // A copy, as the caller's bytes need not be aligned for a flatbuffer.
  auto file = llvm::MemoryBuffer::getMemBufferCopy(bytes, fileName);
  if (qgraph::isTFLite(*file))
    return qgraph::importTFLite(
        *file, cut, static_cast<qgraph::TFLiteRuntime>(options.match), context);
  if (StringRef kind = describeForeignFile(bytes); !kind.empty())
    return refuse(expected + "; this is " + kind);
  if (options.match != Match::TFLite219)
    return refuse("--match applies only as a .tflite model is imported");

  std::string extension = llvm::sys::path::extension(fileName).lower();
  // An ONNX model opens with the tag of its version, which no text does.
  if (extension == ".onnx" ||
      (fileName == standardInputName && bytes.front() == '\x08'))
    return qgraph::importONNX(bytes, {cut, options.dataFolder, options.given},
                              context);
  if (isBytecode(*file) || extension == ".mlir" ||
      fileName == standardInputName) {
    if (!cut.from.empty() || !cut.to.empty())
      return refuse("--from and --to cut a model as it is imported, not MLIR");
    return parseMLIR(dropByteOrderMark(bytes), fileName, context);
  }
  if (extension == ".pb")
    return qgraph::importGraphDef(bytes, /*isText=*/false, cut, context);
  if (extension == ".pbtxt")
    return qgraph::importGraphDef(dropByteOrderMark(bytes), /*isText=*/true,
                                  cut, context);
  if (extension == ".tflite")
    return refuse("expected a .tflite model, with 'TFL3' at byte 4; this is "
                  "another kind of file");

  return refuse(expected + "; this is another kind of file");
}

/// Erases everything in `module` but its entry function.
static LogicalResult isolateEntry(ModuleOp module, StringRef name) {
  auto functions = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(),
      [](func::FuncOp function) { return !function.isExternal(); });
  StringRef wanted = name.empty() ? "main" : name;
  if (name.empty() && functions.size() == 1)
    wanted = functions[0].getName();
  auto *entry = llvm::find_if(
      functions, [&](func::FuncOp each) { return each.getName() == wanted; });
  if (entry == functions.end()) {
    InFlightDiagnostic error = emitError(module.getLoc());
    error << "expected a function @" << wanted;
    for (auto [i, function] : llvm::enumerate(functions))
      error << (i == 0 ? "; --entry can name @" : ", @") << function.getName();
    return error;
  }
  if (auto uses = SymbolTable::getSymbolUses(*entry); uses && !uses->empty())
    return emitError(uses->begin()->getUser()->getLoc(),
                     "calls are unsupported: a model is one function");
  for (Operation &op : llvm::make_early_inc_range(module.getOps()))
    if (&op != *entry && isa<SymbolOpInterface>(op))
      op.erase();
  if (!llvm::hasSingleElement(module.getOps()))
    return emitError(module.getLoc(), "expected only functions in the module");
  return success();
}

Result<Model> Model::parse(std::string_view bytes, const std::string &fileName,
                           const LoadOptions &options) {
  Model model;
  model.impl = std::make_shared<Impl>();
  Impl &impl = *model.impl;
  impl.fileName = fileName;
  DialectRegistry registry;
  qgraph::registerDialects(registry);
  impl.context.appendDialectRegistry(registry);
  impl.context.printOpOnDiagnostic(false);

  ErrorCollector errors(&impl.context, impl.fileName);
  impl.module = import(bytes, fileName, options, &impl.context);
  if (!impl.module || failed(isolateEntry(*impl.module, options.entry)) ||
      failed(
          describeSignature(getEntry(*impl.module), impl.inputs, impl.outputs)))
    return errors.take();
  return model;
}

Result<Model> Model::load(const std::string &path, const LoadOptions &options) {
  if (llvm::sys::fs::exists(path + "/saved_model.pb"))
    return load(path + "/saved_model.pb", options);
  if (llvm::sys::fs::is_directory(path))
    return makeError(path + ": expected a model's file; this is a folder");
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return makeError(path +
                     ": cannot read the model: " + file.getError().message());
  if (path == "-")
    return parse((*file)->getBuffer(), standardInputName.str(), options);
  LoadOptions beside = options;
  if (beside.dataFolder.empty())
    beside.dataFolder = llvm::sys::path::has_parent_path(path)
                            ? llvm::sys::path::parent_path(path)
                            : ".";
  return parse((*file)->getBuffer(), path, beside);
}

const std::vector<TensorInfo> &Model::getInputs() const { return impl->inputs; }

const std::vector<TensorInfo> &Model::getOutputs() const {
  return impl->outputs;
}

std::vector<std::string> quantopt::listOperators(Format format) {
  std::vector<std::string> names = qgraph::listTFLiteOperators();
  if (format != Format::TFLite)
    names = format == Format::ONNX ? qgraph::listONNXOperators()
                                   : qgraph::listGraphDefOperators();
  llvm::sort(names);
  return names;
}
