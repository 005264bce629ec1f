//===- Movement.cpp - Copies as loops -------------------------------------===//

#include "Generic.h"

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
    Access input{viewAs(b, buffers.inputs[0], op.getInput()), {}};
    Dims sizes;
    for (auto [i, axis] : llvm::enumerate(op.getSliceAxes())) {
      input.subscripts.push_back(b.getAffineDimExpr(i) * axis.step +
                                 axis.start);
      sizes.push_back(axis.size);
    }
    Value output = view(b, buffers.output, sizes, getMemoryType(op.getInput()));
    generic(b, input, whole(output), [](ValueRange v) { return v[0]; });
  };
  return {.inputs = {op.getInput()}, .emit = emit};
}

Layer loops::getPackLayer(PackOp op) {
  auto emit = [op](ImplicitLocOpBuilder &b,
                   const LayerBuffers &buffers) mutable {
    Value output = viewAs(b, buffers.output, op.getOutput());
    int64_t axis = op.getResultAxis();
    Dims dims(getDims(output));
    dims[axis] = 1;
    Dims offsets(dims.size(), 0);
    for (Value input : buffers.inputs) {
      copyShifted(b, view(b, input, dims, getMemoryType(op.getOutput())),
                  output, offsets);
      ++offsets[axis];
    }
  };
  return {.inputs = op.getInputs(), .emit = emit};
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
