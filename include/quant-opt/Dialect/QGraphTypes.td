//===- QGraphTypes.td - Elements that are not numbers ------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_QGRAPHTYPES_TD
#define QUANT_OPT_DIALECT_QGRAPHTYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "quant-opt/Dialect/QGraphDialect.td"

def QGraph_StringType : TypeDef<QGraph_Dialect, "String"> {
  let mnemonic = "string";
  let summary = "Bytes of any length, which compiled code cannot hold";
}

def QGraph_HandleType : TypeDef<QGraph_Dialect, "Handle"> {
  let mnemonic = "handle";
  let summary = "A reference to a tensor array, resolved at compile time";
}

#endif // QUANT_OPT_DIALECT_QGRAPHTYPES_TD
