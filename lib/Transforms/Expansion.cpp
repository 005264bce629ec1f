//===- Expansion.cpp - What the expanding passes share --------------------===//

#include "Expansion.h"

#include "Dialect/ShapeArithmetic.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

Value qgraph::foldNewOp(OpBuilder &b, Value result) {
  SmallVector<Value, 1> folded;
  // The unused op is left for the next clean-up: a rewriter may know of it.
  if (failed(b.tryFold(result.getDefiningOp(), folded)) || folded.empty())
    return result;
  return folded.front();
}

ArrayRef<int64_t> qgraph::getDims(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

Value qgraph::reshape(ImplicitLocOpBuilder &b, Value tensor,
                      ArrayRef<int64_t> dims) {
  if (getDims(tensor) == dims)
    return tensor;
  return buildFolded<ReshapeOp>(b, getElementTypeOrSelf(tensor), tensor,
                                createIndexVector(b, b.getLoc(), dims));
}

Value qgraph::transpose(ImplicitLocOpBuilder &b, Value tensor,
                        ArrayRef<int64_t> order) {
  return buildFolded<TransposeOp>(b, getElementTypeOrSelf(tensor), tensor,
                                  order);
}

Value qgraph::reinterpret(ImplicitLocOpBuilder &b, Value tensor, Type element) {
  if (getElementTypeOrSelf(tensor) == element)
    return tensor;
  return buildFolded<ReinterpretOp>(b, element, tensor);
}

Value qgraph::asStored(ImplicitLocOpBuilder &b, Value tensor) {
  return reinterpret(b, tensor, getStorageType(getElementTypeOrSelf(tensor)));
}

Value qgraph::asQuantized(ImplicitLocOpBuilder &b, Value codes,
                          int32_t zeroPoint) {
  Quantization type =
      getByteQuantization(getElementTypeOrSelf(codes), 1, zeroPoint);
  return reinterpret(b, codes, getQuantizedType(b.getContext(), type));
}

Value qgraph::alongAxis(ImplicitLocOpBuilder &b, Value bound, Value tensor,
                        std::optional<int64_t> axis) {
  if (!axis)
    return bound;
  Dims dims(getDims(tensor).size() - *axis, 1);
  dims.front() = getDims(tensor)[*axis];
  return reshape(b, bound, dims);
}

Value qgraph::reduceAllBut(ImplicitLocOpBuilder &b, Reduction kind,
                           Value tensor, std::optional<int64_t> kept) {
  Dims axes;
  for (int64_t axis = 0; axis < std::ssize(getDims(tensor)); ++axis)
    if (axis != kept)
      axes.push_back(axis);
  return build<ReduceOp>(b, getElementTypeOrSelf(tensor), kind, tensor,
                         createIndexVector(b, b.getLoc(), axes));
}

Formula qgraph::getScaleToReach(double code, const Formula &bound) {
  return select(0.0 < code * bound, code / bound,
                std::numeric_limits<float>::max());
}

void qgraph::requireRange(ImplicitLocOpBuilder &b, const Formula &valid) {
  CheckRangeOp::create(b, valid.evaluate(b));
}

static bool isStatic(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped && shaped.hasStaticShape();
}

bool qgraph::hasStaticShapes(Operation *op) {
  return llvm::all_of(op->getOperandTypes(), isStatic) &&
         llvm::all_of(op->getResultTypes(), isStatic);
}

/// Whether the sizes that an expansion of `op` reads are known. For most ops
/// those are all.
static bool canExpand(Operation *op) {
  if (hasStaticShapes(op))
    return true;
  if (!isa<DynamicQuantizeOp, IntegerConv2DOp, IntegerMatMulOp,
           LinearDequantizeOp, LinearQuantizeOp>(op) ||
      !getShapeOf(op->getOperand(0)).hasRank() ||
      !llvm::all_of(op->getOperands().drop_front().getTypes(), isStatic))
    return false;
  ArrayRef<int64_t> dims = getDims(op->getOperand(0));
  if (isa<IntegerConv2DOp, IntegerMatMulOp>(op))
    return ShapedType::isStaticShape(
        dims.take_back(isa<IntegerConv2DOp>(op) ? 3 : 1));
  if (isa<DynamicQuantizeOp>(op) ||
      llvm::product_of(getDims(op->getOperand(1))) == 1)
    return true;
  auto axis = op->getAttrOfType<IntegerAttr>("axis");
  int64_t along = axis ? axis.getSInt() : 1;
  return ShapedType::isStatic(dims[along + (along < 0 ? std::ssize(dims) : 0)]);
}

void qgraph::expandOps(
    func::FuncOp function,
    function_ref<Values(ImplicitLocOpBuilder &, Operation *)> expand) {
  function.walk([&](Operation *op) {
    if (!op->hasTrait<IsFrontEndOp>() || !canExpand(op))
      return;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Values results = expand(b, op);
    if (results.empty())
      return;
    op->replaceAllUsesWith(results);
    op->erase();
  });
}

/// A quantizer's cast around a few known sizes, which folds once it is
/// expanded.
static bool castsKnownSizes(Operation *op) {
  if (!isa<LinearDequantizeOp, LinearQuantizeOp>(op) || !hasStaticShapes(op))
    return false;
  return cast<TensorType>(op->getResultTypes()[0]).getNumElements() <=
             2 * maxRank &&
         llvm::all_of(op->getOperands(), evaluateIfConstant);
}

LogicalResult qgraph::refineAndFold(InferShapedTypeOpInterface op,
                                    OperationFolder &folder) {
  if (failed(refineResultTypes(op)))
    return failure();
  ImplicitLocOpBuilder b(op->getLoc(), op);
  if (castsKnownSizes(op)) {
    op->replaceAllUsesWith(expandLinearOp(b, op));
    op->erase();
    return success();
  }
  if (bool isInPlace = false;
      op->getNumResults() == 1 && couldDecideShape(op->getResult(0)) &&
      succeeded(folder.tryToFold(op, &isInPlace)) && !isInPlace)
    return success();
  for (Value result : op->getResults())
    if (Value constant = foldIndices(b, result))
      result.replaceAllUsesWith(constant);
  return success();
}

void qgraph::updateSignature(func::FuncOp function) {
  function.setType(FunctionType::get(
      function.getContext(), function.front().getArgumentTypes(),
      function.front().getTerminator()->getOperandTypes()));
}
