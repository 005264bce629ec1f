//===- ShapeArithmetic.cpp - Sizes that follow from constants -------------===//

#include "ShapeArithmetic.h"

#include "OpSupport.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "quant-opt/Dialect/Elements.h"
#include "quant-opt/Dialect/Evaluate.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;

static bool isPointwise(Operation *op) {
  return canEvaluate(op) ||
         isa<AddOp, CompareOp, MulOp, RequantizeOp, SubOp>(op);
}

bool qgraph::followsFromConstants(Operation *op) {
  return isPointwise(op) ||
         isa<BroadcastOp, ConcatOp, ExpandDimsOp, GatherOp, PackOp, PadOp,
             ReduceOp, ReshapeOp, SequenceOp, SqueezeOp, StridedSliceOp,
             TransposeOp, UnpackOp>(op);
}

/// Calls `visit` with each element of `constant` and its position.
static void
forEachElement(DenseElementsAttr constant,
               function_ref<void(Attribute, MutableArrayRef<int64_t>)> visit) {
  if (constant.empty())
    return;
  SmallVector<int64_t> strides = computeStrides(constant.getType().getShape());
  for (auto [index, element] :
       llvm::enumerate(constant.getValues<Attribute>())) {
    SmallVector<int64_t> position =
        delinearize(static_cast<int64_t>(index), strides);
    visit(element, position);
  }
}

static DenseElementsAttr evaluateReduce(ReduceOp op, DenseElementsAttr input) {
  Block body;
  ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
  b.setInsertionPointToEnd(&body);
  Value total = body.addArgument(input.getElementType(), op.getLoc());
  Value next = body.addArgument(input.getElementType(), op.getLoc());
  Operation *step = combineForReduce(b, op, total, next).getDefiningOp();

  Dims kept(input.getType().getShape());
  llvm::SmallBitVector axes = getReducedAxes(op);
  for (unsigned axis : axes.set_bits())
    kept[axis] = 1;
  SmallVector<Attribute> totals(op.getType().getNumElements(),
                                getNeutralElement(op));
  forEachElement(input, [&](Attribute element, MutableArrayRef<int64_t> at) {
    for (unsigned axis : axes.set_bits())
      at[axis] = 0;
    Attribute &sofar = totals[linearize(at, computeStrides(kept))];
    sofar = foldOn(*step, {{total, sofar}, {next, element}});
  });
  return DenseElementsAttr::get(op.getType(), totals);
}

static DenseElementsAttr evaluatePad(PadOp op, const KnownValues &known) {
  auto input = cast<DenseElementsAttr>(known.lookup(op.getInput()));
  Builder b(op.getContext());
  Attribute filler = b.getZeroAttr(input.getElementType());
  if (op.getValue())
    filler = cast<DenseElementsAttr>(known.lookup(op.getValue()))
                 .getSplatValue<Attribute>();
  else if (isQuantized(op))
    filler = b.getIntegerAttr(input.getElementType(),
                              getQuantization(op.getType()).zeroPoint);
  SmallVector<Attribute> cells(op.getType().getNumElements(), filler);
  Dims before = op.getPaddingBefore();
  forEachElement(input, [&](Attribute element, MutableArrayRef<int64_t> at) {
    for (auto [index, margin] : llvm::zip_equal(at, before))
      index += margin;
    cells[linearize(at, computeStrides(op.getType().getShape()))] = element;
  });
  return DenseElementsAttr::get(op.getType().clone(input.getElementType()),
                                cells);
}

static Attribute evaluateResult(OpResult result, const KnownValues &known) {
  Operation *op = result.getOwner();
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return known.lookup(operand); });
  if (isPointwise(op))
    return evaluatePointwise(op, operands);
  auto input = cast<DenseElementsAttr>(operands.front());
  return TypeSwitch<Operation *, Attribute>(op)
      .Case([&](ReduceOp reduce) { return evaluateReduce(reduce, input); })
      .Case([&](PadOp pad) { return evaluatePad(pad, known); })
      .Case([&](UnpackOp unpack) {
        int64_t axis = unpack.getAxis();
        return takeSlices(
            input, axis + (axis < 0 ? input.getType().getRank() : 0),
            result.getResultNumber(), cast<ShapedType>(result.getType()));
      })
      .Default([&](Operation *) {
        OwningOpRef<Operation *> copy = op->clone();
        return foldOn(**copy, known);
      });
}

/// Adds to `order` the tensors behind `tensor`, each after its operands. Fails
/// unless they start from constants. `budget` also bounds the recursion.
static LogicalResult collect(Value tensor, SetVector<Value> &order,
                             int &budget) {
  if (order.contains(tensor))
    return success();
  Operation *op = tensor.getDefiningOp();
  if (!op || --budget < 0)
    return failure();
  if (!op->hasTrait<OpTrait::ConstantLike>() &&
      (!followsFromConstants(op) ||
       !isFoldable(cast<TensorType>(tensor.getType()), {}) ||
       !llvm::all_of(getCompileTimeOperands(op),
                     [](Value operand) {
                       return getConstantInts(operand).has_value();
                     }) ||
       llvm::any_of(op->getOperands(), [&](Value operand) {
         return failed(collect(operand, order, budget));
       })))
    return failure();
  order.insert(tensor);
  return success();
}

DenseElementsAttr qgraph::evaluateIfConstant(Value tensor) {
  int budget = 256;
  SetVector<Value> order;
  if (failed(collect(tensor, order, budget)))
    return {};
  KnownValues known;
  for (Value each : order) {
    Attribute value;
    if (!matchPattern(each, m_Constant(&value)))
      value = evaluateResult(cast<OpResult>(each), known);
    if (!isa_and_present<DenseElementsAttr>(value))
      return {};
    known[each] = value;
  }
  return cast<DenseElementsAttr>(known[tensor]);
}

Value qgraph::foldIndices(OpBuilder &b, Value tensor) {
  auto type = cast<TensorType>(tensor.getType());
  Type element = type.getElementType();
  if ((!element.isSignlessInteger(32) && !element.isSignlessInteger(64)) ||
      !type.hasStaticShape() || tensor.getDefiningOp<ConstantOp>())
    return {};
  DenseElementsAttr value = evaluateIfConstant(tensor);
  if (!value || value.getType() != type)
    return {};
  return ConstantOp::create(b, tensor.getLoc(), type, value);
}
