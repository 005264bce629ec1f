//===- Layers.cpp - From a graph to calls of layers -----------------------===//

#include "quant-opt/Conversion/Layers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "quant-opt/Conversion/Arithmetic.h"
#include "quant-opt/Conversion/MemoryPlan.h"
#include "quant-opt/Dialect/QGraph.h"

using namespace mlir;
using namespace mlir::qgraph;

void LayerBuffers::require(ImplicitLocOpBuilder &b, Value holds,
                           RunStatus code) const {
  Value first = arith::ConstantIndexOp::create(b, 0);
  Value earlier = memref::LoadOp::create(b, status, first);
  Value hasFailed = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, earlier,
                                          intLike(b, earlier, 0));
  Value keeps = arith::OrIOp::create(b, holds, hasFailed);
  Value next = arith::SelectOp::create(
      b, keeps, earlier, intLike(b, earlier, llvm::to_underlying(code)));
  memref::StoreOp::create(b, next, status, first);
}

/// The tensor whose bytes `tensor` is a view of.
static Value getOwner(Value tensor) {
  while (tensor.getDefiningOp() && tensor.getDefiningOp()->hasTrait<IsView>())
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

namespace {
/// Replaces one graph by a function of the same name that calls its layers.
class GraphLowering {
public:
  GraphLowering(func::FuncOp graph, SymbolTable &symbols)
      : graph(graph), symbols(symbols), b(graph.getLoc(), graph) {}

  LogicalResult run(function_ref<Layer(Operation *)> getLayer);

private:
  struct Step {
    Operation *op;
    Layer layer;
    size_t scratchSlot = 0;
  };

  void planWorkspace();
  func::FuncOp createFunction();
  void emitStep(const Step &step);
  Value getBuffer(Value tensor);
  Value getSlot(size_t slot);
  Value getTable(ArrayRef<char> bytes);
  MemRefType getBufferType(int64_t bytes) {
    return MemRefType::get({bytes}, b.getI8Type());
  }
  ValueRange getResults() { return graph.front().back().getOperands(); }

  func::FuncOp graph;
  SymbolTable &symbols;
  ImplicitLocOpBuilder b;

  SmallVector<Step, 0> steps;
  /// The workspace slot of each intermediate tensor that owns its bytes.
  DenseMap<Value, size_t> slots;
  SmallVector<BufferLifetime> lifetimes;
  std::optional<size_t> statusSlot;
  MemoryPlan plan;

  Value workspace, status;
  DenseMap<Value, Value> buffers;
  DenseMap<Attribute, memref::GlobalOp> globals;
};
} // namespace

void GraphLowering::planWorkspace() {
  DenseSet<Value> outputs;
  for (Value result : getResults())
    outputs.insert(getOwner(result));
  for (auto [index, step] : llvm::enumerate(steps)) {
    auto now = static_cast<int64_t>(index);
    for (Value input : step.layer.inputs)
      if (auto slot = slots.find(getOwner(input)); slot != slots.end())
        lifetimes[slot->second].last = now;
    if (step.layer.mayFail && !statusSlot) {
      statusSlot = lifetimes.size();
      lifetimes.push_back({1, 0, std::ssize(steps)});
    }
    for (Value result : step.op->getResults()) {
      if (outputs.contains(result))
        continue;
      slots[result] = lifetimes.size();
      lifetimes.push_back({getTensorBytes(result.getType()), now, now});
    }
    if (step.layer.scratchBytes != 0) {
      step.scratchSlot = lifetimes.size();
      lifetimes.push_back(
          {std::min(step.layer.scratchBytes, maxWorkspaceBytes + 1), now, now});
    }
  }
  plan = planMemory(lifetimes, bufferAlignment);
}

func::FuncOp GraphLowering::createFunction() {
  SmallVector<Type> types;
  for (Type type : llvm::concat<const Type>(graph.getArgumentTypes(),
                                            graph.getResultTypes()))
    types.push_back(getBufferType(getTensorBytes(type)));
  types.push_back(getBufferType(plan.bytes));
  b.setInsertionPointAfter(graph);
  auto function = func::FuncOp::create(
      b, graph.getName(),
      b.getFunctionType(types,
                        SmallVector<Type>(statusSlot ? 1 : 0, b.getI8Type())));
  function.setVisibility(graph.getVisibility());
  function->setAttr(numInputsAttrName,
                    b.getI64IntegerAttr(graph.getNumArguments()));
  function->setAttr(workspaceSizeAttrName, b.getI64IntegerAttr(plan.bytes));
  b.setInsertionPointToStart(function.addEntryBlock());

  // A layer whose result is an output writes it in the caller's buffer.
  auto edges = llvm::to_vector_of<Value>(graph.getArguments());
  llvm::append_range(edges, getResults());
  for (auto [tensor, buffer] : llvm::zip(edges, function.getArguments()))
    if (Value owner = getOwner(tensor); !owner.getDefiningOp<ConstantOp>())
      buffers.try_emplace(owner, buffer);
  workspace = function.getArguments().back();
  if (statusSlot) {
    status = getSlot(*statusSlot);
    Value ok =
        arith::ConstantIntOp::create(b, llvm::to_underlying(RunStatus::Ok), 8);
    memref::StoreOp::create(b, ok, status,
                            Value(arith::ConstantIndexOp::create(b, 0)));
  }
  return function;
}

Value GraphLowering::getSlot(size_t slot) {
  Value offset = arith::ConstantIndexOp::create(b, plan.offsets[slot]);
  return memref::ViewOp::create(b, getBufferType(lifetimes[slot].bytes),
                                workspace, offset, ValueRange());
}

Value GraphLowering::getTable(ArrayRef<char> bytes) {
  auto data = DenseElementsAttr::getFromRawBuffer(
      RankedTensorType::get({std::ssize(bytes)}, b.getI8Type()), bytes);
  memref::GlobalOp &global = globals[data];
  if (!global) {
    OpBuilder detached(b.getContext());
    global = memref::GlobalOp::create(
        detached, b.getLoc(), "table_" + std::to_string(globals.size() - 1),
        b.getStringAttr("private"), getBufferType(std::ssize(bytes)), data,
        /*constant=*/true, b.getI64IntegerAttr(bufferAlignment));
    symbols.insert(global, graph->getIterator());
  }
  return memref::GetGlobalOp::create(b, global.getType(), global.getSymName());
}

Value GraphLowering::getBuffer(Value tensor) {
  Value owner = getOwner(tensor);
  Value &buffer = buffers[owner];
  if (buffer)
    return buffer;
  if (auto slot = slots.find(owner); slot != slots.end())
    buffer = getSlot(slot->second);
  else if (auto constant = owner.getDefiningOp<ConstantOp>())
    buffer = getTable(
        getConstantBytes(cast<DenseElementsAttr>(constant.getValue())));
  else // An empty tensor, which no layer computes.
    buffer = getTable({});
  return buffer;
}

void GraphLowering::emitStep(const Step &step) {
  const Layer &layer = step.layer;
  b.setLoc(step.op->getLoc());
  SmallVector<Value> operands;
  for (Value input : layer.inputs)
    operands.push_back(getBuffer(input));
  for (const Bytes &table : layer.tables)
    operands.push_back(getTable(table));
  size_t outputIndex = operands.size();
  std::array<Value, 3> written = {
      step.op->getNumResults() != 0 ? getBuffer(step.op->getResult(0))
                                    : Value(),
      layer.scratchBytes != 0 ? getSlot(step.scratchSlot) : Value(),
      layer.mayFail ? status : Value()};
  llvm::copy_if(written, std::back_inserter(operands),
                [](Value buffer) { return buffer != nullptr; });

  auto function = func::FuncOp::create(
      b.getLoc(), layer.kernel + "_" + std::to_string(&step - steps.data()),
      b.getFunctionType(ValueRange(operands).getTypes(), {}));
  function.setPrivate();
  symbols.insert(function, graph->getIterator());
  for (unsigned i = outputIndex; i < operands.size(); ++i)
    function.setArgAttr(i, "llvm.noalias", b.getUnitAttr());
  func::CallOp::create(b, function, operands);

  auto body =
      ImplicitLocOpBuilder::atBlockEnd(b.getLoc(), function.addEntryBlock());
  ValueRange arguments = function.getArguments();
  for (Value &buffer : written)
    if (buffer)
      buffer = arguments[outputIndex++];
  layer.emit(body, {arguments.take_front(layer.inputs.size()),
                    arguments.slice(layer.inputs.size(), layer.tables.size()),
                    written[0], written[1], written[2]});
  func::ReturnOp::create(body);
}

LogicalResult GraphLowering::run(function_ref<Layer(Operation *)> getLayer) {
  if (failed(verifyCompilable(graph)))
    return failure();
  for (Operation &op : graph.front().without_terminator())
    if (!isa<ConstantOp>(op) && !op.hasTrait<IsView>() &&
        llvm::all_of(op.getResultTypes(), getTensorBytes))
      steps.push_back({&op, getLayer(&op)});
  planWorkspace();
  if (plan.bytes > maxWorkspaceBytes)
    return graph.emitError("the workspace is past the limit of ")
           << maxWorkspaceBytes << " bytes";

  func::FuncOp function = createFunction();
  for (const Step &step : steps)
    emitStep(step);
  // What remains are outputs that are inputs, constants or other outputs.
  b.setLoc(graph.getLoc());
  for (auto [result, output] :
       llvm::zip(getResults(),
                 function.getArguments().drop_front(graph.getNumArguments())))
    if (getTensorBytes(result.getType()) != 0 && getBuffer(result) != output)
      memref::CopyOp::create(b, getBuffer(result), output);
  SmallVector<Value, 1> returned;
  if (status)
    returned.push_back(memref::LoadOp::create(
        b, status, Value(arith::ConstantIndexOp::create(b, 0))));
  func::ReturnOp::create(b, returned);

  symbols.erase(graph);
  symbols.insert(function);
  return success();
}

static bool isGraph(func::FuncOp function) {
  return !function.isExternal() && llvm::none_of(function.getArgumentTypes(),
                                                 llvm::IsaPred<BaseMemRefType>);
}

LogicalResult qgraph::lowerGraphs(ModuleOp module,
                                  function_ref<Layer(Operation *)> getLayer) {
  SymbolTable symbols(module);
  for (func::FuncOp graph :
       llvm::filter_to_vector(module.getOps<func::FuncOp>(), isGraph))
    if (failed(GraphLowering(graph, symbols).run(getLayer)))
      return failure();
  return success();
}
