//===- QExecPlans.td - What each kernel family decides -----*- tablegen -*-===//

#ifndef QUANT_OPT_LIB_QEXEC_QEXECPLANS_TD
#define QUANT_OPT_LIB_QEXEC_QEXECPLANS_TD

include "QExec/QExecBase.td"

def QExec_PlanAttrInterface : AttrInterface<"PlanAttrInterface"> {
  let cppNamespace = "::mlir::qexec";
  let description = [{
    Names a family of kernels, and holds all that is chosen within it.
  }];
}

// Stored schedules must still parse, so a parameter that is added needs a
// default.
class QExec_Plan<string name, string keyword, dag choices = (ins)>
    : AttrDef<QExec_Dialect, name # "Plan", [QExec_PlanAttrInterface]> {
  let mnemonic = keyword;
  let parameters = choices;
  let assemblyFormat = !if(!empty(choices), "", "`<` struct(params) `>`");
}

def QExec_Flag : DefaultValuedParameter<"bool", "false">;

defvar QExec_Tile = (ins StringRefParameter<>:$microkernel,
                         "int64_t":$pixels, "int64_t":$vectors);

def QExec_LoopsPlanAttr : QExec_Plan<"Loops", "loops"> {
  let summary = "Plain loops, the reference for every kernel";
}

def QExec_VectorPlanAttr : QExec_Plan<"Vector", "vector"> {
  let summary = "A vector kernel that leaves nothing to choose";
  let description = [{
    For maps, lookups, pools, reductions, softmax, resizing, and ops that only move
    elements.
  }];
}

def QExec_ConvPlanAttr : QExec_Plan<"Conv", "conv", !con(QExec_Tile, (ins
    "int64_t":$band_rows, QExec_Flag:$weights_outer, QExec_Flag:$narrow_weights,
    DefaultValuedParameter<"int32_t", "0">:$weight_offset,
    QExec_Flag:$whole_rows, QExec_Flag:$float_scale,
    DefaultValuedParameter<"int64_t", "1">:$unroll, QExec_Flag:$nibble_weights))> {
  let summary = "A convolution or a matmul, with constant weights";
  let description = [{
    Copies the input for `band_rows` rows of results to scratch, padded and
    converted, and computes them in tiles of `pixels` by `vectors` registers of
    channels. A matmul or a 1x1 convolution counts each pixel as a row.

    | Option | Meaning |
    |---|---|
    | `weights_outer` | Each block of channels meets the whole band before the next does. |
    | `narrow_weights` | 16-bit weights are stored as bytes, and widened on each use. |
    | `nibble_weights` | Weights from -8 to 7 are stored two to a byte, and unpacked on each use. |
    | `weight_offset` | 8-bit weights are stored less this, so that they fit. It takes one more vector of sums. |
    | `whole_rows` | Even a 1x1 convolution keeps the image's rows. A stage of a chain needs this, and a tile that fits in a row. |
    | `float_scale` | Two fused multiply-adds take the place of the two-step multiplier. They must give its byte for every sum that the weights can reach. |
    | `unroll` | The steps in each trip of the inner loop, for a microkernel that is written in assembly. |
  }];
}

def QExec_WinogradPlanAttr : QExec_Plan<"Winograd", "winograd",
    !con(QExec_Tile, (ins "int64_t":$band_rows, QExec_Flag:$float_scale))> {
  let summary = "A 3x3 convolution in 16 products for each 2x2 results";
  let description = [{
    As `conv`, but the tile's `pixels` count patches of 2x2 results.
  }];
}

def QExec_StrassenPlanAttr : QExec_Plan<"Strassen", "strassen",
    !con(QExec_Tile, (ins "int64_t":$band_rows, QExec_Flag:$whole_rows,
                          QExec_Flag:$float_scale))> {
  let summary = "A 1x1 convolution or a matmul in 7 products for each 8";
  let description = [{
    As `conv`, but the tile's `pixels` count pairs of pixels, and its `vectors`
    cover half of the channels.
  }];
}

def QExec_DepthwisePlanAttr : QExec_Plan<"Depthwise", "depthwise",
    !con(QExec_Tile, (ins DefaultValuedParameter<"int64_t", "1">:$phases,
                          DefaultValuedParameter<"int64_t", "0">:$strip_pixels,
                          DefaultValuedParameter<"int64_t", "0">:$strip_channels,
                          QExec_Flag:$float_scale))> {
  let summary = "A depthwise convolution, with constant weights";
  let description = [{
    Keeps a ring of input rows in scratch. `phases` rows of results read the same
    ones, each with its own copy of the weights. It goes down the image in strips of
    `strip_pixels` by `strip_channels`, zero meaning all, and the ring is only as
    wide as a strip needs. `float_scale` is as for `conv`.
  }];
}

def QExec_ProductPlanAttr : QExec_Plan<"Product", "product",
    (ins StringRefParameter<>:$microkernel, "int64_t":$rows)> {
  let summary = "A matmul of two run-time operands";
  let description = [{
    Computes tiles of `rows` by two registers of columns.
  }];
}

def QExec_BlockProductPlanAttr : QExec_Plan<"BlockProduct", "block_product", (ins
    StringRefParameter<>:$microkernel, "int64_t":$rows, "int64_t":$vectors,
    "int64_t":$band_rows,
    OptionalParameter<"std::optional<int64_t>">:$zero_point)> {
  let summary = "A `block_matmul`, and a pointwise op after it";
  let description = [{
    Quantizes `band_rows` rows of the input into scratch, and computes them in tiles of
    `rows` by `vectors` registers of columns. One or two rows that are left over go
    singly. If there is a `zero_point`, all blocks have it, and the table holds none.
  }];
}

def QExec_AttentionPlanAttr : QExec_Plan<"Attention", "attention",
    (ins "int64_t":$rows, "int64_t":$vectors)> {
  let summary = "Attention, a few queries at a time";
  let description = [{
    Transposes a head's keys into scratch. Then takes `rows` of the queries that share
    them through their scores, softmax and values, in tiles of `vectors` registers.
  }];
}

def QExec_RowsPlanAttr : QExec_Plan<"Rows", "rows", (ins "int64_t":$count)> {
  let summary = "Ops along the last axis, `count` rows at a time";
  let description = [{
    As a norm or a softmax has them: pointwise ops and reductions of floats. Their
    results for those rows stay in scratch.
  }];
}

def QExec_ElementwisePlanAttr : QExec_Plan<"Elementwise", "elementwise", (ins
    QExec_Flag:$repeat_constant,
    OptionalParameter<"std::optional<int64_t>">:$linear_offset,
    QExec_Flag:$float_scale)> {
  let summary = "An 8-bit add, sub, mul or requantize";
  let description = [{
    | Option | Meaning |
    |---|---|
    | `repeat_constant` | A constant for each channel is repeated in a table, so that a register spans several pixels. |
    | `linear_offset` | An add or a sub is one linear form with this offset, which must give the right byte in all 65,536 cases. |
    | `float_scale` | As for `conv`, in a mul or a requantize. |
  }];
}

def QExec_ChainPlanAttr : QExec_Plan<"Chain", "chain", (ins
    ArrayRefParameter<"int64_t">:$rows,
    ArrayRefParameter<"::mlir::Attribute">:$stages)> {
  let summary = "Ops that take turns, a few rows of an image at a time";
  let description = [{
    Each op of the dispatch is a stage, with its own plan in `stages`. In one turn
    it computes as many rows as `rows` gives it, as late as its readers allow. Its
    result is a ring in scratch that holds just the rows that are still needed.
  }];
  let assemblyFormat =
      "`<` `rows` `=` `[` $rows `]` `,` `stages` `=` `[` $stages `]` `>`";
}

#endif // QUANT_OPT_LIB_QEXEC_QEXECPLANS_TD
