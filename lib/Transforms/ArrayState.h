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

  Type element;
  Shape elementShape;
  bool canGrow = false, clearsOnRead = false, isList = false;
  bool addsWrites = false, isClosed = false;
  std::vector<Slot> slots;
  llvm::StringMap<ArrayState *> companions;
};

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_ARRAYSTATE_H
