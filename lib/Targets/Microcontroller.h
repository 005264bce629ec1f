//===- Microcontroller.h - What small cores share ---------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TARGETS_MICROCONTROLLER_H
#define QUANT_OPT_LIB_TARGETS_MICROCONTROLLER_H

#include "Target.h"

namespace mlir::qexec {

/// Its costs are instructions. With one lane, a "register" is a general one.
class MicrocontrollerTarget : public Target {
public:
  struct Core {
    int64_t lanes = 1;
    /// Those that are left for a tile once the pointers have theirs.
    int64_t registers;
    /// The instructions to multiply and add, and to scale and store a register.
    double product, epilogue;
  };

  MicrocontrollerTarget(StringRef name, llvm::Triple::ArchType architecture,
                        StringRef requiredFeatures, const Core &core);

  bool isMicrocontroller() const final { return true; }
  CoreCosts getCosts() const override;
  std::unique_ptr<Scaler>
  createScaler(const qgraph::Requantization &requantization,
               bool exactIfNegative) const override;
  double getEpilogueCycles(Tile tile) const override;

private:
  Core core;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_TARGETS_MICROCONTROLLER_H
