//===- Kernel.h - What computes a dispatch ----------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_KERNEL_H
#define QUANT_OPT_LIB_KERNELS_KERNEL_H

#include "QExec/QExec.h"
#include "Targets/Target.h"

#include <functional>

namespace mlir::qexec {

/// A function of its own for a part of a kernel.
struct Subroutine {
  StringRef name;
  ValueRange operands;
  /// So many of the first operands are buffers that overlap no other.
  size_t numUnaliased;
  function_ref<void(KernelBuilder &, ValueRange arguments)> emitBody;
};

/// The arguments of a kernel's function, each a `memref<Nxi8>`. The output and
/// the scratch overlap nothing, and may hold anything on entry. But a dispatch
/// that works in place has the very same buffer as an input and as its output.
struct KernelBuffers {
  /// Unless `holds`, makes the run end with `code`, if nothing failed earlier.
  /// Later steps still run, so none may trust values to stay in bounds.
  void require(ImplicitLocOpBuilder &b, Value holds,
               qgraph::RunStatus code) const;

  ValueRange inputs;
  ValueRange tables;
  /// Null if the op has no result.
  Value output;
  /// This part's share; null if the kernel needs none.
  Value scratch;
  /// The run's status byte; null unless the kernel may fail.
  Value status;
  /// Emits a subroutine, and a call to it.
  function_ref<void(KernelBuilder &, const Subroutine &)> call;
};

/// Where the rows of an image lie in a buffer.
struct RowLayout {
  Address locate(KernelBuilder &b, Value buffer, const Index &row) const;

  /// Zero if one row stands for all.
  int64_t rowBytes = 0;
  /// Unless this is zero, the buffer is a ring, and `row` is in the slot
  /// `(row + shift) % ringRows`.
  int64_t ringRows = 0, shift = 0;
  /// Whether its bytes have their top bits flipped, as its readers'
  /// microkernels want them.
  bool isFlipped = false;
};

/// Some rows of one image of a result, at least one. The buffers' inputs start
/// at that image, and their output at the first of these rows.
struct Band {
  Address locate(KernelBuilder &b, size_t input, const Index &row) const {
    return layouts[input].locate(b, buffers.inputs[input], row);
  }
  /// `body` takes each row, and where it goes.
  void forEachRow(KernelBuilder &b,
                  function_ref<void(Index, const Address &)> body) const;

  KernelBuffers buffers;
  /// For each input.
  ArrayRef<RowLayout> layouts;
  Index first, count;
  int64_t outputRowBytes;
  bool flipsOutput = false;
  /// So many leading axes count the images and their rows.
  size_t rowAxes = 2;
};

/// How a kernel computes a band, as a stage of a chain does.
struct BandKernel {
  std::function<void(KernelBuilder &, const Band &)> emit;
  /// How many of them the kernel packs.
  size_t numTables = 0;
  int64_t mostRows = std::numeric_limits<int64_t>::max();
  /// Whether it would flip the top bits of its first input as it stages that,
  /// and whether it can flip those of its result for nothing.
  bool wantsFlipped = false, canFlip = false;
};

/// What reports show of a stage.
struct StageSummary {
  Operation *op;
  std::string kernel;
  /// Of its result; zero if that is the dispatch's.
  int64_t ringRows, ringBytes;
};

using Tables = SmallVector<qgraph::Bytes, 1>;

/// Unlike a braced list, this does not copy `table`.
inline Tables oneTable(qgraph::Bytes table) {
  Tables tables;
  tables.push_back(std::move(table));
  return tables;
}

/// What follows from an op, a plan and a target: the kernel's needs, its tables
/// and its code. It holds no decision, and is cheap to derive, so the verifier
/// and each pass derive it anew.
struct Kernel {
  /// Names the function: "conv2d_loops", "winograd_avx2".
  std::string name;
  /// The tensors that the code reads as they are.
  SmallVector<Value> inputs;
  /// For each part.
  int64_t scratchBytes = 0;
  bool mayFail = false;
  /// Whether the code computes only `KernelBuilder::getShare` of the work.
  bool isDivisible = false;
  /// Works out the tables, if there are any. As they are arguments, dispatches
  /// of one shape share their code. Fails if the values do not suit the plan.
  std::function<FailureOr<Tables>()> pack;
  std::function<void(KernelBuilder &, const KernelBuffers &)> emit;
  /// With the same inputs, tables and scratch. Not every kernel has one.
  std::optional<BandKernel> band;
  /// Those of a chain.
  SmallVector<StageSummary, 0> stages;

  /// From one part's scratch to the next's.
  int64_t getScratchStride() const {
    return alignBuffer(std::min(scratchBytes, qgraph::maxWorkspaceBytes + 1));
  }
};

/// The portable one if `program` names none.
const Target &getTarget(ProgramOp program);

/// Fails if `dispatch` has no plan, or one that does not suit its op or target.
FailureOr<Kernel> getKernel(DispatchOp dispatch);
using GetKernelFn = function_ref<FailureOr<Kernel>(DispatchOp)>;

/// Its kernel's name, or "test". The schedule must be complete.
std::string getStepName(const Step &step, GetKernelFn getKernel);

/// Plain linalg loops for any op that is neither a constant nor a view.
Kernel getLoopsKernel(Operation *op);

/// The contents of a dispatch's `tables`: the constants among the kernel's
/// inputs, and then what it packs.
FailureOr<Tables> packTables(const Kernel &kernel);

/// Lets the verifier check plans and targets.
void registerKernelChecks(DialectRegistry &registry);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_KERNEL_H
