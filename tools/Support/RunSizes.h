//===- RunSizes.h - The sizes that one run gives its ranges -----*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_RUNSIZES_H
#define QUANT_OPT_TOOLS_SUPPORT_RUNSIZES_H

#include "Array.h"

#include "llvm/ADT/StringMap.h"

namespace quantopt {

/// Its methods fail if sizes contradict each other.
class RunSizes {
public:
  RunSizes() = default;
  /// Takes out of `options` the sizes of the dimensions that have a range too.
  explicit RunSizes(CompileOptions &options);

  /// Learns the sizes from the shape of an array for `input` of a compiled
  /// model.
  void read(const TensorInfo &input, std::span<const int64_t> shape);
  /// One for each range; its largest where nothing has told.
  std::vector<int64_t> get(const CompiledModel &compiled) const;
  /// `input` with the shape that it has in this run.
  TensorInfo resize(TensorInfo input) const;

private:
  llvm::StringMap<int64_t> sizes;
};

/// `shape`, with the axes open that `input` names after one of `ranges`.
std::vector<int64_t> leaveOpen(std::vector<int64_t> shape,
                               const TensorInfo &input,
                               std::span<const SizeRange> ranges);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_RUNSIZES_H
