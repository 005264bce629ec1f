//===- SizeRules.cpp - Which size each axis of a result has ---------------===//

#include "OpSupport.h"
#include "Sizes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;

static int64_t getRank(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getRank();
}

static llvm::SmallBitVector getFoldedAxes(Operation *op) {
  auto arg = dyn_cast<ArgReduceOp>(op);
  if (!arg)
    return getReducedAxes(op);
  return *getAxisSet(arg.getAxis(), getRank(arg.getInput()),
                     [&] { return op->emitOpError(); });
}

int64_t qgraph::getItemRank(Operation *op) {
  if (op->getNumOperands() == 0 || op->getNumResults() == 0)
    return 0;
  int64_t rank = getRank(op->getOperand(0));
  return TypeSwitch<Operation *, int64_t>(op)
      .Case<AveragePoolOp, Conv2DOp, DepthwiseConv2DOp, IntegerConv2DOp,
            MaxPoolOp, ResizeOp>([](auto) { return 1; })
      .Case<BlockMatMulOp, MatMulOp, RowSumOp, SoftmaxOp, TopKOp>(
          [&](auto) { return rank - 1; })
      .Case<ArgReduceOp, MeanOp, ReduceOp>([&](auto) {
        int64_t first = getFoldedAxes(op).find_first();
        return first < 0 ? rank : first;
      })
      .Case([](PadOp pad) {
        Dims cells = *getConstantInts(pad.getPaddings());
        return (llvm::find_if(cells, std::identity()) - cells.begin()) / 2;
      })
      .Case([&](TransposeOp transpose) {
        auto moved = std::ranges::mismatch(transpose.getPermutation(),
                                           llvm::to_vector(llvm::seq(rank)));
        return moved.in1 - transpose.getPermutation().begin();
      })
      .Case([&](ConcatOp concat) {
        return getConstantAxis(concat.getAxis(), rank);
      })
      .Default([&](Operation *) -> int64_t {
        if (!op->hasTrait<IsPointwise>() && !isa<LookupOp>(op))
          return 0;
        Value result = op->getResult(0);
        return std::min(
            getQuantizedAxis(op->getOperand(0).getType()).value_or(maxRank),
            getQuantizedAxis(result.getType()).value_or(getRank(result)));
      });
}

namespace {
/// The shape rules check all that is static. These say only where the other
/// sizes come from.
struct SizeRules {
  FailureOr<Sizes> infer();

  LogicalResult unify(const Polynomial &lhs, const Polynomial &rhs) {
    return ranges.unify(lhs, rhs, [&] { return op->emitOpError(); });
  }
  FailureOr<Sizes> broadcast(ArrayRef<Sizes> shapes);
  FailureOr<Sizes> join(ValueRange inputs, int64_t axis);
  FailureOr<Sizes> reduce();
  FailureOr<Sizes> multiplyBatches();
  FailureOr<Sizes> followItems();
  FailureOr<Sizes> infer(AttentionOp attention);
  FailureOr<Sizes> infer(GatherOp gather);
  FailureOr<Sizes> infer(PutOp put);
  FailureOr<Sizes> infer(ReshapeOp reshape);
  FailureOr<Sizes> infer(SqueezeOp squeeze);
  FailureOr<Sizes> infer(StridedSliceOp slice);

  Operation *op;
  Ranges &ranges;
  GetSizesFn sizesOf;
  Sizes input =
      op->getNumOperands() == 0 ? Sizes() : sizesOf(op->getOperand(0));
};
} // namespace

// A size that arrives at run time is never stretched, even if it is 1.
FailureOr<Sizes> SizeRules::broadcast(ArrayRef<Sizes> shapes) {
  Sizes result;
  for (const Sizes &shape : shapes) {
    if (shape.size() > result.size())
      result.insert(result.begin(), shape.size() - result.size(), 1);
    for (auto [own, size] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(result))) {
      if (size == 1)
        size = own;
      else if (own != 1 && failed(unify(size, own)))
        return failure();
    }
  }
  return result;
}

FailureOr<Sizes> SizeRules::join(ValueRange inputs, int64_t axis) {
  Sizes result = input;
  for (Value next : inputs.drop_front()) {
    Sizes sizes = sizesOf(next);
    for (auto [index, size, own] : llvm::enumerate(result, sizes)) {
      if (std::cmp_equal(index, axis))
        size = size + own;
      else if (failed(unify(size, own)))
        return failure();
    }
  }
  return result;
}

FailureOr<Sizes> SizeRules::reduce() {
  llvm::SmallBitVector folded = getFoldedAxes(op);
  Sizes result;
  for (auto [axis, size] : llvm::enumerate(input))
    if (!folded.test(axis) || op->hasAttr("keep_dims"))
      result.push_back(folded.test(axis) ? 1 : size);
  return result;
}

FailureOr<Sizes> SizeRules::multiplyBatches() {
  Sizes lhs = input;
  Sizes rhs = sizesOf(op->getOperand(1));
  if (failed(unify(lhs.back(), rhs[rhs.size() - 2])))
    return failure();
  lhs.back() = rhs[rhs.size() - 2] = 1;
  return broadcast({lhs, rhs});
}

FailureOr<Sizes> SizeRules::followItems() {
  int64_t items = getItemRank(op);
  for (OpOperand &operand : op->getOpOperands())
    for (auto [axis, size] : llvm::enumerate(sizesOf(operand.get())))
      if (!size.isConstant() && (operand.getOperandNumber() != 0 ||
                                 std::cmp_greater_equal(axis, items)))
        return op->emitOpError()
               << "is unsupported with a size that arrives at run time on axis "
               << axis << " of operand " << operand.getOperandNumber();
  if (op->getNumResults() == 0)
    return Sizes();
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type || ShapedType::isDynamicShape(type.getShape().drop_front(items)))
    return op->emitOpError("is unsupported with a result of unknown shape");
  Sizes result(ArrayRef(input).take_front(items));
  llvm::append_range(result, type.getShape().drop_front(items));
  return result;
}

FailureOr<Sizes> SizeRules::infer(AttentionOp attention) {
  auto orient = [&](Sizes sizes, AttentionOp::Part part) {
    if (attention.getHeadsLast()[part])
      std::swap(sizes[1], sizes[2]);
    return sizes;
  };
  Sizes queries = orient(input, AttentionOp::Queries);
  Sizes keys = orient(sizesOf(attention.getKeys()), AttentionOp::Keys);
  Sizes values = orient(sizesOf(attention.getValues()), AttentionOp::Values);
  Sizes scores{queries[0], queries[1], queries[2], keys[2]};
  Sizes mask = attention.getMask() ? sizesOf(attention.getMask()) : Sizes();
  if (attention.getLength() && !mask.empty())
    mask.back() = 1;
  if (!multiplyAll(
           {queries[1], queries[3], keys[1], keys[3], values[1], values[3]})
           .isConstant())
    return op->emitOpError("is unsupported unless its heads are fixed");
  if (failed(unify(queries[0], keys[0])) || failed(unify(keys[0], values[0])) ||
      failed(unify(keys[2], values[2])) || failed(broadcast({scores, mask})))
    return failure();
  queries.back() = values.back();
  return orient(queries, AttentionOp::Result);
}

FailureOr<Sizes> SizeRules::infer(GatherOp gather) {
  Sizes indices = sizesOf(gather.getIndices());
  int64_t axis = getConstantAxis(gather.getAxis(), std::ssize(input));
  int64_t batch = gather.getBatchDims() +
                  (gather.getBatchDims() < 0 ? std::ssize(indices) : 0);
  for (int64_t shared : llvm::seq(batch))
    if (failed(unify(input[shared], indices[shared])))
      return failure();
  Sizes result = input;
  result.insert(result.erase(result.begin() + axis), indices.begin() + batch,
                indices.end());
  return result;
}

FailureOr<Sizes> SizeRules::infer(PutOp put) {
  Sizes slice = sizesOf(put.getSlice());
  if (slice.size() < input.size())
    slice.insert(slice.begin() + put.getAxis(), 1);
  for (auto [axis, whole, part] : llvm::enumerate(input, slice))
    if (axis != put.getAxis() && failed(unify(whole, part)))
      return failure();
  return input;
}

FailureOr<Sizes> SizeRules::infer(ReshapeOp reshape) {
  Sizes result = *getSizeValues(reshape.getShape());
  for (auto [size, own] : llvm::zip(result, input))
    if (reshape.getZeroCopies() && size == 0)
      size = own;
  Polynomial total = ranges.simplify(multiplyAll(input));
  if (Polynomial *open = llvm::find(result, Polynomial(-1));
      open != result.end()) {
    *open = 1;
    Polynomial others = ranges.simplify(multiplyAll(result));
    std::optional<Polynomial> rest = total.divide(others);
    if (!rest)
      return op->emitOpError()
             << "is unsupported, as " << ranges.format(total)
             << " elements may not be divisible by " << ranges.format(others);
    *open = *rest;
  }
  if (failed(unify(total, multiplyAll(result))))
    return failure();
  return result;
}

FailureOr<Sizes> SizeRules::infer(SqueezeOp squeeze) {
  llvm::SmallBitVector named = *getAxisSet(squeeze.getAxes(), std::ssize(input),
                                           [&] { return op->emitOpError(); });
  Sizes result;
  for (auto [axis, size] : llvm::enumerate(input)) {
    if (named.none() && !size.isConstant() && ranges.isLess(1, size) != true)
      return op->emitOpError("is unsupported without axes, as ")
             << ranges.format(size) << " may be 1";
    if (named.none() ? size != 1 : !named.test(axis))
      result.push_back(size);
    else if (failed(unify(size, 1)))
      return failure();
  }
  return result;
}

// It has an entry for each axis, no masks, and on an axis that is not fixed a
// step of 1 between bounds that lie within it.
FailureOr<Sizes> SizeRules::infer(StridedSliceOp slice) {
  Sizes result;
  Sizes ends = *getSizeValues(slice.getEnd());
  auto [begins, steps] = std::pair(*getConstantInts(slice.getBegin()),
                                   *getConstantInts(slice.getStrides()));
  for (auto [size, begin, end, step] : llvm::zip(input, begins, ends, steps))
    result.push_back(
        size.isConstant() && end.isConstant()
            ? resolveRange(begin, end.getConstant(), step, *size.getConstant())
                  .size
            : end - begin);
  return result;
}

FailureOr<Sizes> SizeRules::infer() {
  int64_t rank = std::ssize(input);
  for (Value operand : getCompileTimeOperands(op))
    if (isa<BroadcastOp, ReshapeOp, StridedSliceOp>(op)
            ? !getSizeValues(operand)
            : !getConstantInts(operand))
      return op->emitOpError("is unsupported with this shape, axis or bound, "
                             "which is no sum of products of the sizes");
  if (op->hasTrait<IsPointwise>())
    return broadcast(llvm::map_to_vector(op->getOperands(), sizesOf));
  return TypeSwitch<Operation *, FailureOr<Sizes>>(op)
      .Case<AttentionOp, GatherOp, PutOp, ReshapeOp, SqueezeOp, StridedSliceOp>(
          [&](auto typed) { return infer(typed); })
      .Case<CheckRangeOp, DynamicQuantizeOp, FakeQuantOp, LinearDequantizeOp,
            LinearQuantizeOp, LookupOp, ScanOp, SoftmaxOp>(
          [&](auto) { return input; })
      .Case<ArgReduceOp, MeanOp, ReduceOp>([&](auto) { return reduce(); })
      .Case<BatchMatMulOp, IntegerMatMulOp>(
          [&](auto) { return multiplyBatches(); })
      .Case([&](BroadcastOp repeat) {
        return broadcast({input, *getSizeValues(repeat.getShape())});
      })
      .Case([&](ConcatOp concat) {
        return join(concat.getInputs(),
                    getConstantAxis(concat.getAxis(), rank));
      })
      .Case([&](PackOp pack) {
        FailureOr<Sizes> each = join(pack.getInputs(), -1);
        if (succeeded(each))
          each->insert(each->begin() + pack.getResultAxis(),
                       std::ssize(pack.getInputs()));
        return each;
      })
      .Case([&](ExpandDimsOp expand) {
        input.insert(
            input.begin() + getConstantAxis(expand.getAxis(), rank + 1), 1);
        return input;
      })
      .Case([&](TransposeOp transpose) {
        return Sizes(
            applyPermutation(ArrayRef(input), transpose.getPermutation()));
      })
      .Default([&](Operation *) { return followItems(); });
}

FailureOr<Sizes> qgraph::inferSizes(Operation *op, Ranges &ranges,
                                    GetSizesFn getSizes) {
  FailureOr<Sizes> sizes = SizeRules{op, ranges, getSizes}.infer();
  if (succeeded(sizes))
    for (Polynomial &size : *sizes)
      size = ranges.simplify(size);
  return sizes;
}
