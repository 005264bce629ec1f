//===- Kernels.h - The kernel generators ------------------------*- C++ -*-===//
//
// Each takes an op with static shapes and no empty operand, and gives
// nothing where the op is better left to loops.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_KERNELS_KERNELS_H
#define QUANT_OPT_LIB_KERNELS_KERNELS_H

#include "Packing.h"

namespace mlir::qgraph::kernels {

Layer getConvolutionLayer(Value input, const WeightedSum &sum,
                          const Target &target, int64_t maxScratch);
std::optional<Layer> getWinogradLayer(Value input, const WeightedSum &sum,
                                      const ConvPlan &direct,
                                      const Target &target);
Layer getDepthwiseLayer(Value input, const WeightedSum &sum,
                        const Target &target);

/// A batch matmul, or a matmul whose weights arrive at run time.
std::optional<Layer> getProductLayer(Operation *op, const Target &target);

/// Requantize, and the two-step add, sub and mul.
Layer getElementwiseLayer(Operation *op, const Target &target);

std::optional<Layer> getLookupLayer(LookupOp op, const Target &target);

/// Any op that `isComputedByElement`.
Layer getMapLayer(Operation *op, const Target &target);
std::optional<Layer> getReduceLayer(ReduceOp op, const Target &target);

Layer getMaxPoolLayer(MaxPoolOp op, const Target &target);
std::optional<Layer> getAveragePoolLayer(AveragePoolOp op,
                                         const Target &target);
std::optional<Layer> getMeanLayer(MeanOp op, const Target &target);
std::optional<Layer> getPadLayer(PadOp op, const Target &target);
Layer getTransposeLayer(TransposeOp op, const Target &target);
std::optional<Layer> getStridedSliceLayer(StridedSliceOp op,
                                          const Target &target);
Layer getResizeLayer(ResizeOp op, const Target &target);
std::optional<Layer> getArgReduceLayer(ArgReduceOp op, const Target &target);

/// A reduction over the middle axis of `[outer, count, inner]`.
struct ReducedShape {
  int64_t outer = 1, count = 1, inner = 1;
};

/// Nothing if the axes of the mean or reduce `op` are not adjacent.
std::optional<ReducedShape> getReducedShape(Operation *op);

/// The `Layer::maxParts` of a kernel that computes only its share of the work.
/// The pass lowers it to what the work is worth.
constexpr int64_t divisible = 64;

/// Makes a `Layer::emit` of a function that takes a `KernelBuilder`.
template <typename Fn>
auto emitWith(const Target &target, Fn emit) {
  return [&target, emit = std::move(emit)](
             ImplicitLocOpBuilder &outer, const LayerBuffers &buffers) mutable {
    KernelBuilder b(outer, target);
    b.part = buffers.part;
    b.parts = buffers.parts;
    emit(b, buffers);
  };
}

} // namespace mlir::qgraph::kernels

#endif // QUANT_OPT_LIB_KERNELS_KERNELS_H
