//===- Checks.cpp - What the verifier asks of the kernels -----------------===//

#include "Kernel.h"

#include "quant-opt/Kernels/Machine.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
struct Checks : KernelChecks {
  using KernelChecks::KernelChecks;

  LogicalResult verifyTarget(ProgramOp program) const override;
  LogicalResult verifyPlan(DispatchOp dispatch) const override;
};
} // namespace

LogicalResult Checks::verifyTarget(ProgramOp program) const {
  TargetAttr named = program.getTargetAttr();
  auto machine = createTargetMachine(llvm::Triple::normalize(named.getTriple()),
                                     named.getCpu(), named.getFeatures());
  if (!machine)
    return program.emitError(toString(machine.takeError()));
  const llvm::MCSubtargetInfo &cpu = *(*machine)->getMCSubtargetInfo();
  if (const Target *target = findTarget(named.getKernels());
      target && target->runsOn(cpu))
    return success();
  InFlightDiagnostic error = program.emitError();
  error << "the CPU '" << named.getCpu() << "' has no kernels named '"
        << named.getKernels() << "'";
  llvm::ListSeparator separator(" or ", "; expected ");
  for (const Target *target : getTargets())
    if (target->runsOn(cpu))
      error << StringRef(separator) << "'" << target->name << "'";
  return error;
}

// What a dispatch lacks is not decided yet, and so no error.
LogicalResult Checks::verifyPlan(DispatchOp dispatch) const {
  FailureOr<Kernel> kernel = getKernel(dispatch);
  if (failed(kernel))
    return failure();
  if (dispatch.getParts() > 1 && !kernel->isDivisible)
    return dispatch.emitOpError()
           << "has " << dispatch.getParts() << " parts, but " << kernel->name
           << " cannot be divided";
  if (!dispatch.getScratch())
    return success();
  BufferOp scratch = getBuffer(dispatch.getScratch());
  int64_t needed = kernel->getScratchStride() * dispatch.getParts();
  if (scratch.getBytes() < needed)
    return dispatch.emitOpError()
           << "needs " << needed << " bytes of scratch, but %"
           << scratch.getLabel() << " has " << scratch.getBytes()
           << "; without `scratch(%" << scratch.getLabel()
           << ")` it is placed anew";
  return success();
}

void qexec::registerKernelChecks(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, QExecDialect *dialect) {
    dialect->addInterfaces<Checks>();
  });
}
