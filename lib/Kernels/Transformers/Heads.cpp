//===- Heads.cpp - Where the tensors of attention lie ---------------------===//

#include "Heads.h"

#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static Value getTensor(AttentionOp op, AttentionOp::Part part) {
  return part == AttentionOp::Result ? op.getResult() : op->getOperand(part);
}

/// `values`, which follow a part's axes, for `[batch, heads, positions, size]`.
template <typename List>
static List orient(List values, AttentionOp op, AttentionOp::Part part) {
  if (op.getHeadsLast()[part])
    std::swap(values[1], values[2]);
  return values;
}

HeadShape::HeadShape(AttentionOp op) {
  Dims queries = orient(Dims(op.getQueries().getType().getShape()), op,
                        AttentionOp::Queries);
  Dims keys =
      orient(Dims(op.getKeys().getType().getShape()), op, AttentionOp::Keys);
  keyHeads = keys[1];
  sharers = queries[1] / keyHeads;
  keySize = keys[3];
  valueSize = op.getType().getShape().back();
  mostQueries = queries[2];
  mostKeys = keys[2];
}

Heads::Heads(AttentionOp op, KernelBuilder &b, const KernelBuffers &buffers)
    : HeadShape(op), buffers(buffers), op(op), b(b) {
  Sizes queries = orient(getSizes(op.getQueries()), op, AttentionOp::Queries);
  groups = b.get(queries[0] * keyHeads);
  rows = b.get(queries[2] * sharers);
  keys = b.get(orient(getSizes(op.getKeys()), op, AttentionOp::Keys)[2]);
  if (!op.getLength())
    return;
  Value length = computeFormula(
      b, b.loadScalar({buffers.inputs.back(), 0}, b.getI64Type()),
      [](ArrayRef<Formula> v) { return clamp(v[0], 0.0, maxElements); });
  keys = b.min(keys,
               Value(arith::IndexCastOp::create(b, b.getIndexType(), length)));
  if (Sizes mask = op.getMask() ? getSizes(op.getMask()) : Sizes();
      !mask.empty() && mask.back() != 1)
    keys = b.min(keys, b.get(mask.back()));
}

Heads::Place Heads::find(const Index &group, const Index &row) const {
  Index keyHead = b.remainder(group, keyHeads);
  return {b.quotient(group, keyHeads), keyHead,
          keyHead * sharers + b.remainder(row, sharers),
          b.quotient(row, sharers)};
}

Address Heads::locate(AttentionOp::Part part, const Index &batch,
                      const Index &head, const Index &position) const {
  Sizes strides = orient(getStrides(getSizes(getTensor(op, part))), op, part);
  Index first = b.times(batch, strides[0]);
  first = first + b.times(head, strides[1]);
  return {part == AttentionOp::Result ? buffers.output : buffers.inputs[part],
          (first + b.times(position, strides[2])) * 4};
}

Address Heads::locateQuery(const Place &query) const {
  return locate(AttentionOp::Queries, query.batch, query.head, query.position);
}

Address Heads::locateKey(const Place &query, const Index &key) const {
  return locate(AttentionOp::Keys, query.batch, query.keyHead, key);
}

Address Heads::locateValue(const Place &query, const Index &key) const {
  return locate(AttentionOp::Values, query.batch, query.keyHead, key);
}

Address Heads::locateResult(const Place &query) const {
  return locate(AttentionOp::Result, query.batch, query.head, query.position);
}

Value Heads::finishScores(Value dots, const Place &query,
                          const Index &key) const {
  Value scores = arith::MulFOp::create(
      b, dots, floatLike(b, dots, op.getScale().convertToFloat()));
  if (!op.getMask())
    return scores;
  Sizes sizes = getSizes(op.getMask());
  sizes.insert(sizes.begin(), 4 - sizes.size(), 1);
  Index first;
  for (auto [size, stride, index] : llvm::zip_equal(
           sizes, getStrides(sizes),
           std::array{query.batch, query.head, query.position, key}))
    first = first + b.times(index, size == 1 ? 0 : stride);
  Address from{buffers.inputs[3], first * 4};
  return arith::AddFOp::create(
      b, scores,
      sizes.back() == 1 ? b.loadSplat(from, b.getF32Type(), getLanes(dots))
                        : b.load(from, b.getF32Type(), getLanes(dots)));
}

// The largest score gives 1, so the total is less only if there is no key.
Value Heads::getDivisor(Value sums) const {
  return computeFormula(
      b, Value(vector::ExtractOp::create(b, b.addHalves(sums), 0)),
      [](ArrayRef<Formula> v) { return max(v[0], 1.0); });
}
