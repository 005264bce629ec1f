// RUN: quant-opt %s --split-input-file --schedule=cpu=haswell --emit-kernels | FileCheck %s

!a = tensor<64x!quant.uniform<i8:f32, 0.031:-3>>
!b = tensor<64x!quant.uniform<u8:f32, 0.0473:120>>
!y = tensor<64x!quant.uniform<i8:f32, 0.0617:9>>
// CHECK-LABEL: func.func @fits(
// CHECK: call @linear_sub_avx2_0(
func.func @fits(%a: !a, %b: !b) -> !y {
  %y = qgraph.sub %a, %b rescale <two_step, f64> : (!a, !b) -> !y
  return %y : !y
}

// -----

// Every odd sum is a tie, and those round away from zero.
!x = tensor<64x!quant.uniform<i8:f32, 0.5>>
!y = tensor<64x!quant.uniform<i8:f32, 1.0>>
// CHECK-LABEL: func.func @ties_on_both_sides(
// CHECK: call @add_avx2_0(
// CHECK: call @linear_add_avx2_1(
func.func @ties_on_both_sides(%a: !x, %b: !x) -> (!y, !y) {
  %both = qgraph.add %a, %b rescale <two_step, f64> : (!x, !x) -> !y
  %above = qgraph.add %a, %b clamp [0, 127] rescale <two_step, f64> : (!x, !x) -> !y
  return %both, %above : !y, !y
}
