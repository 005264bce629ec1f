//===- Lookup.cpp - Table lookup ------------------------------------------===//

#include "Instructions.h"
#include "Kernels.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

/// A byte shuffle looks up one row of 16 entries.
constexpr int64_t rowSize = 16;
constexpr int64_t halfSize = 128;

/// Within each half of the table, XORs each row with the one before. The XOR of
/// the first rows, up to any, is then that row.
static Bytes getRowDifferences(const Bytes &table) {
  Bytes differences = table;
  for (int64_t i = 0; i < std::ssize(table); ++i)
    if (i % halfSize >= rowSize)
      differences[i] = static_cast<char>(table[i] ^ table[i - rowSize]);
  return differences;
}

// Subtracting a row's start makes the index negative, and the shuffle zero, for
// just the rows after the wanted one. The top bit then picks a half.
static Value lookUpByShuffles(KernelBuilder &b, Value differences,
                              Value bytes) {
  Value index = arith::AndIOp::create(b, bytes, intLike(b, bytes, 0x7f));
  std::array<Value, 2> halves;
  for (int64_t start = 0; start < halfSize; start += rowSize) {
    for (auto [half, found] : llvm::enumerate(halves)) {
      int64_t offset = static_cast<int64_t>(half) * halfSize + start;
      Value row = b.load({differences, offset}, b.getI8Type(), rowSize);
      row = b.shuffle(row, row, getLanes(bytes),
                      [](int64_t lane) { return lane % rowSize; });
      Value part = shuffleBytes(b, row, index);
      found = found ? arith::XOrIOp::create(b, found, part) : part;
    }
    index = arith::SubIOp::create(b, index, intLike(b, index, rowSize));
  }
  return arith::SelectOp::create(b, isNegative(b, bytes), halves[1], halves[0]);
}

static Value lookUpByGather(KernelBuilder &b, Value table, Value bytes) {
  Value indices = widen(b, bytes, /*isSigned=*/false);
  Value all = b.splat(b.getI1Type(), getLanes(bytes), 1);
  return vector::GatherOp::create(b, cast<VectorType>(bytes.getType()), table,
                                  b.materialize(0), indices, all, bytes);
}

std::optional<Layer> kernels::getLookupLayer(LookupOp op,
                                             const Target &target) {
  DenseElementsAttr constant;
  if (!matchPattern(op.getTable(), m_Constant(&constant)))
    return std::nullopt;
  // Order the entries by bit pattern.
  Bytes table = getConstantBytes(constant);
  if (getQuantization(op.getInput().getType()).isSigned)
    std::ranges::rotate(table, table.begin() + halfSize);

  bool inRegisters =
      !target.permuteBytes.empty() || !target.extendLookup.empty();
  bool shuffles = !inRegisters && !target.shuffleBytes.empty();
  int64_t total = op.getType().getNumElements();
  auto emit = [=](KernelBuilder &b, const LayerBuffers &buffers) {
    int64_t width = b.target.registerBytes();
    Values registers;
    for (int64_t i = 0; inRegisters && i < 2 * halfSize; i += width)
      registers.push_back(b.load({buffers.tables[0], i}, b.getI8Type(), width));
    auto lookUp = [&](Value bytes) {
      if (inRegisters)
        return lookUpInRegisters(b, registers, bytes);
      return shuffles ? lookUpByShuffles(b, buffers.tables[0], bytes)
                      : lookUpByGather(b, buffers.tables[0], bytes);
    };
    b.forEachChunkOfShare(total, width, [&](const Index &first, int64_t size) {
      Value bytes =
          b.load({buffers.inputs[0], first}, b.getI8Type(), size, width);
      b.store(b.slice(lookUp(bytes), 0, size), {buffers.output, first});
    });
  };
  return Layer{.inputs = {op.getInput()},
               .tables = {shuffles ? getRowDifferences(table) : table},
               .maxParts = divisible,
               .emit = emitWith(target, emit)};
}
