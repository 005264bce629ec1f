//===- FormDispatches.cpp - From a graph to a program ---------------------===//

#include "Dialect/ControlFlow.h"
#include "Dialect/Weights.h"
#include "Schedule.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "quant-opt/Dialect/Formula.h"

namespace mlir::qexec {
#define GEN_PASS_DEF_FORMDISPATCHESPASS
#include "Schedule/Passes.h.inc"
} // namespace mlir::qexec

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// join(a, b, c, d) -> concat(join(a, b), join(c, d)), for a pack or a concat.
/// Groups of one shape share their code.
static void splitIfWide(Operation *op) {
  constexpr size_t maxOperands = 64;
  auto pack = dyn_cast<PackOp>(op);
  auto concat = dyn_cast<ConcatOp>(op);
  if (!pack && !concat)
    return;
  ValueRange inputs = pack ? pack.getInputs() : concat.getInputs();
  if (inputs.size() <= maxOperands || isBounded(op))
    return;
  auto type = cast<TensorType>(op->getResult(0).getType());
  int64_t axis = pack ? pack.getResultAxis()
                      : getConstantAxis(concat.getAxis(), type.getRank());
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value along = createIndex(b, b.getLoc(), axis);
  SmallVector<Value> groups;
  while (!inputs.empty()) {
    ValueRange group = inputs.take_front(maxOperands);
    inputs = inputs.drop_front(group.size());
    Dims dims(type.getShape());
    dims[axis] = 0;
    for (Type input : group.getTypes())
      dims[axis] += pack ? 1 : cast<TensorType>(input).getDimSize(axis);
    groups.push_back(
        pack ? Value(PackOp::create(b, type.clone(dims), group, axis))
             : ConcatOp::create(b, type.clone(dims), group, along));
  }
  auto whole = ConcatOp::create(b, type, groups, along);
  op->replaceAllUsesWith(whole);
  op->erase();
  splitIfWide(whole);
}

/// The `tensor<i1>` that holds `condition`.
static Value getFlag(ImplicitLocOpBuilder &b, Value condition) {
  if (auto extract = condition.getDefiningOp<tensor::ExtractOp>())
    return extract.getTensor();
  if (auto both = condition.getDefiningOp<arith::AndIOp>()) {
    Formula first = getFlag(b, both.getLhs());
    return (first & getFlag(b, both.getRhs())).evaluate(b);
  }
  auto type = RankedTensorType::get({}, b.getI1Type());
  return ConstantOp::create(
      b, type,
      DenseElementsAttr::get(type, !matchPattern(condition, m_Zero())));
}

/// Leaves `op` with a condition that is extracted from a tensor, and makes a
/// branch of a select.
static void normalizeCondition(Operation *op) {
  if (!isa<arith::SelectOp, scf::ConditionOp, scf::IfOp>(op))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  op->setOperand(0, tensor::ExtractOp::create(b, getFlag(b, op->getOperand(0)),
                                              ValueRange()));
  if (!isa<arith::SelectOp>(op))
    return;
  auto branch = scf::IfOp::create(b, op->getResultTypes(), op->getOperand(0),
                                  /*withElseRegion=*/true);
  for (auto [region, value] :
       llvm::zip_equal(branch->getRegions(), op->getOperands().drop_front())) {
    b.setInsertionPointToEnd(&region.front());
    scf::YieldOp::create(b, value);
  }
  op->replaceAllUsesWith(branch);
  op->erase();
}

static bool isView(Operation *op) {
  return op->hasTrait<IsView>() || isa<tensor::CastOp>(op);
}

/// The tensor whose bytes `tensor` is a view of.
static Value getOwner(Value tensor) {
  while (tensor.getDefiningOp() && isView(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

namespace {
/// Moves the ops of a graph into a program.
class ProgramBuilder {
public:
  explicit ProgramBuilder(func::FuncOp graph)
      : graph(graph), b(graph.getLoc(), graph) {}

  ProgramOp build();

private:
  /// Returns the outputs that no op writes, with what they are to hold.
  SmallVector<std::pair<Value, BufferOp>> addEdges();
  BufferOp addBuffer(const Twine &label, Type tensor);
  BufferOp getOrAddBuffer(Value tensor);
  BufferOp getVariable(FlatSymbolRefAttr name, Type tensor);
  /// Null unless `tensor` is a view of a constant, or is empty.
  Value getConstant(Value tensor);
  /// Makes `user`, which lies in `dispatch`, read only what it can see there.
  void bindOperands(DispatchOp dispatch, Operation *user);
  void addDispatch(Operation *op);
  void addCopy(Value tensor, BufferOp to);
  void addRead(ReadOp op);
  /// Copies each of `tensors` to the buffer of its target.
  void handOn(ValueRange tensors, ValueRange targets);
  Value addTest(Value condition);
  void addBranches(scf::IfOp op);
  void addLoop(scf::WhileOp op);
  void addSteps(Block &block);

  func::FuncOp graph;
  ImplicitLocOpBuilder b;
  /// By the tensor that owns the bytes.
  DenseMap<Value, BufferOp> buffers;
  DenseMap<Attribute, BufferOp> variables;
  SetVector<Operation *> constants;
  int64_t numTensors = 0;
};
} // namespace

SmallVector<std::pair<Value, BufferOp>> ProgramBuilder::addEdges() {
  auto addEdge = [&](StringRef prefix, Arena arena, size_t edge, Value tensor) {
    return BufferOp::create(b, prefix + Twine(edge),
                            getTensorBytes(tensor.getType()), arena, edge);
  };
  for (auto [edge, input] : llvm::enumerate(graph.getArguments()))
    buffers[input] = addEdge("in", Arena::Input, edge, input);
  SmallVector<std::pair<Value, BufferOp>> copies;
  for (auto [edge, result] :
       llvm::enumerate(graph.front().back().getOperands())) {
    BufferOp output = addEdge("out", Arena::Output, edge, result);
    Value owner = getOwner(result);
    if (output.getBytes() != 0 && (owner.getDefiningOp<ConstantOp>() ||
                                   !buffers.try_emplace(owner, output).second))
      copies.emplace_back(result, output);
  }
  return copies;
}

BufferOp ProgramBuilder::addBuffer(const Twine &label, Type tensor) {
  OpBuilder::InsertionGuard guard(b);
  if (Operation *parent = b.getBlock()->getParentOp(); !isa<ProgramOp>(parent))
    b.setInsertionPoint(getOutermost(parent));
  return BufferOp::create(b, label, getTensorBytes(tensor));
}

BufferOp ProgramBuilder::getOrAddBuffer(Value tensor) {
  BufferOp &buffer = buffers[tensor];
  if (!buffer)
    buffer = addBuffer("t" + Twine(numTensors), tensor.getType());
  ++numTensors;
  return buffer;
}

BufferOp ProgramBuilder::getVariable(FlatSymbolRefAttr name, Type tensor) {
  BufferOp &buffer = variables[name];
  if (!buffer) {
    buffer = addBuffer("state" + Twine(variables.size() - 1), tensor);
    buffer.setArena(Arena::State);
    buffer.setVariableAttr(name);
  }
  return buffer;
}

Value ProgramBuilder::getConstant(Value tensor) {
  auto type = cast<TensorType>(tensor.getType());
  auto constant = getOwner(tensor).getDefiningOp<ConstantOp>();
  if (!constant && type.getNumElements() != 0)
    return {};
  if (!constant || constant.getResult() != tensor) {
    Bytes bytes(constant ? ConstantData(constant.getValue()).get()
                         : ArrayRef<char>());
    constant = ConstantOp::create(b, tensor.getLoc(), type,
                                  getConstantFromBytes(type, bytes));
  }
  constants.insert(constant);
  return constant;
}

void ProgramBuilder::bindOperands(DispatchOp dispatch, Operation *user) {
  DenseMap<Value, Value> bound;
  for (OpOperand &operand : user->getOpOperands()) {
    Value tensor = operand.get();
    Value &inside = bound[tensor];
    if (!inside)
      inside = getConstant(tensor);
    if (!inside) {
      dispatch.getInsMutable().append(
          buffers.lookup(getOwner(tensor)).getResult());
      inside = dispatch.getBody()->addArgument(tensor.getType(), b.getLoc());
    }
    operand.set(inside);
  }
}

void ProgramBuilder::addDispatch(Operation *op) {
  assert(op->getNumResults() <= 1 && "only front-end ops have more results");
  SmallVector<Value> outs;
  for (Value result : op->getResults())
    outs.push_back(getOrAddBuffer(result));
  // A put changes a copy of its input, which seldom stays a copy.
  auto put = dyn_cast<PutOp>(op);
  if (put) {
    addCopy(put.getInput(), getBuffer(outs[0]));
    put.getInputMutable().assign(put.getResult());
  }
  auto dispatch = DispatchOp::create(b, ValueRange(), outs);
  auto inside = OpBuilder::atBlockEnd(dispatch.getBody());
  op->moveBefore(qexec::YieldOp::create(inside, b.getLoc(), op->getResults()));
  bindOperands(dispatch, op);
}

void ProgramBuilder::addCopy(Value tensor, BufferOp to) {
  if (to.getBytes() == 0)
    return;
  auto dispatch = DispatchOp::create(b, ValueRange(), to.getResult());
  auto inside = OpBuilder::atBlockEnd(dispatch.getBody());
  bindOperands(dispatch, qexec::YieldOp::create(inside, b.getLoc(), tensor));
}

void ProgramBuilder::addRead(ReadOp op) {
  BufferOp from = getVariable(op.getVariableAttr(), op.getType());
  BufferOp to = getOrAddBuffer(op);
  if (to.getBytes() == 0)
    return;
  auto dispatch = DispatchOp::create(b, from.getResult(), to.getResult());
  auto inside = OpBuilder::atBlockEnd(dispatch.getBody());
  qexec::YieldOp::create(
      inside, b.getLoc(),
      Value(dispatch.getBody()->addArgument(op.getType(), b.getLoc())));
}

// One by one is safe, since a loop's test and its body have their own buffers.
void ProgramBuilder::handOn(ValueRange tensors, ValueRange targets) {
  for (auto [tensor, target] : llvm::zip_equal(tensors, targets))
    addCopy(tensor, buffers.contains(target) ? buffers[target]
                                             : getOrAddBuffer(target));
}

Value ProgramBuilder::addTest(Value condition) {
  Value flag = condition.getDefiningOp<tensor::ExtractOp>().getTensor();
  BufferOp copy = addBuffer("t" + Twine(numTensors++), flag.getType());
  addCopy(flag, copy);
  return TestOp::create(b, b.getI1Type(), copy);
}

void ProgramBuilder::addBranches(scf::IfOp op) {
  auto branch = scf::IfOp::create(b, addTest(op.getCondition()),
                                  !op.getElseRegion().empty());
  for (auto [from, to] :
       llvm::zip_equal(op->getRegions(), branch->getRegions())) {
    if (from.empty())
      continue;
    b.setInsertionPointToStart(&to.front());
    addSteps(from.front());
    b.setLoc(op.getLoc());
    handOn(from.front().getTerminator()->getOperands(), op.getResults());
  }
  b.setInsertionPointAfter(branch);
}

void ProgramBuilder::addLoop(scf::WhileOp op) {
  handOn(op.getInits(), op.getBeforeArguments());
  auto loop = scf::WhileOp::create(b, TypeRange(), ValueRange());

  b.createBlock(&loop.getBefore());
  addSteps(*op.getBeforeBody());
  b.setLoc(op.getLoc());
  handOn(op.getConditionOp().getArgs(), op.getResults());
  scf::ConditionOp::create(b, addTest(op.getConditionOp().getCondition()),
                           ValueRange());

  b.createBlock(&loop.getAfter());
  for (auto [argument, result] :
       llvm::zip_equal(op.getAfterArguments(), op.getResults()))
    buffers[argument] = buffers.lookup(result);
  addSteps(*op.getAfterBody());
  b.setLoc(op.getLoc());
  handOn(op.getYieldOp().getOperands(), op.getBeforeArguments());
  scf::YieldOp::create(b);
  b.setInsertionPointAfter(loop);
}

void ProgramBuilder::addSteps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    b.setLoc(op.getLoc());
    if (auto branch = dyn_cast<scf::IfOp>(op))
      addBranches(branch);
    else if (auto loop = dyn_cast<scf::WhileOp>(op))
      addLoop(loop);
    else if (auto read = dyn_cast<ReadOp>(op))
      addRead(read);
    else if (auto assign = dyn_cast<AssignOp>(op))
      addCopy(assign.getInput(), getVariable(assign.getVariableAttr(),
                                             assign.getInput().getType()));
    else if (isa<QGraphDialect>(op.getDialect()) && !isa<ConstantOp>(op) &&
             !isView(&op) && llvm::all_of(op.getResultTypes(), getTensorBytes))
      addDispatch(&op);
  }
}

ProgramOp ProgramBuilder::build() {
  auto program = ProgramOp::create(
      b, ProgramOp::currentVersion, graph.getName(), graph.getFunctionType(),
      graph.getArgAttrsAttr(), graph.getResAttrsAttr(), /*target=*/nullptr,
      /*workspace=*/nullptr, /*budget=*/nullptr);
  program.setVisibility(graph.getVisibility());
  if (Attribute dims = graph->getAttr(QGraphDialect::dimsAttrName))
    program->setAttr(QGraphDialect::dimsAttrName, dims);
  Block *body = b.createBlock(&program.getRegion());
  SmallVector<std::pair<Value, BufferOp>> copies = addEdges();
  addSteps(graph.front());
  b.setLoc(graph.getLoc());
  for (auto [tensor, output] : copies)
    addCopy(tensor, output);
  // They are long, so they stand apart from what a person would edit.
  for (Operation *constant : llvm::reverse(constants))
    constant->moveBefore(body, body->begin());
  return program;
}

static bool isGraph(func::FuncOp function) {
  return !function.isExternal() && llvm::none_of(function.getArgumentTypes(),
                                                 llvm::IsaPred<BaseMemRefType>);
}

LogicalResult qexec::formDispatches(ModuleOp module) {
  for (func::FuncOp graph :
       llvm::filter_to_vector(module.getOps<func::FuncOp>(), isGraph)) {
    if (failed(verifyCompilable(graph)))
      return failure();
    llvm::for_each(getGraphOps(graph), normalizeCondition);
    llvm::for_each(getGraphOps(graph), splitIfWide);
    llvm::for_each(ProgramBuilder(graph).build().getDispatches(), repeatByItem);
    graph.erase();
  }
  return success();
}

namespace {
struct FormDispatches : qexec::impl::FormDispatchesPassBase<FormDispatches> {
  void runOnOperation() override {
    if (failed(formDispatches(getOperation())))
      signalPassFailure();
  }
};
} // namespace
