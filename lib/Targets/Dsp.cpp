//===- Dsp.cpp - Cortex-M4, M7 and M33 ------------------------------------===//

#include "Assembly.h"
#include "Microcontroller.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// `smlad` adds two products of words, and `sxtb16` makes two words of the even
/// or the odd bytes of a register. Inputs that staging has widened save that
/// step, and their weights are then stored in the order that suits them.
class PairMicrokernel : public AssemblyMicrokernel {
public:
  PairMicrokernel(const Target &target, FactorKind inputs)
      : AssemblyMicrokernel(
            target, inputs == FactorKind::Words ? "smlad" : "smlad_bytes",
            inputs, /*depth=*/4) {}

  bool fits(Tile tile) const override {
    return countRegisters(tile) <= std::ssize(all);
  }
  double getStepCycles(Tile tile, bool) const override {
    double loads = loadsTwoChannels(tile) ? 2.5 : 3;
    return static_cast<double>(tile.pixels * (takesWords() ? 1 : 3) +
                               2 * tile.pixels * tile.vectors) +
           loads * static_cast<double>(tile.vectors);
  }
  int64_t locateWeight(int64_t, int64_t term) const override {
    return takesWords() ? term % 2 * 2 + term / 2 : term;
  }

private:
  static constexpr std::array<StringLiteral, 14> all = {
      "r0", "r1", "r2", "r3",  "r4",  "r5",  "r6",
      "r7", "r8", "r9", "r10", "r11", "r12", "lr"};

  /// A pixel has a pointer and two pairs. So have the weights, and a counter.
  static int64_t countRegisters(Tile tile) {
    return tile.pixels * (tile.vectors + 3) + 4;
  }
  static bool loadsTwoChannels(Tile tile) {
    return tile.vectors % 2 == 0 && countRegisters(tile) < std::ssize(all);
  }
  bool takesWords() const { return traits.kind == FactorKind::Words; }

  RegisterRoles assignRegisters(Tile tile) const override;
  void writeSteps(ThumbWriter &out, int64_t steps,
                  bool areAligned) const override;
  void writeStep(ThumbWriter &out, bool areAligned) const;
};

struct DspTarget : MicrocontrollerTarget {
  DspTarget()
      : MicrocontrollerTarget("dsp", llvm::Triple::thumb,
                              "+mclass,+dsp,-strict-align,-reserve-r9",
                              {.registers = 10, .product = 1, .epilogue = 7}) {
    add<PairMicrokernel>(FactorKind::Bytes);
    add<PairMicrokernel>(FactorKind::Words);
  }
};
} // namespace

// The temporaries are each pixel's two pairs, the weights' odd pair, and one or
// two channels' weights.
RegisterRoles PairMicrokernel::assignRegisters(Tile tile) const {
  ArrayRef<StringLiteral> rest = all;
  auto take = [&](int64_t count) {
    return SmallVector<StringRef>(
        std::exchange(rest, rest.drop_front(count)).take_front(count));
  };
  return {.sums = take(tile.pixels * tile.vectors),
          .pixels = take(tile.pixels),
          .weights = take(1)[0],
          .counter = take(1)[0],
          .temporaries =
              take(2 * tile.pixels + (loadsTwoChannels(tile) ? 3 : 2))};
}

void PairMicrokernel::writeStep(ThumbWriter &out, bool areAligned) const {
  size_t numPixels = out.pixels.size();
  size_t channels = out.sums.size() / numPixels;
  ArrayRef<StringRef> inputs = out.temporaries;
  StringRef odd = inputs[2 * numPixels];
  ArrayRef<StringRef> loaded = inputs.drop_front(2 * numPixels + 1);
  auto loadWeights = [&] {
    out.write(loaded.size() == 1 ? "ldr {0}, [{1}], #4" : "ldrd {0}, [{1}], #8",
              llvm::join(loaded, ", "), out.weights);
  };
  auto split = [&](StringRef bytes, StringRef oddPair) {
    out.write("sxtb16 {0}, {1}, ror #8", oddPair, bytes);
    out.write("sxtb16 {0}, {0}", bytes);
  };

  // Loads that follow each other overlap, and none is used right away.
  loadWeights();
  for (auto [i, pixel] : llvm::enumerate(out.pixels)) {
    ArrayRef<StringRef> pairs = inputs.slice(2 * i, takesWords() ? 2 : 1);
    if (takesWords() && areAligned)
      out.write("ldrd {0}, [{1}], #8", llvm::join(pairs, ", "), pixel);
    else
      for (StringRef pair : pairs)
        out.write("ldr {0}, [{1}], #4", pair, pixel);
  }
  for (size_t channel = 0; channel < channels; ++channel) {
    if (channel != 0 && channel % loaded.size() == 0)
      loadWeights();
    StringRef even = loaded[channel % loaded.size()];
    split(even, odd);
    for (size_t i = 0; channel == 0 && !takesWords() && i < numPixels; ++i)
      split(inputs[2 * i], inputs[2 * i + 1]);
    for (size_t half : {1, 0})
      for (size_t i = 0; i < numPixels; ++i)
        out.write("smlad {0}, {1}, {2}, {0}", out.sums[i * channels + channel],
                  inputs[2 * i + half], half == 0 ? even : odd);
  }
}

void PairMicrokernel::writeSteps(ThumbWriter &out, int64_t steps,
                                 bool areAligned) const {
  for (int64_t step = 0; step < steps; ++step)
    writeStep(out, areAligned);
}

const Target &qexec::getDspTarget() {
  static const DspTarget target;
  return target;
}
