//===- Elements.cpp - Bodies of map, compare and reduce -------------------===//

#include "quant-opt/Dialect/Elements.h"
#include "quant-opt/Dialect/Elementary.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "quant-opt/Dialect/Arithmetic.h"

using namespace mlir;
using namespace mlir::qgraph;

Type qgraph::getMemoryType(Value tensor) {
  Type scalar = getScalarType(tensor);
  return scalar.isInteger(1) ? IntegerType::get(scalar.getContext(), 8)
                             : scalar;
}

/// If one of `values` is a vector, makes them all so, and returns it.
static Value matchLanes(ImplicitLocOpBuilder &b,
                        MutableArrayRef<Value> values) {
  auto isVector = [](Value value) { return isa<VectorType>(value.getType()); };
  Value *found = llvm::find_if(values, isVector);
  if (found == values.end())
    return {};
  for (Value &value : values)
    if (!isVector(value))
      value = vector::BroadcastOp::create(
          b, withElement(*found, value.getType()), value);
  return *found;
}

/// Emits the scalar ops of `body` for `elements`, and gives what it yields.
static Value inlineBody(ImplicitLocOpBuilder &b, Block &body,
                        ValueRange elements) {
  IRMapping mapping;
  mapping.map(body.getArguments(), elements);
  for (Operation &op : body.without_terminator()) {
    auto operands = llvm::map_to_vector(
        op.getOperands(), [&](Value v) { return mapping.lookup(v); });
    Value lanes = matchLanes(b, operands);
    Operation *copy = b.clone(op, mapping);
    copy->setOperands(operands);
    if (lanes)
      for (Value result : copy->getResults())
        result.setType(withElement(lanes, result.getType()));
  }
  return mapping.lookup(body.back().getOperand(0));
}

Value qgraph::computeFormula(ImplicitLocOpBuilder &b, ValueRange operands,
                             function_ref<Formula(ArrayRef<Formula>)> formula) {
  ImplicitLocOpBuilder inner(b.getLoc(), b.getContext());
  OwningOpRef<MapOp> map = MapOp::create(
      inner, UnrankedTensorType::get(b.getF32Type()), ValueRange());
  Block *body = inner.createBlock(&map->getRegion());
  auto scalars = llvm::map_to_vector(operands, [&](Value operand) {
    return Formula::ofScalar(
        body->addArgument(getElementTypeOrSelf(operand), b.getLoc()));
  });
  YieldOp::create(inner, formula(scalars).emit(inner));
  return inlineBody(b, *expandElementaryFunctions(*map)->getBody(), operands);
}

static Value compare(ImplicitLocOpBuilder &b, CompareOp op,
                     MutableArrayRef<Value> values) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  // Indexed by `Comparison`.
  constexpr F onFloats[] = {F::OEQ, F::UNE, F::OLT, F::OLE, F::OGT, F::OGE};
  constexpr I onSigned[] = {I::eq, I::ne, I::slt, I::sle, I::sgt, I::sge};
  constexpr I onUnsigned[] = {I::eq, I::ne, I::ult, I::ule, I::ugt, I::uge};
  if (op.getRescaleAttr()) {
    for (auto [value, type] : llvm::zip_equal(values, op->getOperandTypes())) {
      Quantization operand = getQuantization(type);
      value = centre(b, value, operand);
      value = arith::ShLIOp::create(b, value, intLike(b, value, 8));
      value = scale(b, value, splitRatio(operand.scale));
    }
  }
  matchLanes(b, values);
  auto relation = static_cast<size_t>(op.getRelation());
  Type element = getElementTypeOrSelf(op.getLhs());
  if (element.isF32())
    return arith::CmpFOp::create(b, onFloats[relation], values[0], values[1]);
  bool isUnsigned = element.isUnsignedInteger() || element.isInteger(1);
  return arith::CmpIOp::create(
      b, (isUnsigned ? onUnsigned : onSigned)[relation], values[0], values[1]);
}

static Value toReal(ImplicitLocOpBuilder &b, Value stored, Value tensor) {
  if (!isQuantized(tensor))
    return stored;
  Quantization type = getQuantization(tensor.getType());
  Value step = floatLike(b, stored, type.scale);
  Value zeroPoint = splatLike(b, stored, b.getI32IntegerAttr(type.zeroPoint));
  return dequantize(b, stored, type.isSigned, step, zeroPoint);
}

/// Dequantizes what is quantized, computes in float32 and stores the result.
static Value computeInFloat(ImplicitLocOpBuilder &b, Operation *op,
                            MutableArrayRef<Value> values) {
  for (auto [value, tensor] : llvm::zip_equal(values, op->getOperands()))
    value = toReal(b, value, tensor);
  matchLanes(b, values);
  Value real = values[0];
  if (isa<AddOp>(op))
    real = arith::AddFOp::create(b, real, values[1]);
  else if (isa<SubOp>(op))
    real = arith::SubFOp::create(b, real, values[1]);
  else if (isa<MulOp>(op))
    real = arith::MulFOp::create(b, real, values[1]);
  if (!isQuantized(op->getResult(0)))
    return clampFloat(b, real, op->getAttrOfType<ArrayAttr>("clamp"));

  Quantization type = getResultQuantization(op);
  auto cast = dyn_cast<QuantizeOp>(op);
  Value zeroPoint = splatLike(b, real, b.getI32IntegerAttr(type.zeroPoint));
  return quantize(b, real, floatLike(b, real, type.scale), zeroPoint, type,
                  cast ? cast.getRounding() : Rounding::TiesEven);
}

static bool hasChannelScales(Type tensor) {
  return getQuantizedAxis(tensor).has_value();
}

static bool computesInIntegers(Operation *op) {
  auto rescale = op->getAttrOfType<RescaleAttr>("rescale");
  return isa<RequantizeOp>(op) ||
         (isa<AddOp, MulOp, SubOp>(op) && rescale &&
          rescale.getMethod() == RescaleMethod::TwoStep);
}

bool qgraph::isByteArithmetic(Operation *op) {
  return computesInIntegers(op) && !isQuantizedTo16Bits(op->getResult(0)) &&
         llvm::none_of(op->getOperands(), isQuantizedTo16Bits);
}

bool qgraph::canComputeElement(Operation *op) {
  return op->hasTrait<IsPointwise>() && !op->hasTrait<IsView>() &&
         llvm::none_of(op->getOperandTypes(), hasChannelScales) &&
         !hasChannelScales(op->getResult(0).getType());
}

Value qgraph::computeElement(ImplicitLocOpBuilder &b, Operation *op,
                             ValueRange stored) {
  assert(canComputeElement(op) && "the op has no formula for an element");
  SmallVector<Value> elements(stored);
  if (computesInIntegers(op)) {
    matchLanes(b, elements);
    return computeInIntegers(b, op, elements);
  }
  if (!isa<CompareOp, MapOp>(op))
    return computeInFloat(b, op, elements);
  for (auto [element, tensor] : llvm::zip_equal(elements, op->getOperands()))
    if (getScalarType(tensor).isInteger(1))
      element = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, element,
                                      intLike(b, element, 0));
  auto map = dyn_cast<MapOp>(op);
  Value result =
      map ? inlineBody(b, *expandElementaryFunctions(map)->getBody(), elements)
          : compare(b, cast<CompareOp>(op), elements);
  if (!getElementTypeOrSelf(result).isInteger(1))
    return result;
  return arith::ExtUIOp::create(b, withElement(result, b.getI8Type()), result);
}

static arith::AtomicRMWKind getKind(Reduction kind, Type element) {
  using enum arith::AtomicRMWKind;
  bool isFloat = element.isF32();
  switch (kind) {
  case Reduction::Min:
    return isFloat ? minimumf : mins;
  case Reduction::Max:
    return isFloat ? maximumf : maxs;
  case Reduction::Sum:
    return isFloat ? addf : addi;
  case Reduction::Product:
    return isFloat ? mulf : muli;
  }
  llvm_unreachable("unknown reduction");
}

TypedAttr qgraph::getNeutralElement(Reduction kind, Type element) {
  OpBuilder b(element.getContext());
  return arith::getIdentityValueAttr(getKind(kind, element), element, b,
                                     b.getUnknownLoc());
}

Value qgraph::combine(ImplicitLocOpBuilder &b, Reduction kind, Value total,
                      Value element) {
  return arith::getReductionOp(getKind(kind, getElementTypeOrSelf(total)), b,
                               b.getLoc(), total, element);
}

TypedAttr qgraph::getNeutralElement(ReduceOp op) {
  return getNeutralElement(op.getKind(), op.getType().getElementType());
}

Value qgraph::combineForReduce(ImplicitLocOpBuilder &b, ReduceOp op,
                               Value total, Value element) {
  return combine(b, op.getKind(), total, element);
}
