//===- Elementwise.cpp - Elementwise arithmetic and casts -----------------===//

#include "Broadcast.h"
#include "Kernels.h"
#include "LinearAdd.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

namespace {
struct ElementwiseKernel {
  void operator()(KernelBuilder &b, const LayerBuffers &buffers) const;
  void emitChunk(KernelBuilder &b, ArrayRef<Address> inputs, int64_t size,
                 const Address &output) const;
  void emitLinearChunk(KernelBuilder &b, ArrayRef<Address> inputs, int64_t size,
                       const Address &output) const;

  Operation *op;
  /// Outermost first.
  SmallVector<Axis> axes;
  /// An operand that is read from a table instead, which repeats it.
  std::optional<size_t> repeated;
  int64_t period = 0;
  std::optional<LinearAdd> linear;
};
} // namespace

void ElementwiseKernel::emitLinearChunk(KernelBuilder &b,
                                        ArrayRef<Address> inputs, int64_t size,
                                        const Address &output) const {
  int64_t width = b.target.registerBytes();
  Values stored;
  for (auto [input, stride] : llvm::zip_equal(inputs, axes.back().strides))
    stored.push_back(stride == 0 ? b.loadSplat(input, b.getI8Type(), width)
                                 : b.load(input, b.getI8Type(), size, width));
  b.store(b.slice(linear->apply(b, stored), 0, size), output);
}

void ElementwiseKernel::emitChunk(KernelBuilder &b, ArrayRef<Address> inputs,
                                  int64_t size, const Address &output) const {
  if (linear)
    return emitLinearChunk(b, inputs, size, output);
  int64_t lanes = b.target.lanes;
  SmallVector<Values, 2> stored(llvm::divideCeil(size, lanes));
  for (auto [input, stride] : llvm::zip_equal(inputs, axes.back().strides)) {
    Values parts =
        stride == 0
            ? Values(stored.size(), b.loadSplat(input, b.getI8Type(), lanes))
            : b.loadBytesByLanes(input, size);
    for (auto [operands, part] : llvm::zip_equal(stored, parts))
      operands.push_back(part);
  }
  Values combined;
  for (ValueRange operands : stored)
    combined.push_back(combineOperands(
        b, op, operands, [&](Value value, Multiplier multiplier) {
          return scaleInOrder(b, value, multiplier);
        }));
  Epilogue(getRequantization(op)).storeUniform(b, combined, size, output);
}

void ElementwiseKernel::operator()(KernelBuilder &b,
                                   const LayerBuffers &buffers) const {
  forEachBroadcastChunk(
      b, axes, b.target.registerBytes(),
      [&](ArrayRef<Index> firsts, const Index &output, int64_t size) {
        SmallVector<Address, 2> inputs;
        for (auto [i, first] : llvm::enumerate(firsts))
          inputs.push_back(repeated == i ? Address{buffers.tables[0],
                                                   b.remainder(first, period)}
                                         : Address{buffers.inputs[i], first});
        emitChunk(b, inputs, size, {buffers.output, output});
      });
}

/// A constant for each of a few channels would leave most lanes idle. Repeating
/// it in a table lets the kernel run across pixels.
static void repeatShortConstant(ElementwiseKernel &kernel, Layer &layer,
                                int64_t chunk) {
  if (kernel.axes.size() != 2 || kernel.axes[1].size >= chunk ||
      llvm::is_contained(kernel.axes[1].strides, 0))
    return;
  auto [rows, channels] = std::pair(kernel.axes[0], kernel.axes[1]);
  size_t operand = rows.strides[0] == 0 ? 0 : 1;
  DenseElementsAttr constant;
  if (!matchPattern(kernel.op->getOperand(operand), m_Constant(&constant)))
    return;
  Bytes &table = layer.tables.emplace_back();
  while (std::ssize(table) < channels.size + chunk)
    table.append(getConstantBytes(constant));
  kernel.axes = {{rows.size * channels.size, channels.strides}};
  kernel.repeated = operand;
  kernel.period = channels.size;
}

Layer kernels::getElementwiseLayer(Operation *op, const Target &target) {
  ElementwiseKernel kernel{op, collapseAxes(op)};
  Layer layer{.inputs = op->getOperands(), .maxParts = divisible};
  repeatShortConstant(kernel, layer, target.registerBytes());
  // A few results are not worth the search.
  if (getTensorBytes(op->getResult(0).getType()) >= target.registerBytes())
    kernel.linear = LinearAdd::fit(op);
  if (kernel.linear)
    layer.kernel = "linear_" + op->getName().stripDialect().str();
  layer.emit = emitWith(target, kernel);
  return layer;
}
