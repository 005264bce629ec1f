//===- Formula.cpp - Elementwise formulas that become maps ----------------===//

#include "quant-opt/Dialect/Formula.h"
#include "Recipes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "quant-opt/Dialect/FixedPointSteps.h"

using namespace mlir;
using namespace mlir::qgraph;
using Kind = Formula::Kind;

/// A tensor, a literal, or else an operation.
struct Formula::Node {
  Kind kind;
  Value tensor;
  double literal = 0;
  std::vector<Formula> operands;
  Emit emit;
};

static bool isFloat(Kind kind) {
  return kind == Kind::F32 || kind == Kind::F64;
}

static Type getTypeOf(Builder &b, Kind kind) {
  if (isFloat(kind))
    return kind == Kind::F32 ? b.getF32Type() : b.getF64Type();
  return b.getIntegerType(kind == Kind::Bool ? 1
                                             : (kind == Kind::I32 ? 32 : 64));
}

static Kind getKindOf(Type element) {
  if (isa<FloatType>(element))
    return element.isF32() ? Kind::F32 : Kind::F64;
  if (element.isInteger(1))
    return Kind::Bool;
  return element.isInteger(64) ? Kind::I64 : Kind::I32;
}

Formula::Formula(Value tensor)
    : node(std::make_shared<Node>(
          Node{getKindOf(getScalarType(tensor)), tensor})) {}

Formula::Formula(double literal)
    : node(std::make_shared<Node>(Node{Kind::Literal, {}, literal})) {}

Formula::Formula(Kind kind, std::vector<Formula> operands, Emit emit)
    : node(std::make_shared<Node>(
          Node{kind, {}, 0, std::move(operands), std::move(emit)})) {}

Formula Formula::ofScalar(Value scalar) {
  return {getKindOf(scalar.getType()),
          {},
          [scalar](ImplicitLocOpBuilder &, ValueRange) { return scalar; }};
}

Kind Formula::getKind() const { return node->kind; }

static Formula convert(const Formula &x, Kind kind) {
  return {kind, {x}, [kind](ImplicitLocOpBuilder &b, ValueRange v) {
            return convertScalarToDtype(
                b, b.getLoc(), v[0], getTypeOf(b, kind),
                /*isUnsignedCast=*/v[0].getType().isInteger(1));
          }};
}

Formula Formula::to(Kind kind) const {
  if (kind == getKind())
    return *this;
  if (getKind() == Kind::Literal)
    return {kind,
            {},
            [kind, value = node->literal](ImplicitLocOpBuilder &b,
                                          ValueRange) -> Value {
              Type type = getTypeOf(b, kind);
              if (isFloat(kind))
                return arith::ConstantOp::create(b,
                                                 b.getFloatAttr(type, value));
              return arith::ConstantIntOp::create(b, type,
                                                  static_cast<int64_t>(value));
            }};
  if (!isFloat(getKind()) || isFloat(kind))
    return convert(*this, kind);
  // A conversion out of range would be poison.
  double limit = kind == Kind::I32 ? 0x1p31 : 0x1p63;
  double highest = getKind() == Kind::F32
                       ? std::nextafter(static_cast<float>(limit), 0.0F)
                       : std::nextafter(limit, 0.0);
  return convert(
      select(equal(*this, *this), clamp(*this, -limit, highest), 0.0), kind);
}

namespace mlir::qgraph {
/// Fills the body of a map, emitting each shared part once.
class FormulaEmitter {
public:
  explicit FormulaEmitter(const ImplicitLocOpBuilder &b) : b(b) {}

  Value emit(const Formula &formula) {
    const Formula::Node &node = *formula.node;
    const void *key = node.tensor ? node.tensor.getAsOpaquePointer() : &node;
    if (Value known = values.lookup(key))
      return known;
    SmallVector<Value> operands;
    for (const Formula &operand : node.operands)
      operands.push_back(emit(operand));
    return values[key] = node.tensor ? read(node) : node.emit(b, operands);
  }

  ImplicitLocOpBuilder b;
  SmallVector<Value> tensors;

private:
  Value read(const Formula::Node &node) {
    tensors.push_back(node.tensor);
    Value element =
        b.getBlock()->addArgument(getScalarType(node.tensor), b.getLoc());
    return convertScalarToDtype(
        b, b.getLoc(), element, getTypeOf(b, node.kind),
        getElementTypeOrSelf(node.tensor).isUnsignedInteger());
  }

  DenseMap<const void *, Value> values;
};
} // namespace mlir::qgraph

Value Formula::evaluate(ImplicitLocOpBuilder &b, Type element) const {
  if (node->tensor && getElementTypeOrSelf(node->tensor) == element)
    return node->tensor;
  auto map = MapOp::create(b, UnrankedTensorType::get(element), ValueRange());
  FormulaEmitter emitter(ImplicitLocOpBuilder::atBlockEnd(
      b.getLoc(), &map.getRegion().emplaceBlock()));
  Value result = emitter.emit(to(getKindOf(element)));
  YieldOp::create(emitter.b, convertScalarToDtype(emitter.b, b.getLoc(), result,
                                                  getScalarType(map),
                                                  /*isUnsignedCast=*/false));
  map.getInputsMutable().assign(emitter.tensors);
  // Operands that do not broadcast are the verifier's to report.
  if (FailureOr<Shape> shape =
          MapOp::inferShape(map, [&] { return discardError(b.getContext()); });
      succeeded(shape) && shape->hasRank())
    map.getResult().setType(RankedTensorType::get(shape->getDims(), element));
  return map;
}

Value Formula::evaluate(ImplicitLocOpBuilder &b) const {
  return evaluate(b, getTypeOf(b, getKind()));
}

Value Formula::emit(ImplicitLocOpBuilder &b) const {
  return FormulaEmitter(b).emit(*this);
}

static Kind getCommonKind(const Formula &a, const Formula &b) {
  if (a.getKind() == Kind::Literal || b.getKind() == Kind::Literal)
    return std::min({a.getKind(), b.getKind(), Kind::F64});
  return std::max(a.getKind(), b.getKind());
}

template <typename IntegerOp, typename FloatOp = IntegerOp>
static Formula binary(const Formula &lhs, const Formula &rhs) {
  Kind kind = getCommonKind(lhs, rhs);
  return {kind,
          {lhs.to(kind), rhs.to(kind)},
          [kind](ImplicitLocOpBuilder &b, ValueRange v) -> Value {
            if (isFloat(kind))
              return FloatOp::create(b, v[0], v[1]);
            return IntegerOp::create(b, v[0], v[1]);
          }};
}

static Formula compare(arith::CmpIPredicate onIntegers,
                       arith::CmpFPredicate onFloats, const Formula &lhs,
                       const Formula &rhs) {
  Kind kind = getCommonKind(lhs, rhs);
  return {Kind::Bool,
          {lhs.to(kind), rhs.to(kind)},
          [=](ImplicitLocOpBuilder &b, ValueRange v) -> Value {
            if (isFloat(kind))
              return arith::CmpFOp::create(b, onFloats, v[0], v[1]);
            return arith::CmpIOp::create(b, onIntegers, v[0], v[1]);
          }};
}

Formula qgraph::operator+(const Formula &a, const Formula &b) {
  return binary<arith::AddIOp, arith::AddFOp>(a, b);
}

Formula qgraph::operator-(const Formula &a, const Formula &b) {
  return binary<arith::SubIOp, arith::SubFOp>(a, b);
}

Formula qgraph::operator*(const Formula &a, const Formula &b) {
  return binary<arith::MulIOp, arith::MulFOp>(a, b);
}

Formula qgraph::operator/(const Formula &a, const Formula &b) {
  return binary<arith::DivSIOp, arith::DivFOp>(a, b);
}

Formula qgraph::operator>>(const Formula &a, const Formula &b) {
  return binary<arith::ShRSIOp>(a, b);
}

Formula qgraph::operator<<(const Formula &a, const Formula &b) {
  return binary<arith::ShLIOp>(a, b);
}
Formula qgraph::operator&(const Formula &a, const Formula &b) {
  return binary<arith::AndIOp>(a, b);
}

Formula qgraph::operator|(const Formula &a, const Formula &b) {
  return binary<arith::OrIOp>(a, b);
}

Formula qgraph::operator^(const Formula &a, const Formula &b) {
  return binary<arith::XOrIOp>(a, b);
}

Formula qgraph::operator-(const Formula &a) { return a * -1.0; }

Formula qgraph::operator<(const Formula &a, const Formula &b) {
  return compare(arith::CmpIPredicate::slt, arith::CmpFPredicate::OLT, a, b);
}

Formula qgraph::operator<=(const Formula &a, const Formula &b) {
  return compare(arith::CmpIPredicate::sle, arith::CmpFPredicate::OLE, a, b);
}

Formula qgraph::equal(const Formula &a, const Formula &b) {
  return compare(arith::CmpIPredicate::eq, arith::CmpFPredicate::OEQ, a, b);
}

Formula qgraph::select(const Formula &condition, const Formula &a,
                       const Formula &b) {
  Kind kind = getCommonKind(a, b);
  return {kind,
          {condition, a.to(kind), b.to(kind)},
          [](ImplicitLocOpBuilder &builder, ValueRange v) -> Value {
            return arith::SelectOp::create(builder, v[0], v[1], v[2]);
          }};
}

Formula qgraph::min(const Formula &a, const Formula &b) {
  return select(b < a, b, a);
}

Formula qgraph::max(const Formula &a, const Formula &b) {
  return select(a < b, b, a);
}

Formula qgraph::clamp(const Formula &x, const Formula &low,
                      const Formula &high) {
  return max(min(x, high), low);
}

template <typename OpT>
static Formula unary(const Formula &x) {
  return {x.getKind(), {x}, [](ImplicitLocOpBuilder &b, ValueRange v) -> Value {
            return OpT::create(b, v[0]);
          }};
}

Formula qgraph::abs(const Formula &x) {
  return isFloat(x.getKind()) ? unary<math::AbsFOp>(x) : max(x, -x);
}

Formula qgraph::copySign(const Formula &size, const Formula &sign) {
  return binary<math::CopySignOp>(size, sign);
}

Formula qgraph::sqrt(const Formula &x) { return unary<math::SqrtOp>(x); }
Formula qgraph::exp(const Formula &x) { return unary<math::ExpOp>(x); }
Formula qgraph::log(const Formula &x) { return unary<math::LogOp>(x); }
Formula qgraph::tanh(const Formula &x) { return unary<math::TanhOp>(x); }
Formula qgraph::erf(const Formula &x) { return unary<math::ErfOp>(x); }

// From this size on every float is whole, so adding it rounds a smaller one.
static double getWholeThreshold(const Formula &x) {
  return x.getKind() == Kind::F32 ? 0x1p23 : 0x1p52;
}

/// Applies to `x` a way of rounding magnitudes below the threshold.
static Formula
roundMagnitude(const Formula &x,
               function_ref<Formula(const Formula &, const Formula &)> adjust) {
  double threshold = getWholeThreshold(x);
  Formula size = abs(x);
  Formula rounded = adjust(size, size + threshold - threshold);
  return select(size < threshold, copySign(rounded, x), x);
}

Formula qgraph::roundEven(const Formula &x) {
  return roundMagnitude(
      x, [](const Formula &, const Formula &even) { return even; });
}

Formula qgraph::roundAway(const Formula &x) {
  return roundMagnitude(x, recipes::moveTiesUp<Formula>);
}

Formula qgraph::floor(const Formula &x) {
  Formula nearest = roundEven(x);
  return select(x < nearest, nearest - 1.0, nearest);
}

Formula qgraph::ceil(const Formula &x) { return -floor(-x); }

Formula qgraph::sigmoid(const Formula &x) { return 1.0 / (1.0 + exp(-x)); }

Formula qgraph::sign(const Formula &x) {
  return select(0.0 < x, 1.0, select(x < 0.0, -1.0, x));
}

// A map cannot divide by a value that may be zero. Read as unsigned, the size
// of the least integer is right too.
Formula qgraph::divideIntegers(const Formula &a, const Formula &b) {
  Kind kind = std::max(getCommonKind(a, b), Kind::I32);
  Formula size = binary<arith::DivUIOp>(
      abs(a.to(kind)), binary<arith::MaxUIOp>(abs(b.to(kind)), 1.0));
  return select(equal(a < 0.0, b < 0.0), size, -size);
}

Formula qgraph::truncatedRest(const Formula &a, const Formula &b) {
  if (isFloat(getCommonKind(a, b)))
    return fmod(a, b);
  return a - divideIntegers(a, b) * b;
}

Formula qgraph::wrap(const Formula &a, const Formula &b) {
  Formula rest = truncatedRest(a, b);
  return select(sign(rest) * sign(b) < 0.0, rest + b, rest);
}

Formula qgraph::countLeadingZeros(const Formula &x) {
  return unary<math::CountLeadingZerosOp>(x);
}

Formula qgraph::multiplyHigh(const Formula &a, const Formula &b) {
  return {Kind::I32,
          {i32(a), i32(b)},
          [](ImplicitLocOpBuilder &builder, ValueRange v) {
            return multiplyHigh(builder, v[0], v[1]);
          }};
}

Formula qgraph::shiftRightRounding(const Formula &x, const Formula &amount) {
  return {
      Kind::I32, {x, i32(amount)}, [](ImplicitLocOpBuilder &b, ValueRange v) {
        return shiftRightRounding(b, v[0], v[1]);
      }};
}

Formula qgraph::shiftLeftSaturating(const Formula &x, int amount) {
  return {Kind::I32, {x}, [amount](ImplicitLocOpBuilder &b, ValueRange v) {
            return shiftLeftSaturating(b, v[0], amount);
          }};
}

Formula qgraph::scale(const Formula &x, const Formula &mantissa,
                      const Formula &exponent) {
  return {Kind::I32,
          {i32(x), i32(mantissa), i32(exponent)},
          [](ImplicitLocOpBuilder &b, ValueRange v) {
            return scale(b, v[0], v[1], v[2]);
          }};
}

Formula qgraph::scale(const Formula &x, double ratio) {
  Multiplier multiplier = splitRatio(ratio);
  return scale(x, multiplier.mantissa, multiplier.exponent);
}

Formula qgraph::invertHalf(const Formula &half) {
  return {Kind::I32, {i32(half)}, [](ImplicitLocOpBuilder &b, ValueRange v) {
            return invertHalf(b, v[0]);
          }};
}
