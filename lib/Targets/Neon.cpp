//===- Neon.cpp - NEON without a dot product ------------------------------===//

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
    int64_t temporaries = target.registers / 4;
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

class Neon32Scaler : public RoundingShiftScaler {
  using RoundingShiftScaler::RoundingShiftScaler;

  Value multiplyHigh(KernelBuilder &b, Value lhs, Value rhs) const override {
    return b.call("llvm.arm.neon.vqrdmulh", b.getI32Type(), {lhs, rhs});
  }
  Value shiftRounding(KernelBuilder &b, Value values,
                      Value amounts) const override {
    return b.call("llvm.arm.neon.vrshifts", b.getI32Type(), {values, amounts});
  }
};

/// The same instructions under other names, with half the registers.
struct Neon32Target : Target {
  Neon32Target()
      : Target("neon32", llvm::Triple::arm, "+neon", /*lanes=*/4,
               /*registers=*/16) {
    add<WideningMicrokernel>(/*addsInWords=*/true);
    add<WideningMicrokernel>(/*addsInWords=*/false);
    add<SingleTermMicrokernel>(FactorKind::Words);
  }

  std::unique_ptr<Scaler> createScaler(const Requantization &requantization,
                                       bool exactIfNegative) const override {
    if (requantization.method == RescaleMethod::TwoStep)
      return std::make_unique<Neon32Scaler>(requantization, exactIfNegative);
    return Target::createScaler(requantization, exactIfNegative);
  }
};
} // namespace

Values WideningMicrokernel::step(KernelBuilder &b, Tile tile, ValueRange sums,
                                 ArrayRef<Address> pixels,
                                 LoadWeightsFn loadWeights) const {
  bool is64Bit = target.architecture == llvm::Triple::aarch64;
  auto multiplyHalf = [&](Value inputs, Value weights, int64_t half) {
    Value lhs = b.slice(inputs, half * halfBytes, halfBytes);
    Value rhs = b.slice(weights, half * halfBytes, halfBytes);
    return b.call(is64Bit ? "llvm.aarch64.neon.smull" : "llvm.arm.neon.vmulls",
                  b.getI16Type(), {lhs, rhs});
  };
  auto accumulate = [&](Value sum, Value words) -> Value {
    if (!is64Bit)
      return b.call("llvm.arm.neon.vpadals", b.getI32Type(), {sum, words});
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

const Target &qexec::getNeon32Target() {
  static const Neon32Target target;
  return target;
}
