//===- Formula.h - Elementwise formulas that become maps --------*- C++ -*-===//
//
// Expansions state their arithmetic as the source format defines it. A formula
// emits nothing until it is evaluated, and then becomes one `qgraph.map`.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_FORMULA_H
#define QUANT_OPT_DIALECT_FORMULA_H

#include "quant-opt/Dialect/QGraph.h"

#include <functional>
#include <memory>

namespace mlir::qgraph {

class Formula {
public:
  enum class Kind : uint8_t { Bool, I32, I64, F32, F64, Literal };
  using Emit = std::function<Value(ImplicitLocOpBuilder &, ValueRange)>;

  /// A tensor's elements. Narrow integers widen to i32.
  Formula(Value tensor);
  template <typename T>
  Formula(TypedValue<T> tensor) : Formula(Value(tensor)) {}
  /// A number that takes the type of whatever it meets.
  Formula(double literal);
  Formula(Kind kind, std::vector<Formula> operands, Emit emit);

  /// A scalar that is at hand, for a formula that will be emitted.
  static Formula ofScalar(Value scalar);

  Kind getKind() const;
  /// Floats truncate and saturate, NaN giving 0; integers wrap.
  Formula to(Kind kind) const;

  /// A tensor of `element`, into which integers wrap.
  Value evaluate(ImplicitLocOpBuilder &b, Type element) const;
  /// A tensor of the formula's own type, so that it is computed only once.
  Value evaluate(ImplicitLocOpBuilder &b) const;
  /// Scalar ops in place of a map. The formula must read no tensor.
  Value emit(ImplicitLocOpBuilder &b) const;

  struct Node;

private:
  friend class FormulaEmitter;
  std::shared_ptr<const Node> node;
};

// Mixed operands take the later of their kinds. Integer division truncates.
Formula operator+(const Formula &a, const Formula &b);
Formula operator-(const Formula &a, const Formula &b);
Formula operator*(const Formula &a, const Formula &b);
Formula operator/(const Formula &a, const Formula &b);
Formula operator>>(const Formula &a, const Formula &b);
Formula operator<<(const Formula &a, const Formula &b);
Formula operator&(const Formula &a, const Formula &b);
Formula operator|(const Formula &a, const Formula &b);
Formula operator^(const Formula &a, const Formula &b);
Formula operator-(const Formula &a);
Formula operator<(const Formula &a, const Formula &b);
Formula operator<=(const Formula &a, const Formula &b);
Formula equal(const Formula &a, const Formula &b);
Formula select(const Formula &condition, const Formula &a, const Formula &b);

/// As in C++, these give `a` if either is NaN.
Formula min(const Formula &a, const Formula &b);
Formula max(const Formula &a, const Formula &b);
Formula clamp(const Formula &x, const Formula &low, const Formula &high);
Formula abs(const Formula &x);
Formula copySign(const Formula &size, const Formula &sign);
Formula sqrt(const Formula &x);

// On f32 alone. `Elementary.h` defines their values.
Formula exp(const Formula &x);
Formula log(const Formula &x);
Formula tanh(const Formula &x);
Formula erf(const Formula &x);
// These keep their precision where the plain forms would cancel.
Formula expm1(const Formula &x);
Formula log1p(const Formula &x);
Formula erfc(const Formula &x);
/// The exponential in float64, for results within the range of float32.
Formula expWide(const Formula &x);
/// These work in float64, and keep their precision up to 2^20 times pi.
Formula sin(const Formula &x);
Formula cos(const Formula &x);
/// The angle of a point, in float64.
Formula atan2(const Formula &y, const Formula &x);
/// C's `fmodf`, which is exact.
Formula fmod(const Formula &x, const Formula &y);
/// C's `powf`. It works in float64, so a power that float32 holds is exact.
Formula pow(const Formula &x, const Formula &y);

// To whole floats, without libm. A zero keeps the sign of `x`.
Formula floor(const Formula &x);
Formula ceil(const Formula &x);
Formula roundAway(const Formula &x);
Formula roundEven(const Formula &x);
/// To the nearest i32, ties to even, in two steps. `x` must be an f32 whose
/// magnitude is below 2^22.
Formula roundSmall(const Formula &x);

/// The bits of the nearest float16, as an i32, and the f32 that such bits mean.
Formula toHalfBits(const Formula &x);
Formula fromHalfBits(const Formula &bits);

/// Integer division, towards zero, by any divisor.
Formula divideIntegers(const Formula &a, const Formula &b);
Formula truncatedRest(const Formula &a, const Formula &b);
/// The remainder that has the divisor's sign.
Formula wrap(const Formula &a, const Formula &b);
Formula sign(const Formula &x);
Formula sigmoid(const Formula &x);

// On i32, as `FixedPointSteps.h` defines them.
Formula countLeadingZeros(const Formula &x);
Formula multiplyHigh(const Formula &a, const Formula &b);
Formula shiftRightRounding(const Formula &x, const Formula &amount);
Formula shiftLeftSaturating(const Formula &x, int amount);
Formula scale(const Formula &x, const Formula &mantissa,
              const Formula &exponent);
/// Times the multiplier that is nearest to `ratio`.
Formula scale(const Formula &x, double ratio);
Formula invertHalf(const Formula &half);

inline Formula f32(const Formula &x) { return x.to(Formula::Kind::F32); }
inline Formula f64(const Formula &x) { return x.to(Formula::Kind::F64); }
inline Formula i32(const Formula &x) { return x.to(Formula::Kind::I32); }
inline Formula i64(const Formula &x) { return x.to(Formula::Kind::I64); }

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_FORMULA_H
