//===- Scope.cpp - The tensors of one call of a subgraph ------------------===//

#include "Scope.h"

#include "../UnsupportedOps.h"
#include "Dialect/ControlFlow.h"
#include "Operators.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

/// Operators have no names, so a node goes by its first result's.
Location Scope::locate(const Operator &op, size_t position) const {
  SmallVector<int32_t> outputs = elementsOf(op.outputs());
  return NameLoc::get(shared.b.getStringAttr(
      outputs.empty() ? "node" + std::to_string(position)
                      : graph.getTensorName(outputs[0])));
}

DenseSet<size_t> Scope::reportUnsupported(const Selection &selection) {
  UnsupportedOps unsupported("operator");
  DenseSet<size_t> positions;
  for (auto [i, op] : selection.operators) {
    if (std::string what = describeIfUnsupported(graph, *op); !what.empty()) {
      unsupported.add(what, locate(*op, i));
      positions.insert(i);
    }
  }
  (void)unsupported.report();
  return positions;
}

LogicalResult Scope::define(int32_t index, Value value) {
  if (graph.getTensor(index).is_variable())
    return shared.b.emitError()
           << "the variable tensor '" << graph.getTensorName(index)
           << "' is an input or a result, which is unsupported";
  if (!values.try_emplace(index, value).second)
    return shared.b.emitError()
           << "tensor '" << graph.getTensorName(index) << "' is defined twice";
  return success();
}

FailureOr<Value> Scope::getValue(int32_t index) {
  ImplicitLocOpBuilder &b = shared.b;
  if (Value known = values.lookup(index))
    return known;
  if (graph.getTensor(index).is_variable())
    return shared.variables.read(*this, Variables::getKey(graph, index));
  std::string name = graph.getTensorName(index);
  FailureOr<DenseElementsAttr> data = graph.getData(index, b.getLoc());
  if (failed(data))
    return failure();
  if (!*data)
    return b.emitError() << "tensor '" << name
                         << "' is read, but is no input, constant or result "
                            "of an earlier node";
  Value constant = ConstantOp::create(b, NameLoc::get(b.getStringAttr(name)),
                                      *graph.getType(index, b.getLoc()), *data);
  values[index] = constant;
  return constant;
}

SmallVector<int32_t>
Scope::getOperands(int32_t index, ArrayRef<BuiltinOperator> opcodes) const {
  const Operator *op = producers.lookup(index);
  return op && llvm::is_contained(opcodes, graph.getOpcode(*op))
             ? elementsOf(op->inputs())
             : SmallVector<int32_t>();
}

DenseSet<Operation *> Scope::getDefiningOps() const {
  DenseSet<Operation *> defining;
  for (Value tensor : values.values())
    if (!isa<StringType>(getElementTypeOrSelf(tensor)))
      defining.insert(tensor.getDefiningOp());
  return defining;
}

LogicalResult Scope::readInputs(Node &node, const OperatorInfo &info) {
  SmallVector<int32_t> inputs = elementsOf(node.op.inputs());
  std::string letters = getInputLetters(info, inputs.size());
  if (inputs.size() > letters.size())
    return node.emitError() << "expected at most " << letters.size()
                            << " inputs, found " << inputs.size();
  inputs.resize(letters.size(), absentTensor);
  for (auto [position, index] : llvm::enumerate(inputs)) {
    if (index == absentTensor && llvm::isLower(letters[position]))
      return node.emitError() << "input " << position << " is missing";
    FailureOr<Value> value = index == absentTensor ? Value() : getValue(index);
    if (failed(value))
      return failure();
    node.inputs.push_back(*value);
  }
  return success();
}

LogicalResult Scope::importOperator(const Operator &op,
                                    const Selection &selection) {
  ImplicitLocOpBuilder &b = shared.b;
  const OperatorInfo &info = *lookupOperator(graph, op);
  Node node(*this, op);
  SmallVector<int32_t> outputs = elementsOf(op.outputs());
  if (size_t count = getResultLetters(info, outputs.size()).size();
      outputs.size() != count)
    return node.emitError()
           << "expected " << count << (count == 1 ? " output" : " outputs")
           << ", found " << outputs.size();
  if (failed(readInputs(node, info)))
    return failure();
  SmallVector<Type> elements;
  for (int32_t index : outputs) {
    FailureOr<Type> element = graph.getElementType(index, b.getLoc());
    if (failed(element))
      return failure();
    elements.push_back(*element);
  }
  if (!outputs.empty()) {
    node.resultElement = elements[0];
    node.storedResult = &graph.getTensor(outputs[0]);
  }

  Results results = info.translate(node);
  if (std::string option = node.options.findUnread(); !option.empty())
    node.emitError() << "unsupported option " << option;
  if (results.size() != outputs.size())
    node.emitError() << "expected " << results.size() << " outputs, found "
                     << outputs.size();
  if (node.hasFailed())
    return failure();
  for (auto [index, element, result] :
       llvm::zip_equal(outputs, elements, results)) {
    Value value = node.withElement(result, element);
    producers[index] = &op;
    // Each part of a split goes by its own tensor's name.
    if (Operation *last = value.getDefiningOp(); outputs.size() > 1 && last &&
                                                 last->getNumResults() == 1 &&
                                                 last->getLoc() == b.getLoc())
      last->setLoc(NameLoc::get(b.getStringAttr(graph.getTensorName(index))));
    // A result that the cut feeds keeps the fed value.
    if (node.hasFailed() ||
        (!selection.isFed(index) && failed(define(index, value))))
      return failure();
  }
  return success();
}

LogicalResult Scope::importOperators(const Selection &selection) {
  shared.numNodes += std::ssize(selection.operators);
  if (failed(verifyNodeCount(shared.numNodes, shared.b.getLoc())))
    return failure();
  for (auto [i, op] : selection.operators) {
    shared.b.setLoc(locate(*op, i));
    if (failed(importOperator(*op, selection)))
      return failure();
  }
  return success();
}

Results Scope::call(Node &caller, int64_t subgraph, ValueRange arguments) {
  Location loc = shared.b.getLoc();
  FailureOr<Subgraph> callee = graph.openOther(subgraph, loc);
  if (failed(callee) || failed(verifyNesting(depth + 1, loc)))
    return caller.adopt(failure());
  Scope inner(shared, *callee, depth + 1);
  Selection whole = *select(*callee, {}, loc.getContext());
  if (whole.inputs.size() != arguments.size())
    return caller.emitError()
           << "subgraph " << subgraph << " takes " << whole.inputs.size()
           << " inputs, and is given " << arguments.size();
  if (!inner.reportUnsupported(whole).empty())
    return caller.adopt(failure());
  // Stored values cross the edges of a subgraph as they are.
  for (auto [index, argument] : llvm::zip_equal(whole.inputs, arguments)) {
    FailureOr<Type> element = callee->getElementType(index, loc);
    if (failed(element) ||
        failed(inner.define(index, caller.withElement(argument, *element))))
      return caller.adopt(failure());
  }
  if (caller.hasFailed() || failed(inner.importOperators(whole)))
    return caller.adopt(failure());
  shared.b.setLoc(loc);
  Results results;
  for (int32_t index : whole.outputs) {
    FailureOr<Value> result = inner.getValue(index);
    if (failed(result))
      return caller.adopt(failure());
    results.push_back(*result);
  }
  return results;
}
