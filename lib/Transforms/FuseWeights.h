//===- FuseWeights.h - Integer weights and biases ---------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_FUSEWEIGHTS_H
#define QUANT_OPT_LIB_TRANSFORMS_FUSEWEIGHTS_H

#include "FoldSet.h"

namespace mlir::qgraph {

/// The float bias of a weighted sum, and the batch norm after it, as
/// `sum * factors[c] + offsets[c]`.
struct ChannelAffine {
  SmallVector<double> factors, offsets;
  /// The result of the last op that this stands for.
  Value result;
};

/// The axis of the weights that counts the output channels.
int64_t getChannelAxis(WeightedSumOpInterface op);

/// Fails if the bias is not a constant. The weights' shape must be static.
FailureOr<ChannelAffine> readChannelAffine(WeightedSumOpInterface op);

/// Whether the int32 sums of `op` on the quantized `weights` cannot overflow,
/// and have one scale for each channel, which float32 holds.
bool haveExactSums(WeightedSumOpInterface op, const Quantization &input,
                   Value weights);

/// Sets `operands`, which hold the quantized input and weights, to those of the
/// integer form of `op`. Gives a refusal, or else skips.
Outcome buildIntegerWeights(FoldBuilder &b, WeightedSumOpInterface op,
                            const ChannelAffine &affine, float outputScale,
                            SmallVectorImpl<Value> &operands);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_FUSEWEIGHTS_H
