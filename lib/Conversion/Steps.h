//===- Steps.h - Dispatches as functions and calls --------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_CONVERSION_STEPS_H
#define QUANT_OPT_LIB_CONVERSION_STEPS_H

#include "Dialect/State.h"
#include "Kernels/Kernel.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::qexec {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/Passes.h.inc"

inline MemRefType getBufferType(Builder &b, int64_t bytes) {
  return MemRefType::get({bytes}, b.getI8Type());
}

/// What a function that runs a step knows of the run.
struct StepArguments {
  /// Gives a `memref` for an input or an output. The sizes of the run follow
  /// the inputs, and the state the outputs.
  function_ref<Value(Arena, int64_t edge, int64_t bytes)> getEdge;
  Value workspace;
  /// Which step, and which share of it.
  Value step, part, parts;
};

/// Emits a function for each of a program's dispatches, and calls to them.
class StepEmitter {
public:
  /// With `sharesCode`, dispatches whose functions come out equal get one.
  StepEmitter(ProgramOp program, SymbolTable &symbols,
              const qgraph::StateLayout &state, bool sharesCode)
      : program(program), symbols(symbols), state(state),
        sharesCode(sharesCode) {}

  /// Fails if the schedule leaves something undecided.
  LogicalResult emitKernels(GetKernelFn getKernel);
  int64_t getNumSteps() const { return std::ssize(steps); }

  /// Calls the step that `arguments` name, if it is from `begin` up to `end`.
  void emitCalls(ImplicitLocOpBuilder &b, int64_t begin, int64_t end,
                 const StepArguments &arguments);

  /// Gives `entry`, which is in no module yet, the program's place and the
  /// attributes that `--add-c-interface` reads.
  void replaceProgram(func::FuncOp entry);

private:
  /// All null for a test.
  struct Call {
    DispatchOp dispatch;
    func::FuncOp function;
    /// The buffer or the table for each of the function's `memref`s.
    SmallVector<Slice> buffers;
    int64_t scratchStride;
  };

  Call emitKernel(DispatchOp dispatch, const Kernel &kernel);
  /// A function in no module yet, named for `kernel` and the step.
  func::FuncOp createFunction(Location loc, StringRef kernel);
  void emitSubroutine(KernelBuilder &caller, const Subroutine &subroutine);
  /// An earlier function that equals `function`, or else that one.
  func::FuncOp findEqual(func::FuncOp function);
  /// Puts `function` in the module, or erases it and gives its equal there.
  func::FuncOp keep(func::FuncOp function);
  Value getTable(ImplicitLocOpBuilder &b, TableOp table);
  void emitCall(ImplicitLocOpBuilder &b, Call &step,
                const StepArguments &arguments);

  ProgramOp program;
  SymbolTable &symbols;
  const qgraph::StateLayout &state;
  bool sharesCode;
  int64_t numDims = std::ssize(qgraph::Ranges(program).getDims());
  SmallVector<Call, 0> steps;
  DenseMap<llvm::hash_code, SmallVector<func::FuncOp, 1>> functionsByHash;
  DenseMap<TableOp, memref::GlobalOp> globals;
};

/// As `--lower-to-llvm`, with indices of 32 or 64 bits.
void buildLowerToLLVMPipeline(OpPassManager &pm, unsigned indexBits);

/// Once every program is replaced.
void eraseVariables(ModuleOp module);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_CONVERSION_STEPS_H
