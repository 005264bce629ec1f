//===- QExec.h - The qexec dialect and its ops ------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_QEXEC_QEXEC_H
#define QUANT_OPT_LIB_QEXEC_QEXEC_H

#include "Dialect/Sizes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "quant-opt/Conversion/CInterface.h"
#include "quant-opt/Dialect/QGraph.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::qexec {
/// A part of a buffer.
struct Slice {
  Value buffer;
  int64_t offset, bytes;
};
} // namespace mlir::qexec

#include "QExec/QExecDialect.h.inc"
#include "QExec/QExecEnums.h.inc"
#include "QExec/QExecInterfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "QExec/QExecAttributes.h.inc"

#define GET_TYPEDEF_CLASSES
#include "QExec/QExecTypes.h.inc"

#define GET_OP_CLASSES
#include "QExec/QExecOps.h.inc"

namespace mlir::qexec {

/// What the verifier asks of the kernels, which the dialect does not know.
struct KernelChecks : DialectInterface::Base<KernelChecks> {
  explicit KernelChecks(Dialect *dialect) : Base(dialect) {}

  virtual LogicalResult verifyTarget(ProgramOp program) const = 0;
  virtual LogicalResult verifyPlan(DispatchOp dispatch) const = 0;
};

inline BufferOp getBuffer(Value buffer) {
  return cast<BufferOp>(buffer.getDefiningOp());
}

/// What the offset of a slice is a multiple of, so that any element is aligned.
constexpr int64_t sliceAlignment = 8;

inline int64_t alignBuffer(int64_t bytes) {
  return llvm::divideCeilSigned(bytes, qgraph::bufferAlignment) *
         qgraph::bufferAlignment;
}

/// The steps from `first` to `last`, both included.
struct Lifetime {
  int64_t first, last;
};

/// A dispatch or a test. Steps are numbered in the order of the text.
struct Step {
  Operation *op;
  /// The step that runs next, or their number at the end of the run. A test
  /// goes on to `otherwise` if it does not hold.
  int64_t next, otherwise;
  /// The loops around it, outermost first.
  SmallVector<Lifetime, 1> loops;
};
SmallVector<Step, 0> getSteps(ProgramOp program);

/// Where the buffers and tables of `op` must come before: the op of the
/// program's own block that is `op` or holds it, or the test of such a branch.
Operation *getOutermost(Operation *op);

/// The lifetime of each buffer that is used, in the order of their first uses.
/// The caller holds the inputs from the start, and the outputs to the end.
/// It holds the state all the time.
llvm::MapVector<BufferOp, Lifetime> findLifetimes(ProgramOp program);

/// Goes through the dispatches, and tells of each buffer that is placed in the
/// workspace before its first step and after its last.
LogicalResult sweepWorkspace(ProgramOp program,
                             function_ref<LogicalResult(BufferOp)> begin,
                             function_ref<LogicalResult(DispatchOp)> step,
                             function_ref<void(BufferOp)> end);

/// Checks that `graph` has only core ops, branches and loops, with static
/// shapes.
LogicalResult verifyCompilable(func::FuncOp graph);
LogicalResult verifyCompilableOp(Operation *op);
/// Whether the kernels of `op` take bounded tensors.
bool takesBounded(Operation *op);
/// Checks that a tensor, if bounded, is so by the ranges of `owner`.
LogicalResult verifyBounds(Type tensor, Operation *owner);
/// `role` names the tensor in the error.
LogicalResult verifyCompilableType(Type tensor, Location loc,
                                   const Twine &role);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_QEXEC_QEXEC_H
