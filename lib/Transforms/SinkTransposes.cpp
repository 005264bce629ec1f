//===- SinkTransposes.cpp - From NCHW to NHWC -----------------------------===//
//
// op(transpose(x), y) -> transpose(op(x, untransposed y)). Each op is visited
// once, in order, so a transpose goes as far as it can and never comes back.
//
//===----------------------------------------------------------------------===//

#include "Dialect/ControlFlow.h"
#include "Expansion.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "quant-opt/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_SINKTRANSPOSESPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

/// A transpose that merges with the one before it, if there is one.
static Value transposeOnce(ImplicitLocOpBuilder &b, Value tensor,
                           ArrayRef<int64_t> order) {
  if (auto inner = tensor.getDefiningOp<TransposeOp>())
    return transpose(b, inner.getInput(),
                     applyPermutation(inner.getPermutation(), order));
  return transpose(b, tensor, order);
}

namespace {
/// Rebuilds an op in the layout from before a transpose. Each method gives the
/// op's old result, or null if the op must stay.
struct Sinker {
  Value undo(Value tensor);
  Value redo(Operation *op, ValueRange operands);
  Value sinkPointwise(Operation *op) {
    return redo(op, llvm::map_to_vector(op->getOperands(),
                                        [&](Value v) { return undo(v); }));
  }
  Value sink(LookupOp op) {
    return redo(op, {undo(op.getInput()), op.getTable()});
  }
  Value sink(ConcatOp op);
  Value sink(GatherOp op);
  Value sink(PadOp op);
  Value sink(StridedSliceOp op);
  Value sinkReduction(Operation *op);

  Value createAxis(Value axis) {
    return createIndex(b, b.getLoc(),
                       order[getConstantAxis(axis, std::ssize(order))]);
  }

  ImplicitLocOpBuilder &b;
  /// Axis `i` after the transpose is axis `order[i]` before it.
  ArrayRef<int64_t> order;
  SmallVector<int64_t> inverse = invertPermutationVector(order);
};
} // namespace

Value Sinker::undo(Value tensor) {
  ArrayRef<int64_t> own = getDims(tensor);
  if (own.empty())
    return tensor;
  Dims dims(order.size() - own.size(), 1);
  llvm::append_range(dims, own);
  return transposeOnce(b, reshape(b, tensor, dims), inverse);
}

Value Sinker::redo(Operation *op, ValueRange operands) {
  Operation *copy = b.clone(*op);
  copy->setOperands(operands);
  auto type = cast<TensorType>(op->getResult(0).getType());
  copy->getResult(0).setType(
      type.clone(applyPermutation(type.getShape(), inverse)));
  return transpose(b, copy->getResult(0), order);
}

Value Sinker::sink(ConcatOp op) {
  // A cache that takes a few new rows must not be turned round for them.
  auto isFree = [](Value input) {
    return input.getDefiningOp<TransposeOp>() ||
           matchPattern(input, m_Constant());
  };
  int64_t balance = 0;
  for (Value input : op.getInputs()) {
    auto type = cast<TensorType>(input.getType());
    if (!type.hasStaticShape() && !isFree(input))
      return {};
    if (type.hasStaticShape())
      balance += (isFree(input) ? 1 : -1) * type.getNumElements();
  }
  if (balance < 0)
    return {};
  auto operands =
      llvm::map_to_vector(op.getInputs(), [&](Value v) { return undo(v); });
  operands.push_back(createAxis(op.getAxis()));
  return redo(op, operands);
}

Value Sinker::sink(GatherOp op) {
  if (op.getBatchDims() != 0 || getDims(op.getIndices()).size() != 1)
    return {};
  return redo(op,
              {undo(op.getInput()), op.getIndices(), createAxis(op.getAxis())});
}

Value Sinker::sink(PadOp op) {
  Dims cells = *getConstantInts(op.getPaddings());
  Dims moved;
  for (int64_t axis : inverse)
    moved.append({cells[2 * axis], cells[2 * axis + 1]});
  SmallVector<Value> operands(op->getOperands());
  operands[0] = undo(op.getInput());
  operands[1] = reshape(b, createIndexVector(b, b.getLoc(), moved),
                        {std::ssize(order), 2});
  return redo(op, operands);
}

Value Sinker::sink(StridedSliceOp op) {
  if (op.getNewAxisMask() != 0 || op.getShrinkMask() != 0 ||
      !hasStaticShapes(op) || op.getType().getNumElements() == 0)
    return {};
  Dims begins;
  Dims ends;
  Dims steps;
  for (SliceAxis axis : applyPermutation(op.getSliceAxes(), inverse)) {
    // An end below zero would count from the back.
    int64_t end = axis.start + axis.size * axis.step;
    begins.push_back(axis.start);
    ends.push_back(end < 0 ? -maxElements - 1 : end);
    steps.push_back(axis.step);
  }
  auto [begin, end, step] = std::tuple{createIndexVector(b, b.getLoc(), begins),
                                       createIndexVector(b, b.getLoc(), ends),
                                       createIndexVector(b, b.getLoc(), steps)};
  Value slice = build<StridedSliceOp>(b, op.getType().getElementType(),
                                      undo(op.getInput()), begin, end, step);
  return transpose(b, slice, order);
}

Value Sinker::sinkReduction(Operation *op) {
  llvm::SmallBitVector isReduced = getReducedAxes(op);
  Dims reduced;
  Dims kept;
  for (auto [axis, before] : llvm::enumerate(order))
    (isReduced.test(axis) ? reduced : kept).push_back(before);
  // A float sum must meet its terms in the same order.
  auto reduce = dyn_cast<ReduceOp>(op);
  if (getElementTypeOrSelf(op->getOperand(0)).isF32() &&
      !llvm::is_sorted(reduced) &&
      (!reduce || llvm::is_contained({Reduction::Sum, Reduction::Product},
                                     reduce.getKind())))
    return {};

  SmallVector<Value> operands{undo(op->getOperand(0)),
                              createIndexVector(b, b.getLoc(), reduced)};
  if (op->hasAttr("keep_dims"))
    return redo(op, operands);
  auto keptOrder = llvm::map_to_vector(kept, [&](int64_t axis) -> int64_t {
    return llvm::count_if(kept, [&](int64_t other) { return other < axis; });
  });
  return Sinker{b, keptOrder}.redo(op, operands);
}

/// Sizes may be open, except in an operand that must be reshaped to broadcast.
static bool hasUsableShapes(Operation *op) {
  auto result = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  return result && llvm::all_of(op->getOperandTypes(), [&](Type operand) {
           auto type = dyn_cast<RankedTensorType>(operand);
           return type &&
                  (type.hasStaticShape() || type.getRank() >= result.getRank());
         });
}

/// The transpose whose layout `op` should take, if any.
static TransposeOp findLeadingTranspose(Operation *op) {
  if (op->getNumResults() != 1 || !hasUsableShapes(op) ||
      llvm::any_of(op->getOperandTypes(), getQuantizedAxis) ||
      getQuantizedAxis(op->getResult(0).getType()) ||
      !llvm::all_of(getCompileTimeOperands(op),
                    [](Value v) { return getConstantInts(v).has_value(); }))
    return {};
  bool isPointwise = op->hasTrait<IsPointwise>();
  for (Value operand : op->getOperands().take_front(
           isPointwise || isa<ConcatOp>(op) ? op->getNumOperands() : 1))
    if (auto leader = operand.getDefiningOp<TransposeOp>();
        leader && leader->getBlock() == op->getBlock() &&
        hasUsableShapes(leader) &&
        !matchPattern(leader.getInput(), m_Constant()) &&
        (!isPointwise || getDims(operand) == getDims(op->getResult(0))))
      return leader;
  return {};
}

static Value sinkThrough(Operation *op) {
  TransposeOp leader = findLeadingTranspose(op);
  if (!leader)
    return {};
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Sinker sinker{b, leader.getPermutation()};
  if (op->hasTrait<IsPointwise>())
    return sinker.sinkPointwise(op);
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](TransposeOp next) {
        return transposeOnce(b, leader, next.getPermutation());
      })
      .Case<ConcatOp, GatherOp, LookupOp, PadOp, StridedSliceOp>(
          [&](auto typed) { return sinker.sink(typed); })
      .Case<MeanOp, ReduceOp>(
          [&](Operation *) { return sinker.sinkReduction(op); })
      .Default(Value());
}

namespace {
struct SinkTransposes : qgraph::impl::SinkTransposesPassBase<SinkTransposes> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (Operation *op : getGraphOps(getOperation()))
      if (Value result = sinkThrough(op))
        rewriter.replaceOp(op, result);
    (void)runRegionDCE(rewriter, getOperation().getBody());
  }
};
} // namespace
