//===- Load.cpp - Read a model in any format ------------------------------===//

#include "Internal.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "quant-opt/Import/TFLite.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace quantopt;

constexpr StringLiteral standardInputName = "<stdin>";

static OwningOpRef<ModuleOp> parseMLIR(StringRef bytes, StringRef fileName,
                                       MLIRContext *context) {
  bytes.consume_front("\xEF\xBB\xBF"); // A byte-order mark.
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(bytes, fileName), llvm::SMLoc());
  return parseSourceFile<ModuleOp>(sources, context);
}

static OwningOpRef<ModuleOp> import(StringRef bytes, StringRef fileName,
                                    MLIRContext *context) {
  // A copy, as the caller's bytes need not be aligned for a flatbuffer.
  auto file = llvm::MemoryBuffer::getMemBufferCopy(bytes, fileName);
  std::string extension = llvm::sys::path::extension(fileName).lower();
  if (qgraph::isTFLite(*file))
    return qgraph::importTFLite(*file, context);
  bool isText = extension == ".mlir" || fileName == standardInputName;
  if (isBytecode(*file) || (isText && !bytes.empty()))
    return parseMLIR(bytes, fileName, context);

  InFlightDiagnostic error = emitError(UnknownLoc::get(context));
  if (bytes.empty())
    error << "the file is empty; expected a .tflite or .mlir model";
  else if (extension == ".tflite")
    error << "expected a .tflite model, with 'TFL3' at byte 4; this is "
             "another kind of file";
  else if (llvm::is_contained({".onnx", ".pb", ".pbtxt"}, extension))
    error << extension << " models are unsupported; expected .tflite or .mlir";
  else
    error << "expected a .tflite or .mlir model; this is another kind of file";
  return {};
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
                           const std::string &entry) {
  Model model;
  model.impl = std::make_shared<Impl>();
  Impl &impl = *model.impl;
  impl.fileName = fileName;
  DialectRegistry registry;
  qgraph::registerDialects(registry);
  impl.context.appendDialectRegistry(registry);
  impl.context.printOpOnDiagnostic(false);

  ErrorCollector errors(&impl.context, impl.fileName);
  impl.module = import(bytes, fileName, &impl.context);
  if (!impl.module || failed(isolateEntry(*impl.module, entry)) ||
      failed(
          describeSignature(getEntry(*impl.module), impl.inputs, impl.outputs)))
    return errors.take();
  return model;
}

Result<Model> Model::load(const std::string &path, const std::string &entry) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return makeError(path +
                     ": cannot read the model: " + file.getError().message());
  return parse((*file)->getBuffer(),
               path == "-" ? standardInputName.str() : path, entry);
}

const std::vector<TensorInfo> &Model::getInputs() const { return impl->inputs; }

const std::vector<TensorInfo> &Model::getOutputs() const {
  return impl->outputs;
}
