//===- Rows.cpp - Which parts of its operands an op reads -----------------===//

#include "Rows.h"

#include "Dialect/Sizes.h"
#include "quant-opt/Dialect/Elements.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

constexpr size_t imageRank = 4;

static ArrayRef<int64_t> getDims(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

ImageShape::ImageShape(Value tensor) {
  Dims dims(getDims(tensor));
  assert(dims.size() <= imageRank && "it does not broadcast to an image");
  dims.insert(dims.begin(), imageRank - dims.size(), 1);
  batch = dims[0];
  height = dims[1];
  rowBytes = dims[2] * dims[3] * getElementBytes(getElementTypeOrSelf(tensor));
}

static bool slicesByRows(StridedSliceOp op) {
  SmallVector<SliceAxis> axes = op.getSliceAxes();
  auto sizes = llvm::map_range(axes, [](SliceAxis axis) { return axis.size; });
  return llvm::equal(sizes, getDims(op)) && axes[0].step == 1 &&
         axes[0].size == getDims(op.getInput())[0] && axes[1].step > 0;
}

bool qexec::isRowwise(Operation *op) {
  if (op->getNumResults() != 1 || isBounded(op) ||
      getDims(op->getResult(0)).size() != imageRank ||
      getDims(op->getResult(0))[1] > maxChainRows ||
      !llvm::all_of(op->getOperands(), [](Value operand) {
        return getDims(operand).size() <= imageRank &&
               getTensorBytes(operand.getType()) != 0;
      }))
    return false;
  return TypeSwitch<Operation *, bool>(op)
      .Case<AveragePoolOp, Conv2DOp, DepthwiseConv2DOp, LookupOp, MaxPoolOp>(
          [](auto) { return true; })
      .Case([](ConcatOp concat) {
        return getConstantAxis(concat.getAxis(), imageRank) >= 2;
      })
      .Case([](PadOp pad) {
        return getDims(pad)[0] == getDims(pad.getInput())[0];
      })
      .Case<StridedSliceOp>(slicesByRows)
      .Default(op->hasTrait<IsPointwise>());
}

std::optional<WindowAxis> qexec::getRowWindow(OpOperand &operand) {
  Operation *op = operand.getOwner();
  ArrayRef<int64_t> dims = getDims(operand.get());
  if (dims.size() != imageRank)
    return std::nullopt;
  if (op->hasTrait<IsPointwise>() || isa<ConcatOp>(op)) {
    if (dims.take_front(2) != getDims(op->getResult(0)).take_front(2))
      return std::nullopt;
    return WindowAxis{.input = dims[1]};
  }
  if (operand.getOperandNumber() != 0)
    return std::nullopt;
  return TypeSwitch<Operation *, WindowAxis>(op)
      .Case([](WeightedSumOpInterface sum) {
        return sum.getConvShape().window.y;
      })
      .Case<AveragePoolOp, MaxPoolOp>(
          [](auto pool) { return pool.getResolvedWindow().y; })
      .Case([&](PadOp pad) {
        return WindowAxis{.input = dims[1],
                          .before = pad.getPaddingBefore()[1]};
      })
      .Case([&](StridedSliceOp slice) {
        SliceAxis rows = slice.getSliceAxes()[1];
        return WindowAxis{
            .input = dims[1], .stride = rows.step, .before = -rows.start};
      })
      .Default(WindowAxis{.input = dims[1]});
}

bool qexec::readsInStep(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (isa<LookupOp, PutOp>(op) ? operand.getOperandNumber() != 0
                               : !op->hasTrait<IsPointwise>())
    return false;
  auto from = cast<ShapedType>(operand.get().getType());
  auto to = cast<ShapedType>(op->getResult(0).getType());
  return from.getNumElements() == to.getNumElements() &&
         getTensorBytes(from) == getTensorBytes(to);
}

/// The sizes of all axes but the last, without leading ones.
static Sizes getRows(Value tensor) {
  Sizes sizes = getSizes(tensor);
  if (!sizes.empty())
    sizes.pop_back();
  sizes.erase(sizes.begin(), llvm::find_if(sizes, [](const Polynomial &size) {
                return size != 1;
              }));
  return sizes;
}

bool qexec::variesByRow(Value tensor) { return !getRows(tensor).empty(); }

int64_t qexec::countColumns(Value tensor) {
  return getDims(tensor).empty() ? 1 : getDims(tensor).back();
}

static bool worksOnRows(Operation *op, const Sizes &rows) {
  auto reduce = dyn_cast<ReduceOp>(op);
  bool foldsRows =
      isa<RowSumOp>(op) ||
      (reduce && reduce.getKeepDims() && countColumns(reduce.getInput()) > 1 &&
       getItemRank(op) + 1 == reduce.getType().getRank());
  if (!isa<BlockMatMulOp>(op) && !foldsRows && !canComputeElement(op))
    return false;
  auto fits = [&](Value tensor) {
    Sizes sizes = getSizes(tensor);
    return getTensorBytes(tensor.getType()) != 0 &&
           (sizes.empty() || sizes.back().isConstant()) &&
           (!variesByRow(tensor) || getRows(tensor) == rows);
  };
  Value result = op->getResult(0);
  return getElementTypeOrSelf(result).isF32() && !getDims(result).empty() &&
         getRows(result) == rows && fits(result) &&
         llvm::all_of(op->getOperands().drop_back(isa<BlockMatMulOp>(op)),
                      fits);
}

bool qexec::shareRows(ArrayRef<Operation *> ops) {
  if (ops.back()->getNumResults() != 1)
    return false;
  Value result = ops.back()->getResult(0);
  if (llvm::any_of(ops, llvm::IsaPred<BlockMatMulOp>) &&
      (ops.size() != 2 || !isa<BlockMatMulOp>(ops[0]) ||
       !canComputeElement(ops[1]) ||
       countColumns(ops[0]->getResult(0)) != countColumns(result)))
    return false;
  Sizes rows = getRows(result);
  return llvm::all_of(ops,
                      [&](Operation *op) { return worksOnRows(op, rows); });
}
