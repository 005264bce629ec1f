//===- Scope.h - The tensors of one call of a subgraph ----------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_SCOPE_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_SCOPE_H

#include "Node.h"
#include "Selection.h"
#include "Variables.h"

namespace mlir::qgraph::tflite {

/// What all the subgraphs of an import share.
struct SharedState {
  ImplicitLocOpBuilder &b;
  TFLiteRuntime runtime;
  Variables variables;
  /// A subgraph counts each time that it is called.
  int64_t numNodes = 0;
};

/// Imports a subgraph's operators, which are stored in running order.
class Scope {
public:
  Scope(SharedState &shared, Subgraph graph, int depth = 0)
      : shared(shared), graph(std::move(graph)), depth(depth) {}

  /// Gives the positions of the operators that it reports.
  DenseSet<size_t> reportUnsupported(const Selection &selection);
  LogicalResult importOperators(const Selection &selection);
  /// Imports another subgraph here, and gives its outputs.
  Results call(Node &caller, int64_t subgraph, ValueRange arguments);

  LogicalResult define(int32_t index, Value value);
  FailureOr<Value> getValue(int32_t index);
  /// The inputs of the operator that gave a tensor, if that has one of
  /// `opcodes`; else none.
  SmallVector<int32_t> getOperands(int32_t index,
                                   ArrayRef<BuiltinOperator> opcodes) const;
  /// The ops that give the tensors.
  DenseSet<Operation *> getDefiningOps() const;

  SharedState &shared;
  const Subgraph graph;
  const int depth;

private:
  Location locate(const Operator &op, size_t position) const;
  LogicalResult readInputs(Node &node, const OperatorInfo &info);
  LogicalResult importOperator(const Operator &op, const Selection &selection);

  DenseMap<int32_t, Value> values;
  DenseMap<int32_t, const Operator *> producers;
};

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_SCOPE_H
