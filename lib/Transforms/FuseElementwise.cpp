//===- FuseElementwise.cpp - Chains of ops as one map ---------------------===//

#include "Dialect/ControlFlow.h"
#include "Dialect/Recipes.h"
#include "Expansion.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "quant-opt/Dialect/Elements.h"
#include "quant-opt/Dialect/Evaluate.h"
#include "quant-opt/Dialect/Formula.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_FUSEELEMENTWISEPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

/// Whether `op` has one result and no tensor that is unranked, empty or
/// boolean.
static bool hasPlainShapes(Operation *op) {
  auto isPlain = [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return tensor && tensor.hasRank() &&
           !llvm::is_contained(tensor.getShape(), 0) &&
           !tensor.getElementType().isInteger(1);
  };
  return op->getNumResults() == 1 && isPlain(op->getResult(0).getType()) &&
         llvm::all_of(op->getOperandTypes(), isPlain);
}

/// Whether the result of `op` is repeated on its way to that of `root`.
static bool isBroadcast(Operation *op, Operation *root) {
  auto getLongAxes = [](Operation *of) {
    return llvm::count_if(getDims(of->getResult(0)),
                          [](int64_t size) { return size != 1; });
  };
  return getLongAxes(op) != getLongAxes(root);
}

/// A float softmax or mean as reductions and maps that round as its loops do,
/// or float weights as a constant, which the kernels can pack. Else null.
static Value decompose(ImplicitLocOpBuilder &b, Operation *op) {
  if (!hasPlainShapes(op) || !getElementTypeOrSelf(op->getResult(0)).isF32())
    return {};
  auto type = cast<TensorType>(op->getResult(0).getType());
  if (auto mean = dyn_cast<MeanOp>(op);
      mean && ShapedType::isStatic(mean.getNumTerms())) {
    Value sum = ReduceOp::create(b, type, Reduction::Sum, mean.getInput(),
                                 mean.getAxes(), mean.getKeepDims());
    return (sum / f32(static_cast<double>(mean.getNumTerms()))).evaluate(b);
  }
  if (auto softmax = dyn_cast<SoftmaxOp>(op)) {
    Dims dims(type.getShape());
    dims.back() = 1;
    auto reduceRows = [&](Reduction kind, Value rows) -> Value {
      return ReduceOp::create(b, type.clone(dims), kind, rows,
                              createIndexVector(b, b.getLoc(), -1),
                              /*keep_dims=*/true);
    };
    Formula below = Formula(softmax.getInput()) -
                    reduceRows(Reduction::Max, softmax.getInput());
    Value terms = exp(below * softmax.getBeta().convertToDouble()).evaluate(b);
    return (Formula(terms) / reduceRows(Reduction::Sum, terms)).evaluate(b);
  }
  DenseElementsAttr stored;
  if (isa<DequantizeOp>(op) &&
      matchPattern(op->getOperand(0), m_Constant(&stored)) &&
      !op->use_empty() &&
      llvm::all_of(op->getUsers(), llvm::IsaPred<WeightedSumOpInterface>))
    return ConstantOp::create(b, type, evaluate(op, stored));
  return {};
}

/// mul(x, lookup(x)) -> lookup(x), which is how TensorFlow Lite writes a swish.
static Value tabulateProduct(ImplicitLocOpBuilder &b, MulOp op,
                             int lookupOperand) {
  auto lookup = op->getOperand(lookupOperand).getDefiningOp<LookupOp>();
  DenseElementsAttr factors;
  if (!lookup || lookup.getInput() != op->getOperand(1 - lookupOperand) ||
      !isByteArithmetic(op) ||
      !matchPattern(lookup.getTable(), m_Constant(&factors)))
    return {};
  recipes::ByteArithmeticCases cases(op);
  int32_t least = getQuantization(lookup.getType()).getStorageRange().min;
  Bytes entries;
  for (auto [input, factor] : llvm::enumerate(getStoredValues(factors))) {
    std::array<int32_t, 2> operands{};
    operands[lookupOperand] = factor - least;
    operands[1 - lookupOperand] = static_cast<int32_t>(input);
    entries.push_back(static_cast<char>(cases.get(operands[0], operands[1])));
  }
  ShapedType type = factors.getType().clone(op.getType().getElementType());
  return LookupOp::create(
      b, op.getType(), lookup.getInput(),
      ConstantOp::create(b, type, getConstantFromBytes(type, entries)));
}

static Value simplify(ImplicitLocOpBuilder &b, Operation *op) {
  if (auto mul = dyn_cast<MulOp>(op); mul && hasPlainShapes(op))
    for (int operand : {0, 1})
      if (Value lookup = tabulateProduct(b, mul, operand))
        return lookup;
  return decompose(b, op);
}

/// Byte arithmetic is faster in its own kernels.
static bool canFuse(Operation *op) {
  return op && canComputeElement(op) && !isByteArithmetic(op) &&
         hasPlainShapes(op);
}

/// `root` and the ops before it that nothing else reads, each before its
/// operands. An op that is broadcast, or is before a loop, stays out, as it
/// would be computed again.
static SetVector<Operation *> collectGroup(Operation *root) {
  constexpr size_t maxOps = 32;
  SetVector<Operation *> group;
  group.insert(root);
  for (size_t i = 0; i < group.size() && group.size() < maxOps; ++i)
    for (Value operand : group[i]->getOperands())
      if (Operation *op = operand.getDefiningOp();
          canFuse(op) && op->getBlock() == root->getBlock() &&
          !isBroadcast(op, root) &&
          llvm::all_of(op->getUsers(),
                       [&](Operation *user) { return group.contains(user); }))
        group.insert(op);
  return group;
}

static Value buildMap(ImplicitLocOpBuilder &b,
                      const SetVector<Operation *> &group) {
  auto getStoredType = [](Value tensor) {
    auto type = cast<TensorType>(tensor.getType());
    return type.clone(getStorageType(type.getElementType()));
  };
  auto body = std::make_unique<Block>();
  ImplicitLocOpBuilder inner(b.getLoc(), b.getContext());
  inner.setInsertionPointToEnd(body.get());
  SmallVector<Value> inputs;
  DenseMap<Value, Value> elements;
  for (Operation *op : llvm::reverse(group)) {
    SmallVector<Value> operands;
    for (Value operand : op->getOperands()) {
      Value &element = elements[operand];
      if (!element) {
        inputs.push_back(
            b.createOrFold<ReinterpretOp>(getStoredType(operand), operand));
        element = body->addArgument(getScalarType(operand), b.getLoc());
      }
      operands.push_back(element);
    }
    elements[op->getResult(0)] = computeElement(inner, op, operands);
  }

  Value result = group.front()->getResult(0);
  YieldOp::create(inner, elements[result]);
  auto map = MapOp::create(b, getStoredType(result), inputs);
  map.getRegion().push_back(body.release());
  return b.createOrFold<ReinterpretOp>(result.getType(), map);
}

namespace {
struct FuseElementwise
    : qgraph::impl::FuseElementwisePassBase<FuseElementwise> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](MatMulOp op) {
      ImplicitLocOpBuilder b(op.getLoc(), op);
      if (Value product = multiplyPacked(b, op))
        rewriter.replaceOp(op, product);
    });
    for (Operation *op : getGraphOps(getOperation())) {
      ImplicitLocOpBuilder b(op->getLoc(), op);
      if (Value parts = simplify(b, op))
        rewriter.replaceOp(op, parts);
    }

    DenseSet<Operation *> fused;
    SmallVector<Operation *> ops = getGraphOps(getOperation());
    for (Operation *root : llvm::reverse(ops)) {
      if (fused.contains(root) || !canFuse(root))
        continue;
      SetVector<Operation *> group = collectGroup(root);
      if (group.size() == 1)
        continue;
      ImplicitLocOpBuilder b(root->getLoc(), root);
      root->getResult(0).replaceAllUsesWith(buildMap(b, group));
      fused.insert_range(group);
      for (Operation *op : group)
        op->dropAllReferences();
    }
    for (Operation *op : fused)
      op->erase();
    (void)runRegionDCE(rewriter, getOperation().getBody());
  }
};
} // namespace
