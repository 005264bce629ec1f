//===- FoldReport.cpp - Telling the user what was folded ------------------===//

#include "Internal.h"
#include "quant-opt/Compiler/Pipelines.h"
#include "quant-opt/Dialect/QGraph.h"
#include "quant-opt/Transforms/Passes.h"

#include "mlir/IR/Remarks.h"

#include <fmt/format.h>

using namespace mlir;
using namespace mlir::qgraph;
using namespace quantopt;

namespace {
struct LineStreamer : remark::detail::MLIRRemarkStreamerBase {
  LineStreamer(StringRef fileName,
               std::function<void(const std::string &)> report)
      : fileName(fileName), report(std::move(report)) {}

  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    bool isMade = remark.getRemarkType() == llvm::remarks::Type::Passed;
    std::string text =
        (isMade ? "made " : "refused ") + remark.getRemarkName().str() + ": ";
    for (const auto &argument : remark.getArgs())
      text += argument.val;
    // A pass manager may run functions on several threads.
    std::scoped_lock lock(mutex);
    report(formatMessage(remark.getLocation(), fileName, text));
  }

  std::mutex mutex;
  std::string fileName;
  std::function<void(const std::string &)> report;
};
} // namespace

void qgraph::explainFolds(MLIRContext &context, StringRef fileName,
                          std::function<void(const std::string &)> report) {
  // This fails only on a category that is no regular expression.
  (void)remark::enableOptimizationRemarks(
      context, std::make_unique<LineStreamer>(fileName, std::move(report)),
      std::make_unique<remark::RemarkEmittingPolicyAll>(),
      {.passed = foldRemarkCategory.str(), .missed = foldRemarkCategory.str()});
}

bool quantopt::fusesCasts(ModuleOp module, const CompileOptions &options) {
  return options.fold == Fold::Integer ||
         (options.fold == Fold::Default && getDefaultFold(module) == "integer");
}

std::string quantopt::describeFloatLayers(ModuleOp module,
                                          const CompileOptions &options) {
  int layers = 0;
  int floats = 0;
  module.walk([&](Operation *op) {
    if (!isa<BatchMatMulOp, WeightedSumOpInterface>(op))
      return;
    ++layers;
    floats += isQuantized(op->getOperand(0)) ? 0 : 1;
  });
  if (floats == 0)
    return "";
  std::string text = fmt::format(
      "{} of {} convolutions and matmuls stay in float", floats, layers);
  if (!fusesCasts(module, options))
    text += "; --fold=integer fuses those that are quantized";
  else if (!options.explainFold)
    text += "; --explain-folds says why";
  return floats == layers ? text + "; --calibrate quantizes a float model"
                          : text;
}
