//===- Report.h - A compiled model as one HTML page -------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_REPORT_H
#define QUANT_OPT_TOOLS_SUPPORT_REPORT_H

#include "quant-opt/Compiler/Compiler.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace quantopt {

struct Report {
  /// Makes a compilation with `options` tell the report of its folds.
  void listen(CompileOptions &options);
  /// `times` has each layer's microseconds, or is empty.
  std::string format(const CompiledModel &model, llvm::StringRef modelPath,
                     llvm::ArrayRef<double> times = {}) const;

  std::vector<std::string> folds;
  /// Empty unless the model was calibrated.
  std::vector<LayerError> errors;
};

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_REPORT_H
