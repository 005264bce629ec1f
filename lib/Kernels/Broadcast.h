//===- Broadcast.h - Loops over broadcast operands --------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_BROADCAST_H
#define QUANT_OPT_LIB_KERNELS_BROADCAST_H

#include "Kernels/Kernel.h"

namespace mlir::qexec {

/// A loop over the result, and how far each operand moves in one iteration.
struct Axis {
  qgraph::Polynomial size;
  SmallVector<qgraph::Polynomial, 2> strides;
};

/// The result's axes, outermost first, merged wherever every operand broadcasts
/// them alike. So many of the outer ones are left out.
SmallVector<Axis> collapseAxes(ValueRange operands, Value result,
                               size_t leftOut = 0);

/// Takes a chunk's first element in each operand and in the result, and its
/// size.
using ChunkFn = function_ref<void(ArrayRef<Index>, const Index &, int64_t)>;

/// Covers the result with chunks of the innermost axis, at most `width` long.
void forEachBroadcastChunk(KernelBuilder &b, ArrayRef<Axis> axes, int64_t width,
                           ChunkFn body);

/// A result, or one row of it, and where the operands' elements for it start.
struct Stretch {
  SmallVector<Axis> axes;
  SmallVector<Address, 2> inputs;
  Address output;
  ValueRange tables;
};
using StretchFn = std::function<void(KernelBuilder &, const Stretch &)>;

/// A kernel for an op that works element by element on `inputs`.
Kernel getPointwiseKernel(Operation *op, ValueRange inputs, size_t numTables,
                          const StretchFn &emit);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_BROADCAST_H
