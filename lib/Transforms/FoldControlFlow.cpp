//===- FoldControlFlow.cpp - Casts through branches and loops -------------===//

#include "Dialect/ControlFlow.h"
#include "FoldSet.h"
#include "mlir/IR/Matchers.h"
#include "quant-opt/Dialect/Evaluate.h"

using namespace mlir;
using namespace mlir::qgraph;

/// The stored values that dequantize to the constant `tensor`, bit for bit;
/// null if there are none. A recurrent layer's state starts from such zeros.
static DenseElementsAttr findStoredConstant(Value tensor, Type element) {
  DenseElementsAttr reals;
  if (!matchPattern(tensor, m_Constant(&reals)) || !reals.isSplat())
    return {};
  Quantization type = getQuantization(element);
  auto real = reals.getSplatValue<float>();
  int32_t stored = quantizeValue(real, type, Rounding::TiesEven);
  if (!APFloat(real).bitwiseIsEqual(
          APFloat(static_cast<float>(stored - type.zeroPoint) * type.scale)))
    return {};
  return DenseElementsAttr::get(reals.getType().clone(getStorageType(element)),
                                APInt(type.bits, stored, type.isSigned));
}

static bool isStoredAs(Value tensor, Type type) {
  if (auto cast = tensor.getDefiningOp<DequantizeOp>())
    return cast.getInput().getType() == type;
  return findStoredConstant(tensor, getElementTypeOrSelf(type)) != nullptr;
}

static void handOnStored(const Junction &junction, Type type, FoldBuilder &b) {
  for (OpOperand *source : junction.sources) {
    b.setInsertionPoint(source->getOwner());
    auto cast = source->get().getDefiningOp<DequantizeOp>();
    Value stored = cast ? Value(cast.getInput())
                        : ConstantOp::create(
                              b, type,
                              findStoredConstant(source->get(),
                                                 getElementTypeOrSelf(type)));
    b.rewriter.modifyOpInPlace(source->getOwner(),
                               [&] { source->set(stored); });
  }
  for (Value target : junction.targets) {
    b.setInsertionPointAfterValue(target);
    auto cast = DequantizeOp::create(b, target.getType(), target);
    b.rewriter.replaceAllUsesExcept(target, cast, cast);
    target.setType(type);
  }
}

// if(dequantize(a), dequantize(b)) -> dequantize(if(a, b)), and likewise for
// what a loop carries. The cast may then meet a quantize on the other side.
static Outcome dequantizeAfterJunction(DequantizeOp op, FoldBuilder &b) {
  Type type = op.getInput().getType();
  Outcome outcome = Outcome::skipped();
  for (OpOperand &use : op->getUses()) {
    Operation *flow = use.getOwner();
    if (flow->hasTrait<OpTrait::IsTerminator>())
      flow = flow->getParentOp();
    if (!isControlFlow(flow) || getQuantizedAxis(type))
      continue;
    SmallVector<Junction> junctions = getEntries(flow);
    junctions.append(getExits(flow));
    const Junction &junction =
        *llvm::find_if(junctions, [&](const Junction &each) {
          return llvm::is_contained(each.sources, &use);
        });
    if (llvm::all_of(junction.sources, [&](OpOperand *source) {
          return isStoredAs(source->get(), type);
        })) {
      handOnStored(junction, type, b);
      return Outcome::made("moved a dequantize past a branch or a loop's edge");
    }
    outcome = Outcome::refused(
        "another path to the same value is not dequantized from this type");
  }
  return outcome;
}

void qgraph::addControlFlowFolds(FoldSet &folds) {
  folds.add("move-cast", dequantizeAfterJunction);
}
