//===- Compile.cpp - From a model to any stage ----------------------------===//

#include "Internal.h"

#include "Targets/Target.h"
#include "mlir/IR/Remarks.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "quant-opt/Kernels/Machine.h"
#include "quant-opt/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace quantopt;

namespace {
/// One trip of a copy of the model through the phases, which run in order.
class Compilation {
public:
  Compilation(Model::Impl &model, CompileOptions options)
      : model(model), options(std::move(options)), lock(model.mutex),
        errors(&model.context, model.fileName) {}
  ~Compilation();

  LogicalResult applyShapes();
  LogicalResult optimize(OpenShape open = OpenShape::TakesDefaultOrFails);
  LogicalResult schedule();
  LogicalResult lower();
  LogicalResult translate(bool isForObject);
  /// All of the above, for each CPU that the options name.
  LogicalResult generate(bool isForObject);

  FailureOr<std::string> print(Stage stage);
  FailureOr<CompiledModel> compile();
  Error takeError() { return errors.take(); }

private:
  LogicalResult runPasses(function_ref<void(OpPassManager &)> build);
  LogicalResult fixInputs(OpenShape open);
  FailureOr<std::string> emitCode(bool asAssembly);
  std::string printModule(bool withLocations);
  LogicalResult createMachine(CompileOptions &resolved);
  bool isFirmware() const {
    const llvm::Triple &triple = machine->getTargetTriple();
    return triple.isOSUnknown() && triple.isOSBinFormatELF();
  }
  void report(std::string_view phase, double share = 0) {
    if (options.progress)
      options.progress(phase, share);
  }

  Model::Impl &model;
  CompileOptions options;
  std::scoped_lock<std::mutex> lock;
  ErrorCollector errors;
  OwningOpRef<ModuleOp> module;
  LargeTables largeTables;
  CompiledModel result;
  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> llvmModule;
  FrameSizes frames;
};
} // namespace

LogicalResult
Compilation::runPasses(function_ref<void(OpPassManager &)> build) {
  PassManager pm(&model.context);
  build(pm);
  if (options.instrument)
    options.instrument(pm);
  LogicalResult ran = pm.run(*module);
  model.releaseResources(*module);
  return ran;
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
  FailureOr<std::vector<GivenInput>> given = matchInputs(model, options);
  if (failed(given))
    return failure();
  auto warn = [&](const Twine &text) {
    if (options.warn)
      options.warn(escapeControls(model.fileName + ": " + text.str()));
  };
  module = model.instantiate(*given, options, open, warn);
  if (module && options.warn && !model.isSchedule())
    warnOfSuspects(*module, warn);
  if (model.source.isLarge() && model.source.isONNX())
    model.module = nullptr;
  model.releaseResources(*module);
  return success(static_cast<bool>(module));
}

LogicalResult Compilation::applyShapes() {
  if (failed(fixInputs(OpenShape::Stays)))
    return failure();
  if (options.shapes.empty() && options.dimensions.empty() &&
      options.bindings.empty() && options.ranges.empty())
    return success();
  return runPasses(
      [](OpPassManager &pm) { pm.addPass(qgraph::createInferShapesPass()); });
}

LogicalResult Compilation::optimize(OpenShape open) {
  if (model.isSchedule()) {
    result.inputs = model.inputs;
    result.outputs = model.outputs;
    return fixInputs(open);
  }
  // A cut comes first, as it changes which inputs there are.
  if ((model.module &&
       failed(verifyNoInputPipeline(getEntry(*model.module)))) ||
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
  hashWeights(*module); // It may have gained variables.
  if (std::string text = describeFloatLayers(*module, options);
      options.note && !text.empty())
    options.note(escapeControls(model.fileName + ": " + text));
  return describeSignature(getEntry(*module), result.inputs, result.outputs);
}

/// The options name the CPU, unless they leave that to a schedule that has one.
LogicalResult Compilation::createMachine(CompileOptions &resolved) {
  qexec::TargetAttr fixed =
      model.isSchedule() ? getProgram(*module).getTargetAttr() : nullptr;
  resolved.target = qexec::completeTriple(options.target, options.cpu);
  if (fixed && options.target.empty() && options.cpu == "native" &&
      options.features.empty()) {
    resolved.target = fixed.getTriple();
    resolved.cpu = fixed.getCpu();
    resolved.features = fixed.getFeatures();
  } else if (resolved.target.empty()) {
    resolved.target = llvm::sys::getProcessTriple();
  } else if (options.cpu == "native") {
    resolved.cpu = "generic";
  }
  resolved.target = llvm::Triple::normalize(resolved.target);
  if (llvm::Error error = qgraph::createTargetMachine(
                              resolved.target, resolved.cpu, resolved.features)
                              .moveInto(machine))
    return emitError(module->getLoc(), toString(std::move(error)));
  if (fixed && !isTargetOf(*machine, fixed))
    return emitError(UnknownLoc::get(&model.context))
           << "the schedule is for " << fixed.getTriple() << " with cpu "
           << fixed.getCpu()
           << "; leave out --target, --cpu and --features, or edit its target";
  if (options.note && !isTested(*machine))
    options.note("no test runs code for " + resolved.target + " with cpu " +
                 resolved.cpu + "; compare its results with quant-run's");
  result.target = resolved.target;
  result.cpu = machine->getTargetCPU();
  result.requiredFeatures = getRequiredFeatures(*machine);
  return success();
}

LogicalResult Compilation::schedule() {
  report("generating kernels");
  if (llvm::is_contained(options.cpu, ','))
    return emitError(UnknownLoc::get(&model.context),
                     "each CPU has a schedule of its own, so name one");
  CompileOptions resolved = options;
  if (failed(createMachine(resolved)))
    return failure();
  if (failed(runPasses(
          [&](OpPassManager &pm) { buildSchedulePipeline(pm, resolved); })))
    return failure();
  describeRanges(getProgram(*module), result);
  describeSchedule(getProgram(*module), result);
  return describeState(*module, result);
}

Compilation::~Compilation() { model.releaseResources(); }

LogicalResult Compilation::lower() {
  StringAttr name = getProgram(*module).getSymNameAttr();
  if (failed(runPasses(buildEmitPipeline)))
    return failure();
  // The function's own name is not exported, and must not clash with libc's.
  auto entry = module->lookupSymbol<func::FuncOp>(name);
  entry.setSymName(options.name + ".graph");
  entry.setPublic();
  return success();
}

static bool isIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

LogicalResult Compilation::translate(bool isForObject) {
  if (!isIdentifier(options.name))
    return emitError(UnknownLoc::get(&model.context))
           << "the name '" << options.name << "' is not a C identifier";
  report("lowering to LLVM");
  if (failed(runPasses([&](OpPassManager &pm) {
        qgraph::buildFinishPipeline(pm, options,
                                    machine->getPointerSizeInBits(0));
      })))
    return failure();
  for (const TensorInfo &edge :
       llvm::concat<const TensorInfo>(result.inputs, result.outputs))
    if (!llvm::isUIntN(machine->getPointerSizeInBits(0) - 1,
                       edge.getByteSize()))
      return emitError(UnknownLoc::get(&model.context))
             << "'" << edge.name
             << "' is past the limit of 2 GiB for a 32-bit target";
  if (isForObject && machine->getTargetTriple().isOSBinFormatELF())
    largeTables.takeFrom(*module);
  llvmModule = translateToLLVM(*module, llvmContext, *machine);
  if (!llvmModule)
    return failure();
  if (isFirmware())
    nameWeightSection(*llvmModule, options.name);
  result.name = options.name;
  addSelfDescription(*llvmModule, result, *machine);
  return success();
}

LogicalResult Compilation::generate(bool isForObject) {
  constexpr size_t mostCpus = 16;
  auto refuse = [&] { return emitError(UnknownLoc::get(&model.context)); };
  auto cpus = llvm::to_vector_of<std::string>(llvm::split(options.cpu, ','));
  if (cpus.size() > mostCpus || (cpus.size() > 1 && options.edgesInWorkspace))
    return refuse()
           << "more than " << mostCpus
           << " CPUs, or several with --edges-in-workspace, are unsupported";
  std::vector<Variant> variants;
  for (const std::string &cpu : cpus) {
    options.cpu = cpu;
    if (failed(optimize()) || failed(schedule()) || failed(lower()) ||
        failed(translate(isForObject && cpus.size() == 1)))
      return failure();
    if (cpus.size() == 1)
      return success();
    if (!canCheckCpu(*machine))
      return refuse() << "several CPUs are unsupported for " << result.target
                      << ", where a program cannot ask what its CPU has";
    variants.push_back(
        {std::exchange(result, {}), std::move(llvmModule), std::move(machine)});
    // They would say the same again.
    options.warn = options.note = options.explainFold = nullptr;
  }
  Variant joined = joinVariants(std::move(variants));
  result = std::move(joined.model);
  llvmModule = std::move(joined.code);
  machine = std::move(joined.machine);
  return success();
}

FailureOr<std::string> Compilation::emitCode(bool asAssembly) {
  auto fail = [&](llvm::Error error) {
    return emitError(UnknownLoc::get(&model.context),
                     toString(std::move(error)));
  };
  module = nullptr;
  SmallString<0> code;
  code.reserve(2 * largeTables.getBytes()); // Growing would copy it.
  if (llvm::Error error = emitMachineCode(
          *llvmModule, *machine, asAssembly, code, frames,
          [&](double share) { report("generating machine code", share); }))
    return fail(std::move(error));
  largeTables.writeInto(code);
  model.releaseResources();
  if (asAssembly || !isFirmware())
    return std::string(code);
  llvm::Expected<std::string> stripped = removeStackNote(code);
  if (!stripped)
    return fail(stripped.takeError());
  return std::move(*stripped);
}

FailureOr<std::string> Compilation::print(Stage stage) {
  if (stage == Stage::Imported) {
    if (failed(applyShapes()))
      return failure();
    return printModule(/*withLocations=*/true);
  }
  if (stage == Stage::LLVM || stage == Stage::Assembly) {
    if (failed(generate(/*isForObject=*/false)))
      return failure();
    if (stage == Stage::Assembly)
      return emitCode(/*asAssembly=*/true);
    std::string text;
    llvm::raw_string_ostream(text) << *llvmModule;
    return text;
  }
  // Only code needs static shapes.
  if (failed(stage == Stage::Info || stage == Stage::Graph
                 ? optimize(OpenShape::TakesDefault)
                 : optimize()))
    return failure();
  if (stage == Stage::Info)
    return llvm::join(formatSignature(result.inputs, result.outputs), "\n") +
           "\n";
  if (stage == Stage::Graph && model.isSchedule())
    return emitError(UnknownLoc::get(&model.context),
                     "this is a schedule, which comes after the graph");
  if (stage != Stage::Graph && failed(schedule()))
    return failure();
  if (stage == Stage::Graph || stage == Stage::Schedule)
    return printModule(/*withLocations=*/true);
  if (failed(lower()))
    return failure();
  return printModule(/*withLocations=*/false);
}

FailureOr<CompiledModel> Compilation::compile() {
  if (failed(generate(/*isForObject=*/true)))
    return failure();
  FailureOr<std::string> object = emitCode(/*asAssembly=*/false);
  if (failed(object))
    return failure();
  result.object = std::move(*object);
  measureObject(result, *llvmModule, frames);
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
