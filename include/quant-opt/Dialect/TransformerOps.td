//===- TransformerOps.td - Block products and attention ----*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_TRANSFORMEROPS_TD
#define QUANT_OPT_DIALECT_TRANSFORMEROPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_BlockMatMulOp : QGraph_Op<"block_matmul"> {
  let summary = "Product of rows of floats with a matrix that stays packed";
  let description = [{
    Takes `[..., depth]` to `[..., out]`, by weights that are `[out, depth]`.

    | `quantize` | A result is |
    |---|---|
    | `none` | What `qgraph.matmul` gives for the weights as floats. |
    | `blocks` | The sum, in order, of `float(sum(q * w)) * (sq * sw)` over the blocks. For a block of inputs whose largest magnitude is `m`, `sq` is `m / 127`, and `q` is `x * (127 / m)` to the nearest, ties to even. |
    | `whole` | `float(sum(q * w)) * (sq * sw)`, with all of the input quantized as by `qgraph.dynamic_quantize`. A row of weights is one block. |

    There `q` and `w` are less their zero points, and their sum wraps at 32 bits.

    ```mlir
    %y = qgraph.block_matmul %x, %w quantize <blocks>
        : (tensor<2x64xf32>, tensor<10x64x!b>) -> tensor<2x10xf32>
    ```
  }];
  let arguments = (ins QGraph_Floats:$input,
                       StaticShapeTensorOf<[QGraph_BlocksType]>:$weights,
                       QGraph_InputScalesAttr:$quantize);
  let results = (outs QGraph_Floats:$output);
  let assemblyFormat = "$input `,` $weights `quantize` $quantize" # signature;
  let hasVerifier = 1;
}

def QGraph_AttentionOp : QGraph_Op<"attention", [AttrSizedOperandSegments]> {
  let summary = "`softmax(queries * keys * scale + mask) * values`, for each head";
  let description = [{
    Queries, keys, values and the result are `[batch, heads, positions, size]`. Those
    of the four for which `heads_last` holds have the middle axes swapped. Consecutive
    heads of queries may share one of keys and values. The mask broadcasts to
    `[batch, heads, queries, keys]`.

    With `length`, at most so many keys count, and no more than a mask that is not one
    column has.

    Each dot product meets its terms in order. The exponentials, of the scores less
    their largest, go into 16 interleaved sums that are then added in halves. The
    weighted values are divided by that total.

    ```mlir
    %y = qgraph.attention %q, %k, %v mask %m scale 0.25 heads_last [true, false, false, true]
        : (tensor<1x3x4x16xf32>, tensor<1x2x7x16xf32>, tensor<1x2x7x8xf32>, tensor<3x7xf32>)
        -> tensor<1x3x4x8xf32>
    ```
  }];
  let arguments = (ins QGraph_Floats:$queries, QGraph_Floats:$keys, QGraph_Floats:$values,
                       Optional<QGraph_Floats>:$mask, Optional<TensorOf<[I64]>>:$length,
                       F32Attr:$scale,
                       ConfinedAttr<DenseBoolArrayAttr, [DenseArrayCount<4>]>:$heads_last);
  let results = (outs QGraph_Floats:$output);
  let assemblyFormat = [{
    $queries `,` $keys `,` $values (`mask` $mask^)? (`length` $length^)?
    `scale` $scale `heads_last` $heads_last
  }] # signature;
  let extraClassDeclaration = [{
    static constexpr int64_t partialSums = 16;
    /// The positions in `heads_last`.
    enum Part : uint8_t { Queries, Keys, Values, Result };
  }];
}

#endif // QUANT_OPT_DIALECT_TRANSFORMEROPS_TD
