//===- FoldTables.cpp - Functions of one byte as tables -------------------===//
//
// A table is filled by evaluating the unfolded ops on all 256 values, so it is
// exact whatever they are.
//
//===----------------------------------------------------------------------===//

#include "FoldSet.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

constexpr int64_t tableSize = 256;

static bool holdsBytes(Value tensor) {
  Type element = getElementTypeOrSelf(tensor);
  return isPerTensor8Bit(element) || element.isInteger(8);
}

/// Every stored value of `tensor`'s type, in order.
static DenseElementsAttr getAllValues(Value tensor) {
  Type storage = getStorageType(getElementTypeOrSelf(tensor));
  Bytes values;
  for (int64_t i = 0; i < tableSize; ++i)
    values.push_back(
        static_cast<char>(getByteQuantization(storage).range.min + i));
  return getConstantFromBytes(RankedTensorType::get(tableSize, storage),
                              values);
}

namespace {
/// Evaluates the ops that lead to a tensor, for each value of the one 8-bit
/// tensor that they depend on.
class Tabulator {
public:
  /// Null if `op`'s result is no such function.
  DenseElementsAttr tabulate(Operation *op);

  Value source;
  bool passesThroughFloats = false;

private:
  DenseElementsAttr getValues(Value tensor);

  DenseMap<Value, DenseElementsAttr> known;
  /// Bounds the work for one root, and the recursion.
  int budget = 64;
};
} // namespace

DenseElementsAttr Tabulator::tabulate(Operation *op) {
  if (!op || !canEvaluate(op) || --budget < 0 ||
      getQuantizedAxis(op->getResult(0).getType()))
    return {};
  if (auto lookup = dyn_cast<LookupOp>(op)) {
    DenseElementsAttr input = getValues(lookup.getInput());
    return input ? evaluate(op, {input, evaluateIfConstant(lookup.getTable())})
                 : nullptr;
  }
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(getValues(operand)))
      return {};
  return evaluate(op, operands);
}

DenseElementsAttr Tabulator::getValues(Value tensor) {
  if (DenseElementsAttr values = known.lookup(tensor))
    return values;
  auto type = cast<TensorType>(tensor.getType());
  if (getQuantizedAxis(type))
    return {};
  if (type.hasStaticShape() && type.getNumElements() == 1)
    if (DenseElementsAttr constant = evaluateIfConstant(tensor))
      return constant.reshape(constant.getType().clone(ArrayRef<int64_t>()));

  // Going on through earlier tables lets `x * table(x)` find its one source.
  Operation *op = tensor.getDefiningOp();
  auto lookup = dyn_cast_if_present<LookupOp>(op);
  bool goesOn = lookup ? evaluateIfConstant(lookup.getTable()) != nullptr
                       : isa_and_present<ReinterpretOp>(op) &&
                             holdsBytes(op->getOperand(0));
  if (holdsBytes(tensor) && !goesOn) {
    if (source)
      return {};
    source = tensor;
    return known[tensor] = getAllValues(tensor);
  }
  passesThroughFloats |= type.getElementType().isF32();
  DenseElementsAttr values = tabulate(op);
  return known[tensor] = values;
}

/// The range to which `table` limits its input, if that is all that it does.
static std::optional<StoredRange> getClampOf(DenseElementsAttr table,
                                             DenseElementsAttr inputs) {
  SmallVector<int32_t> entries = getStoredValues(table);
  StoredRange range{entries.front(), entries.back()};
  for (auto [entry, input] : llvm::zip_equal(entries, getStoredValues(inputs)))
    if (entry != std::min(std::max(input, range.min), range.max))
      return std::nullopt;
  return range;
}

// quantize(f(dequantize(x))) -> lookup(x, table), and likewise between the maps
// that TensorFlow's casts become.
static Outcome tabulateChain(Operation *op, FoldBuilder &b) {
  if (!isa<MapOp, QuantizeOp>(op) || !holdsBytes(op->getResult(0)))
    return Outcome::skipped();
  auto type = cast<TensorType>(op->getResult(0).getType());
  Tabulator tabulator;
  DenseElementsAttr table = tabulator.tabulate(op);
  Value source = tabulator.source;
  if (!table || !source || !tabulator.passesThroughFloats ||
      source.getType() != type.clone(getElementTypeOrSelf(source)))
    return Outcome::skipped();

  DenseElementsAttr inputs = getAllValues(source);
  if (table.getRawData() == inputs.getRawData()) {
    b.rewriter.replaceOp(op, reinterpret(b, source, type.getElementType()));
    return Outcome::made("removed a chain that changes no byte");
  }
  if (std::optional<StoredRange> range = getClampOf(table, inputs);
      range && source.getType() == type && isQuantized(source) &&
      *range != getQuantization(type).range) {
    b.rewriter.replaceOp(op, clampStored(b, source, *range));
    return Outcome::made("turned a chain into a clamp of stored values");
  }

  auto quantized = [&](Value tensor) {
    return isQuantized(tensor) ? tensor : asQuantized(b, tensor, 0);
  };
  Value entries =
      quantized(ConstantOp::create(b, type.clone({tableSize}), table));
  Value result = build<LookupOp>(b, getElementTypeOrSelf(entries),
                                 quantized(source), entries);
  b.rewriter.replaceOp(op, reinterpret(b, result, type.getElementType()));
  return Outcome::made("turned a chain into a table");
}

// TensorFlow's ranges need not give a whole zero point, so its pairs are not
// compared by type. As maps they become a table, or cancel if that changes
// nothing.
static Outcome expandRangePair(RangeQuantizeOp op, FoldBuilder &b) {
  auto dequantize = op.getInput().getDefiningOp<RangeDequantizeOp>();
  if (!dequantize || !hasStaticShapes(op) || !hasStaticShapes(dequantize))
    return Outcome::skipped();
  if (!llvm::all_of(ValueRange{op.getMin(), op.getMax(), dequantize.getMin(),
                               dequantize.getMax()},
                    evaluateIfConstant))
    return Outcome::refused("a range arrives at run time");
  if (op.getAxis() || dequantize.getAxis() || !holdsBytes(op.getOutput()) ||
      !holdsBytes(dequantize.getInput()))
    return Outcome::refused("the codes are not bytes in one range");
  for (Operation *cast : {dequantize.getOperation(), op.getOperation()}) {
    b.setInsertionPoint(cast);
    b.rewriter.replaceOp(cast, expandRangeOp(b, cast));
  }
  return Outcome::made("expanded a pair with constant ranges");
}

void qgraph::addTableFolds(FoldSet &folds) {
  folds.add("tabulate", tabulateChain);
  folds.add("tabulate", expandRangePair);
}
