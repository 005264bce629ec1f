//===- BlockProduct.cpp - Floats times weights that stay packed -----------===//

#include "BlockPlans.h"

#include "Kernels/Chains/Members.h"
#include "Kernels/Products/WeightedSum.h"
#include "QExec/Rows.h"
#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

using Formulas = ArrayRef<Formula>;

namespace {
/// Stages a band of rows, and takes each panel of weights through all of its
/// tiles. A tile's results go to the start of the scratch, and from there
/// through the op that follows.
class BlockEmitter {
public:
  BlockEmitter(const BlockPlan &plan, ArrayRef<Value> inputs, KernelBuilder &b,
               const KernelBuffers &buffers)
      : plan(plan), inputs(inputs), b(b), buffers(buffers) {}

  void emit();

private:
  /// Some staged rows by one panel.
  struct Work {
    Address rows, panel;
    int64_t height;
    /// Its number in the band.
    Index tile;
  };

  Address locateResults(const Index &row, int64_t vector = 0) const {
    return {buffers.scratch, (row * plan.span + vector * lanes) * 4};
  }
  Value loadZeroPoints(const Address &block, int64_t vector);
  Value loadWeights(const Address &block, const Address &trip, int64_t step,
                    int64_t vector);
  void fetchAhead(const Work &work, const Index &trip);
  Values addTrip(const Work &work, const Index &block, const Index &trip,
                 ValueRange sums);
  Values addBlock(const Work &work, const Index &block, ValueRange sums);
  void addQuantizedBlock(const Work &work, const Index &block);
  void computeTile(const Work &work);
  void finishRow(const Index &inTile, const Index &row, const Index &column,
                 int64_t width);
  void computeBand(const Index &first, const Index &count,
                   const IndexRange &panels);

  const BlockPlan &plan;
  ArrayRef<Value> inputs;
  KernelBuilder &b;
  const KernelBuffers &buffers;
  const LaneMicrokernel &microkernel = *plan.microkernel;
  int64_t lanes = b.target.lanes;
  int64_t vectors = plan.tile.vectors;
  int64_t height = plan.tile.pixels;
  Polynomial rows = countElements(plan.op, 0, -1);
  Type real = b.getF32Type();
  InputRange range;
};
} // namespace

Value BlockEmitter::loadZeroPoints(const Address &block, int64_t vector) {
  if (plan.zeroPoint)
    return b.splat(b.getI32Type(), lanes, *plan.zeroPoint - plan.getShift());
  Value zeros = widen(b,
                      b.load(block + plan.zeroPointsOffset + vector * lanes,
                             b.getI8Type(), lanes),
                      /*isSigned=*/false);
  return b.createOrFold<arith::SubIOp>(zeros,
                                       intLike(b, zeros, plan.getShift()));
}

Value BlockEmitter::loadWeights(const Address &block, const Address &trip,
                                int64_t step, int64_t vector) {
  int64_t count = lanes * microkernel.traits.depth;
  Value codes = b.load(trip + vector * count, b.getI8Type(), count);
  // x86 shifts no bytes, and the mask drops what a wider shift brings in.
  if (step == 1) {
    Value wide = b.bitcast(codes, b.getIntegerType(count % 4 == 0 ? 32 : 8));
    codes = b.bitcast(arith::ShRUIOp::create(b, wide, intLike(b, wide, 4)),
                      b.getI8Type());
  }
  if (plan.weights.bits == 4)
    codes = arith::AndIOp::create(b, codes, intLike(b, codes, 15));
  if (microkernel.traits.kind == FactorKind::Words)
    return toWords(b, codes, /*isSigned=*/plan.getShift() != 0);
  if (!plan.isFloat())
    return codes;
  return computeFormula(b,
                        {widen(b, codes, /*isSigned=*/false),
                         loadZeroPoints(block, vector),
                         b.load(block + 4 * vector * lanes, real, lanes)},
                        [](Formulas v) { return f32(v[0] - v[1]) * v[2]; });
}

// Between them, the first tiles of a panel fetch the next. A single row is too
// quick for that, and fetches its own panel a little ahead.
void BlockEmitter::fetchAhead(const Work &work, const Index &trip) {
  constexpr int64_t ahead = 4096;
  int64_t trips = plan.weights.blocks * plan.blockTrips;
  int64_t lines = llvm::divideCeilSigned(plan.panelBytes, trips * cacheLine);
  if (b.target.isMicrocontroller())
    return;
  if (work.height == 1)
    return b.prefetchShare(work.panel + ahead, plan.panelBytes, trip, trips);
  b.prefetchShare(work.panel + plan.panelBytes, plan.panelBytes,
                  b.remainder(work.tile, lines) * trips + trip, lines * trips);
}

Values BlockEmitter::addTrip(const Work &work, const Index &block,
                             const Index &trip, ValueRange sums) {
  fetchAhead(work, block * plan.blockTrips + trip);
  Address head = work.panel + block * plan.blockBytes;
  Values next(sums);
  for (int64_t step : llvm::seq(plan.tripSteps)) {
    auto weights = llvm::map_to_vector(llvm::seq(vectors), [&](int64_t v) {
      return loadWeights(head, head + plan.codesOffset + trip * plan.tripBytes,
                         step, v);
    });
    for (int64_t row : llvm::seq(work.height)) {
      Value factors = b.loadSplat(
          work.rows + row * plan.stagedRowBytes +
              block * plan.stagedBlockBytes +
              (trip * plan.tripSteps + step) * microkernel.getStepBytes(),
          b.getIntegerType(8 * microkernel.getStepBytes()), lanes);
      for (int64_t v : llvm::seq(vectors))
        next[row * vectors + v] = microkernel.multiply(
            b, next[row * vectors + v], weights[v], factors);
    }
  }
  return next;
}

Values BlockEmitter::addBlock(const Work &work, const Index &block,
                              ValueRange sums) {
  return b.reduce(0, plan.blockTrips, sums,
                  [&](const Index &trip, ValueRange carried) {
                    return addTrip(work, block, trip, carried);
                  });
}

// sum((x - zx) * (w - zw)) = sum(x * w) - zw * sum(x) - zx * sum(w - zw)
void BlockEmitter::addQuantizedBlock(const Work &work, const Index &block) {
  Address head = work.panel + block * plan.blockBytes;
  auto locateNotes = [&](int64_t row) {
    return work.rows + row * plan.stagedRowBytes + plan.scalesOffset +
           block * 8;
  };
  Values sums;
  for (int64_t i : llvm::seq(work.height * vectors)) {
    Value sum =
        b.loadSplat(locateNotes(i / vectors) + 4, b.getI32Type(), lanes);
    if (!plan.zeroPoint)
      sum = arith::MulIOp::create(b, sum, loadZeroPoints(head, i % vectors));
    if (range.scale)
      sum = computeFormula(
          b,
          {sum, range.zeroPoint,
           b.load(head + plan.sumsOffset + i % vectors * (4 * lanes),
                  b.getI32Type(), lanes)},
          [](Formulas v) { return v[0] - v[1] * v[2]; });
    sums.push_back(sum);
  }
  sums = addBlock(work, block, sums);
  for (int64_t i : llvm::seq(std::ssize(sums))) {
    Address place = locateResults(i / vectors, i % vectors);
    Value scale = range.scale ? range.scale
                              : b.loadScalar(locateNotes(i / vectors), real);
    Value results = computeFormula(
        b,
        {sums[i], scale, b.load(head + i % vectors * (4 * lanes), real, lanes)},
        [](Formulas v) { return f32(v[0]) * (v[1] * v[2]); });
    if (!range.scale)
      results = arith::AddFOp::create(b, b.load(place, real, lanes), results);
    b.store(results, place);
  }
}

void BlockEmitter::computeTile(const Work &work) {
  if (plan.isFloat()) {
    Values sums = b.reduce(0, plan.weights.blocks,
                           Values(work.height * vectors, b.zeroRegister()),
                           [&](const Index &block, ValueRange carried) {
                             return addBlock(work, block, carried);
                           });
    for (int64_t i : llvm::seq(std::ssize(sums)))
      b.store(sums[i], locateResults(i / vectors, i % vectors));
    return;
  }
  if (!range.scale)
    b.fill(locateResults(0), work.height * plan.span, b.getI32Type(), 0);
  b.loop(plan.weights.blocks,
         [&](const Index &block) { addQuantizedBlock(work, block); });
}

void BlockEmitter::finishRow(const Index &inTile, const Index &row,
                             const Index &column, int64_t width) {
  auto locate = [&](Value buffer, Value tensor) {
    int64_t columns = countColumns(tensor);
    return Address{buffer, (row * (variesByRow(tensor) ? columns : 0) +
                            column * (columns == 1 ? 0 : 1)) *
                               getElementBytes(getMemoryType(tensor))};
  };
  Value results = b.load(locateResults(inTile), real, width);
  if (Operation *next = plan.op->getNextNode(); !isa<qexec::YieldOp>(next)) {
    auto operands = llvm::map_to_vector(next->getOperands(), [&](Value tensor) {
      if (tensor == plan.op)
        return results;
      Address from = locate(getInputBuffer(inputs, buffers, tensor), tensor);
      return countColumns(tensor) == 1
                 ? b.loadScalar(from, getMemoryType(tensor))
                 : b.load(from, getMemoryType(tensor), width);
    });
    results = b.createOrFold<vector::BroadcastOp>(
        results.getType(), computeElement(b, next, operands));
  }
  b.store(results, locate(buffers.output, plan.op));
}

// A last tile that is short repeats the last row, and stores only its own.
void BlockEmitter::computeBand(const Index &first, const Index &count,
                               const IndexRange &panels) {
  int64_t mostLeft = std::min(mostSingleRows, height - 1);
  int64_t left = rows.isConstant() ? *rows.getConstant() % height : mostLeft;
  Index tiles = b.quotient(count + (height - 1 - mostLeft), height);
  Index singles = b.max(count - tiles * height, 0);
  Address staged{buffers.scratch, plan.stagedOffset};
  b.loop(tiles * height + singles, [&](const Index &row) {
    stageRow(b, plan, range,
             {buffers.inputs[0],
              (first + b.min(row, count - 1)) * (4 * plan.weights.depth)},
             staged + row * plan.stagedRowBytes);
  });

  auto computeRows = [&](const Index &panel, const Index &tile) {
    Index row = b.min(tile, tiles) * (height - 1) + tile;
    Work work{staged + row * plan.stagedRowBytes,
              {buffers.tables[0], panel * plan.panelBytes},
              height,
              tile};
    Value isWhole = b.isLess(tile, tiles);
    if (left == 0 || left > mostLeft)
      computeTile(work);
    else
      b.branch(
          isWhole, [&] { computeTile(work); },
          [&] { computeTile({work.rows, work.panel, 1, tile}); });
    auto finish = [&](int64_t width) {
      b.loop(b.select(isWhole, b.min(count - row, height), 1),
             [&](const Index &inTile) {
               finishRow(inTile, first + row + inTile, panel * plan.span,
                         width);
             });
    };
    int64_t rest = plan.weights.rows % plan.span;
    if (rest == 0 || plan.panels == 1)
      return finish(std::min(plan.span, plan.weights.rows));
    b.branch(
        b.isLess(panel, plan.panels - 1), [&] { finish(plan.span); },
        [&] { finish(rest); });
  };
  b.loop(panels.begin, panels.end, [&](const Index &panel) {
    b.loop(tiles + singles,
           [&](const Index &tile) { computeRows(panel, tile); });
  });
}

// Parts take rows, which they then stage and find in their caches alone, unless
// those are too few to repay the reading of all weights.
void BlockEmitter::emit() {
  constexpr int64_t leastRowsOfPart = 24;
  range = findInputRange(b, plan, buffers.inputs[0]);
  Index total = b.get(rows);
  IndexRange share{0, total};
  IndexRange panels{0, plan.panels};
  if (b.part) {
    Value takesPanels = b.isLess(total, Index(b.parts) * leastRowsOfPart);
    IndexRange tiles = b.getShare(b.quotient(total + (height - 1), height));
    IndexRange some = b.getShare(plan.panels);
    share = {b.select(takesPanels, 0, tiles.begin * height),
             b.select(takesPanels, total, b.min(tiles.end * height, total))};
    panels = {b.select(takesPanels, some.begin, 0),
              b.select(takesPanels, some.end, plan.panels)};
  }
  Index count = b.max(share.end - share.begin, 0);
  b.loop(b.quotient(count + (plan.bandRows - 1), plan.bandRows),
         [&](const Index &band) {
           Index first = share.begin + band * plan.bandRows;
           computeBand(first, b.min(share.end - first, plan.bandRows), panels);
         });
}

FailureOr<Kernel> qexec::getPlannedKernel(BlockProductPlanAttr attr,
                                          Operation *op, const Target &target) {
  auto product = dyn_cast<BlockMatMulOp>(op);
  if (!product)
    return emitPlanError(op) << "it is no block_matmul";
  auto candidates = llvm::make_filter_range(
      target.getLaneMicrokernels(),
      [&](const Microkernel &each) { return suits(each, product); });
  auto microkernel = llvm::find_if(candidates, [&](const Microkernel &each) {
    return each.traits.name == attr.getMicrokernel();
  });
  if (microkernel == candidates.end())
    return emitPlanError(op) << "the microkernel is '" << attr.getMicrokernel()
                             << "'; expected one such as '"
                             << candidates.begin()->traits.name << "'";
  Tile tile{attr.getRows(), attr.getVectors()};
  if (failed(verifyTile(op, *microkernel, tile, maxTilePixels,
                        countColumns(product))) ||
      failed(verifyPlanRange(op, "band_rows", attr.getBandRows(), 1,
                             maxElements)) ||
      failed(verifyPlanRange(op, "zero_point", attr.getZeroPoint().value_or(0),
                             0, 255)))
    return failure();
  if (attr.getBandRows() % tile.pixels != 0)
    return emitPlanError(op) << "band_rows must be a multiple of rows";
  BlockPlan plan(product, *microkernel, tile, attr.getZeroPoint());
  plan.bandRows = attr.getBandRows();

  SetVector<Value> inputs;
  inputs.insert(product.getInput());
  for (Value operand : op->getNextNode()->getOperands())
    if (operand != product)
      inputs.insert(operand);
  Kernel kernel{.inputs = llvm::to_vector<6>(inputs),
                .scratchBytes = plan.getScratchBytes(),
                .isDivisible = true,
                .pack = [plan] { return plan.pack(); }};
  kernel.emit = [plan, tensors = kernel.inputs](KernelBuilder &b,
                                                const KernelBuffers &buffers) {
    BlockEmitter(plan, tensors, b, buffers).emit();
  };
  return kernel;
}
