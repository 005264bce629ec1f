//===- FormBlockProducts.cpp - Matmuls whose weights stay packed ----------===//

#include "Dialect/ControlFlow.h"
#include "Dialect/Weights.h"
#include "Expansion.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Transforms/RegionUtils.h"
#include "quant-opt/Dialect/Evaluate.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_FORMBLOCKPRODUCTSPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

namespace {
/// A constant matrix of bytes, and what they mean.
struct Matrix {
  bool isValid() const;
  Value pack(ImplicitLocOpBuilder &b) const;

  Value codes;
  /// The axis that the products sum over.
  int64_t depthAxis;
  SmallVector<float> scales;
  SmallVector<int32_t> zeroPoints;
  /// Those two are in the order of the codes. Each entry serves so many codes
  /// along each axis, zero meaning all.
  std::array<int64_t, 2> spans{0, 0};
};
} // namespace

bool Matrix::isValid() const {
  auto type = cast<ShapedType>(codes.getType());
  return codes.getDefiningOp<ConstantOp>() && type.getRank() == 2 &&
         type.getNumElements() != 0 && getScalarType(codes).isInteger(8) &&
         !scales.empty() && !zeroPoints.empty();
}

Value Matrix::pack(ImplicitLocOpBuilder &b) const {
  ArrayRef<int64_t> dims = getDims(codes);
  ConstantData data = *ConstantData::find(codes);
  ArrayRef<char> bytes = data.get();
  // With its top bit flipped a signed byte is unsigned.
  uint8_t flip =
      getStorageType(getElementTypeOrSelf(codes)).isUnsignedInteger() ? 0 : 128;
  uint8_t least = 255;
  uint8_t most = 0;
  auto include = [&](int code) {
    least = std::min<uint8_t>(least, code ^ flip);
    most = std::max<uint8_t>(most, code ^ flip);
  };
  llvm::for_each(bytes, include);
  llvm::for_each(zeroPoints, include);
  bool isNarrow = most - least < 16;
  auto toCode = [=](int stored) -> uint8_t {
    return (stored ^ flip) - (isNarrow ? least : 0);
  };

  auto getSpan = [&](int64_t axis) {
    return spans[axis] == 0 ? dims[axis] : std::min(spans[axis], dims[axis]);
  };
  int64_t rowAxis = 1 - depthAxis;
  std::array<int64_t, 2> strides{dims[1], 1};
  std::array<int64_t, 2> entryStrides{
      llvm::divideCeilSigned(dims[1], getSpan(1)), 1};
  auto fill = [&](int64_t row, MutableArrayRef<BlockRows::Block> blocks,
                  MutableArrayRef<uint8_t> terms) {
    for (auto [index, block] : llvm::enumerate(blocks)) {
      size_t entry = row / getSpan(rowAxis) * entryStrides[rowAxis] +
                     index * entryStrides[depthAxis];
      block = {scales[entry % scales.size()],
               toCode(zeroPoints[entry % zeroPoints.size()])};
    }
    const char *from = &bytes[row * strides[rowAxis]];
    for (auto [index, term] : llvm::enumerate(terms))
      term = toCode(from[index * strides[depthAxis]]);
  };
  return createBlockWeights(b, dims[rowAxis], dims[depthAxis], isNarrow ? 4 : 8,
                            getSpan(depthAxis), fill);
}

static void readParameters(Matrix &matrix, Value scale, Value zeroPoint) {
  if (DenseElementsAttr known = evaluateIfConstant(scale))
    llvm::append_range(matrix.scales, known.getValues<float>());
  if (DenseElementsAttr known = evaluateIfConstant(zeroPoint))
    matrix.zeroPoints = getStoredValues(known);
}

static std::optional<Matrix> findMatrix(Value weights, int64_t depthAxis) {
  if (auto moved = weights.getDefiningOp<TransposeOp>())
    return findMatrix(moved.getInput(), moved.getPermutation()[depthAxis]);
  Operation *op = weights.getDefiningOp();
  if (!isa_and_present<DequantizeOp, LinearDequantizeOp>(op) ||
      !hasStaticShapes(op))
    return std::nullopt;
  Matrix matrix{op->getOperand(0), depthAxis};
  if (auto linear = dyn_cast<LinearDequantizeOp>(op)) {
    readParameters(matrix, linear.getScale(), linear.getZeroPoint());
    int64_t axis = linear.getAxis() & 1;
    auto block = static_cast<int64_t>(linear.getBlockSize());
    if (matrix.scales.size() > 1) {
      matrix.spans[axis] = std::max<int64_t>(block, 1);
      matrix.spans[1 - axis] = block == 0 ? 0 : 1;
    }
  } else {
    for (const Quantization &channel :
         getChannelQuantizations(matrix.codes.getType())) {
      matrix.scales.push_back(channel.scale);
      matrix.zeroPoints.push_back(channel.zeroPoint);
    }
    if (std::optional<int64_t> axis = getQuantizedAxis(matrix.codes.getType()))
      matrix.spans[*axis] = 1;
  }
  // With a scale for each term, floats take less room.
  if (!matrix.isValid() || matrix.spans[depthAxis] == 1)
    return std::nullopt;
  return matrix;
}

Value qgraph::multiplyPacked(ImplicitLocOpBuilder &b, MatMulOp op) {
  std::optional<Matrix> matrix =
      findMatrix(op.getWeights(), op.getTransposeWeights() ? 1 : 0);
  if (!matrix)
    return {};
  Type real = b.getF32Type();
  Value result = BlockMatMulOp::create(b, op.getType(), op.getInput(),
                                       matrix->pack(b), InputScales::None);
  if (op.getBias())
    return build<AddOp>(b, real, result, op.getBias(), op.getClampAttr(),
                        RescaleAttr());
  return op.getClamp() ? build<ClampOp>(b, real, result, op.getClampAttr())
                       : result;
}

/// The integers that `floats` are converted from; else null.
static Value findConverted(Value floats) {
  auto map = floats.getDefiningOp<MapOp>();
  return map && map.getInputs().size() == 1 &&
                 map.getBody()->getOperations().size() == 2 &&
                 isa<arith::SIToFPOp>(map.getBody()->front()) &&
                 map.getBody()->front().hasOneUse()
             ? map.getInputs()[0]
             : Value();
}

/// Whether `tensor` has one element, or one for each column of `product`.
static bool runsAlongColumns(Value tensor, IntegerMatMulOp product) {
  auto type = cast<TensorType>(tensor.getType());
  return type.hasStaticShape() && type.getRank() <= 2 &&
         (type.getNumElements() == 1 ||
          (type.getNumElements() == type.getShape().back() &&
           type.getNumElements() == getDims(product.getRhs()).back()));
}

// float(integer_matmul(q, w)) * (sq * sw) -> block_matmul(x, w), where
// q, sq = dynamic_quantize(x).
static Value multiplyDynamically(ImplicitLocOpBuilder &b, Value floats,
                                 Value factor) {
  Value sums = findConverted(floats);
  auto product = sums ? sums.getDefiningOp<IntegerMatMulOp>() : nullptr;
  auto scales = factor.getDefiningOp<MulOp>();
  auto cast =
      product ? product.getLhs().getDefiningOp<DynamicQuantizeOp>() : nullptr;
  if (!cast || !scales || scales.getClamp() ||
      product.getLhs() != cast.getOutput() ||
      product.getLhsZeroPoint() != cast.getZeroPoint() ||
      !llvm::is_contained(scales.getOperands(), cast.getScale()) ||
      !product.getRhs().getDefiningOp<ConstantOp>())
    return {};
  Value scale =
      scales->getOperand(scales->getOperand(0) == cast.getScale() ? 1 : 0);
  Matrix matrix{product.getRhs(), /*depthAxis=*/0};
  matrix.spans[1] = 1;
  readParameters(matrix, scale, product.getRhsZeroPoint());
  if (!matrix.isValid() || !runsAlongColumns(scale, product) ||
      !runsAlongColumns(product.getRhsZeroPoint(), product))
    return {};
  return build<BlockMatMulOp>(b, b.getF32Type(), cast.getInput(),
                              matrix.pack(b), InputScales::Whole);
}

/// Weights from a `qgraph.dequantize` wait, as they may still become part of an
/// integer op.
static bool mayBeFused(Value weights) {
  auto moved = weights.getDefiningOp<TransposeOp>();
  return moved ? mayBeFused(moved.getInput())
               : weights.getDefiningOp<DequantizeOp>() != nullptr;
}

namespace {
struct FormBlockProducts
    : qgraph::impl::FormBlockProductsPassBase<FormBlockProducts> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (Operation *op : getGraphOps(getOperation())) {
      ImplicitLocOpBuilder b(op->getLoc(), op);
      Value result;
      if (auto matmul = dyn_cast<MatMulOp>(op);
          matmul && !mayBeFused(matmul.getWeights()))
        result = multiplyPacked(b, matmul);
      if (auto mul = dyn_cast<MulOp>(op); mul && !mul.getClamp())
        for (int first : {0, 1})
          if (!result)
            result = multiplyDynamically(b, op->getOperand(first),
                                         op->getOperand(1 - first));
      if (!result)
        continue;
      result.setType(op->getResult(0).getType());
      rewriter.replaceOp(op, result);
    }
    (void)runRegionDCE(rewriter, getOperation().getBody());
  }
};
} // namespace
