//===- Dispatch.cpp - Ops that run as one kernel --------------------------===//

#include "QExec.h"
#include "Rows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

void DispatchOp::build(OpBuilder &b, OperationState &state, ValueRange ins,
                       ValueRange outs) {
  build(b, state, ins, outs, /*scratch=*/nullptr, /*status=*/nullptr,
        /*tables=*/{}, /*parts=*/1, /*plan=*/nullptr, /*overwrites=*/nullptr,
        /*slices=*/nullptr, /*repeats=*/nullptr);
  state.regions.front()->emplaceBlock();
}

void qexec::YieldOp::build(OpBuilder &, OperationState &) {}

ProgramOp DispatchOp::getProgram() {
  return (*this)->getParentOfType<ProgramOp>();
}

SmallVector<Operation *> DispatchOp::getComputedOps() {
  return llvm::to_vector(
      llvm::make_pointer_range(getBody()->without_terminator()));
}

Operation *DispatchOp::getRoot() {
  return getBody()->getTerminator()->getPrevNode();
}

OperandRange DispatchOp::getYielded() {
  return getBody()->getTerminator()->getOperands();
}

Slice DispatchOp::getSlice(size_t operand) {
  size_t numIns = getIns().size();
  Value tensor = operand < numIns ? getBody()->getArgument(operand)
                                  : getYielded()[operand - numIns];
  return {getOperand(operand), getSlices() ? (*getSlices())[operand] : 0,
          getTensorBytes(tensor.getType())};
}

Polynomial DispatchOp::countItems() {
  return getRepeats() ? readSizes(*getRepeats())->front() : 1;
}

bool DispatchOp::canOverwrite(Value buffer) {
  auto isInStep = [root = getRoot()](OpOperand &use) {
    return use.getOwner() == root && readsInStep(use);
  };
  return getRoot() && !getSlices() &&
         llvm::all_of(getBody()->getArguments(), [&](BlockArgument tensor) {
           return getIns()[tensor.getArgNumber()] != buffer ||
                  llvm::all_of(tensor.getUses(), isInStep);
         });
}

BufferOp DispatchOp::getOverwritten() {
  if (std::optional<int64_t> position = getOverwrites())
    return getBuffer(getIns()[*position]);
  for (Value output : getOuts())
    if (llvm::is_contained(getIns(), output))
      return getBuffer(output);
  return {};
}

BufferOp DispatchOp::getOverwrittenEarly() {
  BufferOp buffer = getOverwritten();
  return buffer && !canOverwrite(buffer) ? buffer : nullptr;
}

static LogicalResult verifyOverwrites(DispatchOp dispatch) {
  std::optional<int64_t> position = dispatch.getOverwrites();
  if (!position)
    return success();
  if (*position >= std::ssize(dispatch.getIns()) ||
      dispatch.getOuts().size() != 1)
    return dispatch.emitOpError("must overwrite one of its ins by one result");
  BufferOp input = dispatch.getOverwritten();
  BufferOp result = getBuffer(dispatch.getOuts()[0]);
  if (!input.getOffset() || input.getOffset() != result.getOffset() ||
      input.getBytes() <= result.getBytes())
    return dispatch.emitOpError()
           << "needs %" << result.getLabel() << " to be smaller than %"
           << input.getLabel() << ", and at its offset";
  return success();
}

/// Whether `value` comes from an earlier op of the program. The verifier has
/// then been through that op, though it has not checked dominance yet.
static bool isDefinedBefore(Value value, Operation *step) {
  Operation *op = value.getDefiningOp();
  step = getOutermost(step);
  return op && op->getBlock() == step->getBlock() && op->isBeforeInBlock(step);
}

LogicalResult TestOp::verify() {
  if (!isDefinedBefore(getFlag(), *this) ||
      !getBuffer(getFlag()).isInWorkspace() ||
      getBuffer(getFlag()).getBytes() != 1)
    return emitOpError("needs an earlier buffer of 1 byte in the workspace");
  return success();
}

LogicalResult DispatchOp::verify() {
  if (!getProgram())
    return emitOpError("must be inside a program");
  for (Value operand : getOperands())
    if (!isDefinedBefore(operand, *this))
      return emitOpError("must follow its buffers and tables in the program");
  for (Value output : getOuts())
    if (getBuffer(output).getArena() == Arena::Input)
      return emitOpError("writes the input %") << getBuffer(output).getLabel();
  for (Value own : {Value(getScratch()), Value(getStatus())})
    if (own && !getBuffer(own).isInWorkspace())
      return emitOpError("needs its scratch and status in the workspace");
  if (getScratch() && !getScratch().hasOneUse())
    return emitOpError("shares its scratch %")
           << getBuffer(getScratch()).getLabel();
  if (getStatus() && getBuffer(getStatus()).getBytes() != 1)
    return emitOpError("needs a status of 1 byte");
  if (getParts() < 1 || getParts() > maxParts)
    return emitOpError() << "has " << getParts() << " parts; expected 1 to "
                         << maxParts;
  if (!getPlan() && (getStatus() || !getTables().empty() ||
                     (getScratch() && getBuffer(getScratch()).getOffset())))
    return emitOpError("needs a plan to have status, tables or placed scratch");
  if (getSlices() && getSlices()->size() != getIns().size() + getOuts().size())
    return emitOpError("needs a slice for each of its ins and outs");
  if (std::optional<AffineMap> map = getRepeats();
      map && (map->getNumResults() != 1 || !readSizes(*map) ||
              map->getNumSymbols() != Ranges(*this).getDims().size() ||
              !countItems().isRising() || getSlices() || getOverwrites()))
    return emitOpError("must repeat by one rising sum of products of the dims, "
                       "with neither slices nor overwrites");
  return verifyOverwrites(*this);
}

static LogicalResult verifySlices(DispatchOp dispatch) {
  if (BufferOp buffer = dispatch.getOverwritten())
    return dispatch.emitOpError("has slices, and so cannot work in place on %")
           << buffer.getLabel();
  for (size_t operand : llvm::seq(dispatch.getSlices()->size())) {
    auto [value, offset, bytes] = dispatch.getSlice(operand);
    if (BufferOp buffer = getBuffer(value);
        offset < 0 || offset > buffer.getBytes() - bytes ||
        offset % sliceAlignment != 0)
      return dispatch.emitOpError()
             << "takes " << bytes << " bytes at " << offset << " of %"
             << buffer.getLabel() << "; expected a multiple of "
             << sliceAlignment << " that leaves them within its "
             << buffer.getBytes();
  }
  return success();
}

/// Checks that `tensors` fill `buffers`, one each, unless they are slices.
static LogicalResult verifySizes(DispatchOp dispatch, StringRef list,
                                 ValueRange buffers, ValueRange tensors) {
  if (buffers.size() != tensors.size())
    return dispatch.emitOpError() << "has " << buffers.size() << " " << list
                                  << " for " << tensors.size() << " tensors";
  for (auto [value, tensor] : llvm::zip_equal(buffers, tensors)) {
    if (failed(verifyCompilableType(tensor.getType(), dispatch.getLoc(),
                                    "a dispatch's tensor")) ||
        failed(verifyBounds(tensor.getType(), dispatch)))
      return failure();
    int64_t bytes = getTensorBytes(tensor.getType());
    if (dispatch.getRepeats() && !isBounded(tensor.getType()) &&
        Ranges(dispatch).getAtMost(dispatch.countItems() * bytes) ==
            getBuffer(value).getBytes())
      continue;
    if (BufferOp buffer = getBuffer(value);
        (buffer.getBytes() != bytes && !dispatch.getSlices()) || bytes == 0)
      return dispatch.emitOpError()
             << "takes %" << buffer.getLabel() << ", of " << buffer.getBytes()
             << " bytes, as " << tensor.getType()
             << (bytes == 0 ? ", which is empty" : "");
  }
  return success();
}

static LogicalResult verifyOp(DispatchOp dispatch, Operation *op) {
  if (isa<ConstantOp>(op) || op->hasTrait<IsView>())
    return dispatch.emitOpError("must hold no constant or view");
  if (isa<AssignOp, ReadOp>(op))
    return op->emitOpError(
        "has no place in a program, where a variable is a buffer");
  for (Value operand : op->getOperands())
    if (operand.getParentBlock() != dispatch.getBody() &&
        !isDefinedBefore(operand, dispatch))
      return op->emitOpError("may read only `ins` and earlier constants");
  if (failed(verifyCompilableOp(op)))
    return failure();
  if (!isBounded(op))
    return success();
  if (!takesBounded(op))
    return op->emitOpError("is unsupported with these sizes at run time");
  // The shape operands of these have only the largest values.
  if (isa<BroadcastOp, CheckRangeOp, StridedSliceOp>(op))
    return success();
  Ranges ranges(op);
  ranges.isClosed = true;
  FailureOr<Sizes> sizes =
      inferSizes(op, ranges, [](Value tensor) { return getSizes(tensor); });
  if (succeeded(sizes) && *sizes != getSizes(op->getResult(0)))
    return op->emitOpError("has other sizes than its operands give");
  return sizes;
}

/// Checks that rows can flow from each of several ops to the last.
static LogicalResult verifyChain(DispatchOp dispatch,
                                 ArrayRef<Operation *> ops) {
  if (std::ssize(ops) > DispatchOp::maxOps)
    return dispatch.emitOpError()
           << "holds " << ops.size() << " ops; the limit is "
           << DispatchOp::maxOps;
  bool areRows = shareRows(ops);
  for (Operation *op : ops)
    if (!areRows && !isRowwise(op))
      return op->emitOpError(
          "does not work row by row, and so needs a dispatch of its own");
  for (Operation *op : ops.drop_back())
    if (op->use_empty() || !llvm::all_of(op->getUses(), [&](OpOperand &use) {
          return use.getOwner()->getBlock() == op->getBlock() &&
                 op->isBeforeInBlock(use.getOwner()) &&
                 (areRows || getRowWindow(use));
        }))
      return op->emitOpError(
          "must be read row by row, by later ops of its dispatch");
  return success();
}

static LogicalResult verifyOps(DispatchOp dispatch) {
  SmallVector<Operation *> ops = dispatch.getComputedOps();
  if (ops.empty() && dispatch.getOuts().size() != 1)
    return dispatch.emitOpError("is a copy, and so must yield one tensor");
  for (Operation *op : ops)
    if (failed(verifyOp(dispatch, op)))
      return failure();
  if (!ops.empty() &&
      !llvm::equal(ops.back()->getResults(), dispatch.getYielded()))
    return dispatch.emitOpError("must yield the results of its last op");
  return ops.size() > 1 ? verifyChain(dispatch, ops) : success();
}

/// Whether `buffer` is read only as a window slides down its images.
static bool isReadByRows(DispatchOp dispatch, Value buffer) {
  return dispatch.getRoot() && isRowwise(dispatch.getRoot()) &&
         llvm::all_of(
             dispatch.getBody()->getArguments(), [&](BlockArgument tensor) {
               return dispatch.getIns()[tensor.getArgNumber()] != buffer ||
                      llvm::all_of(tensor.getUses(), [&](OpOperand &use) {
                        return use.getOwner()->getParentOp() == dispatch &&
                               getRowWindow(use);
                      });
             });
}

LogicalResult DispatchOp::verifyRegions() {
  if (failed(verifySizes(*this, "ins", getIns(), getBody()->getArguments())) ||
      failed(verifySizes(*this, "outs", getOuts(), getYielded())) ||
      (getSlices() && failed(verifySlices(*this))) || failed(verifyOps(*this)))
    return failure();
  bool mayGoByRows =
      !getPlan() || isa<ChainPlanAttr, LoopsPlanAttr>(*getPlan());
  if (BufferOp buffer = getOverwrittenEarly();
      buffer && (!mayGoByRows || !isReadByRows(*this, buffer)))
    return emitOpError("cannot work in place on %") << buffer.getLabel();
  auto *checks = (*this)->getDialect()->getRegisteredInterface<KernelChecks>();
  return checks && getPlan() ? checks->verifyPlan(*this) : success();
}
