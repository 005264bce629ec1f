// RUN: quant-opt %s --fold-qdq | FileCheck %s
// RUN: quant-opt %s --optimize-graph | FileCheck %s
// RUN: quant-opt %s --optimize-graph=fold=none | FileCheck %s --check-prefix=NONE

!q = !quant.uniform<i8:f32, 0.5:-3>
!per_axis = !quant.uniform<u8:f32:0, {0.5:1, 0.25:2}>

// CHECK-LABEL: @cancels_equal_types
// CHECK-NEXT: return %arg0
// NONE-LABEL: @cancels_equal_types
// NONE-NEXT: qgraph.dequantize
func.func @cancels_equal_types(%x: tensor<2x!q>) -> tensor<2x!q> {
  %0 = qgraph.dequantize %x : (tensor<2x!q>) -> tensor<2xf32>
  %1 = qgraph.quantize %0 rounding <ties_away> : (tensor<2xf32>) -> tensor<2x!q>
  return %1 : tensor<2x!q>
}

// CHECK-LABEL: @keeps_the_floats_for_another_reader
// CHECK-NEXT: %[[REAL:.*]] = qgraph.dequantize %arg0
// CHECK-NEXT: return %[[REAL]], %arg0
func.func @keeps_the_floats_for_another_reader(%x: tensor<2x!per_axis>) -> (tensor<2xf32>, tensor<2x!per_axis>) {
  %0 = qgraph.dequantize %x : (tensor<2x!per_axis>) -> tensor<2xf32>
  %1 = qgraph.quantize %0 rounding <ties_even> : (tensor<2xf32>) -> tensor<2x!per_axis>
  return %0, %1 : tensor<2xf32>, tensor<2x!per_axis>
}

// CHECK-LABEL: @keeps_rounding
// CHECK-NEXT: qgraph.quantize
// CHECK-NEXT: qgraph.dequantize
func.func @keeps_rounding(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = qgraph.quantize %x rounding <ties_away> : (tensor<2xf32>) -> tensor<2x!q>
  %1 = qgraph.dequantize %0 : (tensor<2x!q>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

!scale = !quant.uniform<i8:f32, 1.0:-3>
!zero = !quant.uniform<i8:f32, 0.5>
!narrow = !quant.uniform<i8<-127:127>:f32, 0.5:-3>

// CHECK-LABEL: @tabulates_other_types
// CHECK-COUNT-3: qgraph.lookup
func.func @tabulates_other_types(%x: tensor<2x!q>) -> (tensor<2x!scale>, tensor<2x!zero>, tensor<2x!narrow>) {
  %0 = qgraph.dequantize %x : (tensor<2x!q>) -> tensor<2xf32>
  %1 = qgraph.quantize %0 rounding <ties_away> : (tensor<2xf32>) -> tensor<2x!scale>
  %2 = qgraph.quantize %0 rounding <ties_away> : (tensor<2xf32>) -> tensor<2x!zero>
  %3 = qgraph.quantize %0 rounding <ties_away> : (tensor<2xf32>) -> tensor<2x!narrow>
  return %1, %2, %3 : tensor<2x!scale>, tensor<2x!zero>, tensor<2x!narrow>
}

!huge = !quant.uniform<i8:f32, 3.0e36>
!subnormal = !quant.uniform<i8:f32, 1.0e-40>

// CHECK-LABEL: @keeps_what_float32_may_not_hold
// CHECK: qgraph.lookup %arg0
// CHECK-NOT: return %arg0
func.func @keeps_what_float32_may_not_hold(%x: tensor<2x!huge>, %y: tensor<2x!subnormal>) -> (tensor<2x!huge>, tensor<2x!subnormal>) {
  %0 = qgraph.dequantize %x : (tensor<2x!huge>) -> tensor<2xf32>
  %1 = qgraph.quantize %0 rounding <ties_away> : (tensor<2xf32>) -> tensor<2x!huge>
  %2 = qgraph.dequantize %y : (tensor<2x!subnormal>) -> tensor<2xf32>
  %3 = qgraph.quantize %2 rounding <ties_away> : (tensor<2xf32>) -> tensor<2x!subnormal>
  return %1, %3 : tensor<2x!huge>, tensor<2x!subnormal>
}
