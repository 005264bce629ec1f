//===- Internal.h - What the parts of the compiler share --------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_COMPILER_INTERNAL_H
#define QUANT_OPT_LIB_COMPILER_INTERNAL_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "quant-opt/Compiler/Compiler.h"
#include "quant-opt/Dialect/ShapeRules.h"

#include <mutex>

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace quantopt {

struct Model::Impl {
  std::string fileName;
  /// The context has one diagnostic engine, so compilations take turns.
  std::mutex mutex;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  /// Holds the entry function alone.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<TensorInfo> inputs, outputs;
};

inline mlir::func::FuncOp getEntry(mlir::ModuleOp module) {
  return *module.getOps<mlir::func::FuncOp>().begin();
}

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

private:
  Error error;
  mlir::ScopedDiagnosticHandler handler;
};

// Signature.cpp

mlir::LogicalResult describeSignature(mlir::func::FuncOp entry,
                                      std::vector<TensorInfo> &inputs,
                                      std::vector<TensorInfo> &outputs);

/// "input 0  'image'  1x8x8x1xi8  scale 0.5  zero point -3", for each tensor.
std::vector<std::string> formatSignature(std::span<const TensorInfo> inputs,
                                         std::span<const TensorInfo> outputs);

/// What becomes of an input whose shape is still open.
enum class OpenShape : uint8_t { Stays, TakesDefault, TakesDefaultOrFails };

/// Gives the inputs the shapes and the dimensions asked for.
mlir::LogicalResult setInputShapes(mlir::func::FuncOp entry,
                                   std::span<const TensorInfo> inputs,
                                   const CompileOptions &options,
                                   OpenShape open);

/// As `Model::findInputs`.
mlir::FailureOr<std::vector<size_t>>
matchNames(std::span<const TensorInfo> inputs,
           std::span<const std::string> names,
           mlir::qgraph::EmitErrorFn emitError);

mlir::LogicalResult setShape(mlir::BlockArgument argument,
                             const TensorInfo &input,
                             llvm::ArrayRef<int64_t> shape,
                             mlir::qgraph::EmitErrorFn emitError);

// Bindings.cpp

/// Turns the bound inputs into constants, and removes them from `inputs`.
mlir::LogicalResult bindInputs(mlir::func::FuncOp entry,
                               std::vector<TensorInfo> &inputs,
                               std::span<const Binding> bindings);

/// Says where to cut a graph that decodes images or strings.
mlir::LogicalResult verifyNoInputPipeline(mlir::func::FuncOp entry);

// CodeGen.cpp

/// Translates the LLVM dialect and cleans up the result; null on an error.
std::unique_ptr<llvm::Module> translateToLLVM(mlir::ModuleOp module,
                                              llvm::LLVMContext &context,
                                              llvm::TargetMachine &machine);

std::string
emitMachineCode(llvm::Module &module, llvm::TargetMachine &machine,
                bool asAssembly,
                llvm::function_ref<void(double)> onProgress = nullptr);
/// Sets the sizes of code and constants from the object.
void measureObject(CompiledModel &model);

// CpuFeatures.cpp

/// The optional instruction sets of x86 and AArch64 that the code may use.
std::vector<std::string>
getRequiredFeatures(const llvm::TargetMachine &machine);
/// Gives `function` a body that returns whether the CPU has them.
void emitCpuCheck(llvm::Function &function, const llvm::TargetMachine &machine);

// Describe.cpp

/// Adds `NAME_describe` and `NAME_cpu_supported`.
void addSelfDescription(llvm::Module &module, const CompiledModel &model,
                        const llvm::TargetMachine &machine);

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
