//===- Target.h - What kernels know of a CPU --------------------*- C++ -*-===//
//
// Deprecated: a schedule names its target. The rows here are those that
// `Plans.h` takes, and leave out targets that it cannot describe.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_KERNELS_TARGET_H
#define QUANT_OPT_KERNELS_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class MCSubtargetInfo;
} // namespace llvm

namespace mlir::qgraph {

constexpr int64_t cacheLine = 64;

/// An instruction set, as its sizes and the LLVM intrinsics of a few steps. The
/// portable target has no intrinsics, and spells each step in the vector
/// dialect.
struct Target {
  llvm::StringRef name;
  /// As `llvm::Triple::getArchTypeName` gives it.
  llvm::StringRef architecture = "x86_64";
  llvm::StringRef requiredFeatures;
  /// The 32-bit lanes in a register.
  int64_t lanes;
  int64_t registers;

  /// Adds four u8 x i8 products to each lane of an accumulator.
  llvm::StringRef dotBytes;
  /// Whether those are i8 x i8 instead.
  bool dotBytesAreSigned = false;
  /// Sums two i16 x i16 products in each lane.
  llvm::StringRef dotWords;
  /// Whether `dotWords` takes an accumulator.
  bool dotWordsAccumulates = false;

  /// These work within each 128 bits: two registers narrowed into one with
  /// saturation, and a 16-entry table lookup.
  llvm::StringRef packWords, packSignedBytes, packUnsignedBytes, shuffleBytes;
  /// A lookup in 128 bytes, as two registers on either side of the indices.
  llvm::StringRef permuteBytes;
  /// A lookup in 64 bytes, as four registers. An index past them keeps the
  /// byte of the first operand.
  llvm::StringRef extendLookup;

  int64_t registerBytes() const { return 4 * lanes; }
};

/// From best to portable.
llvm::ArrayRef<Target> getTargets();

const Target &selectTarget(const llvm::MCSubtargetInfo &subtarget);

} // namespace mlir::qgraph

#endif // QUANT_OPT_KERNELS_TARGET_H
