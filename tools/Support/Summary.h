//===- Summary.h - What a compilation made, and its progress ----*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_SUMMARY_H
#define QUANT_OPT_TOOLS_SUPPORT_SUMMARY_H

#include "quant-opt/Compiler/Compiler.h"
#include "llvm/ADT/StringRef.h"

namespace quantopt {

bool isOnLoops(const LayerInfo &layer);
bool isInFloat(const LayerInfo &layer);

/// A few lines: sizes, the target, and the layers that are slow.
std::string summarize(const CompiledModel &model);

/// "1,234,567"
std::string groupDigits(uint64_t number);

/// The prefix of the C functions in a file with this stem.
std::string makeIdentifier(llvm::StringRef stem);

/// These succeed or fail. After the first half second, a terminal shows
/// progress.
CompiledModel compileWithProgress(const Model &model, CompileOptions options);
Model quantizeWithProgress(const Model &model, QuantizeOptions options,
                           std::vector<LayerError> &errors);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_SUMMARY_H
