//===- ArrayResolver.h - Runs a function's array ops ------------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_ARRAYRESOLVER_H
#define QUANT_OPT_LIB_TRANSFORMS_ARRAYRESOLVER_H

#include "ArrayState.h"
#include "Dialect/ControlFlow.h"

#include <deque>

namespace mlir::qgraph {

/// Runs a function's array ops in order. Shapes are inferred on the way, since
/// what is read from an array may decide later slots.
class ArrayResolver {
public:
  explicit ArrayResolver(func::FuncOp function)
      : function(function), b(function.getLoc(), function.getContext()),
        folder(function.getContext()) {}

  LogicalResult run();

private:
  LogicalResult resolve(Block &block);
  LogicalResult resolve(Operation *op);
  LogicalResult create(ArrayCreateOp op);
  LogicalResult apply(ArrayCopyOp op, ArrayState &array);
  LogicalResult apply(ArrayGradOp op, ArrayState &array);
  LogicalResult apply(ArrayCloseOp op, ArrayState &array);
  LogicalResult apply(ArraySizeOp op, ArrayState &array);
  LogicalResult apply(ArrayWriteOp op, ArrayState &array);
  LogicalResult apply(ArrayScatterOp op, ArrayState &array);
  LogicalResult apply(ArrayUnpackOp op, ArrayState &array);
  LogicalResult apply(ArraySplitOp op, ArrayState &array);
  LogicalResult apply(ArrayReadOp op, ArrayState &array);
  LogicalResult apply(ArrayGatherOp op, ArrayState &array);
  LogicalResult apply(ArrayPackOp op, ArrayState &array);
  LogicalResult apply(ArrayConcatOp op, ArrayState &array);

  FailureOr<int64_t> countRows(Value value);
  LogicalResult writeRows(ArrayState &array, ArrayRef<int64_t> indices,
                          Value value);
  FailureOr<SmallVector<Value>> readSlots(ArrayState &array,
                                          ArrayRef<int64_t> indices,
                                          const Shape &expected);
  FailureOr<Value> createEmpty(ArrayState &array, const Shape &rowShape);
  LogicalResult stack(Operation *op, ArrayState &array,
                      ArrayRef<int64_t> indices);
  LogicalResult replace(Value result, const FailureOr<Value> &value);

  // ArraysInRegions.cpp

  /// An array as it is where control flow hands it on.
  struct Handover {
    unsigned position;
    Type handle;
    /// Null if the other side gets a copy, as it does of a list.
    ArrayState *shared;
    ArrayState contents;
  };
  using Handovers = SmallVector<Handover, 0>;

  /// Whether `op` works on the stacked form of `array`.
  bool worksStacked(Operation *op, ArrayState &array);
  LogicalResult applyStacked(Operation *op, ArrayState &array);
  /// Puts the stacked tensor in place of each handle among `sources`. The last
  /// `numCaptured` stand for arrays that the regions use from outside.
  FailureOr<Handovers> hand(const MutableOperandRange &sources,
                            size_t numCaptured);
  void take(const Handovers &handovers, ValueRange targets);
  LogicalResult verifyAlike(const Handovers &first, const Handovers &second);
  LogicalResult resolveBranches(scf::IfOp op, size_t numCaptured);
  LogicalResult resolveLoop(scf::WhileOp op, size_t numCaptured);
  LogicalResult resolveRegions(Operation *op);

  func::FuncOp function;
  ImplicitLocOpBuilder b;
  OperationFolder folder;
  bool hasControlFlow = false;
  /// To be erased, each after those that it uses.
  SmallVector<Operation *> resolved;
  std::deque<ArrayState> states;
  DenseMap<Value, ArrayState *> arrays;
};

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_ARRAYRESOLVER_H
