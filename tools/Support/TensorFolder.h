//===- TensorFolder.h - A run's tensors, as files and an index --*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_TENSORFOLDER_H
#define QUANT_OPT_TOOLS_SUPPORT_TENSORFOLDER_H

#include "Array.h"
#include "Files.h"

namespace quantopt {

struct NamedTensor {
  /// Only its name and its quantization count.
  TensorInfo info;
  Array array;
};

/// Numbered .npy files, and `index.json`.
std::vector<OutputFile> formatTensorFolder(llvm::ArrayRef<NamedTensor> tensors,
                                           const std::string &folder);

/// Exits with an error if a file is missing or wrong.
std::vector<NamedTensor> readTensorFolder(const std::string &folder);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_TENSORFOLDER_H
