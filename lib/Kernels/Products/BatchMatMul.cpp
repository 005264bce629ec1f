//===- BatchMatMul.cpp - Matmuls of two run-time operands -----------------===//
//
// Nothing can be packed ahead, so the lanes run along the rows of the right
// operand as it lies. Each float sum meets its terms in order, as in the loops.
//
//===----------------------------------------------------------------------===//

#include "WeightedSum.h"
#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

/// The registers of columns in a tile.
constexpr int64_t tileVectors = 2;

namespace {
struct ProductKernel {
  explicit ProductKernel(Operation *op);
  void operator()(KernelBuilder &b, const KernelBuffers &buffers) const {
    emitBatches(b, buffers, 0, {});
  }

  /// The first element of each operand and of the result.
  using Starts = std::array<Index, 3>;
  void emitBatches(KernelBuilder &b, const KernelBuffers &buffers, size_t axis,
                   const Starts &starts) const;
  void emitTile(KernelBuilder &b, const KernelBuffers &buffers,
                const Starts &starts, ArrayRef<Index> tileRows,
                int64_t width) const;

  /// Copies a tile's rows of the left operand to the scratch, as words.
  void stageRows(KernelBuilder &b, const KernelBuffers &buffers,
                 const Index &start, const Index &firstRow) const;
  int64_t getStagedDepth() const {
    return static_cast<int64_t>(
        llvm::alignTo(mostDepth, microkernel->traits.depth));
  }

  Operation *op;
  /// Of each operand and the result, all of one rank.
  std::array<Sizes, 3> sizes;
  Polynomial rows, depth, columns;
  int64_t mostRows, mostDepth;
  const LaneMicrokernel *microkernel = nullptr;
  /// The rows in a tile.
  int64_t height = 1;
};
} // namespace

ProductKernel::ProductKernel(Operation *op) : op(op) {
  std::array<Value, 3> tensors{op->getOperand(0), op->getOperand(1),
                               op->getResult(0)};
  int64_t rank =
      std::max<int64_t>(2, cast<ShapedType>(tensors[2].getType()).getRank());
  for (auto [own, tensor] : llvm::zip_equal(sizes, tensors)) {
    own = getSizes(tensor);
    own.insert(own.begin(), rank - own.size(), 1);
  }
  rows = sizes[2][rank - 2];
  depth = sizes[0].back();
  columns = sizes[2].back();
  Ranges ranges(op);
  mostRows = *ranges.getAtMost(rows).getConstant();
  mostDepth = *ranges.getAtMost(depth).getConstant();
}

/// Stored bytes less their zero point.
static Value toCentredWords(KernelBuilder &b, Value stored, Value tensor) {
  Quantization type = getQuantization(tensor.getType());
  Value words = toWords(b, stored, type.isSigned);
  return b.createOrFold<arith::SubIOp>(words,
                                       intLike(b, words, type.zeroPoint));
}

void ProductKernel::stageRows(KernelBuilder &b, const KernelBuffers &buffers,
                              const Index &start, const Index &firstRow) const {
  b.loop(height, [&](const Index &row) {
    Address from{buffers.inputs[0],
                 start +
                     b.times(b.min(firstRow + row, b.get(rows) - 1), depth)};
    Address to{buffers.scratch, row * (2 * getStagedDepth())};
    b.forEachChunk(
        b.get(depth), 2 * b.target.lanes, [&](const Index &k, int64_t size) {
          Value stored = b.load(from + k, b.getI8Type(), size);
          b.store(toCentredWords(b, stored, op->getOperand(0)), to + k * 2);
        });
  });
}

void ProductKernel::emitTile(KernelBuilder &b, const KernelBuffers &buffers,
                             const Starts &starts, ArrayRef<Index> tileRows,
                             int64_t width) const {
  Type element = getMemoryType(op->getOperand(0));
  int64_t bytes = getElementBytes(element);
  int64_t lanes = b.target.lanes;
  int64_t vectors = llvm::divideCeilSigned(width, lanes);
  auto getSize = [&](int64_t v) { return std::min(lanes, width - v * lanes); };

  bool isFloat = element.isF32();
  Tile tile{height, vectors};
  int64_t stepTerms = microkernel->traits.depth;
  // The terms of a step go side by side in each lane, and zeros past the last.
  auto loadFactors = [&](const Index &k, int64_t terms, int64_t v) {
    Values rows;
    for (int64_t term = 0; term < terms; ++term) {
      Address from{buffers.inputs[1],
                   (starts[1] + b.times(k + term, columns) + v * lanes) *
                       bytes};
      Value row = b.load(from, element, getSize(v), lanes);
      rows.push_back(isFloat ? row : toCentredWords(b, row, op->getOperand(1)));
    }
    while (std::ssize(rows) < stepTerms)
      rows.push_back(intLike(b, rows[0], 0));
    return b.interleave(rows);
  };
  auto step = [&](const Index &k, int64_t terms, ValueRange carried) {
    auto inputs = llvm::map_to_vector(llvm::seq(height), [&](int64_t row) {
      return isFloat
                 ? Address{buffers.inputs[0],
                           (starts[0] + b.times(tileRows[row], depth) + k) * 4}
                 : Address{buffers.scratch, (k + row * getStagedDepth()) * 2};
    });
    return microkernel->step(b, tile, carried, inputs, [&](int64_t v) {
      return loadFactors(k, terms, v);
    });
  };
  assert(stepTerms <= 2 && "one term may be left over");
  Index steps = b.quotient(b.get(depth), stepTerms);
  Values sums = b.reduce(0, steps, Values(height * vectors, b.zeroRegister()),
                         [&](const Index &i, ValueRange carried) {
                           return step(i * stepTerms, stepTerms, carried);
                         });
  if (stepTerms != 1)
    sums = b.reduce(steps * stepTerms, b.get(depth), sums,
                    [&](const Index &k, ValueRange carried) {
                      return step(k, 1, carried);
                    });

  int64_t resultBytes = getElementBytes(getElementTypeOrSelf(op->getResult(0)));
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    Index first = starts[2] + b.times(tileRows[i / vectors], columns) +
                  i % vectors * lanes;
    b.store(b.slice(finishSum(b, op, b.bitcast(sums[i], getSumType(op))), 0,
                    getSize(i % vectors)),
            {buffers.output, first * resultBytes});
  }
}

void ProductKernel::emitBatches(KernelBuilder &b, const KernelBuffers &buffers,
                                size_t axis, const Starts &starts) const {
  if (axis + 2 < sizes[2].size()) {
    b.loop(b.get(sizes[2][axis]), [&](const Index &i) {
      Starts moved = starts;
      for (auto [start, own] : llvm::zip_equal(moved, sizes))
        if (own[axis] != 1)
          start = start + b.times(i, getStrides(own)[axis]);
      emitBatches(b, buffers, axis + 1, moved);
    });
    return;
  }
  // Past the last row, a tile repeats it.
  b.loopOverShare(
      b.quotient(b.get(rows) + (height - 1), height), [&](const Index &tile) {
        auto tileRows =
            llvm::map_to_vector(llvm::seq(height), [&](int64_t row) {
              return b.min(tile * height + row, b.get(rows) - 1);
            });
        bool areWhole = rows.isConstant() && mostRows % height == 0;
        for (int64_t row = 0; areWhole && row < height; ++row)
          tileRows[row] = tile * height + row;
        if (isQuantized(op->getOperand(0)))
          stageRows(b, buffers, starts[0], tile * height);
        b.forEachChunk(
            b.get(columns), tileVectors * b.target.lanes,
            [&](const Index &column, int64_t width) {
              emitTile(b, buffers,
                       {starts[0], starts[1] + column, starts[2] + column},
                       tileRows, width);
            });
      });
}

static bool isPlainProduct(Operation *op) {
  auto matmul = dyn_cast<MatMulOp>(op);
  if (!isa<BatchMatMulOp>(op) &&
      (!matmul || matmul.getBias() || matmul.getTransposeWeights() ||
       getQuantizedAxis(matmul.getWeights().getType())))
    return false;
  return !getSumType(op).isInteger(64) &&
         llvm::none_of(op->getOperands(), isQuantizedTo16Bits);
}

/// Bytes less their zero point need words.
static auto getMicrokernels(Operation *op, const Target &target) {
  FactorKind kind =
      isQuantized(op->getOperand(0)) ? FactorKind::Words : FactorKind::Floats;
  return llvm::make_filter_range(
      target.getLaneMicrokernels(),
      [kind](const Microkernel &each) { return each.traits.kind == kind; });
}

ProductPlanAttr qexec::planProduct(Operation *op, const Target &target) {
  if (!isPlainProduct(op))
    return {};
  // The sums take half the registers.
  int64_t rows = target.registers / 2 / tileVectors;
  return ProductPlanAttr::get(op->getContext(),
                              getMicrokernels(op, target).begin()->traits.name,
                              std::min(rows, ProductKernel(op).mostRows));
}

FailureOr<Kernel> qexec::getPlannedKernel(ProductPlanAttr plan, Operation *op,
                                          const Target &target) {
  if (!isPlainProduct(op))
    return emitPlanError(op) << "it is no plain matmul of 8 bits or floats";
  ProductKernel kernel(op);
  kernel.microkernel =
      findMicrokernel(getMicrokernels(op, target), plan.getMicrokernel(), op);
  kernel.height = plan.getRows();
  if (!kernel.microkernel ||
      failed(verifyPlanRange(op, "rows", kernel.height, 1, kernel.mostRows)) ||
      failed(verifyTile(op, *kernel.microkernel, {kernel.height, tileVectors},
                        kernel.mostRows, tileVectors * target.lanes)))
    return failure();
  int64_t scratchBytes = isQuantized(op->getOperand(0))
                             ? 2 * kernel.height * kernel.getStagedDepth()
                             : 0;
  return Kernel{.inputs = op->getOperands(),
                .scratchBytes = scratchBytes,
                .isDivisible = true,
                .emit = kernel};
}
