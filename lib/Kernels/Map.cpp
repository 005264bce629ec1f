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
  return {.inputs = op->getOperands(), .emit = emitWith(target, emit)};
}

std::optional<Layer> kernels::getReduceLayer(ReduceOp op,
                                             const Target &target) {
  // The order of a float sum would depend on the vector's width.
  int64_t total = op.getInput().getType().getNumElements();
  int64_t width = 4 * target.lanes;
  if (op.getKind() == Reduction::Sum || op.getType().getNumElements() != 1 ||
      total < width)
    return std::nullopt;
  auto emit = [=](KernelBuilder &b, const LayerBuffers &buffers) mutable {
    Type type = op.getType().getElementType();
    auto load = [&](const Index &first) {
      return b.load({buffers.inputs[0], first * getElementBytes(type)}, type,
                    width);
    };
    // Seeing an element twice changes neither a minimum nor a maximum.
    Value best = b.reduce(
        0, total / width, load(total - width),
        [&](const Index &i, ValueRange carried) {
          return Values{combineForReduce(b, op, carried[0], load(i * width))};
        })[0];
    for (int64_t half = width / 2; half != 0; half /= 2) {
      Value low = b.slice(best, 0, half);
      best = combineForReduce(b, op, low, b.slice(best, half, half));
    }
    b.store(best, {buffers.output, 0});
  };
  return Layer{.inputs = {op.getInput()}, .emit = emitWith(target, emit)};
}
