//===- Map.cpp - Map, compare and reduce ----------------------------------===//

#include "Broadcast.h"
#include "Kernels.h"
#include "quant-opt/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

Layer kernels::getMapLayer(Operation *op, const Target &target) {
  auto emit = [op](KernelBuilder &b, const LayerBuffers &buffers) {
    SmallVector<Axis> axes = collapseAxes(op);
    const Axis &inner = axes.back();
    Type resultType = getMemoryType(op->getResult(0));
    auto emitChunk = [&](ArrayRef<Index> inputs, const Index &output,
                         int64_t size) {
      // An operand that stands still is a scalar, so that LLVM hoists all that
      // is derived from it.
      Values stored;
      for (auto [i, operand] : llvm::enumerate(op->getOperands())) {
        Type type = getMemoryType(operand);
        Address from{buffers.inputs[i], inputs[i] * getElementBytes(type)};
        stored.push_back(inner.strides[i] == 0 ? b.loadScalar(from, type)
                                               : b.load(from, type, size));
      }
      Value result = b.createOrFold<vector::BroadcastOp>(
          VectorType::get({size}, resultType), computeElement(b, op, stored));
      b.store(result, {buffers.output, output * getElementBytes(resultType)});
    };
    forEachBroadcastChunk(b, axes, 2 * b.target.lanes, emitChunk);
  };
  return {.inputs = op->getOperands(),
          .maxParts = divisible,
          .emit = emitWith(target, emit)};
}
