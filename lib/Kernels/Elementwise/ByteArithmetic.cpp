//===- ByteArithmetic.cpp - 8-bit add, sub, mul and requantize ------------===//

#include "Kernels/Broadcast.h"
#include "Kernels/Epilogue.h"
#include "Kernels/Families.h"
#include "LinearAdd.h"

#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

namespace {
struct ElementwiseKernel {
  FailureOr<Tables> pack(const Target &target) const;
  void operator()(KernelBuilder &b, const Stretch &stretch) const;
  /// An operand whose stride is zero stands still.
  void emitChunk(KernelBuilder &b, ArrayRef<Address> inputs,
                 ArrayRef<Polynomial> strides, int64_t size,
                 const Address &output) const;
  void emitLinearChunk(KernelBuilder &b, ArrayRef<Address> inputs,
                       ArrayRef<Polynomial> strides, int64_t size,
                       const Address &output) const;

  Operation *op;
  bool floatScale;
  /// An operand that is read from a table instead, which repeats it.
  std::optional<size_t> repeated;
  int64_t period = 0;
  std::optional<LinearAdd> linear;
};
} // namespace

/// Nothing if `floatScale` is not exact for all that `op` can hand to it.
static std::optional<Epilogue> getEpilogue(Operation *op, const Target &target,
                                           bool floatScale) {
  int64_t reach = 1;
  for (Type operand : op->getOperandTypes()) {
    Quantization any = getQuantization(operand);
    any.range = any.getStorageRange();
    reach *= any.getReach();
  }
  Epilogue epilogue(getRequantization(op), target, floatScale);
  if (floatScale && !epilogue.prove(SumRange{-reach, reach}))
    return std::nullopt;
  return epilogue;
}

void ElementwiseKernel::emitLinearChunk(KernelBuilder &b,
                                        ArrayRef<Address> inputs,
                                        ArrayRef<Polynomial> strides,
                                        int64_t size,
                                        const Address &output) const {
  int64_t width = b.target.registerBytes();
  Values stored;
  for (auto [input, stride] : llvm::zip_equal(inputs, strides))
    stored.push_back(stride == 0 ? b.loadSplat(input, b.getI8Type(), width)
                                 : b.load(input, b.getI8Type(), size, width));
  b.store(b.slice(linear->apply(b, stored), 0, size), output);
}

void ElementwiseKernel::emitChunk(KernelBuilder &b, ArrayRef<Address> inputs,
                                  ArrayRef<Polynomial> strides, int64_t size,
                                  const Address &output) const {
  if (linear && !b.target.isMicrocontroller())
    return emitLinearChunk(b, inputs, strides, size, output);
  int64_t lanes = b.target.lanes;
  SmallVector<Values, 2> stored(llvm::divideCeil(size, lanes));
  for (auto [input, stride] : llvm::zip_equal(inputs, strides)) {
    Values parts =
        stride == 0
            ? Values(stored.size(), b.loadSplat(input, b.getI8Type(), lanes))
            : b.loadBytesByLanes(input, size);
    for (auto [operands, part] : llvm::zip_equal(stored, parts))
      operands.push_back(part);
  }
  if (linear) {
    for (int64_t first = 0; first < size; first += lanes)
      b.store(b.slice(linear->applyByLanes(b, stored[first / lanes]), 0,
                      std::min(lanes, size - first)),
              output + first);
    return;
  }
  Values combined;
  for (ValueRange operands : stored)
    combined.push_back(combineOperands(
        b, op, operands, [&](Value value, Multiplier multiplier) {
          return scaleInOrder(b, value, multiplier);
        }));
  getEpilogue(op, b.target, floatScale)
      ->storeUniform(b, combined, size, output);
}

void ElementwiseKernel::operator()(KernelBuilder &b,
                                   const Stretch &stretch) const {
  SmallVector<Axis> axes = stretch.axes;
  bool repeats = repeated && axes.size() == 2 && axes[1].size == period;
  if (repeats)
    axes = {{axes[0].size * period, axes[1].strides}};
  forEachBroadcastChunk(
      b, axes, b.target.registerBytes(),
      [&](ArrayRef<Index> firsts, const Index &output, int64_t size) {
        SmallVector<Address, 2> inputs;
        for (auto [i, first] : llvm::enumerate(firsts))
          inputs.push_back(
              repeats && repeated == i
                  ? Address{stretch.tables[0], b.remainder(first, period)}
                  : stretch.inputs[i] + first);
        emitChunk(b, inputs, axes.back().strides, size,
                  stretch.output + output);
      });
}

/// The operand that is a constant for each channel, if the other is whole.
static std::optional<size_t> findChannelConstant(Operation *op,
                                                 ArrayRef<Axis> axes) {
  if (axes.size() != 2 || !axes[1].size.isConstant() ||
      llvm::is_contained(axes[1].strides, Polynomial(0)))
    return std::nullopt;
  size_t operand = axes[0].strides[0] == 0 ? 0 : 1;
  if (!matchPattern(op->getOperand(operand), m_Constant()))
    return std::nullopt;
  return operand;
}

ElementwisePlanAttr qexec::planByteArithmetic(Operation *op,
                                              const Target &target,
                                              bool mayScaleInFloats) {
  if (!isByteArithmetic(op))
    return {};
  // A few channels would leave most lanes idle.
  SmallVector<Axis> axes = collapseAxes(op->getOperands(), op->getResult(0));
  bool repeats = findChannelConstant(op, axes) &&
                 axes.back().size.getConstant() < target.registerBytes();
  // A few results are not worth the search.
  std::optional<LinearAdd> linear;
  if (getTensorBytes(op->getResult(0).getType()) >= target.registerBytes())
    linear = LinearAdd::get(op);
  std::optional<LinearAdd::Offsets> exact =
      linear ? linear->findExactOffsets() : std::nullopt;
  return ElementwisePlanAttr::get(
      op->getContext(), repeats,
      exact ? std::optional(exact->least) : std::nullopt,
      mayScaleInFloats && takesFloatScale(op, target) &&
          getEpilogue(op, target, /*floatScale=*/true));
}

FailureOr<Tables> ElementwiseKernel::pack(const Target &target) const {
  if (linear) {
    std::optional<LinearAdd::Offsets> exact = linear->findExactOffsets();
    if (!exact)
      return emitPlanError(op) << "no linear form gives all its results";
    if (failed(verifyPlanRange(op, "linear_offset", linear->offset,
                               exact->least, exact->most)))
      return failure();
  }
  if (!getEpilogue(op, target, floatScale))
    return emitUnprovedError(op);
  if (!repeated)
    return Tables();
  DenseElementsAttr constant;
  matchPattern(op->getOperand(*repeated), m_Constant(&constant));
  Bytes table;
  while (std::ssize(table) < period + target.registerBytes())
    table.append(getConstantBytes(constant));
  return oneTable(table);
}

FailureOr<Kernel> qexec::getPlannedKernel(ElementwisePlanAttr plan,
                                          Operation *op, const Target &target) {
  if (!isByteArithmetic(op))
    return emitPlanError(op) << "it is no two-step arithmetic on 8 bits";
  ElementwiseKernel emitter{op, plan.getFloatScale()};
  if (failed(verifyFloatScale(emitter.floatScale, op, target)))
    return failure();
  if (plan.getRepeatConstant()) {
    SmallVector<Axis> axes = collapseAxes(op->getOperands(), op->getResult(0));
    emitter.repeated = findChannelConstant(op, axes);
    if (!emitter.repeated)
      return emitPlanError(op) << "it has no constant for each channel";
    emitter.period = *axes[1].size.getConstant();
  }
  if (std::optional<int64_t> offset = plan.getLinearOffset()) {
    emitter.linear = LinearAdd::get(op);
    if (!emitter.linear)
      return emitPlanError(op) << "it has no linear form";
    emitter.linear->offset = *offset;
  }
  Kernel kernel = getPointwiseKernel(op, op->getOperands(),
                                     emitter.repeated ? 1 : 0, emitter);
  if (emitter.linear)
    kernel.name = "linear_" + op->getName().stripDialect().str();
  kernel.pack = [emitter, &target] { return emitter.pack(target); };
  return kernel;
}
