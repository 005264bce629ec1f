//===- Microkernel.cpp - The inner step of a sum of products --------------===//

#include "Target.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

//===----------------------------------------------------------------------===//
// Microkernel
//===----------------------------------------------------------------------===//

Values Microkernel::start(KernelBuilder &, Tile tile,
                          ValueRange initial) const {
  Values sums;
  for (int64_t pixel = 0; pixel < tile.pixels; ++pixel)
    llvm::append_range(sums, initial);
  return sums;
}

Value qexec::toWords(KernelBuilder &b, Value stored, bool isSigned) {
  if (getElementTypeOrSelf(stored).isInteger(16))
    return stored;
  Type words = withElement(stored, b.getI16Type());
  if (isSigned)
    return arith::ExtSIOp::create(b, words, stored);
  return arith::ExtUIOp::create(b, words, stored);
}

Value Microkernel::toInputs(KernelBuilder &b, Value stored,
                            bool isSigned) const {
  if (traits.kind == FactorKind::Words)
    return toWords(b, stored, isSigned);
  if (traits.kind == FactorKind::Bytes && isSigned != traits.takesSignedBytes)
    return arith::XOrIOp::create(b, stored, intLike(b, stored, -128));
  return stored;
}

Quantization qexec::flipSign(Quantization type) {
  int32_t shift = type.isSigned ? 128 : -128;
  type.zeroPoint += shift;
  type.range = {type.range.min + shift, type.range.max + shift};
  type.isSigned = !type.isSigned;
  return type;
}

int32_t Microkernel::getZeroPoint(const Quantization &input) const {
  return (flipsSign(input) ? flipSign(input) : input).zeroPoint;
}

//===----------------------------------------------------------------------===//
// LaneMicrokernel
//===----------------------------------------------------------------------===//

Value LaneMicrokernel::multiply(KernelBuilder &b, Value sums, Value inputs,
                                Value weights) const {
  inputs = b.bitcast(inputs, getFactorType(b));
  weights = b.bitcast(weights, getFactorType(b));
  assert(getLanes(inputs) == target.lanes * traits.depth &&
         getLanes(weights) == getLanes(inputs) && "each lane takes one step");
  return emitMultiply(b, sums, inputs, weights);
}

// A single pixel uses each weight once, straight from memory.
bool LaneMicrokernel::fits(Tile tile) const {
  int64_t weights = tile.pixels > 1 ? tile.vectors : 1;
  int64_t temporaries = accumulates ? 1 : 2;
  return tile.pixels * tile.vectors + weights + temporaries <= target.registers;
}

// For a core that does two multiplies, two loads and four vector operations in
// each cycle.
double LaneMicrokernel::getStepCycles(Tile tile, bool widensWeights) const {
  auto products = static_cast<double>(tile.pixels * tile.vectors);
  double operations = products * (accumulates ? 1 : 2) +
                      static_cast<double>(widensWeights ? tile.vectors : 0);
  auto loads = static_cast<double>(tile.pixels + tile.vectors);
  double latency = accumulates || traits.kind == FactorKind::Floats ? 5 : 1;
  return std::max({products / 2, operations / 4, loads / 2, latency});
}

Values LaneMicrokernel::step(KernelBuilder &b, Tile tile, ValueRange sums,
                             ArrayRef<Address> pixels,
                             LoadWeightsFn loadWeights) const {
  Values weights = llvm::map_to_vector(llvm::seq(tile.vectors), loadWeights);
  Values next;
  for (const Address &pixel : pixels) {
    Value inputs =
        b.loadSplat(pixel, b.getIntegerType(8 * getStepBytes()), target.lanes);
    for (Value factor : weights)
      next.push_back(multiply(b, sums[next.size()], inputs, factor));
  }
  return next;
}

Value ByteDotMicrokernel::emitMultiply(KernelBuilder &b, Value sums,
                                       Value inputs, Value weights) const {
  return b.call(intrinsic, b.getI32Type(), {sums, inputs, weights});
}

Value WordPairMicrokernel::emitMultiply(KernelBuilder &b, Value sums,
                                        Value inputs, Value weights) const {
  return target.addPairProducts(b, sums, inputs, weights);
}

Value SingleTermMicrokernel::emitMultiply(KernelBuilder &b, Value sums,
                                          Value inputs, Value weights) const {
  Value wide = widen(b, inputs, /*isSigned=*/true);
  return multiplyAdd(b, sums, wide, widen(b, weights, /*isSigned=*/true));
}

Value FloatMicrokernel::emitMultiply(KernelBuilder &b, Value sums, Value inputs,
                                     Value weights) const {
  auto asFloats = [&](Value bits) { return b.bitcast(bits, b.getF32Type()); };
  auto [sum, input, weight] =
      std::array{asFloats(sums), asFloats(inputs), asFloats(weights)};
  return b.bitcast(multiplyAdd(b, sum, input, weight), b.getI32Type());
}
