//===- FoldSet.cpp - Rewrites that explain themselves ---------------------===//

#include "FoldSet.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "quant-opt/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::qgraph;

static remark::RemarkOpts describe(StringRef name) {
  return remark::RemarkOpts::name(name).category(foldRemarkCategory);
}

LogicalResult FoldSet::rewrite(Operation *op, PatternRewriter &rewriter) const {
  if (!isa_and_present<QGraphDialect>(op->getDialect()) ||
      op->getNumResults() == 0)
    return failure();
  Location loc = op->getLoc();
  FoldBuilder b(op, rewriter);
  for (const Fold &fold : folds) {
    Outcome outcome = fold.run(op, b);
    if (outcome.kind == Outcome::Kind::Made) {
      remark::passed(loc, describe(fold.name)) << StringRef(outcome.text);
      return success();
    }
  }
  return failure();
}

namespace {
struct FoldPattern : RewritePattern {
  FoldPattern(MLIRContext *context, const FoldSet &folds)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/0, context),
        folds(folds) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return folds.rewrite(op, rewriter);
  }

  const FoldSet &folds;
};
} // namespace

LogicalResult FoldSet::apply(func::FuncOp function) const {
  MLIRContext *context = function.getContext();
  RewritePatternSet patterns(context);
  patterns.add<FoldPattern>(context, *this);
  // These merge transposes, reshapes and tables, and make padding explicit.
  for (RegisteredOperationName name : context->getRegisteredOperationsByDialect(
           QGraphDialect::getDialectNamespace()))
    name.getCanonicalizationPatterns(patterns, context);
  return applyPatternsGreedily(
      function, std::move(patterns),
      GreedyRewriteConfig().setUseTopDownTraversal().setMaxIterations(
          GreedyRewriteConfig::kNoLimit));
}

// A fold that is refused at first may be made later, so refusals are gathered
// only once nothing changes.
void FoldSet::explainRefusals(func::FuncOp function) const {
  if (!function.getContext()->getRemarkEngine())
    return;
  PatternRewriter rewriter(function.getContext());
  function.walk([&](InferShapedTypeOpInterface op) {
    if (!isa<QGraphDialect>(op->getDialect()) || op->getNumResults() == 0)
      return;
    rewriter.setInsertionPoint(op);
    FoldBuilder b(op, rewriter);
    for (const Fold &fold : folds) {
      Outcome outcome = fold.run(op, b);
      assert(outcome.kind != Outcome::Kind::Made && "not a fixed point");
      if (outcome.kind == Outcome::Kind::Refused) {
        remark::missed(op.getLoc(), describe(fold.name))
            << StringRef(outcome.text);
        return;
      }
    }
  });
}
