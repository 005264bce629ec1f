//===- Scaler.cpp - Exact requantization in registers ---------------------===//

#include "Target.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

int64_t Scaler::getNumOperands() const {
  return requantization.method == RescaleMethod::Float ? 1 : 2;
}

SmallVector<int32_t> Scaler::getOperandWords(ArrayRef<int64_t> channels) const {
  SmallVector<int32_t> words;
  for (int64_t operand : llvm::seq(getNumOperands()))
    for (int64_t channel : channels)
      words.push_back(requantization.getWords(channel)[operand]);
  return words;
}

Value Scaler::apply(KernelBuilder &b, Value values, ValueRange operands) const {
  return scaleByWords(b, requantization.method, values, operands.front(),
                      operands.back());
}

Values Scaler::getConstantOperands(KernelBuilder &b) const {
  int64_t lanes = b.target.lanes;
  SmallVector<int32_t> words = getOperandWords(Dims(lanes, 0));
  Values operands;
  for (int64_t i = 0; i < getNumOperands(); ++i)
    operands.push_back(arith::ConstantOp::create(
        b, b.getI32VectorAttr(ArrayRef(words).slice(i * lanes, lanes))));
  return operands;
}

bool EvenOddScaler::takes(const Requantization &requantization) {
  return requantization.method == RescaleMethod::TwoStep &&
         llvm::all_of(requantization.multipliers, [](Multiplier multiplier) {
           return multiplier.exponent < 0 || multiplier.mantissa == 0;
         });
}

int64_t EvenOddScaler::getResultLane(int64_t lane) const {
  constexpr std::array<int64_t, quad> swapped = {0, 2, 1, 3};
  return lane - lane % quad + swapped[lane % quad];
}

SmallVector<int32_t>
EvenOddScaler::getOperandWords(ArrayRef<int64_t> channels) const {
  auto lanes = llvm::map_to_vector(channels, [&](int64_t channel) {
    return requantization.getMultiplier(channel);
  });
  SmallVector<int32_t> words;
  for (Multiplier multiplier : lanes)
    words.push_back(multiplier.mantissa);
  // Any shift serves a mantissa of zero.
  auto shift = [&](int64_t lane) { return std::max(-lanes[lane].exponent, 1); };
  for (int64_t parity : {0, 1}) {
    for (int64_t lane = parity; lane < std::ssize(lanes); lane += 2) {
      int64_t offset = (int64_t{1} << 30) + (int64_t{1} << (30 + shift(lane)));
      words.push_back(static_cast<int32_t>(llvm::Lo_32(offset)));
      words.push_back(static_cast<int32_t>(llvm::Hi_32(offset)));
    }
  }
  for (int64_t lane = 0; lane < std::ssize(lanes); ++lane)
    words.push_back(shift(getResultLane(lane)) - 1);
  return words;
}

/// The even or the odd lanes, sign-extended where they lie. LLVM matches a
/// product of two such values to one widening multiply.
static Value extendLanes(KernelBuilder &b, Value words, bool odd) {
  if (odd)
    words = b.shuffle(words, words, getLanes(words),
                      [](int64_t lane) { return lane | 1; });
  Value wide = b.bitcast(words, b.getI64Type());
  Value half = intLike(b, wide, 32);
  return arith::ShRSIOp::create(b, arith::ShLIOp::create(b, wide, half), half);
}

Value EvenOddScaler::apply(KernelBuilder &b, Value values,
                           ValueRange operands) const {
  auto multiply = [&](bool odd) {
    Value factor = extendLanes(b, values, odd);
    Value product =
        arith::MulIOp::create(b, factor, extendLanes(b, operands[0], odd));
    Value offset = b.bitcast(operands[odd ? 2 : 1], b.getI64Type());
    if (exactIfNegative) {
      Value lowered = arith::SubIOp::create(
          b, offset, intLike(b, offset, int64_t{1} << 31));
      offset =
          arith::SelectOp::create(b, isNegative(b, product), lowered, offset);
    }
    return b.bitcast(arith::AddIOp::create(b, product, offset), b.getI32Type());
  };
  Value even = multiply(false);
  Value odd = multiply(true);
  int64_t lanes = getLanes(values);
  Value high = b.shuffle(even, odd, lanes, [&](int64_t place) {
    int64_t lane = getResultLane(place);
    return (lane % 2) * lanes + (lane | 1);
  });
  return arith::ShRSIOp::create(b, high, operands[3]);
}

RoundingShiftScaler::RoundingShiftScaler(const Requantization &requantization,
                                         bool exactIfNegative)
    : Scaler(requantization), exactIfNegative(exactIfNegative),
      shiftsLeft(llvm::any_of(requantization.multipliers,
                              [](Multiplier m) { return m.exponent > 0; })) {}

SmallVector<int32_t>
RoundingShiftScaler::getOperandWords(ArrayRef<int64_t> channels) const {
  SmallVector<int32_t> words;
  for (int64_t operand : llvm::seq(getNumOperands())) {
    for (int64_t channel : channels) {
      auto [mantissa, exponent] = requantization.getMultiplier(channel);
      words.push_back(std::array{mantissa, std::min(exponent, 0),
                                 std::max(exponent, 0)}[operand]);
    }
  }
  return words;
}

Value RoundingShiftScaler::apply(KernelBuilder &b, Value values,
                                 ValueRange operands) const {
  if (shiftsLeft)
    values = arith::ShLIOp::create(b, values, operands[LeftShift]);
  values = multiplyHigh(b, values, operands[Mantissa]);
  // The sign bit survives the `and` only where there is a shift.
  if (exactIfNegative) {
    Value signs = arith::AndIOp::create(b, values, operands[NegatedRightShift]);
    values = arith::AddIOp::create(
        b, values, arith::ShRSIOp::create(b, signs, intLike(b, signs, 31)));
  }
  return shiftRounding(b, values, operands[NegatedRightShift]);
}

Value qexec::scaleInOrder(KernelBuilder &b, Value values,
                          Multiplier multiplier) {
  std::unique_ptr<Scaler> scaler = b.target.createScaler(
      {.multipliers = {multiplier}, .output = {}}, /*exactIfNegative=*/true);
  Value scaled = scaler->apply(b, values, scaler->getConstantOperands(b));
  return b.shuffle(scaled, scaled, getLanes(scaled),
                   [&](int64_t lane) { return scaler->getResultLane(lane); });
}
