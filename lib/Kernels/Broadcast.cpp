//===- Broadcast.cpp - Loops over broadcast operands ----------------------===//

#include "Kernels/Broadcast.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

SmallVector<Axis> qexec::collapseAxes(ValueRange operands, Value result,
                                      size_t leftOut) {
  Sizes all = getSizes(result);
  ArrayRef<Polynomial> sizes = ArrayRef(all).drop_front(leftOut);
  SmallVector<Polynomial, 2> inner(operands.size(), 1);
  SmallVector<Axis> axes;
  for (auto [fromEnd, size] : llvm::enumerate(llvm::reverse(sizes))) {
    if (size == 1)
      continue;
    Axis axis{size, {}};
    bool merges = !axes.empty();
    for (auto [i, type] : llvm::enumerate(operands.getTypes())) {
      Sizes own = getSizes(type);
      bool moves = fromEnd < own.size() && own.rbegin()[fromEnd] != 1;
      axis.strides.push_back(moves ? inner[i] : 0);
      inner[i] = inner[i] * (moves ? size : 1);
      merges = merges && moves == (axes.back().strides[i] != 0);
    }
    if (merges)
      axes.back().size = axes.back().size * size;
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
  Index count = b.get(axis.size);
  auto advance = [&](const Index &position) {
    SmallVector<Index, 2> moved;
    for (auto [input, stride] : llvm::zip_equal(inputs, axis.strides))
      moved.push_back(input + b.times(position, stride));
    return moved;
  };
  if (axes.size() == 1) {
    auto emitChunk = [&](const Index &first, int64_t size) {
      body(advance(first), b.times(output, axis.size) + first, size);
    };
    return isOutermost ? b.forEachChunkOfShare(count, width, emitChunk)
                       : b.forEachChunk(count, width, emitChunk);
  }
  auto [begin, end] = isOutermost ? b.getShare(count) : IndexRange{0, count};
  b.loop(begin, end, [&](const Index &i) {
    emitAxes(b, axes.drop_front(), width, advance(i),
             b.times(output, axis.size) + i, body);
  });
}

void qexec::forEachBroadcastChunk(KernelBuilder &b, ArrayRef<Axis> axes,
                                  int64_t width, ChunkFn body) {
  emitAxes(b, axes, width, SmallVector<Index, 2>(axes.front().strides.size()),
           0, body, /*isOutermost=*/true);
}

Kernel qexec::getPointwiseKernel(Operation *op, ValueRange inputs,
                                 size_t numTables, const StretchFn &emit) {
  Kernel kernel{.inputs = inputs, .isDivisible = true};
  auto getAxes = [op, tensors = kernel.inputs](size_t leftOut) {
    return collapseAxes(tensors, op->getResult(0), leftOut);
  };
  kernel.emit = [=](KernelBuilder &b, const KernelBuffers &buffers) {
    Stretch all{getAxes(0), {}, {buffers.output, 0}, buffers.tables};
    for (Value input : buffers.inputs)
      all.inputs.push_back({input, 0});
    emit(b, all);
  };
  auto emitBand = [=](KernelBuilder &b, const Band &band) {
    band.forEachRow(b, [&](const Index &row, const Address &output) {
      Stretch stretch{getAxes(band.rowAxes), {}, output, band.buffers.tables};
      for (size_t input : llvm::seq(band.layouts.size()))
        stretch.inputs.push_back(band.locate(b, input, row));
      emit(b, stretch);
    });
  };
  kernel.band = {emitBand, numTables};
  return kernel;
}
