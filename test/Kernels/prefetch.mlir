// RUN: quant-opt %s --split-input-file --schedule=cpu=cascadelake --emit-kernels | FileCheck %s

// Weights that stay in the cache are not fetched ahead.
// CHECK-NOT: memref.prefetch
// CHECK-LABEL: func.func @few_weights(
!image = tensor<1x7x7x64x!quant.uniform<i8:f32, 0.5:-3>>
!filter = tensor<64x1x1x64x!quant.uniform<i8:f32, 0.01>>
func.func @few_weights(%x: !image) -> !image {
  %w = qgraph.constant dense<3> : tensor<64x1x1x64xi8> as !filter
  %0 = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
  return %0 : !image
}

// -----

// CHECK: memref.prefetch
// CHECK-LABEL: func.func @many_weights(
!image = tensor<1x7x7x1024x!quant.uniform<i8:f32, 0.5:-3>>
!filter = tensor<1024x1x1x1024x!quant.uniform<i8:f32, 0.01>>
func.func @many_weights(%x: !image) -> !image {
  %w = qgraph.constant dense<3> : tensor<1024x1x1x1024xi8> as !filter
  %0 = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (!image, !filter) -> !image
  return %0 : !image
}
