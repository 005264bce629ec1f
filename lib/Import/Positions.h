//===- Positions.h - Reading and writing by indices -------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_POSITIONS_H
#define QUANT_OPT_LIB_IMPORT_POSITIONS_H

#include "NodeBuilder.h"

namespace mlir::qgraph {

/// Takes an i64 index and its axis's size, and gives the place that it means:
/// a negative one if it is an error.
using PlaceFn = function_ref<Formula(const Formula &, const Formula &)>;
/// Takes what is there and an update.
using CombineFn = function_ref<Formula(const Formula &, const Formula &)>;

/// Some slices of a tensor, whose leading axes count as one.
struct Positions {
  /// The last axis of `indices` has one for each axis after `batchAxes`, which
  /// it shares with `tensor`.
  static Positions ofTuples(NodeBuilder &node, Value tensor, Value indices,
                            int64_t batchAxes, PlaceFn place);
  /// Each index replaces its own coordinate along `axis`.
  static Positions ofElements(NodeBuilder &node, Value tensor, Value indices,
                              int64_t axis, PlaceFn place);

  Value gather(NodeBuilder &node) const { return node.gather(rows, flat, 0); }
  /// The tensor after each of `updates` in turn. Without `combine` they replace
  /// what is there.
  Value scatter(NodeBuilder &node, Value updates,
                CombineFn combine = nullptr) const;

  Value tensor, rows, flat;
};

/// Whether each place along a new `axis` of `depth` is the one that `indices`
/// name.
Formula isHot(NodeBuilder &node, Value indices, Value depth, int64_t axis);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_IMPORT_POSITIONS_H
