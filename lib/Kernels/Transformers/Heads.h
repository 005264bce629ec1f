//===- Heads.h - Where the tensors of attention lie -------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_TRANSFORMERS_HEADS_H
#define QUANT_OPT_LIB_KERNELS_TRANSFORMERS_HEADS_H

#include "Kernels/Kernel.h"

namespace mlir::qexec {

struct HeadShape {
  explicit HeadShape(qgraph::AttentionOp op);

  /// The heads of keys in a batch, and the heads of queries that share each.
  int64_t keyHeads, sharers;
  int64_t keySize, valueSize;
  int64_t mostQueries, mostKeys;
};

/// A *group* is one head of keys and values. Its *rows* are all queries that
/// read it, position by position.
class Heads : public HeadShape {
public:
  Heads(qgraph::AttentionOp op, KernelBuilder &b, const KernelBuffers &buffers);

  struct Place {
    Index batch, keyHead, head, position;
  };
  Place find(const Index &group, const Index &row) const;

  Address locateQuery(const Place &query) const;
  Address locateKey(const Place &query, const Index &key) const;
  Address locateValue(const Place &query, const Index &key) const;
  Address locateResult(const Place &query) const;

  /// Scales and masks a vector of dot products, the first of which is for
  /// `key`.
  Value finishScores(Value dots, const Place &query, const Index &key) const;
  /// From the partial sums of exponentials.
  Value getDivisor(Value sums) const;

  const KernelBuffers &buffers;
  Index groups, rows, keys;

private:
  Address locate(qgraph::AttentionOp::Part part, const Index &batch,
                 const Index &head, const Index &position) const;

  mutable qgraph::AttentionOp op;
  KernelBuilder &b;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_TRANSFORMERS_HEADS_H
