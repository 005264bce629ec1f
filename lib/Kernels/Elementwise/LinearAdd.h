//===- LinearAdd.h - An add as one linear form ------------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_ELEMENTWISE_LINEARADD_H
#define QUANT_OPT_LIB_KERNELS_ELEMENTWISE_LINEARADD_H

#include "Kernels/Kernel.h"

namespace mlir::qexec {

/// A two-step add or sub rounds four times, but has only 65,536 cases. Nearly
/// always, one offset makes
///   clamp((a * factors[0] + b * factors[1] + offset) >> shift)
/// right in all of them, at a third of the instructions. Here `a` and `b` count
/// from their types' least values.
class LinearAdd {
public:
  /// Nothing unless `op` is an add or a sub whose factors fit.
  static std::optional<LinearAdd> get(Operation *op);

  struct Offsets {
    int64_t least, most;
  };
  /// Tries every case. Gives nothing if no offset serves, as where results tie
  /// on both sides of zero.
  std::optional<Offsets> findExactOffsets() const;

  /// From a register of stored bytes for each operand to one of results.
  Value apply(KernelBuilder &b, ValueRange stored) const;

  /// Likewise from a byte for each lane, with no product of pairs.
  Value applyByLanes(KernelBuilder &b, ValueRange stored) const;

  int64_t offset = 0;

private:
  Value scalePairs(KernelBuilder &b, Value pairs) const;

  Operation *op = nullptr;
  std::array<int64_t, 2> factors{};
  int64_t shift = 0;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_ELEMENTWISE_LINEARADD_H
