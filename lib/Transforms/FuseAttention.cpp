//===- FuseAttention.cpp - A softmax between two matmuls as one op --------===//

#include "Expansion.h"
#include "SizeAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/RegionUtils.h"
#include "quant-opt/Dialect/Evaluate.h"
#include "quant-opt/Transforms/Passes.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_FUSEATTENTIONPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

constexpr std::array<int64_t, 4> headsFirst{0, 1, 2, 3};
constexpr std::array<int64_t, 4> headsLast{0, 2, 1, 3};

static std::optional<float> readScalar(Value tensor) {
  auto type = cast<TensorType>(tensor.getType());
  DenseElementsAttr known = type.hasStaticShape() && type.getNumElements() == 1
                                ? evaluateIfConstant(tensor)
                                : nullptr;
  return known ? std::optional(known.getSplatValue<float>()) : std::nullopt;
}

/// The inputs that the one op of a map takes, if that is an `OpT`.
template <typename OpT>
static Values matchMap(Value tensor) {
  auto map = tensor.getDefiningOp<MapOp>();
  if (!map || map.getBody()->getOperations().size() != 2 ||
      !isa<OpT>(map.getBody()->front()) || !map.getBody()->front().hasOneUse())
    return {};
  return llvm::map_to_vector<3>(
      map.getBody()->front().getOperands(), [&](Value element) {
        return map.getInputs()[cast<BlockArgument>(element).getArgNumber()];
      });
}

namespace {
/// Queries, keys or values, and the axis of theirs that is each of
/// `[batch, heads, positions, size]`.
struct Heads {
  Value tensor;
  SmallVector<int64_t> axes;
};

/// A term of the mask. With a `condition`, it applies where that is `when`.
struct MaskTerm {
  Value addend, condition;
  bool when = true;
};

class Fuser {
public:
  Fuser(SoftmaxOp softmax, SizeAnalysis &known)
      : softmax(softmax), known(known), b(softmax.getLoc(), softmax) {}
  void run();

private:
  /// Steps from `tensor` to its operand of the same shape, if it is a constant
  /// times that.
  bool takeFactor(Value &tensor);
  bool takeMask(Value &scores);
  bool takeRepetition(Heads &heads);
  Heads findSource(Value tensor, ArrayRef<int64_t> axes, bool mayBeScaled);
  Value buildMask();
  bool haveOneShape(Value lhs, Value rhs) const {
    return known.knows(lhs) && known.knows(rhs) &&
           known.get(lhs) == known.get(rhs);
  }

  SoftmaxOp softmax;
  SizeAnalysis &known;
  ImplicitLocOpBuilder b;
  double scale = 1;
  SmallVector<MaskTerm> masks;
};
} // namespace

bool Fuser::takeFactor(Value &tensor) {
  Values operands = matchMap<arith::DivFOp>(tensor);
  bool divides = !operands.empty();
  if (auto mul = tensor.getDefiningOp<MulOp>(); mul && !mul.getClamp()) {
    operands.assign(mul->operand_begin(), mul->operand_end());
    if (readScalar(operands[0]))
      std::swap(operands[0], operands[1]);
  }
  std::optional<float> factor =
      operands.empty() ? std::nullopt : readScalar(operands[1]);
  if (!factor || !std::isnormal(*factor) || !haveOneShape(tensor, operands[0]))
    return false;
  scale = divides ? scale / *factor : scale * *factor;
  tensor = operands[0];
  return true;
}

/// Whether a product lies a few steps behind `tensor`.
static bool comesFromProduct(Value tensor, int depth = 4) {
  Operation *op = tensor.getDefiningOp();
  if (!op || !tensor.hasOneUse() || depth < 0)
    return false;
  return isa<BatchMatMulOp>(op) ||
         (op->hasTrait<IsPointwise>() &&
          llvm::any_of(op->getOperands(), [&](Value operand) {
            return comesFromProduct(operand, depth - 1);
          }));
}

bool Fuser::takeMask(Value &scores) {
  // Adding a value below this to a score gives that value.
  constexpr float absorbing = -1e30F;
  auto add = scores.getDefiningOp<AddOp>();
  Values operands = matchMap<arith::SelectOp>(scores);
  Value condition = operands.empty() ? Value() : operands[0];
  if (add && !add.getClamp())
    operands.assign(add->operand_begin(), add->operand_end());
  if (operands.empty())
    return false;
  ArrayRef<Value> pair = ArrayRef(operands).take_back(2);
  bool isFirst = comesFromProduct(pair[0]);
  Value kept = pair[isFirst ? 0 : 1];
  Value other = pair[isFirst ? 1 : 0];
  if (!haveOneShape(kept, scores) ||
      (condition && !(readScalar(other).value_or(0) <= absorbing)))
    return false;
  masks.push_back({other, condition, !isFirst});
  scores = kept;
  return true;
}

// reshape(broadcast(x)), where the broadcast adds an axis after the heads.
bool Fuser::takeRepetition(Heads &heads) {
  Operation *join = heads.tensor.getDefiningOp();
  auto repeat = isa_and_present<ReshapeOp>(join)
                    ? join->getOperand(0).getDefiningOp<BroadcastOp>()
                    : nullptr;
  Operation *view = repeat ? repeat.getInput().getDefiningOp() : nullptr;
  if (!isa_and_present<ExpandDimsOp, ReshapeOp>(view) ||
      !known.knows(view->getOperand(0)) || repeat.getType().getRank() != 5)
    return false;
  int64_t axis = heads.axes[1];
  Sizes source = known.get(repeat);
  Sizes spread = source;
  Polynomial copies = std::exchange(spread[axis + 1], 1);
  source.erase(source.begin() + axis + 1);
  Sizes joined = source;
  joined[axis] = joined[axis] * copies;
  if (known.get(view->getOperand(0)) != source ||
      known.get(repeat.getInput()) != spread ||
      known.get(heads.tensor) != joined)
    return false;
  heads.tensor = view->getOperand(0);
  return true;
}

Heads Fuser::findSource(Value tensor, ArrayRef<int64_t> axes,
                        bool mayBeScaled) {
  Heads heads{tensor, llvm::to_vector(axes)};
  while (true) {
    if (auto moved = heads.tensor.getDefiningOp<TransposeOp>())
      heads = {moved.getInput(),
               applyPermutation(moved.getPermutation(), heads.axes)};
    else if (!mayBeScaled || !takeFactor(heads.tensor))
      return heads;
  }
}

Value Fuser::buildMask() {
  std::optional<Formula> sum;
  for (auto [addend, condition, when] : masks) {
    Formula term = addend;
    if (condition)
      term = when ? select(condition, term, 0.0) : select(condition, 0.0, term);
    sum = sum ? *sum + term : term;
  }
  return sum ? sum->evaluate(b) : Value();
}

void Fuser::run() {
  auto weigh = softmax->hasOneUse()
                   ? dyn_cast<BatchMatMulOp>(*softmax->user_begin())
                   : nullptr;
  Value scores = softmax.getInput();
  if (!weigh || weigh.getLhs() != softmax || weigh.getClamp() ||
      isQuantized(scores) || softmax.getBeta().convertToFloat() != 1)
    return;
  while (scores.hasOneUse() && takeMask(scores))
    ;
  while (scores.hasOneUse() && takeFactor(scores))
    ;
  auto product = scores.getDefiningOp<BatchMatMulOp>();
  if (!product || !scores.hasOneUse() || product.getClamp())
    return;
  std::array<Value, 3> given{product.getLhs(), product.getRhs(),
                             weigh.getRhs()};
  if (!llvm::all_of(given, [&](Value tensor) { return known.knows(tensor); }))
    return;
  auto [queries, keys, values] =
      std::tuple(known.get(given[0]), known.get(given[1]), known.get(given[2]));
  size_t rank = queries.size();
  if (rank < 3 || rank > 4 || keys.size() != rank || values.size() != rank ||
      queries[0] != keys[0] || keys[0] != values[0] ||
      (rank == 4 && (keys[1] != values[1] || !queries[1].isConstant() ||
                     (keys[1] != queries[1] && keys[1] != 1))) ||
      !queries.back().isConstant() || !values.back().isConstant() ||
      llvm::is_contained({queries.back(), values.back()}, Polynomial(0)))
    return;

  b.setInsertionPoint(weigh);
  Type real = b.getF32Type();
  Value mask = buildMask();
  // Heads that lie along the batch are a batch of one head.
  auto addHead = [&](Value &tensor) {
    if (rank == 3 && tensor && getDims(tensor).size() == 3)
      tensor =
          build<ExpandDimsOp>(b, real, tensor, createIndex(b, b.getLoc(), 1));
  };
  llvm::for_each(given, addHead);
  addHead(mask);
  std::array parts{findSource(given[0], headsFirst, /*mayBeScaled=*/true),
                   findSource(given[1], {0, 1, 3, 2}, /*mayBeScaled=*/true),
                   findSource(given[2], headsFirst, /*mayBeScaled=*/false)};
  auto countHeads = [](const Heads &heads) {
    return getDims(heads.tensor)[heads.axes[1]];
  };
  if (Heads key = parts[1], value = parts[2];
      takeRepetition(key) && takeRepetition(value) &&
      countHeads(key) == countHeads(value)) {
    parts[1] = findSource(key.tensor, key.axes, /*mayBeScaled=*/false);
    parts[2] = findSource(value.tensor, value.axes, /*mayBeScaled=*/false);
  }
  SmallVector<bool> areLast;
  for (Heads &part : parts)
    if (!areLast.emplace_back(llvm::equal(part.axes, headsLast)))
      part.tensor = transpose(b, part.tensor, part.axes);
  auto moved = weigh->hasOneUse() ? dyn_cast<TransposeOp>(*weigh->user_begin())
                                  : nullptr;
  areLast.push_back(moved && llvm::equal(moved.getPermutation(), headsLast));
  Value old = areLast.back() ? Value(moved) : weigh;

  Value result = build<AttentionOp>(
      b, real, parts[0].tensor, parts[1].tensor, parts[2].tensor, mask,
      /*length=*/Value(), APFloat(static_cast<float>(scale)), areLast);
  if (rank == 3)
    result = build<SqueezeOp>(b, real, result, Dims{1});
  known.set(result, known.get(old));
  old.replaceAllUsesWith(result);
}

namespace {
struct FuseAttention : qgraph::impl::FuseAttentionPassBase<FuseAttention> {
  void runOnOperation() override {
    FailureOr<SizeAnalysis> known = SizeAnalysis::run(getOperation());
    if (failed(known))
      return signalPassFailure();
    getOperation().walk(
        [&](SoftmaxOp softmax) { Fuser(softmax, *known).run(); });
    IRRewriter rewriter(&getContext());
    (void)runRegionDCE(rewriter, getOperation().getBody());
  }
};
} // namespace
