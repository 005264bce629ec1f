//===- Broadcast.cpp - Loops over broadcast operands ----------------------===//

#include "Broadcast.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

SmallVector<Axis> kernels::collapseAxes(Operation *op) {
  ArrayRef<int64_t> result =
      cast<ShapedType>(op->getResult(0).getType()).getShape();
  SmallVector<int64_t, 2> inner(op->getNumOperands(), 1);
  SmallVector<Axis> axes;
  for (auto [fromEnd, size] : llvm::enumerate(llvm::reverse(result))) {
    if (size == 1)
      continue;
    Axis axis{size, {}};
    bool merges = !axes.empty();
    for (auto [i, type] : llvm::enumerate(op->getOperandTypes())) {
      ArrayRef<int64_t> dims = cast<ShapedType>(type).getShape();
      bool moves = fromEnd < dims.size() && dims.drop_back(fromEnd).back() != 1;
      axis.strides.push_back(moves ? inner[i] : 0);
      inner[i] *= moves ? size : 1;
      merges = merges && moves == (axes.back().strides[i] != 0);
    }
    if (merges)
      axes.back().size *= size;
    else
      axes.push_back(axis);
  }
  if (axes.empty())
    axes.push_back({1, inner});
  std::ranges::reverse(axes);
  return axes;
}

static void emitAxes(KernelBuilder &b, ArrayRef<Axis> axes, int64_t width,
                     ArrayRef<Index> inputs, const Index &output, ChunkFn body,
                     bool isOutermost = false) {
  const Axis &axis = axes.front();
  auto advance = [&](const Index &position) {
    SmallVector<Index, 2> moved;
    for (auto [input, stride] : llvm::zip_equal(inputs, axis.strides))
      moved.push_back(input + position * stride);
    return moved;
  };
  if (axes.size() == 1) {
    auto emitChunk = [&](const Index &first, int64_t size) {
      body(advance(first), output * axis.size + first, size);
    };
    return isOutermost ? b.forEachChunkOfShare(axis.size, width, emitChunk)
                       : b.forEachChunk(axis.size, width, emitChunk);
  }
  auto [begin, end] =
      isOutermost ? b.getShare(axis.size) : IndexRange{0, axis.size};
  b.loop(begin, end, [&](const Index &i) {
    emitAxes(b, axes.drop_front(), width, advance(i), output * axis.size + i,
             body);
  });
}

void kernels::forEachBroadcastChunk(KernelBuilder &b, ArrayRef<Axis> axes,
                                    int64_t width, ChunkFn body) {
  emitAxes(b, axes, width, SmallVector<Index, 2>(axes.front().strides.size()),
           0, body, /*isOutermost=*/true);
}
