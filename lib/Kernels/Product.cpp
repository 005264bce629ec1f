//===- Product.cpp - Matmuls of two run-time operands ---------------------===//
//
// Nothing can be packed ahead, so the lanes run along the rows of the right
// operand as it lies. Each sum meets its terms in order, as in the loops.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"
#include "quant-opt/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

namespace {
struct ProductKernel {
  explicit ProductKernel(Operation *op);
  void operator()(KernelBuilder &b, const LayerBuffers &buffers) const {
    emitBatches(b, buffers, 0, {});
  }

  /// The first element of each operand and of the result.
  using Starts = std::array<Index, 3>;
  void emitBatches(KernelBuilder &b, const LayerBuffers &buffers, size_t axis,
                   const Starts &starts) const;
  void emitTile(KernelBuilder &b, const LayerBuffers &buffers,
                const Starts &starts, int64_t height, int64_t width) const;

  Operation *op;
  /// Of each operand and the result, all of one rank.
  std::array<Dims, 3> dims;
  int64_t rows, depth, columns;
};
} // namespace

ProductKernel::ProductKernel(Operation *op) : op(op) {
  std::array<Value, 3> tensors{op->getOperand(0), op->getOperand(1),
                               op->getResult(0)};
  int64_t rank =
      std::max<int64_t>(2, cast<ShapedType>(tensors[2].getType()).getRank());
  for (auto [own, tensor] : llvm::zip_equal(dims, tensors)) {
    auto type = cast<ShapedType>(tensor.getType());
    own.assign(rank - type.getRank(), 1);
    llvm::append_range(own, type.getShape());
  }
  rows = dims[2][rank - 2];
  depth = dims[0].back();
  columns = dims[2].back();
}

void ProductKernel::emitTile(KernelBuilder &b, const LayerBuffers &buffers,
                             const Starts &starts, int64_t height,
                             int64_t width) const {
  Type element = getMemoryType(op->getOperand(0));
  int64_t bytes = getElementBytes(element);
  int64_t lanes = b.target.lanes;
  int64_t vectors = llvm::divideCeilSigned(width, lanes);
  auto getSize = [&](int64_t v) { return std::min(lanes, width - v * lanes); };

  Value zero =
      b.bitcast(b.zeroRegister(), element.isF32() ? element : b.getI32Type());
  Values sums = b.reduce(
      0, depth, Values(height * vectors, zero),
      [&](const Index &k, ValueRange carried) {
        Values factors;
        for (int64_t v = 0; v < vectors; ++v) {
          Address from{buffers.inputs[1],
                       (starts[1] + k * columns + v * lanes) * bytes};
          factors.push_back(toFactor(
              b, b.load(from, element, getSize(v), lanes), op->getOperand(1)));
        }
        Values next;
        for (int64_t row = 0; row < height; ++row) {
          Value stored = b.loadScalar(
              {buffers.inputs[0], (starts[0] + row * depth + k) * bytes},
              element);
          Value input = vector::BroadcastOp::create(
              b, zero.getType(), toFactor(b, stored, op->getOperand(0)));
          for (Value factor : factors)
            next.push_back(multiplyAdd(b, carried[next.size()], input, factor));
        }
        return next;
      });

  int64_t resultBytes = getElementBytes(getElementTypeOrSelf(op->getResult(0)));
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    Index first = starts[2] + i / vectors * columns + i % vectors * lanes;
    b.store(b.slice(finishSum(b, op, sums[i]), 0, getSize(i % vectors)),
            {buffers.output, first * resultBytes});
  }
}

void ProductKernel::emitBatches(KernelBuilder &b, const LayerBuffers &buffers,
                                size_t axis, const Starts &starts) const {
  if (axis + 2 < dims[2].size()) {
    b.loop(dims[2][axis], [&](const Index &i) {
      Starts moved = starts;
      for (auto [start, own] : llvm::zip_equal(moved, dims))
        if (own[axis] != 1)
          start =
              start + i * llvm::product_of(ArrayRef(own).drop_front(axis + 1));
      emitBatches(b, buffers, axis + 1, moved);
    });
    return;
  }
  // The sums take half the registers.
  int64_t height = std::min(rows, b.target.registers / 4);
  b.forEachChunk(
      columns, 2 * b.target.lanes, [&](const Index &column, int64_t width) {
        b.loopOverShare(llvm::divideCeilSigned(rows, height),
                        [&](const Index &index) {
                          Index row = b.getSpanStart(index, height, rows);
                          emitTile(b, buffers,
                                   {starts[0] + row * depth, starts[1] + column,
                                    starts[2] + row * columns + column},
                                   height, width);
                        });
      });
}

std::optional<Layer> kernels::getProductLayer(Operation *op,
                                              const Target &target) {
  auto matmul = dyn_cast<MatMulOp>(op);
  if (!isa<BatchMatMulOp>(op) &&
      (!matmul || matmul.getBias() || matmul.getTransposeWeights() ||
       getQuantizedAxis(matmul.getWeights().getType())))
    return std::nullopt;
  return Layer{.inputs = op->getOperands(),
               .maxParts = divisible,
               .emit = emitWith(target, ProductKernel(op))};
}
