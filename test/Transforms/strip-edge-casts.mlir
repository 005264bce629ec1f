// RUN: quant-opt %s --strip-edge-casts | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5:-3>
!r = !quant.uniform<i8:f32, 0.25>

// CHECK-LABEL: @keeps_the_clamp(%arg0: tensor<4x!quant{{.*}}) -> tensor<4x!quant
// CHECK-NEXT: qgraph.requantize %arg0 clamp [-3, 9]
// CHECK-NEXT: return
func.func @keeps_the_clamp(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = qgraph.quantize %x rounding <ties_away> clamp [-3, 9] : (tensor<4xf32>) -> tensor<4x!q>
  %1 = qgraph.dequantize %0 : (tensor<4x!q>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @keeps_two_scales(%arg0: tensor<4xf32>)
func.func @keeps_two_scales(%x: tensor<4xf32>) -> (tensor<4x!q>, tensor<4x!r>) {
  %0 = qgraph.quantize %x rounding <ties_away> : (tensor<4xf32>) -> tensor<4x!q>
  %1 = qgraph.quantize %x rounding <ties_away> : (tensor<4xf32>) -> tensor<4x!r>
  return %0, %1 : tensor<4x!q>, tensor<4x!r>
}
