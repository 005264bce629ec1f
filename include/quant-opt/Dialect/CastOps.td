//===- CastOps.td - Changes of element type ----------------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_CASTOPS_TD
#define QUANT_OPT_DIALECT_CASTOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_QuantizeOp : QGraph_Op<"quantize", [QGraph_Pointwise]> {
  let summary = "Floats to quantized values";
  let description = [{
    `round(x / scale) + zero_point`, with a true float32 division. The result
    saturates, and NaN gives the zero point.

    ```mlir
    %y = qgraph.quantize %x rounding <ties_away> : (tensor<4xf32>) -> tensor<4x!q>
    ```
  }];
  let arguments = (ins TensorOf<[F32]>:$input, QGraph_RoundingAttr:$rounding,
                       OptionalAttr<ArrayAttr>:$clamp);
  let results = (outs QGraph_QuantizedTensor:$output);
  let assemblyFormat =
      "$input `rounding` $rounding (`clamp` $clamp^)?" # signature;
  let hasVerifier = 1;
}

def QGraph_DequantizeOp : QGraph_Op<"dequantize", [QGraph_Pointwise]> {
  let summary = "Quantized values to floats";
  let description = [{
    `scale * (x - zero_point)`, rounded once to float32.

    ```mlir
    %y = qgraph.dequantize %x : (tensor<4x!q>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins QGraph_QuantizedTensor:$input);
  let results = (outs TensorOf<[F32]>:$output);
  let assemblyFormat = "$input" # signature;
}

def QGraph_RequantizeOp : QGraph_Op<"requantize", [QGraph_Pointwise]> {
  let summary = "Quantized values to another scale and zero point";
  let description = [{
    `rescale(x - zx, sx / sy) + zy`. With `clamp` it is a quantized ReLU.

    ```mlir
    %y = qgraph.requantize %x clamp [7, 127] rescale <two_step, f32>
        : (tensor<4x!q>) -> tensor<4x!r>
    ```
  }];
  let arguments = (ins QGraph_PerTensorCodes:$input,
                       OptionalAttr<ArrayAttr>:$clamp,
                       QGraph_RescaleAttr:$rescale);
  let results = (outs QGraph_PerTensorCodes:$output);
  let assemblyFormat =
      "$input (`clamp` $clamp^)? " # rescaleClause # signature;
  let hasVerifier = 1;
  let hasFolder = 1;
}

def QGraph_ReinterpretOp
    : QGraph_Op<"reinterpret", [QGraph_View, QGraph_Pointwise]> {
  let summary = "The same bytes under another element type";
  let description = [{
    Both element types must have the same width. Nothing is rounded.

    ```mlir
    %y = qgraph.reinterpret %x : (tensor<4x!q>) -> tensor<4x!r>
    ```
  }];
  let arguments = (ins QGraph_AnyTensor:$input);
  let results = (outs QGraph_AnyTensor:$output);
  let assemblyFormat = "$input" # signature;
  let hasVerifier = 1;
  let hasFolder = 1;
}

#endif // QUANT_OPT_DIALECT_CASTOPS_TD
