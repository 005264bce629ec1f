//===- ShapeRules.h - What shape rules share --------------------*- C++ -*-===//
//
// Each op states its shape rule once, as `inferShape`. This is the vocabulary
// of those rules, and the ways to apply one.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_SHAPERULES_H
#define QUANT_OPT_DIALECT_SHAPERULES_H

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "quant-opt/Dialect/Geometry.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::qgraph {

/// Under these limits no arithmetic on sizes overflows 64 bits.
constexpr int64_t maxRank = 16;
constexpr int64_t maxElements = (int64_t{1} << 31) - 1;
/// A constant is laid out in full, even if the file holds it as one value.
constexpr int64_t maxConstantBytes = int64_t{1} << 30;
/// The most nodes in a model.
constexpr int64_t maxNodes = 200'000;

using Dims = SmallVector<int64_t, 4>;
using Shape = ShapedTypeComponents;
using Shapes = SmallVector<Shape, 3>;
using EmitErrorFn = function_ref<InFlightDiagnostic()>;

/// An error that takes text and is never reported.
InFlightDiagnostic discardError(MLIRContext *context);

/// "[1, ?, 3]", for messages.
std::string formatDims(ArrayRef<int64_t> dims);

LogicalResult verifyNodeCount(int64_t nodes, Location loc);
LogicalResult verifyRank(int64_t rank, EmitErrorFn emitError);
LogicalResult verifyWithinLimits(ArrayRef<int64_t> dims, EmitErrorFn emitError);

/// Checks the size limits, and that scales and zero points are usable.
LogicalResult verifyTensorType(TensorType type, EmitErrorFn emitError);

/// `type` is static, and within the limits of any tensor.
LogicalResult verifyConstantSize(TensorType type, EmitErrorFn emitError);

Shape getShapeOf(Value tensor);
inline Shape getScalarShape() { return Dims(); }

/// The dimensions of an operand that must have `rank`; unknown ones if it is
/// unranked. `role` names it in the error.
FailureOr<Dims> getDimsOfRank(Value tensor, int64_t rank, StringRef role,
                              EmitErrorFn emitError);

/// The better known of two sizes, or failure if they differ.
FailureOr<int64_t> mergeDim(int64_t a, int64_t b);
FailureOr<Shape> mergeShapes(const Shape &a, const Shape &b);

/// The same two, with an error that says that `what` must be equal.
LogicalResult mergeInto(int64_t &dim, int64_t other, const Twine &what,
                        EmitErrorFn emitError);
FailureOr<Shape> mergeEqual(const Shape &a, const Shape &b, const Twine &what,
                            EmitErrorFn emitError);

/// `axis` counted from the front.
FailureOr<int64_t> normalizeAxis(int64_t axis, int64_t rank,
                                 EmitErrorFn emitError);

/// A bit for each of `axes`, which may be negative or repeated.
FailureOr<llvm::SmallBitVector> getAxisSet(ArrayRef<int64_t> axes, int64_t rank,
                                           EmitErrorFn emitError);

/// Checks that an operand holds one element, at whatever rank.
LogicalResult verifyOneElement(Value tensor, StringRef role,
                               EmitErrorFn emitError);

/// No list of sizes, axes or slots is longer, and a splat could be too large to
/// expand.
constexpr int64_t maxIndexElements = 1 << 20;

/// The elements of such a list, if it is a constant.
std::optional<Dims> getConstantInts(Value tensor);

/// The attributes that place a window; empty arrays mean the defaults.
struct WindowAttributes {
  ArrayRef<int64_t> strides, dilations, padding;
  bool samePadding;
};

/// The window of `taps` over an NHWC image. An axis with an unknown size is
/// left without padding.
Window resolveWindow(ArrayRef<int64_t> image, ArrayRef<int64_t> taps,
                     const WindowAttributes &attributes);

/// The NHWC result of sliding a window over `image`.
FailureOr<Shape> inferWindowShape(ArrayRef<int64_t> image,
                                  ArrayRef<int64_t> taps, int64_t channels,
                                  const WindowAttributes &attributes,
                                  EmitErrorFn emitError);

/// Merges what the op's shape rule infers into its result types.
LogicalResult refineResultTypes(InferShapedTypeOpInterface op);

namespace detail {
LogicalResult verifyShapeRule(Operation *op);
} // namespace detail

/// Verifies a new op and refines its results. If it is invalid, reports why and
/// erases it.
LogicalResult verifyAndRefineOrErase(Operation *op);

/// Builds an op whose result has `elementType` and the shape that its rule
/// gives. If the op is invalid, reports why and leaves nothing behind.
template <typename OpT, typename... Args>
FailureOr<Value> createInferred(ImplicitLocOpBuilder &b, Type elementType,
                                Args &&...args) {
  Operation *op = OpT::create(b, UnrankedTensorType::get(elementType),
                              std::forward<Args>(args)...);
  if (failed(verifyAndRefineOrErase(op)))
    return failure();
  return Value(op->getResult(0));
}

/// Answers `InferShapedTypeOpInterface` with the op's `inferShape`.
template <typename OpT>
LogicalResult
applyShapeRule(MLIRContext *context, std::optional<Location> location,
               typename OpT::Adaptor adaptor, SmallVectorImpl<Shape> &shapes) {
  auto shape = OpT::inferShape(adaptor, [&]() {
    if (!location)
      return discardError(context);
    return emitError(*location) << "'" << OpT::getOperationName() << "' op ";
  });
  if (failed(shape))
    return failure();
  llvm::append_range(shapes, ArrayRef<Shape>(*shape));
  return success();
}

/// Verifies that an op's declared result agrees with its shape rule.
template <typename ConcreteType>
struct HasShapeRule : OpTrait::TraitBase<ConcreteType, HasShapeRule> {
  static LogicalResult verifyTrait(Operation *op) {
    return detail::verifyShapeRule(op);
  }
};

} // namespace mlir::qgraph

#endif // QUANT_OPT_DIALECT_SHAPERULES_H
