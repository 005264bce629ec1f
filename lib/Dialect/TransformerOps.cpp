//===- TransformerOps.cpp - Block products and attention ------------------===//

#include "OpSupport.h"
#include "Weights.h"

using namespace mlir;
using namespace mlir::qgraph;

FailureOr<Shape> BlockMatMulOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  FailureOr<Dims> weights =
      getDimsOfRank(op.getWeights(), 2, "weights", emitError);
  if (failed(weights))
    return failure();
  return inferMatMul(op.getInput(), weights->back(), weights->front(),
                     emitError);
}

LogicalResult BlockMatMulOp::verify() {
  BlockRows weights(getWeights().getType());
  if (weights.rows == 0 || weights.depth == 0)
    return emitOpError("needs weights that are not empty");
  if (getQuantize() == InputScales::Whole && weights.blocks != 1)
    return emitOpError("quantizes its whole input, and so needs one block for "
                       "each row of weights, not ")
           << weights.blocks;
  return success();
}

FailureOr<Shape> AttentionOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  std::array<Dims, 3> parts;
  for (auto [dims, tensor, isSwapped] :
       llvm::zip_first(parts, op.getOperands(), op.getHeadsLast())) {
    FailureOr<Dims> own =
        getDimsOfRank(tensor, 4, "each of queries, keys and values", emitError);
    if (failed(own))
      return failure();
    dims = *own;
    if (isSwapped)
      std::swap(dims[1], dims[2]);
  }
  auto &[queries, keys, values] = parts;
  for (int axis : {0, 1, 2})
    if (failed(mergeInto(keys[axis], values[axis],
                         "the batches, heads and positions of keys and values",
                         emitError)))
      return failure();
  if (failed(mergeInto(queries[0], keys[0], "the batches", emitError)) ||
      failed(mergeInto(queries[3], keys[3], "the sizes of a query and a key",
                       emitError)) ||
      (op.getLength() &&
       failed(getDimsOfRank(op.getLength(), 0, "length", emitError))))
    return failure();
  if (ShapedType::isStaticShape({queries[1], keys[1]}) &&
      (keys[1] == 0 || queries[1] % keys[1] != 0))
    return emitError() << queries[1] << " heads of queries cannot share "
                       << keys[1] << " of keys";

  Dims scores{queries[0], queries[1], queries[2],
              op.getLength() ? ShapedType::kDynamic : keys[2]};
  if (op.getMask() &&
      failed(verifyBroadcastsTo(op.getMask(), scores, "a mask", emitError)))
    return failure();
  queries.back() = values.back();
  if (op.getHeadsLast()[Result])
    std::swap(queries[1], queries[2]);
  return Shape(queries);
}
