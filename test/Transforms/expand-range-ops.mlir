// RUN: quant-opt %s --expand-range-ops --canonicalize --lower-to-vector=cpu=haswell | FileCheck %s --check-prefix=KERNELS --implicit-check-not=conv2d_loops --implicit-check-not=matmul_loops
// KERNELS: call @conv2d_avx2_
// KERNELS: call @matmul_avx2_

// The range [10, 265] has steps of 1 and its zero at code -10, outside the type.
// DEFINE: %{run} = quant-run %s --input=1x2x2x1xui8=0,1,2,4
// RUN: %{run} --input=f32=10 --input=f32=265 | FileCheck %s --match-full-lines
// RUN: %{run} --input=f32=10 --input=f32=265 --kernels=loops | FileCheck %s --match-full-lines
// RUN: not %{run} --input=f32=1 --input=f32=1 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: a quantization range is reversed, empty

!s = tensor<f32>
!x = tensor<1x2x2x1xui8>
!sums = tensor<1x2x2x1xi32>

// Sums from -2 to 2 into [-1, 1], and into ranges so far off that the offset
// passes 32 bits.
// DEFINE: %{narrow} = quant-run %s --entry=narrow --input=4xi32=-2147483648,-536870912,536870912,2147483647
// RUN: %{narrow} --input=f32=-2 --input=f32=2 | FileCheck %s --check-prefix=NARROW -DCODES=0,64,191,255
// RUN: %{narrow} --input=f32=9000 --input=f32=9004 | FileCheck %s --check-prefix=NARROW -DCODES=255,255,255,255
// RUN: %{narrow} --input=f32=-9004 --input=f32=-9000 | FileCheck %s --check-prefix=NARROW -DCODES=0,0,0,0
// NARROW: 4xui8=[[CODES]]
func.func @narrow(%x: tensor<4xi32>, %min: !s, %max: !s) -> tensor<4xui8> {
  %low = qgraph.constant dense<-1.0> : !s
  %high = qgraph.constant dense<1.0> : !s
  %y:3 = qgraph.range_requantize %x, %min, %max, %low, %high
      : (tensor<4xi32>, !s, !s, !s, !s) -> (tensor<4xui8>, !s, !s)
  return %y#0 : tensor<4xui8>
}

func.func @main(%x: !x, %min: !s, %max: !s) -> (!sums, tensor<2x2xi32>, tensor<1x1x1x1xui8>, tensor<1x2x2x1xf32>, tensor<4xi8>, !s) {
  // The weights are 1, 2, 3 and -1.
  %w = qgraph.constant dense<[[[[101]], [[102]]], [[[103]], [[99]]]]> : tensor<2x2x1x1xui8>
  %low = qgraph.constant dense<-100.0> : !s
  %high = qgraph.constant dense<155.0> : !s
  // CHECK: 1x2x2x1xi32=54,53,40,14
  %0:3 = qgraph.range_conv2d %x, %w, %min, %max, %low, %high {same_padding, strides = array<i64: 1, 1>}
      : (!x, tensor<2x2x1x1xui8>, !s, !s, !s, !s) -> (!sums, !s, !s)

  // CHECK: 2x2xi32=43,9,54,10
  %square = qgraph.constant dense<2> : tensor<2xi32>
  %matrix = qgraph.constant dense<[[101, 102], [103, 99]]> : tensor<2x2xui8>
  %rows:3 = qgraph.range_reshape %x, %square, %min, %max : (!x, tensor<2xi32>, !s, !s) -> (tensor<2x2xui8>, !s, !s)
  %1:3 = qgraph.range_matmul %rows#0, %matrix, %rows#1, %rows#2, %low, %high
      : (tensor<2x2xui8>, tensor<2x2xui8>, !s, !s, !s, !s) -> (tensor<2x2xi32>, !s, !s)

  // 7 / 4 rounds down.
  // CHECK: 1x1x1x1xui8=1
  %2:3 = qgraph.range_pool %x, %min, %max {average, strides = array<i64: 1, 1>, window = array<i64: 2, 2>}
      : (!x, !s, !s) -> (tensor<1x1x1x1xui8>, !s, !s)

  // CHECK: 1x2x2x1xf32=10,11,12,14
  %3 = qgraph.range_dequantize %x, %min, %max {mode = #qgraph.range_mode<min_first>} : (!x, !s, !s) -> tensor<1x2x2x1xf32>

  // The top decides the scale, and the bottom moves to match.
  // CHECK: 4xi8=0,2,-2,127
  // CHECK: f32=-128
  %real = qgraph.constant dense<[0.5, 1.5, -2.5, 300.0]> : tensor<4xf32>
  %top = qgraph.constant dense<127.0> : !s
  %4:3 = qgraph.range_quantize %real, %low, %top {minimum_range = 0.01 : f32, mode = #qgraph.range_mode<scaled>, ties_even}
      : (tensor<4xf32>, !s, !s) -> (tensor<4xi8>, !s, !s)
  return %0#0, %1#0, %2#0, %3, %4#0, %4#1 : !sums, tensor<2x2xi32>, tensor<1x1x1x1xui8>, tensor<1x2x2x1xf32>, tensor<4xi8>, !s
}
