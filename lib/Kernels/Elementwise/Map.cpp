//===- Map.cpp - Any pointwise op, a register at a time -------------------===//

#include "Kernels/Broadcast.h"
#include "Kernels/Families.h"
#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

Kernel qexec::getMapKernel(Operation *op) {
  auto emit = [op](KernelBuilder &b, const Stretch &stretch) {
    const Axis &inner = stretch.axes.back();
    Type resultType = getMemoryType(op->getResult(0));
    auto emitChunk = [&](ArrayRef<Index> inputs, const Index &output,
                         int64_t size) {
      // An operand that stands still is a scalar, so that LLVM hoists all that
      // is derived from it.
      Values stored;
      for (auto [i, operand] : llvm::enumerate(op->getOperands())) {
        Type type = getMemoryType(operand);
        Address from = stretch.inputs[i] + inputs[i] * getElementBytes(type);
        stored.push_back(inner.strides[i] == 0 ? b.loadScalar(from, type)
                                               : b.load(from, type, size));
      }
      Value result = b.createOrFold<vector::BroadcastOp>(
          VectorType::get({size}, resultType), computeElement(b, op, stored));
      b.store(result, stretch.output + output * getElementBytes(resultType));
    };
    forEachBroadcastChunk(b, stretch.axes, 2 * b.target.lanes, emitChunk);
  };
  return getPointwiseKernel(op, op->getOperands(), /*numTables=*/0, emit);
}
