//===- Instructions.cpp - The steps that differ between targets -----------===//

#include "Instructions.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

/// Calls an intrinsic that gives a register of `element`.
static Value call(KernelBuilder &b, StringRef name, Type element,
                  ValueRange operands) {
  auto type = VectorType::get(
      {b.target.registerBytes() / getElementBytes(element)}, element);
  return LLVM::CallIntrinsicOp::create(b, type, b.getStringAttr(name), operands)
      .getResult(0);
}

/// The form in which LLVM recognises a CPU's own pairwise multiply-add.
static Value sumPairs(KernelBuilder &b, Value lhs, Value rhs) {
  Type wide = withElement(lhs, b.getI32Type());
  Value widened = arith::ExtSIOp::create(b, wide, lhs);
  Value products =
      arith::MulIOp::create(b, widened, arith::ExtSIOp::create(b, wide, rhs));
  auto everyOther = [&](int64_t first) {
    return b.shuffle(products, products, b.target.lanes,
                     [&](int64_t lane) { return 2 * lane + first; });
  };
  Value even = everyOther(0);
  return arith::AddIOp::create(b, even, everyOther(1));
}

IntegerType kernels::getDotElement(Builder &b, DotKind kind) {
  return b.getIntegerType(32 / getDotDepth(kind));
}

Value kernels::dot(KernelBuilder &b, DotKind kind, Value sums, Value inputs,
                   Value weights) {
  const Target &target = b.target;
  Type i32 = b.getI32Type();
  if (kind == DotKind::Floats) {
    auto asFloats = [&](Value bits) { return b.bitcast(bits, b.getF32Type()); };
    auto [sum, input, weight] =
        std::array{asFloats(sums), asFloats(inputs), asFloats(weights)};
    return b.bitcast(multiplyAdd(b, sum, input, weight), i32);
  }
  inputs = b.bitcast(inputs, getDotElement(b, kind));
  weights = b.bitcast(weights, getDotElement(b, kind));
  if (kind == DotKind::Bytes)
    return call(b, target.dotBytes, i32, {sums, inputs, weights});
  if (target.dotWordsAccumulates)
    return call(b, target.dotWords, i32, {sums, inputs, weights});
  Value pairs = target.dotWords.empty()
                    ? sumPairs(b, inputs, weights)
                    : call(b, target.dotWords, i32, {inputs, weights});
  return arith::AddIOp::create(b, sums, pairs);
}

Value kernels::toDotInputs(KernelBuilder &b, DotKind kind, Value stored,
                           bool isSigned) {
  if (kind == DotKind::Floats || getElementTypeOrSelf(stored).isInteger(16))
    return stored;
  if (kind == DotKind::Bytes)
    return isSigned != b.target.dotBytesAreSigned
               ? arith::XOrIOp::create(b, stored, intLike(b, stored, -128))
               : stored;
  Type words = withElement(stored, b.getI16Type());
  if (isSigned)
    return arith::ExtSIOp::create(b, words, stored);
  return arith::ExtUIOp::create(b, words, stored);
}

int32_t kernels::getDotZeroPoint(DotKind kind, const Quantization &input,
                                 const Target &target) {
  if (kind != DotKind::Bytes || input.isSigned == target.dotBytesAreSigned)
    return input.zeroPoint;
  return input.zeroPoint + (input.isSigned ? 128 : -128);
}

static Value packWords(KernelBuilder &b, Value lhs, Value rhs) {
  if (!b.target.packWords.empty())
    return call(b, b.target.packWords, b.getI16Type(), {lhs, rhs});
  return saturate(b, b.concat(lhs, rhs), {-32768, 32767}, b.getI16Type());
}

static Value packBytes(KernelBuilder &b, Value lhs, Value rhs, bool isSigned) {
  StringRef name =
      isSigned ? b.target.packSignedBytes : b.target.packUnsignedBytes;
  if (!name.empty())
    return call(b, name, b.getI8Type(), {lhs, rhs});
  return saturate(b, b.concat(lhs, rhs),
                  Quantization{.isSigned = isSigned}.getStorageRange(),
                  b.getI8Type());
}

Value kernels::packResults(KernelBuilder &b, ValueRange scaled, int64_t base,
                           const Quantization &output) {
  auto packPair = [&](size_t first) -> Value {
    Value lhs = scaled[first];
    Value rhs = scaled[std::min(first + 1, scaled.size() - 1)];
    Value words = packWords(b, lhs, rhs);
    if (base == 0)
      return words;
    return LLVM::SAddSat::create(b, words, intLike(b, words, base));
  };
  Value low = packPair(0);
  Value high = scaled.size() > 2 ? packPair(2) : low;
  return clampStored(b, packBytes(b, low, high, output.isSigned), output);
}

Value kernels::fence(KernelBuilder &b, Value bytes) {
  Value floats = b.bitcast(bytes, b.getF32Type());
  return b.bitcast(call(b, "llvm.arithmetic.fence", b.getF32Type(), floats),
                   b.getI8Type());
}

Value kernels::shuffleBytes(KernelBuilder &b, Value table, Value indices) {
  return call(b, b.target.shuffleBytes, b.getI8Type(), {table, indices});
}

Value kernels::lookUpInRegisters(KernelBuilder &b, ValueRange table,
                                 Value indices) {
  Type i8 = b.getI8Type();
  if (StringRef permute = b.target.permuteBytes; !permute.empty()) {
    Value low = call(b, permute, i8, {table[0], indices, table[1]});
    Value high = call(b, permute, i8, {table[2], indices, table[3]});
    return arith::SelectOp::create(b, isNegative(b, indices), high, low);
  }
  Value found = indices;
  for (; !table.empty(); table = table.drop_front(4)) {
    found = call(b, b.target.extendLookup, i8,
                 {found, table[0], table[1], table[2], table[3], indices});
    indices = arith::SubIOp::create(b, indices, intLike(b, indices, 64));
  }
  return found;
}
