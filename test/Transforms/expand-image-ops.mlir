// RUN: quant-opt %s --expand-image-ops --canonicalize | FileCheck %s
// RUN: quant-run %s --entry=dilates --input=1x1x6x1xf32=1,2,3,4,5,6 | FileCheck %s --check-prefix=DILATED
// RUN: quant-run %s --entry=keeps_strided --input=1x1x8x1xf32=1,2,3,4,5,6,7,8 | FileCheck %s --check-prefix=STRIDED
// RUN: quant-run %s --entry=scatters --input=1x1x3x1xf32=1,2,3 | FileCheck %s --check-prefix=SCATTERED
// RUN: quant-run %s --entry=spreads_for_given_weights --input=1x1x3x1xf32=1,2,3 --input=1x1x3x1xf32=1,10,100 \
// RUN:   | FileCheck %s --check-prefix=SCATTERED

// CHECK-LABEL: @dilates
// CHECK-NOT: transpose
// CHECK: qgraph.conv2d %arg0, %{{.*}} padding [0, 0, 1, 0] dilations [1, 2]
// CHECK-NEXT: return
// DILATED: 1x1x5x1xf32=20,31,42,53,64
func.func @dilates(%x: tensor<1x1x6x1xf32>) -> tensor<1x1x5x1xf32> {
  %w = qgraph.constant dense<[[[[1.0], [10.0]]]]> : tensor<1x1x2x1xf32>
  %pad = qgraph.constant dense<[[0, 0], [1, 1]]> : tensor<2x2xi32>
  %crop = qgraph.constant dense<[[0, 0], [0, 1]]> : tensor<2x2xi32>
  %0 = qgraph.space_to_batch %x, %pad block [1, 2] : (tensor<1x1x6x1xf32>, tensor<2x2xi32>) -> tensor<2x1x4x1xf32>
  %1 = qgraph.conv2d %0, %w : (tensor<2x1x4x1xf32>, tensor<1x1x2x1xf32>) -> tensor<2x1x3x1xf32>
  %2 = qgraph.batch_to_space %1, %crop block [1, 2] : (tensor<2x1x3x1xf32>, tensor<2x2xi32>) -> tensor<1x1x5x1xf32>
  return %2 : tensor<1x1x5x1xf32>
}

// CHECK-LABEL: @keeps_strided
// CHECK: qgraph.transpose
// CHECK: qgraph.conv2d
// CHECK: qgraph.transpose
// STRIDED: 1x1x4x1xf32=31,42,75,86
func.func @keeps_strided(%x: tensor<1x1x8x1xf32>) -> tensor<1x1x4x1xf32> {
  %w = qgraph.constant dense<[[[[1.0], [10.0]]]]> : tensor<1x1x2x1xf32>
  %none = qgraph.constant dense<0> : tensor<2x2xi32>
  %0 = qgraph.space_to_batch %x, %none block [1, 2] : (tensor<1x1x8x1xf32>, tensor<2x2xi32>) -> tensor<2x1x4x1xf32>
  %1 = qgraph.conv2d %0, %w strides [1, 2] : (tensor<2x1x4x1xf32>, tensor<1x1x2x1xf32>) -> tensor<2x1x2x1xf32>
  %2 = qgraph.batch_to_space %1, %none block [1, 2] : (tensor<2x1x2x1xf32>, tensor<2x2xi32>) -> tensor<1x1x4x1xf32>
  return %2 : tensor<1x1x4x1xf32>
}

// CHECK-LABEL: @scatters
// CHECK: qgraph.conv2d {{.*}} tensor<2x1x2x1xf32>) -> tensor<1x1x4x2xf32>
// SCATTERED: 1x1x7x1xf32=1,10,102,20,203,30,300
func.func @scatters(%x: tensor<1x1x3x1xf32>) -> tensor<1x1x7x1xf32> {
  %w = qgraph.constant dense<[[[[1.0], [10.0], [100.0]]]]> : tensor<1x1x3x1xf32>
  %shape = qgraph.constant dense<[1, 1, 7, 1]> : tensor<4xi32>
  %y = qgraph.transpose_conv2d %x, %w, %shape strides [1, 2]
      : (tensor<1x1x3x1xf32>, tensor<1x1x3x1xf32>, tensor<4xi32>) -> tensor<1x1x7x1xf32>
  return %y : tensor<1x1x7x1xf32>
}

// CHECK-LABEL: @spreads_for_given_weights
// CHECK: qgraph.pad
// CHECK: qgraph.conv2d {{.*}} padding [0, 0, 2, 1]
func.func @spreads_for_given_weights(%x: tensor<1x1x3x1xf32>, %w: tensor<1x1x3x1xf32>) -> tensor<1x1x7x1xf32> {
  %shape = qgraph.constant dense<[1, 1, 7, 1]> : tensor<4xi32>
  %y = qgraph.transpose_conv2d %x, %w, %shape strides [1, 2]
      : (tensor<1x1x3x1xf32>, tensor<1x1x3x1xf32>, tensor<4xi32>) -> tensor<1x1x7x1xf32>
  return %y : tensor<1x1x7x1xf32>
}
