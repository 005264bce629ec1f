//===- ConvolutionOps.td - Weighted sums -------------------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_CONVOLUTIONOPS_TD
#define QUANT_OPT_DIALECT_CONVOLUTIONOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

class QGraph_WeightedSumOp<string mnemonic>
    : QGraph_Op<mnemonic, [WeightedSumOpInterface, QGraph_Quantizable<>]> {
  dag tensors = (ins QGraph_Activation:$input, QGraph_Weights:$weights,
                     Optional<QGraph_Bias>:$bias);
  dag rounding = (ins OptionalAttr<ArrayAttr>:$clamp,
                      OptionalAttr<QGraph_RescaleAttr>:$rescale);
  string tensorSyntax = "$input `,` $weights (`,` $bias^)? ";
  let results = (outs QGraph_Products:$output);
  let extraClassDeclaration = [{
    ConvShape getConvShape();
    WeightLayout getWeightLayout();
  }];
  let hasVerifier = 1;
}

class QGraph_ConvolutionOp<string mnemonic> : QGraph_WeightedSumOp<mnemonic> {
  let arguments = !con(tensors,
      (ins OptionalAttr<QGraph_PositivePair>:$strides,
           OptionalAttr<QGraph_PositivePair>:$dilations,
           OptionalAttr<QGraph_Padding>:$padding, UnitAttr:$same_padding),
      rounding);
  let assemblyFormat = tensorSyntax # "oilist(" # windowClauses #
      "| `dilations` custom<Clause>($dilations) |" # clampClause # "|" #
      rescaleClause # ")" # signature;
  let hasCanonicalizeMethod = 1;
}

def QGraph_Conv2DOp : QGraph_ConvolutionOp<"conv2d"> {
  let summary = "Convolution of an NHWC image, strided, dilated or grouped";
  let description = [{
    The weights are `[out, height, width, in / groups]`, which fixes the number
    of groups. Padding stands for real zero. With `x` and `w` less their zero
    points, a quantized channel `c` is
    `rescale(bias[c] + sum(x * w), sx * sw[c] / sy) + zy`. The sum wraps at 32
    bits. Weights may have a scale for each output channel. An `i32` or `i64`
    result is the raw sums, and takes neither `rescale` nor `clamp`. 16-bit
    inputs give only those, and `i64` sums take no bias.

    ```mlir
    %y = qgraph.conv2d %x, %w, %b strides [2, 2] padding [0, 1, 0, 1] rescale <two_step, f64>
        : (tensor<1x8x8x3x!q>, tensor<16x3x3x3x!w>, tensor<16xi32>) -> tensor<1x4x4x16x!r>
    ```
  }];
}

def QGraph_DepthwiseConv2DOp : QGraph_ConvolutionOp<"depthwise_conv2d"> {
  let summary = "Convolution of each channel with filters of its own";
  let description = [{
    The weights are `[1, height, width, in * multiplier]`, and output channel
    `c` reads input channel `c / multiplier`. Rounds as `qgraph.conv2d` does.

    ```mlir
    %y = qgraph.depthwise_conv2d %x, %w same_padding clamp [7, 31] rescale <two_step, f64>
        : (tensor<1x8x8x4x!q>, tensor<1x3x3x8x!w>) -> tensor<1x8x8x8x!r>
    ```
  }];
}

def QGraph_TransposeConv2DOp : QGraph_FrontEndOp<"transpose_conv2d"> {
  let summary = "Convolution that scatters each pixel over a window";
  let description = [{
    The weights are as in `qgraph.conv2d`, and `shape` is the result's.
    Input `i` and tap `j` add to position `i * stride + j - before`, where
    `before` is 0, or with `same_padding` what a convolution of the result would
    pad. Rounds as `qgraph.conv2d` does.

    ```mlir
    %y = qgraph.transpose_conv2d %x, %w, %shape strides [2, 2] same_padding
        rescale <two_step, f64>
        : (tensor<1x4x4x3x!q>, tensor<8x3x3x3x!w>, tensor<4xi32>)
        -> tensor<1x8x8x8x!r>
    ```
  }];
  let arguments = (ins QGraph_Activation:$input, QGraph_Weights:$weights,
                       QGraph_Indices:$shape, Optional<QGraph_Bias>:$bias,
                       OptionalAttr<QGraph_PositivePair>:$strides,
                       UnitAttr:$same_padding, OptionalAttr<ArrayAttr>:$clamp,
                       OptionalAttr<QGraph_RescaleAttr>:$rescale);
  let results = (outs QGraph_Products:$output);
  let assemblyFormat = [{
    $input `,` $weights `,` $shape (`,` $bias^)?
    oilist(`strides` custom<Clause>($strides) | `same_padding` $same_padding
        | `clamp` $clamp | `rescale` custom<Clause>($rescale))
  }] # signature;
  let hasVerifier = 1;
}

def QGraph_MatMulOp : QGraph_WeightedSumOp<"matmul"> {
  let summary = "Product of each row with a matrix: a fully connected layer";
  let description = [{
    Takes `[..., depth]` to `[..., out]`. The weights are `[depth, out]`, or
    `[out, depth]` with `transpose_weights`. Rounds as `qgraph.conv2d` does.

    ```mlir
    %y = qgraph.matmul %x, %w, %b transpose_weights rescale <two_step, f32_product>
        : (tensor<2x64x!q>, tensor<10x64x!w>, tensor<10xi32>) -> tensor<2x10x!r>
    ```
  }];
  let arguments = !con(tensors, (ins UnitAttr:$transpose_weights), rounding);
  let assemblyFormat = tensorSyntax #
      "oilist(`transpose_weights` $transpose_weights |" # clampClause # "|" #
      rescaleClause # ")" # signature;
}

def QGraph_BatchMatMulOp
    : QGraph_Op<"batch_matmul", [QGraph_Quantizable<["getNumTerms"]>]> {
  let summary = "Products of stacked matrices";
  let description = [{
    Takes `[..., rows, depth]` and `[..., depth, columns]`, whose leading axes
    broadcast. Rounds as `qgraph.conv2d` does.

    ```mlir
    %y = qgraph.batch_matmul %a, %b rescale <float, f32>
        : (tensor<4x2x8x!q>, tensor<4x8x3x!w>) -> tensor<4x2x3x!r>
    ```
  }];
  let arguments = (ins QGraph_Activation:$lhs, QGraph_Activation:$rhs,
                       OptionalAttr<ArrayAttr>:$clamp,
                       OptionalAttr<QGraph_RescaleAttr>:$rescale);
  let results = (outs QGraph_Products:$output);
  let assemblyFormat = "$lhs `,` $rhs oilist(" # clampClause # "|" #
                       rescaleClause # ")" # signature;
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

#endif // QUANT_OPT_DIALECT_CONVOLUTIONOPS_TD
