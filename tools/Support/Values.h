//===- Values.h - Values on the command line --------------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_VALUES_H
#define QUANT_OPT_TOOLS_SUPPORT_VALUES_H

#include "Support/Array.h"

namespace quantopt {

bool isFile(llvm::StringRef text);

/// The two parts of `[NAME=]VALUE`.
std::pair<llvm::StringRef, llvm::StringRef> splitName(llvm::StringRef flag,
                                                      const Model &model);

/// Reads a `.npy` file or an inline value, or exits with an error.
Array readValue(llvm::StringRef value);
Array readNpyFile(llvm::StringRef path);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_VALUES_H
