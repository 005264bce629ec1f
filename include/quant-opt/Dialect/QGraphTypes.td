//===- QGraphTypes.td - Elements of our own ----------------*- tablegen -*-===//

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

def QGraph_BlocksType : TypeDef<QGraph_Dialect, "Blocks"> {
  let mnemonic = "blocks";
  let summary = "Weights of 4 or 8 bits, with a scale for each block of a row";
  let description = [{
    The element of a constant matrix. Each row is cut into blocks of `size` unsigned
    codes, and a code means `(code - zero_point) * scale` by its block's own two. A
    scale may have either sign.

    The constant holds a row of bytes for each: the float32 scales, a byte for each
    zero point, and the codes, filled up to whole blocks and then to a byte. Of two
    4-bit codes the first is the low half.
  }];
  let parameters = (ins "int64_t":$bits, "int64_t":$size);
  let assemblyFormat = "`<` $bits `,` $size `>`";
  let genVerifyDecl = 1;
}

#endif // QUANT_OPT_DIALECT_QGRAPHTYPES_TD
