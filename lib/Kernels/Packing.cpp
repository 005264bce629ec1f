//===- Packing.cpp - Weights in the order that kernels read them ----------===//

#include "Packing.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"

#include "Instructions.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

std::optional<WeightedSum> WeightedSum::read(WeightedSumOpInterface op) {
  DenseElementsAttr weights;
  DenseElementsAttr bias;
  if (!matchPattern(op.getWeights(), m_Constant(&weights)) ||
      (op.getBias() && !matchPattern(op.getBias(), m_Constant(&bias))))
    return std::nullopt;

  WeightedSum sum{op.getConvShape(), Epilogue(op)};
  sum.bias.resize(sum.shape.outputChannels());
  if (!isQuantized(op.getInput())) {
    llvm::append_range(sum.reals, weights.getValues<float>());
    return sum;
  }
  sum.input = getQuantization(op.getInput().getType());
  sum.weights =
      getCentredValues(weights, getElementTypeOrSelf(op.getWeights()));
  if (bias)
    llvm::copy(bias.getValues<int32_t>(), sum.bias.begin());
  return sum;
}

int64_t WeightedSum::sumWeights(int64_t channel,
                                function_ref<int(int)> function) const {
  int64_t total = 0;
  for (int64_t tap = 0; tap < shape.window.taps(); ++tap)
    for (int64_t i = 0; i < shape.groupInputs; ++i)
      total += function(weights[shape.weightIndex(channel, tap, i)]);
  return total;
}

int64_t WeightedSum::getLargestGain() const {
  int64_t largest = 0;
  for (int64_t channel : llvm::seq(shape.outputChannels()))
    largest = std::max(largest, sumWeights(channel, [](int weight) {
                         return std::abs(weight);
                       }));
  return largest;
}

bool WeightedSum::weightsFitBytes() const {
  return input.bits == 8 && llvm::all_of(weights, llvm::isInt<8>);
}

std::optional<int32_t> WeightedSum::findWeightOffset() const {
  auto [least, most] = std::ranges::minmax(weights);
  int32_t offset = std::max(most - 127, -128);
  if (input.bits != 8 || !llvm::isInt<8>(offset) ||
      !llvm::isInt<8>(least - offset))
    return std::nullopt;
  return offset;
}

namespace {
/// The input that one slot of a dot-product step multiplies.
struct Slot {
  int64_t tap, groupInput;
};

/// Appends blocks whose steps read `slots`; an unset slot gets weight zero.
class Packer {
public:
  Packer(const WeightedSum &sum, DotKind dot, bool narrowWeights, Tile tile,
         const Target &target, ArrayRef<std::optional<Slot>> slots,
         int32_t weightOffset = 0);

  /// Appends the blocks that cover `count` output channels from `first`.
  void addChannels(int64_t first, int64_t count);
  PackedWeights take() { return std::move(packed); }

private:
  void addBlock(int64_t first, int64_t count);
  void addWeight(int64_t channel, const std::optional<Slot> &slot);
  int32_t getBias(int64_t channel) const;

  const WeightedSum &sum;
  DotKind dot;
  bool storesBytes;
  int64_t lanes, blockChannels;
  ArrayRef<std::optional<Slot>> slots;
  const Scaler &scaler;
  int64_t inputZeroPoint;
  int32_t weightOffset;
  PackedWeights packed;
};
} // namespace

Packer::Packer(const WeightedSum &sum, DotKind dot, bool narrowWeights,
               Tile tile, const Target &target,
               ArrayRef<std::optional<Slot>> slots, int32_t weightOffset)
    : sum(sum), dot(dot), storesBytes(narrowWeights || dot == DotKind::Bytes),
      lanes(target.lanes), blockChannels(tile.vectors * lanes), slots(slots),
      scaler(sum.epilogue.getScaler()),
      inputZeroPoint(getDotZeroPoint(dot, sum.input, target)),
      weightOffset(weightOffset) {
  BlockLayout &layout = packed.layout;
  layout.scalerOffset = tile.vectors * target.registerBytes();
  layout.weightsOffset = layout.scalerOffset * (1 + scaler.getNumOperands());
  layout.weightBytes = target.registerBytes() / (narrowWeights ? 2 : 1);
  int64_t steps = std::ssize(slots) / getDotDepth(dot);
  layout.bytes = static_cast<int64_t>(
      llvm::alignTo(layout.weightsOffset +
                        steps * (tile.vectors + (weightOffset != 0 ? 1 : 0)) *
                            layout.weightBytes,
                    target.registerBytes()));
}

void Packer::addWeight(int64_t channel, const std::optional<Slot> &slot) {
  int64_t index =
      slot ? sum.shape.weightIndex(channel, slot->tap, slot->groupInput) : 0;
  if (dot == DotKind::Floats)
    return appendBytes<float>(packed.table, sum.reals[index]);
  int weight = slot ? sum.weights[index] - weightOffset : 0;
  packed.table.push_back(static_cast<char>(weight));
  if (!storesBytes)
    packed.table.push_back(static_cast<char>(weight >> 8));
}

// sum((x - z) * w) = sum(x * w) - z * sum(w), also when the sums wrap.
int32_t Packer::getBias(int64_t channel) const {
  if (dot == DotKind::Floats)
    return 0;
  int64_t total = sum.sumWeights(channel, std::identity());
  return static_cast<int32_t>(sum.bias[channel] - inputZeroPoint * total);
}

void Packer::addBlock(int64_t first, int64_t count) {
  Bytes &table = packed.table;
  size_t end = table.size() + packed.layout.bytes;
  // Spare lanes repeat the last channel; nothing stores their results.
  auto channels = llvm::map_to_vector(llvm::seq(blockChannels), [&](int64_t i) {
    return first + std::min(i, count - 1);
  });
  for (int64_t channel : channels)
    appendBytes<int32_t>(table, getBias(channel));
  for (int64_t i = 0; i < blockChannels; i += lanes)
    appendBytes<int32_t>(
        table, scaler.getOperandWords(ArrayRef(channels).slice(i, lanes)));

  int64_t depth = getDotDepth(dot);
  for (int64_t step = 0; step < std::ssize(slots); step += depth) {
    for (int64_t channel : channels)
      for (const std::optional<Slot> &slot : slots.slice(step, depth))
        addWeight(channel, slot);
    for (int64_t lane = 0; weightOffset != 0 && lane < lanes; ++lane)
      for (const std::optional<Slot> &slot : slots.slice(step, depth))
        table.push_back(static_cast<char>(slot ? weightOffset : 0));
  }
  table.resize(end);
}

void Packer::addChannels(int64_t first, int64_t count) {
  for (int64_t block = 0; block * blockChannels < count; ++block)
    addBlock(first + getSpanStart(block, blockChannels, count),
             std::min(blockChannels, count));
}

PackedWeights kernels::packConvolution(const WeightedSum &sum,
                                       const ConvPlan &plan,
                                       const Target &target) {
  const ConvShape &shape = sum.shape;
  SmallVector<std::optional<Slot>> slots;
  for (int64_t tap = 0; tap < shape.window.taps(); ++tap) {
    for (int64_t input = 0; input < shape.groupInputs; ++input)
      slots.emplace_back(Slot{tap, input});
    if ((tap + 1) % plan.runTaps == 0)
      slots.resize(llvm::alignTo(slots.size(), getDotDepth(plan.dot)));
  }
  Packer packer(sum, plan.dot, plan.narrowWeights, plan.tile, target, slots,
                plan.weightOffset);
  for (int64_t group = 0; group < shape.groups; ++group)
    packer.addChannels(group * shape.groupOutputs, shape.groupOutputs);
  return packer.take();
}

PackedWeights kernels::packDepthwise(const WeightedSum &sum,
                                     const DepthwisePlan &plan,
                                     const Target &target) {
  const auto &[y, x] = sum.shape.window;
  int64_t depth = getDotDepth(plan.dot);
  PackedWeights packed;
  for (int64_t phase = 0; phase < plan.phases; ++phase) {
    SmallVector<std::optional<Slot>> slots;
    for (int64_t group = 0; group < plan.tapGroups; ++group) {
      int64_t top = group * depth - phase * y.stride;
      for (int64_t column = 0; column < x.taps; ++column)
        for (int64_t row = top; row < top + depth; ++row)
          slots.push_back(row >= 0 && row < y.taps
                              ? std::optional(Slot{row * x.taps + column, 0})
                              : std::nullopt);
    }
    Packer packer(sum, plan.dot, /*narrowWeights=*/false, plan.tile, target,
                  slots);
    packer.addChannels(0, sum.shape.groups);
    PackedWeights blocks = packer.take();
    packed.layout = blocks.layout;
    packed.table.append(blocks.table);
  }
  return packed;
}

Values kernels::loadBiases(KernelBuilder &b, Tile tile, const Address &block) {
  Values biases;
  for (int64_t v = 0; v < tile.vectors; ++v)
    biases.push_back(b.loadRegister(block + v * b.target.registerBytes()));
  Values sums;
  for (int64_t pixel = 0; pixel < tile.pixels; ++pixel)
    sums.append(biases);
  return sums;
}
