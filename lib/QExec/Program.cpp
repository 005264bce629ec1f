//===- Program.cpp - What a whole schedule must keep to -------------------===//

#include "Dialect/ControlFlow.h"
#include "QExec.h"
#include "llvm/ADT/AddressRanges.h"
#include "llvm/ADT/SetOperations.h"

#include <map>

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

SmallVector<DispatchOp> ProgramOp::getDispatches() {
  SmallVector<DispatchOp> dispatches;
  walk<WalkOrder::PreOrder>([&](DispatchOp dispatch) {
    dispatches.push_back(dispatch);
    return WalkResult::skip();
  });
  return dispatches;
}

BufferOp ProgramOp::getStatus() {
  for (DispatchOp dispatch : getDispatches())
    if (Value status = dispatch.getStatus())
      return getBuffer(status);
  return {};
}

/// Checks that `region` holds only steps, and control flow that tests steer.
static LogicalResult verifySteps(Region &region, int depth) {
  for (Operation &op : region.getOps()) {
    if (isa<BufferOp, DispatchOp, TableOp, TestOp>(op) ||
        (depth == 0 && isa<ConstantOp>(op)))
      continue;
    if (!isa<scf::ConditionOp, scf::IfOp, scf::WhileOp, scf::YieldOp>(op))
      return op.emitOpError("must be inside a dispatch");
    bool isTested = isa<scf::ConditionOp, scf::IfOp>(op);
    if (op.getNumResults() != 0 || op.getNumOperands() != (isTested ? 1 : 0))
      return op.emitOpError(
          "may hand on no values in a program, as buffers do that");
    if (isTested && (!isa_and_present<TestOp>(op.getPrevNode()) ||
                     op.getOperand(0).getDefiningOp() != op.getPrevNode()))
      return op.emitOpError(
          "must come right after the qexec.test of its condition");
    for (Region &inner : op.getRegions())
      if (failed(verifyNesting(depth + 1, op.getLoc())) ||
          failed(verifySteps(inner, depth + 1)))
        return failure();
  }
  return success();
}

LogicalResult ProgramOp::verify() {
  if (getVersion() != currentVersion)
    return emitOpError() << "has version " << getVersion()
                         << "; this release reads version " << currentVersion;
  if (Attribute dims = (*this)->getAttr(QGraphDialect::dimsAttrName);
      dims && failed(verifyDims(*this, dims)))
    return failure();
  for (Type type :
       llvm::concat<const Type>(getArgumentTypes(), getResultTypes()))
    if (failed(verifyCompilableType(type, getLoc(), "an input or output")) ||
        failed(verifyBounds(type, *this)))
      return failure();
  if (std::max(getWorkspace(), getBudget()) > maxWorkspaceBytes)
    return emitError("the workspace is past the limit of ")
           << maxWorkspaceBytes << " bytes";
  if (failed(verifySteps(getRegion(), 0)))
    return failure();
  auto *checks = (*this)->getDialect()->getRegisteredInterface<KernelChecks>();
  return checks && getTarget() ? checks->verifyTarget(*this) : success();
}

/// Checks that no edge or variable has two buffers, and that every output is
/// written.
static LogicalResult verifyEdges(ProgramOp program,
                                 const SetVector<Value> &written) {
  DenseMap<std::pair<Arena, Attribute>, BufferOp> edges;
  for (BufferOp buffer : program.getBody()->getOps<BufferOp>()) {
    if (buffer.getHeld() && (!buffer.getEdge() || !buffer.getHolder()))
      return buffer.emitOpError("is held, and so must be an input or an output "
                                "whose one use is a copy");
    if (buffer.isInWorkspace())
      continue;
    Attribute place = buffer.getEdge() ? Attribute(buffer.getEdgeAttr())
                                       : buffer.getVariableAttr();
    auto [other, isNew] = edges.try_emplace({buffer.getArena(), place}, buffer);
    if (!isNew)
      return buffer.emitError()
             << "buffers %" << other->second.getLabel() << " and %"
             << buffer.getLabel() << " are both "
             << stringifyArena(buffer.getArena()) << " "
             << (buffer.getEdge() ? std::to_string(*buffer.getEdge())
                                  : "@" + buffer.getVariable()->str());
  }
  Builder b(program);
  for (auto [edge, type] : llvm::enumerate(program.getResultTypes()))
    if (BufferOp output =
            edges.lookup({Arena::Output, b.getI64IntegerAttr(edge)});
        getTensorBytes(type) != 0 && !(output && written.contains(output)))
      return program.emitOpError("never writes output ")
             << edge << (output && !output->use_empty() ? " on some path" : "");
  return success();
}

namespace {
/// Checks that each buffer has one role, and is written on every path before it
/// is read.
struct DataFlow {
  LogicalResult verify(Region &region);
  /// For a region that may not run: gives what it writes, and forgets that.
  FailureOr<DenseSet<Value>> verifyApart(Region &region);
  LogicalResult verifyStep(Operation *op);

  BufferOp status;
  SetVector<Value> written;
  DenseMap<std::pair<Value, Block *>, llvm::AddressRanges> writtenSlices;
};
} // namespace

LogicalResult DataFlow::verifyStep(Operation *op) {
  auto dispatch = dyn_cast<DispatchOp>(op);
  for (Value input : dispatch ? dispatch.getIns() : op->getOperands())
    if (Arena arena = getBuffer(input).getArena(); arena != Arena::Input &&
                                                   arena != Arena::State &&
                                                   !written.contains(input))
      return op->emitOpError("reads %")
             << getBuffer(input).getLabel() << " before it is written";
  if (!dispatch)
    return success();
  for (size_t result : llvm::seq(dispatch.getOuts().size())) {
    auto [output, offset, bytes] =
        dispatch.getSlice(dispatch.getIns().size() + result);
    if (getBuffer(output) == status)
      return dispatch.emitOpError("writes a tensor to the status");
    llvm::AddressRanges &covered = writtenSlices[{output, op->getBlock()}];
    covered.insert(llvm::AddressRange(offset, offset + bytes));
    if (!dispatch.getSlices() ||
        covered.contains(llvm::AddressRange(0, getBuffer(output).getBytes())))
      written.insert(output);
  }
  if (dispatch.getStatus() && getBuffer(dispatch.getStatus()) != status)
    return dispatch.emitOpError("must share the status %") << status.getLabel();
  return success();
}

FailureOr<DenseSet<Value>> DataFlow::verifyApart(Region &region) {
  size_t before = written.size();
  if (failed(verify(region)))
    return failure();
  DenseSet<Value> added;
  while (written.size() > before)
    added.insert(written.pop_back_val());
  return added;
}

LogicalResult DataFlow::verify(Region &region) {
  for (Operation &op : region.getOps()) {
    if (isa<DispatchOp, TestOp>(op) && failed(verifyStep(&op)))
      return failure();
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      if (failed(verify(loop.getBefore())) ||
          failed(verifyApart(loop.getAfter())))
        return failure();
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      auto first = verifyApart(branch.getThenRegion());
      auto second =
          succeeded(first) ? verifyApart(branch.getElseRegion()) : first;
      if (failed(second))
        return failure();
      written.insert_range(llvm::set_intersection(*first, *second));
    }
  }
  return success();
}

static std::string describePlace(BufferOp buffer) {
  return ("%" + buffer.getLabel() + " (" + Twine(buffer.getBytes()) +
          " bytes at " + Twine(*buffer.getOffset()) + ")")
      .str();
}

static LogicalResult verifyNoOverlap(ProgramOp program) {
  // The live buffers are apart, so only the last that starts before a new one
  // ends can reach into it.
  std::map<int64_t, BufferOp> live;
  auto begin = [&](BufferOp buffer) -> LogicalResult {
    int64_t offset = *buffer.getOffset();
    auto above = live.lower_bound(offset + buffer.getBytes());
    if (above != live.begin()) {
      auto [start, other] = *std::prev(above);
      if (start + other.getBytes() > offset)
        return buffer.emitError()
               << "buffers " << describePlace(other) << " and "
               << describePlace(buffer) << " overlap while both are live";
    }
    live.emplace_hint(above, offset, buffer);
    return success();
  };
  return sweepWorkspace(
      program, begin, [](DispatchOp) { return success(); },
      [&](BufferOp buffer) { live.erase(*buffer.getOffset()); });
}

/// Checks that all who use a buffer agree on how much of it a run fills.
static LogicalResult verifyFilledBytes(ProgramOp program) {
  auto countBytes = [](Type tensor) {
    return multiplyAll(getSizes(tensor)) *
           getElementBytes(getElementTypeOrSelf(tensor));
  };
  Ranges ranges(program);
  if (ranges.getDims().empty())
    return success();
  DenseMap<Value, Polynomial> filled;
  for (BufferOp buffer : program.getBody()->getOps<BufferOp>())
    if (std::optional<int64_t> edge = buffer.getEdge())
      filled[buffer] = countBytes(buffer.getArena() == Arena::Input
                                      ? program.getArgumentTypes()[*edge]
                                      : program.getResultTypes()[*edge]);
  for (DispatchOp dispatch : program.getDispatches()) {
    SmallVector<Value> tensors(dispatch.getBody()->getArguments());
    llvm::append_range(tensors, dispatch.getYielded());
    for (auto [tensor, value] :
         llvm::zip_first(tensors, dispatch.getOperands())) {
      BufferOp buffer = getBuffer(value);
      Polynomial bytes = countBytes(tensor.getType());
      if (dispatch.getSlices() && !isBounded(tensor.getType()))
        bytes = buffer.getBytes();
      else if (buffer.getBytes() != getTensorBytes(tensor.getType()))
        bytes = bytes * dispatch.countItems();
      if (const Polynomial &other =
              filled.try_emplace(buffer, bytes).first->second;
          other != bytes)
        return dispatch.emitOpError()
               << "takes " << ranges.format(bytes) << " bytes of %"
               << buffer.getLabel() << ", where others take "
               << ranges.format(other);
    }
  }
  return success();
}

LogicalResult ProgramOp::verifyRegions() {
  DataFlow flow;
  flow.status = getStatus();
  return success(succeeded(flow.verify(getRegion())) &&
                 succeeded(verifyEdges(*this, flow.written)) &&
                 succeeded(verifyFilledBytes(*this)) &&
                 succeeded(verifyNoOverlap(*this)));
}
