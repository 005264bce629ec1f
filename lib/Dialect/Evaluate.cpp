//===- Evaluate.cpp - Ops on constants ------------------------------------===//

#include "quant-opt/Dialect/Evaluate.h"
#include "OpSupport.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Traits.h"
#include "quant-opt/Dialect/Elementary.h"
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
static void forEachQuantized(ShapedType type,
                             function_ref<void(int64_t, Quantization)> visit) {
  SmallVector<Quantization> channels = getChannelQuantizations(type);
  std::optional<int64_t> axis = getQuantizedAxis(type);
  int64_t run =
      axis ? llvm::product_of(type.getShape().drop_front(*axis + 1)) : 1;
  for (int64_t i = 0, count = type.getNumElements(); i < count; ++i)
    visit(i, channels[i / run % std::ssize(channels)]);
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

/// One step of a map's body, by the op's own folder.
static Attribute evaluateScalar(Operation &op,
                                const DenseMap<Value, Attribute> &known) {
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

static DenseElementsAttr evaluateMap(MapOp map,
                                     ArrayRef<DenseElementsAttr> operands) {
  OwningOpRef<MapOp> expanded = expandElementaryFunctions(map);
  Block &body = *expanded->getBody();
  SmallVector<DenseElementsAttr> signless;
  for (auto [operand, argument] :
       llvm::zip_equal(operands, body.getArguments()))
    signless.push_back(DenseElementsAttr(operand).bitcast(argument.getType()));

  DenseMap<Value, Attribute> known;
  SmallVector<Attribute> results;
  for (int64_t i = 0; i < operands.front().size(); ++i) {
    for (auto [operand, argument] :
         llvm::zip_equal(signless, body.getArguments()))
      known[argument] = operand.value_begin<Attribute>()[i];
    for (Operation &op : body.without_terminator()) {
      Attribute result = evaluateScalar(op, known);
      if (!isa_and_present<IntegerAttr, FloatAttr>(result))
        return {};
      known[op.getResult(0)] = result;
    }
    results.push_back(known.lookup(body.getTerminator()->getOperand(0)));
  }
  return DenseElementsAttr::get(
             operands.front().getType().clone(getScalarType(map)), results)
      .bitcast(map.getType().getElementType());
}

bool qgraph::canEvaluate(Operation *op) {
  if (isa<AddOp, MulOp, SubOp>(op))
    return !isQuantized(op->getResult(0));
  return isa<ClampOp, DequantizeOp, LookupOp, MapOp, QuantizeOp, ReinterpretOp>(
      op);
}

DenseElementsAttr qgraph::evaluate(Operation *op,
                                   ArrayRef<Attribute> operands) {
  if (!canEvaluate(op))
    return {};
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
      .Case([&](MapOp map) { return evaluateMap(map, constants); })
      .Default([&](Operation *) { return evaluateFloats(op, constants); });
}

/// Evaluates at most `budget` ops, which also bounds the recursion.
static DenseElementsAttr evaluateWithin(Value tensor, int &budget) {
  DenseElementsAttr constant;
  if (matchPattern(tensor, m_Constant(&constant)))
    return constant;
  Operation *op = tensor.getDefiningOp();
  if (!op || !canEvaluate(op) || --budget < 0 ||
      !isFoldable(cast<TensorType>(tensor.getType()), {}))
    return {};
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(evaluateWithin(operand, budget)))
      return {};
  return evaluate(op, operands);
}

DenseElementsAttr qgraph::evaluateIfConstant(Value tensor) {
  int budget = 32;
  return evaluateWithin(tensor, budget);
}
