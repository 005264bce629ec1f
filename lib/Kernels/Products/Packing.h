//===- Packing.h - Weights in the order that kernels read them --*- C++ -*-===//
//
// The packed table has a block for each span of output channels: its biases,
// the operands of its epilogue, then its weights step by step. Operands that
// all blocks share come once, at the end.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_KERNELS_PRODUCTS_PACKING_H
#define QUANT_OPT_LIB_KERNELS_PRODUCTS_PACKING_H

#include "Kernels/Epilogue.h"
#include "WeightedSum.h"

namespace mlir::qexec {

/// Where the parts of a block lie.
struct BlockLayout {
  BlockLayout(const ConvPlan &plan, int64_t steps, const Epilogue &epilogue);
  BlockLayout(const DepthwisePlan &plan, const Epilogue &epilogue);

  /// A register for each vector of the tile.
  Values loadBiases(KernelBuilder &b, const Address &block) const;
  Address locateOperands(const Address &block) const;
  /// The weights of `vector` in the step that starts at `weights`.
  Value loadWeights(KernelBuilder &b, const Address &weights,
                    int64_t vector) const;

  const Microkernel &microkernel;
  int64_t vectors;
  bool narrowWeights = false, nibbleWeights = false;
  int32_t weightOffset = 0;

  int64_t operandsOffset = 0, weightsOffset = 0;
  /// The stored size of one step's weights: for a vector, and for them all.
  int64_t vectorBytes = 0, stepBytes = 0;
  int64_t bytes = 0;
  int64_t sharedBytes = 0;

private:
  void setSizes(int64_t steps, const Epilogue &epilogue);
};

/// `runTaps` taps at a time are filled up to whole steps.
qgraph::Bytes packConvolution(const WeightedSum &sum, int64_t runTaps,
                              const BlockLayout &layout,
                              const Epilogue &epilogue);
/// Blocks with no weights, for `count` channels from `first`.
qgraph::Bytes packHeads(const WeightedSum &sum, int64_t first, int64_t count,
                        const ConvPlan &plan, const Epilogue &epilogue);
/// All the blocks, for each phase in turn.
qgraph::Bytes packDepthwise(const WeightedSum &sum, const DepthwisePlan &plan,
                            const Epilogue &epilogue);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_PRODUCTS_PACKING_H
