//===- Elementwise.cpp - Elementwise arithmetic and casts -----------------===//

#include "Kernels.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qgraph::kernels;

namespace {
/// A loop over the result, and how far each operand moves in one iteration.
struct Axis {
  int64_t size;
  SmallVector<int64_t, 2> strides;
};

struct ElementwiseKernel {
  void operator()(KernelBuilder &b, const LayerBuffers &buffers) const;
  void emitAxis(KernelBuilder &b, size_t level, ArrayRef<Address> inputs,
                const Address &output) const;
  void emitChunk(KernelBuilder &b, ArrayRef<Address> inputs, int64_t size,
                 const Address &output) const;

  Operation *op;
  /// Outermost first.
  SmallVector<Axis> axes;
  /// An operand that is read from a table instead, which repeats it.
  std::optional<size_t> repeated;
  int64_t period = 0;
};
} // namespace

/// The result's axes, merged wherever every operand broadcasts them alike.
static SmallVector<Axis> collapseAxes(Operation *op) {
  ArrayRef<int64_t> result =
      cast<ShapedType>(op->getResult(0).getType()).getShape();
  SmallVector<int64_t, 2> inner(op->getNumOperands(), 1);
  SmallVector<Axis> axes;
  for (auto [fromEnd, size] : llvm::enumerate(llvm::reverse(result))) {
    if (size == 1)
      continue;
    Axis axis{size, {}};
    bool merges = !axes.empty();
    for (auto [i, type] : llvm::enumerate(op->getOperandTypes())) {
      ArrayRef<int64_t> dims = cast<ShapedType>(type).getShape();
      bool moves = fromEnd < dims.size() && dims.drop_back(fromEnd).back() != 1;
      axis.strides.push_back(moves ? inner[i] : 0);
      inner[i] *= moves ? size : 1;
      merges = merges && moves == (axes.back().strides[i] != 0);
    }
    if (merges)
      axes.back().size *= size;
    else
      axes.push_back(axis);
  }
  if (axes.empty())
    axes.push_back({1, inner});
  std::ranges::reverse(axes);
  return axes;
}

void ElementwiseKernel::emitChunk(KernelBuilder &b, ArrayRef<Address> inputs,
                                  int64_t size, const Address &output) const {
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

void ElementwiseKernel::emitAxis(KernelBuilder &b, size_t level,
                                 ArrayRef<Address> inputs,
                                 const Address &output) const {
  const Axis &axis = axes[level];
  auto advance = [&](const Index &position) {
    SmallVector<Address, 2> moved;
    for (auto [i, input] : llvm::enumerate(inputs))
      moved.push_back(input + (repeated == i ? b.remainder(position, period)
                                             : position * axis.strides[i]));
    return moved;
  };
  if (level + 1 == axes.size()) {
    b.forEachChunk(axis.size, b.target.registerBytes(),
                   [&](const Index &first, int64_t size) {
                     emitChunk(b, advance(first), size, output + first);
                   });
    return;
  }
  int64_t stride = 1;
  for (const Axis &inner : ArrayRef(axes).drop_front(level + 1))
    stride *= inner.size;
  b.loop(axis.size, [&](const Index &i) {
    emitAxis(b, level + 1, advance(i), output + i * stride);
  });
}

void ElementwiseKernel::operator()(KernelBuilder &b,
                                   const LayerBuffers &buffers) const {
  SmallVector<Address, 2> inputs;
  for (auto [i, buffer] : llvm::enumerate(buffers.inputs))
    inputs.push_back({repeated == i ? buffers.tables[0] : buffer, 0});
  emitAxis(b, 0, inputs, {buffers.output, 0});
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
  Layer layer{.inputs = op->getOperands()};
  repeatShortConstant(kernel, layer, target.registerBytes());
  layer.emit = emitWith(target, kernel);
  return layer;
}

std::optional<Layer> kernels::getCastLayer(Operation *op,
                                           const Target &target) {
  auto quantizeOp = dyn_cast<QuantizeOp>(op);
  auto type = cast<ShapedType>(quantizeOp ? op->getResult(0).getType()
                                          : op->getOperand(0).getType());
  if (!isPerTensor8Bit(type.getElementType()))
    return std::nullopt;
  Quantization q = getQuantization(type);
  auto emit = [=](KernelBuilder &b, const LayerBuffers &buffers) mutable {
    Address from{buffers.inputs[0], 0};
    Address to{buffers.output, 0};
    b.forEachChunk(type.getNumElements(), 2 * b.target.lanes,
                   [&](const Index &first, int64_t size) {
                     Value zeroPoint =
                         b.splat(b.getI32Type(), size, q.zeroPoint);
                     Value step = floatLike(b, zeroPoint, q.scale);
                     if (quantizeOp) {
                       Value real =
                           b.load(from + first * 4, b.getF32Type(), size);
                       b.store(quantize(b, real, step, zeroPoint, q.range,
                                        quantizeOp.getRounding()),
                               to + first);
                       return;
                     }
                     Value stored = b.load(from + first, b.getI8Type(), size);
                     b.store(dequantize(b, stored, q.isSigned, step, zeroPoint),
                             to + first * 4);
                   });
  };
  return Layer{.inputs = op->getOperands(), .emit = emitWith(target, emit)};
}
