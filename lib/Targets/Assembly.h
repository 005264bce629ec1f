//===- Assembly.h - Inner loops in Thumb assembly ---------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TARGETS_ASSEMBLY_H
#define QUANT_OPT_LIB_TARGETS_ASSEMBLY_H

#include "Microkernel.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::qexec {

/// What each register does in the loops over a tile's terms.
struct RegisterRoles {
  /// For each channel of each pixel in turn.
  SmallVector<StringRef> sums;
  /// These point to the next inputs of each pixel, and to the next weights.
  SmallVector<StringRef, 2> pixels;
  StringRef weights;
  StringRef counter;
  /// The first is a general one, and holds nothing between steps.
  SmallVector<StringRef> temporaries;
};

/// Writes instructions that all of the M profile has, and any that it is given.
class ThumbWriter : public RegisterRoles {
public:
  explicit ThumbWriter(RegisterRoles roles) : RegisterRoles(std::move(roles)) {}

  template <typename... Args>
  void write(const char *format, Args &&...args) {
    lines.push_back(llvm::formatv(format, std::forward<Args>(args)...));
  }
  void advance(StringRef pointer, int64_t bytes);
  /// The counter of an outer loop waits on the stack.
  void repeat(int64_t trips, function_ref<void()> body);

  SmallVector<std::string, 0> lines;

private:
  void set(StringRef name, uint32_t value);

  int depth = 0;
};

/// A microkernel that takes every register, which LLVM would not keep a tile
/// in. Each sum is a scalar.
class AssemblyMicrokernel : public Microkernel {
public:
  AssemblyMicrokernel(const Target &target, StringRef name, FactorKind inputs,
                      int64_t depth, int32_t weightBias = 0)
      : Microkernel(target, {.name = name,
                             .kind = inputs,
                             .depth = depth,
                             .takesSignedBytes = true,
                             .weightBias = weightBias,
                             .ownsLoops = true}) {}

  Values step(KernelBuilder &, Tile, ValueRange, ArrayRef<Address>,
              LoadWeightsFn) const final {
    llvm_unreachable("it owns its loops");
  }
  Values sum(KernelBuilder &b, Tile tile, ValueRange sums,
             const Terms &terms) const final;

protected:
  virtual void writeAll(ThumbWriter &out, const Terms &terms) const;

private:
  virtual RegisterRoles assignRegisters(Tile tile) const = 0;
  /// Leaves the pointers past their inputs and weights.
  virtual void writeSteps(ThumbWriter &out, int64_t steps,
                          bool areAligned) const = 0;

  /// Gives how far the pixels' pointers have moved.
  int64_t writeLoops(ThumbWriter &out, const Terms &terms,
                     ArrayRef<Terms::Loop> loops) const;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_TARGETS_ASSEMBLY_H
