//===- HoistFromLoops.cpp - Work that a loop need not repeat --------------===//

#include "Dialect/ControlFlow.h"
#include "Expansion.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_HOISTFROMLOOPSPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

/// The loop may make no trip, and must then report no error.
static bool canRunAnyway(Operation *op, Region *) {
  auto gather = dyn_cast<GatherOp>(op);
  return isa_and_present<QGraphDialect>(op->getDialect()) && isPure(op) &&
         !isa<PutOp>(op) && !(gather && gather.mayFail());
}

/// The one input of a map that changes in `loop`; null if there is no such.
static Value getOnlyVariable(Value tensor, scf::WhileOp loop) {
  auto map = tensor.getDefiningOp<MapOp>();
  auto changing = llvm::filter_to_vector(
      map ? ValueRange(map.getInputs()) : ValueRange(),
      [&](Value input) { return !loop.isDefinedOutsideOfLoop(input); });
  return changing.size() == 1 ? changing[0] : Value();
}

/// Whether `index` follows from a value of the body that follows from its own
/// last value alone. One that depends on data may pick few of many rows.
static bool followsCounter(Value index, scf::WhileOp loop) {
  while (Value earlier = getOnlyVariable(index, loop))
    index = earlier;
  if (!llvm::is_contained(loop.getAfterArguments(), index))
    return false;
  auto tested = dyn_cast<BlockArgument>(getFirstSource(index));
  return tested && tested.getOwner() == loop.getBeforeBody() &&
         getOnlyVariable(loop.getYieldOp().getOperand(tested.getArgNumber()),
                         loop) == index;
}

// matmul(gather(x, i), w) -> gather(matmul(x, w), i). Exact, as each row has
// sums of its own.
static void multiplyAllRows(MatMulOp op, scf::WhileOp loop) {
  auto row = op.getInput().getDefiningOp<GatherOp>();
  auto isFixed = [&](Value tensor) {
    return loop.isDefinedOutsideOfLoop(tensor);
  };
  if (!row || !hasStaticShapes(row) || !hasStaticShapes(op) ||
      !getDims(row.getIndices()).empty() || !getConstantInts(row.getAxis()) ||
      !isFixed(row.getInput()) ||
      !llvm::all_of(op.getOperands().drop_front(), isFixed) ||
      !followsCounter(row.getIndices(), loop))
    return;
  Dims dims(getDims(row.getInput()));
  int64_t axis = getConstantAxis(row.getAxis(), std::ssize(dims));
  dims.back() = op.getType().getShape().back();
  if (axis + 1 == std::ssize(dims) || failed(verifyWithinLimits(dims, [&] {
        return discardError(op.getContext());
      })))
    return;

  ImplicitLocOpBuilder b(op.getLoc(), loop);
  auto all = cast<MatMulOp>(b.clone(*op));
  all.getInputMutable().assign(row.getInput());
  all.getResult().setType(op.getType().clone(dims));
  b.setInsertionPoint(op);
  op.replaceAllUsesWith(
      GatherOp::create(b, op.getType(), all, row.getIndices(), row.getAxis())
          .getResult());
  op.erase();
}

namespace {
struct HoistFromLoops : qgraph::impl::HoistFromLoopsPassBase<HoistFromLoops> {
  void runOnOperation() override {
    getOperation().walk([](scf::WhileOp loop) {
      moveLoopInvariantCode(
          loop.getLoopRegions(),
          [&](Value value, Region *) {
            return loop.isDefinedOutsideOfLoop(value);
          },
          canRunAnyway,
          [&](Operation *op, Region *) { loop.moveOutOfLoop(op); });
      for (MatMulOp op :
           llvm::make_early_inc_range(loop.getAfterBody()->getOps<MatMulOp>()))
        multiplyAllRows(op, loop);
    });
  }
};
} // namespace
