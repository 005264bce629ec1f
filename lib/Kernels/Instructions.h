//===- Instructions.h - The steps that differ between targets ---*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_INSTRUCTIONS_H
#define QUANT_OPT_LIB_KERNELS_INSTRUCTIONS_H

#include "KernelBuilder.h"

namespace mlir::qgraph::kernels {

/// `sums + dot(inputs, weights)` in each lane. All three fill a register.
/// Floats travel as their bits.
Value dot(KernelBuilder &b, DotKind kind, Value sums, Value inputs,
          Value weights);

/// Stored values as the inputs of `dot`. Bytes must be unsigned, so signed ones
/// go up by 128.
Value toDotInputs(KernelBuilder &b, DotKind kind, Value stored, bool isSigned);

/// The zero point of what `toDotInputs` gives.
int32_t getDotZeroPoint(DotKind kind, const Quantization &input,
                        const Target &target);

IntegerType getDotElement(Builder &b, DotKind kind);

/// Up to four registers of i32, plus `base`, as one of bytes within `output`'s
/// range. Each 128 bits of it come from the same 128 bits of each in turn.
Value packResults(KernelBuilder &b, ValueRange scaled, int64_t base,
                  const Quantization &output);

/// The same register, which LLVM cannot trace back. LLVM 22 never finishes
/// legalizing some sets of short slices of one byte shuffle.
Value fence(KernelBuilder &b, Value bytes);

/// Looks up each byte's low four bits in the same 128 bits of `table`; a byte
/// with its top bit set gives zero. The target must have `shuffleBytes`.
Value shuffleBytes(KernelBuilder &b, Value table, Value indices);

/// Looks up each byte in a table of 256, which fills the given registers. The
/// target must have `permuteBytes` or `extendLookup`.
Value lookUpInRegisters(KernelBuilder &b, ValueRange table, Value indices);

} // namespace mlir::qgraph::kernels

#endif // QUANT_OPT_LIB_KERNELS_INSTRUCTIONS_H
