//===- Summary.h - What a compilation made, and its progress ----*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_SUMMARY_H
#define QUANT_OPT_TOOLS_SUPPORT_SUMMARY_H

#include "quant-opt/Compiler/Compiler.h"

namespace quantopt {

bool isOnLoops(const LayerInfo &layer);
bool isInFloat(const LayerInfo &layer);

/// A few lines: sizes, the target, and the layers that are slow.
std::string summarize(const CompiledModel &model);

/// "1,234,567"
std::string groupDigits(uint64_t number);

/// Compiles or exits. After the first half second, a terminal shows progress.
CompiledModel compileWithProgress(const Model &model, CompileOptions options);

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_SUMMARY_H
