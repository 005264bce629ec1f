// The model that docs/architecture.md follows through the compiler: a 3x3
// convolution between casts, as a quantizer writes it, and a residual add.

!real = tensor<1x8x8x8xf32>
!image = tensor<1x8x8x8x!quant.uniform<i8:f32, 0.5>>
!filter = tensor<8x3x3x8x!quant.uniform<i8:f32, 0.01>>

func.func @main(%image: !image) -> !image {
  %filter = qgraph.constant dense<90> : tensor<8x3x3x8xi8> as !filter
  %w = qgraph.dequantize %filter : (!filter) -> tensor<8x3x3x8xf32>
  %x = qgraph.dequantize %image : (!image) -> !real
  %y = qgraph.conv2d %x, %w same_padding : (!real, tensor<8x3x3x8xf32>) -> !real
  %stored = qgraph.quantize %y rounding <ties_even> : (!real) -> !image
  %sum = qgraph.add %stored, %image rescale <two_step, f64> : (!image, !image) -> !image
  return %sum : !image
}
