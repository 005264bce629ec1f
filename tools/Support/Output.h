//===- Output.h - Errors and names that tools print -------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_OUTPUT_H
#define QUANT_OPT_TOOLS_SUPPORT_OUTPUT_H

#include "quant-opt/Compiler/Compiler.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace quantopt {

/// Prints an `error:` line for each message, and exits with status 1. The
/// Python module has its own, which raises.
[[noreturn]] void fail(const Error &error);
[[noreturn]] void fail(const llvm::Twine &message);

/// Makes whatever would end the process with a signal an error like any other:
/// a lack of memory, a fatal error in LLVM, a closed pipe or a file-size limit.
void failInsteadOfAborting();

template <typename T>
T orFail(Result<T> result) {
  if (!result)
    fail(result.error());
  return std::move(*result);
}

template <typename T>
T orFail(llvm::Expected<T> result, const llvm::Twine &context) {
  if (!result)
    fail(context + ": " + toString(result.takeError()));
  return std::move(*result);
}

/// JSON and HTML must be UTF-8, and a model's names need not be.
std::string toValidUTF8(llvm::StringRef text);

/// A name for one line of a terminal: what is not printable is escaped.
std::string toPrintable(llvm::StringRef text);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_OUTPUT_H
