//===- Packing.h - Weights in the order that kernels read them --*- C++ -*-===//
//
// The packed table has a block for each span of output channels: its biases,
// the operands of its scaler, then its weights step by step.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_KERNELS_PACKING_H
#define QUANT_OPT_LIB_KERNELS_PACKING_H

#include "Epilogue.h"

namespace mlir::qgraph::kernels {

/// A weighted sum whose weights and bias are known.
struct WeightedSum {
  /// Nothing if the weights or the bias arrive at run time.
  static std::optional<WeightedSum> read(WeightedSumOpInterface op);

  ConvShape shape;
  Epilogue epilogue;
  Quantization input{};
  /// Less their zero points, in `shape.layout`.
  std::vector<int16_t> weights;
  /// In place of those, for a float op.
  std::vector<float> reals;
  /// Zeros for a float op, whose epilogue adds the bias.
  std::vector<int32_t> bias;

  /// The most that a sum changes if each input does by one.
  int64_t getLargestGain() const;
  /// Never with 16-bit inputs, which have no byte product.
  bool weightsFitBytes() const;
  /// An i8 that, taken from each weight, leaves an i8.
  std::optional<int32_t> findWeightOffset() const;
  /// `sum(function(weight))` over an output channel's weights.
  int64_t sumWeights(int64_t channel, function_ref<int(int)> function) const;
};

/// Where the parts of a block lie.
struct BlockLayout {
  int64_t scalerOffset, weightsOffset;
  /// The stored size of one register of weights.
  int64_t weightBytes;
  int64_t bytes;
};

struct PackedWeights {
  BlockLayout layout;
  Bytes table;
};

PackedWeights packConvolution(const WeightedSum &sum, const ConvPlan &plan,
                              const Target &target);
/// All the blocks, for each phase in turn.
PackedWeights packDepthwise(const WeightedSum &sum, const DepthwisePlan &plan,
                            const Target &target);

/// A tile's first sums: each pixel starts from the block's biases.
Values loadBiases(KernelBuilder &b, Tile tile, const Address &block);

} // namespace mlir::qgraph::kernels

#endif // QUANT_OPT_LIB_KERNELS_PACKING_H
