//===- Layers.cpp - From a graph to calls of layers -----------------------===//

#include "quant-opt/Conversion/Layers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "quant-opt/Conversion/Arithmetic.h"

#include "quant-opt/Dialect/QGraph.h"

#include "Workspace.h"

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

namespace {
/// Replaces one graph by a function of the same name, with a step for each
/// layer.
class GraphLowering {
public:
  GraphLowering(func::FuncOp graph, SymbolTable &symbols)
      : graph(graph), symbols(symbols), b(graph.getLoc(), graph) {}

  LogicalResult run(GetLayerFn getLayer, int64_t spareBytes);

private:
  struct Step {
    Operation *op;
    Layer layer;
    int64_t scratchOffset = 0;
  };

  void addStep(Operation *op, GetLayerFn getLayer);
  func::FuncOp createFunction();
  void emitStep(const Step &step);
  void emitSteps(func::FuncOp function);
  void describeSteps(func::FuncOp function, bool hasCopies);
  Value getScratch(const Step &step);
  Value getBuffer(Value tensor);
  Value getSlot(int64_t offset, int64_t bytes);
  Value getTable(ArrayRef<char> bytes);
  MemRefType getBufferType(int64_t bytes) {
    return MemRefType::get({bytes}, b.getI8Type());
  }
  ValueRange getResults() { return graph.front().back().getOperands(); }

  func::FuncOp graph;
  SymbolTable &symbols;
  ImplicitLocOpBuilder b;

  SmallVector<Step, 0> steps;
  std::optional<Workspace> plan;
  std::optional<int64_t> statusOffset;
  Value workspace, part, parts;
  /// The tensors that lie in the caller's buffers.
  DenseMap<Value, Value> edges;
  DenseMap<Attribute, memref::GlobalOp> globals;
};
} // namespace

static int64_t getScratchStride(const Layer &layer) {
  return llvm::alignTo(std::min(layer.scratchBytes, maxWorkspaceBytes + 1),
                       bufferAlignment);
}

// The workspace has one size for any number of threads, so a layer with little
// room gets fewer parts.
void GraphLowering::addStep(Operation *op, GetLayerFn getLayer) {
  int64_t now = std::ssize(steps);
  int64_t room = plan->getRoom(now);
  Step &step = steps.emplace_back(Step{op, getLayer(op, room)});
  Layer &layer = step.layer;
  if (layer.scratchBytes == 0)
    return;
  int64_t stride = getScratchStride(layer);
  layer.maxParts = std::clamp<int64_t>(room / stride, 1, layer.maxParts);
  step.scratchOffset = plan->addScratch(now, stride * layer.maxParts);
}

func::FuncOp GraphLowering::createFunction() {
  SmallVector<Type> types;
  for (Type type : llvm::concat<const Type>(graph.getArgumentTypes(),
                                            graph.getResultTypes()))
    types.push_back(getBufferType(getTensorBytes(type)));
  types.push_back(getBufferType(plan->getBytes()));
  types.append(3, b.getIndexType());
  b.setInsertionPointAfter(graph);
  auto function =
      func::FuncOp::create(b, graph.getName(), b.getFunctionType(types, {}));
  function.setVisibility(graph.getVisibility());
  function->setAttr(numInputsAttrName,
                    b.getI64IntegerAttr(graph.getNumArguments()));
  function->setAttr(workspaceSizeAttrName,
                    b.getI64IntegerAttr(plan->getBytes()));
  b.setInsertionPointToStart(function.addEntryBlock());

  // A layer whose result is an output writes it in the caller's buffer.
  auto tensors = llvm::to_vector_of<Value>(graph.getArguments());
  llvm::append_range(tensors, getResults());
  for (auto [tensor, buffer] : llvm::zip(tensors, function.getArguments()))
    if (Value owner = getOwner(tensor); !owner.getDefiningOp<ConstantOp>())
      edges.try_emplace(owner, buffer);
  ValueRange last = function.getArguments().take_back(4);
  std::tie(workspace, part, parts) = std::tuple(last[0], last[2], last[3]);
  if (statusOffset)
    function->setAttr(statusOffsetAttrName, b.getI64IntegerAttr(*statusOffset));
  function->setAttr(buffersAttrName, b.getDenseI64ArrayAttr(plan->describe()));
  return function;
}

Value GraphLowering::getSlot(int64_t offset, int64_t bytes) {
  return memref::ViewOp::create(b, getBufferType(bytes), workspace,
                                arith::ConstantIndexOp::create(b, offset),
                                ValueRange());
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
  if (std::optional<int64_t> offset = plan->getOffset(owner))
    return getSlot(*offset, getTensorBytes(owner.getType()));
  if (auto constant = owner.getDefiningOp<ConstantOp>())
    return getTable(
        getConstantBytes(cast<DenseElementsAttr>(constant.getValue())));
  return getTable({}); // An empty tensor, which no layer computes.
}

Value GraphLowering::getScratch(const Step &step) {
  Value offset = arith::ConstantIndexOp::create(b, step.scratchOffset);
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
  // An input that the result overwrites is read through the result's argument,
  // which then still aliases no other.
  auto isOverwritten = [&](Value input) {
    std::optional<int64_t> offset = plan->getOffset(getOwner(input));
    return offset && step.op->getNumResults() != 0 &&
           offset == plan->getOffset(step.op->getResult(0));
  };
  for (Value input : layer.inputs)
    if (!isOverwritten(input))
      operands.push_back(getBuffer(input));
  for (const Bytes &table : layer.tables)
    operands.push_back(getTable(table));
  size_t outputIndex = operands.size();
  std::array<Value, 3> written = {
      step.op->getNumResults() != 0 ? getBuffer(step.op->getResult(0))
                                    : Value(),
      layer.scratchBytes != 0 ? getScratch(step) : Value(),
      layer.mayFail ? getSlot(*statusOffset, 1) : Value()};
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
  size_t next = 0;
  auto inputs = llvm::map_to_vector(layer.inputs, [&](Value input) {
    return isOverwritten(input) ? written[0] : arguments[next++];
  });
  layer.emit(body, {inputs, arguments.slice(next, layer.tables.size()),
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
                 int64_t multiplyAdds, Type result) {
    rows.push_back(b.getDictionaryAttr(
        {{"node", b.getStringAttr(node)},
         {"kernel", b.getStringAttr(kernel)},
         {"shapes", b.getStringAttr(shapes)},
         {"result", TypeAttr::get(result)},
         {"multiply_adds", b.getI64IntegerAttr(multiplyAdds)}}));
  };
  for (const Step &step : steps) {
    auto node = step.op->getLoc()->findInstanceOf<NameLoc>();
    add(node ? node.getName().getValue() : "", step.layer.kernel,
        formatShapes(step.op), countMultiplyAdds(step.op),
        step.op->getNumResults() != 0
            ? getElementTypeOrSelf(step.op->getResult(0))
            : b.getNoneType());
    maxParts.push_back(step.layer.maxParts);
  }
  if (hasCopies) {
    add("", "copy", "", 0, b.getNoneType());
    maxParts.push_back(1);
  }
  function->setAttr(maxPartsAttrName, b.getDenseI64ArrayAttr(maxParts));
  function->setAttr(stepsAttrName, b.getArrayAttr(rows));
}

LogicalResult GraphLowering::run(GetLayerFn getLayer, int64_t spareBytes) {
  if (failed(verifyCompilable(graph)))
    return failure();
  SmallVector<Operation *> ops;
  for (Operation &op : graph.front().without_terminator())
    if (!isa<ConstantOp>(op) && !op.hasTrait<IsView>() &&
        llvm::all_of(op.getResultTypes(), getTensorBytes))
      ops.push_back(&op);
  plan.emplace(graph, ops, spareBytes);
  for (Operation *op : ops)
    addStep(op, getLayer);
  if (llvm::any_of(steps, [](const Step &step) { return step.layer.mayFail; }))
    statusOffset = plan->addStatusByte();
  if (plan->getBytes() > maxWorkspaceBytes)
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

LogicalResult qgraph::lowerGraphs(ModuleOp module, GetLayerFn getLayer,
                                  int64_t spareBytes) {
  SymbolTable symbols(module);
  for (func::FuncOp graph :
       llvm::filter_to_vector(module.getOps<func::FuncOp>(), isGraph))
    if (failed(GraphLowering(graph, symbols).run(getLayer, spareBytes)))
      return failure();
  return success();
}
