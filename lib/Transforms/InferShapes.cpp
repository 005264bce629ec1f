//===- InferShapes.cpp - Propagate shapes through a graph -----------------===//

#include "Dialect/ControlFlow.h"
#include "Expansion.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_INFERSHAPESPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

namespace {
/// Definitions come before uses, so one walk reaches the fixed point.
struct Refiner {
  bool canRefine(Value value) const;
  LogicalResult refine(Operation *op);
  LogicalResult refine(Region &region);

  bool ownsSignature;
  OperationFolder folder;
};
} // namespace

/// Other dialects tie operand types to types that this pass does not see.
bool Refiner::canRefine(Value value) const {
  return llvm::all_of(value.getUsers(), [&](Operation *user) {
    return isa_and_present<QGraphDialect>(user->getDialect()) ||
           isa<tensor::CastOp>(user) || isControlFlow(user) ||
           (isa<scf::ConditionOp, scf::YieldOp>(user) &&
            isInControlFlow(user)) ||
           (ownsSignature && isa<func::ReturnOp>(user));
  });
}

LogicalResult Refiner::refine(Operation *op) {
  auto isFree = [&](Value result) { return canRefine(result); };
  if (isa_and_present<QGraphDialect>(op->getDialect())) {
    auto shaped = dyn_cast<InferShapedTypeOpInterface>(op);
    return shaped && llvm::all_of(op->getResults(), isFree)
               ? refineAndFold(shaped, folder)
               : success();
  }
  // The regions' types change in any case, so a cast keeps the old one.
  OpBuilder b(op->getContext());
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    if (!isControlFlow(op) || !isa<TensorType>(result.getType()) ||
        isFree(result))
      continue;
    auto cast =
        tensor::CastOp::create(b, op->getLoc(), result.getType(), result);
    result.replaceAllUsesExcept(cast, cast);
  }
  return refineRegions(op, [&](Region &region) { return refine(region); });
}

LogicalResult Refiner::refine(Region &region) {
  for (Operation &op : llvm::make_early_inc_range(region.getOps()))
    if (failed(refine(&op)))
      return failure();
  return success();
}

static LogicalResult inferShapes(func::FuncOp function, bool isCalled) {
  Refiner refiner{!isCalled && function.getBody().hasOneBlock(),
                  OperationFolder(function.getContext())};
  if (failed(refiner.refine(function.getBody())))
    return failure();
  if (refiner.ownsSignature)
    updateSignature(function);
  return success();
}

namespace {
struct InferShapes : qgraph::impl::InferShapesPassBase<InferShapes> {
  void runOnOperation() override {
    SymbolTableCollection tables;
    SymbolUserMap users(tables, getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(inferShapes(function, !users.useEmpty(function))))
        return signalPassFailure();
  }
};
} // namespace
