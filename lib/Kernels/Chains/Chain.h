//===- Chain.h - The order in which stages take turns -----------*- C++ -*-===//
//
// A stage runs only when a reader needs its next rows, so each result is a ring
// that holds a few. The order is worked out here, once, and the kernel reads it
// from a table. A part of the work skips the rows that it does not need, and so
// is safe with the same rings.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_KERNELS_CHAINS_CHAIN_H
#define QUANT_OPT_LIB_KERNELS_CHAINS_CHAIN_H

#include "Kernels/Kernel.h"

namespace mlir::qexec {

/// Where an operand of a stage comes from.
struct Source {
  /// An earlier stage, or nothing if it is from outside the chain.
  std::optional<size_t> producer;
  /// Whether the chain's result takes its bytes.
  bool isOverwritten = false;
};

/// Ops that work row by row, and all lead to the last. They need not be in one
/// dispatch yet.
class Chain {
public:
  Chain(ArrayRef<Operation *> ops, function_ref<Source(OpOperand &)> getSource);
  explicit Chain(DispatchOp dispatch);

  struct Read : Source {
    qgraph::WindowAxis window;
    int64_t rowBytes;

    /// The rows of the operand from which on, and up to which, the result's
    /// rows before or from `row` need it.
    int64_t getBegin(int64_t row) const;
    int64_t getEnd(int64_t row) const;
  };
  struct Stage {
    /// Null for a last stage that only copies. Its ring keeps results back
    /// until the rows that they overwrite have been read.
    Operation *op;
    Value result;
    int64_t height, rowBytes;
    /// For each operand that is read row by row.
    SmallVector<Read, 2> reads;
  };

  struct Turn {
    uint16_t stage, first, count;
  };
  struct Ring {
    RowLayout layout;
    int64_t rows, offset;
  };
  struct Order {
    SmallVector<Turn> turns;
    /// For each stage but the last. They lie side by side.
    SmallVector<Ring> rings;
    int64_t ringBytes = 0;
  };
  /// With up to so many `rows` in a turn of each op.
  Order getOrder(ArrayRef<int64_t> rows) const;

  /// For each stage, the rows that two parts both compute where they meet.
  SmallVector<int64_t> countSharedRows() const;

  SmallVector<Stage> stages;
  /// Not if one part could overwrite what another has yet to read.
  bool isDivisible = true;
};

} // namespace mlir::qexec

#endif // QUANT_OPT_LIB_KERNELS_CHAINS_CHAIN_H
