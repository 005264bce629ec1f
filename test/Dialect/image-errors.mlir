// RUN: quant-opt %s --split-input-file --verify-diagnostics

func.func @both_modes(%x: tensor<1x2x2x1xf32>, %size: tensor<2xi32>) {
  // expected-error@+1 {{takes align_corners or half_pixel, not both}}
  %y = qgraph.resize %x, %size align_corners half_pixel : (tensor<1x2x2x1xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @fixed_floats(%x: tensor<1x2x2x1xf32>, %size: tensor<2xi32>) {
  // expected-error@+1 {{is float, so cannot work in fixed point}}
  %y = qgraph.resize %x, %size fixed_point : (tensor<1x2x2x1xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @no_size(%x: tensor<1x2x2x1xf32>) {
  %size = qgraph.constant dense<[0, 3]> : tensor<2xi32>
  // expected-error@+1 {{size holds 0, which is outside [1,}}
  %y = qgraph.resize %x, %size : (tensor<1x2x2x1xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @broken_block(%x: tensor<1x3x2x1xf32>) {
  %none = qgraph.constant dense<0> : tensor<2x2xi32>
  // expected-error@+1 {{the padded size 3 is not a multiple of the block's 2}}
  %y = qgraph.space_to_batch %x, %none block [2, 2] : (tensor<1x3x2x1xf32>, tensor<2x2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @broken_batch(%x: tensor<6x1x1x1xf32>, %margins: tensor<2x2xi32>) {
  // expected-error@+1 {{the batch of 6 is not a multiple of the block's 4 places}}
  %y = qgraph.batch_to_space %x, %margins block [2, 2] : (tensor<6x1x1x1xf32>, tensor<2x2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @crops_everything(%x: tensor<4x1x1x1xf32>) {
  %margins = qgraph.constant dense<2> : tensor<2x2xi32>
  // expected-error@+1 {{the margins crop more than the whole image}}
  %y = qgraph.batch_to_space %x, %margins block [2, 2] : (tensor<4x1x1x1xf32>, tensor<2x2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @other_channels(%x: tensor<1x2x2x3xf32>, %w: tensor<4x1x1x2xf32>, %shape: tensor<4xi32>) {
  // expected-error@+1 {{weights read 2 channels, input has 3}}
  %y = qgraph.transpose_conv2d %x, %w, %shape : (tensor<1x2x2x3xf32>, tensor<4x1x1x2xf32>, tensor<4xi32>) -> tensor<*xf32>
  return
}

// -----

!h = !quant.uniform<i16:f32, 1.0>
!q = !quant.uniform<i8:f32, 1.0>
func.func @rescaled_words(%x: tensor<1x2x!h>, %w: tensor<2x2x!q>) {
  // expected-error@+1 {{16-bit operands give only raw sums}}
  %y = qgraph.matmul %x, %w rescale <two_step, f64> : (tensor<1x2x!h>, tensor<2x2x!q>) -> tensor<1x2x!q>
  return
}

// -----

!q = !quant.uniform<i8:f32, 1.0>
func.func @wide_bias(%x: tensor<1x2x!q>, %w: tensor<2x2x!q>, %b: tensor<2xi32>) {
  // expected-error@+1 {{i64 sums take no bias}}
  %y = qgraph.matmul %x, %w, %b : (tensor<1x2x!q>, tensor<2x2x!q>, tensor<2xi32>) -> tensor<1x2xi64>
  return
}

// -----

!q = !quant.uniform<i8:f32, 1.0>
func.func @double_sum(%x: tensor<2x!q>) {
  // expected-error@+1 {{cannot rescale by the method double}}
  %y = qgraph.add %x, %x rescale <double, f64> : (tensor<2x!q>, tensor<2x!q>) -> tensor<2x!q>
  return
}

// -----

func.func @huge_constant() {
  // expected-error@+1 {{a constant of 4000000000 bytes is past the limit of 1073741824}}
  %y = qgraph.constant dense<1.0> : tensor<1000000000xf32>
  return
}
