//===- Neon.cpp - AArch64 without a dot product ---------------------------===//

#include "AArch64.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// `smull` multiplies eight pairs of bytes into words, twice as many as `smlal`
/// takes of words, and `sadalp` adds each two of those to a lane. So the halves
/// of a register of weights each hold two terms for its four channels.
///
/// If no weight is -128, two products fit a word. `smlal` then adds the second
/// half's to the first's, which saves a `sadalp`.
class WideningMicrokernel : public Microkernel {
public:
  WideningMicrokernel(const Target &target, bool addsInWords)
      : Microkernel(target, {.name = addsInWords ? "smlal" : "smull",
                             .kind = FactorKind::Bytes,
                             .depth = 4,
                             .takesSignedBytes = true,
                             .byteWeights = {addsInWords ? -127 : -128, 127}}),
        addsInWords(addsInWords) {}

  // A pixel's inputs take two registers, and there are products in flight.
  bool fits(Tile tile) const override {
    constexpr int64_t temporaries = 8;
    return (tile.pixels + 1) * tile.vectors + temporaries <= target.registers;
  }

  // A Cortex-A72 starts one multiply in a cycle, and `sadalp` runs beside it. A
  // Cortex-A53 works in order, and hides neither that nor the loads.
  double getStepCycles(Tile tile, bool) const override {
    auto sums = static_cast<double>(tile.pixels * tile.vectors);
    return (addsInWords ? 2 : 2.5) * sums +
           static_cast<double>(tile.pixels + tile.vectors);
  }

  int64_t locateWeight(int64_t lane, int64_t term) const override {
    return term / 2 * halfBytes + 2 * lane + term % 2;
  }

  Values step(KernelBuilder &b, Tile tile, ValueRange sums,
              ArrayRef<Address> pixels,
              LoadWeightsFn loadWeights) const override;

private:
  static constexpr int64_t halfBytes = 8;

  bool addsInWords;
};

struct NeonTarget : AArch64Target {
  NeonTarget() : AArch64Target("neon", "+neon") {
    add<WideningMicrokernel>(/*addsInWords=*/true);
    add<WideningMicrokernel>(/*addsInWords=*/false);
  }
};
} // namespace

Values WideningMicrokernel::step(KernelBuilder &b, Tile tile, ValueRange sums,
                                 ArrayRef<Address> pixels,
                                 LoadWeightsFn loadWeights) const {
  auto multiplyHalf = [&](Value inputs, Value weights, int64_t half) {
    Value lhs = b.slice(inputs, half * halfBytes, halfBytes);
    Value rhs = b.slice(weights, half * halfBytes, halfBytes);
    return b.call("llvm.aarch64.neon.smull", b.getI16Type(), {lhs, rhs});
  };
  auto accumulate = [&](Value sum, Value words) -> Value {
    return arith::AddIOp::create(
        b, sum, b.call("llvm.aarch64.neon.saddlp", b.getI32Type(), words));
  };
  Values weights = llvm::map_to_vector(llvm::seq(tile.vectors), loadWeights);
  Values next;
  for (const Address &pixel : pixels) {
    std::array<Value, 2> pairs;
    for (int64_t half : {0, 1})
      pairs[half] = b.bitcast(
          b.loadSplat(pixel + 2 * half, b.getI16Type(), 2 * target.lanes),
          b.getI8Type());
    // See test/Workarounds/high-half-product.ll.
    pairs[1] = b.fence(pairs[1]);
    for (Value factor : weights) {
      Value sum = sums[next.size()];
      Value low = multiplyHalf(pairs[0], factor, 0);
      Value high = multiplyHalf(pairs[1], factor, 1);
      next.push_back(addsInWords
                         ? accumulate(sum, arith::AddIOp::create(b, low, high))
                         : accumulate(accumulate(sum, low), high));
    }
  }
  return next;
}

const Target &qexec::getNeonTarget() {
  static const NeonTarget target;
  return target;
}
