// RUN: quant-opt %s --drop-qdq | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5:-3>
!f = tensor<2xf32>

// CHECK-LABEL: @gives_the_float_model_back
// CHECK-NEXT: %[[W:.*]] = qgraph.constant dense<[2.000000e+00, 5.000000e-01]>
// CHECK-NEXT: %[[Y:.*]] = qgraph.mul %arg0, %[[W]]
// CHECK-NEXT: qgraph.clamp %[[Y]] [0.000000e+00, 6.000000e+00]
// CHECK-NEXT: return
func.func @gives_the_float_model_back(%x: !f, %low: tensor<f32>, %high: tensor<f32>) -> !f {
  %w = qgraph.constant dense<[1, -2]> : tensor<2xi8> as tensor<2x!q>
  %0 = qgraph.quantize %x rounding <ties_even> : (!f) -> tensor<2x!q>
  %1 = qgraph.dequantize %0 : (tensor<2x!q>) -> !f
  %2 = qgraph.dequantize %w : (tensor<2x!q>) -> !f
  %3 = qgraph.mul %1, %2 : (!f, !f) -> !f
  %4 = qgraph.fake_quant %3, %low, %high {form = #qgraph.fake_quant_form<vars>, num_bits = 8} : (!f, tensor<f32>, tensor<f32>) -> !f
  %5 = qgraph.quantize %4 rounding <ties_even> clamp [-3, 9] : (!f) -> tensor<2x!q>
  %6 = qgraph.dequantize %5 : (tensor<2x!q>) -> !f
  return %6 : !f
}

// CHECK-LABEL: @keeps_the_edges
// CHECK-NEXT: qgraph.dequantize
// CHECK-NEXT: qgraph.quantize
func.func @keeps_the_edges(%x: tensor<2x!q>) -> tensor<2x!q> {
  %0 = qgraph.dequantize %x : (tensor<2x!q>) -> !f
  %1 = qgraph.quantize %0 rounding <ties_even> : (!f) -> tensor<2x!q>
  return %1 : tensor<2x!q>
}
