//===- X86.cpp - AVX2, AVX-512 and VNNI -----------------------------------===//

#include "Target.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
enum class Extension : uint8_t { None, VNNI, VBMI };

/// The byte product without VNNI saturates each pair's sum to a word. With
/// weights of seven bits, no pair gets that far: 2 * 255 * 64 < 2^15.
class BytePairMicrokernel : public LaneMicrokernel {
public:
  BytePairMicrokernel(const Target &target, std::string intrinsic)
      : LaneMicrokernel(target,
                        {.name = "vpmaddubsw",
                         .kind = FactorKind::Bytes,
                         .depth = 4,
                         .byteWeights = {-64, 64}},
                        /*accumulates=*/false),
        intrinsic(std::move(intrinsic)) {}

  // One more register holds ones, by which the pairs are added.
  bool fits(Tile tile) const override {
    return (tile.pixels + 1) * tile.vectors + 3 <= target.registers;
  }
  // Three instructions, where words take two for half as many products.
  double getStepCycles(Tile tile, bool widensWeights) const override {
    return 1.7 * LaneMicrokernel::getStepCycles(tile, widensWeights);
  }

private:
  Value emitMultiply(KernelBuilder &b, Value sums, Value inputs,
                     Value weights) const override {
    Value pairs = b.call(intrinsic, b.getI16Type(), {inputs, weights});
    return target.addPairProducts(b, sums, pairs, intLike(b, pairs, 1));
  }

  std::string intrinsic;
};

class X86Target : public Target {
public:
  X86Target(StringRef name, StringRef features, int64_t bits,
            Extension extension)
      : Target(name, llvm::Triple::x86_64, features, /*lanes=*/bits / 32,
               /*registers=*/bits == 512 ? 32 : 16),
        extension(extension) {
    if (hasVNNI())
      add<ByteDotMicrokernel>("vpdpbusd", spellAVX512("vpdpbusd"),
                              /*takesSignedBytes=*/false);
    else
      add<BytePairMicrokernel>(spell(isWide() ? "pmaddubs.w" : "pmadd.ub.sw"));
    add<WordPairMicrokernel>(hasVNNI() ? "vpdpwssd" : "vpmaddwd",
                             /*accumulates=*/hasVNNI());
  }

  int64_t getProductsPerCycle() const override {
    return lanes * (hasVNNI() ? 8 : 2);
  }
  Value addPairProducts(KernelBuilder &b, Value sums, Value lhs,
                        Value rhs) const override;
  bool prefersFloatScaler() const override { return true; }
  Bytes packLookupTable(Bytes table) const override;
  LookupFn prepareLookup(KernelBuilder &b, Value table) const override;

private:
  bool hasVNNI() const { return extension != Extension::None; }
  bool isWide() const { return lanes == 16; }
  /// LLVM's name for an instruction that came with AVX-512, or with AVX2.
  std::string spellAVX512(StringRef instruction) const {
    return ("llvm.x86.avx512." + instruction + "." + Twine(32 * lanes)).str();
  }
  std::string spell(StringRef instruction) const {
    return isWide() ? spellAVX512(instruction)
                    : ("llvm.x86.avx2." + instruction).str();
  }

  Value narrowToWords(KernelBuilder &b, Value lhs, Value rhs) const override {
    return b.call(spell("packssdw"), b.getI16Type(), {lhs, rhs});
  }
  Value narrowToBytes(KernelBuilder &b, Value lhs, Value rhs,
                      bool isSigned) const override {
    return b.call(spell(isSigned ? "packsswb" : "packuswb"), b.getI8Type(),
                  {lhs, rhs});
  }
  Value lookUpByShuffles(KernelBuilder &b, Value table, Value bytes) const;

  Extension extension;
};
} // namespace

Value X86Target::addPairProducts(KernelBuilder &b, Value sums, Value lhs,
                                 Value rhs) const {
  Type i32 = b.getI32Type();
  if (hasVNNI())
    return b.call(spellAVX512("vpdpwssd"), i32, {sums, lhs, rhs});
  Value pairs =
      b.call(spell(isWide() ? "pmaddw.d" : "pmadd.wd"), i32, {lhs, rhs});
  return arith::AddIOp::create(b, sums, pairs);
}

/// A byte shuffle looks up one row of a table, or gives zero if the index is
/// negative.
constexpr int64_t rowSize = 16;
constexpr int64_t halfSize = 128;

// Within each half of the table, XORs each row with the one before. The XOR of
// the first rows, up to any, is then that row.
Bytes X86Target::packLookupTable(Bytes table) const {
  if (extension == Extension::VBMI)
    return table;
  for (int64_t i : llvm::reverse(llvm::seq(std::ssize(table))))
    if (i % halfSize >= rowSize)
      table[i] = static_cast<char>(table[i] ^ table[i - rowSize]);
  return table;
}

// Subtracting a row's start makes the index negative, and the shuffle zero, for
// just the rows after the wanted one. The top bit then picks a half.
Value X86Target::lookUpByShuffles(KernelBuilder &b, Value table,
                                  Value bytes) const {
  Value index = arith::AndIOp::create(b, bytes, intLike(b, bytes, 0x7f));
  std::array<Value, 2> halves;
  for (int64_t start = 0; start < halfSize; start += rowSize) {
    for (auto [half, found] : llvm::enumerate(halves)) {
      int64_t offset = static_cast<int64_t>(half) * halfSize + start;
      Value row = b.load({table, offset}, b.getI8Type(), rowSize);
      row = b.shuffle(row, row, getLanes(bytes),
                      [](int64_t lane) { return lane % rowSize; });
      Value part = b.call(spell("pshuf.b"), b.getI8Type(), {row, index});
      found = found ? arith::XOrIOp::create(b, found, part) : part;
    }
    index = arith::SubIOp::create(b, index, intLike(b, index, rowSize));
  }
  return arith::SelectOp::create(b, isNegative(b, bytes), halves[1], halves[0]);
}

LookupFn X86Target::prepareLookup(KernelBuilder &b, Value table) const {
  if (extension != Extension::VBMI)
    return [this, &b, table](Value bytes) {
      return lookUpByShuffles(b, table, bytes);
    };
  Values quarters;
  for (int64_t i = 0; i < 2 * halfSize; i += registerBytes())
    quarters.push_back(b.load({table, i}, b.getI8Type(), registerBytes()));
  return [this, &b, quarters](Value bytes) -> Value {
    auto lookUpHalf = [&](size_t half) {
      return b.call(spellAVX512("vpermi2var.qi"), b.getI8Type(),
                    {quarters[2 * half], bytes, quarters[2 * half + 1]});
    };
    Value low = lookUpHalf(0);
    Value high = lookUpHalf(1);
    return arith::SelectOp::create(b, isNegative(b, bytes), high, low);
  };
}

ArrayRef<const Target *> qexec::getX86Targets() {
  static const X86Target targets[] = {
      {"avx512vbmi", "+avx512vnni,+avx512vbmi,+avx512vl", 512, Extension::VBMI},
      {"avx512vnni", "+avx512vnni,+avx512bw,+avx512vl", 512, Extension::VNNI},
      {"avxvnni", "+avxvnni", 256, Extension::VNNI},
      {"avx512", "+avx512bw,+avx512vl", 512, Extension::None},
      {"avx2", "+avx2", 256, Extension::None}};
  static const auto pointers =
      llvm::to_vector_of<const Target *>(llvm::make_pointer_range(targets));
  return pointers;
}
