//===- Generic.h - Building linalg loops over buffers -----------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_KERNELS_LOOPS_GENERIC_H
#define QUANT_OPT_LIB_KERNELS_LOOPS_GENERIC_H

#include "Kernels/Kernel.h"
#include "quant-opt/Dialect/Elements.h"

namespace mlir::qexec::loops {

ArrayRef<int64_t> getDims(Value shaped);

/// Part of a byte buffer, as an array.
Value view(KernelBuilder &b, Value buffer, ArrayRef<int64_t> dims, Type element,
           int64_t byteOffset = 0);

/// Likewise, with sizes that may arrive at run time.
Value viewSized(KernelBuilder &b, Value buffer,
                ArrayRef<qgraph::Polynomial> sizes, Type element,
                const Index &byteOffset = 0);
/// The bytes of a buffer that `tensor` fills.
Value viewBytes(KernelBuilder &b, Value buffer, Value tensor);

/// A byte buffer, as the array that `tensor` is.
Value viewAs(KernelBuilder &b, Value buffer, Value tensor);

/// Hands out parts of a kernel's scratch buffer.
class ScratchLayout {
public:
  struct Part {
    qgraph::Sizes sizes;
    Type element;
    int64_t offset;

    Value view(KernelBuilder &b, const KernelBuffers &buffers) const {
      return viewSized(b, buffers.scratch, sizes, element, offset);
    }
  };

  /// Its size follows from the ranges of `op`.
  explicit ScratchLayout(Operation *op) : ranges(op) {}

  Part add(ArrayRef<qgraph::Polynomial> sizes, Type element);
  int64_t getBytes() const { return bytes; }

private:
  qgraph::Ranges ranges;
  int64_t bytes = 0;
};

/// An array and its subscripts in terms of the loop counters.
struct Access {
  Value array;
  SmallVector<AffineExpr> subscripts;
};

template <size_t count>
std::array<AffineExpr, count> getCounters(Builder &b) {
  std::array<AffineExpr, count> counters;
  bindDimsList(b.getContext(), MutableArrayRef<AffineExpr>(counters));
  return counters;
}

/// Subscripts `array` with the last of `loops` counters, as NumPy broadcasts.
Access broadcast(Value array, ArrayRef<int64_t> loops);

/// Subscripts `array` with one counter for each axis.
Access whole(Value array);

/// Takes an element of each input, then the output's present value.
using BodyFn = function_ref<Value(ValueRange)>;

/// A `linalg.generic`. Counters that the output does not use are reductions.
void generic(KernelBuilder &b, ArrayRef<Access> inputs, const Access &output,
             BodyFn body);

/// A generic over `op`'s result, to which its operands broadcast.
void forEachElement(KernelBuilder &b, Operation *op,
                    const KernelBuffers &buffers, BodyFn body);

/// The input axes that a mean or a reduce leaves.
struct KeptAxes {
  qgraph::Sizes sizes;
  SmallVector<AffineExpr> counters;
};
KeptAxes getKeptAxes(Operation *op);

void fill(KernelBuilder &b, Value array, Value value);
void fillWithZero(KernelBuilder &b, Value array);

/// Copies `source` into `target`, shifted by `offsets`. What falls outside the
/// target is dropped.
void copyShifted(KernelBuilder &b, Value source, Value target,
                 ArrayRef<int64_t> offsets);

/// The dimensions of an NHWC image with a window's padding.
qgraph::Sizes getPaddedSizes(const qgraph::Polynomial &batch,
                             const qgraph::Window &window, int64_t channels);

/// Fills `padded` with `image` inside a border of `value`.
void padImage(KernelBuilder &b, Value image, Value padded,
              const qgraph::Window &window, Value value);

/// The stored value that means real zero.
Value getRealZero(KernelBuilder &b, Value tensor);

/// The least value that an element of `tensor` can hold.
Value getLowest(KernelBuilder &b, Value tensor);

/// The larger of two elements of `tensor`.
Value getLarger(KernelBuilder &b, Value tensor, Value lhs, Value rhs);

// One function for each op or family, in the file of that family.
Kernel getWeightedSumKernel(qgraph::WeightedSumOpInterface op);
Kernel getBatchMatMulKernel(qgraph::BatchMatMulOp op);
/// Per-axis quantize and dequantize.
Kernel getCastKernel(Operation *op);
Kernel getLookupKernel(qgraph::LookupOp op);
Kernel getMaxPoolKernel(qgraph::MaxPoolOp op);
Kernel getAveragePoolKernel(qgraph::AveragePoolOp op);
Kernel getMeanKernel(qgraph::MeanOp op);
Kernel getArgReduceKernel(qgraph::ArgReduceOp op);
Kernel getSoftmaxKernel(qgraph::SoftmaxOp op);
Kernel getResizeKernel(qgraph::ResizeOp op);
Kernel getBroadcastKernel(qgraph::BroadcastOp op);
Kernel getPadKernel(qgraph::PadOp op);
Kernel getStridedSliceKernel(qgraph::StridedSliceOp op);
Kernel getTransposeKernel(qgraph::TransposeOp op);
/// Concat and pack.
Kernel getJoinKernel(ValueRange inputs, Value output, int64_t axis);
Kernel getGatherKernel(qgraph::GatherOp op);
Kernel getPutKernel(qgraph::PutOp op);
Kernel getTopKKernel(qgraph::TopKOp op);
/// Any op that `canComputeElement`.
Kernel getMapKernel(Operation *op);
Kernel getReduceKernel(qgraph::ReduceOp op);
Kernel getScanKernel(qgraph::ScanOp op);
Kernel getCheckKernel(qgraph::CheckRangeOp op);
Kernel getShapeKernel(qgraph::ShapeOp op);
Kernel getSizesKernel(qgraph::SizesOp op);
Kernel getRowSumKernel(qgraph::RowSumOp op);
Kernel getBlockMatMulKernel(qgraph::BlockMatMulOp op);
Kernel getAttentionKernel(qgraph::AttentionOp op);

} // namespace mlir::qexec::loops

#endif // QUANT_OPT_LIB_KERNELS_LOOPS_GENERIC_H
