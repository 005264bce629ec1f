//===- Weights.cpp - Large constants, and rows of blocks ------------------===//

#include "Weights.h"

using namespace mlir;
using namespace mlir::qgraph;

ConstantData::ConstantData(ElementsAttr value) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    stored = resource.getData();
    return;
  }
  auto dense = cast<DenseElementsAttr>(value);
  if (dense.isSplat() || dense.getElementType().isInteger(1))
    expanded = getConstantBytes(dense);
  else
    stored = dense.getRawData();
}

std::optional<ConstantData> ConstantData::find(Value tensor) {
  if (auto constant = tensor.getDefiningOp<ConstantOp>())
    return ConstantData(constant.getValue());
  return std::nullopt;
}

Value qgraph::makeDense(OpBuilder &b, Value tensor) {
  auto constant = tensor.getDefiningOp<ConstantOp>();
  if (!constant || isa<DenseElementsAttr>(constant.getValue()))
    return tensor;
  auto type = cast<ShapedType>(tensor.getType());
  return ConstantOp::create(
      b, tensor.getLoc(), type,
      getConstantFromBytes(type, ConstantData(constant.getValue()).get()));
}

std::string qgraph::widenNibbles(StringRef packed, int64_t count,
                                 bool isSigned) {
  std::string bytes(count, 0);
  for (auto [index, byte] : llvm::enumerate(bytes)) {
    int code = (packed[index / 2] >> (index % 2 * 4)) & 15;
    byte = static_cast<char>(isSigned ? llvm::SignExtend32<4>(code) : code);
  }
  return bytes;
}

LogicalResult BlocksType::verify(EmitErrorFn emitError, int64_t bits,
                                 int64_t size) {
  if ((bits != 4 && bits != 8) || size < 1 || size > maxElements)
    return emitError() << "blocks need 4 or 8 bits and a positive size, have "
                       << bits << " and " << size;
  return success();
}

BlockRows::BlockRows(Type tensor) {
  auto matrix = cast<ShapedType>(tensor);
  auto element = cast<BlocksType>(matrix.getElementType());
  rows = matrix.getDimSize(0);
  depth = matrix.getDimSize(1);
  bits = element.getBits();
  blockSize = element.getSize();
  blocks = llvm::divideCeilSigned(depth, blockSize);
  zeroPointsOffset = 4 * blocks;
  codesOffset = 5 * blocks;
  rowBytes = codesOffset + llvm::divideCeilSigned(blocks * blockSize * bits, 8);
}

BlockRows::Block BlockRows::getBlock(const char *row, int64_t block) const {
  Block found{.zeroPoint = static_cast<uint8_t>(row[zeroPointsOffset + block])};
  std::memcpy(&found.scale, row + 4 * block, 4);
  return found;
}

Value qgraph::createBlockWeights(ImplicitLocOpBuilder &b, int64_t rows,
                                 int64_t depth, int64_t bits, int64_t blockSize,
                                 FillRowFn fill) {
  auto type = RankedTensorType::get({rows, depth},
                                    b.getType<BlocksType>(bits, blockSize));
  BlockRows layout(type);
  Bytes bytes(rows * layout.rowBytes);
  SmallVector<BlockRows::Block> blocks(layout.blocks);
  SmallVector<uint8_t> codes(depth);
  for (int64_t row : llvm::seq(rows)) {
    fill(row, blocks, codes);
    auto *to = reinterpret_cast<uint8_t *>(&bytes[row * layout.rowBytes]);
    for (auto [index, block] : llvm::enumerate(blocks)) {
      std::memcpy(to + 4 * index, &block.scale, 4);
      to[layout.zeroPointsOffset + index] = block.zeroPoint;
    }
    to += layout.codesOffset;
    for (auto [term, code] : llvm::enumerate(codes))
      to[term * bits / 8] |= code << (term * bits % 8);
  }
  auto stored = RankedTensorType::get({rows, layout.rowBytes}, b.getI8Type());
  if (std::ssize(bytes) < leastResourceBytes)
    return ConstantOp::create(b, type, getConstantFromBytes(stored, bytes));
  return ConstantOp::create(
      b, type, createResource(stored, "weights", std::move(bytes)));
}
