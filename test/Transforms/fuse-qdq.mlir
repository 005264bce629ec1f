// RUN: quant-opt %s --fuse-qdq | FileCheck %s --implicit-check-not=quantize

!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25:7>
!w = !quant.uniform<i8:f32, 0.125>
!image = tensor<?x1x1x2xf32>

// A negative factor mirrors its channel's weights. The batch may stay open.
// RUN: quant-run %s --entry=takes_in_batch_norm_and_relu --fold=integer --input=1x1x1x2xi8=1,5 | grep -x 1x1x1x2xi8=27,15
// RUN: quant-run %s --entry=takes_in_batch_norm_and_relu --fold=none --input=1x1x1x2xi8=1,5 | grep -x 1x1x1x2xi8=27,15
// CHECK-LABEL: @takes_in_batch_norm_and_relu
// CHECK: qgraph.conv2d %arg0, {{.*}} clamp [7, 31] rescale <float, f32>
// CHECK-NEXT: return
func.func @takes_in_batch_norm_and_relu(%x: tensor<?x1x1x2x!q>) -> tensor<?x1x1x2x!r> {
  %w = qgraph.constant dense<[[[[4, 2]]], [[[8, 4]]]]> : tensor<2x1x1x2xi8> as tensor<2x1x1x2x!w>
  %factor = qgraph.constant dense<[2.0, -0.5]> : tensor<2xf32>
  %offset = qgraph.constant dense<[1.0, 4.0]> : tensor<2xf32>
  %0 = qgraph.dequantize %x : (tensor<?x1x1x2x!q>) -> !image
  %1 = qgraph.dequantize %w : (tensor<2x1x1x2x!w>) -> tensor<2x1x1x2xf32>
  %2 = qgraph.conv2d %0, %1 : (!image, tensor<2x1x1x2xf32>) -> !image
  %3 = qgraph.mul %2, %factor : (!image, tensor<2xf32>) -> !image
  %4 = qgraph.add %3, %offset : (!image, tensor<2xf32>) -> !image
  %5 = qgraph.clamp %4 [0.0, 6.0] : (!image) -> !image
  %6 = qgraph.quantize %5 rounding <ties_even> : (!image) -> tensor<?x1x1x2x!r>
  return %6 : tensor<?x1x1x2x!r>
}

// CHECK-LABEL: @fuses_through_the_interface
// CHECK-DAG: qgraph.average_pool %arg0 {{.*}} rescale <float, f32>
// CHECK-DAG: qgraph.mean %arg0, {{.*}} rescale <float, f32>
// CHECK-DAG: qgraph.batch_matmul %arg0, %arg0 rescale <float, f32>
func.func @fuses_through_the_interface(%x: tensor<1x2x2x2x!q>) -> (tensor<1x1x1x2x!r>, tensor<1x2x2x!r>, tensor<1x2x2x2x!r>) {
  %axes = qgraph.constant dense<1> : tensor<1xi64>
  %0 = qgraph.dequantize %x : (tensor<1x2x2x2x!q>) -> tensor<1x2x2x2xf32>
  %1 = qgraph.average_pool %0 window [2, 2] : (tensor<1x2x2x2xf32>) -> tensor<1x1x1x2xf32>
  %2 = qgraph.mean %0, %axes : (tensor<1x2x2x2xf32>, tensor<1xi64>) -> tensor<1x2x2xf32>
  %3 = qgraph.batch_matmul %0, %0 : (tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  %4 = qgraph.quantize %1 rounding <ties_even> : (tensor<1x1x1x2xf32>) -> tensor<1x1x1x2x!r>
  %5 = qgraph.quantize %2 rounding <ties_even> : (tensor<1x2x2xf32>) -> tensor<1x2x2x!r>
  %6 = qgraph.quantize %3 rounding <ties_even> : (tensor<1x2x2x2xf32>) -> tensor<1x2x2x2x!r>
  return %4, %5, %6 : tensor<1x1x1x2x!r>, tensor<1x2x2x!r>, tensor<1x2x2x2x!r>
}
