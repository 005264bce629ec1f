// RUN: quant-opt %s --fold-qdq | FileCheck %s

!q = tensor<2x!quant.uniform<i8:f32, 0.5:-3>>
!r = tensor<2x!quant.uniform<i8:f32, 0.25>>
!f = tensor<2xf32>

// CHECK-LABEL: @branch
// CHECK-NOT: quantize
// CHECK: return
func.func @branch(%a: !q, %b: !q, %flag: tensor<i1>) -> !q {
  %holds = tensor.extract %flag[] : tensor<i1>
  %real = scf.if %holds -> !f {
    %x = qgraph.dequantize %a : (!q) -> !f
    scf.yield %x : !f
  } else {
    %x = qgraph.dequantize %b : (!q) -> !f
    scf.yield %x : !f
  }
  %stored = qgraph.quantize %real rounding <ties_even> : (!f) -> !q
  return %stored : !q
}

// CHECK-LABEL: @two_types
// CHECK: scf.if {{.*}} -> (tensor<2xf32>)
// CHECK-COUNT-2: qgraph.dequantize
// CHECK: qgraph.quantize
func.func @two_types(%a: !q, %b: !r, %flag: tensor<i1>) -> !q {
  %holds = tensor.extract %flag[] : tensor<i1>
  %real = scf.if %holds -> !f {
    %x = qgraph.dequantize %a : (!q) -> !f
    scf.yield %x : !f
  } else {
    %x = qgraph.dequantize %b : (!r) -> !f
    scf.yield %x : !f
  }
  %stored = qgraph.quantize %real rounding <ties_even> : (!f) -> !q
  return %stored : !q
}

// A loop that starts from zeros carries stored values, from their zero point.
// CHECK-LABEL: @loop
// CHECK: qgraph.constant dense<-3>
// CHECK-NOT: quantize
// CHECK: return
func.func @loop(%x: !q, %flag: tensor<i1>) -> !q {
  %zeros = qgraph.constant dense<0.0> : !f
  %holds = tensor.extract %flag[] : tensor<i1>
  %last = scf.while (%a = %zeros) : (!f) -> !f {
    scf.condition(%holds) %a : !f
  } do {
  ^bb0(%a: !f):
    %stored = qgraph.quantize %a rounding <ties_even> : (!f) -> !q
    %sum = qgraph.add %stored, %x rescale <two_step, f64> : (!q, !q) -> !q
    %next = qgraph.dequantize %sum : (!q) -> !f
    scf.yield %next : !f
  }
  %result = qgraph.quantize %last rounding <ties_even> : (!f) -> !q
  return %result : !q
}
