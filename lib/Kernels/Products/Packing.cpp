//===- Packing.cpp - Weights in the order that kernels read them ----------===//

#include "Packing.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

BlockLayout::BlockLayout(const ConvPlan &plan, int64_t steps,
                         const Epilogue &epilogue)
    : microkernel(*plan.microkernel), vectors(plan.tile.vectors),
      narrowWeights(plan.narrowWeights), nibbleWeights(plan.nibbleWeights),
      weightOffset(plan.weightOffset) {
  setSizes(steps, epilogue);
}

BlockLayout::BlockLayout(const DepthwisePlan &plan, const Epilogue &epilogue)
    : microkernel(*plan.microkernel), vectors(plan.tile.vectors) {
  setSizes(plan.getTapGroups() * plan.shape.window.x.taps, epilogue);
}

void BlockLayout::setSizes(int64_t steps, const Epilogue &epilogue) {
  const Target &target = microkernel.target;
  operandsOffset = vectors * target.registerBytes();
  weightsOffset = operandsOffset;
  if (epilogue.sharesOperands())
    sharedBytes = epilogue.getOperandBytes(1);
  else
    weightsOffset += epilogue.getOperandBytes(vectors);
  // A step of several terms may load its weights as words.
  if (microkernel.traits.depth > 1)
    weightsOffset = llvm::divideCeilSigned(weightsOffset, 4) * 4;
  vectorBytes = target.lanes * microkernel.getStepBytes() /
                (narrowWeights ? 2 : 1) / (nibbleWeights ? 2 : 1);
  stepBytes = (vectors + (weightOffset != 0 ? 1 : 0)) * vectorBytes;
  int64_t alignment = target.isMicrocontroller() ? 4 : target.registerBytes();
  bytes = llvm::divideCeilSigned(weightsOffset + steps * stepBytes, alignment) *
          alignment;
}

Address BlockLayout::locateOperands(const Address &block) const {
  if (sharedBytes == 0)
    return block + operandsOffset;
  auto table = cast<MemRefType>(block.buffer.getType());
  return {block.buffer, table.getNumElements() - sharedBytes};
}

Values BlockLayout::loadBiases(KernelBuilder &b, const Address &block) const {
  Values biases;
  for (int64_t v = 0; v < vectors; ++v)
    biases.push_back(b.loadRegister(block + v * b.target.registerBytes()));
  return biases;
}

Value BlockLayout::loadWeights(KernelBuilder &b, const Address &weights,
                               int64_t vector) const {
  Value stored =
      b.load(weights + vector * vectorBytes, b.getI8Type(), vectorBytes);
  // The low halves of the bytes come first, and each is stored 8 higher.
  if (nibbleWeights) {
    stored = b.concat(stored,
                      arith::ShRUIOp::create(b, stored, intLike(b, stored, 4)));
    stored = arith::AndIOp::create(b, stored, intLike(b, stored, 15));
    stored = arith::SubIOp::create(b, stored, intLike(b, stored, 8));
  }
  return narrowWeights ? toWords(b, stored, /*isSigned=*/true) : stored;
}

namespace {
/// The input that one term of a step multiplies.
struct Term {
  int64_t tap, groupInput;
};

/// Appends blocks whose steps take `terms`; one that is unset gets weight zero.
struct Packer {
  /// Appends the blocks that cover `count` output channels from `first`.
  void addChannels(int64_t first, int64_t count);
  void addBlock(int64_t first, int64_t count);
  /// Appends a vector's weights for the step that starts at `firstTerm`.
  template <typename GetWeight>
  void addVector(size_t firstTerm, GetWeight getWeight);
  int32_t getBias(int64_t channel) const;

  const WeightedSum &sum;
  const BlockLayout &layout;
  const Epilogue &epilogue;
  ArrayRef<std::optional<Term>> terms;
  Bytes &table;
  int64_t lanes = layout.microkernel.target.lanes;
  int64_t depth = layout.microkernel.traits.depth;
  /// Where each term of each lane goes.
  SmallVector<int64_t> places =
      llvm::map_to_vector(llvm::seq(lanes * depth), [&](int64_t i) {
        return layout.microkernel.locateWeight(i / depth, i % depth);
      });
};
} // namespace

// sum((x - z) * w) = sum(x * w) - z * sum(w), also when the sums wrap.
int32_t Packer::getBias(int64_t channel) const {
  if (sum.weights.empty())
    return 0;
  int64_t zeroPoint = layout.microkernel.getZeroPoint(sum.input);
  return static_cast<int32_t>(
      sum.bias[channel] - zeroPoint * sum.sumWeights(channel, std::identity()));
}

template <typename GetWeight>
void Packer::addVector(size_t firstTerm, GetWeight getWeight) {
  int64_t weightBytes = layout.vectorBytes / (lanes * depth);
  table.append(layout.vectorBytes, 0);
  char *vector = table.end() - layout.vectorBytes;
  const int64_t *place = places.begin();
  for (int64_t lane = 0; lane < lanes; ++lane) {
    for (const std::optional<Term> &term : terms.slice(firstTerm, depth)) {
      int64_t at = *place++;
      int32_t bits = (term ? getWeight(lane, *term) : 0) +
                     layout.microkernel.traits.weightBias;
      if (layout.nibbleWeights) {
        char &pair = vector[at % layout.vectorBytes];
        pair = static_cast<char>(pair | (bits + 8)
                                            << (at / layout.vectorBytes * 4));
      }
      char *to = vector + at * weightBytes;
      for (int64_t byte = 0; byte < weightBytes; ++byte)
        to[byte] = static_cast<char>(bits >> (8 * byte));
    }
  }
}

void Packer::addBlock(int64_t first, int64_t count) {
  size_t start = table.size();
  size_t end = start + layout.bytes;
  // Spare lanes repeat the last channel; nothing stores their results.
  auto channels =
      llvm::map_to_vector(llvm::seq(layout.vectors * lanes), [&](int64_t i) {
        return first + std::min(i, count - 1);
      });
  for (int64_t channel : channels)
    appendBytes<int32_t>(table, getBias(channel));
  if (layout.sharedBytes == 0)
    epilogue.packOperands(channels, table);
  table.resize(start + layout.weightsOffset);

  for (size_t step = 0; step < terms.size(); step += depth) {
    for (size_t i = 0; i < channels.size(); i += lanes)
      addVector(step, [&](int64_t lane, Term term) {
        int64_t index = sum.shape.weightIndex(channels[i + lane], term.tap,
                                              term.groupInput);
        return sum.weights.empty()
                   ? std::bit_cast<int32_t>(sum.floatWeights[index])
                   : sum.weights[index] - layout.weightOffset;
      });
    if (layout.weightOffset != 0)
      addVector(step, [&](int64_t, Term) { return layout.weightOffset; });
  }
  assert(table.size() <= end && "the layout must count the same steps");
  table.resize(end);
}

void Packer::addChannels(int64_t first, int64_t count) {
  int64_t span = layout.vectors * lanes;
  for (int64_t block = 0; block * span < count; ++block)
    addBlock(first + getSpanStart(block, span, count), std::min(span, count));
}

static Bytes addSharedOperands(Bytes table, const BlockLayout &layout,
                               const Epilogue &epilogue) {
  if (layout.sharedBytes != 0)
    epilogue.packOperands(Dims(layout.microkernel.target.lanes, 0), table);
  return table;
}

Bytes qexec::packConvolution(const WeightedSum &sum, int64_t runTaps,
                             const BlockLayout &layout,
                             const Epilogue &epilogue) {
  const ConvShape &shape = sum.shape;
  SmallVector<std::optional<Term>> terms;
  for (int64_t tap = 0; tap < shape.window.taps(); ++tap) {
    for (int64_t input = 0; input < shape.groupInputs; ++input)
      terms.emplace_back(Term{tap, input});
    if ((tap + 1) % runTaps == 0)
      terms.resize(
          llvm::alignTo(terms.size(), layout.microkernel.traits.depth));
  }
  Bytes table;
  Packer packer{sum, layout, epilogue, terms, table};
  for (int64_t group = 0; group < shape.groups; ++group)
    packer.addChannels(group * shape.groupOutputs, shape.groupOutputs);
  return addSharedOperands(std::move(table), layout, epilogue);
}

Bytes qexec::packHeads(const WeightedSum &sum, int64_t first, int64_t count,
                       const ConvPlan &plan, const Epilogue &epilogue) {
  BlockLayout layout(plan, /*steps=*/0, epilogue);
  Bytes table;
  Packer{sum, layout, epilogue, /*terms=*/{}, table}.addChannels(first, count);
  return addSharedOperands(std::move(table), layout, epilogue);
}

Bytes qexec::packDepthwise(const WeightedSum &sum, const DepthwisePlan &plan,
                           const Epilogue &epilogue) {
  const auto &[y, x] = sum.shape.window;
  int64_t depth = plan.microkernel->traits.depth;
  BlockLayout layout(plan, epilogue);
  Bytes table;
  for (int64_t phase = 0; phase < plan.phases; ++phase) {
    SmallVector<std::optional<Term>> terms;
    for (int64_t group = 0; group < plan.getTapGroups(); ++group) {
      int64_t top = group * depth - phase * y.stride;
      for (int64_t column = 0; column < x.taps; ++column)
        for (int64_t row = top; row < top + depth; ++row)
          terms.push_back(row >= 0 && row < y.taps
                              ? std::optional(Term{row * x.taps + column, 0})
                              : std::nullopt);
    }
    Packer{sum, layout, epilogue, terms, table}.addChannels(
        0, sum.shape.outputChannels());
  }
  return addSharedOperands(std::move(table), layout, epilogue);
}
