//===- Microcontroller.cpp - What small cores share -----------------------===//

#include "Microcontroller.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
/// For a core that runs one instruction at a time.
class PlainMicrokernel : public SingleTermMicrokernel {
public:
  PlainMicrokernel(const Target &target, FactorKind kind, double productCycles)
      : SingleTermMicrokernel(target, kind), productCycles(productCycles) {}

  double getStepCycles(Tile tile, bool) const override {
    // A vector unit must also spread each input over its lanes.
    int64_t loads = tile.pixels * (target.lanes == 1 ? 1 : 3) + tile.vectors;
    return productCycles * static_cast<double>(tile.pixels * tile.vectors) +
           static_cast<double>(loads);
  }

private:
  double productCycles;
};

/// Twice a mantissa `M` wraps to `2M - 2^32`, so the first step is
///   x + ((x * (2M - 2^32) + 2^31) >> 32),
/// which is one `smmlar`. The second shifts by all but one bit, and adds the
/// zero point with the half that rounds.
class HighWordScaler : public Scaler {
public:
  HighWordScaler(const Requantization &requantization, bool exactIfNegative)
      : Scaler(requantization), exactIfNegative(exactIfNegative) {}

  /// A ratio below a half leaves a bit to shift, and room for the zero point.
  static bool takes(const Requantization &requantization) {
    auto isSmall = [](Multiplier m) {
      constexpr int32_t nearlyOne = llvm::maxIntN(32) - 1024;
      return m.mantissa == 0 ||
             (m.mantissa >= 1 << 30 &&
              m.exponent < (m.mantissa < nearlyOne ? 0 : -1));
    };
    return requantization.method == RescaleMethod::TwoStep &&
           llvm::all_of(requantization.multipliers, isSmall);
  }

  bool addsZeroPoint() const override { return true; }
  SmallVector<int32_t>
  getOperandWords(ArrayRef<int64_t> channels) const override;
  Value apply(KernelBuilder &b, Value values,
              ValueRange operands) const override;

private:
  bool exactIfNegative;
};
} // namespace

SmallVector<int32_t>
HighWordScaler::getOperandWords(ArrayRef<int64_t> channels) const {
  Multiplier multiplier =
      requantization.getMultiplier(llvm::getSingleElement(channels));
  // A shift by all 32 bits rounds anything to zero.
  if (multiplier.mantissa == 0)
    multiplier = {1 << 30, -32};
  return {static_cast<int32_t>(2 * int64_t{multiplier.mantissa}),
          -multiplier.exponent - 1};
}

Value HighWordScaler::apply(KernelBuilder &b, Value values,
                            ValueRange operands) const {
  auto add = [&](Value lhs, Value rhs) -> Value {
    return arith::AddIOp::create(b, lhs, rhs);
  };
  auto shiftRight = [&](Value value, int64_t bits) -> Value {
    return arith::ShRSIOp::create(b, value, intLike(b, value, bits));
  };
  Type wide = withElement(values, b.getI64Type());
  Value factor = arith::ExtSIOp::create(b, wide, values);
  Value product = arith::MulIOp::create(
      b, factor, arith::ExtSIOp::create(b, wide, operands[0]));
  product = shiftRight(add(product, intLike(b, product, int64_t{1} << 31)), 32);
  Value high =
      add(arith::TruncIOp::create(b, values.getType(), product), values);
  if (exactIfNegative)
    high = add(high, shiftRight(high, 31));
  Value halves = arith::ShRSIOp::create(b, high, operands[1]);
  return shiftRight(
      add(halves, intLike(b, halves, 2 * requantization.output.zeroPoint + 1)),
      1);
}

MicrocontrollerTarget::MicrocontrollerTarget(
    StringRef name, llvm::Triple::ArchType architecture,
    StringRef requiredFeatures, const Core &core)
    : Target(name, architecture, requiredFeatures, core.lanes, core.registers),
      core(core) {
  add<PlainMicrokernel>(FactorKind::Bytes, core.product);
  add<PlainMicrokernel>(FactorKind::Words, core.product);
}

CoreCosts MicrocontrollerTarget::getCosts() const {
  return {.step = 3,
          .tile = 14,
          .band = 80,
          .stagedBytes = 0.7 * static_cast<double>(lanes),
          .laneProduct = core.product + 1,
          .storedByte = 8};
}

std::unique_ptr<Scaler>
MicrocontrollerTarget::createScaler(const Requantization &requantization,
                                    bool exactIfNegative) const {
  if (lanes == 1 && HighWordScaler::takes(requantization))
    return std::make_unique<HighWordScaler>(requantization, exactIfNegative);
  return std::make_unique<Scaler>(requantization);
}

double MicrocontrollerTarget::getEpilogueCycles(Tile tile) const {
  constexpr double tableLoads = 3;
  return static_cast<double>(tile.vectors) *
         (core.epilogue * static_cast<double>(tile.pixels) + tableLoads);
}

ArrayRef<const Target *> qexec::getScalarTargets() {
  static const MicrocontrollerTarget thumb2(
      "thumb2", llvm::Triple::thumb, "+mclass",
      {.registers = 10, .product = 1, .epilogue = 11});
  static const MicrocontrollerTarget rv32(
      "rv32", llvm::Triple::riscv32, "-zve32x",
      {.registers = 20, .product = 2, .epilogue = 15});
  static const std::array<const Target *, 2> targets{&thumb2, &rv32};
  return targets;
}
