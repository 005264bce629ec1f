//===- Internal.h - What the parts of the compiler share --------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_COMPILER_INTERNAL_H
#define QUANT_OPT_LIB_COMPILER_INTERNAL_H

#include "Dialect/InputCauses.h"
#include "Import/Importers.h"
#include "QExec/QExec.h"
#include "mlir/IR/BuiltinOps.h"
#include "quant-opt/Compiler/Compiler.h"
#include "quant-opt/Dialect/ShapeRules.h"

#include "llvm/Support/MemoryBuffer.h"

#include <mutex>

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace quantopt {

/// What the options of a compilation say of one input.
struct GivenInput {
  const Binding *binding = nullptr;
  const std::vector<int64_t> *shape = nullptr;
  /// The open axes of that shape whose range has no name, and those ranges.
  llvm::SmallVector<std::pair<size_t, size_t>, 1> unnamedRanges;
  /// The shape has another batch than the 1 that a `.tflite` file stores.
  bool changesBatch = false;
  /// There is a value, or a shape that the file does not have.
  bool tellsMore = false;
};

/// What becomes of an input whose shape is still open.
enum class OpenShape : uint8_t { Stays, TakesDefault, TakesDefaultOrFails };

using WarnFn = llvm::function_ref<void(const llvm::Twine &)>;

/// The name of the node that `op` comes from, or else of its line.
mlir::StringAttr getSourceName(mlir::Operation *op);

/// Of each kind of value that a sound quantization never gives.
void warnOfSuspects(mlir::ModuleOp module, WarnFn warn);

constexpr size_t largeBytes = size_t{16} << 20;

/// A model's file, and how to read it.
struct Source {
  bool isTFLite() const { return file && mlir::qgraph::isTFLite(*file); }
  bool isONNX() const;
  bool isMLIR() const;
  /// Leaves a mapped file on disk until it is read again.
  void dropPages() const;
  /// Whether a second copy of its weights is worth avoiding.
  bool isLarge() const { return file && file->getBufferSize() > largeBytes; }
  mlir::OwningOpRef<mlir::ModuleOp> import(mlir::MLIRContext *context,
                                           mlir::qgraph::FixInputsFn fix) const;

  /// Dropped once it is read, if it is MLIR.
  std::unique_ptr<llvm::MemoryBuffer> file;
  LoadOptions options;
};

inline mlir::func::FuncOp getEntry(mlir::ModuleOp module) {
  return mlir::cast<mlir::func::FuncOp>(module.front());
}

inline mlir::qexec::ProgramOp getProgram(mlir::ModuleOp module) {
  return mlir::cast<mlir::qexec::ProgramOp>(module.front());
}

struct Model::Impl {
  bool isSchedule() const {
    return module && mlir::isa<mlir::qexec::ProgramOp>(module.get().front());
  }
  std::optional<Error> read(std::unique_ptr<llvm::MemoryBuffer> file,
                            const std::string &name,
                            const LoadOptions &options);
  /// Frees the resources that neither `module` nor `other` has. The context
  /// would keep them.
  void releaseResources(mlir::ModuleOp other = {});
  /// A copy of the module with its inputs as `given`; null after an error.
  mlir::OwningOpRef<mlir::ModuleOp>
  instantiate(std::span<const GivenInput> given, const CompileOptions &options,
              OpenShape open, WarnFn warn);

  std::string fileName;
  Source source;
  /// The context has one diagnostic engine, so compilations take turns.
  std::mutex mutex;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  /// Holds the entry function or program, and then the variables. Null if the
  /// import is left to each compilation: as it needs the shape or the value of
  /// an input, or as the first has taken a large model's weights.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<TensorInfo> inputs, outputs;
};

// Diagnostics.cpp

Error makeError(const llvm::Twine &message);

/// `text` on one line, with control characters written as escapes.
std::string escapeControls(llvm::StringRef text);

/// "model.tflite: node 'conv1': ..." or "model.mlir:3:8: ...".
std::string formatMessage(mlir::Location loc, llvm::StringRef fileName,
                          llvm::StringRef message);

/// Gathers a context's errors for as long as it lives.
class ErrorCollector {
public:
  ErrorCollector(mlir::MLIRContext *context, llvm::StringRef fileName);
  Error take() { return std::move(error); }
  /// The inputs that the last error blames.
  const mlir::qgraph::InputCauses &getCauses() const { return causes; }

private:
  Error error;
  mlir::qgraph::InputCauses causes;
  mlir::ScopedDiagnosticHandler handler;
};

// Signature.cpp

mlir::LogicalResult describeSignature(mlir::FunctionOpInterface entry,
                                      std::vector<TensorInfo> &inputs,
                                      std::vector<TensorInfo> &outputs);

mlir::FailureOr<TensorInfo> describeVariable(mlir::qgraph::VariableOp variable);

/// A name for each dimension, which may be empty; or none at all.
llvm::SmallVector<llvm::StringRef>
getDimensionNames(mlir::DictionaryAttr attributes);

/// "input 0  'image'  1x8x8x1xi8  scale 0.5  zero point -3", for each tensor.
std::vector<std::string> formatSignature(std::span<const TensorInfo> inputs,
                                         std::span<const TensorInfo> outputs,
                                         bool namesSizes = false);

// Inputs.cpp

/// An entry for each of the model's inputs.
mlir::FailureOr<std::vector<GivenInput>>
matchInputs(Model::Impl &model, const CompileOptions &options);

/// Gives the inputs their shapes, and turns the bound ones into constants.
mlir::LogicalResult applyGivenInputs(mlir::func::FuncOp entry,
                                     std::span<const TensorInfo> inputs,
                                     std::span<const GivenInput> given,
                                     const CompileOptions &options,
                                     OpenShape open, WarnFn warn);

// Ranges.cpp

/// Finds the range for each open size of `options.shapes`. `inputs` and
/// `places` have an entry for each of those shapes.
mlir::LogicalResult matchRanges(std::span<const TensorInfo *const> inputs,
                                std::span<GivenInput *const> places,
                                const CompileOptions &options,
                                mlir::qgraph::EmitErrorFn emitError);

/// Gives `entry` its `qgraph.dims`, and the axes that have them their names.
mlir::LogicalResult applyRanges(mlir::func::FuncOp entry,
                                std::span<const TensorInfo> inputs,
                                std::span<const GivenInput> given,
                                const CompileOptions &options,
                                mlir::qgraph::EmitErrorFn emitError);

/// Sets the ranges of `model`, and the shapes and sizes' names of its edges.
void describeRanges(mlir::qexec::ProgramOp program, CompiledModel &model);

// Bindings.cpp

/// Says where to cut a graph that decodes images or strings.
mlir::LogicalResult verifyNoInputPipeline(mlir::func::FuncOp entry);

// Pipelines.cpp

/// From an optimised graph, or a schedule with gaps, to a whole schedule.
/// `options.target` must not be empty.
void buildSchedulePipeline(mlir::OpPassManager &pm,
                           const CompileOptions &options);
/// From there to functions over buffers.
void buildEmitPipeline(mlir::OpPassManager &pm);

// Schedules.cpp

/// Checks what the options of a compilation ask of a schedule that was read.
mlir::LogicalResult verifyOptions(mlir::qexec::ProgramOp program,
                                  std::span<const TensorInfo> inputs,
                                  std::span<const GivenInput> given,
                                  const CompileOptions &options, WarnFn warn);

bool isTargetOf(const llvm::TargetMachine &machine,
                mlir::qexec::TargetAttr target);

/// Sets the layers, the buffers and the workspace's size of `model`.
void describeSchedule(mlir::qexec::ProgramOp program, CompiledModel &model);

// State.cpp

/// Gives a module with variables a hash of its weights, unless it has one.
void hashWeights(mlir::ModuleOp module);
mlir::LogicalResult describeState(mlir::ModuleOp module, CompiledModel &model);

// CodeGen.cpp

/// Translates the LLVM dialect and cleans up the result; null on an error.
std::unique_ptr<llvm::Module> translateToLLVM(mlir::ModuleOp module,
                                              llvm::LLVMContext &context,
                                              llvm::TargetMachine &machine);

/// The bytes of stack that each function takes for itself.
using FrameSizes = llvm::DenseMap<const llvm::Function *, size_t>;

llvm::Error emitMachineCode(llvm::Module &module, llvm::TargetMachine &machine,
                            bool asAssembly, llvm::SmallVectorImpl<char> &code,
                            FrameSizes &frames,
                            llvm::function_ref<void(double)> onProgress);

// LargeWeights.cpp

/// Tables that go straight into the object, as LLVM would copy them twice.
class LargeTables {
public:
  /// Leaves zeros in their place, if there is much to gain.
  void takeFrom(mlir::ModuleOp module);
  size_t getBytes() const { return bytes; }
  void writeInto(llvm::MutableArrayRef<char> object) const;

private:
  llvm::StringMap<llvm::ArrayRef<char>> tables;
  size_t bytes = 0;
};

// Footprint.cpp

/// Sets the sizes of code, constants and stack.
void measureObject(CompiledModel &model, const llvm::Module &module,
                   const FrameSizes &frames);

// Firmware.cpp

/// Gives the weights a section of their own, which `name` is part of.
void nameWeightSection(llvm::Module &module, llvm::StringRef name);
/// A linker that meets this note in one object warns of all that lack it.
llvm::Expected<std::string> removeStackNote(llvm::StringRef object);

// WideArithmetic.cpp

/// Spells out the 64-bit products and shifts for which Thumb-1 would call a
/// library.
void expandWideArithmetic(llvm::Module &module);

// TargetFixes.cpp

/// Steers `function` around what LLVM, or the CPU's vector unit, gets wrong.
void applyTargetFixes(llvm::Function &function,
                      const llvm::TargetMachine &machine);

// CpuFeatures.cpp

/// The optional instruction sets that the code may use.
std::vector<std::string>
getRequiredFeatures(const llvm::TargetMachine &machine);
/// Whether `./dev emulate` runs code for this family of CPUs.
bool isTested(const llvm::TargetMachine &machine);
/// Whether a program can ask which of them its CPU has.
bool canCheckCpu(const llvm::TargetMachine &machine);
/// Keeps those instruction sets out of `function`, where they can be checked.
void compileForAnyCpu(llvm::Function &function,
                      const llvm::TargetMachine &machine);
/// Gives `function` a body that returns whether the CPU has them.
void emitCpuCheck(llvm::Function &function, const llvm::TargetMachine &machine);

// Describe.cpp

/// Adds `NAME_describe` and `NAME_cpu_supported`.
void addSelfDescription(llvm::Module &module, const CompiledModel &model,
                        const llvm::TargetMachine &machine);

// Variants.cpp

/// A model's code for one CPU.
struct Variant {
  CompiledModel model;
  std::unique_ptr<llvm::Module> code;
  std::unique_ptr<llvm::TargetMachine> machine;
};

/// One that runs the best of `variants` that the CPU has.
Variant joinVariants(std::vector<Variant> variants);

// Executable.cpp

/// The features that `model` needs and this CPU lacks.
std::vector<std::string> findMissingFeatures(const CompiledModel &model);

// KeepTensors.cpp

/// Appends each source node's results to the outputs, under the node's name.
void keepTensors(mlir::func::FuncOp entry, bool willFuse);

// FoldReport.cpp

/// Whether the fold that applies is `integer`.
bool fusesCasts(mlir::ModuleOp module, const CompileOptions &options);
/// What to tell the user if convolutions or matmuls of the optimised `module`
/// are in float; else empty.
std::string describeFloatLayers(mlir::ModuleOp module,
                                const CompileOptions &options);

// ForeignFiles.cpp

/// What a file that is mistaken for a model is, and what to do; else empty.
llvm::StringRef describeForeignFile(llvm::StringRef bytes);

// Header.cpp

std::string writeHeader(const CompiledModel &model);

} // namespace quantopt

#endif // QUANT_OPT_LIB_COMPILER_INTERNAL_H
