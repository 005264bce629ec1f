// A model with state, for stream.c: the smoothed power of a sound in the band of
// speech. It takes 10 ms of 16 kHz audio in each run.

!sample = !quant.uniform<i8:f32, 0.0078125>
!frame = tensor<1x160x1x1x!sample>
!history = tensor<1x7x1x1x!sample>
!window = tensor<1x167x1x1x!sample>
!filter = tensor<1x8x1x1x!quant.uniform<i8:f32, 0.125>>
!real = tensor<1x160x1x1xf32>
!scalar = tensor<f32>

// The filter reaches 7 samples back, into the last frame.
qgraph.variable @history = dense<0> : tensor<1x7x1x1xi8> as !history
qgraph.variable @power = dense<0.0> : !scalar

func.func @main(%audio: !real {qgraph.name = "audio"}) -> (!scalar {qgraph.name = "power"}) {
  %time = qgraph.constant dense<1> : tensor<i32>
  %frame = qgraph.quantize %audio rounding <ties_even> : (!real) -> !frame
  %old = qgraph.read @history : !history
  %window = qgraph.concat %old, %frame along %time : (!history, !frame, tensor<i32>) -> !window

  %begin = qgraph.constant dense<[0, 160]> : tensor<2xi32>
  %end = qgraph.constant dense<[1, 167]> : tensor<2xi32>
  %strides = qgraph.constant dense<1> : tensor<2xi32>
  %new = qgraph.strided_slice %window, %begin, %end, %strides
      : (!window, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> !history
  qgraph.assign @history, %new : !history

  // Its taps add up to 0, so a microphone's offset does not count.
  %filter = qgraph.constant dense<"0x01010101FFFFFFFF"> : tensor<1x8x1x1xi8> as !filter
  %band = qgraph.conv2d %window, %filter rescale <float, f32> : (!window, !filter) -> !frame
  %y = qgraph.dequantize %band : (!frame) -> !real
  %squares = qgraph.mul %y, %y : (!real, !real) -> !real
  %all = qgraph.constant dense<[0, 1, 2, 3]> : tensor<4xi32>
  %present = qgraph.mean %squares, %all : (!real, tensor<4xi32>) -> !scalar

  %past = qgraph.read @power : !scalar
  %half = qgraph.constant dense<0.5> : !scalar
  %sum = qgraph.add %past, %present : (!scalar, !scalar) -> !scalar
  %power = qgraph.mul %sum, %half : (!scalar, !scalar) -> !scalar
  qgraph.assign @power, %power : !scalar
  return %power : !scalar
}
