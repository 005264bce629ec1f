//===- Layers.cpp - From a graph to calls of layers -----------------------===//

#include "quant-opt/Conversion/Layers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "quant-opt/Conversion/MemoryPlan.h"
#include "quant-opt/Dialect/QGraph.h"

using namespace mlir;
using namespace mlir::qgraph;

static LogicalResult verifyStatic(Value tensor, const Twine &role) {
  auto emitError = [&] { return mlir::emitError(tensor.getLoc()); };
  auto type = dyn_cast<TensorType>(tensor.getType());
  if (!type || !isSupportedElement(type.getElementType()))
    return emitError() << role << " has the unsupported type "
                       << tensor.getType();
  if (!type.hasStaticShape())
    return emitError() << role << " needs a static shape to be compiled, has "
                       << (type.hasRank() ? formatDims(type.getShape())
                                          : "unknown rank");
  return verifyTensorType(type, emitError);
}

/// The operands that say where an op reads, as opposed to what it reads.
static SmallVector<Value> getIndexOperands(Operation *op) {
  if (isa<MeanOp, PadOp>(op))
    return {op->getOperand(1)};
  if (isa<StridedSliceOp>(op))
    return op->getOperands().drop_front();
  return {};
}

static LogicalResult verifyCompilable(Operation *op) {
  if (!isa_and_present<QGraphDialect>(op->getDialect()))
    return op->emitError("unsupported op '")
           << op->getName() << "': a graph may hold only qgraph ops";
  for (Value operand : getIndexOperands(op))
    if (!getConstantInts(operand))
      return op->emitOpError("with indices that arrive at run time is "
                             "unsupported");
  if (op->hasTrait<IsView>() &&
      !cast<ShapedType>(op->getResult(0).getType()).hasStaticShape() &&
      op->getNumOperands() > 1 && !getConstantInts(op->getOperand(1)))
    return op->emitOpError("with a shape that arrives at run time is "
                           "unsupported");
  if (failed(verifyStatic(op->getResult(0), "the result")))
    return failure();
  if (op->hasTrait<IsView>() && getTensorBytes(op->getOperand(0).getType()) !=
                                    getTensorBytes(op->getResult(0).getType()))
    return op->emitOpError("changes the number of elements");
  return success();
}

static LogicalResult verifyCompilable(func::FuncOp graph) {
  if (!graph.getBody().hasOneBlock())
    return graph.emitError("control flow is unsupported");
  for (BlockArgument input : graph.getArguments())
    if (failed(verifyStatic(input, "input " + Twine(input.getArgNumber()))))
      return failure();
  for (Operation &op : graph.front().without_terminator())
    if (failed(verifyCompilable(&op)))
      return failure();
  return success();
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
  MemoryPlan plan;

  Value workspace;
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
    Value result = step.op->getResult(0);
    if (!outputs.contains(result)) {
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
  auto function =
      func::FuncOp::create(b, graph.getName(), b.getFunctionType(types, {}));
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
  operands.push_back(getBuffer(step.op->getResult(0)));
  if (layer.scratchBytes != 0)
    operands.push_back(getSlot(step.scratchSlot));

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
  layer.emit(body, {arguments.take_front(layer.inputs.size()),
                    arguments.slice(layer.inputs.size(), layer.tables.size()),
                    arguments[outputIndex],
                    layer.scratchBytes != 0 ? arguments.back() : Value()});
  func::ReturnOp::create(body);
}

LogicalResult GraphLowering::run(function_ref<Layer(Operation *)> getLayer) {
  if (failed(verifyCompilable(graph)))
    return failure();
  for (Operation &op : graph.front().without_terminator())
    if (!isa<ConstantOp>(op) && !op.hasTrait<IsView>() &&
        getTensorBytes(op.getResult(0).getType()) != 0)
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
  func::ReturnOp::create(b);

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
