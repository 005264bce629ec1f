//===- KeepTensors.cpp - Intermediate tensors as outputs ------------------===//

#include "Dialect/ControlFlow.h"
#include "Internal.h"

#include "quant-opt/Dialect/QGraph.h"

using namespace mlir;
using namespace mlir::qgraph;

/// The floats on the way from a dequantize to a quantize. They need not exist
/// once the casts are fused, and reading one would keep its op in float.
static DenseSet<Value> findFusibleFloats(func::FuncOp entry) {
  DenseSet<Value> floats;
  for (Operation &op : llvm::reverse(entry.front())) {
    bool isQuantizer = isa<FakeQuantOp, QuantizeOp>(op);
    if (!isQuantizer && llvm::none_of(op.getResults(), [&](Value result) {
          return floats.contains(result);
        }))
      continue;
    for (Value operand : op.getOperands())
      if (getElementTypeOrSelf(operand).isF32() &&
          !isa_and_present<DequantizeOp, FakeQuantOp>(operand.getDefiningOp()))
        floats.insert(operand);
  }
  return floats;
}

StringAttr quantopt::getSourceName(Operation *op) {
  if (auto node = op->getLoc()->findInstanceOf<NameLoc>())
    return node.getName();
  auto text = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return StringAttr::get(
      op->getContext(), op->getName().stripDialect() +
                            (text ? ":" + std::to_string(text.getLine()) : ""));
}

void quantopt::keepTensors(func::FuncOp entry, bool willFuse) {
  if (!entry.getBody().hasOneBlock())
    return;
  Builder b(entry);
  DenseSet<Value> skipped =
      willFuse ? findFusibleFloats(entry) : DenseSet<Value>();
  DenseSet<Value> varying(llvm::from_range, entry.getArguments());
  SmallVector<DictionaryAttr> names;
  entry.getAllResultAttrs(names);
  Operation *exit = entry.front().getTerminator();
  SmallVector<Value> results(exit->getOperands());
  for (Operation &op : entry.front().without_terminator()) {
    if (!isa<ReadOp>(op) && !isControlFlow(&op) &&
        llvm::none_of(op.getOperands(),
                      [&](Value operand) { return varying.contains(operand); }))
      continue;
    varying.insert_range(op.getResults());
    for (Value result : op.getResults()) {
      // What only its own node reads is a step of the translation.
      bool leavesNode = llvm::any_of(result.getUsers(), [&](Operation *user) {
        return user == exit || user->getLoc() != op.getLoc();
      });
      if (!leavesNode || skipped.contains(result) ||
          !isa<TensorType>(result.getType()) ||
          getElementTypeOrSelf(result).isF64() ||
          !isSupportedElement(getElementTypeOrSelf(result)))
        continue;
      results.push_back(result);
      names.push_back(b.getDictionaryAttr(
          {{QGraphDialect::nameAttrName, getSourceName(&op)}}));
    }
  }
  exit->setOperands(results);
  entry.setType(b.getFunctionType(entry.getArgumentTypes(),
                                  ValueRange(results).getTypes()));
  entry.setAllResultAttrs(names);
}
