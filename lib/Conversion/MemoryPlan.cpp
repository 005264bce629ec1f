//===- MemoryPlan.cpp - Buffers in one workspace --------------------------===//

#include "quant-opt/Conversion/MemoryPlan.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::qgraph;

// Largest first, each into the lowest gap that holds it: small buffers then
// fill the holes between large ones.
MemoryPlan mlir::qgraph::planMemory(llvm::ArrayRef<BufferLifetime> buffers,
                                    int64_t alignment) {
  auto bySize = llvm::to_vector(llvm::seq(buffers.size()));
  llvm::sort(bySize, [&](size_t a, size_t b) {
    return std::pair(-buffers[a].bytes, a) < std::pair(-buffers[b].bytes, b);
  });

  MemoryPlan plan;
  plan.offsets.resize(buffers.size());
  llvm::SmallVector<size_t> byOffset;
  for (size_t index : bySize) {
    const BufferLifetime &buffer = buffers[index];
    int64_t offset = 0;
    for (size_t placed : byOffset) {
      const BufferLifetime &other = buffers[placed];
      if (other.last < buffer.first || buffer.last < other.first)
        continue;
      if (offset + buffer.bytes <= plan.offsets[placed])
        break;
      int64_t end = plan.offsets[placed] + other.bytes;
      offset =
          std::max(offset, llvm::divideCeilSigned(end, alignment) * alignment);
    }
    plan.offsets[index] = offset;
    plan.bytes = std::max(plan.bytes, offset + buffer.bytes);
    byOffset.insert(
        llvm::partition_point(
            byOffset, [&](size_t i) { return plan.offsets[i] <= offset; }),
        index);
  }
  return plan;
}
