//===- LowerToLoops.cpp - Every op as plain loops -------------------------===//

#include "Generic.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "quant-opt/Conversion/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_LOWERTOLOOPSPASS
#include "quant-opt/Conversion/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

static Layer chooseLayer(Operation *op) {
  if (isComputedByElement(op))
    return loops::getMapLayer(op);
  return TypeSwitch<Operation *, Layer>(op)
      .Case<WeightedSumOpInterface>(loops::getWeightedSumLayer)
      .Case<AddOp, SubOp, MulOp, RequantizeOp>(loops::getElementwiseLayer)
      .Case<QuantizeOp, DequantizeOp>(loops::getCastLayer)
      .Case<LookupOp>(loops::getLookupLayer)
      .Case<MaxPoolOp>(loops::getMaxPoolLayer)
      .Case<AveragePoolOp>(loops::getAveragePoolLayer)
      .Case<MeanOp>(loops::getMeanLayer)
      .Case<SoftmaxOp>(loops::getSoftmaxLayer)
      .Case<ResizeOp>(loops::getResizeLayer)
      .Case<PadOp>(loops::getPadLayer)
      .Case<StridedSliceOp>(loops::getStridedSliceLayer)
      .Case<TransposeOp>(loops::getTransposeLayer)
      .Case([](PackOp pack) {
        return loops::getJoinLayer(pack.getInputs(), pack,
                                   pack.getResultAxis());
      })
      .Case([](ConcatOp concat) {
        return loops::getJoinLayer(
            concat.getInputs(), concat,
            getConstantAxis(concat.getAxis(), concat.getType().getRank()));
      })
      .Case<GatherOp>(loops::getGatherLayer)
      .Case<BatchMatMulOp>(loops::getBatchMatMulLayer)
      .Case<ArgReduceOp>(loops::getArgReduceLayer)
      .Case<BroadcastOp>(loops::getBroadcastLayer)
      .Case<ReduceOp>(loops::getReduceLayer)
      .Case<CheckRangeOp>(loops::getCheckLayer)
      .Case<ShapeOp>(loops::getShapeLayer)
      .DefaultUnreachable("every op that computes has loops");
}

Layer qgraph::getLoopsLayer(Operation *op) {
  Layer layer = chooseLayer(op);
  layer.kernel = (op->getName().stripDialect() + "_loops").str();
  return layer;
}

namespace {
struct LowerToLoops : qgraph::impl::LowerToLoopsPassBase<LowerToLoops> {
  void runOnOperation() override {
    auto getLayer = [](Operation *op, int64_t) { return getLoopsLayer(op); };
    if (failed(lowerGraphs(getOperation(), getLayer)))
      signalPassFailure();
  }
};
} // namespace
