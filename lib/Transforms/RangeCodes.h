//===- RangeCodes.h - Between real numbers and codes ------------*- C++ -*-===//
//
// TensorFlow has a careful and a fast conversion each way. They differ in the
// last place, and each op is defined by one of them.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_RANGECODES_H
#define QUANT_OPT_LIB_TRANSFORMS_RANGECODES_H

#include "Expansion.h"

namespace mlir::qgraph {

/// The integer type of some codes, and the reals that its ends stand for.
struct CodeRange {
  CodeRange(Type element, Formula low, Formula high);
  /// The range of the tensor `codes`.
  CodeRange(Value codes, Formula low, Formula high)
      : CodeRange(getElementTypeOrSelf(codes), std::move(low),
                  std::move(high)) {}

  /// An i64, which may lie outside the type.
  Formula rawCode(const Formula &x) const;
  Formula code(const Formula &x) const;
  Formula real(const Formula &code) const;
  Formula fastCode(const Formula &x) const;
  Formula fastReal(const Formula &code) const;

  double getSteps() const { return greatest - least; }

  Formula low, high;
  double least, greatest;

private:
  /// The range's width, as if it had one step more.
  Formula getWidenedSpan() const;
};

/// The i32 range in which products of two operands' centred codes lie.
Values getProductRange(ImplicitLocOpBuilder &b, const CodeRange &lhs,
                       const CodeRange &rhs);

template <typename OpT>
std::pair<CodeRange, CodeRange> getOperandRanges(OpT op) {
  return {{op.getLhs(), op.getLhsMin(), op.getLhsMax()},
          {op.getRhs(), op.getRhsMin(), op.getRhsMax()}};
}

void requireNotEmpty(ImplicitLocOpBuilder &b, const CodeRange &lhs,
                     const CodeRange &rhs);

// ExpandRangeProducts.cpp
Values expand(ImplicitLocOpBuilder &b, RangeConv2DOp op);
Values expand(ImplicitLocOpBuilder &b, RangeMatMulOp op);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_RANGECODES_H
