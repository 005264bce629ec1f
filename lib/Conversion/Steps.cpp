//===- Steps.cpp - Dispatches as functions and calls ----------------------===//

#include "Steps.h"
#include "EntryAttributes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static LogicalResult verifyDecided(DispatchOp dispatch, const Kernel &kernel) {
  if ((kernel.scratchBytes != 0 && !dispatch.getScratch()) ||
      (kernel.mayFail && !dispatch.getStatus()))
    return dispatch.emitOpError(
        "lacks its scratch or status; run --place-scratch first");
  for (Value operand : dispatch.getOperands())
    if (auto buffer = operand.getDefiningOp<BufferOp>();
        buffer && buffer.isInWorkspace() && !buffer.getOffset())
      return buffer.emitOpError()
             << "%" << buffer.getLabel() << " has no offset";
  return success();
}

static Slice getWhole(Value bufferOrTable) {
  auto table = bufferOrTable.getDefiningOp<TableOp>();
  return {bufferOrTable, 0,
          table ? table.getValue().size()
                : getBuffer(bufferOrTable).getBytes()};
}

func::FuncOp StepEmitter::createFunction(Location loc, StringRef kernel) {
  auto function =
      func::FuncOp::create(loc, (kernel + "_" + Twine(steps.size())).str(),
                           FunctionType::get(loc.getContext(), {}, {}));
  function.setPrivate();
  function.addEntryBlock();
  return function;
}

static KernelBuilder enter(func::FuncOp function, const Target &target) {
  return {
      ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), &function.front()),
      target};
}

/// Gives `function` the arguments that its block has got.
static void finishSignature(func::FuncOp function, size_t firstUnaliased,
                            size_t endUnaliased) {
  Builder b(function);
  function.setType(b.getFunctionType(function.front().getArgumentTypes(), {}));
  for (size_t argument : llvm::seq(firstUnaliased, endUnaliased))
    function.setArgAttr(argument, "llvm.noalias", b.getUnitAttr());
}

void StepEmitter::emitSubroutine(KernelBuilder &caller,
                                 const Subroutine &subroutine) {
  func::FuncOp function = createFunction(caller.getLoc(), subroutine.name);
  for (Type type : subroutine.operands.getTypes())
    function.front().addArgument(type, caller.getLoc());
  finishSignature(function, 0, subroutine.numUnaliased);
  KernelBuilder b = enter(function, caller.target);
  subroutine.emitBody(b, function.getArguments());
  func::ReturnOp::create(b);
  func::CallOp::create(caller, keep(function), subroutine.operands);
}

// The function takes what it reads, then what it writes, then its share.
StepEmitter::Call StepEmitter::emitKernel(DispatchOp dispatch,
                                          const Kernel &kernel) {
  func::FuncOp function = createFunction(dispatch.getLoc(), kernel.name);
  KernelBuilder b = enter(function, getTarget(program));

  Call step{dispatch, function, {}, kernel.getScratchStride()};
  auto add = [&](Slice slice) -> Value {
    step.buffers.push_back(slice);
    return function.front().addArgument(getBufferType(b, slice.bytes),
                                        b.getLoc());
  };
  auto addWhole = [&](Value buffer) { return add(getWhole(buffer)); };
  Value overwritten =
      dispatch.getOverwritten() ? dispatch.getOverwritten() : Value();
  ValueRange tables = dispatch.getTables();
  Values inputs;
  for (Value tensor : kernel.inputs) {
    auto argument = dyn_cast<BlockArgument>(tensor);
    Slice read = argument ? dispatch.getSlice(argument.getArgNumber())
                          : getWhole(tables.front());
    tables = tables.drop_front(argument ? 0 : 1);
    inputs.push_back(read.buffer == overwritten ? nullptr : add(read));
  }
  Values packed = llvm::map_to_vector(tables, addWhole);

  size_t numRead = step.buffers.size();
  KernelBuffers buffers{inputs, packed};
  if (!dispatch.getOuts().empty())
    buffers.output = add(dispatch.getOverwrites()
                             ? getWhole(overwritten)
                             : dispatch.getSlice(dispatch.getIns().size()));
  if (kernel.scratchBytes != 0)
    buffers.scratch = add({dispatch.getScratch(), 0, kernel.scratchBytes});
  if (kernel.mayFail)
    buffers.status = addWhole(dispatch.getStatus());
  // An input that is overwritten is read through the output's argument, which
  // then still aliases no other.
  llvm::replace(inputs, Value(), buffers.output);
  if (numDims != 0) {
    Value dims =
        function.front().addArgument(getBufferType(b, 8 * numDims), b.getLoc());
    for (int64_t dim : llvm::seq(numDims))
      b.dims.push_back(arith::IndexCastOp::create(
          b, b.getIndexType(), b.loadScalar({dims, 8 * dim}, b.getI64Type())));
  }
  if (dispatch.getParts() > 1) {
    b.part = function.front().addArgument(b.getIndexType(), b.getLoc());
    b.parts = function.front().addArgument(b.getIndexType(), b.getLoc());
  }
  finishSignature(function, numRead, step.buffers.size());

  auto call = [&](KernelBuilder &caller, const Subroutine &subroutine) {
    emitSubroutine(caller, subroutine);
  };
  buffers.call = call;
  b.loop(b.get(dispatch.countItems()), [&](const Index &item) {
    // A buffer that is larger than its tensor holds one for each item.
    DenseMap<Value, Value> items;
    for (auto [slice, argument] :
         llvm::zip_first(step.buffers, function.getArguments())) {
      bool advances = dispatch.getRepeats() &&
                      slice.buffer != dispatch.getScratch() &&
                      slice.bytes != getWhole(slice.buffer).bytes;
      items[argument] =
          advances ? b.view({argument, item * slice.bytes}, slice.bytes)
                   : argument;
    }
    Values ofItem =
        llvm::map_to_vector(inputs, [&](Value input) { return items[input]; });
    buffers.inputs = ofItem;
    buffers.output = items.lookup(buffers.output);
    kernel.emit(b, buffers);
  });
  func::ReturnOp::create(b);
  step.function = keep(function);
  return step;
}

func::FuncOp StepEmitter::findEqual(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, function);

  using Equivalence = OperationEquivalence;
  llvm::hash_code hash = mlir::hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
    hash = llvm::hash_combine(
        hash, Equivalence::computeHash(op, Equivalence::ignoreHashValue,
                                       Equivalence::ignoreHashValue,
                                       Equivalence::IgnoreLocations));
  });
  SmallVector<func::FuncOp, 1> &alike = functionsByHash[hash];
  for (func::FuncOp earlier : alike)
    if (earlier.getArgAttrsAttr() == function.getArgAttrsAttr() &&
        Equivalence::isRegionEquivalentTo(&earlier.getBody(),
                                          &function.getBody(),
                                          Equivalence::IgnoreLocations))
      return earlier;
  return alike.emplace_back(function);
}

func::FuncOp StepEmitter::keep(func::FuncOp function) {
  func::FuncOp kept = sharesCode ? findEqual(function) : function;
  if (kept == function)
    symbols.insert(function, program->getIterator());
  else
    function.erase();
  return kept;
}

LogicalResult StepEmitter::emitKernels(GetKernelFn getKernel) {
  for (const Step &each : getSteps(program)) {
    auto dispatch = dyn_cast<DispatchOp>(each.op);
    if (!dispatch) {
      steps.emplace_back();
      continue;
    }
    FailureOr<Kernel> kernel = getKernel(dispatch);
    if (failed(kernel) || failed(verifyDecided(dispatch, *kernel)))
      return failure();
    steps.push_back(emitKernel(dispatch, *kernel));
  }
  return success();
}

Value StepEmitter::getTable(ImplicitLocOpBuilder &b, TableOp table) {
  memref::GlobalOp &global = globals[table];
  if (!global) {
    OpBuilder detached(b.getContext());
    global = memref::GlobalOp::create(
        detached, table.getLoc(), "table_" + std::to_string(globals.size() - 1),
        b.getStringAttr("private"), getBufferType(b, table.getValue().size()),
        table.getValue(), /*constant=*/true,
        b.getI64IntegerAttr(getTarget(program).getAlignment()));
    symbols.insert(global, program->getIterator());
  }
  return memref::GetGlobalOp::create(b, global.getType(), global.getSymName());
}

void StepEmitter::emitCall(ImplicitLocOpBuilder &b, Call &step,
                           const StepArguments &arguments) {
  bool isDivided = step.dispatch.getParts() > 1;
  auto locate = [&](Slice slice) -> Value {
    if (auto table = slice.buffer.getDefiningOp<TableOp>())
      return getTable(b, table);
    BufferOp buffer = getBuffer(slice.buffer);
    Value arena = arguments.workspace;
    int64_t start = slice.offset + buffer.getOffset().value_or(0);
    if (buffer.getArena() == Arena::State) {
      arena =
          arguments.getEdge(Arena::Output, program.getNumResults(), state.size);
      start += state.offsets.at(buffer.getVariableAttr().getAttr());
    } else if (!buffer.isInWorkspace()) {
      arena = arguments.getEdge(buffer.getArena(), *buffer.getEdge(),
                                buffer.getBytes());
      if (slice.bytes == buffer.getBytes())
        return arena;
    }
    Value offset = arith::ConstantIndexOp::create(b, start);
    if (isDivided && slice.buffer == step.dispatch.getScratch()) {
      Value stride = arith::ConstantIndexOp::create(b, step.scratchStride);
      offset = arith::AddIOp::create(
          b, offset, arith::MulIOp::create(b, arguments.part, stride));
    }
    return memref::ViewOp::create(b, getBufferType(b, slice.bytes), arena,
                                  offset, ValueRange());
  };
  Values operands = llvm::map_to_vector(step.buffers, locate);
  if (numDims != 0)
    operands.push_back(arguments.getEdge(
        Arena::Input, program.getNumArguments(), 8 * numDims));
  if (isDivided)
    operands.append({arguments.part, arguments.parts});
  func::CallOp::create(b, step.function, operands);
}

void StepEmitter::emitCalls(ImplicitLocOpBuilder &b, int64_t begin, int64_t end,
                            const StepArguments &arguments) {
  auto cases = llvm::filter_to_vector(llvm::seq(begin, end), [&](int64_t step) {
    return steps[step].dispatch;
  });
  auto choice = scf::IndexSwitchOp::create(b, TypeRange(), arguments.step,
                                           cases, cases.size());
  OpBuilder::InsertionGuard guard(b);
  for (auto [step, region] : llvm::zip_equal(cases, choice.getCaseRegions())) {
    b.setLoc(steps[step].dispatch.getLoc());
    b.createBlock(&region);
    emitCall(b, steps[step], arguments);
    scf::YieldOp::create(b);
  }
  b.setLoc(choice.getLoc());
  b.createBlock(&choice.getDefaultRegion());
  scf::YieldOp::create(b);
}

/// Empty if the program has no branch or loop.
static SmallVector<int64_t> getJumps(ProgramOp program) {
  SmallVector<int64_t> jumps;
  bool hasTest = false;
  for (const Step &step : getSteps(program)) {
    auto test = dyn_cast<TestOp>(step.op);
    hasTest = hasTest || test;
    jumps.append({test ? *getBuffer(test.getFlag()).getOffset() : 0, step.next,
                  step.otherwise});
  }
  return hasTest ? jumps : SmallVector<int64_t>();
}

void qexec::eraseVariables(ModuleOp module) {
  for (VariableOp variable :
       llvm::make_early_inc_range(module.getOps<VariableOp>()))
    variable.erase();
}

void StepEmitter::replaceProgram(func::FuncOp entry) {
  Builder b(entry);
  entry.setName(program.getName());
  entry.setVisibility(program.getVisibility());
  entry->setAttr(workspaceSizeAttrName,
                 b.getI64IntegerAttr(program.getWorkspace().value_or(0)));
  if (int64_t alignment = getTarget(program).getAlignment();
      alignment != bufferAlignment)
    entry->setAttr(alignmentAttrName, b.getI64IntegerAttr(alignment));
  if (BufferOp status = program.getStatus())
    entry->setAttr(statusOffsetAttrName, status.getOffsetAttr());
  entry->setAttr(maxPartsAttrName,
                 b.getDenseI64ArrayAttr(
                     llvm::map_to_vector(steps, [](Call &step) -> int64_t {
                       return step.dispatch ? step.dispatch.getParts() : 1;
                     })));
  if (SmallVector<int64_t> jumps = getJumps(program); !jumps.empty())
    entry->setAttr(jumpsAttrName, b.getDenseI64ArrayAttr(jumps));
  if (numDims != 0) {
    Ranges ranges(program);
    ranges.store(entry);
    entry->setAttr(dimsInputAttrName,
                   b.getI64IntegerAttr(program.getNumArguments()));
    entry->setAttr(outputSizesAttrName,
                   b.getAffineMapArrayAttr(llvm::map_to_vector(
                       program.getResultTypes(), [&](Type output) {
                         return ranges.toMap(getSizes(output));
                       })));
  }
  if (state.size != 0) {
    auto type = RankedTensorType::get({state.size}, b.getI8Type());
    entry->setAttr(initialStateAttrName,
                   getConstantFromBytes(type, state.getInitialBytes()));
    entry->setAttr(stateOutputAttrName,
                   b.getI64IntegerAttr(program.getNumResults()));
  }
  Block::iterator place = std::next(program->getIterator());
  symbols.erase(program);
  symbols.insert(entry, place);
}
