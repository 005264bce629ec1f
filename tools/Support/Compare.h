//===- Compare.h - How two runs' tensors differ -----------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_COMPARE_H
#define QUANT_OPT_TOOLS_SUPPORT_COMPARE_H

#include "TensorFolder.h"

namespace quantopt {

struct Comparison {
  std::string text;
  bool differs = false;
};

/// Pairs tensors of one name, in their order. Floats count as equal within
/// `tolerance`. Exits with an error if there is no pair.
Comparison compareTensors(llvm::ArrayRef<NamedTensor> ours,
                          llvm::ArrayRef<NamedTensor> theirs, double tolerance);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_COMPARE_H
