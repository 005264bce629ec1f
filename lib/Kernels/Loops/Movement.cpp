//===- Movement.cpp - Copies as loops -------------------------------------===//

#include "Generic.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;
using namespace mlir::qexec::loops;

Kernel loops::getPadKernel(PadOp op) {
  Kernel kernel{.inputs = {op.getInput()}};
  if (op.getValue())
    kernel.inputs.push_back(op.getValue());
  kernel.emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Value output = viewAs(b, buffers.output, op.getOutput());
    Value value =
        op.getValue()
            ? memref::LoadOp::create(b, view(b, buffers.inputs[1], {},
                                             getMemoryType(op.getValue())))
            : getRealZero(b, op.getInput());
    fill(b, output, value);
    copyShifted(b, viewAs(b, buffers.inputs[0], op.getInput()), output,
                op.getPaddingBefore());
  };
  return kernel;
}

Kernel loops::getStridedSliceKernel(StridedSliceOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Value input = viewAs(b, buffers.inputs[0], op.getInput());
    SmallVector<SliceAxis> axes = op.getSliceAxes();
    Value output = viewSized(b, buffers.output, getSliceSizes(op),
                             getMemoryType(op.getInput()));
    // Not an operand: linalg would take a leading part for the whole axis.
    generic(b, {}, whole(output), [&](ValueRange) -> Value {
      SmallVector<Value> position;
      for (auto [i, axis] : llvm::enumerate(axes)) {
        Value at = linalg::IndexOp::create(b, i);
        at = arith::MulIOp::create(b, at, intLike(b, at, axis.step));
        position.push_back(
            arith::AddIOp::create(b, at, intLike(b, at, axis.start)));
      }
      return memref::LoadOp::create(b, input, position);
    });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}

Kernel loops::getTransposeKernel(TransposeOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Access input = whole(viewAs(b, buffers.inputs[0], op.getInput()));
    for (auto [counter, axis] : llvm::enumerate(op.getPermutation()))
      input.subscripts[axis] = b.getAffineDimExpr(counter);
    generic(b, input, whole(viewAs(b, buffers.output, op.getOutput())),
            [](ValueRange v) { return v[0]; });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}

Kernel loops::getBroadcastKernel(BroadcastOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) {
    forEachElement(b, op, buffers, [](ValueRange v) { return v[0]; });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}

Kernel loops::getShapeKernel(ShapeOp op) {
  ArrayRef<int64_t> dims = getDims(op.getInput());
  Bytes table = op.getType().getElementType().isInteger(64)
                    ? toBytes(dims)
                    : toBytes<int32_t>(llvm::to_vector_of<int32_t>(dims));
  return {.pack = [table] { return oneTable(table); },
          .emit =
              [](KernelBuilder &b, const KernelBuffers &buffers) {
                memref::CopyOp::create(b, buffers.tables[0], buffers.output);
              }};
}

Kernel loops::getSizesKernel(SizesOp op) {
  auto emit = [op](KernelBuilder &b, const KernelBuffers &buffers) mutable {
    Type element = op.getType().getElementType();
    Sizes values = *getSizeValues(op);
    Value output = view(b, buffers.output, std::ssize(values), element);
    // An index of the target may be narrower than the values.
    auto sizes = llvm::map_to_vector(b.dims, [&](Value dim) -> Value {
      return arith::IndexCastOp::create(b, element, dim);
    });
    for (auto [index, value] : llvm::enumerate(values))
      memref::StoreOp::create(b, emitPolynomial(b, value, sizes, element),
                              output,
                              b.materialize(static_cast<int64_t>(index)));
  };
  return {.emit = emit};
}
