//===- Helium.cpp - Cortex-M55 and M85 ------------------------------------===//

#include "Assembly.h"
#include "Microcontroller.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// `vmladava` adds all the products of two vectors to an even general register.
/// Loads that widen give it shorter steps, for which short runs need fewer
/// weights of zero.
class AcrossMicrokernel : public AssemblyMicrokernel {
public:
  using AssemblyMicrokernel::AssemblyMicrokernel;

  bool fits(Tile tile) const override {
    return tile.pixels * tile.vectors <= 2;
  }
  double getStepCycles(Tile tile, bool) const override {
    int64_t channels = tile.vectors * target.lanes;
    return static_cast<double>((tile.pixels + 1) * channels + tile.pixels);
  }

private:
  RegisterRoles assignRegisters(Tile tile) const override;
  void writeSteps(ThumbWriter &out, int64_t steps, bool) const override;
};

class HeliumScaler : public RoundingShiftScaler {
  using RoundingShiftScaler::RoundingShiftScaler;

  Value multiplyHigh(KernelBuilder &b, Value lhs, Value rhs) const override {
    return b.call("llvm.arm.mve.vqrdmulh", b.getI32Type(), {lhs, rhs});
  }
  Value shiftRounding(KernelBuilder &b, Value values,
                      Value amounts) const override {
    Value no = arith::ConstantIntOp::create(b, 0, 32);
    Value yes = arith::ConstantIntOp::create(b, 1, 32);
    // It does not saturate, it rounds, and it is not unsigned.
    return b.call("llvm.arm.mve.vshl.vector", b.getI32Type(),
                  {values, amounts, no, yes, no});
  }
};

struct HeliumTarget : MicrocontrollerTarget {
  HeliumTarget()
      : MicrocontrollerTarget(
            "helium", llvm::Triple::thumb, "+mve,-reserve-r9",
            {.lanes = 4, .registers = 8, .product = 2, .epilogue = 10}) {
    add<AcrossMicrokernel>("vmladava4", FactorKind::Bytes, 4);
    add<AcrossMicrokernel>("vmladava8", FactorKind::Bytes, 8);
    add<AcrossMicrokernel>("vmladava", FactorKind::Bytes, 16);
    add<AcrossMicrokernel>("vmladava_words", FactorKind::Words, 8);
  }

  std::unique_ptr<Scaler> createScaler(const Requantization &requantization,
                                       bool exactIfNegative) const override {
    if (requantization.method == RescaleMethod::TwoStep)
      return std::make_unique<HeliumScaler>(requantization, exactIfNegative);
    return MicrocontrollerTarget::createScaler(requantization, exactIfNegative);
  }
};
} // namespace

// A load that widens needs its pointer in a low register.
RegisterRoles AcrossMicrokernel::assignRegisters(Tile tile) const {
  RegisterRoles roles{
      .sums = {"r0", "r2", "r4", "r6", "r8", "r10", "r12", "lr"},
      .pixels = {"r1", "r3"},
      .weights = "r5",
      .counter = "r9",
      .temporaries = {"r11", "q0", "q1", "q2", "q3"}};
  roles.sums.truncate(tile.pixels * tile.vectors * target.lanes);
  roles.pixels.truncate(tile.pixels);
  return roles;
}

// A load and a product overlap, so they take turns. The inputs are in q0 and
// q1, and the weights in q2 and q3.
void AcrossMicrokernel::writeSteps(ThumbWriter &out, int64_t steps,
                                   bool) const {
  int64_t bits = 8 * target.registerBytes() / traits.depth;
  auto load = [&](size_t vector, StringRef pointer, int64_t bytes) {
    out.write("vldrb.s{0} q{1}, [{2}], #{3}",
              bytes == target.registerBytes() ? 8 : bits, vector, pointer,
              bytes);
  };
  size_t channels = out.sums.size() / out.pixels.size();
  for (int64_t step = 0; step < steps; ++step) {
    for (size_t channel = 0; channel < channels; ++channel) {
      size_t weights = 2 + channel % 2;
      load(weights, out.weights, traits.depth);
      for (auto [i, pixel] : llvm::enumerate(out.pixels)) {
        if (channel == 0)
          load(i, pixel, getStepBytes());
        out.write("vmladava.s{0} {1}, q{2}, q{3}", bits,
                  out.sums[i * channels + channel], i, weights);
      }
    }
  }
}

const Target &qexec::getHeliumTarget() {
  static const HeliumTarget target;
  return target;
}
