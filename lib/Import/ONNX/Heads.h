//===- Heads.h - What the attention operators share -------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_ONNX_HEADS_H
#define QUANT_OPT_LIB_IMPORT_ONNX_HEADS_H

#include "Node.h"

namespace mlir::qgraph::onnx {

/// Queries, keys or values, as `[batch, heads, positions, size]`.
struct Heads {
  /// From that, or from `[batch, positions, count * size]`.
  static Heads read(Node &node, Value tensor, int64_t count);

  /// With the heads before the positions.
  Value getPlain(Node &node) const;
  Value countPositions(Node &node) const {
    return node.getSize(tensor, areLast ? 1 : 2);
  }
  /// In the shape that it was read from.
  Value join(Node &node) const;
  /// `past`, if there is one, and then these positions.
  Heads after(Node &node, Value past) const;
  /// Turns pairs of the first `width` elements. The two tables are
  /// `[batch, positions, width / 2]`.
  Heads rotate(Node &node, Value cosines, Value sines, int64_t width,
               bool isInterleaved) const;

  Value tensor;
  /// Whether the middle axes are swapped.
  bool areLast;
};

struct Attention {
  /// Takes the scale from the node.
  Attention(Node &node, Heads queries, Heads keys, Heads values);

  /// The places of the keys, and those of the queries with the first at
  /// `offset`. They broadcast to the scores.
  Formula getKeyPlaces() const;
  Formula getQueryPlaces(const Formula &offset) const;
  /// `[batch]`, shaped to broadcast likewise.
  Formula alongBatch(Value vector) const {
    return node.alongAxis(vector, 0, 4);
  }
  void addToScores(const Formula &term) { mask = mask ? *mask + term : term; }
  void keepOnly(const Formula &isKept,
                float penalty = -std::numeric_limits<float>::infinity());

  /// The scores, then capped, then masked, and then their softmax.
  SmallVector<Value, 4> getSteps() const;
  /// The result, in the layout of the queries.
  Heads build() const;

  Node &node;
  Heads queries, keys, values;
  float scale, softcap = 0;
  std::optional<Formula> mask;
};

} // namespace mlir::qgraph::onnx

#endif // QUANT_OPT_LIB_IMPORT_ONNX_HEADS_H
