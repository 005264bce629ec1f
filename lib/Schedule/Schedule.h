//===- Schedule.h - Every decision on how a graph runs ----------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_SCHEDULE_SCHEDULE_H
#define QUANT_OPT_LIB_SCHEDULE_SCHEDULE_H

#include "Kernels/Kernel.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::qexec {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Schedule/Passes.h.inc"

// What those passes do, for the ones that others build on.

LogicalResult formDispatches(ModuleOp module);
/// Makes a dispatch of one op whose leading sizes arrive at run time repeat
/// that for each item, if its kernels need that or are better so.
void repeatByItem(DispatchOp dispatch);
/// One dispatch in place of `members`, each of which holds one op.
DispatchOp joinDispatches(ArrayRef<DispatchOp> members);
void removeCopies(ProgramOp program);
LogicalResult selectTarget(ProgramOp program,
                           const SelectTargetPassOptions &options);
LogicalResult placeTensors(ProgramOp program, int64_t spareBytes);
LogicalResult selectKernels(ProgramOp program, int64_t cyclesPerPart);
LogicalResult placeScratch(ProgramOp program, GetKernelFn getKernel);
LogicalResult packWeights(ProgramOp program, GetKernelFn getKernel);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_SCHEDULE_SCHEDULE_H
