// RUN: quant-opt %s --fuse-elementwise | FileCheck %s

!f = tensor<4x8xf32>
!row = tensor<8xf32>
!q = !quant.uniform<i8:f32, 0.5:-3>

// CHECK-LABEL: @joins_a_chain
// CHECK-NEXT: %[[MAP:.*]] = qgraph.map %arg0, %arg1 :
// CHECK: %[[SUM:.*]] = arith.addf
// CHECK-NEXT: arith.mulf %[[SUM]],
// CHECK-NOT: qgraph.map
// CHECK: return %[[MAP]]
func.func @joins_a_chain(%x: !f, %y: !row) -> !f {
  %0 = qgraph.add %x, %y : (!f, !row) -> !f
  %1 = qgraph.mul %0, %x : (!f, !f) -> !f
  return %1 : !f
}

// CHECK-LABEL: @takes_in_casts
// CHECK-NEXT: qgraph.reinterpret %arg0
// CHECK-NEXT: qgraph.map {{.*}} -> tensor<8xi8>
// CHECK-NOT: qgraph.{{(de)?quantize|clamp}}
// CHECK: qgraph.reinterpret
func.func @takes_in_casts(%x: tensor<8x!q>) -> tensor<8x!q> {
  %0 = qgraph.dequantize %x : (tensor<8x!q>) -> !row
  %1 = qgraph.clamp %0 [0.0, 6.0] : (!row) -> !row
  %2 = qgraph.quantize %1 rounding <ties_even> : (!row) -> tensor<8x!q>
  return %2 : tensor<8x!q>
}

// CHECK-LABEL: @keeps_a_value_with_another_reader
// CHECK-NEXT: qgraph.add
// CHECK-NEXT: qgraph.mul
func.func @keeps_a_value_with_another_reader(%x: !f) -> (!f, !f) {
  %0 = qgraph.add %x, %x : (!f, !f) -> !f
  %1 = qgraph.mul %0, %x : (!f, !f) -> !f
  return %0, %1 : !f, !f
}

// CHECK-LABEL: @keeps_a_value_that_is_broadcast
// CHECK-NEXT: qgraph.add
// CHECK-NEXT: qgraph.mul
func.func @keeps_a_value_that_is_broadcast(%x: !f, %y: !row) -> !f {
  %0 = qgraph.add %y, %y : (!row, !row) -> !row
  %1 = qgraph.mul %0, %x : (!row, !f) -> !f
  return %1 : !f
}

// CHECK-LABEL: @fuses_open_shapes
// CHECK: qgraph.map
// CHECK: arith.addf
// CHECK-NEXT: arith.mulf
func.func @fuses_open_shapes(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = qgraph.add %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = qgraph.mul %0, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @keeps_integer_kernels
// CHECK-NEXT: qgraph.add
// CHECK-NEXT: qgraph.dequantize
func.func @keeps_integer_kernels(%x: tensor<8x!q>) -> !row {
  %0 = qgraph.add %x, %x rescale <two_step, f64> : (tensor<8x!q>, tensor<8x!q>) -> tensor<8x!q>
  %1 = qgraph.dequantize %0 : (tensor<8x!q>) -> !row
  return %1 : !row
}

// Each entry is x * 1.0, so the table counts up from -128.
// CHECK-LABEL: @tabulates_a_swish
// CHECK-NEXT: %[[TABLE:.*]] = qgraph.constant dense<"0x808182
// CHECK-NEXT: %[[Y:.*]] = qgraph.lookup %arg0, %[[TABLE]]
// CHECK-NEXT: return %[[Y]]
func.func @tabulates_a_swish(%x: tensor<8x!q>) -> tensor<8x!q> {
  %ones = qgraph.constant dense<-1> : tensor<256xi8> as tensor<256x!q>
  %0 = qgraph.lookup %x, %ones : (tensor<8x!q>, tensor<256x!q>) -> tensor<8x!q>
  %1 = qgraph.mul %x, %0 rescale <two_step, f32> : (tensor<8x!q>, tensor<8x!q>) -> tensor<8x!q>
  return %1 : tensor<8x!q>
}

// CHECK-LABEL: @spells_out_a_softmax
// CHECK: qgraph.reduce <max> %arg0
// CHECK: math.exp
// CHECK: qgraph.reduce <sum>
// CHECK: arith.divf
// CHECK-NOT: qgraph.softmax
func.func @spells_out_a_softmax(%x: !f) -> !f {
  %0 = qgraph.softmax %x beta 1.0 : (!f) -> !f
  return %0 : !f
}
