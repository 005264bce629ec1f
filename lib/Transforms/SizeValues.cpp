//===- SizeValues.cpp - Shape arithmetic on formulas ----------------------===//

#include "Dialect/OpSupport.h"
#include "SizeAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "quant-opt/Dialect/Elements.h"
#include "quant-opt/Dialect/Evaluate.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qgraph;

using Scalar = std::optional<Polynomial>;

static Scalar compare(arith::CmpIPredicate predicate, const Polynomial &lhs,
                      const Polynomial &rhs, const Ranges &ranges) {
  using enum arith::CmpIPredicate;
  std::optional<bool> isLess = ranges.isLess(lhs, rhs);
  std::optional<bool> isMore = ranges.isLess(rhs, lhs);
  std::optional<bool> differs;
  if (isLess == true || isMore == true || (isLess && isMore))
    differs = isLess == true || isMore == true;
  auto give = [](std::optional<bool> holds, bool wanted) -> Scalar {
    return holds ? Scalar(*holds == wanted ? -1 : 0) : std::nullopt;
  };
  if (predicate == eq || predicate == ne)
    return give(differs, predicate == ne);
  if (predicate == slt || predicate == sge)
    return give(isLess, predicate == slt);
  if (predicate == sgt || predicate == sle)
    return give(isMore, predicate == sgt);
  return std::nullopt;
}

static Scalar foldConstants(Operation &op, ArrayRef<Polynomial> operands) {
  KnownValues known;
  for (auto [operand, value] : llvm::zip_equal(op.getOperands(), operands))
    known[operand] = IntegerAttr::get(operand.getType(), *value.getConstant());
  auto result = dyn_cast_if_present<IntegerAttr>(foldOn(op, known));
  return result ? Scalar(result.getValue().getSExtValue()) : std::nullopt;
}

static Scalar compute(Operation &op, ArrayRef<Polynomial> v,
                      const Ranges &ranges) {
  if (llvm::all_of(v, std::mem_fn(&Polynomial::isConstant)))
    return foldConstants(op, v);
  bool isNatural = llvm::all_of(
      v, [&](const Polynomial &value) { return ranges.isAtMost(0, value); });
  return TypeSwitch<Operation *, Scalar>(&op)
      .Case([&](arith::AddIOp) { return v[0] + v[1]; })
      .Case([&](arith::SubIOp) { return v[0] - v[1]; })
      .Case([&](arith::MulIOp) { return v[0] * v[1]; })
      .Case<arith::ExtSIOp, arith::TruncIOp>([&](auto) { return v[0]; })
      .Case<arith::DivSIOp, arith::DivUIOp>(
          [&](auto) { return isNatural ? v[0].divide(v[1]) : std::nullopt; })
      .Case([&](arith::MaxUIOp) {
        return isNatural && ranges.isAtMost(v[1], v[0]) ? Scalar(v[0])
                                                        : std::nullopt;
      })
      .Case([&](arith::CmpIOp relation) {
        return compare(relation.getPredicate(), v[0], v[1], ranges);
      })
      .Case([&](arith::SelectOp) { return v[v[0] == 0 ? 2 : 1]; })
      .Default(std::nullopt);
}

/// Whether `value` never wraps in `type`.
static bool fits(const Polynomial &value, Type type, const Ranges &ranges) {
  unsigned bits = type.getIntOrFloatBitWidth();
  return value.isConstant() ? llvm::isIntN(bits, *value.getConstant())
                            : bits >= 32 && value.isModest() &&
                                  ranges.isAtMost(llvm::minIntN(bits), value) &&
                                  ranges.isAtMost(value, llvm::maxIntN(bits));
}

static Scalar computeScalar(Operation *op, ArrayRef<Polynomial> operands,
                            const Ranges &ranges) {
  Block body;
  DenseMap<Value, Polynomial> values;
  for (auto [tensor, value] : llvm::zip_equal(op->getOperands(), operands))
    values[body.addArgument(getMemoryType(tensor), op->getLoc())] = value;
  ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
  b.setInsertionPointToEnd(&body);
  Value element = computeElement(b, op, body.getArguments());
  for (Operation &step : body) {
    Value result = step.getResult(0);
    if (step.getNumResults() != 1 || !result.getType().isSignlessInteger())
      return std::nullopt;
    Scalar value = compute(
        step,
        llvm::map_to_vector(step.getOperands(),
                            [&](Value operand) { return values.at(operand); }),
        ranges);
    if (!value || !fits(*value, result.getType(), ranges))
      return std::nullopt;
    values[result] = *value;
  }
  return values.at(element);
}

std::optional<Sizes> qgraph::computeSizeValues(Operation *op,
                                               const SizeAnalysis &known) {
  auto type = op->getNumResults() == 1
                  ? dyn_cast<RankedTensorType>(op->getResultTypes()[0])
                  : nullptr;
  if (!type || !type.hasStaticShape() || type.getNumElements() > 4 * maxRank ||
      !type.getElementType().isSignlessInteger())
    return std::nullopt;
  if (auto shape = dyn_cast<ShapeOp>(op);
      shape && known.knows(shape.getInput()))
    return known.get(shape.getInput());
  bool isMoved = isa<BroadcastOp, ConcatOp, ExpandDimsOp, GatherOp, PackOp,
                     ReshapeOp, SqueezeOp, StridedSliceOp, TransposeOp>(op);
  if (!isMoved && !isa<CompareOp, MapOp>(op))
    return std::nullopt;

  // Each formula gets a number, which the op's own folder can move.
  Sizes formulas;
  SmallVector<DenseElementsAttr> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    bool isData = !isMoved || operand.getOperandNumber() == 0 ||
                  isa<PackOp>(op) ||
                  (isa<ConcatOp>(op) &&
                   operand.getOperandNumber() + 1 < op->getNumOperands());
    std::optional<Sizes> values = getSizeValues(operand.get());
    if (!values ||
        (!isData &&
         !matchPattern(operand.get(), m_Constant(&operands.emplace_back()))))
      return std::nullopt;
    if (!isData)
      continue;
    SmallVector<int64_t> numbers;
    for (const Polynomial &value : *values) {
      numbers.push_back(std::ssize(formulas));
      formulas.push_back(known.ranges.simplify(value));
    }
    operands.push_back(DenseElementsAttr::get(
        cast<ShapedType>(operand.get().getType())
            .clone(IntegerType::get(op->getContext(), 64)),
        ArrayRef(numbers)));
  }
  auto lookUp = [&](DenseElementsAttr numbers) {
    return llvm::map_to_vector<4>(
        numbers.getValues<int64_t>(),
        [&](int64_t number) { return formulas[number]; });
  };
  if (isMoved) {
    OwningOpRef<Operation *> copy = op->clone();
    (*copy)->getResult(0).setType(type.clone(operands[0].getElementType()));
    SmallVector<OpFoldResult, 1> folded;
    if (failed(
            (*copy)->fold(llvm::to_vector_of<Attribute>(operands), folded)) ||
        folded.empty())
      return std::nullopt;
    // A folder that gives a value gives its first operand.
    return lookUp(isa<Value>(folded[0])
                      ? operands[0]
                      : cast<DenseElementsAttr>(cast<Attribute>(folded[0])));
  }

  auto columns = llvm::map_to_vector(operands, [&](DenseElementsAttr numbers) {
    return lookUp(broadcastConstant(numbers, type.getShape()));
  });
  Sizes results;
  for (int64_t index : llvm::seq(type.getNumElements())) {
    Scalar value = computeScalar(
        op,
        llvm::map_to_vector(columns,
                            [&](const Sizes &all) { return all[index]; }),
        known.ranges);
    if (!value)
      return std::nullopt;
    results.push_back(*value);
  }
  return results;
}
