//===- ReductionOps.td - Pools, mean and softmax -----------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_REDUCTIONOPS_TD
#define QUANT_OPT_DIALECT_REDUCTIONOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

defvar QGraph_Averaging =
    QGraph_Quantizable<["getQuantizedOperands", "getNumTerms"]>;

class QGraph_PoolOp<string mnemonic, list<Trait> traits>
    : QGraph_Op<mnemonic, traits> {
  dag common = (ins QGraph_Activation:$input, QGraph_PositivePair:$window,
                       OptionalAttr<QGraph_PositivePair>:$strides,
                       OptionalAttr<QGraph_Padding>:$padding,
                       UnitAttr:$same_padding, OptionalAttr<ArrayAttr>:$clamp);
  string commonSyntax =
      "$input `window` $window oilist(" # windowClauses # "|" # clampClause;
  let arguments = common;
  let results = (outs QGraph_Activation:$output);
  let assemblyFormat = commonSyntax # ")" # signature;
  let extraClassDeclaration = [{
    /// The window with its padding worked out. Shapes must be static.
    Window getResolvedWindow();
  }];
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def QGraph_MaxPoolOp : QGraph_PoolOp<"max_pool", [QGraph_KeepsElementType]> {
  let summary = "Largest value in each window of an NHWC image";
  let description = [{
    Compares stored values, so nothing is rounded. Padding takes no part.

    ```mlir
    %y = qgraph.max_pool %x window [2, 2] strides [2, 2]
        : (tensor<1x8x8x4x!q>) -> tensor<1x4x4x4x!q>
    ```
  }];
}

def QGraph_AveragePoolOp : QGraph_PoolOp<"average_pool", [QGraph_Averaging]> {
  let summary = "Average of each window of an NHWC image";
  let description = [{
    Divides the sum of the stored values by the number of taps inside the
    image. Ties go away from the stored zero, not from the zero point; with
    `truncate` the quotient goes towards the stored zero.

    The result has the input's element type, unless the op has a `rescale`
    clause, whose method must be `float`. It is then
    `round(sum(x - zx) / taps * (sx / sy)) + zy` in float32, ties to even.

    ```mlir
    %y = qgraph.average_pool %x window [3, 3] same_padding
        : (tensor<1x8x8x4x!q>) -> tensor<1x8x8x4x!q>
    ```
  }];
  let arguments = !con(common, (ins UnitAttr:$truncate,
                                    OptionalAttr<QGraph_RescaleAttr>:$rescale));
  let assemblyFormat = commonSyntax # "| `truncate` $truncate |" #
                       rescaleClause # ")" # signature;
}

def QGraph_MeanOp : QGraph_Op<"mean", [QGraph_Averaging]> {
  let summary = "Average over some axes";
  let description = [{
    Axes may be negative or repeated; `keep_dims` leaves them with size 1. A
    quantized result is `rescale(sum(x - zx), sx / sy) + zy`, with the division
    by the count folded into the ratio's mantissa and truncated. The
    method `float` takes the ratio `sx / (sy * count)`.

    ```mlir
    %y = qgraph.mean %x, %axes rescale <two_step, f64>
        : (tensor<1x7x7x32x!q>, tensor<2xi32>) -> tensor<1x32x!r>
    ```
  }];
  let arguments = (ins QGraph_Activation:$input, QGraph_Indices:$axes,
                       UnitAttr:$keep_dims,
                       OptionalAttr<QGraph_RescaleAttr>:$rescale);
  let results = (outs QGraph_Activation:$output);
  let assemblyFormat = "$input `,` $axes oilist(`keep_dims` $keep_dims |" #
      rescaleClause # ")" # signature;
  let hasVerifier = 1;
}

def QGraph_ArgReduceOp : QGraph_Op<"arg_reduce"> {
  let summary = "Where along an axis the `min` or the `max` lies";
  let description = [{
    The axis counts from the end if negative. Of equal values the first wins, or
    the last with `last`. NaN wins only at the start of the axis.

    ```mlir
    %y = qgraph.arg_reduce <max> %x axis -1 : (tensor<2x9x!q>) -> tensor<2xi64>
    ```
  }];
  let arguments = (ins QGraph_ReductionAttr:$kind, QGraph_MovableTensor:$input,
                       SI64Attr:$axis, UnitAttr:$keep_dims, UnitAttr:$last);
  let results = (outs QGraph_Indices:$output);
  let assemblyFormat = [{
    ` ` `` $kind $input `axis` $axis
    oilist(`keep_dims` $keep_dims | `last` $last)
  }] # signature;
  let hasVerifier = 1;
}

def QGraph_TopKOp : QGraph_Op<"top_k"> {
  let summary = "Where along the last axis the `count` least or largest values lie";
  let description = [{
    The best comes first, and of equal values the earlier. NaN counts as larger
    than any number. A `qgraph.gather` gives the values.

    ```mlir
    %y = qgraph.top_k <max> %x count 3 : (tensor<2x9x!q>) -> tensor<2x3xi32>
    ```
  }];
  let arguments = (ins QGraph_ReductionAttr:$kind, QGraph_MovableTensor:$input,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$count);
  let results = (outs QGraph_Indices:$output);
  let assemblyFormat = "` ` `` $kind $input `count` $count" # signature;
  let hasVerifier = 1;
}

def QGraph_SoftmaxOp : QGraph_Op<"softmax"> {
  let summary = "Softmax of `beta * x` along the last axis";
  let description = [{
    The quantized form works in fixed point throughout. It takes 8 bits, and its
    result has scale 1/256, or 1/65536 in 16 bits, and the type's least value as
    zero point.

    ```mlir
    %y = qgraph.softmax %x beta 1.0 : (tensor<1x10x!q>) -> tensor<1x10x!p>
    ```
  }];
  let arguments = (ins TensorOf<[QGraph_PerTensor, F32]>:$input, F32Attr:$beta);
  let results = (outs QGraph_Activation:$output);
  let assemblyFormat = "$input `beta` $beta" # signature;
  let hasVerifier = 1;
}

#endif // QUANT_OPT_DIALECT_REDUCTIONOPS_TD
