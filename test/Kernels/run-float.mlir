// RUN: quant-run %s --input=1x2x2x1xf32=1,2,3,4 | FileCheck %s --match-full-lines

!t = tensor<1x2x2x1xf32>

func.func @main(%x: !t) -> (!t, !t, !t, !t, !t, !t, tensor<2x1xf32>, !t) {
  %bias = qgraph.constant dense<0.5> : tensor<1xf32>
  %factor = qgraph.constant dense<-2.0> : tensor<1x1xf32>
  %axes = qgraph.constant dense<[0, 1]> : tensor<2xi32>
  // CHECK: 1x2x2x1xf32=20,14.5,11.5,4.5
  %0 = qgraph.conv2d %x, %x, %bias same_padding clamp [0.0, 20.0] : (!t, !t, tensor<1xf32>) -> !t
  // CHECK: 1x2x2x1xf32=4,11,14,30
  %1 = qgraph.depthwise_conv2d %x, %x padding [1, 0, 1, 0] : (!t, !t) -> !t
  // CHECK: 1x2x2x1xf32=-2,-4,-6,-8
  %2 = qgraph.matmul %x, %factor : (!t, tensor<1x1xf32>) -> !t
  // CHECK: 1x2x2x1xf32=-2,-4,-6,-8
  %3 = qgraph.max_pool %2 window [2, 2] same_padding : (!t) -> !t
  // CHECK: 1x2x2x1xf32=2.5,3,3.5,4
  %4 = qgraph.average_pool %x window [2, 2] same_padding : (!t) -> !t
  // CHECK: 1x2x2x1xf32=0.75,3.75,8.75,15.75
  %sum = qgraph.add %x, %bias : (!t, tensor<1xf32>) -> !t
  %difference = qgraph.sub %x, %bias : (!t, tensor<1xf32>) -> !t
  %5 = qgraph.mul %sum, %difference : (!t, !t) -> !t
  // CHECK: 2x1xf32=2,3
  %6 = qgraph.mean %x, %axes : (!t, tensor<2xi32>) -> tensor<2x1xf32>
  // CHECK: 1x2x2x1xf32=1,1,1,1
  %7 = qgraph.softmax %x beta 1.0 : (!t) -> !t
  return %0, %1, %2, %3, %4, %5, %6, %7 : !t, !t, !t, !t, !t, !t, tensor<2x1xf32>, !t
}
