//===- ElementwiseOps.td - Elementwise arithmetic ----------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_ELEMENTWISEOPS_TD
#define QUANT_OPT_DIALECT_ELEMENTWISEOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

class QGraph_BinaryOp<string mnemonic>
    : QGraph_Op<mnemonic, [QGraph_Pointwise, QGraph_Quantizable<>]> {
  let arguments = (ins QGraph_Activation:$lhs, QGraph_Activation:$rhs,
                       OptionalAttr<ArrayAttr>:$clamp,
                       OptionalAttr<QGraph_RescaleAttr>:$rescale);
  let results = (outs QGraph_Activation:$output);
  let assemblyFormat = "$lhs `,` $rhs oilist(" # clampClause # "|" #
      rescaleClause # ")" # signature;
  let hasVerifier = 1;
  let hasFolder = 1;
}

def QGraph_AddOp : QGraph_BinaryOp<"add"> {
  let summary = "Sum, with NumPy broadcasting";
  let description = [{
    With `t = 2 * max(s1, s2)`, each quantized operand becomes
    `rescale((x - zx) * 2^20, sx / t)`, and the result is
    `rescale(sum, t / (2^20 * sy)) + zy`. If an operand has 16 bits, 15 takes
    the place of 20.
    With the method `float` it is
    instead the float op between `qgraph.dequantize` and `qgraph.quantize`, ties
    to even.

    ```mlir
    %y = qgraph.add %a, %b rescale <two_step, f64>
        : (tensor<2x8x!q>, tensor<8x!r>) -> tensor<2x8x!q>
    ```
  }];
}

def QGraph_SubOp : QGraph_BinaryOp<"sub"> {
  let summary = "Difference, with NumPy broadcasting";
  let description = [{
    Rounds as `qgraph.add` does.

    ```mlir
    %y = qgraph.sub %a, %b clamp [0.0, 6.0]
        : (tensor<2x1xf32>, tensor<8xf32>) -> tensor<2x8xf32>
    ```
  }];
}

def QGraph_MulOp : QGraph_BinaryOp<"mul"> {
  let summary = "Product, with NumPy broadcasting";
  let description = [{
    A quantized result is `rescale((x1 - z1) * (x2 - z2), s1 * s2 / sy) + zy`.
    The method `float` is as in `qgraph.add`.

    ```mlir
    %y = qgraph.mul %a, %b rescale <two_step, f32>
        : (tensor<1x4x4x8x!q>, tensor<1x1x1x8x!p>) -> tensor<1x4x4x8x!r>
    ```
  }];
}

def QGraph_ClampOp : QGraph_Op<"clamp", [QGraph_Pointwise]> {
  let summary = "Floats limited to a range: ReLU, ReLU6 and Clip";
  let description = [{
    A bound may be infinite. NaN stays NaN.

    ```mlir
    %y = qgraph.clamp %x [0.0, 6.0] : (tensor<4xf32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins QGraph_Floats:$input, ArrayAttr:$clamp);
  let results = (outs QGraph_Floats:$output);
  let assemblyFormat = "$input $clamp" # signature;
  let hasVerifier = 1;
  let hasFolder = 1;
}

def QGraph_LookupOp : QGraph_Op<"lookup",
    [AllElementTypesMatch<["table", "output"]>]> {
  let summary = "Any function of one 8-bit value, as a table";
  let description = [{
    The table has 256 entries, in order of stored value: the first is for -128
    if the input is signed, else for 0. Nothing is rounded.

    ```mlir
    %y = qgraph.lookup %x, %table : (tensor<4x8x!q>, tensor<256x!p>) -> tensor<4x8x!p>
    ```
  }];
  let arguments = (ins QGraph_QuantizedActivation:$input,
                       QGraph_QuantizedActivation:$table);
  let results = (outs QGraph_QuantizedActivation:$output);
  let assemblyFormat = "$input `,` $table" # signature;
  let hasCanonicalizeMethod = 1;
}
def QGraph_CompareOp : QGraph_Op<"compare", [QGraph_Pointwise]> {
  let summary = "Comparison, with NumPy broadcasting";
  let description = [{
    NaN satisfies only `ne`. Quantized operands are compared by their keys
    `rescale((x - zx) * 256, sx)`, so values closer than 1/256 may be equal.

    ```mlir
    %y = qgraph.compare <lt> %a, %b rescale <two_step, f64>
        : (tensor<2x8x!q>, tensor<8x!r>) -> tensor<2x8xi1>
    ```
  }];
  let arguments = (ins QGraph_ComparisonAttr:$relation,
                       QGraph_MovableTensor:$lhs, QGraph_MovableTensor:$rhs,
                       OptionalAttr<QGraph_RescaleAttr>:$rescale);
  let results = (outs TensorOf<[I1]>:$output);
  let assemblyFormat = "` ` `` $relation $lhs `,` $rhs oilist(" # rescaleClause #
      ")" # signature;
  let hasVerifier = 1;
}


#endif // QUANT_OPT_DIALECT_ELEMENTWISEOPS_TD
