//===- Elementary.cpp - exp, log, tanh and erf ----------------------------===//

#include "quant-opt/Dialect/Elementary.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "quant-opt/Dialect/Formula.h"

#include <numbers>

using namespace mlir;
using namespace mlir::qgraph;

/// A step of the exponent, in the bits of a float.
constexpr double exponentUnit = 0x1p23;

// ln 2 in two parts. The first is short, so its small multiples are exact.
constexpr double ln2High = 355.0 / 512;
constexpr double ln2Low = std::numbers::ln2 - ln2High;

/// An f32 as an i32, or back.
static Formula castBits(const Formula &x) {
  bool isFloat = x.getKind() == Formula::Kind::F32;
  return {isFloat ? Formula::Kind::I32 : Formula::Kind::F32,
          {x},
          [isFloat](ImplicitLocOpBuilder &b, ValueRange v) -> Value {
            return arith::BitcastOp::create(
                b, isFloat ? Type(b.getI32Type()) : b.getF32Type(), v[0]);
          }};
}

/// The coefficients go from the constant term up.
static Formula polynomial(const Formula &x, ArrayRef<double> coefficients) {
  Formula sum = coefficients.back();
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = sum * x + coefficient;
  return sum;
}

// exp(x) = 2^n * exp(r), with |r| <= ln(2) / 2 and Taylor's series for exp(r).
static Formula approximateExp(const Formula &x) {
  // Stopping short of the subnormals also avoids their slow arithmetic.
  constexpr double least = -86.5;
  // Adding this rounds to a whole number, and leaves it in the low bits.
  constexpr double rounder = 0x1.8p23;
  Formula bounded = clamp(x, least, 89.0);
  Formula shifted = bounded * std::numbers::log2e + rounder;
  Formula n = shifted - rounder;
  Formula r = bounded - n * ln2High - n * ln2Low;
  // Twice the series, as 2^n overflows before the result does.
  Formula twice = polynomial(
      r, {2, 2, 1, 2.0 / 6, 2.0 / 24, 2.0 / 120, 2.0 / 720, 2.0 / 5040});
  Formula halfPower = castBits((castBits(shifted) + 126.0) * exponentUnit);
  return select(x < least, 0.0, twice * halfPower);
}

// log(2^n * m) = n * ln(2) + 2 * atanh((m - 1) / (m + 1)), with m near 1.
static Formula approximateLog(const Formula &x) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Formula isSubnormal = x < 0x1p-126;
  Formula bits = castBits(select(isSubnormal, x * 0x1p23, x));
  Formula exponent = (bits - castBits(f32(std::numbers::sqrt2 / 2))) >> 23.0;
  Formula m = castBits(bits - exponent * exponentUnit);
  Formula n = f32(select(isSubnormal, exponent - 23.0, exponent));
  Formula s = (m - 1.0) / (m + 1.0);
  Formula series =
      s * polynomial(s * s, {2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9});
  Formula positive =
      select(x < infinity, n * ln2High + (n * ln2Low + series), x);
  return select(
      equal(x, 0.0), -infinity,
      select(x < 0.0, std::numeric_limits<double>::quiet_NaN(), positive));
}

/// An odd function: Taylor's series in `x^2`, times `x`, below `limit`, and
/// from there on `far`, which is for `|x|`.
static Formula joinOdd(const Formula &x, double limit, ArrayRef<double> series,
                       const Formula &far) {
  return select(abs(x) < limit, x * polynomial(x * x, series),
                select(x < 0.0, -far, far));
}

static Formula approximateTanh(const Formula &x) {
  return joinOdd(
      x, 0.4,
      {1, -1.0 / 3, 2.0 / 15, -17.0 / 315, 62.0 / 2835, -1382.0 / 155925},
      1.0 - 2.0 / (approximateExp(2.0 * abs(x)) + 1.0));
}

// Far from zero, formula 7.1.26 of Abramowitz and Stegun.
static Formula approximateErf(const Formula &x) {
  constexpr double slope = 2 * std::numbers::inv_sqrtpi;
  // Beyond 4 the result is 1, and the tail would become subnormal.
  Formula size = min(abs(x), 4.0);
  Formula t = 1.0 / (1.0 + 0.3275911 * size);
  Formula tail = t * polynomial(t, {0.254829592, -0.284496736, 1.421413741,
                                    -1.453152027, 1.061405429});
  return joinOdd(
      x, 0.5,
      {slope, -slope / 3, slope / 10, -slope / 42, slope / 216, -slope / 1320},
      1.0 - tail * approximateExp(-(size * size)));
}

bool qgraph::isElementaryFunction(Operation *op) {
  return isa<math::ErfOp, math::ExpOp, math::LogOp, math::TanhOp>(op) &&
         op->getResult(0).getType().isF32();
}

static Formula approximate(Operation *op) {
  Formula x = Formula::ofScalar(op->getOperand(0));
  if (isa<math::ExpOp>(op))
    return approximateExp(x);
  if (isa<math::LogOp>(op))
    return approximateLog(x);
  return isa<math::TanhOp>(op) ? approximateTanh(x) : approximateErf(x);
}

OwningOpRef<MapOp> qgraph::expandElementaryFunctions(MapOp map) {
  OwningOpRef<MapOp> copy = map.clone();
  for (Operation &op : llvm::make_early_inc_range(*copy->getBody())) {
    if (!isElementaryFunction(&op))
      continue;
    ImplicitLocOpBuilder b(op.getLoc(), &op);
    op.getResult(0).replaceAllUsesWith(approximate(&op).emit(b));
    op.erase();
  }
  return copy;
}

Value qgraph::emitExp(ImplicitLocOpBuilder &b, Value x) {
  return approximateExp(Formula::ofScalar(x)).emit(b);
}
