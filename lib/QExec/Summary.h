//===- Summary.h - A schedule, as reports show it ---------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_QEXEC_SUMMARY_H
#define QUANT_OPT_LIB_QEXEC_SUMMARY_H

#include "QExec.h"

namespace mlir::qexec {

struct StepSummary {
  explicit StepSummary(const Step &step);
  /// For ops of a dispatch, which may be none.
  StepSummary(ArrayRef<Operation *> ops, Location loc);

  /// The source's name for the first op, if there is one.
  StringRef node;
  /// "1x8x8x3, 4x3x3x3 -> 1x8x8x4"
  std::string shapes;
  int64_t multiplyAdds = 0;
  /// `none` for a copy, a check or a test.
  Type resultElement;
};

struct BufferSummary {
  int64_t offset, bytes;
  Lifetime lifetime;
  bool isScratch;
};

/// The workspace's tensors, and then its scratch. All must be placed.
SmallVector<BufferSummary> summarizeBuffers(ProgramOp program);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_QEXEC_SUMMARY_H
