//===- BlockPlans.h - How a block product is laid out -----------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_TRANSFORMERS_BLOCKPLANS_H
#define QUANT_OPT_LIB_KERNELS_TRANSFORMERS_BLOCKPLANS_H

#include "Dialect/Weights.h"
#include "Kernels/Families.h"

namespace mlir::qexec {

/// The sizes that follow from a `BlockProductPlanAttr`.
///
/// The weights are the microkernel's inputs, which may be unsigned, and the
/// staged rows are its weights. The table has a *panel* for each tile of
/// columns. For each block that holds the scales, the zero points unless all
/// are alike, the sums of the centred codes if the input has a zero point, and
/// then the codes step by step. Of 4 bits, two steps share their bytes.
///
/// A staged row holds its factors, and then for each block a scale and a sum.
struct BlockPlan {
  BlockPlan(qgraph::BlockMatMulOp op, const LaneMicrokernel &microkernel,
            Tile tile, std::optional<int64_t> zeroPoint);

  bool isFloat() const { return quantize == qgraph::InputScales::None; }
  /// What is taken from a code or a zero point as it is stored.
  int32_t getShift() const {
    return microkernel->traits.takesSignedBytes && weights.bits == 8 ? 128 : 0;
  }
  int64_t getScratchBytes() const {
    return stagedOffset + bandRows * stagedRowBytes;
  }
  FailureOr<Tables> pack() const;

  mutable qgraph::BlockMatMulOp op;
  qgraph::InputScales quantize;
  qgraph::BlockRows weights;
  const LaneMicrokernel *microkernel;
  Tile tile;
  std::optional<int64_t> zeroPoint;
  int64_t bandRows = 1;

  int64_t span, panels;
  /// A *trip* is the steps that share bytes.
  int64_t tripSteps, tripTerms, blockTrips, tripBytes;
  int64_t zeroPointsOffset, sumsOffset, codesOffset, blockBytes, panelBytes;
  /// The scratch starts with a tile's results.
  int64_t stagedOffset, stagedBlockBytes, scalesOffset, stagedRowBytes;
};

bool suits(const Microkernel &microkernel, qgraph::BlockMatMulOp op);

/// The scale of the whole input, and the zero point of its signed bytes. Null
/// unless it is quantized so.
struct InputRange {
  Value scale, zeroPoint;
};
InputRange findInputRange(KernelBuilder &b, const BlockPlan &plan, Value input);

void stageRow(KernelBuilder &b, const BlockPlan &plan, const InputRange &range,
              const Address &from, const Address &to);

/// Rows that whole tiles leave over go singly, up to so many.
constexpr int64_t mostSingleRows = 2;

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_TRANSFORMERS_BLOCKPLANS_H
