//===- State.cpp - Variables ----------------------------------------------===//

#include "State.h"
#include "OpSupport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::qgraph;

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

LogicalResult VariableOp::verify() {
  return verifyConstant(*this, getValue(), cast<TensorType>(getType()));
}

template <typename OpT>
static FailureOr<TensorType> findType(OpT op, SymbolTableCollection &symbols) {
  if (auto variable =
          symbols.lookupNearestSymbolFrom<VariableOp>(op, op.getVariableAttr()))
    return cast<TensorType>(variable.getType());
  return op.emitOpError() << "names " << op.getVariableAttr()
                          << ", which is no variable";
}

LogicalResult ReadOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FailureOr<TensorType> type = findType(*this, symbols);
  if (succeeded(type) && *type != getType())
    return emitOpError() << "gives a " << getType() << ", but "
                         << getVariableAttr() << " is a " << *type;
  return type;
}

LogicalResult AssignOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FailureOr<TensorType> type = findType(*this, symbols);
  TensorType given = getInput().getType();
  if (succeeded(type) && (type->getElementType() != given.getElementType() ||
                          failed(verifyCompatibleShape(*type, given))))
    return emitOpError() << "would change " << getVariableAttr() << " from a "
                         << *type << " to a " << given
                         << ", which is unsupported";
  return type;
}

//===----------------------------------------------------------------------===//
// The state
//===----------------------------------------------------------------------===//

static uint64_t hashBytes(ArrayRef<char> bytes) {
  return llvm::xxh3_64bits(llvm::toStringRef(bytes));
}

void WeightsHash::add(ArrayRef<char> constant) {
  hashes.push_back(hashBytes(constant));
}

void WeightsHash::attachTo(ModuleOp module) const {
  module->setAttr(
      weightsHashAttrName,
      Builder(module).getI64IntegerAttr(hashBytes(toBytes<uint64_t>(hashes))));
}

FailureOr<StateLayout> StateLayout::get(ModuleOp module) {
  StateLayout layout;
  layout.module = module;
  for (VariableOp variable : module.getOps<VariableOp>()) {
    auto offset = static_cast<int64_t>(llvm::alignTo(
        layout.size,
        getElementBytes(getElementTypeOrSelf(variable.getType()))));
    layout.offsets[variable.getSymNameAttr()] = offset;
    layout.size = offset + getTensorBytes(variable.getType());
    if (layout.size > maxConstantBytes)
      return variable.emitError("the state is past the limit of ")
             << maxConstantBytes << " bytes";
  }
  return layout;
}

Bytes StateLayout::getInitialBytes() const {
  Bytes bytes;
  for (VariableOp variable : ModuleOp(module).getOps<VariableOp>()) {
    bytes.resize(offsets.lookup(variable.getSymNameAttr()));
    bytes.append(
        getConstantBytes(cast<DenseElementsAttr>(variable.getValue())));
  }
  return bytes;
}

// Saved states hold it, so what goes into it must not change.
uint64_t StateLayout::getId() const {
  auto weights = module->getAttrOfType<IntegerAttr>(weightsHashAttrName);
  SmallVector<uint64_t> facts{weights ? weights.getValue().getLimitedValue()
                                      : 0,
                              hashBytes(getInitialBytes())};
  for (VariableOp variable : ModuleOp(module).getOps<VariableOp>())
    facts.append(
        {llvm::xxh3_64bits(variable.getName()),
         static_cast<uint64_t>(offsets.lookup(variable.getSymNameAttr()))});
  return hashBytes(toBytes<uint64_t>(facts));
}
