//===- Loops.cpp - Every op as plain loops --------------------------------===//

#include "Generic.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

static Kernel chooseLoops(Operation *op) {
  if (canComputeElement(op))
    return loops::getMapKernel(op);
  return TypeSwitch<Operation *, Kernel>(op)
      .Case<WeightedSumOpInterface>(loops::getWeightedSumKernel)
      .Case<QuantizeOp, DequantizeOp>(loops::getCastKernel)
      .Case<LookupOp>(loops::getLookupKernel)
      .Case<MaxPoolOp>(loops::getMaxPoolKernel)
      .Case<AveragePoolOp>(loops::getAveragePoolKernel)
      .Case<MeanOp>(loops::getMeanKernel)
      .Case<SoftmaxOp>(loops::getSoftmaxKernel)
      .Case<ResizeOp>(loops::getResizeKernel)
      .Case<PadOp>(loops::getPadKernel)
      .Case<StridedSliceOp>(loops::getStridedSliceKernel)
      .Case<TransposeOp>(loops::getTransposeKernel)
      .Case([](PackOp pack) {
        return loops::getJoinKernel(pack.getInputs(), pack,
                                    pack.getResultAxis());
      })
      .Case([](ConcatOp concat) {
        return loops::getJoinKernel(
            concat.getInputs(), concat,
            getConstantAxis(concat.getAxis(), concat.getType().getRank()));
      })
      .Case<GatherOp>(loops::getGatherKernel)
      .Case<PutOp>(loops::getPutKernel)
      .Case<TopKOp>(loops::getTopKKernel)
      .Case<BatchMatMulOp>(loops::getBatchMatMulKernel)
      .Case<ArgReduceOp>(loops::getArgReduceKernel)
      .Case<BroadcastOp>(loops::getBroadcastKernel)
      .Case<ReduceOp>(loops::getReduceKernel)
      .Case<ScanOp>(loops::getScanKernel)
      .Case<CheckRangeOp>(loops::getCheckKernel)
      .Case<ShapeOp>(loops::getShapeKernel)
      .Case<SizesOp>(loops::getSizesKernel)
      .Case<RowSumOp>(loops::getRowSumKernel)
      .Case<BlockMatMulOp>(loops::getBlockMatMulKernel)
      .Case<AttentionOp>(loops::getAttentionKernel)
      .DefaultUnreachable("every op that computes has loops");
}

Kernel qexec::getLoopsKernel(Operation *op) {
  Kernel kernel = chooseLoops(op);
  kernel.name = (op->getName().stripDialect() + "_loops").str();
  return kernel;
}
