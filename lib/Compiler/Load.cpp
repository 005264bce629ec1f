//===- Load.cpp - Read a model in any format ------------------------------===//

#include "Internal.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "quant-opt/Compiler/Pipelines.h"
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

/// The folder that the model leads to, if it is a link in `folder`.
static std::string findRealFolder(StringRef folder, StringRef fileName) {
  SmallString<128> real;
  if (llvm::sys::fs::real_path(
          folder + "/" + llvm::sys::path::filename(fileName), real))
    return "";
  return llvm::sys::path::parent_path(real).str();
}

static bool hasExtension(const llvm::MemoryBuffer &file, StringRef extension) {
  return llvm::sys::path::extension(file.getBufferIdentifier())
      .equals_insensitive(extension);
}

/// As "<stdin>" is, so that only the contents tell the format.
static bool isUnnamed(const llvm::MemoryBuffer &file) {
  StringRef name = file.getBufferIdentifier();
  return name.starts_with("<") && name.ends_with(">");
}

// It opens with the tag of a node, and has that of an op, which no text has.
static bool isBinaryGraphDef(const llvm::MemoryBuffer &file) {
  return hasExtension(file, ".pb") ||
         (isUnnamed(file) && file.getBuffer().starts_with("\n") &&
          file.getBuffer().contains('\x12'));
}

// An ONNX model opens with the tag of its version, which no text does.
bool Source::isONNX() const {
  return (hasExtension(*file, ".onnx") && !isBytecode(*file)) ||
         (isUnnamed(*file) && file->getBuffer().starts_with("\x08"));
}

bool Source::isMLIR() const {
  return !isTFLite() && !isONNX() &&
         (isBytecode(*file) || hasExtension(*file, ".mlir") ||
          (isUnnamed(*file) && !isBinaryGraphDef(*file)));
}

OwningOpRef<ModuleOp> Source::import(MLIRContext *context,
                                     qgraph::FixInputsFn fix) const {
  StringRef bytes = file->getBuffer();
  StringRef fileName = file->getBufferIdentifier();
  qgraph::Cut cut{options.from, options.to};
  auto refuse = [&](const Twine &message) {
    emitError(UnknownLoc::get(context), message);
    return OwningOpRef<ModuleOp>();
  };
  constexpr StringLiteral expected =
      "expected a .tflite, .onnx, .pb, .pbtxt or .mlir model";
  if (bytes.empty())
    return refuse("the file is empty; " + expected);
  if (isTFLite())
    return qgraph::importTFLite(
        *file, cut, static_cast<qgraph::TFLiteRuntime>(options.match),
        options.entry, context, fix);
  if (StringRef kind = describeForeignFile(bytes); !kind.empty())
    return refuse(expected + "; this is " + kind);
  if (options.match != Match::TFLite219)
    return refuse("--match applies only as a .tflite model is imported");

  // By then the message has copied all that it needs.
  auto dropAndFix = [&](func::FuncOp main, ArrayRef<std::string> outputs) {
    dropPages();
    return fix(main, outputs);
  };
  if (isONNX())
    return qgraph::importONNX(bytes, {cut, options.dataFolder, options.given},
                              findRealFolder(options.dataFolder, fileName),
                              context, dropAndFix);
  if (isMLIR()) {
    if (!cut.from.empty() || !cut.to.empty())
      return refuse("--from and --to cut a model as it is imported, not MLIR");
    return parseMLIR(dropByteOrderMark(bytes), fileName, context);
  }
  if (isBinaryGraphDef(*file))
    return qgraph::importGraphDef(bytes, /*isText=*/false, cut, context, fix);
  if (hasExtension(*file, ".pbtxt"))
    return qgraph::importGraphDef(dropByteOrderMark(bytes), /*isText=*/true,
                                  cut, context, fix);
  if (hasExtension(*file, ".tflite"))
    return refuse("expected a .tflite model, with 'TFL3' at byte 4; this is "
                  "another kind of file");

  return refuse(expected + "; this is another kind of file");
}

/// Leaves in `module` its entry function or program, and then its variables.
static LogicalResult isolateEntry(ModuleOp module, StringRef name) {
  auto functions = llvm::filter_to_vector(
      module.getOps<FunctionOpInterface>(), [](FunctionOpInterface function) {
        return isa<func::FuncOp, qexec::ProgramOp>(*function) &&
               !function.isExternal();
      });
  StringRef wanted = name.empty() ? "main" : name;
  if (name.empty() && functions.size() == 1)
    wanted = functions[0].getName();
  auto *entry = llvm::find_if(functions, [&](FunctionOpInterface each) {
    return each.getName() == wanted;
  });
  if (entry == functions.end()) {
    InFlightDiagnostic error = emitError(module.getLoc());
    error << "expected a function @" << wanted;
    for (auto [i, function] : llvm::enumerate(functions))
      error << (i == 0 ? "; --entry can name @" : ", @") << function.getName();
    return error;
  }
  if (auto uses = SymbolTable::getSymbolUses(*entry))
    for (const SymbolTable::SymbolUse &use : *uses)
      if (!isa<qgraph::AssignOp, qgraph::ReadOp, qexec::BufferOp>(
              use.getUser()))
        return emitError(use.getUser()->getLoc(),
                         "calls are unsupported: a model is one function");

  hashWeights(module);
  for (Operation &op : llvm::make_early_inc_range(module.getOps())) {
    if (!isa<SymbolOpInterface>(op))
      return emitError(module.getLoc(),
                       "expected only functions in the module");
    if (&op != *entry && !isa<qgraph::VariableOp>(op))
      op.erase();
  }
  (*entry)->moveBefore(&module.front());
  return success();
}

std::optional<Error> Model::Impl::read(std::unique_ptr<llvm::MemoryBuffer> file,
                                       const std::string &name,
                                       const LoadOptions &options) {
  fileName = name;
  DialectRegistry registry;
  qgraph::registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);

  source = {std::move(file), options};
  // A compilation may import it again, from another working folder.
  if (SmallString<128> folder(options.dataFolder);
      !folder.empty() && !llvm::sys::fs::make_absolute(folder))
    source.options.dataFolder = folder.str();

  ErrorCollector errors(&context, fileName);
  auto describeEdges = [&](func::FuncOp main, ArrayRef<std::string> names) {
    LogicalResult described = describeSignature(main, inputs, outputs);
    for (const std::string &output : names)
      outputs.push_back({.name = output, .hasRank = false});
    return described;
  };
  module = source.import(&context, describeEdges);
  if (!module && !errors.getCauses().empty())
    return std::nullopt;
  inputs.clear();
  outputs.clear();
  if (!module ||
      failed(isolateEntry(*module, source.isTFLite() ? "" : options.entry)) ||
      failed(describeSignature(cast<FunctionOpInterface>(module->front()),
                               inputs, outputs)))
    return errors.take();
  if (source.isMLIR())
    source.file.reset();
  return std::nullopt;
}

Result<Model> Model::parse(std::string_view bytes, const std::string &fileName,
                           const LoadOptions &options) {
  Model model;
  model.impl = std::make_shared<Impl>();
  // A copy, as the caller's bytes need not be aligned for a flatbuffer.
  if (auto error = model.impl->read(
          llvm::MemoryBuffer::getMemBufferCopy(bytes, fileName), fileName,
          options))
    return *error;
  return model;
}

OwningOpRef<ModuleOp>
Model::Impl::instantiate(std::span<const GivenInput> given,
                         const CompileOptions &options, OpenShape open,
                         WarnFn warn) {
  if (isSchedule())
    return succeeded(
               verifyOptions(getProgram(*module), inputs, given, options, warn))
               ? module->clone()
               : nullptr;
  auto apply = [&](func::FuncOp entry, ArrayRef<std::string> = {}) {
    return applyGivenInputs(entry, inputs, given, options, open, warn);
  };
  // An import folds the sizes that it knows, and picks some of a runtime's
  // kernels by them.
  auto tellsMore = [](const GivenInput &input) { return input.tellsMore; };
  if (!module || (source.file && llvm::any_of(given, tellsMore))) {
    if (source.isLarge() && source.isONNX())
      module = nullptr;
    releaseResources();
    return source.import(&context, apply);
  }
  OwningOpRef<ModuleOp> copy = module->clone();
  return succeeded(apply(getEntry(*copy))) ? std::move(copy) : nullptr;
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
  if ((*file)->getBufferSize() <= largeBytes)
    return parse((*file)->getBuffer(), path, beside);
  Model model;
  model.impl = std::make_shared<Impl>();
  if (auto error = model.impl->read(std::move(*file), path, beside))
    return *error;
  return model;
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
