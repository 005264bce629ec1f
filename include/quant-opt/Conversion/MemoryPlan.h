//===- MemoryPlan.h - Buffers in one workspace ------------------*- C++ -*-===//
//
// Deprecated: `--place-tensors` puts the offsets in the schedule.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_CONVERSION_MEMORYPLAN_H
#define QUANT_OPT_CONVERSION_MEMORYPLAN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>

namespace mlir::qgraph {

/// A buffer that is in use from step `first` to step `last`, both included.
struct BufferLifetime {
  int64_t bytes, first, last;
};

struct MemoryPlan {
  llvm::SmallVector<int64_t> offsets;
  int64_t bytes = 0;
};

/// Gives each buffer an aligned offset, so that buffers in use at the same step
/// do not overlap.
MemoryPlan planMemory(llvm::ArrayRef<BufferLifetime> buffers,
                      int64_t alignment);

} // namespace mlir::qgraph

#endif // QUANT_OPT_CONVERSION_MEMORYPLAN_H
