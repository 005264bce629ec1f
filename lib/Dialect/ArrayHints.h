//===- ArrayHints.h - What an importer adds to array ops --------*- C++ -*-===//
//
// These are discardable attributes, since bytecode stores an op's own by
// position: one more would make released files unreadable.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_LIB_DIALECT_ARRAYHINTS_H
#define QUANT_OPT_LIB_DIALECT_ARRAYHINTS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::qgraph {

/// On `array_create`, a unit: the first write gives every slot its shape.
constexpr llvm::StringLiteral identicalShapesAttrName =
    "qgraph.identical_shapes";
/// On `array_create`, an integer: the most slots that it may grow to.
constexpr llvm::StringLiteral maxSizeAttrName = "qgraph.max_size";
/// On `array_pack`, an integer: the slots that it must have.
constexpr llvm::StringLiteral slotCountAttrName = "qgraph.slots";
/// On `array_concat`, an i64 array: the rows of each slot that is unwritten.
constexpr llvm::StringLiteral unwrittenRowsAttrName = "qgraph.unwritten_rows";

} // namespace mlir::qgraph

#endif // QUANT_OPT_LIB_DIALECT_ARRAYHINTS_H
