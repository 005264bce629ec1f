//===- FoldSet.h - Rewrites that explain themselves -------------*- C++ -*-===//
//
// The rules that these rewrites follow are in docs/folding.md.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_TRANSFORMS_FOLDSET_H
#define QUANT_OPT_LIB_TRANSFORMS_FOLDSET_H

#include "Expansion.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::qgraph {

/// What became of an op. The text goes into a remark.
struct Outcome {
  enum class Kind : uint8_t { Skipped, Refused, Made };

  /// The fold is not about this op, and there is nothing to say.
  static Outcome skipped() { return {Kind::Skipped}; }
  static Outcome refused(const Twine &why) {
    return {Kind::Refused, why.str()};
  }
  static Outcome made(const Twine &what) { return {Kind::Made, what.str()}; }

  Kind kind;
  std::string text;
};

/// A fold builds with `b`, which stands before the op, and changes the IR only
/// if it is made.
struct FoldBuilder : ImplicitLocOpBuilder {
  FoldBuilder(Operation *op, PatternRewriter &rewriter)
      : ImplicitLocOpBuilder(op->getLoc(), rewriter), rewriter(rewriter) {}

  PatternRewriter &rewriter;
};

class FoldSet {
public:
  template <typename OpT>
  void add(StringLiteral name, Outcome (*fold)(OpT, FoldBuilder &)) {
    folds.push_back({name, [fold](Operation *op, FoldBuilder &b) {
                       if constexpr (std::is_pointer_v<OpT>)
                         return fold(op, b);
                       else
                         return isa<OpT>(op) ? fold(cast<OpT>(op), b)
                                             : Outcome::skipped();
                     }});
  }

  /// Folds until nothing changes, with a remark for each fold made. On each op,
  /// the folds are tried in the order in which they were added.
  LogicalResult apply(func::FuncOp function) const;

  /// After `apply`, gives a remark for each op that a fold refuses.
  void explainRefusals(func::FuncOp function) const;

  /// Tries the folds on `op`.
  LogicalResult rewrite(Operation *op, PatternRewriter &rewriter) const;

private:
  struct Fold {
    StringLiteral name;
    std::function<Outcome(Operation *, FoldBuilder &)> run;
  };
  SmallVector<Fold, 0> folds;
};

// The exact folds, each family in its file.
void addCastFolds(FoldSet &folds);
void addControlFlowFolds(FoldSet &folds);
void addMovementFolds(FoldSet &folds);
void addTableFolds(FoldSet &folds);

inline void addExactFolds(FoldSet &folds) {
  addCastFolds(folds);
  addTableFolds(folds);
  addMovementFolds(folds);
  addControlFlowFolds(folds);
}

// These may change a value. The first two are exact but for NaN.
Outcome absorbAnyClamp(QuantizeOp op, FoldBuilder &b);
Outcome quantizeBeforeMaxPool(QuantizeOp op, FoldBuilder &b);
void addFakeQuantFolds(FoldSet &folds);

/// The operands whose elements `op` copies or selects; none if it computes.
OperandRange getMovedOperands(Operation *op);

/// Whether every stored value of `type` comes back from a trip through float32.
bool survivesFloat(Type type);

/// Whether `op` has a clamp that does more than keep floats finite.
bool clampsFiniteValues(Operation *op);

/// What a per-tensor `op` can give after a float `clamp`, which may be null.
StoredRange getRangeAfterClamp(QuantizeOp op, ArrayAttr clamp);

/// `tensor`, which is per-tensor quantized, limited to `range`.
Value clampStored(FoldBuilder &b, Value tensor, StoredRange range);

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_TRANSFORMS_FOLDSET_H
