//===- ArrayState.h - A tensor array, run at compile time -------*- C++ -*-===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_ARRAYSTATE_H
#define QUANT_OPT_LIB_TRANSFORMS_ARRAYSTATE_H

#include "Expansion.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::qgraph {

/// Which value each slot holds. Errors are reported at the builder's location.
struct ArrayState {
  static constexpr int64_t maxSlots = 1 << 20;

  struct Slot {
    Value value;
    bool wasRead = false;
    /// The shape of its zeros while it is unwritten, if more is known of that.
    Shape shape;
  };

  LogicalResult write(ImplicitLocOpBuilder &b, int64_t index, Value value);
  /// `expected` is what the reading op knows of the element's shape.
  FailureOr<Value> read(ImplicitLocOpBuilder &b, int64_t index,
                        const Shape &expected);
  LogicalResult resize(ImplicitLocOpBuilder &b, int64_t size);
  /// The array that gathers this one's gradients. This one stops growing.
  ArrayState createCompanion();

  // The stacked form, for indices that arrive at run time.

  /// Does nothing if it is stacked already.
  LogicalResult stack(ImplicitLocOpBuilder &b);
  void unstack(ImplicitLocOpBuilder &b);
  /// Takes `rows` as the value of every slot.
  LogicalResult assignStacked(ImplicitLocOpBuilder &b, Value rows);
  LogicalResult writeStacked(ImplicitLocOpBuilder &b, Value index, Value value);
  /// The slots at `indices`, or with none all of them.
  FailureOr<Value> readStacked(ImplicitLocOpBuilder &b, Value indices,
                               const Shape &expected);
  /// Gives the stacked tensor its shape, if it had to wait for a slot's.
  LogicalResult learnShape(ImplicitLocOpBuilder &b, const Shape &slot);

  Type element;
  Shape elementShape;
  bool canGrow = false, clearsOnRead = false, isList = false;
  bool addsWrites = false, hasIdenticalShapes = false, isClosed = false;
  int64_t maxSize = maxSlots;
  std::vector<Slot> slots;
  llvm::StringMap<ArrayState *> companions;
  /// All slots as one tensor, unless null; `slots` then only counts them.
  Value stacked;
  /// Which slots were written or read is no longer known.
  bool wasStacked = false;
};

/// Puts zeros in place of what stood for stacked arrays that were unwritten.
void createUnwrittenStacks(func::FuncOp function);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_ARRAYSTATE_H
