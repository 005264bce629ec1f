//===- Generic.h - Building linalg loops over buffers -----------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_CONVERSION_LOOPS_GENERIC_H
#define QUANT_OPT_LIB_CONVERSION_LOOPS_GENERIC_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "quant-opt/Conversion/Arithmetic.h"
#include "quant-opt/Conversion/Elements.h"
#include "quant-opt/Conversion/Layers.h"

namespace mlir::qgraph::loops {

ArrayRef<int64_t> getDims(Value shaped);

/// Part of a byte buffer, as an array.
Value view(ImplicitLocOpBuilder &b, Value buffer, ArrayRef<int64_t> dims,
           Type element, int64_t byteOffset = 0);

/// A byte buffer, as the array that `tensor` is.
Value viewAs(ImplicitLocOpBuilder &b, Value buffer, Value tensor);

/// Hands out parts of a layer's scratch buffer.
class ScratchLayout {
public:
  struct Part {
    Dims dims;
    Type element;
    int64_t offset;

    Value view(ImplicitLocOpBuilder &b, const LayerBuffers &buffers) const {
      return loops::view(b, buffers.scratch, dims, element, offset);
    }
  };

  Part add(ArrayRef<int64_t> dims, Type element);
  int64_t getBytes() const { return bytes; }

private:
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
void generic(ImplicitLocOpBuilder &b, ArrayRef<Access> inputs,
             const Access &output, BodyFn body);

/// A generic over `op`'s result, to which its operands broadcast.
void forEachElement(ImplicitLocOpBuilder &b, Operation *op,
                    const LayerBuffers &buffers, BodyFn body);

/// The input axes that a mean or a reduce leaves.
struct KeptAxes {
  Dims dims;
  SmallVector<AffineExpr> counters;
};
KeptAxes getKeptAxes(Operation *op);

void fill(ImplicitLocOpBuilder &b, Value array, Value value);
void fillWithZero(ImplicitLocOpBuilder &b, Value array);

/// Copies `source` into `target`, shifted by `offsets`. What falls outside the
/// target is dropped.
void copyShifted(ImplicitLocOpBuilder &b, Value source, Value target,
                 ArrayRef<int64_t> offsets);

/// The dimensions of an NHWC image with a window's padding.
Dims getPaddedDims(int64_t batch, const Window &window, int64_t channels);

/// Fills `padded` with `image` inside a rim of `value`.
void padImage(ImplicitLocOpBuilder &b, Value image, Value padded,
              const Window &window, Value value);

/// The stored value that means real zero.
Value getRealZero(ImplicitLocOpBuilder &b, Value tensor);

/// The least value that an element of `tensor` can hold.
Value getLowest(ImplicitLocOpBuilder &b, Value tensor);

/// The larger of two elements of `tensor`.
Value getLarger(ImplicitLocOpBuilder &b, Value tensor, Value lhs, Value rhs);

// One function for each op or family, in the file of that family.
Layer getWeightedSumLayer(WeightedSumOpInterface op);
Layer getBatchMatMulLayer(BatchMatMulOp op);
/// Requantize, and the two-step add, sub and mul.
Layer getElementwiseLayer(Operation *op);
/// Per-axis quantize and dequantize.
Layer getCastLayer(Operation *op);
Layer getLookupLayer(LookupOp op);
Layer getMaxPoolLayer(MaxPoolOp op);
Layer getAveragePoolLayer(AveragePoolOp op);
Layer getMeanLayer(MeanOp op);
Layer getArgReduceLayer(ArgReduceOp op);
Layer getSoftmaxLayer(SoftmaxOp op);
Layer getResizeLayer(ResizeOp op);
Layer getBroadcastLayer(BroadcastOp op);
Layer getPadLayer(PadOp op);
Layer getStridedSliceLayer(StridedSliceOp op);
Layer getTransposeLayer(TransposeOp op);
/// Concat and pack.
Layer getJoinLayer(ValueRange inputs, Value output, int64_t axis);
Layer getGatherLayer(GatherOp op);
/// Any op that `isComputedByElement`.
Layer getMapLayer(Operation *op);
Layer getReduceLayer(ReduceOp op);
Layer getCheckLayer(CheckRangeOp op);
Layer getShapeLayer(ShapeOp op);

} // namespace mlir::qgraph::loops

#endif // QUANT_OPT_LIB_CONVERSION_LOOPS_GENERIC_H
