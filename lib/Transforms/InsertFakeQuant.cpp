//===- InsertFakeQuant.cpp - Where a float graph is quantized -------------===//

#include "Calibration.h"
#include "FoldSet.h"
#include "FuseWeights.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Transforms/Passes.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::qgraph {
#define GEN_PASS_DEF_INSERTFAKEQUANTPASS
#include "quant-opt/Transforms/Passes.h.inc"
} // namespace mlir::qgraph

using namespace mlir;
using namespace mlir::qgraph;

static SmallVector<Value> getVaryingOperands(Operation *op) {
  return llvm::to_vector(
      llvm::make_filter_range(op->getOperands(), [](Value operand) {
        return getElementTypeOrSelf(operand).isF32() &&
               !matchPattern(operand, m_Constant());
      }));
}

/// The tensor whose elements `tensor` copies. Its integers serve for both.
static Value skipMoves(Value tensor) {
  while (Operation *op = tensor.getDefiningOp()) {
    auto pad = dyn_cast<PadOp>(op);
    if (getMovedOperands(op).size() != 1 || (pad && pad.getValue()))
      break;
    tensor = op->getOperand(0);
  }
  return tensor;
}

/// The one tensor of which `tensor` is a function, element by element. A table
/// then takes the place of all that lies between.
static Value findSource(Value tensor, int depth = 8) {
  Operation *op = tensor.getDefiningOp();
  if (!op || !op->hasTrait<IsPointwise>() || depth == 0)
    return tensor;
  auto sources =
      llvm::map_to_vector(getVaryingOperands(op), [&](Value operand) {
        return findSource(operand, depth - 1);
      });
  return !sources.empty() && llvm::all_equal(sources) ? sources.front()
                                                      : tensor;
}

/// Whether a quantize after `op` could as well stand before it, as a bias, a
/// batch norm and a clamp go into the op that they follow.
static bool isAbsorbed(Operation *op) {
  SmallVector<Value> operands = getVaryingOperands(op);
  return isa<AddOp, ClampOp, MulOp, SubOp>(op) && operands.size() == 1 &&
         operands.front().hasOneUse();
}

namespace {
/// The tensors that become integers, each with its bits.
struct Sites {
  void require(Value tensor, int bits);
  /// Requires what the op that gives `tensor` needs to work on integers.
  void feed(Value tensor);
  void finish() {
    while (!waiting.empty())
      feed(waiting.pop_back_val());
  }

  llvm::MapVector<Value, int> bits;
  SmallVector<Value> waiting;
};

struct InsertFakeQuant
    : qgraph::impl::InsertFakeQuantPassBase<InsertFakeQuant> {
  using Base::Base;
  void runOnOperation() override;
};
} // namespace

void Sites::require(Value tensor, int width) {
  tensor = skipMoves(tensor);
  if (isa_and_present<ConstantOp, DequantizeOp, FakeQuantOp, FakeQuantScaledOp>(
          tensor.getDefiningOp()))
    return;
  auto [site, isNew] = bits.insert({tensor, width});
  site->second = std::max(site->second, width);
  if (isNew)
    waiting.push_back(tensor);
}

void Sites::feed(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!op || isWeighted(op))
    return;
  SmallVector<Value> operands = getVaryingOperands(op);
  if (isAbsorbed(op) || isa<ConcatOp, TransposeOp>(op)) {
    for (Value operand : operands)
      operand.hasOneUse() ? waiting.push_back(operand) : require(operand, 8);
  } else if (Value source = findSource(tensor); source != tensor) {
    // The table starts after what the op before it absorbs.
    while (source.hasOneUse() && isAbsorbed(*source.user_begin()))
      source = source.user_begin()->getResult(0);
    if (isa_and_present<QuantizableOpInterface>(
            findSource(source).getDefiningOp()))
      require(source, 8);
  } else if (isa<AddOp, AveragePoolOp, MeanOp, MulOp, SubOp>(op)) {
    for (Value operand : operands)
      require(operand, 8);
  }
}

static void quantizeActivation(Value tensor, int bits) {
  ImplicitLocOpBuilder b(tensor.getLoc(), tensor.getContext());
  b.setInsertionPointAfterValue(tensor);
  Value zero = createFloat(b, b.getLoc(), 0);
  Operation *cast = nullptr;
  if (bits == 8)
    cast = FakeQuantOp::create(b, tensor.getType(), tensor, zero, zero,
                               FakeQuantForm::Vars, bits);
  else
    cast = FakeQuantScaledOp::create(
        b, tensor.getType(), tensor, zero, zero, bits, /*signed_input=*/true,
        /*range_given=*/true, /*narrow_range=*/true, /*ties_up=*/false,
        IntegerAttr());
  cast->setDiscardableAttr(uncalibratedAttrName, b.getUnitAttr());
  tensor.replaceUsesWithIf(cast->getResult(0), [&](OpOperand &use) {
    return use.getOwner() != cast && !isa<func::ReturnOp>(use.getOwner());
  });
}

static LogicalResult quantizeWeights(Operation *layer,
                                     DenseElementsAttr weights) {
  auto sum = dyn_cast<WeightedSumOpInterface>(layer);
  int64_t axis = sum ? getChannelAxis(sum) : 0;
  ArrayRef<int64_t> dims = weights.getType().getShape();
  int64_t run = llvm::product_of(dims.drop_front(axis + 1));
  SmallVector<float> largest(dims[axis], 0);
  for (auto [index, weight] : llvm::enumerate(weights.getValues<float>())) {
    if (!std::isfinite(weight))
      return layer->emitError("a weight is not finite");
    float &own = largest[index / run % dims[axis]];
    own = std::max(own, std::abs(weight));
  }
  // A channel that is all but dead still needs a scale that its bias fits.
  float least = std::max(*llvm::max_element(largest) * 0x1p-16F, 0x1p-40F);
  ImplicitLocOpBuilder b(layer->getLoc(), layer);
  auto getBounds = [&](float sign) {
    auto bounds = llvm::map_to_vector(
        largest, [&](float size) { return sign * std::max(size, least); });
    auto type = RankedTensorType::get(dims[axis], b.getF32Type());
    return ConstantOp::create(b, type,
                              DenseElementsAttr::get(type, ArrayRef(bounds)));
  };
  auto [min, max] = std::array{getBounds(-1), getBounds(1)};
  layer->setOperand(
      1, FakeQuantScaledOp::create(
             b, weights.getType(), layer->getOperand(1), min, max, 8,
             /*signed_input=*/true, /*range_given=*/true, /*narrow_range=*/true,
             /*ties_up=*/false, b.getI64IntegerAttr(axis)));
  return success();
}

void InsertFakeQuant::runOnOperation() {
  SetVector<StringRef> unmet;
  unmet.insert_range(llvm::concat<std::string>(*keepFloat, *keepInt16));
  Sites sites;
  SmallVector<std::pair<Operation *, DenseElementsAttr>> layers;
  for (Operation &op : getOperation().getOps()) {
    DenseFPElementsAttr weights;
    if (!isWeighted(&op) ||
        !matchPattern(op.getOperand(1), m_Constant(&weights)) ||
        weights.empty() || matchPattern(op.getOperand(0), m_Constant()))
      continue;
    auto node = op.getLoc()->findInstanceOf<NameLoc>();
    StringRef name = node ? node.getName().getValue() : "";
    unmet.remove(name);
    if (llvm::is_contained(keepFloat, name))
      continue;
    layers.emplace_back(&op, weights);
    sites.require(op.getOperand(0),
                  llvm::is_contained(keepInt16, name) ? 16 : 8);
  }
  if (!unmet.empty()) {
    emitError(UnknownLoc::get(&getContext()))
        << "no float convolution or matmul is named '" << unmet.front() << "'";
    return signalPassFailure();
  }
  sites.finish();
  for (auto [tensor, bits] : sites.bits)
    quantizeActivation(tensor, bits);
  for (auto [layer, weights] : layers)
    if (failed(quantizeWeights(layer, weights)))
      return signalPassFailure();
}
