//===- AArch64.h - What AArch64's targets share -----------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TARGETS_AARCH64_H
#define QUANT_OPT_LIB_TARGETS_AARCH64_H

#include "Target.h"

namespace mlir::qexec {

/// NEON's products of words, its requantization and its lookups. Each target
/// adds its products of bytes.
class AArch64Target : public Target {
public:
  AArch64Target(StringRef name, StringRef requiredFeatures);

  std::unique_ptr<Scaler>
  createScaler(const qgraph::Requantization &requantization,
               bool exactIfNegative) const override;
  LookupFn prepareLookup(KernelBuilder &b, Value table) const override;

protected:
  /// For a CPU with `+dotprod`.
  void addDotProduct() {
    add<ByteDotMicrokernel>("sdot", "llvm.aarch64.neon.sdot",
                            /*takesSignedBytes=*/true);
  }
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_TARGETS_AARCH64_H
