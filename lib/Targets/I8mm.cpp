//===- I8mm.cpp - AArch64's 8-bit matrix multiply -------------------------===//

#include "AArch64.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// `smmla` multiplies eight inputs of two pixels by eight weights of two
/// channels, so a register holds 2x2 sums, pixel by pixel. A pair of pixels has
/// two such registers for each vector of channels.
class MatrixMicrokernel : public Microkernel {
public:
  explicit MatrixMicrokernel(const Target &target)
      : Microkernel(target, {.name = "smmla",
                             .kind = FactorKind::Bytes,
                             .depth = 8,
                             .takesSignedBytes = true}) {}

  // All inputs of a step stay in registers, and the weights pass through a few.
  bool fits(Tile tile) const override {
    constexpr int64_t weights = 4;
    return tile.pixels % 2 == 0 &&
           tile.pixels * tile.vectors + tile.pixels / 2 + weights <=
               target.registers;
  }

  // On the core by which `sdot` is costed. Joining two pixels takes a pipe too.
  double getStepCycles(Tile tile, bool) const override {
    constexpr double latency = 5;
    int64_t operations = tile.pixels * tile.vectors + tile.pixels / 2;
    int64_t loads = tile.pixels + 2 * tile.vectors;
    return std::max(static_cast<double>(std::max(operations, loads)) / 2,
                    latency);
  }

  Values start(KernelBuilder &b, Tile tile, ValueRange initial) const override;
  Values step(KernelBuilder &b, Tile tile, ValueRange sums,
              ArrayRef<Address> pixels,
              LoadWeightsFn loadWeights) const override;
  Values finish(KernelBuilder &b, Tile tile, ValueRange sums) const override;
};

/// `sdot` serves a single pixel, and depthwise convolutions.
struct I8mmTarget : AArch64Target {
  I8mmTarget() : AArch64Target("i8mm", "+i8mm,+dotprod") {
    addDotProduct();
    add<MatrixMicrokernel>();
  }
};
} // namespace

/// The low or the high halves of two registers of i32, as one.
static Value joinHalves(KernelBuilder &b, Value lhs, Value rhs, int64_t half) {
  return b.shuffle(lhs, rhs, quad, [&](int64_t lane) {
    return lane / 2 * quad + 2 * half + lane % 2;
  });
}

Values MatrixMicrokernel::start(KernelBuilder &b, Tile tile,
                                ValueRange initial) const {
  Values pair;
  for (Value channels : initial)
    for (int64_t half : {0, 1})
      pair.push_back(joinHalves(b, channels, channels, half));
  return Microkernel::start(b, {tile.pixels / 2, 2 * tile.vectors}, pair);
}

Values MatrixMicrokernel::step(KernelBuilder &b, Tile tile, ValueRange sums,
                               ArrayRef<Address> pixels,
                               LoadWeightsFn loadWeights) const {
  Values pairs;
  for (; !pixels.empty(); pixels = pixels.drop_front(2)) {
    Value first = b.load(pixels[0], b.getI8Type(), traits.depth);
    pairs.push_back(
        b.concat(first, b.load(pixels[1], b.getI8Type(), traits.depth)));
  }
  int64_t bytes = target.registerBytes();
  Values next(sums);
  for (int64_t vector = 0; vector < tile.vectors; ++vector) {
    Value weights = loadWeights(vector);
    for (int64_t half : {0, 1}) {
      Value channels = b.slice(weights, half * bytes, bytes);
      for (auto [pair, inputs] : llvm::enumerate(pairs)) {
        Value &sum = next[2 * (pair * tile.vectors + vector) + half];
        sum = b.call("llvm.aarch64.neon.smmla", b.getI32Type(),
                     {sum, inputs, channels});
      }
    }
  }
  return next;
}

Values MatrixMicrokernel::finish(KernelBuilder &b, Tile tile,
                                 ValueRange sums) const {
  Values results;
  for (int64_t pixel = 0; pixel < tile.pixels; ++pixel) {
    for (int64_t vector = 0; vector < tile.vectors; ++vector) {
      int64_t first = 2 * (pixel / 2 * tile.vectors + vector);
      results.push_back(joinHalves(b, sums[first], sums[first + 1], pixel % 2));
    }
  }
  return results;
}

const Target &qexec::getI8mmTarget() {
  static const I8mmTarget target;
  return target;
}
