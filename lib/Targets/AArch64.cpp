//===- AArch64.cpp - What AArch64's targets share -------------------------===//

#include "AArch64.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
class NeonScaler : public RoundingShiftScaler {
  using RoundingShiftScaler::RoundingShiftScaler;

  Value multiplyHigh(KernelBuilder &b, Value lhs, Value rhs) const override {
    return b.call("llvm.aarch64.neon.sqrdmulh", b.getI32Type(), {lhs, rhs});
  }
  Value shiftRounding(KernelBuilder &b, Value values,
                      Value amounts) const override {
    return b.call("llvm.aarch64.neon.srshl", b.getI32Type(), {values, amounts});
  }
};

struct NeonDotTarget : AArch64Target {
  NeonDotTarget() : AArch64Target("neondot", "+dotprod") { addDotProduct(); }
};
} // namespace

AArch64Target::AArch64Target(StringRef name, StringRef requiredFeatures)
    : Target(name, llvm::Triple::aarch64, requiredFeatures, /*lanes=*/4,
             /*registers=*/32) {
  add<SingleTermMicrokernel>(FactorKind::Words);
}

std::unique_ptr<Scaler>
AArch64Target::createScaler(const Requantization &requantization,
                            bool exactIfNegative) const {
  if (requantization.method == RescaleMethod::TwoStep)
    return std::make_unique<NeonScaler>(requantization, exactIfNegative);
  return Target::createScaler(requantization, exactIfNegative);
}

// `tbx` looks up 64 entries, in four registers, and keeps the old byte where an
// index is past them.
LookupFn AArch64Target::prepareLookup(KernelBuilder &b, Value table) const {
  Values registers;
  for (int64_t i = 0; i < 256; i += registerBytes())
    registers.push_back(b.load({table, i}, b.getI8Type(), registerBytes()));
  return [&b, registers](Value indices) {
    Value found = indices;
    for (ArrayRef<Value> rest = registers; !rest.empty();
         rest = rest.drop_front(4)) {
      found = b.call("llvm.aarch64.neon.tbx4", b.getI8Type(),
                     {found, rest[0], rest[1], rest[2], rest[3], indices});
      indices = arith::SubIOp::create(b, indices, intLike(b, indices, 64));
    }
    return found;
  };
}

const Target &qexec::getNeonDotTarget() {
  static const NeonDotTarget target;
  return target;
}
