//===- RangeCodes.cpp - Between real numbers and codes --------------------===//

#include "RangeCodes.h"

using namespace mlir;
using namespace mlir::qgraph;

CodeRange::CodeRange(Type element, Formula low, Formula high)
    : low(std::move(low)), high(std::move(high)) {
  double count = std::ldexp(1, element.getIntOrFloatBitWidth());
  least = element.isUnsignedInteger() ? 0 : -count / 2;
  greatest = least + count - 1;
}

Formula CodeRange::getWidenedSpan() const {
  return f64(high - low) * ((getSteps() + 1) / getSteps());
}

Formula CodeRange::rawCode(const Formula &x) const {
  Formula factor = (getSteps() + 1) / getWidenedSpan();
  Formula steps = roundAway(f64(x) * factor) - roundAway(f64(low) * factor);
  return select(equal(low, high), least, i64(steps) + least);
}

Formula CodeRange::code(const Formula &x) const {
  return i32(clamp(rawCode(x), least, greatest));
}

Formula CodeRange::real(const Formula &code) const {
  Formula step = getWidenedSpan() / (getSteps() + 1);
  Formula base = roundAway(low / f32(step)) * f32(step);
  return select(equal(low, high), low,
                f32(f64(base) + (f64(f32(code)) - least) * step));
}

Formula CodeRange::fastCode(const Formula &x) const {
  Formula factor =
      select(equal(low, high), 0.0, f32(getSteps() / f64(high - low)));
  return i32(clamp(roundAway(x * factor) - (roundAway(low * factor) - least),
                   least, greatest));
}

Formula CodeRange::fastReal(const Formula &code) const {
  Formula step = f32(f64(high - low) / getSteps());
  Formula base = select(equal(low, high), low, roundAway(low / step) * step);
  return (base - least * step) + f32(code) * step;
}

Values qgraph::getProductRange(ImplicitLocOpBuilder &b, const CodeRange &lhs,
                               const CodeRange &rhs) {
  Formula step = ((lhs.high - lhs.low) / lhs.getSteps()) *
                 ((rhs.high - rhs.low) / rhs.getSteps());
  return {(step * -0x1p31).evaluate(b), (step * 0x1p31).evaluate(b)};
}

void qgraph::requireNotEmpty(ImplicitLocOpBuilder &b, const CodeRange &lhs,
                             const CodeRange &rhs) {
  requireRange(b, (lhs.low < lhs.high) & (rhs.low < rhs.high));
}
