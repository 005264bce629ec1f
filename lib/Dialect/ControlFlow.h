//===- ControlFlow.h - Branches and loops in a graph ------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_DIALECT_CONTROLFLOW_H
#define QUANT_OPT_LIB_DIALECT_CONTROLFLOW_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "quant-opt/Dialect/QGraph.h"

namespace mlir::qgraph {

/// The most branches, loops and calls that a model may have inside each other.
constexpr int maxNesting = 32;
LogicalResult verifyNesting(int depth, Location loc);

/// An `scf.if` or an `scf.while`, or the `arith.select` that canonicalization
/// makes of a branch that computes nothing.
bool isControlFlow(Operation *op);
bool isInControlFlow(Operation *op);

/// The ops of a graph, each before those in its regions, but for the bodies of
/// maps.
SmallVector<Operation *> getGraphOps(func::FuncOp graph);

/// Where control flow hands a tensor on: whichever source ran last becomes each
/// of the targets. They all have one type.
struct Junction {
  SmallVector<OpOperand *, 2> sources;
  SmallVector<Value, 2> targets;
};

/// For each value that a loop carries into its test. The first source is the
/// value from before the loop.
SmallVector<Junction> getEntries(Operation *op);
/// For each result. A loop's body takes these too.
SmallVector<Junction> getExits(Operation *op);
/// The first source of the junction that leads to `target`; null if none does.
Value getFirstSource(Value target);

/// Gives each junction one type: in a loop its first source's, and else the
/// best that is known. Shapes that differ are unsupported.
LogicalResult joinTypes(ArrayRef<Junction> junctions);

/// Calls `refine` on each region in running order, and takes the types that it
/// leaves through the junctions.
LogicalResult refineRegions(Operation *op,
                            function_ref<LogicalResult(Region &)> refine);

/// Carries one more value as far as the body, and gives it there. The body must
/// then yield one more.
Value addCarried(scf::WhileOp loop, Value initial);

/// Replaces `op` by one with a result for each value that its regions give.
Operation *updateResults(Operation *op);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_CONTROLFLOW_H
