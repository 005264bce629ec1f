//===- Report.h - A compiled model as one HTML page -------------*- C++ -*-===//

#ifndef QUANT_OPT_TOOLS_SUPPORT_REPORT_H
#define QUANT_OPT_TOOLS_SUPPORT_REPORT_H

#include "CommandLine.h"
#include "Files.h"

namespace quantopt {

class ReportFlag {
public:
  bool isSet() const { return !path.empty(); }
  /// Makes a compilation with `options` tell the report of its folds.
  void listen(CompileOptions &options);
  /// `times` has each layer's microseconds, or is empty.
  OutputFile write(const CompiledModel &model, llvm::StringRef modelPath,
                   llvm::ArrayRef<double> times = {}) const;

private:
  llvm::cl::opt<std::string> path{
      "report", llvm::cl::desc("Write a page on layers, folds and memory"),
      llvm::cl::value_desc("file.html"), llvm::cl::cat(getCategory())};
  std::vector<std::string> folds;
};

} // namespace quantopt

#endif // QUANT_OPT_TOOLS_SUPPORT_REPORT_H
