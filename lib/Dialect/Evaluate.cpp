//===- Evaluate.cpp - Ops on constants ------------------------------------===//

#include "quant-opt/Dialect/Evaluate.h"
#include "OpSupport.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Traits.h"
#include "quant-opt/Dialect/Elements.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;

int32_t qgraph::quantizeValue(float real, const Quantization &type,
                              Rounding rounding) {
  float steps = real / type.scale;
  if (std::isnan(steps))
    steps = 0;
  else if (rounding == Rounding::TiesEven)
    steps = std::nearbyint(steps);
  else if (rounding == Rounding::TiesUp)
    steps = static_cast<float>(std::floor(steps + 0.5));
  return type.storeSteps(steps);
}

double qgraph::getRatio(RatioPrecision precision, double a, double b,
                        double c) {
  switch (precision) {
  case RatioPrecision::F64:
    return a * b / c;
  case RatioPrecision::F32Product:
    return static_cast<float>(a * b) / c;
  case RatioPrecision::F32:
    return static_cast<float>(a * b) / static_cast<float>(c);
  }
  llvm_unreachable("unknown precision");
}

static int32_t readByte(char byte, bool isSigned) {
  return isSigned ? static_cast<int8_t>(byte) : static_cast<uint8_t>(byte);
}

SmallVector<int32_t> qgraph::getStoredValues(DenseElementsAttr constant) {
  bool isSigned = !constant.getElementType().isUnsignedInteger();
  if (!constant.getElementType().isInteger(8))
    return llvm::map_to_vector<12>(
        constant.getValues<APInt>(), [&](const APInt &value) {
          return static_cast<int32_t>(isSigned ? value.getSExtValue()
                                               : value.getZExtValue());
        });
  return llvm::map_to_vector<12>(getConstantBytes(constant), [&](char byte) {
    return readByte(byte, isSigned);
  });
}

DenseElementsAttr qgraph::broadcastConstant(DenseElementsAttr constant,
                                            ArrayRef<int64_t> dims) {
  ShapedType type = constant.getType().clone(dims);
  if (type.getNumElements() == constant.size())
    return constant.reshape(type);

  // From the innermost axis out, repeat each run of the axes done so far.
  ArrayRef<int64_t> own = constant.getType().getShape();
  Bytes bytes = getConstantBytes(constant);
  size_t run = getElementBytes(type.getElementType());
  for (auto [fromEnd, size] : llvm::enumerate(llvm::reverse(dims))) {
    if (fromEnd >= own.size() || own.drop_back(fromEnd).back() != size) {
      Bytes repeated;
      for (size_t start = 0; start < bytes.size(); start += run)
        for (int64_t copy = 0; copy < size; ++copy)
          llvm::append_range(repeated, ArrayRef(bytes).slice(start, run));
      bytes = std::move(repeated);
    }
    run *= size;
  }
  return getConstantFromBytes(type, bytes);
}

/// Calls `visit` with each element's index and its channel's quantization.
template <typename Fn>
static void forEachQuantized(ShapedType type, Fn visit) {
  SmallVector<Quantization> channels = getChannelQuantizations(type);
  std::optional<int64_t> axis = getQuantizedAxis(type);
  int64_t run =
      llvm::product_of(type.getShape().drop_front(axis ? *axis + 1 : 0));
  for (int64_t i = 0, count = type.getNumElements(); i < count;)
    for (Quantization channel : channels)
      for (int64_t end = i + run; i < end; ++i)
        visit(i, channel);
}

std::vector<int16_t> qgraph::getCentredValues(DenseElementsAttr constant,
                                              Type element) {
  Bytes stored = getConstantBytes(constant);
  std::vector<int16_t> values(stored.size());
  forEachQuantized(
      constant.getType().clone(element), [&](int64_t i, Quantization channel) {
        values[i] = static_cast<int16_t>(readByte(stored[i], channel.isSigned) -
                                         channel.zeroPoint);
      });
  return values;
}

static DenseElementsAttr evaluateQuantize(QuantizeOp op,
                                          DenseElementsAttr input) {
  ShapedType type = input.getType().clone(op.getType().getElementType());
  StoredRange range = getClampedRange(type, op.getClampAttr());
  Rounding rounding = op.getRounding();
  auto reals = input.value_begin<float>();
  Bytes bytes;
  forEachQuantized(type, [&](int64_t i, Quantization channel) {
    channel.range = range;
    int32_t stored = quantizeValue(reals[i], channel, rounding);
    for (unsigned bit = 0; bit < channel.bits; bit += 8)
      bytes.push_back(static_cast<char>(stored >> bit));
  });
  return getConstantFromBytes(type, bytes);
}

static DenseElementsAttr evaluateDequantize(DequantizeOp op,
                                            DenseElementsAttr input) {
  SmallVector<int32_t> stored = getStoredValues(input);
  SmallVector<float> reals(stored.size());
  forEachQuantized(input.getType().clone(getElementTypeOrSelf(op.getInput())),
                   [&](int64_t i, Quantization channel) {
                     reals[i] =
                         static_cast<float>(stored[i] - channel.zeroPoint) *
                         channel.scale;
                   });
  return DenseElementsAttr::get(
      input.getType().clone(op.getType().getElementType()), ArrayRef(reals));
}

static DenseElementsAttr evaluateLookup(LookupOp op, DenseElementsAttr input,
                                        DenseElementsAttr table) {
  int32_t least =
      getQuantization(op.getInput().getType()).getStorageRange().min;
  Bytes entries = getConstantBytes(table);
  Bytes bytes = getConstantBytes(input);
  for (char &byte : bytes)
    byte = entries[static_cast<uint8_t>(byte - least)];
  return getConstantFromBytes(input.getType().clone(table.getElementType()),
                              bytes);
}

static DenseElementsAttr evaluateFloats(Operation *op,
                                        ArrayRef<DenseElementsAttr> operands) {
  auto results = llvm::to_vector(operands.front().getValues<float>());
  auto combine = [&](auto function) {
    std::ranges::transform(results,
                           llvm::to_vector(operands.back().getValues<float>()),
                           results.begin(), function);
  };
  if (isa<AddOp>(op))
    combine(std::plus());
  else if (isa<SubOp>(op))
    combine(std::minus());
  else if (isa<MulOp>(op))
    combine(std::multiplies());

  if (auto clamp = op->getAttrOfType<ArrayAttr>("clamp")) {
    auto [low, high] = getFloatBounds(clamp);
    for (float &result : results)
      result = std::clamp(result, low, high);
  }
  return DenseElementsAttr::get(operands.front().getType(), ArrayRef(results));
}

Attribute qgraph::foldOn(Operation &op, const KnownValues &known) {
  while (true) {
    auto operands = llvm::map_to_vector(
        op.getOperands(), [&](Value operand) { return known.lookup(operand); });
    // Its folder declines to round.
    if (auto narrowing = dyn_cast<arith::TruncFOp>(op);
        narrowing && !narrowing.getRoundingmode())
      return FloatAttr::get(narrowing.getType(),
                            cast<FloatAttr>(operands[0]).getValueAsDouble());

    SmallVector<OpFoldResult, 1> folded;
    if (op.getNumResults() != 1 || failed(op.fold(operands, folded)))
      return {};
    if (folded.empty()) // It changed in place, so ask again.
      continue;
    auto value = dyn_cast<Value>(folded[0]);
    return value ? known.lookup(value) : cast<Attribute>(folded[0]);
  }
}

/// Emits the op's scalar code, and runs that on each element.
static DenseElementsAttr
evaluateByElement(Operation *op, ArrayRef<DenseElementsAttr> operands) {
  Block body;
  SmallVector<DenseElementsAttr> inMemory;
  for (auto [constant, tensor] : llvm::zip_equal(operands, op->getOperands())) {
    body.addArgument(getMemoryType(tensor), op->getLoc());
    inMemory.push_back(
        getConstantFromBytes(constant.getType().clone(getMemoryType(tensor)),
                             getConstantBytes(constant)));
  }
  ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
  b.setInsertionPointToEnd(&body);
  Value element = computeElement(b, op, body.getArguments());

  KnownValues known;
  SmallVector<Attribute> results;
  for (int64_t i = 0; i < operands.front().size(); ++i) {
    for (auto [constant, argument] :
         llvm::zip_equal(inMemory, body.getArguments()))
      known[argument] = constant.value_begin<Attribute>()[i];
    for (Operation &step : body) {
      Attribute result = foldOn(step, known);
      if (!isa_and_present<IntegerAttr, FloatAttr>(result))
        return {};
      known[step.getResult(0)] = result;
    }
    results.push_back(known.lookup(element));
  }
  ShapedType shape = operands.front().getType();
  return getConstantFromBytes(
      shape.clone(getElementTypeOrSelf(op->getResult(0))),
      getConstantBytes(
          DenseElementsAttr::get(shape.clone(element.getType()), results)));
}

bool qgraph::canEvaluate(Operation *op) {
  if (isa<AddOp, MulOp, SubOp>(op))
    return !isQuantized(op->getResult(0));
  return isa<ClampOp, DequantizeOp, LookupOp, MapOp, QuantizeOp, ReinterpretOp>(
      op);
}

DenseElementsAttr qgraph::evaluate(Operation *op,
                                   ArrayRef<Attribute> operands) {
  return canEvaluate(op) ? evaluatePointwise(op, operands) : nullptr;
}

DenseElementsAttr qgraph::evaluatePointwise(Operation *op,
                                            ArrayRef<Attribute> operands) {
  auto constants =
      llvm::map_to_vector(operands, llvm::CastTo<DenseElementsAttr>);
  if (auto lookup = dyn_cast<LookupOp>(op))
    return evaluateLookup(lookup, constants[0], constants[1]);

  Dims dims;
  for (DenseElementsAttr constant : constants)
    if (!OpTrait::util::getBroadcastedShape(
            Dims(dims), constant.getType().getShape(), dims))
      return {};
  for (DenseElementsAttr &constant : constants)
    constant = broadcastConstant(constant, dims);

  return TypeSwitch<Operation *, DenseElementsAttr>(op)
      .Case(
          [&](QuantizeOp cast) { return evaluateQuantize(cast, constants[0]); })
      .Case([&](DequantizeOp cast) {
        return evaluateDequantize(cast, constants[0]);
      })
      .Case([&](ReinterpretOp cast) {
        return getConstantFromBytes(cast.getType().clone(dims),
                                    getConstantBytes(constants[0]));
      })
      .Default([&](Operation *) {
        // Float weights are too many to go through MLIR's folders.
        return canEvaluate(op) && !isa<MapOp>(op)
                   ? evaluateFloats(op, constants)
                   : evaluateByElement(op, constants);
      });
}
