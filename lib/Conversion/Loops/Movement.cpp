//===- Movement.cpp - Copies as loops -------------------------------------===//

#include "Generic.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::loops;

Layer loops::getPadLayer(PadOp op) {
  Layer layer{.inputs = {op.getInput()}};
  if (op.getValue())
    layer.inputs.push_back(op.getValue());
  layer.emit = [op](ImplicitLocOpBuilder &b,
                    const LayerBuffers &buffers) mutable {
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
  return layer;
}

Layer loops::getStridedSliceLayer(StridedSliceOp op) {
  auto emit = [op](ImplicitLocOpBuilder &b,
                   const LayerBuffers &buffers) mutable {
    Value input = viewAs(b, buffers.inputs[0], op.getInput());
    SmallVector<SliceAxis> axes = op.getSliceAxes();
    auto sizes =
        llvm::map_to_vector(axes, [](SliceAxis axis) { return axis.size; });
    Value output = view(b, buffers.output, sizes, getMemoryType(op.getInput()));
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

Layer loops::getTransposeLayer(TransposeOp op) {
  auto emit = [op](ImplicitLocOpBuilder &b,
                   const LayerBuffers &buffers) mutable {
    Access input = whole(viewAs(b, buffers.inputs[0], op.getInput()));
    for (auto [counter, axis] : llvm::enumerate(op.getPermutation()))
      input.subscripts[axis] = b.getAffineDimExpr(counter);
    generic(b, input, whole(viewAs(b, buffers.output, op.getOutput())),
            [](ValueRange v) { return v[0]; });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}

Layer loops::getBroadcastLayer(BroadcastOp op) {
  auto emit = [op](ImplicitLocOpBuilder &b, const LayerBuffers &buffers) {
    forEachElement(b, op, buffers, [](ValueRange v) { return v[0]; });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}

Layer loops::getShapeLayer(ShapeOp op) {
  ArrayRef<int64_t> dims = getDims(op.getInput());
  Bytes table = op.getType().getElementType().isInteger(64)
                    ? toBytes(dims)
                    : toBytes<int32_t>(llvm::to_vector_of<int32_t>(dims));
  return {.tables = {table},
          .emit = [](ImplicitLocOpBuilder &b, const LayerBuffers &buffers) {
            memref::CopyOp::create(b, buffers.tables[0], buffers.output);
          }};
}
