//===- GenericOps.cpp - What front-end ops expand into --------------------===//

#include "OpSupport.h"
#include "quant-opt/Dialect/Elementary.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qgraph;

FailureOr<Shape> MapOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferBroadcast(op.getInputs(), emitError);
}

static bool isPositiveConstant(Value value) {
  APInt constant;
  return matchPattern(value, m_ConstantInt(&constant)) &&
         constant.isStrictlyPositive();
}

/// Whether `op` works on scalars, needs no library and cannot trap.
static bool isAllowedInMap(Operation &op) {
  if (!llvm::all_of(op.getResultTypes(), [](Type type) {
        return !type.isUnsignedInteger() && isPlainElement(type);
      }))
    return false;
  if (isa<arith::DivUIOp, arith::RemUIOp>(op))
    if (auto larger = op.getOperand(1).getDefiningOp<arith::MaxUIOp>())
      return llvm::any_of(larger.getOperands(), isPositiveConstant);
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return isPositiveConstant(op.getOperand(1));
  return isa<math::AbsFOp, math::CopySignOp, math::CountLeadingZerosOp,
             math::SqrtOp>(op) ||
         isElementaryFunction(&op) ||
         (isa_and_present<arith::ArithDialect>(op.getDialect()) &&
          !isa<arith::RemFOp, arith::CeilDivSIOp, arith::CeilDivUIOp,
               arith::FloorDivSIOp>(op));
}

LogicalResult MapOp::verifyRegions() {
  auto elements = llvm::map_to_vector(getInputs(), getScalarType);
  if (getInputs().empty() || getBody()->getArgumentTypes() != elements)
    return emitOpError("body must take a signless element of each input");
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield || yield.getValue().getType() != getScalarType(getOutput()))
    return emitOpError("body must yield a ") << getScalarType(getOutput());
  for (Operation &op : getBody()->without_terminator())
    if (!isAllowedInMap(op))
      return op.emitOpError("is not allowed in a qgraph.map");
  return success();
}

OpFoldResult MapOp::fold(FoldAdaptor adaptor) {
  return foldPointwise(*this, adaptor.getOperands());
}

FailureOr<Shape> ReduceOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  return inferReduction(op.getInput(), op.getAxes(), op.getKeepDims(),
                        emitError);
}

FailureOr<Shape> ScanOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  if (input.hasRank() &&
      failed(normalizeAxis(static_cast<int64_t>(op.getAxis()),
                           std::ssize(input.getDims()), emitError)))
    return failure();
  return input;
}

FailureOr<Shape> RowSumOp::inferShape(Adaptor op, EmitErrorFn emitError) {
  Shape input = getShapeOf(op.getInput());
  if (!input.hasRank())
    return input;
  Dims dims(input.getDims());
  if (dims.empty() ||
      (ShapedType::isStatic(dims.back()) && dims.back() % partialSums != 0))
    return emitError() << "needs a last axis that is a multiple of "
                       << partialSums << ", input has shape "
                       << formatDims(dims);
  dims.back() = 1;
  return Shape(dims);
}

FailureOr<Shapes> CheckRangeOp::inferShape(Adaptor, EmitErrorFn) {
  return Shapes();
}

LogicalResult CheckRangeOp::canonicalize(CheckRangeOp op,
                                         PatternRewriter &rewriter) {
  if (!matchPattern(op.getValid(), m_One()))
    return rewriter.notifyMatchFailure(op, "may fail");
  rewriter.eraseOp(op);
  return success();
}
