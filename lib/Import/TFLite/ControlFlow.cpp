//===- ControlFlow.cpp - Branches, loops and the lists in them ------------===//

#include "../Regions.h"
#include "Scope.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

static Results importIf(Node &node) {
  node.requireOptions<IfOptionsT>();
  int32_t ifTrue = node.getOption(&IfOptionsT::then_subgraph);
  int32_t ifFalse = node.getOption(&IfOptionsT::else_subgraph);
  return buildIf(node, node[0], [&](bool holds) {
    Results results = node.scope.call(node, holds ? ifTrue : ifFalse,
                                      ValueRange(node.inputs).drop_front());
    for (auto [result, tensor] :
         llvm::zip(results, elementsOf(node.op.outputs())))
      result = node.withElement(
          result, *node.scope.graph.getElementType(tensor, node.b.getLoc()));
    return results;
  });
}

static Results importWhile(Node &node) {
  node.requireOptions<WhileOptionsT>();
  int32_t test = node.getOption(&WhileOptionsT::condition_subgraph);
  int32_t body = node.getOption(&WhileOptionsT::body_subgraph);
  FailureOr<Subgraph> graph = node.scope.graph.openOther(body, node.b.getLoc());
  if (failed(graph))
    return node.adopt(failure());

  // The subgraphs must see weights and handles for the constants that they are.
  BitVector isFixed(node.inputs.size());
  for (auto [place, from, to] : llvm::zip(
           llvm::seq(isFixed.size()), elementsOf(graph->getGraph().inputs()),
           elementsOf(graph->getGraph().outputs())))
    isFixed[place] = from == to;
  auto call = [&](int32_t subgraph, Values arguments) {
    for (unsigned place : isFixed.set_bits())
      arguments[place] = node[place];
    return node.scope.call(node, subgraph, arguments);
  };
  return buildWhile(
      node, node.inputs,
      [&](ValueRange carried) { return call(test, Values(carried)); },
      [&](ValueRange carried) {
        Results results = call(body, Values(carried));
        for (auto [place, next, last] :
             llvm::zip(llvm::seq(isFixed.size()), results, carried))
          next = isFixed[place]
                     ? last
                     : node.withElement(next, getElementTypeOrSelf(last));
        return results;
      });
}

/// Whether `tensor` is a constant list of nothing but `value`.
static bool holdsOnly(Scope &scope, int32_t tensor, int64_t value) {
  std::optional<Dims> list = getConstantInts(*scope.getValue(tensor));
  return list &&
         llvm::all_of(*list, [&](int64_t entry) { return entry == value; });
}

/// The scalar with which the list `tensor` starts, if it goes on with `rest`.
static std::optional<int32_t> findFirstEntry(Scope &scope, int32_t tensor,
                                             int64_t rest) {
  using enum BuiltinOperator;
  SmallVector<int32_t> parts = scope.getOperands(tensor, CONCATENATION);
  if (parts.size() == 2 && holdsOnly(scope, parts[1], rest))
    tensor = parts[0];
  SmallVector<int32_t> scalar =
      scope.getOperands(tensor, {EXPAND_DIMS, RESHAPE});
  if (scalar.empty() || !getShapeOf(*scope.getValue(scalar[0])).hasRank() ||
      !getShapeOf(*scope.getValue(scalar[0])).getDims().empty())
    return std::nullopt;
  return scalar[0];
}

// The converter writes `list[i] = x` as concat(list[:i], [x], list[i + 1:]),
// whose parts have sizes that change from trip to trip.
Value qgraph::tflite::importAsSlotWrite(Node &node) {
  using enum BuiltinOperator;
  Scope &scope = node.scope;
  if (node.inputs.size() != 3 ||
      node.getOption(&ConcatenationOptionsT::axis) != 0 ||
      !llvm::all_equal({node.getElement(0), node.getElement(1),
                        node.getElement(2), node.resultElement}))
    return {};
  SmallVector<int32_t> head =
      scope.getOperands(node.op.inputs()->Get(0), SLICE);
  SmallVector<int32_t> tail =
      scope.getOperands(node.op.inputs()->Get(2), SLICE);
  if (head.empty() || tail.empty() || head[0] != tail[0] ||
      !holdsOnly(scope, head[1], 0) || !holdsOnly(scope, tail[2], -1))
    return {};
  std::optional<int32_t> index = findFirstEntry(scope, head[2], -1);
  std::optional<int32_t> next = findFirstEntry(scope, tail[1], 0);
  SmallVector<int32_t> sum =
      next ? scope.getOperands(*next, ADD) : SmallVector<int32_t>();
  Shape slot = getShapeOf(node[1]);
  if (!index || sum.empty() || !llvm::is_contained(sum, *index) ||
      !holdsOnly(scope, sum[sum[0] == *index], 1) || !slot.hasRank() ||
      slot.getDims().take_front() != ArrayRef<int64_t>(1))
    return {};
  Value list = node.withResultElement(*scope.getValue(head[0]));
  return node.apply<PutOp>(list, node.squeeze(node[1], 0),
                           *scope.getValue(*index), 0);
}

ArrayRef<OperatorInfo> qgraph::tflite::getControlFlowOperators() {
  using enum BuiltinOperator;
  static const OperatorInfo operators[] = {
      {IF, "bA*>A*", Movable, importIf},
      {WHILE, "A*>A*", Movable, importWhile},
  };
  return operators;
}
