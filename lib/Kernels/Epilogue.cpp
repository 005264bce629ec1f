//===- Epilogue.cpp - From sums in registers to stored results ------------===//

#include "Epilogue.h"
#include "Families.h"

#include "Targets/FloatScaler.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

// The sums of an add have so many fraction bits that floats do not hold them.
bool qexec::takesFloatScale(Operation *op, const Target &target) {
  auto rescale = op->getAttrOfType<RescaleAttr>("rescale");
  return target.prefersFloatScaler() && !isa<AddOp, SubOp>(op) && rescale &&
         rescale.getMethod() == RescaleMethod::TwoStep;
}

LogicalResult qexec::verifyFloatScale(bool floatScale, Operation *op,
                                      const Target &target) {
  if (floatScale && !takesFloatScale(op, target))
    return emitPlanError(op)
           << "float_scale is for a two-step product or requantize on x86";
  return success();
}

LogicalResult qexec::emitUnprovedError(Operation *op) {
  return emitPlanError(op) << "no float_scale gives all its results";
}

Epilogue::Epilogue(const Requantization &requantization, const Target &target,
                   bool floatScale)
    : lanes(target.lanes) {
  setRequantization(requantization, target, floatScale);
}

Epilogue::Epilogue(WeightedSumOpInterface op, const Target &target,
                   bool floatScale, bool flipsSign)
    : lanes(target.lanes) {
  if (op.getRescaleAttr()) {
    Requantization requantization = getRequantization(op);
    if (flipsSign)
      requantization.output = flipSign(requantization.output);
    setRequantization(requantization, target, floatScale);
    return;
  }
  wideResult = getSumType(op);
  floatClamp = op.getClampAttr();
  if (op.getBias() && wideResult.isF32())
    matchPattern(op.getBias(), m_Constant(&floatBias));
}

void Epilogue::setRequantization(const Requantization &requantization,
                                 const Target &target, bool floatScale) {
  output = requantization.output;
  isShared = target.isMicrocontroller() &&
             requantization.multipliers.size() <= 1 &&
             requantization.ratios.size() <= 1;
  hasByteShifts = target.isMicrocontroller() && !isShared &&
                  requantization.method == RescaleMethod::TwoStep;
  scaler = floatScale
               ? std::make_unique<FloatScaler>(requantization)
               : target.createScaler(requantization, keepsNegatives(output));
}

int64_t Epilogue::getNumWordOperands() const {
  if (scaler)
    return scaler->getNumOperands() - (hasByteShifts ? 1 : 0);
  return floatBias ? 1 : 0;
}

int64_t Epilogue::getOperandBytes(int64_t vectors) const {
  return vectors * lanes * (4 * getNumWordOperands() + (hasByteShifts ? 1 : 0));
}

void Epilogue::packOperands(ArrayRef<int64_t> channels, Bytes &table) const {
  if (floatBias)
    for (int64_t channel : channels)
      appendBytes<float>(table, floatBias.getValues<float>()[channel]);
  Bytes shifts;
  for (; scaler && !channels.empty(); channels = channels.drop_front(lanes)) {
    SmallVector<int32_t> words =
        scaler->getOperandWords(channels.take_front(lanes));
    if (hasByteShifts) {
      shifts.append(words.end() - lanes, words.end());
      words.pop_back_n(lanes);
    }
    appendBytes<int32_t>(table, words);
  }
  table.append(shifts);
}

Values Epilogue::loadOperands(KernelBuilder &b, const Address &table,
                              int64_t vectors, int64_t vector) const {
  int64_t count = getNumWordOperands();
  int64_t first = isShared ? 0 : vector * count;
  Values operands;
  for (int64_t i = first; i < first + count; ++i)
    operands.push_back(b.loadRegister(table + i * 4 * lanes));
  if (hasByteShifts)
    operands.push_back(
        widen(b,
              b.load(table + (4 * vectors * count + vector) * lanes,
                     b.getI8Type(), lanes),
              /*isSigned=*/true));
  return operands;
}

Value Epilogue::finishAlone(KernelBuilder &b, Value sums,
                            ValueRange operands) const {
  if (scaler) {
    Value scaled = scaler->apply(b, sums, operands);
    return scaler->addsZeroPoint() ? saturate(b, scaled, output)
                                   : storeScaled(b, scaled, output);
  }
  if (wideResult.isInteger(32))
    return sums;
  if (wideResult.isInteger(64))
    return arith::ExtSIOp::create(b, withElement(sums, wideResult), sums);
  sums = b.bitcast(sums, wideResult);
  if (floatBias)
    sums = arith::AddFOp::create(b, sums, b.bitcast(operands[0], wideResult));
  return clampFloat(b, sums, floatClamp);
}

Value Epilogue::narrow(KernelBuilder &b, ValueRange scaled) const {
  Value bytes = b.target.narrow(
      b, scaled, scaler->addsZeroPoint() ? 0 : output.zeroPoint, output);
  // Narrowing put a quad from each register in each 128 bits.
  return b.shuffle(bytes, bytes, 4 * lanes, [&](int64_t place) {
    int64_t lane = scaler->getResultLane(place % lanes);
    return lane / quad * 4 * quad + place / lanes * quad + lane % quad;
  });
}

void Epilogue::storeUniform(KernelBuilder &b, ValueRange sums, int64_t count,
                            const Address &to) const {
  Values operands = scaler->getConstantOperands(b);
  if (b.target.isMicrocontroller()) {
    for (int64_t first = 0; first < count; first += lanes)
      b.store(b.slice(finishAlone(b, sums[first / lanes], operands), 0,
                      std::min(lanes, count - first)),
              to + first);
    return;
  }
  Values scaled;
  for (Value sum : sums)
    scaled.push_back(scaler->apply(b, sum, operands));
  b.store(b.slice(narrow(b, scaled), 0, count), to);
}

void Epilogue::storeTile(KernelBuilder &b, Tile tile, ValueRange sums,
                         const Address &table, int64_t channels,
                         const Address &to, int64_t pixelStride) const {
  assert(std::ssize(sums) == tile.pixels * tile.vectors &&
         channels > (tile.vectors - 1) * lanes && "no vector may be idle");
  auto getOperands = [&](int64_t vector) {
    return loadOperands(b, table, tile.vectors, vector);
  };
  auto getOffset = [&](int64_t i) {
    return i / tile.vectors * pixelStride + i % tile.vectors * lanes;
  };
  auto getSize = [&](int64_t i) {
    return std::min(lanes, channels - i % tile.vectors * lanes);
  };
  // A microcontroller narrows as it stores.
  if (!scaler || b.target.isMicrocontroller()) {
    for (int64_t v = 0; v < tile.vectors; ++v) {
      Values operands = getOperands(v);
      for (int64_t i = v; i < std::ssize(sums); i += tile.vectors) {
        Value results = finishAlone(b, sums[i], operands);
        int64_t bytes = getElementBytes(getElementTypeOrSelf(results));
        b.store(b.slice(results, 0, getSize(i)),
                {to.buffer, (to.offset + getOffset(i)) * bytes});
      }
    }
    return;
  }

  auto operands = llvm::map_to_vector(llvm::seq(tile.vectors), getOperands);
  for (int64_t first = 0; first < std::ssize(sums); first += 4) {
    int64_t end = std::min(first + 4, std::ssize(sums));
    Values scaled;
    for (int64_t i = first; i < end; ++i)
      scaled.push_back(scaler->apply(b, sums[i], operands[i % tile.vectors]));
    Value bytes = narrow(b, scaled);
    // See test/Workarounds/short-stores.ll.
    if (scaled.size() > 1 && channels < lanes)
      bytes = b.fence(bytes);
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
