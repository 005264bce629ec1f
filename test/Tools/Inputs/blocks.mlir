// Kernels that the example model lacks, with a float edge at the end.
!q = !quant.uniform<i8:f32, 0.5:-3>
!w = !quant.uniform<i8:f32, 0.01>
func.func @main(%x: tensor<1x3x3x5x!q>) -> tensor<1x5x2x7xf32> {
  %size = qgraph.constant dense<[6, 7]> : tensor<2xi32>
  %large = qgraph.resize %x, %size half_pixel fixed_point
      : (tensor<1x3x3x5x!q>, tensor<2xi32>) -> tensor<1x6x7x5x!q>
  %w = qgraph.constant dense<[[[[9, -70, 3, 127, -5], [31, 2, -90, 4, 66]]]]> : tensor<1x1x2x5xi8> as tensor<1x1x2x5x!w>
  %filtered = qgraph.depthwise_conv2d %large, %w same_padding rescale <two_step, f64>
      : (tensor<1x6x7x5x!q>, tensor<1x1x2x5x!w>) -> tensor<1x6x7x5x!q>
  %sum = qgraph.add %filtered, %large rescale <two_step, f64>
      : (tensor<1x6x7x5x!q>, tensor<1x6x7x5x!q>) -> tensor<1x6x7x5x!q>
  %rows = qgraph.constant dense<[5, 1]> : tensor<2xi64>
  %axis = qgraph.constant dense<1> : tensor<i32>
  %picked = qgraph.gather %sum, %rows along %axis
      : (tensor<1x6x7x5x!q>, tensor<2xi64>, tensor<i32>) -> tensor<1x2x7x5x!q>
  %planes = qgraph.transpose %picked [0, 3, 1, 2] : (tensor<1x2x7x5x!q>) -> tensor<1x5x2x7x!q>
  %y = qgraph.dequantize %planes : (tensor<1x5x2x7x!q>) -> tensor<1x5x2x7xf32>
  return %y : tensor<1x5x2x7xf32>
}
