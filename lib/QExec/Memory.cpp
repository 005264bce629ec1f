//===- Memory.cpp - Buffers and tables ------------------------------------===//

#include "QExec.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

//===----------------------------------------------------------------------===//
// BufferOp
//===----------------------------------------------------------------------===//

void BufferOp::build(OpBuilder &b, OperationState &state, const Twine &label,
                     int64_t bytes, Arena arena, std::optional<int64_t> edge) {
  build(b, state, b.getType<BufferType>(), label.str(), arena,
        edge ? b.getI64IntegerAttr(*edge) : nullptr, bytes, /*offset=*/nullptr,
        /*variable=*/nullptr, /*held=*/false);
}

void BufferOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), getLabel());
}

// A buffer has one role, so any of its users tells it.
static DispatchOp getAnyUser(BufferOp buffer) {
  return buffer->use_empty() ? nullptr
                             : dyn_cast<DispatchOp>(*buffer->user_begin());
}

bool BufferOp::isScratch() {
  DispatchOp user = getAnyUser(*this);
  return user && user.getScratch() == getResult();
}

bool BufferOp::isStatus() {
  DispatchOp user = getAnyUser(*this);
  return user && user.getStatus() == getResult();
}

BufferOp BufferOp::getHolder() {
  DispatchOp copy = getAnyUser(*this);
  if (!getHeld() || !copy || !getResult().hasOneUse() || copy.getRoot() ||
      copy.getSlices() || copy.getIns().size() != 1 ||
      copy.getOuts().size() != 1)
    return {};
  BufferOp other = getBuffer(getArena() == Arena::Input ? copy.getOuts()[0]
                                                        : copy.getIns()[0]);
  return other.isInWorkspace() ? other : nullptr;
}

static LogicalResult verifyEdge(BufferOp buffer, ProgramOp program) {
  StringRef arena = stringifyArena(buffer.getArena());
  ArrayRef<Type> edges = buffer.getArena() == Arena::Input
                             ? program.getArgumentTypes()
                             : program.getResultTypes();
  std::optional<int64_t> edge = buffer.getEdge();
  if (!edge || buffer.getOffset())
    return buffer.emitOpError()
           << "needs the number of its " << arena << ", and no offset";
  if (*edge >= std::ssize(edges))
    return buffer.emitOpError() << "is " << arena << " " << *edge
                                << ", but the program has " << edges.size();
  if (int64_t bytes = getTensorBytes(edges[*edge]); bytes != buffer.getBytes())
    return buffer.emitOpError() << "has " << buffer.getBytes() << " bytes, but "
                                << arena << " " << *edge << " has " << bytes;
  return success();
}

LogicalResult BufferOp::verify() {
  ProgramOp program = getParentOp();
  if ((getArena() == Arena::State) != getVariable().has_value())
    return emitOpError(
        "must name a variable if it is in the state, and else none");
  if (getArena() == Arena::State)
    return getEdge() || getOffset()
               ? emitOpError(
                     "is in the state, and so takes no number and no offset")
               : success();
  if (!isInWorkspace())
    return verifyEdge(*this, program);
  if (getEdge())
    return emitOpError("is in the workspace, and so takes no number");
  std::optional<int64_t> offset = getOffset();
  if (getBytes() > maxWorkspaceBytes)
    return emitOpError("is past the workspace's limit of ")
           << maxWorkspaceBytes << " bytes";
  if (!offset)
    return success();
  if (*offset % bufferAlignment != 0 && !isStatus())
    return emitOpError() << "%" << getLabel() << " is at " << *offset
                         << ", which is no multiple of " << bufferAlignment;
  if (int64_t size = program.getWorkspace().value_or(0);
      getBytes() > size - *offset)
    return emitOpError() << "%" << getLabel() << ", of " << getBytes()
                         << " bytes at " << *offset
                         << ", ends outside the workspace of " << size;
  return success();
}

LogicalResult BufferOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (!getVariable())
    return success();
  auto variable =
      symbols.lookupNearestSymbolFrom<VariableOp>(*this, getVariableAttr());
  if (!variable)
    return emitOpError() << "names " << getVariableAttr()
                         << ", which is no variable";
  if (int64_t bytes = getTensorBytes(variable.getType()); bytes != getBytes())
    return emitOpError() << "has " << getBytes() << " bytes, but "
                         << getVariableAttr() << " has " << bytes;
  return success();
}

//===----------------------------------------------------------------------===//
// TableOp
//===----------------------------------------------------------------------===//

void TableOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(getValue());
  setName(getResult(), resource ? resource.getRawHandle().getKey() : "table");
}

std::optional<ArrayRef<char>> TableOp::getData() {
  auto resource = dyn_cast<DenseResourceElementsAttr>(getValue());
  if (!resource)
    return ArrayRef<char>();
  AsmResourceBlob *blob = resource.getRawHandle().getBlob();
  return blob ? std::optional(blob->getData()) : std::nullopt;
}

LogicalResult TableOp::verify() {
  ShapedType type = getValue().getShapedType();
  // LLVM cannot take a resource that is empty.
  if (type.getRank() != 1 || !type.getElementType().isSignlessInteger(8) ||
      isa<DenseResourceElementsAttr>(getValue()) == getValue().empty())
    return emitOpError("must be a resource of bytes, or dense and empty");
  if (std::optional<ArrayRef<char>> data = getData();
      data && std::ssize(*data) != type.getNumElements())
    return emitOpError() << "has " << type.getNumElements()
                         << " bytes, but its resource has " << data->size();
  return success();
}
