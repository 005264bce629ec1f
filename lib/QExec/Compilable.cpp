//===- Compilable.cpp - What a graph needs to be scheduled ----------------===//

#include "Dialect/ControlFlow.h"
#include "QExec.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "quant-opt/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

LogicalResult qexec::verifyCompilableType(Type tensor, Location loc,
                                          const Twine &role) {
  auto emitError = [&] { return mlir::emitError(loc); };
  auto type = dyn_cast<TensorType>(tensor);
  if (!type || !isSupportedElement(type.getElementType()))
    return emitError() << role << " has the unsupported type " << tensor;
  if (!type.hasStaticShape())
    return emitError() << role << " needs a static shape to be compiled, has "
                       << (type.hasRank() ? formatDims(type.getShape())
                                          : "unknown rank");
  return verifyTensorType(type, emitError);
}

LogicalResult qexec::verifyBounds(Type tensor, Operation *owner) {
  if (!isBounded(tensor))
    return success();
  auto type = cast<RankedTensorType>(tensor);
  AffineMap map = cast<AffineMapAttr>(type.getEncoding()).getValue();
  Ranges ranges(owner);
  std::optional<Sizes> sizes = readSizes(map);
  FailureOr<RankedTensorType> wanted;
  if (sizes && map.getNumSymbols() == ranges.getDims().size())
    wanted = getBoundedType(*sizes, type.getElementType(), ranges,
                            [&] { return discardError(type.getContext()); });
  if (failed(wanted) || wanted->getShape() != type.getShape() ||
      getSizes(*wanted) != *sizes)
    return owner->emitError() << tensor << " must have the largest shape that "
                              << "its sizes take within `qgraph.dims`";
  return success();
}

bool qexec::takesBounded(Operation *op) {
  if (isa<MeanOp>(op))
    return !isQuantized(op->getResult(0));
  return canComputeElement(op) ||
         isa<AttentionOp, BatchMatMulOp, BlockMatMulOp, BroadcastOp,
             CheckRangeOp, ConcatOp, GatherOp, LookupOp, MatMulOp, PackOp,
             PutOp, ReduceOp, RowSumOp, ScanOp, SoftmaxOp, StridedSliceOp,
             TransposeOp>(op);
}

LogicalResult qexec::verifyCompilableOp(Operation *op) {
  if (!isa_and_present<QGraphDialect>(op->getDialect()))
    return op->emitError("unsupported op '")
           << op->getName() << "': a graph may hold only qgraph ops";
  if (isa<ConstantOp>(op) &&
      isa<BlocksType>(getElementTypeOrSelf(op->getResult(0))))
    return success();
  if (auto sizes = dyn_cast<SizesOp>(op);
      sizes && sizes.getMap().getNumSymbols() != Ranges(op).getDims().size())
    return op->emitOpError("needs a symbol for each of the function's dims");
  bool isSettledView =
      op->hasTrait<IsView>() &&
      cast<ShapedType>(op->getResult(0).getType()).hasStaticShape();
  if (!isSettledView && failed(verifyCompileTimeOperands(op)))
    return failure();
  for (Value result : op->getResults())
    if (failed(verifyCompilableType(result.getType(), op->getLoc(),
                                    "the result")) ||
        failed(verifyBounds(result.getType(), op)))
      return failure();
  if (isa<ArgReduceOp, CompareOp, TopKOp>(op) &&
      getElementTypeOrSelf(op->getOperand(0)).isF64())
    return op->emitOpError("is unsupported on f64");
  if (isa<TransposeConv2DOp>(op))
    return op->emitOpError(
        "is unsupported unless --expand-image-ops has run, which needs "
        "strides within the limits, and per-axis weights to be constant");
  if (op->hasTrait<IsFrontEndOp>() || op->hasTrait<IsArrayOp>())
    return op->emitOpError(
        "has no lowering of its own; run --optimize-graph first");
  if (op->hasTrait<IsView>() && getTensorBytes(op->getOperand(0).getType()) !=
                                    getTensorBytes(op->getResult(0).getType()))
    return op->emitOpError("changes the number of elements");
  return success();
}

/// Whether `op` gives a condition, as importers or canonicalization write one.
static bool givesCondition(Operation *op) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(op);
      extract && !extract.getIndices().empty())
    return false;
  return isa<arith::AndIOp, arith::ConstantOp, tensor::ExtractOp>(op) &&
         op->getResult(0).getType().isInteger(1);
}

static LogicalResult verifyCompilableRegion(Region &region, int depth) {
  for (Operation &op : region.getOps()) {
    if (op.hasTrait<OpTrait::IsTerminator>() || givesCondition(&op))
      continue;
    if (!isControlFlow(&op) && !isa<tensor::CastOp>(op)) {
      if (failed(verifyCompilableOp(&op)))
        return failure();
      continue;
    }
    for (Region &inner : op.getRegions())
      if (failed(verifyNesting(depth + 1, op.getLoc())) ||
          failed(verifyCompilableRegion(inner, depth + 1)))
        return failure();
    SmallVector<Type> types(op.getResultTypes());
    if (isa<scf::WhileOp>(op))
      llvm::append_range(types, op.getOperandTypes());
    for (Type type : types)
      if (failed(verifyCompilableType(
              type, op.getLoc(), "a value that a branch or a loop hands on")))
        return failure();
  }
  return success();
}

LogicalResult qexec::verifyCompilable(func::FuncOp graph) {
  if (!graph.getBody().hasOneBlock())
    return graph.emitError(
        "control flow is unsupported, but for scf.if and scf.while");
  // The C interface has no doubles.
  for (auto [role, types] : {std::pair("input ", graph.getArgumentTypes()),
                             std::pair("output ", graph.getResultTypes())})
    for (auto [index, type] : llvm::enumerate(types))
      if (getElementTypeOrSelf(type).isF64())
        return graph.emitError(role)
               << index << " has the unsupported type " << type;
  for (BlockArgument input : graph.getArguments())
    if (failed(verifyCompilableType(input.getType(), input.getLoc(),
                                    "input " + Twine(input.getArgNumber()))) ||
        failed(verifyBounds(input.getType(), graph)))
      return failure();
  return verifyCompilableRegion(graph.getBody(), 0);
}
