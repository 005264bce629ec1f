//===- Pad.cpp - Padding, a run of bytes at a time ------------------------===//

#include "Kernels/Families.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
struct PadKernel {
  void operator()(KernelBuilder &b, const KernelBuffers &buffers) const {
    emitAxis(b, 0, {buffers.inputs[0], 0}, {buffers.output, 0});
  }
  void operator()(KernelBuilder &b, const Band &band) const;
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
    b.copy(from, inside, input[axis] * inputStride);
  } else {
    b.loop(input[axis], [&](const Index &i) {
      emitAxis(b, axis + 1, from + i * inputStride, inside + i * outputStride);
    });
  }
  b.fill(to + end * outputStride, (output[axis] - end) * outputStride,
         b.getI8Type(), zeroPoint);
}

void PadKernel::operator()(KernelBuilder &b, const Band &band) const {
  band.forEachRow(b, [&](const Index &row, const Address &to) {
    Index inside = row - before[1];
    b.branch(
        b.isInside(inside, input[1]),
        [&] { emitAxis(b, 2, band.locate(b, 0, inside), to); },
        [&] { b.fill(to, band.outputRowBytes, b.getI8Type(), zeroPoint); });
  });
}

std::optional<Kernel> qexec::getPadKernel(PadOp op) {
  if (op.getValue() || !isPerTensor8Bit(op.getType().getElementType()) ||
      op.getType().getRank() == 0)
    return std::nullopt;
  PadKernel kernel{op.getInput().getType().getShape(), op.getType().getShape(),
                   op.getPaddingBefore(),
                   getQuantization(op.getType()).zeroPoint};
  return Kernel{
      .inputs = {op.getInput()}, .emit = kernel, .band = BandKernel{kernel}};
}
