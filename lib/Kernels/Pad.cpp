//===- Pad.cpp - Padding, a run of bytes at a time ------------------------===//

#include "Kernels.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

namespace {
struct PadKernel {
  void operator()(KernelBuilder &b, const LayerBuffers &buffers) const {
    emitAxis(b, 0, {buffers.inputs[0], 0}, {buffers.output, 0});
  }
  void emitAxis(KernelBuilder &b, size_t axis, const Address &from,
                const Address &to) const;

  ArrayRef<int64_t> input, output;
  Dims before;
  int32_t zeroPoint;
};
} // namespace

void PadKernel::emitAxis(KernelBuilder &b, size_t axis, const Address &from,
                         const Address &to) const {
  int64_t inputStride = llvm::product_of(input.drop_front(axis + 1));
  int64_t outputStride = llvm::product_of(output.drop_front(axis + 1));
  int64_t end = before[axis] + input[axis];
  b.fill(to, before[axis] * outputStride, b.getI8Type(), zeroPoint);
  Address inside = to + before[axis] * outputStride;
  if (inputStride == outputStride) {
    b.forEachChunk(input[axis] * inputStride, 2 * b.target.registerBytes(),
                   [&](const Index &first, int64_t size) {
                     b.store(b.load(from + first, b.getI8Type(), size),
                             inside + first);
                   });
  } else {
    b.loop(input[axis], [&](const Index &i) {
      emitAxis(b, axis + 1, from + i * inputStride, inside + i * outputStride);
    });
  }
  b.fill(to + end * outputStride, (output[axis] - end) * outputStride,
         b.getI8Type(), zeroPoint);
}

std::optional<Layer> kernels::getPadLayer(PadOp op, const Target &target) {
  if (op.getValue() || !isPerTensor8Bit(op.getType().getElementType()) ||
      op.getType().getRank() == 0)
    return std::nullopt;
  PadKernel kernel{op.getInput().getType().getShape(), op.getType().getShape(),
                   op.getPaddingBefore(),
                   getQuantization(op.getType()).zeroPoint};
  return Layer{.inputs = {op.getInput()}, .emit = emitWith(target, kernel)};
}
