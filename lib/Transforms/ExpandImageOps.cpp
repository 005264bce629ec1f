//===- ExpandImageOps.cpp - Image ops as convolutions and moves -----------===//

#include "Expansion.h"
#include "quant-opt/Transforms/Passes.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_EXPANDIMAGEOPSPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

static bool isSettled(Operation *op) {
  return op && hasStaticShapes(op) &&
         llvm::all_of(getCompileTimeOperands(op), [](Value operand) {
           return getConstantInts(operand).has_value();
         });
}

/// The part of an image that has `dims`, from the pixel `top`, `left`.
static Value crop(ImplicitLocOpBuilder &b, Value image, int64_t top,
                  int64_t left, ArrayRef<int64_t> dims) {
  if (getDims(image) == dims)
    return image;
  Value begin = createIndexVector(b, b.getLoc(), {0, top, left});
  Value end = createIndexVector(b, b.getLoc(),
                                {dims[0], top + dims[1], left + dims[2]});
  Value steps = createIndexVector(b, b.getLoc(), {1, 1, 1});
  return build<StridedSliceOp>(b, getElementTypeOrSelf(image), image, begin,
                               end, steps);
}

static Values expand(ImplicitLocOpBuilder &b, SpaceToBatchOp op) {
  Dims cells(8, 0);
  llvm::copy(*getConstantInts(op.getMargins()), cells.begin() + 2);
  Value table = reshape(b, createIndexVector(b, b.getLoc(), cells), {4, 2});
  Value padded = buildFolded<PadOp>(b, op.getType().getElementType(),
                                    op.getInput(), table, Value());
  ArrayRef<int64_t> dims = getDims(op.getOutput());
  Value blocks = reshape(b, padded,
                         {getDims(op.getInput())[0], dims[1], op.getBlock()[0],
                          dims[2], op.getBlock()[1], dims[3]});
  return {reshape(b, transpose(b, blocks, {2, 4, 0, 1, 3, 5}), dims)};
}

static Values expand(ImplicitLocOpBuilder &b, BatchToSpaceOp op) {
  ArrayRef<int64_t> parts = getDims(op.getInput());
  ArrayRef<int64_t> dims = getDims(op.getOutput());
  ArrayRef<int64_t> block = op.getBlock();
  Value blocks =
      reshape(b, op.getInput(),
              {block[0], block[1], dims[0], parts[1], parts[2], dims[3]});
  Value whole =
      reshape(b, transpose(b, blocks, {2, 3, 0, 4, 1, 5}),
              {dims[0], parts[1] * block[0], parts[2] * block[1], dims[3]});
  Dims margins = *getConstantInts(op.getMargins());
  return {crop(b, whole, margins[0], margins[2], dims)};
}

// batch_to_space(conv(space_to_batch(x))) -> conv(x), dilated by the block.
// Each result meets the same taps in the same order, and both pad with real
// zero.
template <typename OpT>
static Values dilate(ImplicitLocOpBuilder &b, BatchToSpaceOp op) {
  auto conv = op.getInput().getDefiningOp<OpT>();
  if (!isSettled(conv) || !conv->hasOneUse())
    return {};
  auto split = conv.getInput().template getDefiningOp<SpaceToBatchOp>();
  Window window = conv.getConvShape().window;
  if (!isSettled(split) || split.getBlock() != op.getBlock() ||
      window.y.stride != 1 || window.x.stride != 1)
    return {};
  Dims added = *getConstantInts(split.getMargins());
  Dims cropped = *getConstantInts(op.getMargins());
  Dims dilations;
  Dims padding;
  for (auto [axis, block] :
       llvm::zip_equal(std::array{window.y, window.x}, op.getBlock())) {
    dilations.push_back(axis.dilation * block);
    for (int64_t own : {axis.before, axis.after})
      padding.push_back(own * block + added[padding.size()] -
                        cropped[padding.size()]);
  }
  if (op.getType().getNumElements() == 0 ||
      !llvm::all_of(llvm::concat<int64_t>(dilations, padding), llvm::isInt<31>))
    return {};
  auto dilated = cast<OpT>(b.clone(*conv));
  dilated.getInputMutable().assign(split.getInput());
  dilated.setSamePadding(false);
  dilated.setDilations(dilations);
  dilated.setPadding(padding);
  dilated.getResult().setType(op.getType());
  return {dilated};
}

/// The weights of a convolution in which each group has a set of output
/// channels for each place in a stride. Its taps run the other way, and spare
/// ones are real zero.
static Value getPhaseWeights(ImplicitLocOpBuilder &b, ConstantOp weights,
                             const Window &window, int64_t groupOutputs,
                             const Dims &dims) {
  const auto &[y, x] = window;
  Type element = getElementTypeOrSelf(weights);
  int64_t phases = y.stride * x.stride;
  int64_t run = dims[3] * getElementBytes(element);
  Bytes stored = getConstantBytes(cast<DenseElementsAttr>(weights.getValue()));
  Bytes bytes;
  SmallVector<Quantization> channels;
  for (int64_t channel = 0; channel < dims[0]; ++channel) {
    int64_t phase = channel / groupOutputs % phases;
    int64_t output =
        channel / groupOutputs / phases * groupOutputs + channel % groupOutputs;
    if (!element.isF32())
      channels.push_back(getQuantization(element, output));
    for (int64_t tap = 0; tap < dims[1] * dims[2]; ++tap) {
      int64_t row = phase / x.stride + (dims[1] - 1 - tap / dims[2]) * y.stride;
      int64_t column =
          phase % x.stride + (dims[2] - 1 - tap % dims[2]) * x.stride;
      if (row < y.taps && column < x.taps)
        llvm::append_range(
            bytes, ArrayRef(stored).slice(
                       ((output * y.taps + row) * x.taps + column) * run, run));
      else
        bytes.append(run, static_cast<char>(
                              element.isF32() ? 0 : channels.back().zeroPoint));
    }
  }
  if (getQuantizedAxis(element))
    element = getQuantizedType(b.getContext(), channels, 0);
  auto type = RankedTensorType::get(dims, element);
  return ConstantOp::create(b, type, getConstantFromBytes(type, bytes));
}

static Value convolve(ImplicitLocOpBuilder &b, TransposeConv2DOp op,
                      Value image, Value weights, Value bias,
                      ArrayRef<int64_t> padding) {
  return build<Conv2DOp>(b, op.getType().getElementType(), image, weights, bias,
                         DenseI64ArrayAttr(), DenseI64ArrayAttr(),
                         b.getDenseI64ArrayAttr(padding), false,
                         op.getClampAttr(), op.getRescaleAttr());
}

// With zeros between the pixels and the taps reversed, it is a convolution.
static Values spreadPixels(ImplicitLocOpBuilder &b, TransposeConv2DOp op,
                           const Window &window) {
  const auto &[y, x] = window;
  ArrayRef<int64_t> image = getDims(op.getInput());
  Dims spread{image[0], image[1] * y.stride, image[2] * x.stride, image[3]};
  if (getQuantizedAxis(op.getWeights().getType()) ||
      failed(verifyWithinLimits(spread,
                                [&] { return discardError(b.getContext()); })))
    return {};
  auto list = [&](ArrayRef<int64_t> values) {
    return createIndexVector(b, b.getLoc(), values);
  };
  Value pixels = reshape(b, op.getInput(),
                         {image[0] * image[1], 1, image[2], 1, image[3]});
  Value gaps = reshape(
      b, list({0, 0, 0, y.stride - 1, 0, 0, 0, x.stride - 1, 0, 0}), {5, 2});
  pixels = reshape(
      b, build<PadOp>(b, getElementTypeOrSelf(pixels), pixels, gaps, Value()),
      spread);
  Value zeros = list({0, 0, 0});
  Value reversed = build<StridedSliceOp>(
      b, getElementTypeOrSelf(op.getWeights()), op.getWeights(), zeros, zeros,
      list({1, -1, -1}), 0b111, 0b111);
  return {convolve(b, op, pixels, reversed, op.getBias(),
                   {y.taps - 1 - y.before, y.input + y.before - spread[1],
                    x.taps - 1 - x.before, x.input + x.before - spread[2]})};
}

// Results a stride apart meet the same taps, so they are one convolution's.
static Values expand(ImplicitLocOpBuilder &b, TransposeConv2DOp op) {
  ArrayRef<int64_t> filter = getDims(op.getWeights());
  ArrayRef<int64_t> result = getDims(op.getOutput());
  Window window =
      resolveWindow(result, filter.slice(1, 2),
                    {.strides = op.getStrides().value_or(ArrayRef<int64_t>()),
                     .samePadding = op.getSamePadding()});
  auto cast = op.getWeights().getDefiningOp<DequantizeOp>();
  auto weights = (cast ? Value(cast.getInput()) : op.getWeights())
                     .getDefiningOp<ConstantOp>();
  if (!weights || !isa<DenseElementsAttr>(weights.getValue()) ||
      isQuantizedTo16Bits(weights) ||
      getQuantizedAxis(weights.getType()).value_or(0) != 0)
    return spreadPixels(b, op, window);
  const auto &[y, x] = window;
  Dims dims{y.stride, x.stride, filter[0]};
  Dims padding;
  for (auto [axis, size] :
       llvm::zip_equal(std::array{y, x}, getDims(op.getInput()).slice(1, 2))) {
    dims.push_back(llvm::divideCeilSigned(axis.taps, axis.stride));
    padding.push_back(dims.back() - 1 - axis.before / axis.stride);
    padding.push_back(std::max<int64_t>(
        0, (axis.before + axis.input - 1) / axis.stride - size + 1));
  }
  dims.push_back(filter[3]);
  if (failed(verifyWithinLimits(
          dims, [&] { return discardError(b.getContext()); })) ||
      llvm::product_of(dims) > maxConstantBytes / 4)
    return {};

  Value bias = op.getBias();
  int64_t phases = y.stride * x.stride;
  int64_t groups = getDims(op.getInput())[3] / filter[3];
  int64_t groupOutputs = filter[0] / groups;
  if (bias) {
    bias = reshape(b, bias, {groups, 1, groupOutputs});
    Value shape = createIndexVector(b, b.getLoc(), {phases, groupOutputs});
    bias = reshape(
        b, buildFolded<BroadcastOp>(b, getElementTypeOrSelf(bias), bias, shape),
        {phases * filter[0]});
  }
  Value phaseWeights =
      getPhaseWeights(b, weights, window, groupOutputs,
                      {phases * filter[0], dims[3], dims[4], dims[5]});
  if (cast)
    phaseWeights = build<DequantizeOp>(b, b.getF32Type(), phaseWeights);
  Value sums = convolve(b, op, op.getInput(), phaseWeights, bias, padding);
  if (!llvm::cast<TensorType>(sums.getType()).hasStaticShape())
    return {};
  ArrayRef<int64_t> grid = getDims(sums);
  if (groups > 1)
    sums = transpose(
        b,
        reshape(b, sums,
                {grid[0] * grid[1] * grid[2], groups, phases, groupOutputs}),
        {0, 2, 1, 3});
  Value rows = reshape(
      b, sums, {grid[0], grid[1], grid[2], y.stride, x.stride * filter[0]});
  Value whole =
      reshape(b, transpose(b, rows, {0, 1, 3, 2, 4}),
              {grid[0], grid[1] * y.stride, grid[2] * x.stride, filter[0]});
  return {crop(b, whole, y.before % y.stride, x.before % x.stride, result)};
}

namespace {
struct ExpandImageOps : qgraph::impl::ExpandImageOpsPassBase<ExpandImageOps> {
  void runOnOperation() override {
    expandOps(getOperation(), [](ImplicitLocOpBuilder &b, Operation *op) {
      auto join = dyn_cast<BatchToSpaceOp>(op);
      if (!isSettled(join))
        return Values();
      Values dense = dilate<Conv2DOp>(b, join);
      return dense.empty() ? dilate<DepthwiseConv2DOp>(b, join) : dense;
    });
    expandOps(getOperation(), [](ImplicitLocOpBuilder &b, Operation *op) {
      if (!isSettled(op))
        return Values();
      return TypeSwitch<Operation *, Values>(op)
          .Case<BatchToSpaceOp, SpaceToBatchOp, TransposeConv2DOp>(
              [&](auto typed) { return expand(b, typed); })
          .Default(Values());
    });
  }
};
} // namespace
