//===- ControlFlow.cpp - Branches and loops in a graph --------------------===//

#include "ControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::qgraph;

LogicalResult qgraph::verifyNesting(int depth, Location loc) {
  if (depth > maxNesting)
    return emitError(loc) << "branches and loops are nested past the limit of "
                          << maxNesting;
  return success();
}

bool qgraph::isControlFlow(Operation *op) {
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return isa<TensorType>(select.getType()) &&
           select.getCondition().getType().isInteger(1);
  return isa<scf::IfOp, scf::WhileOp>(op);
}

bool qgraph::isInControlFlow(Operation *op) {
  return isa_and_present<scf::IfOp, scf::WhileOp>(op->getParentOp());
}

SmallVector<Operation *> qgraph::getGraphOps(func::FuncOp graph) {
  SmallVector<Operation *> ops;
  graph.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    return isControlFlow(op) ? WalkResult::advance() : WalkResult::skip();
  });
  return ops;
}

SmallVector<Junction> qgraph::getEntries(Operation *op) {
  SmallVector<Junction> junctions;
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    for (auto [initial, next, carried] : llvm::zip_equal(
             loop->getOpOperands(), loop.getYieldOp()->getOpOperands(),
             loop.getBeforeArguments()))
      junctions.push_back({{&initial, &next}, {carried}});
  return junctions;
}

SmallVector<Junction> qgraph::getExits(Operation *op) {
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return {{{&select.getTrueValueMutable(), &select.getFalseValueMutable()},
             {select.getResult()}}};
  SmallVector<Junction> junctions;
  for (OpResult result : op->getResults()) {
    unsigned i = result.getResultNumber();
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      junctions.push_back({{&loop.getConditionOp().getArgsMutable()[i]},
                           {result, loop.getAfterArguments()[i]}});
      continue;
    }
    auto branch = cast<scf::IfOp>(op);
    junctions.push_back({{&branch.thenYield()->getOpOperand(i),
                          &branch.elseYield()->getOpOperand(i)},
                         {result}});
  }
  return junctions;
}

// The importers ask this of loops that have no body yet.
Value qgraph::getFirstSource(Value target) {
  if (auto result = dyn_cast<OpResult>(target))
    return isControlFlow(result.getOwner())
               ? getExits(result.getOwner())[result.getResultNumber()]
                     .sources[0]
                     ->get()
               : Value();
  auto argument = cast<BlockArgument>(target);
  auto loop =
      dyn_cast_if_present<scf::WhileOp>(argument.getOwner()->getParentOp());
  if (!loop)
    return {};
  return argument.getParentRegion() == &loop.getBefore()
             ? loop.getInits()[argument.getArgNumber()]
             : loop.getConditionOp().getArgs()[argument.getArgNumber()];
}

/// Takes away the cast that an earlier join left, and gives the type then.
static Type dropCast(OpOperand &source) {
  if (auto cast = source.get().getDefiningOp<tensor::CastOp>()) {
    source.set(cast.getSource());
    if (cast->use_empty())
      cast.erase();
  }
  return source.get().getType();
}

static LogicalResult joinTypes(const Junction &junction) {
  Operation *op = junction.targets[0].getDefiningOp();
  bool isCarried = !op;
  op = op ? op : junction.sources[0]->getOwner();
  Type type = dropCast(*junction.sources[0]);
  for (OpOperand *source : llvm::drop_begin(junction.sources)) {
    Type other = dropCast(*source);
    if (other == type)
      continue;
    if (getElementTypeOrSelf(other) != getElementTypeOrSelf(type))
      return emitError(op->getLoc())
             << "a value is a " << type << " on one path and a " << other
             << " on another";
    FailureOr<Shape> shape =
        mergeShapes(cast<ShapedType>(type), cast<ShapedType>(other));
    if (failed(shape))
      return emitError(op->getLoc())
             << (isCarried ? "a shape that changes in a loop"
                           : "a shape that differs between branches")
             << " is unsupported: "
             << formatDims(cast<ShapedType>(type).getShape()) << " and "
             << formatDims(cast<ShapedType>(other).getShape());
    if (!isCarried && shape->hasRank())
      type = cast<TensorType>(type).clone(shape->getDims());
  }
  for (OpOperand *source : junction.sources)
    if (OpBuilder b(source->getOwner()); source->get().getType() != type)
      source->set(tensor::CastOp::create(b, op->getLoc(), type, source->get()));
  for (Value target : junction.targets)
    target.setType(type);
  return success();
}

LogicalResult qgraph::joinTypes(ArrayRef<Junction> junctions) {
  return success(llvm::all_of(junctions, [](const Junction &each) {
    return succeeded(::joinTypes(each));
  }));
}

LogicalResult
qgraph::refineRegions(Operation *op,
                      function_ref<LogicalResult(Region &)> refine) {
  auto loop = dyn_cast<scf::WhileOp>(op);
  if (!loop) {
    for (Region &region : op->getRegions())
      if (failed(refine(region)))
        return failure();
    return isControlFlow(op) ? joinTypes(getExits(op)) : success();
  }
  for (Junction &entry : getEntries(op))
    entry.targets[0].setType(dropCast(*entry.sources[0]));
  return success(succeeded(refine(loop.getBefore())) &&
                 succeeded(joinTypes(getExits(op))) &&
                 succeeded(refine(loop.getAfter())) &&
                 succeeded(joinTypes(getEntries(op))));
}

Value qgraph::addCarried(scf::WhileOp loop, Value initial) {
  loop.getInitsMutable().append(initial);
  loop.getConditionOp().getArgsMutable().append(
      loop.getBeforeBody()->addArgument(initial.getType(), loop.getLoc()));
  return loop.getAfterBody()->addArgument(initial.getType(), loop.getLoc());
}

Operation *qgraph::updateResults(Operation *op) {
  auto loop = dyn_cast<scf::WhileOp>(op);
  ValueRange given = loop ? loop.getConditionOp().getArgs()
                          : cast<scf::IfOp>(op).thenYield().getOperands();
  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       given.getTypes());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *updated = OpBuilder(op).create(state);
  op->replaceAllUsesWith(updated->getResults().take_front(op->getNumResults()));
  op->erase();
  return updated;
}
