//===- ConvolutionOps.cpp - Weighted sums ---------------------------------===//

#include "OpSupport.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;

/// The number of output channels, which the weights and the bias both give.
static FailureOr<int64_t> mergeWithBias(int64_t channels, Value bias,
                                        EmitErrorFn emitError) {
  if (!bias)
    return channels;
  FailureOr<Dims> dims = getDimsOfRank(bias, 1, "bias", emitError);
  if (failed(dims))
    return failure();
  FailureOr<int64_t> merged = mergeDim(channels, dims->front());
  if (failed(merged))
    return emitError() << "bias has " << dims->front()
                       << " elements, weights give " << channels << " channels";
  return merged;
}

/// The first two operands are the factors.
static LogicalResult verifyProducts(Operation *op, ArrayAttr clamp,
                                    RescaleAttr rescale) {
  ValueRange factors = op->getOperands().take_front(2);
  if (!getElementTypeOrSelf(op->getResult(0)).isInteger()) {
    if (llvm::any_of(factors, isQuantizedTo16Bits))
      return op->emitOpError("16-bit operands give only raw sums");
    return verifyArithmetic(op, factors, clamp, rescale);
  }
  if (!llvm::all_of(factors, isQuantized) || clamp || rescale)
    return op->emitOpError(
        "raw sums take quantized operands, and neither rescale nor clamp");
  return success();
}

template <typename OpT>
static LogicalResult verifyWeightedSum(OpT op, int32_t channelAxis) {
  if (failed(verifyProducts(op, op.getClampAttr(), op.getRescaleAttr())))
    return failure();
  if (op.getBias() && op.getType().getElementType().isInteger(64))
    return op->emitOpError("i64 sums take no bias");
  bool quantized = isQuantized(op.getInput());
  if (op.getBias() && getElementTypeOrSelf(op.getBias()).isF32() == quantized)
    return op->emitOpError("bias must be ")
           << (quantized ? "i32 on a quantized op" : "f32 on a float op");
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(
      getElementTypeOrSelf(op.getWeights()));
  if (perAxis && perAxis.getQuantizedDimension() != channelAxis)
    return op->emitOpError("weight scales must run along axis ")
           << channelAxis << ", not " << perAxis.getQuantizedDimension();
  return success();
}

using ChannelRule =
    function_ref<LogicalResult(int64_t inputs, ArrayRef<int64_t> weights)>;

/// Both convolutions keep their taps in axes 1 and 2 of the weights.
static FailureOr<Shape> inferConvolution(Value input, Value filter, Value bias,
                                         const WindowAttributes &attributes,
                                         int64_t channelAxis,
                                         ChannelRule verifyChannels,
                                         EmitErrorFn emitError) {
  FailureOr<Dims> image = getDimsOfRank(input, 4, "input", emitError);
  if (failed(image))
    return failure();
  FailureOr<Dims> weights = getDimsOfRank(filter, 4, "weights", emitError);
  if (failed(weights) || failed(verifyChannels(image->back(), *weights)))
    return failure();
  FailureOr<int64_t> channels =
      mergeWithBias((*weights)[channelAxis], bias, emitError);
  if (failed(channels))
    return failure();
  return inferWindowShape(*image, ArrayRef(*weights).slice(1, 2), *channels,
                          attributes, emitError);
}

template <typename OpT>
static Window resolveConvolutionWindow(OpT op) {
  return resolveWindow(op.getInput().getType().getShape(),
                       op.getWeights().getType().getShape().slice(1, 2),
                       getWindowAttributes(op));
}

/// Whether `total` is known not to be a positive multiple of `part`.
static bool cannotSplit(int64_t total, int64_t part) {
  return ShapedType::isStatic(total) && ShapedType::isStatic(part) &&
         (total == 0 || part == 0 || total % part != 0);
}

//===----------------------------------------------------------------------===//
// Conv2DOp
//===----------------------------------------------------------------------===//

static LogicalResult verifyGroups(int64_t inputs, ArrayRef<int64_t> weights,
                                  EmitErrorFn emitError) {
  if (cannotSplit(inputs, weights[3]))
    return emitError() << "weights read " << weights[3]
                       << " channels, input has " << inputs;
  if (ShapedType::isStatic(inputs) && ShapedType::isStatic(weights[3]) &&
      cannotSplit(weights[0], inputs / weights[3]))
    return emitError() << weights[0] << " output channels do not split into "
                       << inputs / weights[3] << " groups";
  return success();
}

FailureOr<Shape> qgraph::inferConv2D(Value input, Value filter, Value bias,
                                     const WindowAttributes &attributes,
                                     EmitErrorFn emitError) {
  auto verifyChannels = [&](int64_t inputs, ArrayRef<int64_t> weights) {
    return verifyGroups(inputs, weights, emitError);
  };
  return inferConvolution(input, filter, bias, attributes, 0, verifyChannels,
                          emitError);
}

FailureOr<Shape> Conv2DOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferConv2D(op.getInput(), op.getWeights(), op.getBias(),
                     getWindowAttributes(op), emitError);
}

LogicalResult Conv2DOp::verify() { return verifyWeightedSum(*this, 0); }

WeightLayout Conv2DOp::getWeightLayout() { return WeightLayout::OHWI; }

ConvShape Conv2DOp::getConvShape() {
  ArrayRef<int64_t> image = getInput().getType().getShape();
  ArrayRef<int64_t> weights = getWeights().getType().getShape();
  int64_t groups = image[3] / weights[3];
  return {.batch = image[0],
          .window = resolveConvolutionWindow(*this),
          .groups = groups,
          .groupInputs = weights[3],
          .groupOutputs = weights[0] / groups,
          .layout = getWeightLayout()};
}

LogicalResult Conv2DOp::canonicalize(Conv2DOp op, PatternRewriter &rewriter) {
  return makePaddingExplicit(op, rewriter,
                             [&] { return resolveConvolutionWindow(op); });
}

//===----------------------------------------------------------------------===//
// DepthwiseConv2DOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> DepthwiseConv2DOp::inferShape(Adaptor op,
                                               EmitErrorFn emitError) {
  auto verifyChannels = [&](int64_t inputs,
                            ArrayRef<int64_t> weights) -> LogicalResult {
    if (failed(mergeDim(weights[0], 1)))
      return emitError() << "weights must be [1, height, width, channels], are "
                         << formatDims(weights);
    if (cannotSplit(weights[3], inputs))
      return emitError() << "weights have " << weights[3]
                         << " channels, not a multiple of the input's "
                         << inputs;
    return success();
  };
  return inferConvolution(op.getInput(), op.getWeights(), op.getBias(),
                          getWindowAttributes(op), 3, verifyChannels,
                          emitError);
}

LogicalResult DepthwiseConv2DOp::verify() {
  return verifyWeightedSum(*this, 3);
}

WeightLayout DepthwiseConv2DOp::getWeightLayout() { return WeightLayout::HWIO; }

ConvShape DepthwiseConv2DOp::getConvShape() {
  ArrayRef<int64_t> image = getInput().getType().getShape();
  return {.batch = image[0],
          .window = resolveConvolutionWindow(*this),
          .groups = image[3],
          .groupInputs = 1,
          .groupOutputs = getWeights().getType().getDimSize(3) / image[3],
          .layout = getWeightLayout()};
}

LogicalResult DepthwiseConv2DOp::canonicalize(DepthwiseConv2DOp op,
                                              PatternRewriter &rewriter) {
  return makePaddingExplicit(op, rewriter,
                             [&] { return resolveConvolutionWindow(op); });
}

//===----------------------------------------------------------------------===//
// MatMulOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> qgraph::inferMatMul(Value rows, int64_t depth, int64_t outputs,
                                     EmitErrorFn emitError) {
  Shape input = getShapeOf(rows);
  if (!input.hasRank())
    return Shape();
  Dims dims(input.getDims());
  if (dims.empty() || failed(mergeDim(dims.back(), depth)))
    return emitError() << "weights read rows of " << formatDims(depth)
                       << ", input has shape " << formatDims(dims);
  dims.back() = outputs;
  return Shape(dims);
}

FailureOr<Shape> MatMulOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  FailureOr<Dims> weights =
      getDimsOfRank(op.getWeights(), 2, "weights", emitError);
  if (failed(weights))
    return failure();
  if (op.getTransposeWeights())
    std::swap(weights->front(), weights->back());
  FailureOr<int64_t> channels =
      mergeWithBias(weights->back(), op.getBias(), emitError);
  if (failed(channels))
    return failure();
  return inferMatMul(op.getInput(), weights->front(), *channels, emitError);
}

LogicalResult MatMulOp::verify() {
  return verifyWeightedSum(*this, getTransposeWeights() ? 0 : 1);
}

WeightLayout MatMulOp::getWeightLayout() {
  return getTransposeWeights() ? WeightLayout::OHWI : WeightLayout::HWIO;
}

ConvShape MatMulOp::getConvShape() {
  ArrayRef<int64_t> input = getInput().getType().getShape();
  return {.batch = ShapedType::getNumElements(input.drop_back()),
          .window = {},
          .groups = 1,
          .groupInputs = input.back(),
          .groupOutputs = getOutput().getType().getShape().back(),
          .layout = getWeightLayout()};
}

//===----------------------------------------------------------------------===//
// BatchMatMulOp
//===----------------------------------------------------------------------===//

FailureOr<Shape> qgraph::inferBatchMatMul(Value lhs, Value rhs,
                                          EmitErrorFn emitError) {
  Shape left = getShapeOf(lhs);
  Shape right = getShapeOf(rhs);
  if (!left.hasRank() || !right.hasRank())
    return Shape();
  ArrayRef<int64_t> a = left.getDims();
  ArrayRef<int64_t> b = right.getDims();
  Dims dims;
  if (a.size() < 2 || b.size() < 2 ||
      failed(mergeDim(a.back(), b.drop_back().back())) ||
      !OpTrait::util::getBroadcastedShape(a.drop_back(2), b.drop_back(2), dims))
    return emitError() << "shapes " << formatDims(a) << " and " << formatDims(b)
                       << " must be [..., rows, depth] and [..., depth, "
                          "columns], with leading axes that broadcast";
  dims.append({a.drop_back().back(), b.back()});
  return Shape(dims);
}

FailureOr<Shape> BatchMatMulOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferBatchMatMul(op.getLhs(), op.getRhs(), emitError);
}

LogicalResult BatchMatMulOp::verify() {
  return verifyProducts(*this, getClampAttr(), getRescaleAttr());
}

// batch_matmul(x, constant matrix) -> matmul, whose weights can be packed.
LogicalResult BatchMatMulOp::canonicalize(BatchMatMulOp op,
                                          PatternRewriter &rewriter) {
  TensorType rhs = op.getRhs().getType();
  TensorType lhs = op.getLhs().getType();
  if (!matchPattern(op.getRhs(), m_Constant()) ||
      isQuantizedTo16Bits(op.getRhs()) || !lhs.hasRank() || rhs.getRank() < 2 ||
      rhs.getRank() > lhs.getRank() ||
      llvm::product_of(rhs.getShape().drop_back(2)) != 1)
    return rewriter.notifyMatchFailure(op, "not one constant matrix");
  ArrayRef<int64_t> dims = rhs.getShape().take_back(2);
  Value matrix =
      ReshapeOp::create(rewriter, op.getLoc(), rhs.clone(dims), op.getRhs(),
                        createIndexVector(rewriter, op.getLoc(), dims));
  rewriter.replaceOpWithNewOp<MatMulOp>(op, op.getType(), op.getLhs(), matrix,
                                        Value(), false, op.getClampAttr(),
                                        op.getRescaleAttr());
  return success();
}

int64_t BatchMatMulOp::getNumTerms() {
  TensorType lhs = getLhs().getType();
  return lhs.hasRank() ? lhs.getShape().back() : ShapedType::kDynamic;
}

//===----------------------------------------------------------------------===//
// TransposeConv2DOp
//===----------------------------------------------------------------------===//

FailureOr<Shapes> TransposeConv2DOp::inferShape(Adaptor op,
                                                EmitErrorFn emitError) {
  FailureOr<Dims> image = getDimsOfRank(op.getInput(), 4, "input", emitError);
  if (failed(image))
    return failure();
  FailureOr<Dims> weights =
      getDimsOfRank(op.getWeights(), 4, "weights", emitError);
  if (failed(weights))
    return failure();
  FailureOr<int64_t> channels =
      mergeWithBias(weights->front(), op.getBias(), emitError);
  if (failed(channels))
    return failure();
  FailureOr<Dims> dims = readSizes(op.getShape(), 4, "shape", emitError);
  if (failed(dims) ||
      failed(verifyGroups(image->back(), *weights, emitError)) ||
      failed(mergeInto(dims->front(), image->front(),
                       "the batches of shape and input", emitError)) ||
      failed(mergeInto(dims->back(), *channels,
                       "the channels of shape and weights", emitError)))
    return failure();
  if (llvm::is_contained(*weights, 0) || llvm::is_contained(*image, 0))
    return emitError() << "the input or the weights are empty";
  return Shapes{Shape(*dims)};
}

LogicalResult TransposeConv2DOp::verify() {
  return verifyWeightedSum(*this, 0);
}

int64_t qgraph::countMultiplyAdds(Operation *op) {
  int64_t terms = 0;
  if (auto sum = dyn_cast<WeightedSumOpInterface>(op)) {
    ConvShape shape = sum.getConvShape();
    terms = shape.window.taps() * shape.groupInputs;
  } else if (auto product = dyn_cast<BatchMatMulOp>(op)) {
    terms = product.getNumTerms();
  } else if (auto blocks = dyn_cast<BlockMatMulOp>(op)) {
    terms = blocks.getWeights().getType().getShape().back();
  } else if (auto attention = dyn_cast<AttentionOp>(op)) {
    ArrayRef<int64_t> keys = attention.getKeys().getType().getShape();
    int64_t size = std::max<int64_t>(1, attention.getType().getShape().back());
    terms = keys[attention.getHeadsLast()[AttentionOp::Keys] ? 1 : 2] *
            (keys.back() + size) / size;
  }
  return terms == 0 ? 0
                    : terms * cast<ShapedType>(op->getResult(0).getType())
                                  .getNumElements();
}
