// RUN: quant-opt %s --form-dispatches --remove-copies --split-input-file | FileCheck %s

!t = tensor<4xf32>
qgraph.variable @total = dense<0.0> : !t

// CHECK-LABEL: @updates_in_place
// CHECK:      %[[STATE:.*]] = qexec.buffer state @total
// CHECK-NOT:  workspace bytes
// CHECK:      qexec.dispatch ins(%[[STATE]], %in0) outs(%[[STATE]])
// CHECK-NOT:  qexec.dispatch
func.func @updates_in_place(%x: !t) {
  %old = qgraph.read @total : !t
  %new = qgraph.add %old, %x : (!t, !t) -> !t
  qgraph.assign @total, %new : !t
  return
}

// -----

!t = tensor<4xf32>
qgraph.variable @last = dense<0.0> : !t

// CHECK-LABEL: @keeps_a_value_that_is_read_later
// CHECK:      %[[STATE:.*]] = qexec.buffer state @last
// CHECK:      qexec.dispatch ins(%[[STATE]]) outs(%[[OLD:t[0-9]+]])
// CHECK:      qexec.dispatch ins(%in0) outs(%[[STATE]])
// CHECK:      qexec.dispatch ins(%[[OLD]], %in0) outs(%out0)
func.func @keeps_a_value_that_is_read_later(%x: !t) -> !t {
  %old = qgraph.read @last : !t
  qgraph.assign @last, %x : !t
  %change = qgraph.sub %old, %x : (!t, !t) -> !t
  return %change : !t
}

// -----

!t = tensor<2x2xf32>
qgraph.variable @v = dense<0.0> : !t

// CHECK-LABEL: @an_op_that_cannot_work_in_place
// CHECK:      %[[STATE:.*]] = qexec.buffer state @v
// CHECK:      qexec.dispatch ins(%[[STATE]]) outs(%[[BETWEEN:t[0-9]+]])
// CHECK:      qexec.dispatch ins(%[[BETWEEN]]) outs(%[[STATE]])
// CHECK-NOT:  qexec.dispatch
func.func @an_op_that_cannot_work_in_place() {
  %old = qgraph.read @v : !t
  %new = qgraph.transpose %old [1, 0] : (!t) -> !t
  qgraph.assign @v, %new : !t
  return
}

// -----

!t = tensor<4xf32>

// CHECK-LABEL: @loop
// CHECK:      qexec.dispatch ins(%in0) outs(%out0)
// CHECK:      scf.while
// CHECK:      } do {
// CHECK-NEXT: qexec.dispatch ins(%out0, %in0) outs(%out0)
// CHECK-NOT:  qexec.dispatch
func.func @loop(%x: !t, %flag: tensor<i1>) -> !t {
  %last = scf.while (%a = %x) : (!t) -> !t {
    %holds = tensor.extract %flag[] : tensor<i1>
    scf.condition(%holds) %a : !t
  } do {
  ^bb0(%a: !t):
    %next = qgraph.add %a, %x : (!t, !t) -> !t
    scf.yield %next : !t
  }
  return %last : !t
}
