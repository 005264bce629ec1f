//===- Copy.cpp - Transposes, slices and broadcasts -----------------------===//

#include "Kernels/Broadcast.h"
#include "Kernels/Families.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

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

/// The innermost of `axes` is a run of adjacent elements, or of copies of one.
static void emitRuns(KernelBuilder &b, Type element, ArrayRef<Axis> axes,
                     const Address &input, const Address &output) {
  int64_t bytes = getElementBytes(element);
  forEachBroadcastChunk(
      b, axes, 2 * b.target.registerBytes() / bytes,
      [&](ArrayRef<Index> firsts, const Index &to, int64_t size) {
        Address from = input + firsts[0] * bytes;
        b.store(axes.back().strides[0] == 0 ? b.loadSplat(from, element, size)
                                            : b.load(from, element, size),
                output + to * bytes);
      });
}

/// Those runs start at the input's `first` element.
static Kernel copyRuns(Value input, const SmallVector<Axis> &axes,
                       const Polynomial &first) {
  Type element = getMemoryType(input);
  auto emit = [=](KernelBuilder &b, const KernelBuffers &buffers) {
    emitRuns(b, element, axes,
             {buffers.inputs[0], b.get(first * getElementBytes(element))},
             {buffers.output, 0});
  };
  return {.inputs = {input}, .isDivisible = true, .emit = emit};
}

Kernel qexec::getBroadcastKernel(BroadcastOp op) {
  return copyRuns(op.getInput(), collapseAxes(op.getInput(), op), 0);
}

namespace {
/// Moves tiles of two axes: the one that is adjacent in the input, `across`,
/// and the result's last.
struct TileTransposer {
  void operator()(KernelBuilder &b, const KernelBuffers &buffers) const {
    emitAxis(b, 0, {buffers.inputs[0], 0}, {buffers.output, 0});
  }
  void emitAxis(KernelBuilder &b, size_t axis, const Address &from,
                const Address &to) const;
  void emitTile(KernelBuilder &b, const Address &from, const Address &to) const;
  int64_t getSpan(size_t axis, const Target &target) const {
    int64_t most = std::min<int64_t>(16, target.registerBytes()) / bytes;
    return most > 1 && (axis == across || axis + 1 == sizes.size())
               ? getSpanWidth(sizes[axis], most)
               : 1;
  }

  Dims sizes, inputStrides;
  SmallVector<int64_t> resultStrides = computeStrides(sizes);
  size_t across = llvm::find(inputStrides, 1) - inputStrides.begin();
  int64_t bytes;
};
} // namespace

void TileTransposer::emitTile(KernelBuilder &b, const Address &from,
                              const Address &to) const {
  int64_t height = getSpan(sizes.size() - 1, b.target);
  int64_t width = getSpan(across, b.target);
  Values rows;
  for (int64_t row = 0; row < height; ++row)
    rows.push_back(b.load(from + row * inputStrides.back() * bytes,
                          b.getIntegerType(8 * bytes), width));
  rows = b.transpose(rows);
  int64_t piece = std::min(height, width);
  for (int64_t at = 0; at < height * width; at += piece)
    b.store(b.slice(rows[at / width], at % width, piece),
            to + (at / height * resultStrides[across] + at % height) * bytes);
}

void TileTransposer::emitAxis(KernelBuilder &b, size_t axis,
                              const Address &from, const Address &to) const {
  if (axis == sizes.size())
    return emitTile(b, from, to);
  int64_t span = getSpan(axis, b.target);
  int64_t count = llvm::divideCeilSigned(sizes[axis], span);
  auto [begin, end] = axis == 0 ? b.getShare(count) : IndexRange{0, count};
  b.loop(begin, end, [&](const Index &index) {
    Index first = b.getSpanStart(index, span, sizes[axis]);
    emitAxis(b, axis + 1, from + first * (inputStrides[axis] * bytes),
             to + first * (resultStrides[axis] * bytes));
  });
}

std::optional<Kernel> qexec::getTransposeKernel(TransposeOp op) {
  Sizes sizes = getSizes(op.getInput());
  Sizes strides = getStrides(sizes);
  SmallVector<Axis> axes =
      mergeAxes(llvm::map_to_vector(op.getPermutation(), [&](int64_t axis) {
        return Axis{sizes[axis], {strides[axis]}};
      }));
  if (axes.back().strides[0] == 1)
    return copyRuns(op.getInput(), axes, 0);
  if (isBounded(op))
    return std::nullopt;
  TileTransposer kernel{
      .sizes = llvm::map_to_vector<4>(
          axes, [](const Axis &axis) { return *axis.size.getConstant(); }),
      .inputStrides = llvm::map_to_vector<4>(
          axes,
          [](const Axis &axis) { return *axis.strides[0].getConstant(); }),
      .bytes = getElementBytes(op.getType().getElementType())};
  return Kernel{.inputs = {op.getInput()}, .isDivisible = true, .emit = kernel};
}

/// The axes of a slice, but for so many outer ones, and its first element.
static std::pair<SmallVector<Axis>, Polynomial> locateSlice(StridedSliceOp op,
                                                            size_t leftOut) {
  SmallVector<Axis> axes;
  Polynomial first;
  SmallVector<SliceAxis> slices = op.getSliceAxes();
  Sizes sizes = getSliceSizes(op);
  Sizes strides = getStrides(getSizes(op.getInput()));
  for (size_t axis : llvm::seq(leftOut, slices.size())) {
    axes.push_back({sizes[axis], {strides[axis] * slices[axis].step}});
    first = first + strides[axis] * slices[axis].start;
  }
  return {mergeAxes(axes), first};
}

std::optional<Kernel> qexec::getStridedSliceKernel(StridedSliceOp op) {
  auto [axes, first] = locateSlice(op, 0);
  if (axes.back().strides[0] != 1)
    return std::nullopt;
  Kernel kernel = copyRuns(op.getInput(), axes, first);
  kernel.band = {[op](KernelBuilder &b, const Band &band) mutable {
    SliceAxis rows = op.getSliceAxes()[1];
    auto [inRow, start] = locateSlice(op, 2);
    Type element = getMemoryType(op.getInput());
    band.forEachRow(b, [&](const Index &row, const Address &to) {
      emitRuns(b, element, inRow,
               band.locate(b, 0, row * rows.step + rows.start) +
                   b.get(start * getElementBytes(element)),
               to);
    });
  }};
  return kernel;
}
