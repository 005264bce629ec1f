//===- LinearAdd.h - An add as one linear form ------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_LINEARADD_H
#define QUANT_OPT_LIB_KERNELS_LINEARADD_H

#include "KernelBuilder.h"

namespace mlir::qgraph::kernels {

/// A two-step add or sub rounds four times, but has only 65,536 cases. Nearly
/// always, one offset makes
///   clamp(((a * factors[0] + b * factors[1] + offset) >> shift) + base)
/// right in all of them, at a third of the instructions. Here `a` and `b` count
/// from their types' least values.
class LinearAdd {
public:
  /// Tries every case. Gives nothing if no offset serves, as where results tie
  /// on both sides of zero.
  static std::optional<LinearAdd> fit(Operation *op);

  /// From a register of stored bytes for each operand to one of results.
  Value apply(KernelBuilder &b, ValueRange stored) const;

private:
  bool fitOffset(Operation *op);
  Value scalePairs(KernelBuilder &b, Value pairs) const;

  std::array<Quantization, 2> inputs;
  Quantization output;
  std::array<int64_t, 2> factors{};
  int64_t offset = 0;
  int64_t shift = 0;
  int64_t base = 0;
};

} // namespace mlir::qgraph::kernels

#endif // QUANT_OPT_LIB_KERNELS_LINEARADD_H
