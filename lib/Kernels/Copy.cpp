//===- Copy.cpp - Transposes and slices -----------------------------------===//

#include "Broadcast.h"
#include "Kernels.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "quant-opt/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

/// Drops axes of size 1, and joins those that follow each other in the input.
static SmallVector<Axis> mergeAxes(ArrayRef<Axis> axes) {
  SmallVector<Axis> merged;
  for (const Axis &axis : axes) {
    if (axis.size == 1)
      continue;
    if (!merged.empty() &&
        merged.back().strides[0] == axis.size * axis.strides[0])
      merged.back() = {merged.back().size * axis.size, axis.strides};
    else
      merged.push_back(axis);
  }
  if (merged.empty())
    merged.push_back({1, {1}});
  return merged;
}

/// The innermost of `axes` is a run of adjacent elements, from the `first`.
static Layer copyRuns(Value input, const SmallVector<Axis> &axes, int64_t first,
                      const Target &target) {
  Type element = getMemoryType(input);
  int64_t bytes = getElementBytes(element);
  auto emit = [=](KernelBuilder &b, const LayerBuffers &buffers) {
    forEachBroadcastChunk(
        b, axes, 2 * b.target.registerBytes() / bytes,
        [&](ArrayRef<Index> from, const Index &to, int64_t size) {
          b.store(b.load({buffers.inputs[0], (from[0] + first) * bytes},
                         element, size),
                  {buffers.output, to * bytes});
        });
  };
  return {
      .inputs = {input}, .maxParts = divisible, .emit = emitWith(target, emit)};
}

namespace {
/// Moves tiles of two axes: the one that is adjacent in the input, `across`,
/// and the result's last.
struct TileTransposer {
  void operator()(KernelBuilder &b, const LayerBuffers &buffers) const {
    emitAxis(b, 0, {buffers.inputs[0], 0}, {buffers.output, 0});
  }
  void emitAxis(KernelBuilder &b, size_t axis, const Address &from,
                const Address &to) const;
  void emitTile(KernelBuilder &b, const Address &from, const Address &to) const;
  int64_t getSpan(size_t axis) const {
    return axis == across || axis + 1 == axes.size()
               ? getSpanWidth(axes[axis].size, 16 / bytes)
               : 1;
  }

  SmallVector<Axis> axes;
  SmallVector<int64_t> resultStrides;
  size_t across;
  int64_t bytes;
};
} // namespace

// Each round interleaves the first half of the rows with the second. As many
// rounds as there are bits in a row's number leave the columns in order.
void TileTransposer::emitTile(KernelBuilder &b, const Address &from,
                              const Address &to) const {
  int64_t height = getSpan(axes.size() - 1);
  int64_t width = getSpan(across);
  Values rows;
  for (int64_t row = 0; row < height; ++row)
    rows.push_back(b.load(from + row * axes.back().strides[0] * bytes,
                          b.getIntegerType(8 * bytes), width));
  for (int64_t round = 1; round < height; round *= 2) {
    Values next;
    for (int64_t i = 0; i < height; ++i)
      next.push_back(b.shuffle(
          rows[i / 2], rows[i / 2 + height / 2], width, [&](int64_t lane) {
            return lane % 2 * width + i % 2 * (width / 2) + lane / 2;
          }));
    rows = next;
  }
  int64_t piece = std::min(height, width);
  for (int64_t at = 0; at < height * width; at += piece)
    b.store(b.slice(rows[at / width], at % width, piece),
            to + (at / height * resultStrides[across] + at % height) * bytes);
}

void TileTransposer::emitAxis(KernelBuilder &b, size_t axis,
                              const Address &from, const Address &to) const {
  if (axis == axes.size())
    return emitTile(b, from, to);
  int64_t span = getSpan(axis);
  int64_t count = llvm::divideCeilSigned(axes[axis].size, span);
  auto [begin, end] = axis == 0 ? b.getShare(count) : IndexRange{0, count};
  b.loop(begin, end, [&](const Index &index) {
    Index first = b.getSpanStart(index, span, axes[axis].size);
    emitAxis(b, axis + 1, from + first * (axes[axis].strides[0] * bytes),
             to + first * (resultStrides[axis] * bytes));
  });
}

Layer kernels::getTransposeLayer(TransposeOp op, const Target &target) {
  ArrayRef<int64_t> dims = op.getInput().getType().getShape();
  SmallVector<int64_t> strides = computeStrides(dims);
  SmallVector<Axis> axes =
      mergeAxes(llvm::map_to_vector(op.getPermutation(), [&](int64_t axis) {
        return Axis{dims[axis], {strides[axis]}};
      }));
  if (axes.back().strides[0] == 1)
    return copyRuns(op.getInput(), axes, 0, target);
  auto *across = llvm::find_if(
      axes, [](const Axis &axis) { return axis.strides[0] == 1; });
  TileTransposer kernel{axes,
                        computeStrides(llvm::map_to_vector(
                            axes, [](const Axis &axis) { return axis.size; })),
                        static_cast<size_t>(across - axes.begin()),
                        getElementBytes(op.getType().getElementType())};
  return {.inputs = {op.getInput()},
          .maxParts = divisible,
          .emit = emitWith(target, kernel)};
}

std::optional<Layer> kernels::getStridedSliceLayer(StridedSliceOp op,
                                                   const Target &target) {
  SmallVector<Axis> axes;
  int64_t first = 0;
  for (auto [slice, stride] :
       llvm::zip_equal(op.getSliceAxes(),
                       computeStrides(op.getInput().getType().getShape()))) {
    axes.push_back({slice.size, {slice.step * stride}});
    first += slice.start * stride;
  }
  axes = mergeAxes(axes);
  if (axes.back().strides[0] != 1)
    return std::nullopt;
  return copyRuns(op.getInput(), axes, first, target);
}
