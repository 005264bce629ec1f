//===- Generic.cpp - Building linalg loops over buffers -------------------===//

#include "Generic.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

ArrayRef<int64_t> loops::getDims(Value shaped) {
  return cast<ShapedType>(shaped.getType()).getShape();
}

Value loops::viewSized(KernelBuilder &b, Value buffer,
                       ArrayRef<Polynomial> sizes, Type element,
                       const Index &byteOffset) {
  Dims dims;
  Values open;
  for (const Polynomial &size : sizes) {
    dims.push_back(size.getConstant().value_or(ShapedType::kDynamic));
    if (!size.isConstant())
      open.push_back(b.materialize(b.get(size)));
  }
  return memref::ViewOp::create(b, MemRefType::get(dims, element), buffer,
                                b.materialize(byteOffset), open);
}

Value loops::view(KernelBuilder &b, Value buffer, ArrayRef<int64_t> dims,
                  Type element, int64_t byteOffset) {
  return viewSized(b, buffer, llvm::to_vector_of<Polynomial>(dims), element,
                   byteOffset);
}

Value loops::viewBytes(KernelBuilder &b, Value buffer, Value tensor) {
  if (!isBounded(tensor.getType()))
    return buffer;
  return viewSized(
      b, buffer, countElements(tensor) * getElementBytes(getMemoryType(tensor)),
      b.getI8Type());
}

Value loops::viewAs(KernelBuilder &b, Value buffer, Value tensor) {
  return viewSized(b, buffer, getSizes(tensor), getMemoryType(tensor));
}

loops::ScratchLayout::Part loops::ScratchLayout::add(ArrayRef<Polynomial> sizes,
                                                     Type element) {
  // Padding can make a part of any size; all past the limit are refused alike.
  int64_t size = ranges.getAtMost(multiplyAll(sizes) * getElementBytes(element))
                     .getConstant()
                     .value_or(maxWorkspaceBytes + 1);
  Part part{Sizes(sizes), element, bytes};
  bytes += alignBuffer(std::clamp<int64_t>(size, 1, maxWorkspaceBytes + 1));
  return part;
}

loops::Access loops::broadcast(Value array, ArrayRef<int64_t> loops) {
  Builder b(array.getContext());
  Access access{array, {}};
  size_t counter = loops.size() - getDims(array).size();
  for (int64_t dim : getDims(array)) {
    access.subscripts.push_back(dim == loops[counter]
                                    ? b.getAffineDimExpr(counter)
                                    : b.getAffineConstantExpr(0));
    ++counter;
  }
  return access;
}

loops::Access loops::whole(Value array) {
  return broadcast(array, getDims(array));
}

void loops::generic(KernelBuilder &b, ArrayRef<Access> inputs,
                    const Access &output, BodyFn body) {
  SmallVector<Value> arrays;
  SmallVector<ArrayRef<AffineExpr>> subscripts;
  for (const Access &input : inputs) {
    // A sum over nothing leaves the output as it is.
    if (llvm::is_contained(getDims(input.array), 0))
      return;
    arrays.push_back(input.array);
    subscripts.emplace_back(input.subscripts);
  }
  subscripts.emplace_back(output.subscripts);
  auto maps = AffineMap::inferFromExprList(subscripts, b.getContext());
  SmallVector<utils::IteratorType> iterators;
  for (unsigned i = 0; i < maps.back().getNumDims(); ++i)
    iterators.push_back(maps.back().isFunctionOfDim(i)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
  linalg::GenericOp::create(
      b, arrays, output.array, maps, iterators,
      [&](OpBuilder &nested, Location, ValueRange elements) {
        OpBuilder::InsertionGuard guard(b);
        b.setInsertionPointToEnd(nested.getInsertionBlock());
        linalg::YieldOp::create(b, body(elements));
      });
}

void loops::forEachElement(KernelBuilder &b, Operation *op,
                           const KernelBuffers &buffers, BodyFn body) {
  Value result = op->getResult(0);
  Value output = viewAs(b, buffers.output, result);
  SmallVector<Access> inputs;
  for (auto [buffer, tensor] : llvm::zip(buffers.inputs, op->getOperands()))
    inputs.push_back(broadcast(viewAs(b, buffer, tensor), getDims(output)));
  generic(b, inputs, whole(output),
          [&](ValueRange v) { return body(v.drop_back()); });
}

loops::KeptAxes loops::getKeptAxes(Operation *op) {
  llvm::SmallBitVector reduced = getReducedAxes(op);
  KeptAxes kept;
  for (auto [axis, size] : llvm::enumerate(getSizes(op->getOperand(0)))) {
    if (reduced.test(axis))
      continue;
    kept.sizes.push_back(size);
    kept.counters.push_back(getAffineDimExpr(axis, op->getContext()));
  }
  return kept;
}

void loops::fill(KernelBuilder &b, Value array, Value value) {
  linalg::FillOp::create(b, value, array);
}

void loops::fillWithZero(KernelBuilder &b, Value array) {
  fill(
      b, array,
      arith::ConstantOp::create(b, b.getZeroAttr(getElementTypeOrSelf(array))));
}

void loops::copyShifted(KernelBuilder &b, Value source, Value target,
                        ArrayRef<int64_t> offsets) {
  Dims from;
  Dims to;
  Dims sizes;
  for (auto [offset, sourceSize, targetSize] :
       llvm::zip_equal(offsets, getDims(source), getDims(target))) {
    from.push_back(std::max<int64_t>(-offset, 0));
    to.push_back(std::max<int64_t>(offset, 0));
    sizes.push_back(std::min(sourceSize - from.back(), targetSize - to.back()));
    if (sizes.back() <= 0)
      return;
  }
  Dims strides(sizes.size(), 1);
  source = memref::SubViewOp::create(b, source, from, sizes, strides);
  target = memref::SubViewOp::create(b, target, to, sizes, strides);
  linalg::CopyOp::create(b, source, target);
}

Sizes loops::getPaddedSizes(const Polynomial &batch, const Window &window,
                            int64_t channels) {
  return {batch, window.y.padded(), window.x.padded(), channels};
}

void loops::padImage(KernelBuilder &b, Value image, Value padded,
                     const Window &window, Value value) {
  if (image.getType() == padded.getType() && !window.isPadded()) {
    linalg::CopyOp::create(b, image, padded);
    return;
  }
  fill(b, padded, value);
  copyShifted(b, image, padded, {0, window.y.before, window.x.before, 0});
}

Value loops::getRealZero(KernelBuilder &b, Value tensor) {
  Type type = getMemoryType(tensor);
  if (!isQuantized(tensor))
    return arith::ConstantOp::create(b, b.getZeroAttr(type));
  return arith::ConstantOp::create(
      b, b.getIntegerAttr(type, getQuantization(tensor.getType()).zeroPoint));
}

Value loops::getLowest(KernelBuilder &b, Value tensor) {
  if (!isQuantized(tensor))
    return arith::ConstantOp::create(
        b, b.getF32FloatAttr(-std::numeric_limits<float>::infinity()));
  StoredRange range = getQuantization(tensor.getType()).getStorageRange();
  return arith::ConstantIntOp::create(b, getMemoryType(tensor), range.min);
}

Value loops::getLarger(KernelBuilder &b, Value tensor, Value lhs, Value rhs) {
  if (!isQuantized(tensor))
    return arith::MaximumFOp::create(b, lhs, rhs);
  return maxStored(b, lhs, rhs, getQuantization(tensor.getType()).isSigned);
}
