// RUN: quant-opt %s --split-input-file --verify-diagnostics

func.func @scales(%x: tensor<2x3xf32>, %s: tensor<2xf32>, %z: tensor<i8>) {
  // expected-error @below {{scale must have shape [3] or one element, has [2]}}
  %0 = qgraph.linear_quantize %x, %s, %z : (tensor<2x3xf32>, tensor<2xf32>, tensor<i8>) -> tensor<*xi8>
  return
}

// -----

func.func @blocks(%x: tensor<2x5xi8>, %s: tensor<2x2xf32>, %z: tensor<i8>) {
  // expected-error @below {{scale must have shape [2, 3] or one element, has [2, 2]}}
  %0 = qgraph.linear_dequantize %x, %s, %z {block_size = 2} : (tensor<2x5xi8>, tensor<2x2xf32>, tensor<i8>) -> tensor<*xf32>
  return
}

// -----

func.func @zero_points(%x: tensor<2x3xf32>, %s: tensor<3xf32>, %z: tensor<2xi8>) {
  // expected-error @below {{the scale's and the zero point's shapes must be equal, are [3] and [2]}}
  %0 = qgraph.linear_quantize %x, %s, %z : (tensor<2x3xf32>, tensor<3xf32>, tensor<2xi8>) -> tensor<*xi8>
  return
}

// -----

func.func @zero_point_along_the_sum(%x: tensor<2x2xi8>, %one: tensor<i8>, %z: tensor<2xi8>) {
  // expected-error @below {{a zero point of shape [2] must broadcast to [2, 1]}}
  %0 = qgraph.integer_matmul %x, %x, %z, %one : (tensor<2x2xi8>, tensor<2x2xi8>, tensor<2xi8>, tensor<i8>) -> tensor<*xi32>
  return
}

// -----

func.func @image_zero_points(%x: tensor<1x1x1x2xi8>, %one: tensor<i8>, %z: tensor<2xi8>) {
  // expected-error @below {{a zero point of shape [2] must broadcast to [1]}}
  %0 = qgraph.integer_conv2d %x, %x, %z, %one : (tensor<1x1x1x2xi8>, tensor<1x1x1x2xi8>, tensor<2xi8>, tensor<i8>) -> tensor<*xi32>
  return
}

// -----

func.func @depths(%x: tensor<4x2x3xf32>) {
  // expected-error @below {{shapes [4, 2, 3] and [4, 2, 3] must be [..., rows, depth] and [..., depth, columns]}}
  %0 = qgraph.batch_matmul %x, %x : (tensor<4x2x3xf32>, tensor<4x2x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @broadcast(%x: tensor<3xf32>) {
  %shape = qgraph.constant dense<[2, 2]> : tensor<2xi64>
  // expected-error @below {{cannot broadcast [3] with [2, 2]}}
  %0 = qgraph.broadcast %x, %shape : (tensor<3xf32>, tensor<2xi64>) -> tensor<*xf32>
  return
}

// -----

func.func @step() {
  %zero = qgraph.constant dense<0> : tensor<i64>
  // expected-error @below {{the step is zero}}
  %0 = qgraph.sequence %zero, %zero, %zero : (tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<*xi64>
  return
}
