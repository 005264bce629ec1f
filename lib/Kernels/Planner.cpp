//===- Planner.cpp - Plans, and what they would cost ----------------------===//

#include "Planner.h"

#include "QExec/Rows.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// The cycles lost as `bytes` are written and read again, with `footprint`
/// bytes in use in between.
static double getTrafficCycles(int64_t bytes, int64_t footprint,
                               const Target &target) {
  if (footprint <= l1Bytes || target.isMicrocontroller())
    return 0;
  double bytesPerCycle = footprint <= l2Bytes / 2 ? 64 : 8;
  return static_cast<double>(bytes) / bytesPerCycle;
}

static int64_t getTotalBytes(TypeRange tensors) {
  return llvm::sum_of(llvm::map_range(tensors, getTensorBytes), int64_t{0});
}

/// From the op's size alone.
static int64_t guessCycles(Operation *op, const Target &target) {
  return countMultiplyAdds(op) / target.getProductsPerCycle() +
         (getTotalBytes(op->getOperandTypes()) +
          getTotalBytes(op->getResultTypes())) /
             target.lanes;
}

int64_t Planner::countParts(ArrayRef<Operation *> ops,
                            int64_t cyclesPerPart) const {
  if (target.isMicrocontroller())
    return 1;
  int64_t cycles = 0;
  for (Operation *op : ops)
    cycles += guessCycles(op, target);
  return std::clamp<int64_t>(cycles / std::max<int64_t>(1, cyclesPerPart), 1,
                             DispatchOp::maxParts);
}

Estimate qexec::pickEstimate(ArrayRef<Estimate> estimates, int64_t maxScratch) {
  return *std::ranges::min_element(estimates, {}, [&](const Estimate &each) {
    return std::pair(std::max(each.scratchBytes, maxScratch), each.cycles);
  });
}

static Estimate describe(const TimedPlan &timed, const Kernel &kernel) {
  return {timed.plan,         timed.cycles,   kernel.getScratchStride(),
          kernel.isDivisible, kernel.mayFail, kernel.band.has_value()};
}

//===----------------------------------------------------------------------===//
// One op
//===----------------------------------------------------------------------===//

/// The plan of the first family that takes the op and has no use for limits.
static PlanAttrInterface getFixedPlan(Operation *op, const Target &target,
                                      bool mayScaleInFloats) {
  if (!hasEmptyOperand(op)) {
    if (auto attention = dyn_cast<AttentionOp>(op))
      return planAttention(attention, target);
    if (ProductPlanAttr plan = planProduct(op, target))
      return plan;
    if (auto plan = planByteArithmetic(op, target, mayScaleInFloats))
      return plan;
    if (getVectorKernel(op, target))
      return VectorPlanAttr::get(op->getContext());
  }
  return LoopsPlanAttr::get(op->getContext());
}

PlanFn Planner::getChooser(Operation *op) const {
  if (!hasEmptyOperand(op))
    if (PlanFn choose = planWeightedSum(op, target, mayScaleInFloats))
      return choose;
  if (auto product = dyn_cast<BlockMatMulOp>(op))
    return [product, &target = target](PlanLimits limits) {
      return TimedPlan{planBlockProduct(product, target, limits.maxScratch),
                       static_cast<double>(guessCycles(product, target))};
    };
  TimedPlan only{getFixedPlan(op, target, mayScaleInFloats),
                 static_cast<double>(guessCycles(op, target))};
  return [only](PlanLimits) { return only; };
}

Estimate Planner::plan(Operation *op, PlanLimits limits) {
  Known &facts = known[op];
  if (!facts.choose)
    facts.choose = getChooser(op);
  Estimate &estimate = facts.byLimits[{limits.maxScratch, limits.stageRows}];
  if (estimate.plan)
    return estimate;
  TimedPlan timed = facts.choose(limits);
  FailureOr<Kernel> kernel = getOpKernel(timed.plan, op, target);
  assert(succeeded(kernel) && "a family must accept its own plan");
  estimate = describe(timed, *kernel);
  if (limits.maxScratch != 0 && estimate.scratchBytes > limits.maxScratch)
    estimate = pickEstimate({estimate, plan(op, {0, limits.stageRows})},
                            limits.maxScratch);
  return estimate;
}

bool Planner::canBeStage(Operation *op) {
  return isRowwise(op) && plan(op, {.stageRows = 1}).canBeStage;
}

//===----------------------------------------------------------------------===//
// Chains
//===----------------------------------------------------------------------===//

Estimate Planner::plan(const Chain &chain, ArrayRef<int64_t> rows,
                       const Chain::Order &order, int64_t stageScratch) {
  // What it takes to start a turn, and the code that does so for a stage.
  constexpr double turnCycles = 40;
  constexpr double stageBytes = 200;
  Estimate total{.isDivisible = chain.isDivisible};
  SmallVector<Attribute> plans;
  SmallVector<int64_t> sharedRows = chain.countSharedRows();
  int64_t passedBytes = 0;
  int64_t constantBytes = 0;
  int64_t rereadBytes = 0;
  for (auto [turnRows, stage, shared] :
       llvm::zip_first(rows, chain.stages, sharedRows)) {
    Estimate own = plan(stage.op, {stageScratch, turnRows});
    plans.push_back(own.plan);
    total.scratchBytes = std::max(total.scratchBytes, own.scratchBytes);
    // Threads, if there are any, compute some rows twice.
    total.cycles += own.cycles * static_cast<double>(stage.height + shared) /
                    static_cast<double>(stage.height);
    total.cycles += stageBytes * target.getCosts().storedByte;
    if (&stage != &chain.stages.back())
      passedBytes += getTensorBytes(stage.result.getType());
    if (auto sum = dyn_cast<WeightedSumOpInterface>(stage.op)) {
      int64_t bytes = getTensorBytes(sum.getWeights().getType());
      constantBytes += bytes;
      rereadBytes += bytes * llvm::divideCeilSigned(stage.height, turnRows);
    }
  }
  total.scratchBytes += order.ringBytes;
  Value result = chain.stages.back().result;
  int64_t images = ImageShape(result).batch;
  total.cycles += getTrafficCycles(passedBytes + images * rereadBytes,
                                   total.scratchBytes + constantBytes, target) +
                  turnCycles * static_cast<double>(images * order.turns.size());
  total.plan = ChainPlanAttr::get(result.getContext(), rows, plans);
  return total;
}

/// Rows for each op's turns: enough for `pixels`, and a multiple of
/// `windowRows` where rows of results share rows of inputs.
static SmallVector<int64_t> chooseRows(const Chain &chain, int64_t windowRows,
                                       int64_t pixels) {
  // This bounds the table of turns.
  constexpr int64_t mostTurns = 256;
  SmallVector<int64_t> all;
  for (const Chain::Stage &stage : chain.stages) {
    if (!stage.op)
      continue;
    int64_t width = cast<ShapedType>(stage.result.getType()).getDimSize(2);
    int64_t rows = std::max(llvm::divideCeilSigned(pixels, width),
                            llvm::divideCeilSigned(stage.height, mostTurns));
    if (llvm::any_of(stage.reads, [](const Chain::Read &read) {
          return read.window.reach() > read.window.stride + 1;
        }))
      rows = llvm::divideCeilSigned(rows, windowRows) * windowRows;
    all.push_back(std::min(rows, stage.height));
  }
  return all;
}

SmallVector<Estimate> Planner::listPlans(const Chain &chain) {
  constexpr std::pair<int64_t, int64_t> sizes[] = {
      {1, 1}, {2, 1}, {2, 24}, {4, 1}, {4, 48}, {4, 160}, {8, 1}, {8, 400}};
  SmallVector<Estimate> estimates;
  SmallVector<int64_t> earlier;
  for (auto [windowRows, pixels] : sizes) {
    SmallVector<int64_t> rows = chooseRows(chain, windowRows, pixels);
    if (std::exchange(earlier, rows) == rows)
      continue;
    Chain::Order order = chain.getOrder(rows);
    // The stages share their scratch, so each may take what one must have.
    int64_t least = plan(chain, rows, order, 0).scratchBytes - order.ringBytes;
    for (int64_t stageScratch : {least, 2 * least, noLimit})
      estimates.push_back(plan(chain, rows, order, stageScratch));
  }
  int64_t bytes = getTensorBytes(chain.stages.back().result.getType());
  // Of two that are about as fast, the smaller leaves room for more threads.
  constexpr double costOfFullCache = 0.08;
  for (Estimate &estimate : estimates)
    estimate.cycles =
        getTrafficCycles(bytes, bytes, target) +
        estimate.cycles *
            (1 + costOfFullCache * static_cast<double>(estimate.scratchBytes) /
                     l2Bytes);
  return estimates;
}

//===----------------------------------------------------------------------===//
// Dispatches
//===----------------------------------------------------------------------===//

Estimate Planner::plan(DispatchOp dispatch, int64_t maxScratch) {
  TimedPlan loops{LoopsPlanAttr::get(dispatch.getContext()), 0};
  Operation *root = dispatch.getRoot();
  if (!root)
    return {loops.plan};
  // Scratch takes whole lines.
  maxScratch =
      std::max<int64_t>(0, maxScratch) / bufferAlignment * bufferAlignment;
  if (!needsChain(dispatch)) {
    Estimate estimate = plan(root, {maxScratch});
    int64_t bytes = getTotalBytes(root->getResultTypes());
    estimate.cycles += getTrafficCycles(bytes, bytes, target);
    return estimate;
  }
  SmallVector<Operation *> ops = dispatch.getComputedOps();
  if (isa<BlockMatMulOp>(ops[0]))
    return plan(ops[0], {maxScratch});
  if (llvm::all_of(ops, [&](Operation *op) { return canBeStage(op); }))
    return pickEstimate(listPlans(Chain(dispatch)), maxScratch);
  if (shareRows(ops) && !dispatch.getOverwrittenEarly()) {
    RowsPlanAttr rows = planRows(ops);
    return describe({rows, 0}, *getRowsKernel(rows, dispatch, target));
  }
  return describe(loops, getSequenceKernel(dispatch));
}
