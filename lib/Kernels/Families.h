//===- Families.h - The families of vector kernels --------------*- C++ -*-===//
//
// A family with choices to make has two functions. `plan...` makes them, and
// gives null for an op that it does not take. `getPlannedKernel` only checks
// them, since a person may have written the plan.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_KERNELS_FAMILIES_H
#define QUANT_OPT_LIB_KERNELS_FAMILIES_H

#include "Costs.h"
#include "Kernel.h"

namespace mlir::qexec {

struct TimedPlan {
  PlanAttrInterface plan;
  double cycles;
};
using PlanFn = std::function<TimedPlan(PlanLimits)>;

/// For any plan but a chain.
FailureOr<Kernel> getOpKernel(Attribute plan, Operation *op,
                              const Target &target);

// Chains/

FailureOr<Kernel> getChainKernel(ChainPlanAttr plan, DispatchOp dispatch,
                                 const Target &target);
/// Whether `dispatch`, which is no copy, is more than one op's kernel can do.
bool needsChain(DispatchOp dispatch);
/// The loops of each op in turn, with their results whole in scratch.
Kernel getSequenceKernel(DispatchOp dispatch);

// Products/

/// A convolution or a matmul whose weights and bias are constant: `conv`,
/// `winograd`, `strassen` or `depthwise` plans.
PlanFn planWeightedSum(Operation *op, const Target &target,
                       bool mayScaleInFloats);
FailureOr<Kernel> getPlannedKernel(ConvPlanAttr plan, Operation *op,
                                   const Target &target);
FailureOr<Kernel> getPlannedKernel(WinogradPlanAttr plan, Operation *op,
                                   const Target &target);
FailureOr<Kernel> getPlannedKernel(StrassenPlanAttr plan, Operation *op,
                                   const Target &target);
FailureOr<Kernel> getPlannedKernel(DepthwisePlanAttr plan, Operation *op,
                                   const Target &target);

/// A batch matmul, or a matmul whose weights arrive at run time.
ProductPlanAttr planProduct(Operation *op, const Target &target);
FailureOr<Kernel> getPlannedKernel(ProductPlanAttr plan, Operation *op,
                                   const Target &target);

// Transformers/

/// Its kernel also computes the op that follows in the dispatch, if one does.
BlockProductPlanAttr planBlockProduct(qgraph::BlockMatMulOp op,
                                      const Target &target, int64_t maxScratch);
FailureOr<Kernel> getPlannedKernel(BlockProductPlanAttr plan, Operation *op,
                                   const Target &target);

AttentionPlanAttr planAttention(qgraph::AttentionOp op, const Target &target);
FailureOr<Kernel> getPlannedKernel(AttentionPlanAttr plan, Operation *op,
                                   const Target &target);

RowsPlanAttr planRows(ArrayRef<Operation *> ops);
FailureOr<Kernel> getRowsKernel(RowsPlanAttr plan, DispatchOp dispatch,
                                const Target &target);

// Elementwise/

ElementwisePlanAttr planByteArithmetic(Operation *op, const Target &target,
                                       bool mayScaleInFloats);
FailureOr<Kernel> getPlannedKernel(ElementwisePlanAttr plan, Operation *op,
                                   const Target &target);

// The kernels of the `vector` plan. Each gives nothing for an op that is better
// left to loops.

std::optional<Kernel> getVectorKernel(Operation *op, const Target &target);
FailureOr<Kernel> getPlannedKernel(VectorPlanAttr plan, Operation *op,
                                   const Target &target);

/// Any op that `canComputeElement`.
Kernel getMapKernel(Operation *op);
std::optional<Kernel> getLookupKernel(qgraph::LookupOp op,
                                      const Target &target);

// Reduction/

Kernel getMaxPoolKernel(qgraph::MaxPoolOp op);
std::optional<Kernel> getAveragePoolKernel(qgraph::AveragePoolOp op);
std::optional<Kernel> getMeanKernel(qgraph::MeanOp op);
std::optional<Kernel> getReduceKernel(qgraph::ReduceOp op);
Kernel getRowSumKernel(qgraph::RowSumOp op);
std::optional<Kernel> getArgReduceKernel(qgraph::ArgReduceOp op);
std::optional<Kernel> getSoftmaxKernel(qgraph::SoftmaxOp op,
                                       const Target &target);

// Movement/

std::optional<Kernel> getPadKernel(qgraph::PadOp op);
std::optional<Kernel> getTransposeKernel(qgraph::TransposeOp op);
std::optional<Kernel> getStridedSliceKernel(qgraph::StridedSliceOp op);
Kernel getBroadcastKernel(qgraph::BroadcastOp op);
Kernel getConcatKernel(qgraph::ConcatOp op);
Kernel getResizeKernel(qgraph::ResizeOp op);

/// Vector kernels take no empty tensor.
bool hasEmptyOperand(Operation *op);

/// Starts an error about the plan of the dispatch that holds `op`.
InFlightDiagnostic emitPlanError(Operation *op);

/// Checks that `value`, which the plan calls `name`, is from `least` to `most`.
LogicalResult verifyPlanRange(Operation *op, StringRef name, int64_t value,
                              int64_t least, int64_t most);

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_FAMILIES_H
