//===- BlockPlans.cpp - How a block product is laid out -------------------===//

#include "BlockPlans.h"

#include "Kernels/Products/Plans.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

BlockPlan::BlockPlan(BlockMatMulOp op, const LaneMicrokernel &microkernel,
                     Tile tile, std::optional<int64_t> zeroPoint)
    : op(op), quantize(op.getQuantize()), weights(op.getWeights().getType()),
      microkernel(&microkernel), tile(tile), zeroPoint(zeroPoint) {
  span = tile.vectors * microkernel.target.lanes;
  panels = llvm::divideCeilSigned(weights.rows, span);
  tripSteps = 8 / weights.bits;
  tripTerms = tripSteps * microkernel.traits.depth;
  blockTrips = llvm::divideCeilSigned(
      std::min(weights.blockSize, weights.depth), tripTerms);
  tripBytes = span * microkernel.traits.depth;

  zeroPointsOffset = 4 * span;
  sumsOffset = zeroPointsOffset + (zeroPoint ? 0 : span);
  codesOffset = sumsOffset + (quantize == InputScales::Whole ? 4 * span : 0);
  blockBytes = codesOffset + blockTrips * tripBytes;
  panelBytes = weights.blocks * blockBytes;

  stagedOffset = alignBuffer(4 * tile.pixels * span);
  stagedBlockBytes = blockTrips * tripTerms * microkernel.getFactorBytes();
  scalesOffset =
      llvm::divideCeilSigned(weights.blocks * stagedBlockBytes, 4) * 4;
  stagedRowBytes =
      alignBuffer(scalesOffset + (isFloat() ? 0 : 8 * weights.blocks));
}

FailureOr<Tables> BlockPlan::pack() const {
  ConstantData data = *ConstantData::find(op.getWeights());
  int64_t depth = microkernel->traits.depth;
  Bytes table(panels * panelBytes);
  for (int64_t column : llvm::seq(weights.rows)) {
    const char *row = &data.get()[column * weights.rowBytes];
    int64_t lane = column % span;
    for (int64_t index : llvm::seq(weights.blocks)) {
      auto [scale, zero] = weights.getBlock(row, index);
      if (zeroPoint.value_or(zero) != zero)
        return emitPlanError(op) << "a block has the zero point " << int{zero};
      char *block = &table[column / span * panelBytes + index * blockBytes];
      std::memcpy(block + 4 * lane, &scale, 4);
      if (!zeroPoint)
        block[zeroPointsOffset + lane] = static_cast<char>(zero);

      int64_t term = index * weights.blockSize;
      int64_t end = std::min(term + weights.blockSize, weights.depth);
      uint32_t sum = 0;
      for (char *trip = block + codesOffset + lane * depth; term < end;
           trip += tripBytes) {
        for (int shift = 0; shift < 8;
             shift += static_cast<int>(weights.bits)) {
          for (int64_t place = 0; place < depth && term < end; ++place) {
            int code = weights.getCode(row, term++);
            sum += code - zero;
            trip[place] =
                static_cast<char>(trip[place] | (code - getShift()) << shift);
          }
        }
      }
      if (quantize == InputScales::Whole)
        std::memcpy(block + sumsOffset + 4 * lane, &sum, 4);
    }
  }
  return oneTable(std::move(table));
}

static std::optional<int64_t> findCommonZeroPoint(BlockMatMulOp op) {
  BlockRows weights(op.getWeights().getType());
  ConstantData data = *ConstantData::find(op.getWeights());
  char first = data.get()[weights.zeroPointsOffset];
  for (int64_t row : llvm::seq(weights.rows))
    if (llvm::count(
            data.get().slice(row * weights.rowBytes + weights.zeroPointsOffset,
                             weights.blocks),
            first) != weights.blocks)
      return std::nullopt;
  return static_cast<uint8_t>(first);
}

// A product of bytes that saturates does not with codes of 4 bits.
bool qexec::suits(const Microkernel &microkernel, BlockMatMulOp op) {
  const Microkernel::Traits &traits = microkernel.traits;
  return (traits.kind == FactorKind::Floats) ==
             (op.getQuantize() == InputScales::None) &&
         (traits.byteWeights == StoredRange{-128, 127} ||
          BlockRows(op.getWeights().getType()).bits == 4);
}

/// The steps that `rows` take, where a tile of few waits for its weights.
static int64_t countSteps(int64_t rows, int64_t height) {
  int64_t rest = rows % height;
  return rows / height * (2 * height + 1) +
         (rest > mostSingleRows ? 2 * height + 1 : 4 * rest);
}

BlockProductPlanAttr qexec::planBlockProduct(BlockMatMulOp op,
                                             const Target &target,
                                             int64_t maxScratch) {
  const LaneMicrokernel &microkernel =
      *llvm::find_if(target.getLaneMicrokernels(),
                     [&](const Microkernel &each) { return suits(each, op); });
  int64_t columns = op.getType().getShape().back();
  int64_t rows = op.getType().getNumElements() / columns;
  Tile tile{1,
            std::clamp<int64_t>(target.registers / 8, 1,
                                llvm::divideCeilSigned(columns, target.lanes))};
  // A run may have any number of rows, so take one that all heights divide.
  constexpr int64_t anyRows = 840;
  int64_t usual = isBounded(op) ? anyRows : rows;
  // Unpacking takes a register or two.
  for (int64_t height :
       llvm::seq_inclusive<int64_t>(1, std::min(rows, maxTilePixels)))
    if (microkernel.fits({height, tile.vectors}) &&
        (height + 1) * tile.vectors + 3 <= target.registers &&
        countSteps(usual, height) <= countSteps(usual, tile.pixels))
      tile.pixels = height;

  BlockPlan plan(op, microkernel, tile, findCommonZeroPoint(op));
  int64_t room = std::min(maxScratch, l2Bytes / 2) - plan.stagedOffset;
  int64_t tiles = llvm::divideCeilSigned(rows, tile.pixels);
  int64_t bands = llvm::divideCeilSigned(
      tiles, std::max<int64_t>(1, room / (plan.stagedRowBytes * tile.pixels)));
  return BlockProductPlanAttr::get(
      op.getContext(), microkernel.traits.name, tile.pixels, tile.vectors,
      llvm::divideCeilSigned(tiles, bands) * tile.pixels, plan.zeroPoint);
}
