// A narrow image, widened six times, filtered, narrowed and added to itself.
!q = !quant.uniform<i8:f32, 0.5:-3>
!w = !quant.uniform<i8:f32, 0.001>
!narrow = tensor<1x64x64x16x!q>
!wide = tensor<1x64x64x96x!q>
func.func @main(%x: !narrow) -> !narrow {
  %expand = qgraph.constant dense<100> : tensor<96x1x1x16xi8> as tensor<96x1x1x16x!w>
  %filter = qgraph.constant dense<100> : tensor<1x3x3x96xi8> as tensor<1x3x3x96x!w>
  %project = qgraph.constant dense<9> : tensor<16x1x1x96xi8> as tensor<16x1x1x96x!w>
  %0 = qgraph.conv2d %x, %expand rescale <two_step, f64> : (!narrow, tensor<96x1x1x16x!w>) -> !wide loc("expand")
  %1 = qgraph.depthwise_conv2d %0, %filter same_padding rescale <two_step, f64> : (!wide, tensor<1x3x3x96x!w>) -> !wide loc("filter")
  %2 = qgraph.conv2d %1, %project rescale <two_step, f64> : (!wide, tensor<16x1x1x96x!w>) -> !narrow loc("project")
  %3 = qgraph.add %2, %x rescale <two_step, f64> : (!narrow, !narrow) -> !narrow loc("residual")
  return %3 : !narrow
}
