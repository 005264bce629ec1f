// RUN: quant-opt %s --form-dispatches --place-tensors=spare-workspace=65 | FileCheck %s

!t = tensor<1024xf32>

// Three tensors are live at the peak, with the input: 5/4 of that, and a line.
// CHECK-LABEL: @works_in_place({{.*}} workspace 4096 budget 15424 {
// CHECK: %t0 = qexec.buffer workspace bytes 4096 at 0
// CHECK: ins(%in0) outs(%t0)
// CHECK: ins(%t0) outs(%t0)
// CHECK: ins(%in0, %t0) outs(%t0)
// CHECK: ins(%t0, %in0) outs(%out0)
func.func @works_in_place(%x: !t) -> !t {
  %0 = qgraph.add %x, %x : (!t, !t) -> !t
  %1 = qgraph.mul %0, %0 : (!t, !t) -> !t
  %2 = qgraph.sub %x, %1 : (!t, !t) -> !t
  %3 = qgraph.add %2, %x : (!t, !t) -> !t
  return %3 : !t
}

!s = tensor<4xf32>

// CHECK-LABEL: @keeps_what_is_read_later({{.*}} workspace 80
// CHECK: %t0 = qexec.buffer workspace bytes 16 at 0
// CHECK: %t1 = qexec.buffer workspace bytes 16 at 64
func.func @keeps_what_is_read_later(%x: !s) -> !s {
  %0 = qgraph.add %x, %x : (!s, !s) -> !s
  %1 = qgraph.mul %0, %0 : (!s, !s) -> !s
  %2 = qgraph.sub %1, %0 : (!s, !s) -> !s
  return %2 : !s
}

// CHECK-LABEL: @reuses_what_is_dead({{.*}} workspace 8192
// CHECK: %t0 = qexec.buffer workspace bytes 4096 at 0
// CHECK: %t1 = qexec.buffer workspace bytes 4096 at 4096
// CHECK: %t2 = qexec.buffer workspace bytes 4096 at 0
func.func @reuses_what_is_dead(%x: !t) -> !t {
  %0 = qgraph.softmax %x beta 1.0 : (!t) -> !t
  %1 = qgraph.softmax %0 beta 1.0 : (!t) -> !t
  %2 = qgraph.softmax %1 beta 1.0 : (!t) -> !t
  %3 = qgraph.softmax %2 beta 1.0 : (!t) -> !t
  return %3 : !t
}

// CHECK-LABEL: @keeps_given_offsets({{.*}} workspace 128 budget 999
// CHECK: %a = qexec.buffer workspace bytes 64 at 64
// CHECK: %b = qexec.buffer workspace bytes 64 at 0
qexec.program version 1 @keeps_given_offsets(tensor<16xf32>) -> tensor<16xf32> workspace 64 budget 999 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %a = qexec.buffer workspace bytes 64
  %b = qexec.buffer workspace bytes 64 at 0
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  qexec.dispatch ins(%a) outs(%b) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  qexec.dispatch ins(%b) outs(%out) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}
