//===- Layers.cpp - From a graph to calls of layers -----------------------===//

#include "quant-opt/Conversion/Layers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "quant-opt/Conversion/Arithmetic.h"
#include "quant-opt/Conversion/MemoryPlan.h"
#include "quant-opt/Dialect/QGraph.h"
#include <numeric>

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

int64_t qgraph::countMultiplyAdds(Operation *op) {
  int64_t terms = 0;
  if (auto sum = dyn_cast<WeightedSumOpInterface>(op)) {
    ConvShape shape = sum.getConvShape();
    terms = shape.window.taps() * shape.groupInputs;
  } else if (auto product = dyn_cast<BatchMatMulOp>(op)) {
    terms = product.getNumTerms();
  }
  return terms == 0 ? 0
                    : terms * cast<ShapedType>(op->getResult(0).getType())
                                  .getNumElements();
}

/// "1x8x8x3, 4x3x3x3 -> 1x8x8x4"
static std::string formatShapes(Operation *op) {
  auto format = [](TypeRange types) {
    SmallVector<std::string> shapes;
    for (Type type : types)
      if (ArrayRef<int64_t> dims = cast<ShapedType>(type).getShape();
          !dims.empty())
        shapes.push_back(llvm::join(llvm::map_range(dims, llvm::itostr), "x"));
    return llvm::join(shapes, ", ");
  };
  return format(op->getOperands().take_front(2).getTypes()) + " -> " +
         format(op->getResultTypes());
}

/// The tensor whose bytes `tensor` is a view of.
static Value getOwner(Value tensor) {
  while (tensor.getDefiningOp() && tensor.getDefiningOp()->hasTrait<IsView>())
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

namespace {
/// Replaces one graph by a function of the same name, with a step for each
/// layer.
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
  void addScratch();
  func::FuncOp createFunction();
  void emitStep(const Step &step);
  void emitSteps(func::FuncOp function);
  void describeSteps(func::FuncOp function, bool hasCopies);
  Value getScratch(const Step &step);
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

  Value workspace, part, parts;
  /// The tensors that lie in the caller's buffers.
  DenseMap<Value, Value> edges;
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
  }
  addScratch();
  plan = planMemory(lifetimes, bufferAlignment);
}

static int64_t getScratchStride(const Layer &layer) {
  return llvm::alignTo(std::min(layer.scratchBytes, maxWorkspaceBytes + 1),
                       bufferAlignment);
}

// The workspace has one size for any number of threads. So that it stays close
// to what the tensors need, a layer with little room gets fewer parts.
void GraphLowering::addScratch() {
  SmallVector<int64_t> live(steps.size() + 2);
  for (const BufferLifetime &buffer : lifetimes) {
    live[buffer.first] += buffer.bytes;
    live[buffer.last + 1] -= buffer.bytes;
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  int64_t budget = *llvm::max_element(live) * 9 / 8;
  for (auto [index, step] : llvm::enumerate(steps)) {
    Layer &layer = step.layer;
    if (layer.scratchBytes == 0)
      continue;
    int64_t stride = getScratchStride(layer);
    layer.maxParts = std::min(
        layer.maxParts, std::max<int64_t>(2, (budget - live[index]) / stride));
    step.scratchSlot = lifetimes.size();
    auto now = static_cast<int64_t>(index);
    lifetimes.push_back({stride * layer.maxParts, now, now});
  }
}

func::FuncOp GraphLowering::createFunction() {
  SmallVector<Type> types;
  for (Type type : llvm::concat<const Type>(graph.getArgumentTypes(),
                                            graph.getResultTypes()))
    types.push_back(getBufferType(getTensorBytes(type)));
  types.push_back(getBufferType(plan.bytes));
  types.append(3, b.getIndexType());
  b.setInsertionPointAfter(graph);
  auto function =
      func::FuncOp::create(b, graph.getName(), b.getFunctionType(types, {}));
  function.setVisibility(graph.getVisibility());
  function->setAttr(numInputsAttrName,
                    b.getI64IntegerAttr(graph.getNumArguments()));
  function->setAttr(workspaceSizeAttrName, b.getI64IntegerAttr(plan.bytes));
  b.setInsertionPointToStart(function.addEntryBlock());

  // A layer whose result is an output writes it in the caller's buffer.
  auto tensors = llvm::to_vector_of<Value>(graph.getArguments());
  llvm::append_range(tensors, getResults());
  for (auto [tensor, buffer] : llvm::zip(tensors, function.getArguments()))
    if (Value owner = getOwner(tensor); !owner.getDefiningOp<ConstantOp>())
      edges.try_emplace(owner, buffer);
  ValueRange last = function.getArguments().take_back(4);
  std::tie(workspace, part, parts) = std::tuple(last[0], last[2], last[3]);
  if (statusSlot)
    function->setAttr(statusOffsetAttrName,
                      b.getI64IntegerAttr(plan.offsets[*statusSlot]));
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
  if (Value buffer = edges.lookup(owner))
    return buffer;
  if (auto slot = slots.find(owner); slot != slots.end())
    return getSlot(slot->second);
  if (auto constant = owner.getDefiningOp<ConstantOp>())
    return getTable(
        getConstantBytes(cast<DenseElementsAttr>(constant.getValue())));
  return getTable({}); // An empty tensor, which no layer computes.
}

Value GraphLowering::getScratch(const Step &step) {
  Value offset =
      arith::ConstantIndexOp::create(b, plan.offsets[step.scratchSlot]);
  if (step.layer.maxParts > 1) {
    Value stride =
        arith::ConstantIndexOp::create(b, getScratchStride(step.layer));
    offset = arith::AddIOp::create(b, offset,
                                   arith::MulIOp::create(b, part, stride));
  }
  return memref::ViewOp::create(b, getBufferType(step.layer.scratchBytes),
                                workspace, offset, ValueRange());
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
      layer.scratchBytes != 0 ? getScratch(step) : Value(),
      layer.mayFail ? getSlot(*statusSlot) : Value()};
  llvm::copy_if(written, std::back_inserter(operands),
                [](Value buffer) { return buffer != nullptr; });
  size_t numBuffers = operands.size();
  if (layer.maxParts > 1)
    operands.append({part, parts});

  auto function = func::FuncOp::create(
      b.getLoc(), layer.kernel + "_" + std::to_string(&step - steps.data()),
      b.getFunctionType(ValueRange(operands).getTypes(), {}));
  function.setPrivate();
  symbols.insert(function, graph->getIterator());
  for (unsigned i = outputIndex; i < numBuffers; ++i)
    function.setArgAttr(i, "llvm.noalias", b.getUnitAttr());
  func::CallOp::create(b, function, operands);

  auto body =
      ImplicitLocOpBuilder::atBlockEnd(b.getLoc(), function.addEntryBlock());
  ValueRange arguments = function.getArguments();
  for (Value &buffer : written)
    if (buffer)
      buffer = arguments[outputIndex++];
  SmallVector<Value> share(arguments.drop_front(numBuffers));
  share.resize(2);
  layer.emit(body, {arguments.take_front(layer.inputs.size()),
                    arguments.slice(layer.inputs.size(), layer.tables.size()),
                    written[0], written[1], written[2], share[0], share[1]});
  func::ReturnOp::create(body);
}

void GraphLowering::emitSteps(func::FuncOp function) {
  // Outputs that are inputs, constants or other outputs take a last step.
  SmallVector<std::pair<Value, Value>> copies;
  for (auto [result, output] :
       llvm::zip(getResults(),
                 function.getArguments().drop_front(graph.getNumArguments())))
    if (getTensorBytes(result.getType()) != 0 &&
        edges.lookup(getOwner(result)) != output)
      copies.emplace_back(result, output);
  describeSteps(function, !copies.empty());

  auto cases = llvm::to_vector(llvm::seq(std::ssize(steps)));
  auto choice = scf::IndexSwitchOp::create(
      b, TypeRange(), function.getArguments().drop_back(2).back(), cases,
      cases.size());
  func::ReturnOp::create(b);
  for (auto [step, region] : llvm::zip_equal(steps, choice.getCaseRegions())) {
    b.createBlock(&region);
    emitStep(step);
    scf::YieldOp::create(b);
  }
  b.setLoc(graph.getLoc());
  b.createBlock(&choice.getDefaultRegion());
  for (auto [result, output] : copies)
    memref::CopyOp::create(b, getBuffer(result), output);
  scf::YieldOp::create(b);
}

void GraphLowering::describeSteps(func::FuncOp function, bool hasCopies) {
  SmallVector<int64_t> maxParts;
  SmallVector<Attribute> rows;
  auto add = [&](StringRef node, StringRef kernel, StringRef shapes,
                 int64_t multiplyAdds) {
    rows.push_back(b.getDictionaryAttr(
        {{"node", b.getStringAttr(node)},
         {"kernel", b.getStringAttr(kernel)},
         {"shapes", b.getStringAttr(shapes)},
         {"multiply_adds", b.getI64IntegerAttr(multiplyAdds)}}));
  };
  for (const Step &step : steps) {
    auto node = step.op->getLoc()->findInstanceOf<NameLoc>();
    add(node ? node.getName().getValue() : "", step.layer.kernel,
        formatShapes(step.op), countMultiplyAdds(step.op));
    maxParts.push_back(step.layer.maxParts);
  }
  if (hasCopies) {
    add("", "copy", "", 0);
    maxParts.push_back(1);
  }
  function->setAttr(maxPartsAttrName, b.getDenseI64ArrayAttr(maxParts));
  function->setAttr(stepsAttrName, b.getArrayAttr(rows));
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
  emitSteps(function);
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
