//===- RangeOps.td - Ops whose ranges are operands ---------*- tablegen -*-===//
//
// TensorFlow's eight-bit ops. A tensor of plain integer codes travels with the
// two floats that its least and greatest code stand for.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPT_DIALECT_RANGEOPS_TD
#define QUANT_OPT_DIALECT_RANGEOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_Codes : TensorOf<[UI8, I8, UI16, I16, I32]>;
def QGraph_ByteCodes : TensorOf<[UI8]>;
def QGraph_WideCodes : TensorOf<[I32]>;

class QGraph_RangeOp<string mnemonic, Type codes, list<Trait> traits = []>
    : QGraph_FrontEndOp<"range_" # mnemonic, traits> {
  dag range = (ins QGraph_Floats:$min, QGraph_Floats:$max);
  let results = (outs codes:$output, QGraph_Floats:$output_min,
                      QGraph_Floats:$output_max);
}

class QGraph_RangeBinaryOp<string mnemonic, Type codes = QGraph_ByteCodes>
    : QGraph_RangeOp<mnemonic, QGraph_WideCodes> {
  dag operandsAndRanges = (ins codes:$lhs, codes:$rhs,
      QGraph_Floats:$lhs_min, QGraph_Floats:$lhs_max,
      QGraph_Floats:$rhs_min, QGraph_Floats:$rhs_max);
  let arguments = operandsAndRanges;
}

def QGraph_RangeQuantizeOp : QGraph_RangeOp<"quantize", QGraph_Codes> {
  let summary = "Floats to codes: QuantizeV2";
  let description = [{
    The range grows to hold zero and to be at least `minimum_range` wide, and is
    returned. With `axis` each slice has its own. Ties go away from zero, or to
    even with `ties_even` in the `scaled` mode. A reversed range fails the run.

    ```mlir
    %y:3 = qgraph.range_quantize %x, %min, %max {minimum_range = 0.01 : f32, mode = #qgraph.range_mode<min_first>}
        : (tensor<4xf32>, tensor<f32>, tensor<f32>) -> (tensor<4xui8>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = !con((ins QGraph_Floats:$input), range,
      (ins QGraph_RangeModeAttr:$mode, F32Attr:$minimum_range,
           UnitAttr:$narrow_range, UnitAttr:$ties_even, QGraph_OptionalAxis:$axis));
}

def QGraph_RangeDequantizeOp : QGraph_RangeOp<"dequantize", QGraph_Codes> {
  let summary = "Codes to floats: Dequantize";
  let description = [{
    The range is taken as given, for each slice along `axis` if there is one.

    ```mlir
    %y = qgraph.range_dequantize %x, %min, %max {mode = #qgraph.range_mode<scaled>}
        : (tensor<4xi8>, tensor<f32>, tensor<f32>) -> tensor<4xf32>
    ```
  }];
  let arguments = !con((ins QGraph_Codes:$input), range,
      (ins QGraph_RangeModeAttr:$mode, UnitAttr:$narrow_range,
           QGraph_OptionalAxis:$axis));
  let results = (outs QGraph_Floats:$output);
}

def QGraph_RangeUsedOp : QGraph_RangeOp<"used", QGraph_Codes> {
  let summary = "The part of a range that is used: RequantizationRange";
  let description = [{
    The real values of the least and the greatest code, the first at most 0.

    ```mlir
    %y:2 = qgraph.range_used %x, %min, %max
        : (tensor<4xi32>, tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = !con((ins QGraph_WideCodes:$input), range);
  let results = (outs QGraph_Floats:$output_min, QGraph_Floats:$output_max);
}

def QGraph_RangeRequantizeOp : QGraph_RangeOp<"requantize", QGraph_ByteCodes> {
  let summary = "Wide codes to bytes in a given range: Requantize";
  let description = [{
    Works with 16 fraction bits, and saturates. A wanted range that is reversed
    or starts above zero fails the run.

    ```mlir
    %y:3 = qgraph.range_requantize %x, %min, %max, %low, %high
        : (tensor<4xi32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<4xui8>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = !con((ins QGraph_WideCodes:$input), range,
      (ins QGraph_Floats:$wanted_min, QGraph_Floats:$wanted_max));
}

def QGraph_RangeShrinkOp : QGraph_RangeOp<"shrink", QGraph_ByteCodes> {
  let summary = "Wide codes to bytes: QuantizeDownAndShrinkRange";
  let description = [{
    `qgraph.range_requantize` into the range that `qgraph.range_used` gives.

    ```mlir
    %y:3 = qgraph.range_shrink %x, %min, %max
        : (tensor<4xi32>, tensor<f32>, tensor<f32>) -> (tensor<4xui8>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = !con((ins QGraph_WideCodes:$input), range);
}

def QGraph_RangeConv2DOp : QGraph_RangeBinaryOp<"conv2d"> {
  let summary = "QuantizedConv2D";
  let description = [{
    Sums products of centred codes in int32, for an NHWC image and HWIO weights.
    Where the windows leave cells over, they are centred rather than flush with
    the start.

    ```mlir
    %y:3 = qgraph.range_conv2d %x, %w, %a, %b, %c, %d {strides = array<i64: 1, 1>}
        : (tensor<1x4x4x3xui8>, tensor<3x3x3x8xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<1x2x2x8xi32>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = !con(operandsAndRanges,
      (ins QGraph_PositivePair:$strides, UnitAttr:$same_padding));
}

def QGraph_RangeMatMulOp : QGraph_RangeBinaryOp<"matmul"> {
  let summary = "QuantizedMatMul";
  let description = [{
    Sums products of centred codes in int32. An empty range fails the run.

    ```mlir
    %y:3 = qgraph.range_matmul %x, %w, %a, %b, %c, %d {transpose_rhs}
        : (tensor<2x3xui8>, tensor<5x3xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<2x5xi32>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = !con(operandsAndRanges,
      (ins UnitAttr:$transpose_lhs, UnitAttr:$transpose_rhs));
}

class QGraph_RangeElementwiseOp<string mnemonic, string text,
                                Type codes = QGraph_ByteCodes>
    : QGraph_RangeBinaryOp<mnemonic, codes> {
  let description = [{
    }] # text # [{

    ```mlir
    %y:3 = qgraph.range_}] # mnemonic # [{ %x, %z, %a, %b, %c, %d
        : (tensor<2x3xui8>, tensor<3xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<2x3xi32>, tensor<f32>, tensor<f32>)
    ```
  }];
}

def QGraph_RangeMulOp : QGraph_RangeElementwiseOp<"mul",
    "Multiplies centred codes, with broadcasting. An empty range fails the run."> {
  let summary = "QuantizedMul";
}

def QGraph_RangeAddOp : QGraph_RangeElementwiseOp<"add",
    "Adds in a range 2^14 times wider, with broadcasting. An empty range fails the run."> {
  let summary = "QuantizedAdd";
}

def QGraph_RangeBiasAddOp : QGraph_RangeElementwiseOp<"bias_add",
    "Adds a vector along the last axis, in a range 2^17 times wider.",
    TensorOf<[UI8, I8]>> {
  let summary = "QuantizedBiasAdd";
}

def QGraph_RangeBatchNormOp : QGraph_RangeOp<"batch_norm", QGraph_WideCodes> {
  let summary = "QuantizedBatchNormWithGlobalNormalization";
  let description = [{
    Takes codes, min and max for each of the NHWC input, the mean, the variance,
    beta and gamma. Works in fixed point, in the range -2^20 to 2^20.

    ```mlir
    %y:3 = qgraph.range_batch_norm %x, %a, %b, %m, %c, %d, %v, %e, %f, %beta, %g, %h, %gamma, %i, %j {epsilon = 0.001 : f32}
        : (tensor<1x2x2x3xui8>, tensor<f32>, tensor<f32>, tensor<3xui8>, tensor<f32>, tensor<f32>,
           tensor<3xui8>, tensor<f32>, tensor<f32>, tensor<3xui8>, tensor<f32>, tensor<f32>,
           tensor<3xui8>, tensor<f32>, tensor<f32>) -> (tensor<1x2x2x3xi32>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = (ins
      QGraph_ByteCodes:$input, QGraph_Floats:$min, QGraph_Floats:$max,
      QGraph_ByteCodes:$mean, QGraph_Floats:$mean_min, QGraph_Floats:$mean_max,
      QGraph_ByteCodes:$variance, QGraph_Floats:$variance_min, QGraph_Floats:$variance_max,
      QGraph_ByteCodes:$beta, QGraph_Floats:$beta_min, QGraph_Floats:$beta_max,
      QGraph_ByteCodes:$gamma, QGraph_Floats:$gamma_min, QGraph_Floats:$gamma_max,
      F32Attr:$epsilon, UnitAttr:$use_gamma);
}

def QGraph_RangeReluOp
    : QGraph_RangeOp<"relu", QGraph_Codes, [QGraph_KeepsElementType]> {
  let summary = "QuantizedRelu, and with `six` QuantizedRelu6";
  let description = [{
    Limits codes to those of 0 and 6. The range passes through.

    ```mlir
    %y:3 = qgraph.range_relu %x, %min, %max {six}
        : (tensor<4xui8>, tensor<f32>, tensor<f32>) -> (tensor<4xui8>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = !con((ins QGraph_Codes:$input), range, (ins UnitAttr:$six));
}

def QGraph_RangePoolOp : QGraph_RangeOp<"pool", QGraph_ByteCodes> {
  let summary = "QuantizedMaxPool, and with `average` QuantizedAvgPool";
  let description = [{
    Pools the codes inside the image; an average rounds down. The range passes
    through.

    ```mlir
    %y:3 = qgraph.range_pool %x, %min, %max {strides = array<i64: 2, 2>, window = array<i64: 2, 2>}
        : (tensor<1x4x4x3xui8>, tensor<f32>, tensor<f32>) -> (tensor<1x2x2x3xui8>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = !con((ins QGraph_ByteCodes:$input), range,
      (ins QGraph_PositivePair:$window, QGraph_PositivePair:$strides,
           UnitAttr:$same_padding, UnitAttr:$average));
}

def QGraph_RangeReshapeOp
    : QGraph_RangeOp<"reshape", QGraph_Codes, [QGraph_KeepsElementType]> {
  let summary = "QuantizedReshape";
  let description = [{
    `qgraph.reshape`, with the range passed through.

    ```mlir
    %y:3 = qgraph.range_reshape %x, %shape, %min, %max
        : (tensor<2x3xui8>, tensor<1xi32>, tensor<f32>, tensor<f32>) -> (tensor<6xui8>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = !con((ins QGraph_Codes:$input, QGraph_Indices:$shape), range);
}

def QGraph_RangeConcatOp
    : QGraph_RangeOp<"concat", QGraph_Codes, [SameVariadicOperandSize]> {
  let summary = "QuantizedConcat";
  let description = [{
    The result's range covers every input's, and zero. An input with another
    range is requantized through float32.

    ```mlir
    %y:3 = qgraph.range_concat %axis [%x, %z] [%a, %b] [%c, %d]
        : (tensor<i32>, tensor<2xui8>, tensor<3xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<5xui8>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = (ins QGraph_Indices:$axis, Variadic<QGraph_Codes>:$inputs,
                       Variadic<QGraph_Floats>:$mins,
                       Variadic<QGraph_Floats>:$maxes);
  let assemblyFormat =
      "$axis ` ` `[` $inputs `]` ` ` `[` $mins `]` ` ` `[` $maxes `]`" # signature;
}

#endif // QUANT_OPT_DIALECT_RANGEOPS_TD
