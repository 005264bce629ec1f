//===- NodeBuilder.cpp - Builds the ops of one source node ----------------===//

#include "NodeBuilder.h"
#include "mlir/IR/Matchers.h"

#include "Dialect/ShapeArithmetic.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::qgraph;

InFlightDiagnostic NodeBuilder::emitError() {
  if (std::exchange(isFailed, true))
    return discardError(b.getContext());
  return b.emitError() << operatorName << ": ";
}

void NodeBuilder::emitUnknown(const Twine &what, Value tensor, Need need) {
  (void)blameInputs(emitError() << what << " is unsupported", tensor, need);
}

Results NodeBuilder::adopt(FailureOr<Values> results) {
  isFailed = isFailed || failed(results);
  return std::move(results).value_or(Values());
}

void NodeBuilder::requireSameElement(ArrayRef<Value> tensors) {
  for (Value tensor : tensors)
    if (tensor &&
        getElementTypeOrSelf(tensor) != getElementTypeOrSelf(tensors.front()))
      emitError() << "element types must be equal, are "
                  << getElementTypeOrSelf(tensors.front()) << " and "
                  << getElementTypeOrSelf(tensor);
}

ArrayRef<int64_t> NodeBuilder::getDims(Value tensor) {
  if (auto type = dyn_cast<RankedTensorType>(tensor.getType()))
    return type.getShape();
  emitUnknown("an input whose rank is unknown", tensor, Need::Shape);
  return {};
}

Dims NodeBuilder::getStaticDims(Value tensor, int64_t rank, StringRef role) {
  FailureOr<Dims> dims =
      getDimsOfRank(tensor, rank, role, [&] { return emitError(); });
  if (succeeded(dims) && ShapedType::isDynamicShape(*dims))
    emitUnknown(role + " of open shape", tensor, Need::Shape);
  return isFailed ? Dims(rank, 1) : *dims;
}

void NodeBuilder::requireDims(Value tensor, const Dims &dims, StringRef role) {
  if (tensor && failed(mergeShapes(getShapeOf(tensor), Shape(dims))))
    emitError() << "expected " << role << " of shape " << formatDims(dims)
                << ", found " << formatDims(getDims(tensor));
}

FailureOr<int64_t> NodeBuilder::normalize(int64_t axis, int64_t rank) {
  return normalizeAxis(axis, rank, [&] { return emitError(); });
}

Values NodeBuilder::check(Operation *op) {
  isFailed = isFailed || failed(verify(op)) ||
             failed(refineResultTypes(cast<InferShapedTypeOpInterface>(op)));
  return op->getResults();
}

Values NodeBuilder::finish(Operation *op) {
  Values results = check(op);
  if (isFailed)
    return results;
  if (Values folded;
      op->getNumResults() == 1 &&
      (couldDecideShape(op->getResult(0)) || isa<ReinterpretOp>(op)) &&
      succeeded(b.tryFold(op, folded)) && !folded.empty())
    return folded;
  for (Value &result : results)
    if (Value indices = foldIndices(b, result))
      result = indices;
  return results;
}

void NodeBuilder::requireDomain(const Formula &valid) {
  if (Value holds = evaluate(valid); !matchPattern(holds, m_One()))
    finish(CheckRangeOp::create(b, holds, /*domain=*/true));
}

void NodeBuilder::require(const Formula &valid, const Twine &complaint) {
  Value holds = evaluate(valid);
  if (std::optional<Dims> known = getConstantInts(holds); !known)
    requireDomain(holds);
  else if (llvm::is_contained(*known, 0))
    emitError() << complaint;
}

Formula NodeBuilder::requireDivisor(const Formula &divisor) {
  requireDomain(equal(equal(divisor, 0.0), 0.0));
  return divisor;
}

Value NodeBuilder::evaluate(const Formula &formula, Type element) {
  Value result = element ? formula.evaluate(b, element) : formula.evaluate(b);
  auto map = result.getDefiningOp<MapOp>();
  return map ? finish(map).front() : result;
}

Value NodeBuilder::getSize(Value tensor, int64_t axis) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (type && axis >= 0 && axis < type.getRank() && !type.isDynamicDim(axis))
    return index(type.getDimSize(axis));
  Value sizes = create<ShapeOp>(b.getI64Type(), tensor);
  if (axis >= 0)
    return gather(sizes, index(axis), 0);
  return apply<StridedSliceOp>(sizes, indices({axis}), indices({0}),
                               indices({1}), 0, 0, 0, 0, /*shrink_mask=*/1);
}

Value NodeBuilder::countTo(Value limit) {
  return create<SequenceOp>(b.getI64Type(), index(0), limit, index(1));
}

Value NodeBuilder::countFloats(Value start, Value limit, Value step) {
  if (matchPattern(step, m_AnyZeroFloat()))
    emitError() << "expected a step other than zero";
  Value count = evaluate(i64(max(ceil((Formula(limit) - start) / step), 0.0)));
  Value places = countTo(apply<ReshapeOp>(count, indices({})));
  return evaluate(f32(places) * step + start);
}

Value NodeBuilder::reshape(Value tensor, ArrayRef<Value> sizes) {
  return apply<ReshapeOp>(tensor, create<PackOp>(b.getI64Type(), sizes, 0));
}

Value NodeBuilder::regroup(Value tensor, int64_t first, int64_t count,
                           ArrayRef<int64_t> sizes) {
  int64_t rank = getRank(tensor);
  if (isFailed)
    return tensor;
  auto all = llvm::map_to_vector(
      llvm::seq(rank), [&](int64_t axis) { return getSize(tensor, axis); });
  // Worked out here, a -1 is known even if other axes are open.
  Formula rest = index(1);
  for (Value size : ArrayRef(all).slice(first, count))
    rest = rest * size;
  rest = divideIntegers(rest, index(-llvm::product_of(sizes)));
  auto made = llvm::map_to_vector(sizes, [&](int64_t size) {
    return size < 0 ? evaluate(rest) : index(size);
  });
  all.insert(all.erase(all.begin() + first, all.begin() + first + count),
             made.begin(), made.end());
  return reshape(tensor, all);
}

Value NodeBuilder::pad(Value tensor, int64_t axis, int64_t before,
                       int64_t after, Value filler) {
  Dims cells(2 * std::max(getRank(tensor), axis + 1), 0);
  cells[2 * axis] = before;
  cells[2 * axis + 1] = after;
  Value list = indices(cells);
  return apply<PadOp>(tensor, apply<ReshapeOp>(list, indices({-1, 2})), filler);
}

Value NodeBuilder::concat(ValueRange tensors, int64_t axis) {
  return create<ConcatOp>(getElementTypeOrSelf(tensors.front()), tensors,
                          index(axis));
}

Value NodeBuilder::slice(Value tensor, int64_t axis, Value begin, Value end) {
  // tensor[:, :, begin:end], or tensor[..., begin:end, :].
  int64_t count = std::abs(axis) + 1;
  auto asBounds = [&](Value scalar) {
    return apply<BroadcastOp>(scalar, indices({count}));
  };
  auto [first, last, steps] =
      std::array{asBounds(begin), asBounds(end), indices(Dims(count, 1))};
  uint32_t open = (1U << count) - (axis < 0 ? 4 : (1U << axis) + 1);
  return apply<StridedSliceOp>(tensor, first, last, steps, open, open,
                               /*ellipsis_mask=*/axis < 0);
}

Value NodeBuilder::takeRows(Value tensor, int64_t begin, int64_t count) {
  Dims dims(getDims(tensor));
  DenseElementsAttr rows;
  if (!dims.empty() && dims[0] == count)
    return tensor;
  if (isFailed || !matchPattern(tensor, m_Constant(&rows)))
    return slice(tensor, 0, begin, count);
  assert(begin + count <= dims[0] && "the caller checks the shape");
  Bytes bytes = getConstantBytes(rows);
  size_t rowBytes = bytes.size() / std::exchange(dims[0], count);
  auto type = RankedTensorType::get(dims, getElementTypeOrSelf(tensor));
  return ConstantOp::create(
      b, type,
      getConstantFromBytes(
          type, ArrayRef(bytes).slice(begin * rowBytes, count * rowBytes)));
}

Value NodeBuilder::joinRows(ArrayRef<Value> tensors) {
  Value joined = concat(tensors, 0);
  Bytes bytes;
  for (Value tensor : tensors) {
    DenseElementsAttr rows;
    if (isFailed || !matchPattern(tensor, m_Constant(&rows)))
      return joined;
    bytes.append(getConstantBytes(rows));
  }
  auto type = cast<ShapedType>(joined.getType());
  return ConstantOp::create(b, type, getConstantFromBytes(type, bytes));
}

Value NodeBuilder::scan(Reduction kind, Value tensor, int64_t axis,
                        bool isExclusive, bool isReversed) {
  Type element = getElementTypeOrSelf(tensor);
  if (!element.isF32() && !element.isInteger(32) && !element.isInteger(64))
    emitError() << "unsupported on " << element;
  return create<ScanOp>(element, kind, tensor,
                        normalize(axis, getRank(tensor)).value_or(0),
                        isExclusive, isReversed);
}

Values NodeBuilder::takeBest(Reduction kind, Value tensor, int64_t count,
                             Type position) {
  if (count < 0)
    emitError() << "expected a count that is not negative, found " << count;
  Value best =
      create<TopKOp>(position, kind, tensor, std::max<int64_t>(count, 0));
  Value axis = index(-1);
  return {apply<GatherOp>(tensor, best, axis, getRank(tensor) - 1), best};
}

Value NodeBuilder::alongAxis(Value vector, int64_t axis, int64_t rank) {
  Dims dims{-1};
  dims.resize(std::max<int64_t>(rank - axis, 1), 1);
  return apply<ReshapeOp>(vector, indices(dims));
}

Value NodeBuilder::flatten(Value tensor, int64_t axis) {
  auto countElements = [&](int64_t begin, int64_t end) {
    Formula count = index(1);
    for (int64_t each : llvm::seq(begin, end))
      count = count * getSize(tensor, each);
    return evaluate(count);
  };
  // With a -1, the columns stay known when only the batch is open.
  Value columns = countElements(axis, getRank(tensor));
  bool isKnown = getConstantInts(columns).value_or(Dims{0}).front() > 0;
  return reshape(tensor,
                 {isKnown ? index(-1) : countElements(0, axis), columns});
}
