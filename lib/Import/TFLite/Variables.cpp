//===- Variables.cpp - A model's variables and variable tensors -----------===//

#include "Scope.h"

#include "Dialect/ControlFlow.h"
#include "Dialect/State.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

std::string Variables::getKey(const Subgraph &graph, int32_t tensor) {
  return ("tensor " + Twine(graph.getNumber()) + " " + Twine(tensor)).str();
}

// The container's length tells "a/" and "b" from "a" and "/b".
std::string Variables::getKey(StringRef container, StringRef name) {
  return (Twine(container.size()) + ":" + container +
          (container.empty() ? "" : "/") + name)
      .str();
}

static StringRef getResourceName(StringRef key) {
  return key.split(':').second;
}

Variables::Variable &Variables::declare(StringRef key, StringRef name,
                                        RankedTensorType type) {
  auto [entry, isNew] = variables.try_emplace(key.str());
  if (isNew) {
    std::string unique = name.str();
    while (unique.empty() || !names.insert(unique).second)
      unique += "_" + std::to_string(variables.size());
    entry->second = {StringAttr::get(type.getContext(), unique), type};
  }
  return entry->second;
}

/// Runs the subgraphs of the CALL_ONCE operators in `graph`, at compile time.
LogicalResult Variables::runInitializers(Scope &scope, const Subgraph &graph) {
  ImplicitLocOpBuilder &b = scope.shared.b;
  OpBuilder::InsertionGuard guard(b);
  OwningOpRef<ModuleOp> discarded = ModuleOp::create(b.getLoc());
  b.setInsertionPointToStart(discarded->getBody());
  Scope caller(scope.shared, graph);
  for (const Operator *op : elementsOf(graph.getGraph().operators())) {
    if (graph.getOpcode(*op) != BuiltinOperator::CALL_ONCE)
      continue;
    Node node(caller, *op);
    if (int32_t subgraph = node.getOption(&CallOnceOptionsT::subgraph);
        initializers.insert(subgraph).second)
      caller.call(node, subgraph, {});
    if (node.hasFailed())
      return failure();
  }
  return success();
}

/// Declares the variable tensors of `graph`, and what it assigns that has no
/// initial value.
LogicalResult Variables::declareOthers(Scope &scope, const Subgraph &graph) {
  Location loc = scope.shared.b.getLoc();
  auto add = [&](StringRef key, StringRef name, int32_t tensor,
                 bool mayBeAssigned) {
    FailureOr<RankedTensorType> type = graph.getType(tensor, loc);
    if (failed(type) ||
        failed(verifyConstantSize(*type, [&] { return emitError(loc); })))
      return failure();
    if (!isSupportedElement(type->getElementType()) || getQuantizedAxis(*type))
      return LogicalResult(emitError(loc)
                           << "the variable '" << name
                           << "' has the unsupported type " << *type);
    declare(key, name, *type).mayBeAssigned |= mayBeAssigned;
    return success();
  };
  for (auto [index, tensor] :
       llvm::enumerate(elementsOf(graph.getGraph().tensors())))
    if (tensor->is_variable() &&
        failed(
            add(getKey(graph, index), graph.getTensorName(index), index, true)))
      return failure();

  // Another signature may have run earlier.
  bool hasOthers = elementsOf(graph.getModel().signature_defs()).size() > 1;
  DenseMap<int32_t, std::string> handles;
  for (const Operator *op : elementsOf(graph.getGraph().operators())) {
    SmallVector<int32_t> inputs = elementsOf(op->inputs());
    if (const auto *options = op->options_as<VarHandleOptions>())
      for (int32_t handle : elementsOf(op->outputs()))
        handles[handle] =
            getKey(textOf(options->container()), textOf(options->name()));
    if (graph.getOpcode(*op) != BuiltinOperator::ASSIGN_VARIABLE ||
        inputs.size() != 2 || inputs[1] == absentTensor)
      continue;
    if (std::string key = handles.lookup(inputs[0]);
        !key.empty() &&
        failed(add(key, getResourceName(key), inputs[1], hasOthers)))
      return failure();
  }
  return success();
}

LogicalResult Variables::declareAll(Scope &scope) {
  if (std::exchange(isDeclared, true))
    return success();
  Location loc = scope.shared.b.getLoc();
  SmallVector<Subgraph> graphs;
  for (uint32_t number :
       llvm::seq(scope.graph.getModel().subgraphs()->size())) {
    FailureOr<Subgraph> graph = scope.graph.openOther(number, loc);
    if (failed(graph))
      return failure();
    graphs.push_back(*graph);
  }
  isInitializing = true;
  for (const Subgraph &graph : graphs)
    if (failed(runInitializers(scope, graph)))
      return failure();
  isInitializing = false;
  scope.shared.b.setLoc(loc);
  for (const Subgraph &graph : graphs)
    if (failed(declareOthers(scope, graph)))
      return failure();
  return success();
}

/// As in the reference, only int8 starts at its zero point.
static DenseElementsAttr getZeros(RankedTensorType type) {
  Type storage = getStorageType(type.getElementType());
  if (!storage.isSignlessInteger(8) || storage == type.getElementType())
    return DenseElementsAttr::get(
        type.clone(storage),
        Attribute(Builder(type.getContext()).getZeroAttr(storage)));
  return DenseElementsAttr::get(
      type.clone(storage),
      static_cast<int8_t>(getQuantization(type).zeroPoint));
}

FailureOr<Value> Variables::read(Scope &scope, StringRef key) {
  ImplicitLocOpBuilder &b = scope.shared.b;
  if (failed(declareAll(scope)))
    return failure();
  auto *found = variables.find(key.str());
  if (found == variables.end() ||
      (!found->second.mayBeAssigned &&
       scope.shared.runtime != TFLiteRuntime::Micro))
    return b.emitError() << "the variable '" << getResourceName(key)
                         << "' is read before it is assigned";
  const Variable &variable = found->second;
  if (isInitializing)
    return Value(ConstantOp::create(b, variable.type, variable.initial));
  wasUsed = true;
  return Value(ReadOp::create(b, variable.type, variable.name.getValue()));
}

void Variables::assign(Node &node, StringRef key, Value value) {
  if (failed(declareAll(node.scope)))
    node.adopt(failure());
  DenseElementsAttr initial;
  if (isInitializing && !matchPattern(value, m_Constant(&initial)))
    initial = evaluateIfConstant(value);
  if (isInitializing &&
      (!initial || isControlFlow(node.b.getBlock()->getParentOp())))
    node.emitError()
        << "an initial value that is not a constant is unsupported";
  if (!variables.contains(key.str()))
    node.getStaticDims(value, node.getRank(value), "a variable");
  if (node.hasFailed())
    return;

  Variable &variable = declare(key, getResourceName(key),
                               dyn_cast<RankedTensorType>(value.getType()));
  if (getStorageType(getElementTypeOrSelf(value)) !=
          getStorageType(variable.type.getElementType()) ||
      failed(verifyCompatibleShape(value.getType(), variable.type))) {
    node.emitError() << "changing the variable '" << variable.name.getValue()
                     << "' from a " << variable.type << " to a "
                     << value.getType() << " is unsupported";
    return;
  }
  variable.mayBeAssigned = true;
  if (isInitializing) {
    variable.initial = initial;
    return;
  }
  wasUsed = true;
  AssignOp::create(node.b, variable.name.getValue(),
                   node.withElement(value, variable.type.getElementType()));
}

void Variables::addTo(func::FuncOp main, const Subgraph &graph) {
  if (variables.empty())
    return;
  auto module = main->getParentOfType<ModuleOp>();
  auto b = OpBuilder::atBlockEnd(module.getBody());
  for (const Variable &variable : llvm::make_second_range(variables))
    VariableOp::create(b, NameLoc::get(variable.name), variable.name,
                       variable.initial ? variable.initial
                                        : getZeros(variable.type),
                       TypeAttr::get(variable.type));

  // Other buffers hold metadata, which tools may add or rewrite.
  WeightsHash hash;
  DenseSet<uint32_t> seen{0};
  for (const SubGraph *each : elementsOf(graph.getModel().subgraphs()))
    for (const Tensor *tensor : elementsOf(each->tensors()))
      if (StringRef bytes =
              seen.insert(tensor->buffer()).second
                  ? graph.getBytes(
                        *graph.getModel().buffers()->Get(tensor->buffer()))
                  : "";
          !bytes.empty())
        hash.add({bytes.data(), bytes.size()});
  hash.attachTo(module);
}

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

void Node::assignVariableTensor(size_t input, Value value) {
  int32_t index = op.inputs()->Get(input);
  if (!scope.graph.getTensor(index).is_variable())
    emitError() << "expected a variable tensor as input " << input;
  else if (!hasFailed())
    scope.shared.variables.assign(
        *this, Variables::getKey(scope.graph, index),
        apply<ReshapeOp>(value, indices(getDims(inputs[input]))));
}

static Results importHandle(Node &node) {
  node.requireOptions<VarHandleOptionsT>();
  std::string container = node.getOption(&VarHandleOptionsT::container);
  std::string key =
      Variables::getKey(container, node.getOption(&VarHandleOptionsT::name));
  return {node.constant(DenseElementsAttr::get(
      RankedTensorType::get({}, node.resultElement), StringRef(key)))};
}

static StringRef readKey(Node &node) {
  DenseStringElementsAttr key;
  if (matchPattern(node[0], m_Constant(&key)))
    return key.getRawStringData().front();
  node.emitError() << "a variable that is chosen at run time is unsupported";
  return {};
}

static Results importRead(Node &node) {
  StringRef key = readKey(node);
  if (node.hasFailed())
    return {};
  FailureOr<Value> value = node.scope.shared.variables.read(node.scope, key);
  return failed(value) ? node.adopt(failure()) : Results{*value};
}

static Results importAssign(Node &node) {
  node.scope.shared.variables.assign(node, readKey(node), node[1]);
  return {};
}

// Its subgraph gives the initial values, so it must run before all else does.
static Results importCallOnce(Node &node) {
  node.requireOptions<CallOnceOptionsT>();
  node.getOption(&CallOnceOptionsT::subgraph);
  Variables &variables = node.scope.shared.variables;
  if (node.scope.depth != 0 || variables.isUsed())
    return node.emitError()
           << "unsupported in a subgraph, or after a variable is used";
  return failed(variables.declareAll(node.scope)) ? node.adopt(failure())
                                                  : Results();
}

ArrayRef<OperatorInfo> qgraph::tflite::getVariableOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {ASSIGN_VARIABLE, "hp>", Movable, importAssign},
      {CALL_ONCE, ">", Movable, importCallOnce},
      {READ_VARIABLE, "h>p", Movable, importRead},
      {VAR_HANDLE, ">h", Movable, importHandle},
  };
  return operators;
}
