//===- Epilogue.cpp - Exact requantization in registers -------------------===//

#include "Epilogue.h"

#include "Instructions.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

/// The i32 lanes in 128 bits, the unit within which x86 shuffles are cheap.
constexpr int64_t quad = 4;

//===----------------------------------------------------------------------===//
// Scaler
//===----------------------------------------------------------------------===//

Scaler::Scaler(const Requantization &requantization, bool exactIfNegative)
    : requantization(requantization),
      isFused(requantization.method == RescaleMethod::TwoStep &&
              llvm::all_of(requantization.multipliers,
                           [](Multiplier m) {
                             return m.exponent < 0 || m.mantissa == 0;
                           })),
      exactIfNegative(exactIfNegative) {}

int64_t Scaler::getNumOperands() const {
  if (requantization.method == RescaleMethod::Float)
    return 1;
  return isFused ? 4 : 2;
}

int64_t Scaler::getResultLane(int64_t lane) const {
  constexpr std::array<int64_t, quad> swapped = {0, 2, 1, 3};
  return isFused ? lane - lane % quad + swapped[lane % quad] : lane;
}

SmallVector<int32_t> Scaler::getOperandWords(ArrayRef<int64_t> channels) const {
  SmallVector<int32_t> words;
  for (int64_t operand : llvm::seq(isFused ? 1 : getNumOperands()))
    for (int64_t channel : channels)
      words.push_back(requantization.getWords(channel)[operand]);
  if (!isFused)
    return words;

  auto lanes = llvm::map_to_vector(channels, [&](int64_t channel) {
    return requantization.getMultiplier(channel);
  });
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

Values Scaler::loadOperands(KernelBuilder &b, const Address &table) const {
  Values operands;
  for (int64_t i = 0; i < getNumOperands(); ++i)
    operands.push_back(b.loadRegister(table + i * b.target.registerBytes()));
  return operands;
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

Value Scaler::apply(KernelBuilder &b, Value values, ValueRange operands) const {
  if (!isFused)
    return scaleByWords(b, requantization.method, values, operands.front(),
                        operands.back());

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

Value kernels::scaleInOrder(KernelBuilder &b, Value values,
                            Multiplier multiplier) {
  Scaler scaler({.multipliers = {multiplier}}, /*exactIfNegative=*/true);
  Value scaled = scaler.apply(b, values, scaler.getConstantOperands(b));
  return b.shuffle(scaled, scaled, getLanes(scaled),
                   [&](int64_t lane) { return scaler.getResultLane(lane); });
}

//===----------------------------------------------------------------------===//
// Epilogue
//===----------------------------------------------------------------------===//

// After a ReLU, negative results all become the zero point however they round.
Epilogue::Epilogue(const Requantization &requantization)
    : requantization(requantization),
      scaler(requantization, requantization.output.range.min <
                                 requantization.output.zeroPoint) {}

/// A float's biases take the place of ratios.
static Requantization getTableContents(WeightedSumOpInterface op) {
  if (op.getRescaleAttr())
    return getRequantization(op);
  DenseFPElementsAttr bias;
  if (op.getBias() && matchPattern(op.getBias(), m_Constant(&bias)))
    return {.method = RescaleMethod::Float,
            .ratios = llvm::to_vector_of<double>(bias.getValues<float>())};
  return {.method = RescaleMethod::Float, .ratios = {0}};
}

Epilogue::Epilogue(WeightedSumOpInterface op) : Epilogue(getTableContents(op)) {
  if (isQuantized(op.getInput())) {
    if (!op.getRescaleAttr())
      result =
          getSumType(op).isInteger(64) ? Result::WideSums : Result::RawSums;
    return;
  }
  result = op.getBias() ? Result::FloatsWithBias : Result::Floats;
  floatClamp = op.getClampAttr();
}

Value Epilogue::finishWord(KernelBuilder &b, Value sums,
                           ValueRange operands) const {
  if (result == Result::RawSums)
    return sums;
  if (result == Result::WideSums)
    return arith::ExtSIOp::create(b, withElement(sums, b.getI64Type()), sums);
  sums = b.bitcast(sums, b.getF32Type());
  if (result == Result::FloatsWithBias)
    sums =
        arith::AddFOp::create(b, sums, b.bitcast(operands[0], b.getF32Type()));
  return clampFloat(b, sums, floatClamp);
}

Value Epilogue::narrow(KernelBuilder &b, ValueRange scaled) const {
  const Quantization &output = requantization.output;
  Value bytes = packResults(b, scaled, output.zeroPoint, output);
  // Packing put a quad from each register in each 128 bits.
  int64_t lanes = b.target.lanes;
  return b.shuffle(bytes, bytes, 4 * lanes, [&](int64_t place) {
    int64_t lane = scaler.getResultLane(place % lanes);
    return lane / quad * 4 * quad + place / lanes * quad + lane % quad;
  });
}

void Epilogue::storeUniform(KernelBuilder &b, ValueRange sums, int64_t count,
                            const Address &to) const {
  Values operands = scaler.getConstantOperands(b);
  Values scaled;
  for (Value sum : sums)
    scaled.push_back(scaler.apply(b, sum, operands));
  b.store(b.slice(narrow(b, scaled), 0, count), to);
}

void Epilogue::storeTile(KernelBuilder &b, Tile tile, ValueRange sums,
                         const Address &table, int64_t channels,
                         const Address &to, int64_t pixelStride) const {
  int64_t lanes = b.target.lanes;
  int64_t operandBytes = scaler.getNumOperands() * b.target.registerBytes();
  SmallVector<Values> operands;
  for (int64_t v = 0; v < tile.vectors; ++v)
    operands.push_back(scaler.loadOperands(b, table + v * operandBytes));

  auto getOffset = [&](int64_t i) {
    return i / tile.vectors * pixelStride + i % tile.vectors * lanes;
  };
  auto getSize = [&](int64_t i) {
    return std::min(lanes, channels - i % tile.vectors * lanes);
  };
  if (result != Result::Stored) {
    for (int64_t i = 0; i < std::ssize(sums); ++i) {
      Value words = finishWord(b, sums[i], operands[i % tile.vectors]);
      b.store(b.slice(words, 0, getSize(i)),
              {to.buffer, (to.offset + getOffset(i)) *
                              getElementBytes(getElementTypeOrSelf(words))});
    }
    return;
  }

  for (int64_t first = 0; first < std::ssize(sums); first += 4) {
    int64_t end = std::min(first + 4, std::ssize(sums));
    Values scaled;
    for (int64_t i = first; i < end; ++i)
      scaled.push_back(scaler.apply(b, sums[i], operands[i % tile.vectors]));
    Value bytes = narrow(b, scaled);
    if (scaled.size() > 1 && channels < lanes)
      bytes = fence(b, bytes);
    // Whole vectors that lie side by side in the output share a store.
    for (int64_t start = first, i = first; i < end; ++i) {
      if (i + 1 < end && getSize(i) == lanes &&
          getOffset(i + 1) == getOffset(i) + lanes)
        continue;
      b.store(b.slice(bytes, (start - first) * lanes,
                      (i - start) * lanes + getSize(i)),
              to + getOffset(start));
      start = i + 1;
    }
  }
}
