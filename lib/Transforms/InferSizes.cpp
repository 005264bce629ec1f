//===- InferSizes.cpp - Shape arithmetic as formulas of the ranged sizes --===//

#include "Dialect/ControlFlow.h"
#include "Expansion.h"
#include "SizeAnalysis.h"
#include "mlir/Transforms/RegionUtils.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_INFERSIZESPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

namespace {
/// What a slice takes along one axis.
struct Subscript {
  Polynomial begin, end;
  int64_t step = 1;
  bool isDropped = false;
};

/// Slices of 0, 1, 2..., and their lengths.
using Counts = SmallVector<std::pair<StridedSliceOp, Polynomial>, 0>;

/// Rebuilds an op in the form that `inferSizes` takes.
struct Normalizer {
  /// These give the new result.
  FailureOr<Value> rebuild(SequenceOp sequence);
  FailureOr<Value> rebuild(StridedSliceOp slice);

  FailureOr<Subscript> resolve(Subscript given, const Polynomial &size);
  FailureOr<Value> slice(Value tensor, ArrayRef<Subscript> subscripts);
  FailureOr<Value> count(const Polynomial &start, const Polynomial &length,
                         const Polynomial &step);
  FailureOr<Value> analyse(Value result) {
    return failed(known.visit(result.getDefiningOp())) ? FailureOr<Value>()
                                                       : result;
  }
  InFlightDiagnostic refuse() { return op->emitOpError("is unsupported, as "); }

  Operation *op;
  SizeAnalysis &known;
  Counts &counts;
  Ranges &ranges = known.ranges;
  ImplicitLocOpBuilder b{op->getLoc(), op};
};
} // namespace

/// 0, 1, 2... up to the most that `length` can be.
static FailureOr<Value> countToMost(Operation *user, const Polynomial &length,
                                    const Ranges &ranges) {
  int64_t most = ranges.getAtMost(length).getConstant().value_or(-1);
  if (!ranges.isAtMost(0, length) || !length.isRising() || most < 0 ||
      most > maxIndexElements)
    return user->emitOpError("is unsupported, as a length of ")
           << ranges.format(length) << " may be outside 0 to "
           << maxIndexElements;
  OpBuilder b(user);
  return createIndexVector(b, user->getLoc(), llvm::to_vector(llvm::seq(most)));
}

FailureOr<Value> Normalizer::count(const Polynomial &start,
                                   const Polynomial &length,
                                   const Polynomial &step) {
  FailureOr<Value> places = countToMost(op, length, ranges);
  if (succeeded(places))
    places = slice(*places, Subscript{0, length});
  if (failed(places))
    return failure();
  counts.emplace_back(places->getDefiningOp<StridedSliceOp>(), length);
  if (start == 0 && step == 1)
    return places;
  Formula steps = Formula(*places) * known.createScalar(b, step);
  return analyse((steps + known.createScalar(b, start)).evaluate(b));
}

FailureOr<Value> Normalizer::rebuild(SequenceOp sequence) {
  Sizes bounds;
  for (Value operand : sequence.getOperands())
    bounds.append(getSizeValues(operand).value_or(Sizes()));
  std::optional<Polynomial> length;
  if (bounds.size() == 3)
    length = ranges.simplify(bounds[1] - bounds[0]).divide(bounds[2]);
  if (!length)
    return refuse() << "its length is no sum of products of the sizes";
  return count(bounds[0], *length, bounds[2]);
}

/// Counts the bounds from the front, and limits them to the axis.
FailureOr<Subscript> Normalizer::resolve(Subscript given,
                                         const Polynomial &size) {
  if (given.step != 1 && !given.isDropped)
    return refuse() << "it takes steps along an axis that is not fixed";
  for (Polynomial *bound : {&given.begin, &given.end}) {
    if (ranges.isLess(*bound, 0) == true)
      *bound = *bound + size;
    // A gather checks its index.
    if (given.isDropped)
      return given;
    if (ranges.isLess(*bound, 0) == true)
      *bound = 0;
    if (ranges.isAtMost(size, *bound))
      *bound = size;
    if (!ranges.isAtMost(0, *bound) || !ranges.isAtMost(*bound, size))
      return refuse() << "the bound " << ranges.format(*bound)
                      << " may lie outside an axis of " << ranges.format(size);
  }
  if (!ranges.isAtMost(given.begin, given.end))
    return refuse() << ranges.format(given.end) << " may lie before "
                    << ranges.format(given.begin);
  return given;
}

FailureOr<Value> Normalizer::slice(Value tensor,
                                   ArrayRef<Subscript> subscripts) {
  Sizes begins;
  Sizes ends;
  Sizes steps;
  for (const Subscript &each : subscripts) {
    begins.push_back(each.begin);
    ends.push_back(each.end);
    steps.push_back(each.step);
  }
  auto [begin, end, step] =
      std::tuple{known.createVector(b, begins), known.createVector(b, ends),
                 known.createVector(b, steps)};
  return analyse(StridedSliceOp::create(
      b, UnrankedTensorType::get(getElementTypeOrSelf(tensor)), tensor, begin,
      end, step));
}

/// A subscript for each axis of the input, and the result's axes that are new.
static std::pair<SmallVector<Subscript>, Dims>
readSubscripts(StridedSliceOp op, ArrayRef<Polynomial> begins,
               ArrayRef<Polynomial> ends, ArrayRef<int64_t> steps) {
  size_t rank = op.getInput().getType().getRank();
  auto used = llvm::maskTrailingOnes<uint32_t>(steps.size());
  size_t indexed =
      llvm::popcount(used & ~(op.getEllipsisMask() | op.getNewAxisMask()));
  const Subscript all{0, maxElements};
  SmallVector<Subscript> subscripts;
  Dims newAxes;
  for (auto [i, step] : llvm::enumerate(steps)) {
    auto isSet = [i = i](uint32_t mask) { return (mask >> i & 1) != 0; };
    int64_t before = step > 0 ? 0 : maxElements;
    int64_t after = step > 0 ? maxElements : -maxElements - 1;
    if (isSet(op.getEllipsisMask()))
      subscripts.append(rank - std::min(rank, indexed), all);
    else if (isSet(op.getNewAxisMask()))
      newAxes.push_back(
          std::ssize(newAxes) +
          llvm::count_if(subscripts, std::not_fn(&Subscript::isDropped)));
    else
      subscripts.push_back({isSet(op.getBeginMask()) ? before : begins[i],
                            isSet(op.getEndMask()) ? after : ends[i], step,
                            isSet(op.getShrinkMask())});
  }
  subscripts.resize(std::max(rank, subscripts.size()), all);
  return {subscripts, newAxes};
}

FailureOr<Value> Normalizer::rebuild(StridedSliceOp given) {
  std::optional<Sizes> begins = getSizeValues(given.getBegin());
  std::optional<Sizes> ends = getSizeValues(given.getEnd());
  std::optional<Dims> steps = getConstantInts(given.getStrides());
  if (!begins || !ends || !steps || !known.knows(given.getInput()))
    return refuse() << "its bounds are no sums of products of the sizes";
  Sizes sizes = known.get(given.getInput());
  auto [subscripts, newAxes] = readSubscripts(given, *begins, *ends, *steps);
  if (subscripts.size() != sizes.size() || llvm::is_contained(*steps, 0))
    return given.emitOpError("has a stride of zero, or too many subscripts");

  FailureOr<Value> result = Value(given.getInput());
  for (int64_t axis : llvm::reverse(llvm::seq(std::ssize(sizes)))) {
    Subscript &own = subscripts[axis];
    if (!own.isDropped && sizes[axis].isConstant() && own.begin.isConstant() &&
        own.end.isConstant())
      continue;
    FailureOr<Subscript> part = resolve(own, sizes[axis]);
    if (failed(part))
      return failure();
    own = *part;
    if (!own.isDropped && own.begin.isConstant())
      continue;
    FailureOr<Value> places =
        own.isDropped
            ? known.createScalar(b, own.begin)
            : count(own.begin, ranges.simplify(own.end - own.begin), 1);
    if (failed(places))
      return failure();
    result =
        analyse(build<GatherOp>(b, getElementTypeOrSelf(*result), *result,
                                *places, createIndex(b, b.getLoc(), axis)));
    if (failed(result))
      return failure();
    own.end = own.end - std::exchange(own.begin, 0);
  }
  llvm::erase_if(subscripts, std::mem_fn(&Subscript::isDropped));
  Value picked = *result;
  result = slice(picked, subscripts);
  if (succeeded(result) && known.get(*result) == known.get(picked) &&
      llvm::all_of(subscripts,
                   [](const Subscript &each) { return each.step > 0; }))
    result = picked;
  for (int64_t axis : newAxes)
    if (succeeded(result))
      result =
          analyse(build<ExpandDimsOp>(b, getElementTypeOrSelf(*result), *result,
                                      createIndex(b, b.getLoc(), axis)));
  return result;
}

static bool isFixed(Operation *op) {
  return llvm::all_of(op->getOperands(), [](Value operand) {
    auto type = dyn_cast<ShapedType>(operand.getType());
    return !type ||
           (type.hasStaticShape() && !operand.getDefiningOp<SizesOp>());
  });
}

static LogicalResult infer(Operation *op, SizeAnalysis &known, Counts &counts,
                           OperationFolder &folder) {
  auto shaped = dyn_cast<InferShapedTypeOpInterface>(op);
  if (!shaped)
    return known.visit(op);
  if (isFixed(op))
    return refineAndFold(shaped, folder);
  if (failed(refineResultTypes(shaped)))
    return failure();
  Normalizer normalizer{op, known, counts};
  FailureOr<Value> result = Value();
  if (std::optional<Sizes> values = computeSizeValues(op, known))
    result = known.create(normalizer.b, *values,
                          cast<RankedTensorType>(op->getResultTypes()[0]));
  else if (auto sequence = dyn_cast<SequenceOp>(op))
    result = normalizer.rebuild(sequence);
  else if (auto slice = dyn_cast<StridedSliceOp>(op))
    result = normalizer.rebuild(slice);
  if (failed(result) || (!*result && failed(known.visit(op))))
    return failure();
  if (*result)
    op->getResult(0).replaceAllUsesWith(*result);
  else if (auto reshape = dyn_cast<ReshapeOp>(op)) {
    reshape.setZeroCopies(false);
    reshape.getShapeMutable().assign(
        known.createVector(normalizer.b, known.get(reshape)));
  }
  return success();
}

namespace {
struct InferSizes : qgraph::impl::InferSizesPassBase<InferSizes> {
  void runOnOperation() override {
    func::FuncOp graph = getOperation();
    if (Ranges(graph).getDims().empty())
      return;
    FailureOr<SizeAnalysis> known = SizeAnalysis::begin(graph);
    if (failed(known))
      return signalPassFailure();
    OperationFolder folder(&getContext());
    Counts counts;
    for (Operation *op : getGraphOps(graph))
      if (failed(infer(op, *known, counts, folder)))
        return signalPassFailure();
    // A size that has since been held to a sum has that sum's bound.
    for (auto [slice, length] : counts) {
      FailureOr<Value> all =
          countToMost(slice, known->ranges.simplify(length), known->ranges);
      if (failed(all))
        return signalPassFailure();
      slice.getInputMutable().assign(*all);
    }
    known->ranges.store(graph);
    updateSignature(graph);
    IRRewriter rewriter(&getContext());
    (void)runRegionDCE(rewriter, graph.getBody());
  }
};
} // namespace
