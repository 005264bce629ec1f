//===- Recipes.h - Rounding, written once -----------------------*- C++ -*-===//
//
// The compiler rounds both as it folds and in the code that it emits. Each
// recipe is a template over the two kinds of number, so that they cannot
// disagree.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_DIALECT_RECIPES_H
#define QUANT_OPT_LIB_DIALECT_RECIPES_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "quant-opt/Dialect/FixedPointSteps.h"
#include "quant-opt/Dialect/Requantization.h"

namespace mlir::qgraph::recipes {

/// A scalar or a vector that the compiled code will hold. Arithmetic on it
/// emits ops, and a number takes the type of what it meets.
struct Emitted {
  Emitted with(Value other) const { return {b, other}; }
  bool isFloat() const { return isa<FloatType>(getElementTypeOrSelf(value)); }
  Emitted constant(auto number) const {
    return with(isFloat() ? floatLike(*b, value, static_cast<double>(number))
                          : intLike(*b, value, static_cast<int64_t>(number)));
  }
  Emitted constant(const Emitted &already) const { return already; }

  template <typename IntegerOp, typename FloatOp = IntegerOp>
  Emitted apply(const auto &other) const {
    Value rhs = constant(other).value;
    return with(isFloat() ? b->createOrFold<FloatOp>(value, rhs)
                          : b->createOrFold<IntegerOp>(value, rhs));
  }
  Emitted operator+(const auto &other) const {
    return apply<arith::AddIOp, arith::AddFOp>(other);
  }
  Emitted operator-(const auto &other) const {
    return apply<arith::SubIOp, arith::SubFOp>(other);
  }
  Emitted operator*(const auto &other) const {
    return apply<arith::MulIOp, arith::MulFOp>(other);
  }
  Emitted operator<<(const auto &other) const {
    return apply<arith::ShLIOp>(other);
  }
  Emitted operator>>(const auto &other) const {
    return apply<arith::ShRSIOp>(other);
  }
  template <typename CastOp>
  Emitted to(unsigned bits) const {
    return with(
        CastOp::create(*b, withElement(value, b->getIntegerType(bits)), value));
  }

  ImplicitLocOpBuilder *b;
  Value value;
};

// The other steps of a recipe, on integers and on what is emitted.

inline int64_t toI64(int32_t x) { return x; }
inline Emitted toI64(const Emitted &x) { return x.to<arith::ExtSIOp>(64); }

inline int32_t toI32(int64_t x) { return static_cast<int32_t>(x); }
inline Emitted toI32(const Emitted &x) { return x.to<arith::TruncIOp>(32); }

inline int64_t oneLike(int64_t) { return 1; }
inline Emitted oneLike(const Emitted &x) { return x.constant(1); }

inline int64_t oneIfNegative(int64_t x) { return x < 0 ? 1 : 0; }
inline Emitted oneIfNegative(const Emitted &x) {
  return x.with(isNegative(*x.b, x.value)).to<arith::ExtUIOp>(64);
}

inline int32_t atLeastZero(int32_t x) { return std::max(x, 0); }
inline Emitted atLeastZero(const Emitted &x) {
  return x.apply<arith::MaxSIOp>(0);
}

inline bool isKnownZero(int32_t x) { return x == 0; }
inline bool isKnownZero(const Emitted &x) {
  return matchPattern(x.value, m_Zero());
}

inline Emitted equal(const Emitted &x, double real) {
  return x.with(arith::CmpFOp::create(*x.b, arith::CmpFPredicate::OEQ, x.value,
                                      x.constant(real).value));
}
inline Emitted select(const Emitted &condition, const Emitted &lhs,
                      const Emitted &rhs) {
  return lhs.with(
      arith::SelectOp::create(*lhs.b, condition.value, lhs.value, rhs.value));
}

// The recipes. `FixedPointSteps.h` says what the first three give. Values that
// emit side by side are named, so that their order does not depend on the C++
// compiler.

template <typename Int>
Int multiplyHigh(Int lhs, Int rhs) {
  auto wide = toI64(lhs);
  return toI32((wide * toI64(rhs) + (1 << 30)) >> 31);
}

/// The doubling makes an amount of zero no special case.
template <typename Int>
Int shiftRightRounding(Int value, Int amount) {
  auto wide = toI64(value);
  auto shift = toI64(amount);
  auto one = oneLike(wide);
  auto negative = oneIfNegative(wide);
  auto twice = wide << one;
  auto raised = twice + (one << shift) - negative;
  return toI32(raised >> (shift + one));
}

template <typename Int>
Int scale(Int value, Int mantissa, Int exponent) {
  Int left = atLeastZero(exponent);
  Int right = left - exponent;
  Int high = multiplyHigh<Int>(value << left, mantissa);
  return isKnownZero(right) ? high : shiftRightRounding(high, right);
}

/// Adding this to a float32 below 2^22 in size rounds it, ties to even, and
/// leaves the whole number in the low bits.
constexpr float rounder = 0x1.8p23;

/// `real` rounded with ties going up, given that `even` has them go to even.
template <typename Real>
Real moveTiesUp(const Real &real, const Real &even) {
  Real wentDown = equal(real - even, 0.5);
  return select(wentDown, even + 1.0, even);
}

/// A two-step add, sub or mul, up to its requantization.
class TwoStepArithmetic {
public:
  explicit TwoStepArithmetic(Operation *op) : op(op) {
    if (!isa<MulOp>(op))
      multipliers = getAddendMultipliers(op);
  }

  /// Takes an operand, less its zero point, to what `combine` takes.
  /// `scaleBy(value, multiplier)` must round as `scale` does.
  template <typename Int>
  Int prepare(size_t operand, Int centred, auto scaleBy) const {
    if (isa<MulOp>(op))
      return centred;
    // The operand with the larger scale is just halved, which rounds nothing.
    if (multipliers[operand] == splitRatio(0.5))
      return centred << (getAddFractionBits(op) - 1);
    return scaleBy(centred << getAddFractionBits(op), multipliers[operand]);
  }

  template <typename Int>
  Int combine(Int lhs, Int rhs) const {
    if (isa<MulOp>(op))
      return lhs * rhs;
    return isa<SubOp>(op) ? lhs - rhs : lhs + rhs;
  }

private:
  Operation *op;
  std::array<Multiplier, 2> multipliers;
};

/// What an add, sub or mul that `isByteArithmetic` stores in each case.
class ByteArithmeticCases {
public:
  static constexpr int32_t numValues = 256;

  explicit ByteArithmeticCases(Operation *op);

  /// The operands count from their types' least values.
  int32_t get(int32_t lhs, int32_t rhs) const;

private:
  TwoStepArithmetic recipe;
  Requantization last;
  std::array<std::array<int32_t, numValues>, 2> prepared{};
};

} // namespace mlir::qgraph::recipes

#endif // QUANT_OPT_LIB_DIALECT_RECIPES_H
