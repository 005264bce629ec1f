//===- Regions.cpp - A node's branches and loops --------------------------===//

#include "Regions.h"

#include "Dialect/ControlFlow.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

static Value toScalarFlag(NodeBuilder &node, Value condition) {
  if (!getElementTypeOrSelf(condition).isInteger(1))
    node.emitError() << "expected a boolean condition, found "
                     << getElementTypeOrSelf(condition);
  (void)verifyOneElement(condition, "the condition",
                         [&] { return node.emitError(); });
  return node.apply<ReshapeOp>(condition, node.indices({}));
}

static void requireCount(NodeBuilder &node, ValueRange values, size_t count,
                         StringRef region) {
  if (values.size() != count)
    node.emitError() << "expected " << region << " to give " << count
                     << " values, found " << values.size();
}

/// Runs `build`, whose nodes leave their own locations in the builder.
static Results buildInside(NodeBuilder &node, function_ref<Results()> build) {
  Location loc = node.b.getLoc();
  Results results = build();
  node.b.setLoc(loc);
  return results;
}

Results qgraph::buildIf(NodeBuilder &node, Value condition,
                        function_ref<Results(bool)> buildBranch) {
  ImplicitLocOpBuilder &b = node.b;
  Value flag = toScalarFlag(node, condition);
  if (node.hasFailed())
    return {};
  if (DenseElementsAttr known = evaluateIfConstant(flag))
    return buildInside(
        node, [&] { return buildBranch(known.getSplatValue<bool>()); });
  if (InputCauses causes = InputCauses::find(flag, Need::Value);
      causes.suffice && causes.hasOpenShape && causes.toBind.empty()) {
    node.emitUnknown("a branch on a size that is open", flag, Need::Value);
    return {};
  }

  auto op = scf::IfOp::create(b, TypeRange(),
                              tensor::ExtractOp::create(b, flag, ValueRange()),
                              /*addThenBlock=*/true, /*addElseBlock=*/true);
  std::array<Results, 2> given;
  for (auto [index, region] : llvm::enumerate(op->getRegions())) {
    b.setInsertionPointToStart(&region.front());
    given[index] = buildInside(node, [&] { return buildBranch(index == 0); });
    requireCount(node, given[index], given[0].size(), "each branch");
    if (node.hasFailed())
      return {};
    scf::YieldOp::create(b, given[index]);
  }
  Operation *whole = updateResults(op);
  b.setInsertionPointAfter(whole);
  if (failed(joinTypes(getExits(whole))))
    return node.adopt(failure());
  // What both branches pass through stays known for what it is.
  Results results;
  for (auto [result, first, second] :
       llvm::zip_equal(whole->getResults(), given[0], given[1]))
    results.push_back(first == second ? first : result);
  return results;
}

/// Builds a loop as far as the start of its body; null after an error.
static scf::WhileOp beginLoop(NodeBuilder &node, ValueRange initial,
                              RegionFn test) {
  ImplicitLocOpBuilder &b = node.b;
  auto op = scf::WhileOp::create(b, TypeRange(), initial);
  SmallVector<Location> locs(initial.size(), b.getLoc());
  ValueRange tested =
      b.createBlock(&op.getBefore(), {}, initial.getTypes(), locs)
          ->getArguments();
  Results holds = buildInside(node, [&] { return test(tested); });
  requireCount(node, holds, 1, "the condition");
  Value flag = node.hasFailed() ? Value() : toScalarFlag(node, holds.front());
  if (node.hasFailed())
    return {};
  scf::ConditionOp::create(b, tensor::ExtractOp::create(b, flag, ValueRange()),
                           tested);
  b.createBlock(&op.getAfter(), {}, initial.getTypes(), locs);
  return op;
}

/// A value that no trip changes is used from outside instead, where it may be a
/// constant or an array's handle.
static Results endLoop(NodeBuilder &node, scf::WhileOp op, ValueRange given) {
  requireCount(node, given, op.getInits().size(), "the body");
  if (node.hasFailed())
    return {};
  auto yield = scf::YieldOp::create(node.b, given);
  Results results(given.size());
  for (unsigned i : llvm::reverse(llvm::seq<unsigned>(given.size()))) {
    Value initial = op.getInits()[i];
    if (yield.getOperand(i) != op.getAfterArguments()[i])
      continue;
    results[i] = initial;
    for (Operation *user : std::array<Operation *, 2>{op, yield})
      user->eraseOperand(i);
    op.getConditionOp().getArgsMutable().erase(i);
    for (Block *block : {op.getBeforeBody(), op.getAfterBody()}) {
      block->getArgument(i).replaceAllUsesWith(initial);
      block->eraseArgument(i);
    }
  }
  Operation *whole = updateResults(op);
  node.b.setInsertionPointAfter(whole);
  if (failed(joinTypes(getEntries(whole))))
    return node.adopt(failure());
  for (Value last : whole->getResults())
    *llvm::find(results, Value()) = last;
  return results;
}

Results qgraph::buildWhile(NodeBuilder &node, ValueRange initial, RegionFn test,
                           RegionFn body) {
  scf::WhileOp op = beginLoop(node, initial, test);
  if (!op)
    return {};
  return endLoop(node, op, buildInside(node, [&] {
                   return body(op.getAfterArguments());
                 }));
}

static Value getPosition(NodeBuilder &node, const Scan &scan, Value step,
                         Scan::Stack along) {
  return along.isReversed ? node.evaluate(static_cast<double>(scan.steps - 1) -
                                          Formula(step))
                          : step;
}

Value Scan::read(NodeBuilder &node, Value tensor, Value step,
                 Stack along) const {
  if (steps == 1)
    return node.squeeze(tensor, along.axis);
  return node.gather(tensor, getPosition(node, *this, step, along), along.axis);
}

/// Lets `loop` carry a stack of zeros, and gives it with `slice` put in.
static Value stackSlice(NodeBuilder &node, scf::WhileOp loop, int64_t steps,
                        int64_t givenAxis, Value slice, Value position) {
  Dims dims = node.getStaticDims(slice, node.getRank(slice),
                                 "a value that each trip adds to a result");
  int64_t axis = node.normalize(givenAxis, std::ssize(dims) + 1).value_or(0);
  dims.insert(dims.begin() + axis, steps);
  auto type = RankedTensorType::get(dims, getElementTypeOrSelf(slice));
  auto emitError = [&] { return node.emitError(); };
  if (node.hasFailed() || failed(verifyTensorType(type, emitError)) ||
      failed(verifyConstantSize(type, emitError)))
    return slice;
  OpBuilder before(loop);
  return node.apply<PutOp>(
      addCarried(loop, createZeros(before, loop.getLoc(), type)), slice,
      position, axis);
}

Results
Scan::build(NodeBuilder &node,
            function_ref<Results(Value step, ValueRange carried)> body) const {
  auto buildBody = [&](Value step, ValueRange carried) {
    Results given = buildInside(node, [&] { return body(step, carried); });
    requireCount(node, given, initial.size() + stacks.size(), "the body");
    return given;
  };
  auto getSlices = [&](Results &given) {
    return llvm::zip_equal(
        MutableArrayRef<Value>(given).take_back(stacks.size()), stacks);
  };
  if (steps == 1 && !goesOn) {
    Results given = buildBody(node.index(0), initial);
    if (node.hasFailed())
      return {};
    for (auto [slice, stack] : getSlices(given))
      slice = node.expandDims(slice, stack.axis);
    given.push_back(node.index(1));
    return given;
  }

  Values all{node.index(0)};
  all.append(initial);
  scf::WhileOp loop = beginLoop(node, all, [&](ValueRange tested) -> Results {
    Formula isBelow = Formula(tested[0]) < static_cast<double>(steps);
    return {node.evaluate(goesOn ? isBelow & goesOn(tested.drop_front())
                                 : isBelow)};
  });
  if (!loop)
    return {};
  Value step = loop.getAfterArguments()[0];
  Results given =
      buildBody(step, Values(loop.getAfterArguments().drop_front()));
  if (node.hasFailed())
    return {};
  for (auto [slice, stack] : getSlices(given))
    slice = stackSlice(node, loop, steps, stack.axis, slice,
                       getPosition(node, *this, step, stack));
  // The step changes last, and so in place.
  given.insert(given.begin(), node.evaluate(Formula(step) + 1));
  Results results = endLoop(node, loop, given);
  if (!node.hasFailed())
    std::ranges::rotate(results, results.begin() + 1);
  return results;
}

void qgraph::gatherShrunkAxes(NodeBuilder &node, uint32_t shrinkMask) {
  auto begin = node[1].getDefiningOp<PackOp>();
  auto end = node[2].getDefiningOp<PackOp>();
  if (!begin || !end || !isInControlFlow(begin) ||
      begin.getInputs().size() != end.getInputs().size())
    return;
  Values begins(begin.getInputs());
  Values ends(end.getInputs());
  for (int64_t axis : llvm::seq(std::min(std::ssize(begins), maxRank))) {
    if ((shrinkMask >> axis & 1) == 0 || evaluateIfConstant(begins[axis]))
      continue;
    Formula index = begins[axis];
    Value position = node.evaluate(
        select(index < 0.0, index + node.getSize(node[0], axis), index));
    node.inputs[0] =
        node.expandDims(node.gather(node[0], position, axis), axis);
    begins[axis] = node.evaluate(node.index(0), node.getElement(1));
    ends[axis] = node.evaluate(node.index(1), node.getElement(2));
  }
  node.inputs[1] =
      node.create<PackOp>(node.getElement(1), ValueRange(begins), 0);
  node.inputs[2] = node.create<PackOp>(node.getElement(2), ValueRange(ends), 0);
}
