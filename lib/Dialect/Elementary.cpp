//===- Elementary.cpp - Functions as fixed sequences of float steps -------===//

#include "quant-opt/Dialect/Elementary.h"
#include "Recipes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "quant-opt/Dialect/Formula.h"

#include <numbers>

using namespace mlir;
using namespace mlir::qgraph;

/// A step of the exponent, in the bits of a float.
constexpr double exponentUnit = 0x1p23;

constexpr double infinity = std::numeric_limits<double>::infinity();

// ln 2 in two parts. The first is short, so its small multiples are exact.
constexpr double ln2High = 355.0 / 512;
constexpr double ln2Low = std::numbers::ln2 - ln2High;

/// A float as an integer of its width, or back.
static Formula castBits(const Formula &x) {
  using enum Formula::Kind;
  bool isFloat = x.getKind() == F32 || x.getKind() == F64;
  bool isWide = x.getKind() == I64 || x.getKind() == F64;
  return {isFloat ? (isWide ? I64 : I32) : (isWide ? F64 : F32),
          {x},
          [=](ImplicitLocOpBuilder &b, ValueRange v) -> Value {
            Type real = isWide ? b.getF64Type() : b.getF32Type();
            return arith::BitcastOp::create(
                b, isFloat ? b.getIntegerType(isWide ? 64 : 32) : real, v[0]);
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
  using recipes::rounder;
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
                copySign(far, x));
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

Formula qgraph::expm1(const Formula &x) {
  return select(abs(x) < 0.4,
                x * polynomial(x, {1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120,
                                   1.0 / 720, 1.0 / 5040}),
                exp(x) - 1.0);
}

// The quotient undoes the rounding of the sum.
Formula qgraph::log1p(const Formula &x) {
  Formula sum = 1.0 + x;
  return select(equal(sum, 1.0), x,
                select(sum < infinity, log(sum) * (x / (sum - 1.0)), sum));
}

// The Chebyshev fit of Numerical Recipes, section 6.2.
Formula qgraph::erfc(const Formula &x) {
  Formula t = 1.0 / (1.0 + 0.5 * abs(x));
  Formula tail =
      t * exp(polynomial(t, {-1.26551223, 1.00002368, 0.37409196, 0.09678418,
                             -0.18628806, 0.27886807, -1.13520398, 1.48851587,
                             -0.82215223, 0.17087277}) -
              x * x);
  return select(x < 0.0, 2.0 - tail, tail);
}

constexpr int wideFractionBits = 52;

/// `2^x` for a float64, by the method of `exp` with a longer series. Results
/// outside the range of float32 are only as far out as needed.
static Formula raiseTwo(const Formula &x) {
  constexpr double rounder = 0x1.8p52;
  SmallVector<double> series{1};
  for (int term : llvm::seq(1, 13))
    series.push_back(series.back() * std::numbers::ln2 / term);
  Formula power = clamp(x, -200, 200);
  Formula shifted = power + rounder;
  return polynomial(power - (shifted - rounder), series) *
         castBits((castBits(shifted) + 1023) << wideFractionBits);
}

Formula qgraph::expWide(const Formula &x) {
  return raiseTwo(f64(x) * std::numbers::log2e);
}

/// `size^y` for float64 values, by the method of `log` with a longer series.
static Formula raiseMagnitude(const Formula &size, const Formula &y) {
  SmallVector<double> ofAtanh;
  for (int term : llvm::seq(10))
    ofAtanh.push_back(2 * std::numbers::log2e / (2 * term + 1));

  Formula bits = castBits(size);
  Formula exponent =
      (bits - castBits(f64(std::numbers::sqrt2 / 2))) >> wideFractionBits;
  Formula m = castBits(bits - (exponent << wideFractionBits));
  Formula s = (m - 1.0) / (m + 1.0);
  Formula log2 = f64(i32(exponent)) + s * polynomial(s * s, ofAtanh);
  log2 =
      select(equal(size, 0.0), -infinity, select(size < infinity, log2, size));
  return raiseTwo(y * log2);
}

Formula qgraph::pow(const Formula &x, const Formula &y) {
  Formula wide = f64(y);
  Formula size =
      select(equal(abs(x), 1.0), 1.0, f32(raiseMagnitude(f64(abs(x)), wide)));
  Formula isWhole = equal(floor(wide), wide);
  Formula isOdd = isWhole & (floor(wide * 0.5) < wide * 0.5);
  Formula isUndefined = (-infinity < x) & (x < 0.0) & equal(isWhole, 0.0);
  return select(equal(wide, 0.0), 1.0,
                select(isUndefined, std::numeric_limits<double>::quiet_NaN(),
                       select(isOdd, copySign(size, x), size)));
}

/// `sin(x + quarters * pi / 2)`, by Taylor's series around the nearest multiple
/// of pi.
static Formula shiftedSine(const Formula &x, int quarters) {
  // pi in two parts. The first has 30 bits, so its multiples are exact.
  constexpr double piHigh = 0x1.921fb548p1; // NOLINT(modernize-use-std-numbers)
  constexpr double piLow = -0x1.de973dcb3b39ap-30;
  SmallVector<double> series{1};
  for (int term : llvm::seq(1, 9))
    series.push_back(-series.back() / (2 * term * (2 * term + 1)));
  Formula turns = roundEven(f64(x) * std::numbers::inv_pi + quarters / 2.0);
  Formula back = turns - quarters / 2.0;
  // Far past its range, the result at least stays within that of a sine.
  Formula r = clamp(f64(x) - back * piHigh - back * piLow, -1.6, 1.6);
  r = select(abs(x) < infinity, select(equal(back, 0.0), f64(x), r),
             f64(x * 0.0));
  Formula size = f32(r * polynomial(r * r, series));
  return select(equal(roundEven(turns * 0.5), turns * 0.5), size, -size);
}

Formula qgraph::sin(const Formula &x) { return shiftedSine(x, 0); }
Formula qgraph::cos(const Formula &x) { return shiftedSine(x, 1); }

// Taylor's series, for a tangent that is first brought below that of pi / 8.
Formula qgraph::atan2(const Formula &y, const Formula &x) {
  constexpr double pi = std::numbers::pi;
  SmallVector<double> series;
  for (int term : llvm::seq(14))
    series.push_back((term % 2 == 0 ? 1.0 : -1.0) / (2 * term + 1));
  Formula rise = abs(f64(y));
  Formula run = abs(f64(x));
  Formula tangent = select(equal(rise, run), f64(0.0 < rise),
                           select(run < rise, run / rise, rise / run));
  Formula isFar = std::numbers::sqrt2 - 1 < tangent;
  Formula t = select(isFar, (tangent - 1.0) / (tangent + 1.0), tangent);
  Formula angle = t * polynomial(t * t, series) + f64(isFar) * (pi / 4);
  angle = select(run < rise, pi / 2 - angle, angle);
  return copySign(select(copySign(1.0, f64(x)) < 0.0, pi - angle, angle),
                  f64(y));
}

// Each step takes off a multiple of the divisor whose product is exact in
// float64, and leaves a quotient that is 28 bits shorter.
Formula qgraph::fmod(const Formula &x, const Formula &y) {
  constexpr int stepBits = 28;
  Formula rest = abs(f64(x));
  Formula divisor = abs(f64(y));
  for (int shift = 9 * stepBits; shift >= 0; shift -= stepBits) {
    Formula unit = divisor * std::ldexp(1, shift);
    rest = select(rest < unit, rest, rest - floor(rest / unit) * unit);
  }
  return copySign(f32(rest), x);
}

Formula qgraph::roundSmall(const Formula &x) {
  return castBits(x + recipes::rounder) -
         std::bit_cast<int32_t>(recipes::rounder);
}

constexpr int halfShift = 13;
constexpr double halfSign = 0x8000, halfInfinity = 0x7c00;
/// From a float16's exponent to a float32's.
constexpr double halfBias = (127 - 15) * exponentUnit;

Formula qgraph::toHalfBits(const Formula &x) {
  Formula size = abs(x);
  Formula bits = castBits(size);
  Formula rounded =
      (bits - halfBias + 0xfff + ((bits >> halfShift) & 1)) >> halfShift;
  Formula finite = select(size < 0x1p-14, roundSmall(size * 0x1p24),
                          min(rounded, halfInfinity));
  return select(equal(x, x), finite, halfInfinity + 0x200) +
         ((castBits(x) >> 16) & halfSign);
}

Formula qgraph::fromHalfBits(const Formula &bits) {
  Formula rest = bits & (halfSign - 1);
  Formula normal =
      castBits((rest << halfShift) +
               select(rest < halfInfinity, i32(halfBias), 2 * halfBias));
  Formula size = select(rest < 0x400, f32(rest) * 0x1p-24, normal);
  return copySign(size, castBits(bits << 16));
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
