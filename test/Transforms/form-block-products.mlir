// RUN: quant-opt %s --form-block-products | FileCheck %s

!x = tensor<1x4xf32>
!y = tensor<1x2xf32>

// RUN: quant-run %s --entry=packs_small_codes --input=1x4xf32=1,2,3,4 | grep -x 1x2xf32=-3,19
// CHECK-LABEL: @packs_small_codes
// CHECK: qgraph.block_matmul %arg0, %{{.*}} quantize <none> {{.*}}tensor<2x4x!qgraph.blocks<4, 2>>
func.func @packs_small_codes(%x: !x) -> !y {
  %codes = qgraph.constant dense<[[1, -1], [2, 0], [-8, 7], [2, -3]]> : tensor<4x2xi8>
  %scales = qgraph.constant dense<[[1.0, -1.0], [0.5, 2.0]]> : tensor<2x2xf32>
  %zero = qgraph.constant dense<0> : tensor<i8>
  %w = qgraph.linear_dequantize %codes, %scales, %zero {axis = 0 : si64, block_size = 2}
      : (tensor<4x2xi8>, tensor<2x2xf32>, tensor<i8>) -> tensor<4x2xf32>
  %y = qgraph.matmul %x, %w : (!x, tensor<4x2xf32>) -> !y
  return %y : !y
}

// CHECK-LABEL: @keeps_a_scale_for_each_term
// CHECK: qgraph.matmul
func.func @keeps_a_scale_for_each_term(%x: !x) -> !y {
  %codes = qgraph.constant dense<3> : tensor<4x2xi8>
  %scales = qgraph.constant dense<[1.0, -1.0, 0.5, 2.0]> : tensor<4xf32>
  %zero = qgraph.constant dense<0> : tensor<i8>
  %w = qgraph.linear_dequantize %codes, %scales, %zero {axis = 0 : si64}
      : (tensor<4x2xi8>, tensor<4xf32>, tensor<i8>) -> tensor<4x2xf32>
  %y = qgraph.matmul %x, %w : (!x, tensor<4x2xf32>) -> !y
  return %y : !y
}

// CHECK-LABEL: @takes_in_a_dynamic_quantization
// CHECK-NOT: qgraph.dynamic_quantize
// CHECK: qgraph.block_matmul %arg0, %{{.*}} quantize <whole> {{.*}}!qgraph.blocks<8, 4>
func.func @takes_in_a_dynamic_quantization(%x: !x) -> !y {
  %w = qgraph.constant dense<[[100, -1], [2, 0], [-80, 7], [2, -3]]> : tensor<4x2xi8>
  %step = qgraph.constant dense<0.25> : tensor<f32>
  %zero = qgraph.constant dense<0> : tensor<i8>
  %q, %s, %z = qgraph.dynamic_quantize %x : (!x) -> (tensor<1x4xui8>, tensor<f32>, tensor<ui8>)
  %sums = qgraph.integer_matmul %q, %w, %z, %zero
      : (tensor<1x4xui8>, tensor<4x2xi8>, tensor<ui8>, tensor<i8>) -> tensor<1x2xi32>
  %floats = qgraph.map %sums : (tensor<1x2xi32>) -> !y {
  ^bb0(%sum: i32):
    %real = arith.sitofp %sum : i32 to f32
    qgraph.yield %real : f32
  }
  %scale = qgraph.mul %s, %step : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %y = qgraph.mul %floats, %scale : (!y, tensor<f32>) -> !y
  return %y : !y
}
