//===- State.h - How a module's variables lie in memory ---------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_DIALECT_STATE_H
#define QUANT_OPT_LIB_DIALECT_STATE_H

#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// On a module, an integer. It stays the same as passes change the weights.
constexpr StringLiteral weightsHashAttrName = "qgraph.weights_hash";

/// Sets that attribute from the bytes of each of a model's constants.
class WeightsHash {
public:
  void add(ArrayRef<char> constant);
  void attachTo(ModuleOp module) const;

private:
  SmallVector<uint64_t> hashes;
};

/// The variables in their order, each at the next multiple of its element's
/// size. Saved states rely on this, so it is no decision of the schedule.
struct StateLayout {
  static FailureOr<StateLayout> get(ModuleOp module);

  Bytes getInitialBytes() const;
  /// A hash of the variables and the weights.
  uint64_t getId() const;

  ModuleOp module;
  DenseMap<StringAttr, int64_t> offsets;
  int64_t size = 0;
};

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_STATE_H
