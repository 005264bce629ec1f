//===- FixedPointSteps.cpp - Fixed-point arithmetic as IR -----------------===//

#include "quant-opt/Dialect/FixedPointSteps.h"
#include "Recipes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::qgraph;
using arith::CmpIPredicate;
using recipes::Emitted;

Type qgraph::withElement(Value like, Type element) {
  auto vector = dyn_cast<VectorType>(like.getType());
  return vector ? vector.clone(element) : element;
}

Value qgraph::splatLike(ImplicitLocOpBuilder &b, Value like, TypedAttr value) {
  if (auto vector = dyn_cast<VectorType>(like.getType()))
    value = DenseElementsAttr::get(vector.clone(value.getType()), value);
  return arith::ConstantOp::create(b, value);
}

Value qgraph::intLike(ImplicitLocOpBuilder &b, Value like, int64_t value) {
  return splatLike(b, like,
                   b.getIntegerAttr(getElementTypeOrSelf(like), value));
}

Value qgraph::floatLike(ImplicitLocOpBuilder &b, Value like, double value) {
  return splatLike(b, like, b.getFloatAttr(b.getF32Type(), value));
}

Value qgraph::isNegative(ImplicitLocOpBuilder &b, Value value) {
  return arith::CmpIOp::create(b, CmpIPredicate::slt, value,
                               intLike(b, value, 0));
}

Value qgraph::multiplyHigh(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  return recipes::multiplyHigh<Emitted>({&b, lhs}, {&b, rhs}).value;
}

Value qgraph::shiftRightRounding(ImplicitLocOpBuilder &b, Value value,
                                 Value amount) {
  return recipes::shiftRightRounding<Emitted>({&b, value}, {&b, amount}).value;
}

Value qgraph::scale(ImplicitLocOpBuilder &b, Value value, Value mantissa,
                    Value exponent) {
  return recipes::scale<Emitted>({&b, value}, {&b, mantissa}, {&b, exponent})
      .value;
}

Value qgraph::scale(ImplicitLocOpBuilder &b, Value value,
                    Multiplier multiplier) {
  Value mantissa = intLike(b, value, multiplier.mantissa);
  return scale(b, value, mantissa, intLike(b, value, multiplier.exponent));
}

Value qgraph::shiftLeftSaturating(ImplicitLocOpBuilder &b, Value value,
                                  int amount) {
  Value wide = (toI64(Emitted{&b, value}) << amount).value;
  wide = arith::MaxSIOp::create(b, wide, intLike(b, wide, llvm::minIntN(32)));
  wide = arith::MinSIOp::create(b, wide, intLike(b, wide, llvm::maxIntN(32)));
  return arith::TruncIOp::create(b, value.getType(), wide);
}

Value qgraph::invertHalf(ImplicitLocOpBuilder &b, Value half) {
  // Newton's method for 1/h from 48/17 - 32/17 h, with 29 fraction bits.
  Value guess = multiplyHigh(b, half, intLike(b, half, -1010580540));
  guess = arith::AddIOp::create(b, guess, intLike(b, guess, 1515870810));
  Value one = intLike(b, guess, 1 << 29);
  for (int step = 0; step < 3; ++step) {
    Value error = arith::SubIOp::create(b, one, multiplyHigh(b, half, guess));
    guess = arith::AddIOp::create(
        b, guess, shiftLeftSaturating(b, multiplyHigh(b, guess, error), 2));
  }
  return guess;
}
