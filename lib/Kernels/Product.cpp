//===- Product.cpp - Matmuls of two run-time operands ---------------------===//
//
// Nothing can be packed ahead, so the lanes run along the rows of the right
// operand as it lies. Each float sum meets its terms in order, as in the loops.
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"
#include "Kernels.h"
#include "quant-opt/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

namespace {
struct ProductKernel {
  ProductKernel(Operation *op, const Target &target);
  void operator()(KernelBuilder &b, const LayerBuffers &buffers) const {
    emitBatches(b, buffers, 0, {});
  }

  /// The first element of each operand and of the result.
  using Starts = std::array<Index, 3>;
  void emitBatches(KernelBuilder &b, const LayerBuffers &buffers, size_t axis,
                   const Starts &starts) const;
  void emitTile(KernelBuilder &b, const LayerBuffers &buffers,
                const Starts &starts, int64_t width) const;

  /// Copies a tile's rows of the left operand to the scratch, as words.
  void stageRows(KernelBuilder &b, const LayerBuffers &buffers,
                 const Index &first) const;
  int64_t getStagedDepth() const { return depth + depth % 2; }

  Operation *op;
  /// Of each operand and the result, all of one rank.
  std::array<Dims, 3> dims;
  int64_t rows, depth, columns;
  /// The rows in a tile.
  int64_t height;
};
} // namespace

ProductKernel::ProductKernel(Operation *op, const Target &target) : op(op) {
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
  // The sums take half the registers.
  height = std::min(rows, target.registers / 4);
}

/// Stored bytes less their zero point.
static Value toWords(KernelBuilder &b, Value stored, Value tensor) {
  Quantization type = getQuantization(tensor.getType());
  Value words = toDotInputs(b, DotKind::Words, stored, type.isSigned);
  return b.createOrFold<arith::SubIOp>(words,
                                       intLike(b, words, type.zeroPoint));
}

void ProductKernel::stageRows(KernelBuilder &b, const LayerBuffers &buffers,
                              const Index &first) const {
  b.loop(height, [&](const Index &row) {
    Address to{buffers.scratch, row * (2 * getStagedDepth())};
    b.forEachChunk(
        depth, 2 * b.target.lanes, [&](const Index &k, int64_t size) {
          Value stored = b.load({buffers.inputs[0], first + row * depth + k},
                                b.getI8Type(), size);
          b.store(toWords(b, stored, op->getOperand(0)), to + k * 2);
        });
    b.fill(to + 2 * depth, getStagedDepth() - depth, b.getI16Type(), 0);
  });
}

void ProductKernel::emitTile(KernelBuilder &b, const LayerBuffers &buffers,
                             const Starts &starts, int64_t width) const {
  Type element = getMemoryType(op->getOperand(0));
  int64_t bytes = getElementBytes(element);
  int64_t lanes = b.target.lanes;
  int64_t vectors = llvm::divideCeilSigned(width, lanes);
  auto getSize = [&](int64_t v) { return std::min(lanes, width - v * lanes); };

  bool isFloat = element.isF32();
  DotKind kind = isFloat ? DotKind::Floats : DotKind::Words;
  // The terms of a step go side by side in each lane.
  auto step = [&](const Index &k, int64_t terms, ValueRange carried) {
    Values factors;
    for (int64_t v = 0; v < vectors; ++v) {
      Values rows;
      for (int64_t term = 0; term < terms; ++term) {
        Address from{buffers.inputs[1],
                     (starts[1] + (k + term) * columns + v * lanes) * bytes};
        rows.push_back(b.load(from, element, getSize(v), lanes));
      }
      factors.push_back(
          isFloat ? rows[0]
                  : toWords(b,
                            b.shuffle(rows.front(), rows.back(), 2 * lanes,
                                      [&](int64_t lane) {
                                        return lane % 2 * lanes + lane / 2;
                                      }),
                            op->getOperand(1)));
    }
    Values next;
    for (int64_t row = 0; row < height; ++row) {
      Address from =
          isFloat
              ? Address{buffers.inputs[0], (starts[0] + row * depth + k) * 4}
              : Address{buffers.scratch, (k + row * getStagedDepth()) * 2};
      Value inputs = b.loadSplat(from, b.getI32Type(), lanes);
      for (Value factor : factors)
        next.push_back(dot(b, kind, carried[next.size()], inputs, factor));
    }
    return next;
  };
  int64_t terms = getDotDepth(kind);
  Values sums =
      b.reduce(0, depth / terms, Values(height * vectors, b.zeroRegister()),
               [&](const Index &i, ValueRange carried) {
                 return step(i * terms, terms, carried);
               });
  if (depth % terms != 0)
    sums = step(depth - 1, 1, sums);

  int64_t resultBytes = getElementBytes(getElementTypeOrSelf(op->getResult(0)));
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    Index first = starts[2] + i / vectors * columns + i % vectors * lanes;
    b.store(b.slice(finishSum(b, op, b.bitcast(sums[i], getSumType(op))), 0,
                    getSize(i % vectors)),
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
  b.loopOverShare(
      llvm::divideCeilSigned(rows, height), [&](const Index &index) {
        Index row = b.getSpanStart(index, height, rows);
        if (isQuantized(op->getOperand(0)))
          stageRows(b, buffers, starts[0] + row * depth);
        b.forEachChunk(columns, 2 * b.target.lanes,
                       [&](const Index &column, int64_t width) {
                         emitTile(b, buffers,
                                  {starts[0] + row * depth, starts[1] + column,
                                   starts[2] + row * columns + column},
                                  width);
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
  if (getSumType(op).isInteger(64) ||
      llvm::any_of(op->getOperands(), isQuantizedTo16Bits))
    return std::nullopt;
  ProductKernel kernel(op, target);
  int64_t scratchBytes = isQuantized(op->getOperand(0))
                             ? 2 * kernel.height * kernel.getStagedDepth()
                             : 0;
  return Layer{.inputs = op->getOperands(),
               .scratchBytes = scratchBytes,
               .maxParts = divisible,
               .emit = emitWith(target, kernel)};
}
