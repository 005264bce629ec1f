//===- FakeQuantOps.td - Simulated quantization ------------*- tablegen -*-===//

#ifndef QUANT_OPT_DIALECT_FAKEQUANTOPS_TD
#define QUANT_OPT_DIALECT_FAKEQUANTOPS_TD

include "quant-opt/Dialect/QGraphBase.td"

def QGraph_NumBits : ConfinedAttr<I64Attr, [IntMinValue<2>, IntMaxValue<16>]>;

def QGraph_FakeQuantOp : QGraph_FrontEndOp<"fake_quant"> {
  let summary = "Floats rounded to the levels of a range, and kept as floats";
  let description = [{
    The range is nudged so that zero is a level. The form says whose arithmetic
    applies; with `per_channel`, `min` and `max` are vectors along the last
    axis, otherwise scalars.

    ```mlir
    %y = qgraph.fake_quant %x, %min, %max {form = #qgraph.fake_quant_form<vars>, num_bits = 8}
        : (tensor<2x3xf32>, tensor<f32>, tensor<f32>) -> tensor<2x3xf32>
    ```
  }];
  let arguments = (ins QGraph_Floats:$input, QGraph_Floats:$min,
                       QGraph_Floats:$max, QGraph_FakeQuantFormAttr:$form,
                       QGraph_NumBits:$num_bits, UnitAttr:$narrow_range);
  let results = (outs QGraph_Floats:$output);
}

def QGraph_FakeQuantGradOp : QGraph_FrontEndOp<"fake_quant_grad"> {
  let summary = "The gradient of `qgraph.fake_quant`";
  let description = [{
    The gradient passes where the input is inside the nudged range. What lies
    below and above it is summed into the gradients of `min` and `max`.

    ```mlir
    %y:3 = qgraph.fake_quant_grad %g, %x, %min, %max {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
        : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
    ```
  }];
  let arguments = (ins QGraph_Floats:$gradient, QGraph_Floats:$input,
                       QGraph_Floats:$min, QGraph_Floats:$max,
                       QGraph_FakeQuantFormAttr:$form, QGraph_NumBits:$num_bits,
                       UnitAttr:$narrow_range);
  let results = (outs QGraph_Floats:$input_gradient, QGraph_Floats:$min_gradient,
                      QGraph_Floats:$max_gradient);
}

def QGraph_FakeQuantScaledOp : QGraph_FrontEndOp<"fake_quant_scaled"> {
  let summary = "Fake quantization with a zero point of 0";
  let description = [{
    TensorFlow's QuantizeAndDequantize. Without `range_given` the range is that
    of the input, for each slice along `axis` if there is one. Ties go to even,
    or up with `ties_up`.

    ```mlir
    %y = qgraph.fake_quant_scaled %x, %min, %max {num_bits = 8, range_given, signed_input}
        : (tensor<4xf32>, tensor<f32>, tensor<f32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins QGraph_Floats:$input, QGraph_Floats:$min,
                       QGraph_Floats:$max,
                       ConfinedAttr<I64Attr, [IntMinValue<1>, IntMaxValue<61>]>:$num_bits,
                       UnitAttr:$signed_input, UnitAttr:$range_given,
                       UnitAttr:$narrow_range, UnitAttr:$ties_up,
                       QGraph_OptionalAxis:$axis);
  let results = (outs QGraph_Floats:$output);
}

#endif // QUANT_OPT_DIALECT_FAKEQUANTOPS_TD
