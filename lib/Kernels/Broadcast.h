//===- Broadcast.h - Loops over broadcast operands --------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_BROADCAST_H
#define QUANT_OPT_LIB_KERNELS_BROADCAST_H

#include "KernelBuilder.h"

namespace mlir::qgraph::kernels {

/// A loop over the result, and how far each operand moves in one iteration.
struct Axis {
  int64_t size;
  SmallVector<int64_t, 2> strides;
};

/// The result's axes, outermost first, merged wherever every operand broadcasts
/// them alike.
SmallVector<Axis> collapseAxes(Operation *op);

/// Takes a chunk's first element in each operand and in the result, and its
/// size.
using ChunkFn = function_ref<void(ArrayRef<Index>, const Index &, int64_t)>;

/// Covers the result with chunks of the innermost axis, at most `width` long.
void forEachBroadcastChunk(KernelBuilder &b, ArrayRef<Axis> axes, int64_t width,
                           ChunkFn body);

} // namespace mlir::qgraph::kernels

#endif // QUANT_OPT_LIB_KERNELS_BROADCAST_H
