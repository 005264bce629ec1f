//===- Compile.cpp - From a model to any stage ----------------------------===//

#include "Internal.h"

#include "mlir/IR/Remarks.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "quant-opt/Conversion/Layers.h"
#include "quant-opt/Kernels/Machine.h"
#include "quant-opt/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"
#include <fmt/format.h>

using namespace mlir;
using namespace quantopt;

namespace {
/// One trip of a copy of the model through the phases, which run in order.
class Compilation {
public:
  Compilation(Model::Impl &model, const CompileOptions &options)
      : model(model), options(options), lock(model.mutex),
        errors(&model.context, model.fileName), module(model.module->clone()) {}

  LogicalResult applyShapes();
  LogicalResult optimize(OpenShape open = OpenShape::TakesDefaultOrFails);
  LogicalResult lower();
  LogicalResult translate();

  FailureOr<std::string> print(Stage stage);
  FailureOr<CompiledModel> compile();
  Error takeError() { return errors.take(); }

private:
  LogicalResult runPasses(function_ref<void(OpPassManager &)> build);
  LogicalResult fixInputs(OpenShape open);
  std::string printModule(bool withLocations);
  void readLayers(Operation *entry);
  void report(std::string_view phase, double share = 0) {
    if (options.progress)
      options.progress(phase, share);
  }

  Model::Impl &model;
  const CompileOptions &options;
  std::scoped_lock<std::mutex> lock;
  ErrorCollector errors;
  OwningOpRef<ModuleOp> module;
  CompiledModel result;
  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> llvmModule;
};
} // namespace

LogicalResult
Compilation::runPasses(function_ref<void(OpPassManager &)> build) {
  PassManager pm(&model.context);
  build(pm);
  if (options.instrument)
    options.instrument(pm);
  return pm.run(*module);
}

std::string Compilation::printModule(bool withLocations) {
  std::string text;
  llvm::raw_string_ostream os(text);
  OpPrintingFlags flags;
  if (withLocations)
    flags.enableDebugInfo();
  module->print(os, flags);
  return text;
}

LogicalResult Compilation::fixInputs(OpenShape open) {
  std::vector<TensorInfo> inputs = model.inputs;
  if (failed(bindInputs(getEntry(*module), inputs, options.bindings)))
    return failure();
  return setInputShapes(getEntry(*module), inputs, options, open);
}

LogicalResult Compilation::applyShapes() {
  if (options.shapes.empty() && options.dimensions.empty() &&
      options.bindings.empty())
    return success();
  if (failed(fixInputs(OpenShape::Stays)))
    return failure();
  return runPasses(
      [](OpPassManager &pm) { pm.addPass(qgraph::createInferShapesPass()); });
}

LogicalResult Compilation::optimize(OpenShape open) {
  if (failed(verifyNoInputPipeline(getEntry(*module))) ||
      failed(fixInputs(open)))
    return failure();
  report("folding");
  if (options.keepTensors)
    keepTensors(getEntry(*module), fusesCasts(*module, options));
  if (options.explainFold)
    qgraph::explainFolds(model.context, model.fileName, options.explainFold);
  LogicalResult optimized = runPasses([&](OpPassManager &pm) {
    qgraph::buildOptimizeGraphPipeline(pm, options);
  });
  model.context.setRemarkEngine(nullptr);
  if (failed(optimized))
    return failure();
  if (std::string text = describeFloatLayers(*module, options);
      options.note && !text.empty())
    options.note(escapeControls(model.fileName + ": " + text));
  return describeSignature(getEntry(*module), result.inputs, result.outputs);
}

static std::string describeElement(Type element) {
  if (isa<NoneType>(element))
    return "";
  std::string text = llvm::formatv("{0}", qgraph::getStorageType(element));
  if (qgraph::getQuantizedAxis(element))
    return text + ", per axis";
  if (!isa<quant::QuantizedType>(element))
    return text;
  qgraph::Quantization type = qgraph::getQuantization(element);
  return fmt::format("{}, scale {:.4g}, zero point {}", text, type.scale,
                     type.zeroPoint);
}

void Compilation::readLayers(Operation *entry) {
  result.workspaceSize =
      entry->getAttrOfType<IntegerAttr>(qgraph::workspaceSizeAttrName).getInt();
  for (auto step : entry->getAttrOfType<ArrayAttr>(qgraph::stepsAttrName)
                       .getAsRange<DictionaryAttr>()) {
    auto getText = [&](StringRef key) {
      return step.getAs<StringAttr>(key).str();
    };
    result.layers.push_back(
        {getText("node"), getText("kernel"), getText("shapes"),
         step.getAs<IntegerAttr>("multiply_adds").getInt(),
         describeElement(step.getAs<TypeAttr>("result").getValue())});
  }
  for (ArrayRef<int64_t> rest =
           entry->getAttrOfType<DenseI64ArrayAttr>(qgraph::buffersAttrName);
       !rest.empty(); rest = rest.drop_front(5))
    result.buffers.push_back(
        {rest[0], rest[1], rest[2], rest[3], rest[4] != 0});
}

LogicalResult Compilation::lower() {
  report("generating kernels");
  CompileOptions resolved = options;
  if (options.target.empty())
    resolved.target = llvm::sys::getProcessTriple();
  else if (options.cpu == "native")
    resolved.cpu = "generic";
  result.target = llvm::Triple::normalize(resolved.target);
  result.cpu = resolved.cpu;
  if (llvm::Error error = qgraph::createTargetMachine(result.target, result.cpu,
                                                      options.features)
                              .moveInto(machine))
    return emitError(module->getLoc(), toString(std::move(error)));
  // The function's own name is not exported, and must not clash with libc's.
  std::string entryName = options.name + ".graph";
  getEntry(*module).setSymName(entryName);
  getEntry(*module).setPublic();
  if (failed(runPasses([&](OpPassManager &pm) {
        qgraph::buildLowerGraphPipeline(pm, resolved, result.target);
      })))
    return failure();
  result.cpu = machine->getTargetCPU();
  result.requiredFeatures = getRequiredFeatures(*machine);
  readLayers(module->lookupSymbol(entryName));
  return success();
}

static bool isIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

LogicalResult Compilation::translate() {
  if (!isIdentifier(options.name))
    return emitError(UnknownLoc::get(&model.context))
           << "the name '" << options.name << "' is not a C identifier";
  report("lowering to LLVM");
  if (failed(runPasses([&](OpPassManager &pm) {
        qgraph::buildFinishPipeline(pm, options,
                                    machine->getPointerSizeInBits(0));
      })))
    return failure();
  llvmModule = translateToLLVM(*module, llvmContext, *machine);
  if (!llvmModule)
    return failure();
  result.name = options.name;
  addSelfDescription(*llvmModule, result, *machine);
  return success();
}

FailureOr<std::string> Compilation::print(Stage stage) {
  if (stage == Stage::Imported) {
    if (failed(applyShapes()))
      return failure();
    return printModule(/*withLocations=*/true);
  }
  // Only code needs static shapes.
  if (failed(stage <= Stage::Graph ? optimize(OpenShape::TakesDefault)
                                   : optimize()))
    return failure();
  if (stage == Stage::Info)
    return llvm::join(formatSignature(result.inputs, result.outputs), "\n") +
           "\n";
  if (stage == Stage::Graph)
    return printModule(/*withLocations=*/true);
  if (failed(lower()))
    return failure();
  if (stage == Stage::Lowered)
    return printModule(/*withLocations=*/false);
  if (failed(translate()))
    return failure();
  if (stage == Stage::Assembly)
    return emitMachineCode(*llvmModule, *machine, /*asAssembly=*/true);
  std::string text;
  llvm::raw_string_ostream(text) << *llvmModule;
  return text;
}

FailureOr<CompiledModel> Compilation::compile() {
  if (failed(optimize()) || failed(lower()) || failed(translate()))
    return failure();

  result.object = emitMachineCode(
      *llvmModule, *machine, /*asAssembly=*/false,
      [&](double share) { report("generating machine code", share); });
  measureObject(result);
  result.header = writeHeader(result);
  return std::move(result);
}

Result<std::string> Model::print(Stage stage,
                                 const CompileOptions &options) const {
  Compilation compilation(*impl, options);
  FailureOr<std::string> text = compilation.print(stage);
  if (failed(text))
    return compilation.takeError();
  return std::move(*text);
}

Result<CompiledModel> Model::compile(const CompileOptions &options) const {
  Compilation compilation(*impl, options);
  FailureOr<CompiledModel> compiled = compilation.compile();
  if (failed(compiled))
    return compilation.takeError();
  return std::move(*compiled);
}
