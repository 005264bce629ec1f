//===- Workspace.h - Where a graph's tensors and scratch lie ----*- C++ -*-===//

#ifndef QUANT_OPT_LIB_CONVERSION_WORKSPACE_H
#define QUANT_OPT_LIB_CONVERSION_WORKSPACE_H

#include "quant-opt/Conversion/Layers.h"
#include "quant-opt/Conversion/MemoryPlan.h"

namespace mlir::qgraph {

/// The tensor whose bytes `tensor` is a view of.
Value getOwner(Value tensor);

/// The tensors are placed first. Scratch then takes the gaps that they leave
/// within a budget: 5/4 of the peak of live tensors, and `spareBytes`.
class Workspace {
public:
  Workspace(func::FuncOp graph, ArrayRef<Operation *> steps,
            int64_t spareBytes);

  /// Nothing if the caller or a constant holds `owner`.
  std::optional<int64_t> getOffset(Value owner) const;
  /// The most scratch that `step` can have within the budget.
  int64_t getRoom(int64_t step) const;
  /// These return an offset. Scratch that has no room passes the budget.
  int64_t addScratch(int64_t step, int64_t size);
  int64_t addStatusByte() { return bytes++; }

  int64_t getBytes() const { return bytes; }
  /// What `buffersAttrName` holds.
  SmallVector<int64_t> describe() const;

private:
  struct Gap {
    int64_t offset, bytes;
  };

  void findLifetimes(func::FuncOp graph, ArrayRef<Operation *> steps);
  void findGaps(int64_t budget);

  DenseMap<Value, size_t> slots;
  /// The tensors' slots, and then the scratch.
  SmallVector<BufferLifetime> lifetimes;
  SmallVector<int64_t> offsets;
  size_t numTensorSlots = 0;
  /// For each step, in order. The last one lies above all live tensors.
  std::vector<SmallVector<Gap, 2>> gaps;
  int64_t peak = 0;
  int64_t bytes = 0;
};

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_CONVERSION_WORKSPACE_H
