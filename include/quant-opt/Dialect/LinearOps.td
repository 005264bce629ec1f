//===- LinearOps.td - Ops whose scales are operands --------*- tablegen -*-===//
//
// ONNX's quantized ops, on plain integers. The importer uses them where a scale
// or a zero point cannot go into an 8-bit quantized type.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_LINEAROPS_TD
#define QUANT_OPT_DIALECT_LINEAROPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_LinearCodes : TensorOf<[I8, UI8, I16, UI16, I32]>;

class QGraph_LinearCastOp<string mnemonic, string codes>
    : QGraph_FrontEndOp<mnemonic,
                        [AllElementTypesMatch<[codes, "zero_point"]>]> {
  dag parameters = (ins QGraph_Floats:$scale, QGraph_LinearCodes:$zero_point,
      DefaultValuedAttr<SI64Attr, "1">:$axis,
      DefaultValuedAttr<ConfinedAttr<I64Attr, [IntNonNegative]>, "0">:$block_size);
}

def QGraph_LinearQuantizeOp : QGraph_LinearCastOp<"linear_quantize", "output"> {
  let summary = "Floats to integers, by scales that are operands";
  let description = [{
    `round(x / scale) + zero_point`, ties to even. The result saturates, and NaN
    gives the zero point. The scale is one element, or a vector along `axis`.
    With `block_size` it has the input's shape, but with one entry along `axis`
    for each block. The zero point is one element or has the scale's shape.

    ```mlir
    %y = qgraph.linear_quantize %x, %scale, %zero {axis = 0 : si64}
        : (tensor<3x4xf32>, tensor<3xf32>, tensor<3xi16>) -> tensor<3x4xi16>
    ```
  }];
  let arguments = !con((ins QGraph_Floats:$input), parameters);
  let results = (outs QGraph_LinearCodes:$output);
}

def QGraph_LinearDequantizeOp
    : QGraph_LinearCastOp<"linear_dequantize", "input"> {
  let summary = "Integers to floats, by scales that are operands";
  let description = [{
    `(x - zero_point) * scale`, with the shapes of `qgraph.linear_quantize`.

    ```mlir
    %y = qgraph.linear_dequantize %x, %scale, %zero {block_size = 2}
        : (tensor<3x4xi8>, tensor<3x2xf32>, tensor<i8>) -> tensor<3x4xf32>
    ```
  }];
  let arguments = !con((ins QGraph_LinearCodes:$input), parameters);
  let results = (outs QGraph_Floats:$output);
}

def QGraph_DynamicQuantizeOp : QGraph_FrontEndOp<"dynamic_quantize"> {
  let summary = "Floats to bytes, in the range that they use";
  let description = [{
    The range is widened to hold zero. The scale is a 255th of it, or 1 if it is
    empty. The zero point is `round(-min / scale)`.

    ```mlir
    %y:3 = qgraph.dynamic_quantize %x
        : (tensor<4xf32>) -> (tensor<4xui8>, tensor<f32>, tensor<ui8>)
    ```
  }];
  let arguments = (ins QGraph_Floats:$input);
  let results = (outs TensorOf<[UI8]>:$output, QGraph_Floats:$scale,
                      TensorOf<[UI8]>:$zero_point);
}

class QGraph_IntegerProductOp<string mnemonic> : QGraph_FrontEndOp<mnemonic, [
    AllElementTypesMatch<["lhs", "lhs_zero_point"]>,
    AllElementTypesMatch<["rhs", "rhs_zero_point"]>]> {
  dag factors = (ins QGraph_Bytes:$lhs, QGraph_Bytes:$rhs,
                     QGraph_Bytes:$lhs_zero_point,
                     QGraph_Bytes:$rhs_zero_point);
  let results = (outs TensorOf<[I32]>:$output);
}

def QGraph_IntegerConv2DOp : QGraph_IntegerProductOp<"integer_conv2d"> {
  let summary = "The raw sums of `qgraph.conv2d`, with zero points as operands";
  let description = [{
    The image's zero point is one element. The weights may have one for each
    output channel.

    ```mlir
    %y = qgraph.integer_conv2d %x, %w, %zx, %zw {same_padding}
        : (tensor<1x8x8x3xui8>, tensor<4x3x3x3xi8>, tensor<ui8>, tensor<4xi8>)
        -> tensor<1x8x8x4xi32>
    ```
  }];
  let arguments = !con(factors, (ins
      OptionalAttr<QGraph_PositivePair>:$strides,
      OptionalAttr<QGraph_PositivePair>:$dilations,
      OptionalAttr<QGraph_Padding>:$padding, UnitAttr:$same_padding));
}

def QGraph_IntegerMatMulOp : QGraph_IntegerProductOp<"integer_matmul"> {
  let summary = "Raw sums as in `qgraph.batch_matmul`, with zero point operands";
  let description = [{
    Each zero point broadcasts to its operand, and does not vary along the sum.

    ```mlir
    %y = qgraph.integer_matmul %a, %b, %za, %zb
        : (tensor<2x8xui8>, tensor<8x3xi8>, tensor<ui8>, tensor<3xi8>)
        -> tensor<2x3xi32>
    ```
  }];
  let arguments = factors;
}

#endif // QUANT_OPT_DIALECT_LINEAROPS_TD
