// RUN: quant-opt %s --split-input-file --verify-diagnostics

func.func @input_rank(%x: tensor<8x3xf32>, %w: tensor<*xf32>) {
  // expected-error @+1 {{'qgraph.conv2d' op input must be rank 4, has shape [8, 3]}}
  %0 = qgraph.conv2d %x, %w : (tensor<8x3xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @weights_rank(%x: tensor<*xf32>, %w: tensor<3xf32>) {
  // expected-error @+1 {{weights must be rank 4, has shape [3]}}
  %0 = qgraph.conv2d %x, %w : (tensor<*xf32>, tensor<3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @channels(%x: tensor<1x8x8x3xf32>, %w: tensor<4x1x1x8xf32>) {
  // expected-error @+1 {{weights read 8 channels, input has 3}}
  %0 = qgraph.conv2d %x, %w : (tensor<1x8x8x3xf32>, tensor<4x1x1x8xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @groups(%x: tensor<1x8x8x4xf32>, %w: tensor<5x1x1x2xf32>) {
  // expected-error @+1 {{5 output channels do not split into 2 groups}}
  %0 = qgraph.conv2d %x, %w : (tensor<1x8x8x4xf32>, tensor<5x1x1x2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @bias_rank(%x: tensor<*xf32>, %w: tensor<*xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{bias must be rank 1, has shape []}}
  %0 = qgraph.conv2d %x, %w, %b : (tensor<*xf32>, tensor<*xf32>, tensor<f32>) -> tensor<*xf32>
  return
}

// -----

func.func @bias_size(%x: tensor<*xf32>, %w: tensor<4x1x1x1xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{bias has 3 elements, weights give 4 channels}}
  %0 = qgraph.conv2d %x, %w, %b : (tensor<*xf32>, tensor<4x1x1x1xf32>, tensor<3xf32>) -> tensor<*xf32>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
func.func @bias_type(%x: tensor<*x!q>, %w: tensor<*x!q>, %b: tensor<*xf32>) {
  // expected-error @+1 {{bias must be i32 on a quantized op}}
  %0 = qgraph.conv2d %x, %w, %b rescale <two_step, f64> : (tensor<*x!q>, tensor<*x!q>, tensor<*xf32>) -> tensor<*x!q>
  return
}

// -----

func.func @window_too_large(%x: tensor<1x4x4x1xf32>, %w: tensor<1x3x3x1xf32>) {
  // expected-error @+1 {{window spans 5 cells, padded input has 4}}
  %0 = qgraph.conv2d %x, %w dilations [2, 1] : (tensor<1x4x4x1xf32>, tensor<1x3x3x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @empty_window(%x: tensor<*xf32>, %w: tensor<1x0x3x1xf32>) {
  // expected-error @+1 {{window [0, 3] is empty}}
  %0 = qgraph.conv2d %x, %w : (tensor<*xf32>, tensor<1x0x3x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @two_paddings(%x: tensor<*xf32>, %w: tensor<*xf32>) {
  // expected-error @+1 {{takes padding or same_padding, not both}}
  %0 = qgraph.conv2d %x, %w padding [0, 0, 0, 0] same_padding : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @vast_padding(%x: tensor<1x4x4x1xf32>, %w: tensor<1x3x3x1xf32>) {
  // expected-error @+1 {{padded input of 4000000004 cells is past the limit}}
  %0 = qgraph.conv2d %x, %w padding [2000000000, 2000000000, 0, 0] : (tensor<1x4x4x1xf32>, tensor<1x3x3x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @zero_stride(%x: tensor<*xf32>, %w: tensor<*xf32>) {
  // expected-error @+1 {{of two positive 32-bit integers}}
  %0 = qgraph.conv2d %x, %w strides [0, 1] : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @short_padding(%x: tensor<*xf32>, %w: tensor<*xf32>) {
  // expected-error @+1 {{of four 32-bit integers}}
  %0 = qgraph.conv2d %x, %w padding [1, 1] : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @result_shape(%x: tensor<1x4x4x1xf32>, %w: tensor<1x3x3x1xf32>) {
  // expected-error @+1 {{result has shape [1, 4, 4, 1], operands give [1, 2, 2, 1]}}
  %0 = qgraph.conv2d %x, %w : (tensor<1x4x4x1xf32>, tensor<1x3x3x1xf32>) -> tensor<1x4x4x1xf32>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
!w = !quant.uniform<i8:f32:1, {0.5, 0.25}>
func.func @scale_axis(%x: tensor<*x!q>, %w: tensor<*x!w>) {
  // expected-error @+1 {{weight scales must run along axis 0, not 1}}
  %0 = qgraph.conv2d %x, %w rescale <two_step, f64> : (tensor<*x!q>, tensor<*x!w>) -> tensor<*x!q>
  return
}

// -----

func.func @depthwise_layout(%x: tensor<*xf32>, %w: tensor<4x3x3x1xf32>) {
  // expected-error @+1 {{weights must be [1, height, width, channels], are [4, 3, 3, 1]}}
  %0 = qgraph.depthwise_conv2d %x, %w : (tensor<*xf32>, tensor<4x3x3x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @depth_multiplier(%x: tensor<1x8x8x4xf32>, %w: tensor<1x3x3x6xf32>) {
  // expected-error @+1 {{weights have 6 channels, not a multiple of the input's 4}}
  %0 = qgraph.depthwise_conv2d %x, %w : (tensor<1x8x8x4xf32>, tensor<1x3x3x6xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @matmul_depth(%x: tensor<2x4xf32>, %w: tensor<4x3xf32>) {
  // expected-error @+1 {{weights read rows of [3], input has shape [2, 4]}}
  %0 = qgraph.matmul %x, %w transpose_weights : (tensor<2x4xf32>, tensor<4x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @matmul_scalar(%x: tensor<f32>, %w: tensor<*xf32>) {
  // expected-error @+1 {{input has shape []}}
  %0 = qgraph.matmul %x, %w : (tensor<f32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
!w = !quant.uniform<i8:f32:1, {0.5, 0.25}>
func.func @summed_scales(%x: tensor<*x!q>, %w: tensor<*x!w>) {
  // expected-error @+1 {{weight scales must run along axis 0, not 1}}
  %0 = qgraph.matmul %x, %w transpose_weights rescale <two_step, f64> : (tensor<*x!q>, tensor<*x!w>) -> tensor<*x!q>
  return
}
