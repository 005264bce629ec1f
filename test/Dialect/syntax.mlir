// RUN: quant-opt %s | quant-opt | FileCheck %s
// RUN: quant-opt %s --mlir-print-op-generic | quant-opt | FileCheck %s
// RUN: quant-opt %s --emit-bytecode | quant-opt | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5:-3>
!u = !quant.uniform<u8:f32, 0.25:7>
!w = !quant.uniform<i8:f32:0, {0.5, 0.25}>
!p = !quant.uniform<i8:f32, 0.00390625:-128>

// CHECK-LABEL: @weighted_sums
func.func @weighted_sums(%x: tensor<?x8x8x4x!q>, %w: tensor<2x3x3x2x!w>, %b: tensor<2xi32>,
                         %d: tensor<1x3x3x8x!q>, %m: tensor<2x4x!w>, %f: tensor<*xf32>) {
  // CHECK: qgraph.conv2d %arg0, %arg1, %arg2 strides [2, 1] padding [0, 1, -1, 2] dilations [1, 2] clamp [-3, 9] rescale <two_step, f64> :
  %0 = qgraph.conv2d %x, %w, %b rescale <two_step, f64> clamp [-3, 9] dilations [1, 2] padding [0, 1, -1, 2] strides [2, 1]
      : (tensor<?x8x8x4x!q>, tensor<2x3x3x2x!w>, tensor<2xi32>) -> tensor<?x4x5x2x!q>
  // CHECK: qgraph.depthwise_conv2d %arg0, %arg3 same_padding rescale <two_step, f32_product> :
  %1 = qgraph.depthwise_conv2d %x, %d same_padding rescale <two_step, f32_product>
      : (tensor<?x8x8x4x!q>, tensor<1x3x3x8x!q>) -> tensor<?x8x8x8x!u>
  // CHECK: qgraph.matmul %arg0, %arg4, %arg2 transpose_weights rescale <two_step, f32> :
  %2 = qgraph.matmul %x, %m, %b transpose_weights rescale <two_step, f32>
      : (tensor<?x8x8x4x!q>, tensor<2x4x!w>, tensor<2xi32>) -> tensor<?x8x8x2x!q>
  // CHECK: qgraph.matmul %arg5, %arg5 clamp [0.000000e+00, 6.000000e+00] : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %3 = qgraph.matmul %f, %f clamp [0.0, 6.0] : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// CHECK-LABEL: @reductions
func.func @reductions(%x: tensor<1x8x8x4x!q>, %axes: tensor<2xi32>) {
  // CHECK: qgraph.max_pool %arg0 window [2, 3] strides [2, 2] padding [0, 0, 1, 1] clamp [0, 5] :
  %0 = qgraph.max_pool %x window [2, 3] strides [2, 2] padding [0, 0, 1, 1] clamp [0, 5]
      : (tensor<1x8x8x4x!q>) -> tensor<1x4x4x4x!q>
  // CHECK: qgraph.average_pool %arg0 window [3, 3] same_padding :
  %1 = qgraph.average_pool %x window [3, 3] same_padding : (tensor<1x8x8x4x!q>) -> tensor<1x8x8x4x!q>
  // CHECK: qgraph.mean %arg0, %arg1 keep_dims rescale <two_step, f64> :
  %2 = qgraph.mean %x, %axes keep_dims rescale <two_step, f64> : (tensor<1x8x8x4x!q>, tensor<2xi32>) -> tensor<*x!u>
  // CHECK: qgraph.softmax %arg0 beta 5.000000e-01 :
  %3 = qgraph.softmax %x beta 0.5 : (tensor<1x8x8x4x!q>) -> tensor<1x8x8x4x!p>
  return
}

// CHECK-LABEL: @elementwise
func.func @elementwise(%x: tensor<2x1x!q>, %y: tensor<3x!u>, %table: tensor<256x!p>) {
  // CHECK: qgraph.add %arg0, %arg1 clamp [-3, 127] rescale <two_step, f64> :
  %0 = qgraph.add %x, %y clamp [-3, 127] rescale <two_step, f64> : (tensor<2x1x!q>, tensor<3x!u>) -> tensor<2x3x!q>
  // CHECK: qgraph.sub %arg0, %arg1 rescale <two_step, f64> :
  %1 = qgraph.sub %x, %y rescale <two_step, f64> : (tensor<2x1x!q>, tensor<3x!u>) -> tensor<2x3x!q>
  // CHECK: qgraph.mul %arg0, %arg1 rescale <two_step, f32> :
  %2 = qgraph.mul %x, %y rescale <two_step, f32> : (tensor<2x1x!q>, tensor<3x!u>) -> tensor<2x3x!q>
  // CHECK: qgraph.lookup %arg1, %arg2 :
  %3 = qgraph.lookup %y, %table : (tensor<3x!u>, tensor<256x!p>) -> tensor<3x!p>
  return
}

// CHECK-LABEL: @casts
func.func @casts(%x: tensor<2xf32>) {
  // CHECK: qgraph.quantize %arg0 rounding <ties_even> :
  %0 = qgraph.quantize %x rounding <ties_even> : (tensor<2xf32>) -> tensor<2x!w>
  // CHECK: qgraph.dequantize %0 :
  %1 = qgraph.dequantize %0 : (tensor<2x!w>) -> tensor<2xf32>
  // CHECK: qgraph.reinterpret %0 :
  %2 = qgraph.reinterpret %0 : (tensor<2x!w>) -> tensor<2x!q>
  // CHECK: qgraph.requantize %2 clamp [7, 255] rescale <two_step, f32> :
  %3 = qgraph.requantize %2 clamp [7, 255] rescale <two_step, f32> : (tensor<2x!q>) -> tensor<2x!u>
  return
}

// CHECK-LABEL: @shapes
// CHECK-SAME: {qgraph.alias = "x:0", qgraph.default_shape = array<i64: 2, 1>, qgraph.name = "x"}
func.func @shapes(%x: tensor<?x1x!u> {qgraph.name = "x", qgraph.alias = "x:0", qgraph.default_shape = array<i64: 2, 1>},
                  %paddings: tensor<2x2xi64>) {
  // CHECK: %[[ONE:.*]] = qgraph.constant dense<1> : tensor<1xi32>{{$}}
  %one = qgraph.constant dense<1> : tensor<1xi32>
  // CHECK: %[[VALUE:.*]] = qgraph.constant dense<200> : tensor<ui8> as tensor<!quant.uniform<u8:f32, 2.500000e-01:7>>
  %value = qgraph.constant dense<200> : tensor<ui8> as tensor<!u>
  // CHECK: %[[SHAPE:.*]] = qgraph.shape %arg0 :
  %shape = qgraph.shape %x : (tensor<?x1x!u>) -> tensor<2xi32>
  // CHECK: qgraph.reshape %arg0, %[[SHAPE]] :
  %0 = qgraph.reshape %x, %shape : (tensor<?x1x!u>, tensor<2xi32>) -> tensor<?x?x!u>
  // CHECK: qgraph.squeeze %arg0 axes [-1] :
  %1 = qgraph.squeeze %x axes [-1] : (tensor<?x1x!u>) -> tensor<?x!u>
  // CHECK: qgraph.expand_dims %arg0, %[[ONE]] :
  %2 = qgraph.expand_dims %x, %one : (tensor<?x1x!u>, tensor<1xi32>) -> tensor<?x1x1x!u>
  // CHECK: qgraph.pad %arg0, %arg1, %[[VALUE]] :
  %3 = qgraph.pad %x, %paddings, %value : (tensor<?x1x!u>, tensor<2x2xi64>, tensor<!u>) -> tensor<?x?x!u>
  // CHECK: qgraph.strided_slice %[[SHAPE]], %[[ONE]], %[[ONE]], %[[ONE]] end_mask 1 shrink_mask 1 :
  %4 = qgraph.strided_slice %shape, %one, %one, %one shrink_mask 1 end_mask 1
      : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  // CHECK: qgraph.pack %arg0, %arg0 axis -1 :
  %5 = qgraph.pack %x, %x axis -1 : (tensor<?x1x!u>, tensor<?x1x!u>) -> tensor<?x1x2x!u>
  return
}
