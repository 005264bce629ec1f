//===- Recipes.cpp - Rounding, written once -------------------------------===//

#include "Recipes.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::recipes;

ByteArithmeticCases::ByteArithmeticCases(Operation *op)
    : recipe(op), last(getRequantization(op)) {
  for (auto [operand, values] : llvm::enumerate(prepared)) {
    Quantization input = getQuantization(op->getOperand(operand).getType());
    int32_t centred = input.getStorageRange().min - input.zeroPoint;
    for (int32_t &value : values)
      value = recipe.prepare(operand, centred++, applyMultiplier);
  }
}

int32_t ByteArithmeticCases::get(int32_t lhs, int32_t rhs) const {
  int64_t scaled =
      applyMultiplier(recipe.combine(prepared[0][lhs], prepared[1][rhs]),
                      last.getMultiplier(0));
  return std::clamp(static_cast<int32_t>(scaled + last.output.zeroPoint),
                    last.output.range.min, last.output.range.max);
}
