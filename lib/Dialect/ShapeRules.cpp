//===- ShapeRules.cpp - What shape rules share ----------------------------===//

#include "quant-opt/Dialect/ShapeRules.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "quant-opt/Dialect/ElementTypes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::qgraph;

InFlightDiagnostic qgraph::discardError(MLIRContext *context) {
  InFlightDiagnostic error = emitError(UnknownLoc::get(context));
  error.abandon();
  return error;
}

std::string qgraph::formatDims(ArrayRef<int64_t> dims) {
  auto text = llvm::map_to_vector(dims, [](int64_t dim) {
    return ShapedType::isDynamic(dim) ? "?" : std::to_string(dim);
  });
  return "[" + llvm::join(text, ", ") + "]";
}

LogicalResult qgraph::verifyNodeCount(int64_t nodes, Location loc) {
  if (nodes > maxNodes)
    return emitError(loc) << nodes << " nodes are past the limit of "
                          << maxNodes;
  return success();
}

LogicalResult qgraph::verifyRank(int64_t rank, EmitErrorFn emitError) {
  if (rank > maxRank)
    return emitError() << "rank " << rank << " is past the limit of "
                       << maxRank;
  return success();
}

LogicalResult qgraph::verifyWithinLimits(ArrayRef<int64_t> dims,
                                         EmitErrorFn emitError) {
  if (failed(verifyRank(std::ssize(dims), emitError)))
    return failure();
  int64_t elements = 1;
  for (int64_t dim : dims) {
    if (dim > maxElements / elements)
      return emitError() << "shape " << formatDims(dims)
                         << " is past the limit of " << maxElements
                         << " elements";
    elements *= std::max<int64_t>(dim, 1);
  }
  return success();
}

static LogicalResult verifyParameters(quant::QuantizedType type,
                                      ArrayRef<double> scales,
                                      ArrayRef<int64_t> zeroPoints,
                                      EmitErrorFn emitError) {
  for (double scale : scales)
    if (!std::isfinite(scale) || scale <= 0)
      return emitError() << "scale " << scale << " must be finite and positive";
  for (int64_t zeroPoint : zeroPoints)
    if (zeroPoint < type.getStorageTypeMin() ||
        zeroPoint > type.getStorageTypeMax())
      return emitError() << "zero point " << zeroPoint << " is outside ["
                         << type.getStorageTypeMin() << ", "
                         << type.getStorageTypeMax() << "]";
  return success();
}

LogicalResult qgraph::verifyTensorType(TensorType type, EmitErrorFn emitError) {
  if (type.hasRank() && failed(verifyWithinLimits(type.getShape(), emitError)))
    return failure();
  Type element = type.getElementType();
  if (auto perTensor = dyn_cast<quant::UniformQuantizedType>(element))
    return verifyParameters(perTensor, perTensor.getScale(),
                            perTensor.getZeroPoint(), emitError);
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(element);
  if (!perAxis)
    return success();
  int64_t axis = perAxis.getQuantizedDimension();
  int64_t scales = std::ssize(perAxis.getScales());
  if (type.hasRank() && (axis >= type.getRank() ||
                         failed(mergeDim(type.getDimSize(axis), scales))))
    return emitError() << scales << " scales along axis " << axis
                       << " do not fit shape " << formatDims(type.getShape());
  return verifyParameters(perAxis, perAxis.getScales(), perAxis.getZeroPoints(),
                          emitError);
}

LogicalResult qgraph::verifyConstantSize(TensorType type,
                                         EmitErrorFn emitError) {
  if (getTensorBytes(type) > maxConstantBytes)
    return emitError() << "a constant of " << getTensorBytes(type)
                       << " bytes is past the limit of " << maxConstantBytes;
  return success();
}

Shape qgraph::getShapeOf(Value tensor) {
  return cast<ShapedType>(tensor.getType());
}

FailureOr<Dims> qgraph::getDimsOfRank(Value tensor, int64_t rank,
                                      StringRef role, EmitErrorFn emitError) {
  auto type = cast<ShapedType>(tensor.getType());
  if (!type.hasRank())
    return Dims(rank, ShapedType::kDynamic);
  if (type.getRank() != rank)
    return emitError() << role << " must be rank " << rank << ", has shape "
                       << formatDims(type.getShape());
  return Dims(type.getShape());
}

FailureOr<int64_t> qgraph::mergeDim(int64_t a, int64_t b) {
  if (ShapedType::isDynamic(a))
    return b;
  if (ShapedType::isDynamic(b) || a == b)
    return a;
  return failure();
}

FailureOr<Shape> qgraph::mergeShapes(const Shape &a, const Shape &b) {
  if (!a.hasRank() || !b.hasRank())
    return a.hasRank() ? a : b;
  if (failed(verifyCompatibleShape(a.getDims(), b.getDims())))
    return failure();
  Dims dims;
  for (auto [x, y] : llvm::zip_equal(a.getDims(), b.getDims()))
    dims.push_back(*mergeDim(x, y));
  return Shape(dims);
}

LogicalResult qgraph::mergeInto(int64_t &dim, int64_t other, const Twine &what,
                                EmitErrorFn emitError) {
  FailureOr<int64_t> merged = mergeDim(dim, other);
  if (failed(merged))
    return emitError() << what << " must be equal, are " << dim << " and "
                       << other;
  dim = *merged;
  return success();
}

FailureOr<Shape> qgraph::mergeEqual(const Shape &a, const Shape &b,
                                    const Twine &what, EmitErrorFn emitError) {
  FailureOr<Shape> merged = mergeShapes(a, b);
  if (failed(merged))
    return emitError() << what << " must be equal, are "
                       << formatDims(a.getDims()) << " and "
                       << formatDims(b.getDims());
  return merged;
}

FailureOr<int64_t> qgraph::normalizeAxis(int64_t axis, int64_t rank,
                                         EmitErrorFn emitError) {
  if (axis < -rank || axis >= rank)
    return emitError() << "invalid axis " << axis << ": it needs at least rank "
                       << (axis < 0 ? -static_cast<uint64_t>(axis)
                                    : static_cast<uint64_t>(axis) + 1)
                       << ", the rank is " << rank;
  return axis < 0 ? axis + rank : axis;
}

FailureOr<llvm::SmallBitVector> qgraph::getAxisSet(ArrayRef<int64_t> axes,
                                                   int64_t rank,
                                                   EmitErrorFn emitError) {
  llvm::SmallBitVector set(rank);
  for (int64_t given : axes) {
    FailureOr<int64_t> axis = normalizeAxis(given, rank, emitError);
    if (failed(axis))
      return failure();
    set.set(*axis);
  }
  return set;
}

LogicalResult qgraph::verifyOneElement(Value tensor, StringRef role,
                                       EmitErrorFn emitError) {
  auto type = cast<ShapedType>(tensor.getType());
  if (type.hasStaticShape() && type.getNumElements() != 1)
    return emitError() << role << " must have one element, has shape "
                       << formatDims(type.getShape());
  return success();
}

std::optional<Dims> qgraph::getConstantInts(Value tensor) {
  DenseIntElementsAttr constant;
  if (!matchPattern(tensor, m_Constant(&constant)) ||
      constant.size() > maxIndexElements)
    return std::nullopt;
  return llvm::map_to_vector<4>(
      constant, [](const APInt &value) { return value.getSExtValue(); });
}

static bool isKnown(const WindowAxis &axis) {
  return ShapedType::isStatic(axis.input) && ShapedType::isStatic(axis.taps);
}

Window qgraph::resolveWindow(ArrayRef<int64_t> image, ArrayRef<int64_t> taps,
                             const WindowAttributes &attributes) {
  auto resolve = [&](size_t i) {
    WindowAxis axis{.input = image[1 + i], .taps = taps[i]};
    if (!attributes.strides.empty())
      axis.stride = attributes.strides[i];
    if (!attributes.dilations.empty())
      axis.dilation = attributes.dilations[i];
    if (!attributes.padding.empty()) {
      axis.before = attributes.padding[2 * i];
      axis.after = attributes.padding[2 * i + 1];
    } else if (attributes.samePadding && isKnown(axis)) {
      int64_t outputs = llvm::divideCeilSigned(axis.input, axis.stride);
      int64_t total = std::max<int64_t>(0, (outputs - 1) * axis.stride +
                                               axis.reach() - axis.input);
      axis.before = total / 2;
      axis.after = total - axis.before;
    }
    return axis;
  };
  return {resolve(0), resolve(1)};
}

FailureOr<Shape> qgraph::inferWindowShape(ArrayRef<int64_t> image,
                                          ArrayRef<int64_t> taps,
                                          int64_t channels,
                                          const WindowAttributes &attributes,
                                          EmitErrorFn emitError) {
  if (attributes.samePadding && !attributes.padding.empty())
    return emitError() << "takes padding or same_padding, not both";
  if (llvm::is_contained(taps, 0))
    return emitError() << "window " << formatDims(taps) << " is empty";
  Window window = resolveWindow(image, taps, attributes);
  Dims dims{image[0]};
  for (const WindowAxis &axis : {window.y, window.x}) {
    if (!isKnown(axis)) {
      dims.push_back(ShapedType::kDynamic);
      continue;
    }
    if (axis.reach() > axis.padded())
      return emitError() << "window spans " << axis.reach()
                         << " cells, padded input has " << axis.padded()
                         << ", which leaves a negative dimension";
    if (axis.padded() > maxElements)
      return emitError() << "padded input of " << axis.padded()
                         << " cells is past the limit of " << maxElements;
    dims.push_back(axis.output());
  }
  dims.push_back(channels);
  return Shape(dims);
}

/// The op's declared result types, merged with what its rule infers.
static FailureOr<SmallVector<Type>>
inferResultTypes(InferShapedTypeOpInterface op) {
  auto emitError = [&] { return op->emitOpError(); };
  for (Type type : op->getOperandTypes())
    if (failed(verifyTensorType(cast<TensorType>(type), emitError)))
      return failure();

  SmallVector<Shape, 1> shapes;
  if (failed(op.inferReturnTypeComponents(
          op->getContext(), op->getLoc(), ValueShapeRange(op->getOperands()),
          op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
          op->getRegions(), shapes)))
    return failure();

  if (shapes.size() != op->getNumResults())
    return emitError() << "must have " << shapes.size() << " results, has "
                       << op->getNumResults();
  SmallVector<Type> types;
  for (auto [result, shape] : llvm::zip_equal(op->getResults(), shapes)) {
    auto type = cast<TensorType>(result.getType());
    FailureOr<Shape> merged = mergeShapes(shape, getShapeOf(result));
    if (failed(merged))
      return emitError() << "result has shape " << formatDims(type.getShape())
                         << ", operands give " << formatDims(shape.getDims());
    if (merged->hasRank())
      type = type.clone(merged->getDims());
    if (failed(verifyTensorType(type, emitError)))
      return failure();
    types.push_back(type);
  }
  return types;
}

LogicalResult qgraph::refineResultTypes(InferShapedTypeOpInterface op) {
  FailureOr<SmallVector<Type>> types = inferResultTypes(op);
  if (failed(types))
    return failure();
  for (auto [result, type] : llvm::zip_equal(op->getResults(), *types))
    result.setType(type);
  return success();
}

LogicalResult qgraph::detail::verifyShapeRule(Operation *op) {
  return inferResultTypes(cast<InferShapedTypeOpInterface>(op));
}

LogicalResult qgraph::verifyAndRefineOrErase(Operation *op) {
  if (succeeded(verify(op)) &&
      succeeded(refineResultTypes(cast<InferShapedTypeOpInterface>(op))))
    return success();
  op->erase();
  return failure();
}
