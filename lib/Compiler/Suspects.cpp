//===- Suspects.cpp - Signs that quantization went wrong ------------------===//

#include "Internal.h"

#include "mlir/IR/Matchers.h"

#include <fmt/format.h>

using namespace mlir;
using namespace mlir::qgraph;

static bool isSaturated(Value bias) {
  DenseIntElementsAttr constant;
  return bias && matchPattern(bias, m_Constant(&constant)) &&
         constant.getElementType().isInteger(32) &&
         llvm::any_of(constant.getValues<int32_t>(), [](int64_t value) {
           return std::abs(value) >= INT32_MAX;
         });
}

static bool hasSaturatedBias(Operation *op) {
  if (auto sum = dyn_cast<WeightedSumOpInterface>(op))
    return isSaturated(sum.getBias());
  if (auto transposed = dyn_cast<TransposeConv2DOp>(op))
    return isSaturated(transposed.getBias());
  return isa<LinearDequantizeOp>(op) && isSaturated(op->getOperand(0));
}

static bool leavesOutZero(Operation *op) {
  auto holds = [&](unsigned operand, auto test) {
    DenseFPElementsAttr bounds;
    return matchPattern(op->getOperand(operand), m_Constant(&bounds)) &&
           llvm::any_of(bounds.getValues<float>(), test);
  };
  return isa<FakeQuantOp>(op) && (holds(1, [](float min) { return min > 0; }) ||
                                  holds(2, [](float max) { return max < 0; }));
}

void quantopt::warnOfSuspects(ModuleOp module, WarnFn warn) {
  auto report = [&](bool (*isSuspect)(Operation *), StringRef text) {
    SmallVector<Operation *> found;
    module.walk([&](Operation *op) {
      if (isSuspect(op))
        found.push_back(op);
    });
    if (!found.empty())
      warn("node '" + getSourceName(found.front()).getValue() + "'" +
           (found.size() > 1 ? fmt::format(" and {} more", found.size() - 1)
                             : "") +
           ": " + text);
  };
  report(
      hasSaturatedBias,
      "a bias is at the limit of int32, so the quantizer probably cut it off; "
      "look for a channel whose weights are all near zero");
  report(
      leavesOutZero,
      "a quantization range leaves out zero, so it is moved to reach zero and "
      "cuts off values that it was meant to hold");
}
