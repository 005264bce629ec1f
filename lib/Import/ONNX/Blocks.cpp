//===- Blocks.cpp - Weights with a scale for each block -------------------===//

#include "Dialect/Weights.h"
#include "Node.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::onnx;

/// Value `index` of those that lie in `bytes`, from the low bits up.
static uint8_t getCode(const char *bytes, int64_t index, int64_t bits) {
  return (static_cast<uint8_t>(bytes[index * bits / 8]) >> (index * bits % 8)) &
         ((1 << bits) - 1);
}

static int64_t readBits(Node &node) {
  int64_t bits = node.getInt("bits", 4);
  if (llvm::is_contained({2, 4, 8}, bits))
    return bits;
  node.emitError() << "codes of " << bits << " bits are unsupported";
  return 4;
}

/// The bytes of an input that must be a constant of `count` elements.
static std::optional<ConstantData> readConstant(Node &node, size_t input,
                                                int64_t count) {
  std::optional<ConstantData> data = ConstantData::find(node[input]);
  if (DenseElementsAttr known =
          data ? nullptr : evaluateIfConstant(node[input]))
    data.emplace(known);
  if (!data)
    node.emitUnknown("input " + Twine(input) + " that arrives at run time",
                     node[input], Need::Value);
  else if (ShapedType::getNumElements(node.getDims(node[input])) != count)
    node.emitError() << "input " << input << ": expected " << count
                     << " elements, found shape "
                     << formatDims(node.getDims(node[input]));
  return data;
}

/// One for each block of each row.
static SmallVector<uint8_t> readZeroPoints(Node &node, int64_t rows,
                                           int64_t blocks, int64_t bits) {
  SmallVector<uint8_t> points(rows * blocks, 1 << (bits - 1));
  if (!node[3])
    return points;
  bool isPacked = node.getElement(3).isUnsignedInteger(8);
  if (!isPacked && !node.getElement(3).isF32())
    node.emitError() << "expected zero points of uint8 or floats";
  int64_t stride = isPacked ? llvm::divideCeilSigned(blocks * bits, 8) : blocks;
  std::optional<ConstantData> data = readConstant(node, 3, rows * stride);
  for (int64_t index = 0; index < rows * blocks && !node.hasFailed(); ++index) {
    float value = 0;
    if (isPacked)
      value =
          getCode(&data->get()[index / blocks * stride], index % blocks, bits);
    else
      std::memcpy(&value, &data->get()[4 * index], 4);
    if (value >= 0 && value < static_cast<float>(1 << bits) &&
        value == std::floor(value))
      points[index] = static_cast<uint8_t>(value);
    else
      node.emitError() << "a zero point that is no code is unsupported";
  }
  return points;
}

static Results importMatMulNBits(Node &node) {
  constexpr int64_t mayUseBytes = 4;
  node.refuseInputs(4, 5, "g_idx");
  if (node.getFlag("weight_prepacked"))
    return node.emitError() << "weights packed for a GPU are unsupported";
  int64_t bits = readBits(node);
  int64_t depth = node.getInt("K", 0);
  int64_t rows = node.getInt("N", 0);
  int64_t blockSize = node.getInt("block_size", 0);
  InputScales quantize = node.getInt("accuracy_level", 0) == mayUseBytes
                             ? InputScales::Blocks
                             : InputScales::None;
  if (depth < 1 || rows < 1 || blockSize < 16 ||
      !llvm::isPowerOf2_64(blockSize) ||
      !node.getElement(1).isUnsignedInteger(8))
    return node.emitError()
           << "expected uint8 weights, a positive K and N, and a block_size "
              "that is a power of two from 16";
  if (failed(verifyWithinLimits({rows, std::max(depth, blockSize)},
                                [&] { return node.emitError(); })))
    return {};
  int64_t blocks = llvm::divideCeilSigned(depth, blockSize);
  int64_t rowBytes = blocks * blockSize * bits / 8;
  std::optional<ConstantData> codes = readConstant(node, 1, rows * rowBytes);
  std::optional<ConstantData> scales = readConstant(node, 2, rows * blocks);
  if (node.hasFailed())
    return {};
  SmallVector<uint8_t> zeroPoints = readZeroPoints(node, rows, blocks, bits);
  auto fill = [&](int64_t row, MutableArrayRef<BlockRows::Block> parts,
                  MutableArrayRef<uint8_t> terms) {
    for (auto [index, part] : llvm::enumerate(parts)) {
      std::memcpy(&part.scale, &scales->get()[4 * (row * blocks + index)], 4);
      part.zeroPoint = zeroPoints[row * blocks + index];
    }
    const char *stored = &codes->get()[row * rowBytes];
    for (int64_t term : llvm::seq(depth))
      terms[term] = getCode(stored, term, bits);
  };
  Value weights = createBlockWeights(
      node.b, rows, depth, std::max<int64_t>(bits, 4), blockSize, fill);
  Value product = node.apply<BlockMatMulOp>(node[0], weights, quantize);
  return Values{node[5] ? node.combine<AddOp>(product, node[5]) : product};
}

/// The first `count` codes along the last axis of `bytes`, as integers.
static Value unpack(Node &node, Value bytes, int64_t bits, int64_t count) {
  if (bits == 8 || node.hasFailed())
    return bytes;
  Formula shifts =
      i32(node.countTo(node.index(8 / bits))) * static_cast<double>(bits);
  Value codes =
      node.evaluate((node.expandDims(bytes, -1) >> shifts) & ((1 << bits) - 1));
  Dims joined(node.getRank(bytes), 0);
  joined.back() = node.getDims(bytes).back() * 8 / bits;
  return node.slice(
      node.apply<ReshapeOp>(codes, node.indices(joined), /*zeroCopies=*/true),
      -1, 0, count);
}

/// A table of four bits, two in a byte again, so that the model holds it so.
/// `offset` makes its codes unsigned.
static Value packPairs(Node &node, const ConstantData &codes, Dims dims,
                       int offset) {
  dims.back() /= 2;
  ArrayRef<char> wide = codes.get();
  Bytes bytes(wide.size() / 2);
  for (auto [index, byte] : llvm::enumerate(bytes))
    byte = static_cast<char>((wide[2 * index] + offset) |
                             (wide[2 * index + 1] + offset) << 4);
  auto type =
      RankedTensorType::get(dims, node.b.getIntegerType(8, /*isSigned=*/false));
  return node.constant(getConstantFromBytes(type, bytes));
}

static Results importGatherBlocks(Node &node) {
  Dims dims = node.getStaticDims(node[0], node.getRank(node[0]), "the table");
  int64_t last = std::ssize(dims) - 1;
  FailureOr<int64_t> axis =
      node.normalize(node.getInt("gather_axis", 0), last + 1);
  FailureOr<int64_t> blockAxis =
      node.normalize(node.getInt("quantize_axis", 1), last + 1);
  int64_t blockSize = node.getInt("block_size", 128);
  bool isPacked = node.narrowInputs[0] == Narrow::No;
  int64_t bits = readBits(node);
  node.requireSameElement({node[0], node[3]});
  (void)node.getRank(node[1]);
  if (node.hasFailed())
    return {};
  if (blockSize < 1 || blockSize > maxElements ||
      (isPacked && (!node.getElement(0).isUnsignedInteger() || *axis != 0 ||
                    *blockAxis != last || last == 0)))
    return node.emitError()
           << "this block_size, type or choice of axes is unsupported";
  if (isPacked)
    dims.back() *= 8 / bits;
  Dims blocks = dims;
  blocks[*blockAxis] = llvm::divideCeilSigned(dims[*blockAxis], blockSize);
  node.requireDims(node[2], blocks, "scales");
  Dims points = blocks;
  if (isPacked)
    points.back() = llvm::divideCeilSigned(blocks.back() * bits, 8);
  node.requireDims(node[3], points, "zero points");
  if (node.hasFailed())
    return {};

  Value positions = countFromFront(node, node[1], node[0], *axis);
  auto toBlocks = [&](Value places) {
    return node.evaluate(Formula(places) / static_cast<double>(blockSize));
  };
  // A parameter for each code that is picked.
  auto spread = [&](Value parameter, int64_t storedBits) {
    if (*axis == *blockAxis)
      return node.gather(parameter, toBlocks(positions), *axis);
    Value picked = unpack(node, node.gather(parameter, positions, *axis),
                          storedBits, blocks.back());
    return node.gather(
        picked, toBlocks(node.countTo(node.index(dims[*blockAxis]))),
        *blockAxis < *axis ? *blockAxis
                           : *blockAxis + node.getRank(positions) - 1);
  };
  Value table = node[0];
  int offset = 0;
  int64_t tableBits = isPacked ? bits : 8;
  if (auto known = ConstantData::find(table);
      known && !isPacked && *axis != last && dims.back() % 2 == 0) {
    offset = node.narrowInputs[0] == Narrow::Int4 ? 8 : 0;
    table = packPairs(node, *known, dims, offset);
    tableBits = 4;
  }
  Formula codes = unpack(node, node.gather(table, positions, *axis), tableBits,
                         dims.back());
  Formula zero = node[3]    ? Formula(spread(node[3], isPacked ? bits : 8))
                 : isPacked ? 1 << (bits - 1)
                            : 0;
  return Values{node.evaluate(f32(codes - offset - zero) * spread(node[2], 8))};
}

ArrayRef<Operator> qgraph::onnx::getBlockOperators() {
  static const Operator operators[] = {
      {"com.microsoft.GatherBlockQuantized", "qifQ", importGatherBlocks, 0},
      {"com.microsoft.MatMulNBits", "fqfXXF", importMatMulNBits, 1},
  };
  return operators;
}
