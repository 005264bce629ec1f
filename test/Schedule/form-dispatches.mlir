// RUN: quant-opt %s --form-dispatches | FileCheck %s

!t = tensor<4xf32>
!square = tensor<2x2xf32>

// A view takes no buffer, and the last op writes the caller's.
// CHECK-LABEL: qexec.program version 1 @chain(tensor<4xf32> {qgraph.name = "x"}) -> tensor<4xf32> {
// CHECK-NEXT: %[[TWO:.*]] = qgraph.constant dense<2.0
// CHECK-NEXT: %in0 = qexec.buffer input 0 bytes 16
// CHECK-NEXT: %out0 = qexec.buffer output 0 bytes 16
// CHECK-NEXT: %t0 = qexec.buffer workspace bytes 16{{$}}
// CHECK-NEXT: qexec.dispatch ins(%in0) outs(%t0) {
// CHECK-NEXT: ^bb0(%[[X:.*]]: tensor<4xf32>):
// CHECK-NEXT: qgraph.add %[[X]], %[[X]]
// CHECK: qexec.dispatch ins(%t0) outs(%out0) {
// CHECK-NEXT: ^bb0(%[[X:.*]]: tensor<2x2xf32>):
// CHECK-NEXT: qgraph.mul %[[X]], %[[TWO]]
// CHECK-NOT: qexec.dispatch
func.func @chain(%x: !t {qgraph.name = "x"}) -> !t {
  %two = qgraph.constant dense<2.0> : !square
  %rows = qgraph.constant dense<2> : tensor<2xi32>
  %flat = qgraph.constant dense<4> : tensor<1xi32>
  %0 = qgraph.add %x, %x : (!t, !t) -> !t
  %1 = qgraph.reshape %0, %rows : (!t, tensor<2xi32>) -> !square
  %2 = qgraph.mul %1, %two : (!square, !square) -> !square
  %3 = qgraph.reshape %2, %flat : (!square, tensor<1xi32>) -> !t
  return %3 : !t
}

// CHECK-LABEL: @copies_what_no_op_writes(
// CHECK: qexec.dispatch ins(%in0) outs(%out1) {
// CHECK: qexec.dispatch ins(%in0) outs(%out0) {
// CHECK: qexec.dispatch ins(%out1) outs(%out2) {
// CHECK: qexec.dispatch outs(%out3) {
func.func @copies_what_no_op_writes(%x: !t) -> (!t, !t, !t, !t) {
  %one = qgraph.constant dense<1.0> : !t
  %0 = qgraph.add %x, %x : (!t, !t) -> !t
  return %x, %0, %0, %one : !t, !t, !t, !t
}

// CHECK-LABEL: @computes_nothing_empty(
// CHECK: %[[EMPTY:.*]] = qgraph.constant dense<> : tensor<0xf32>
// CHECK-NOT: qgraph.add
// CHECK: qgraph.concat %[[EMPTY]], %arg0
func.func @computes_nothing_empty(%none: tensor<0xf32>, %x: !t) -> !t {
  %axis = qgraph.constant dense<0> : tensor<i32>
  %0 = qgraph.add %none, %none : (tensor<0xf32>, tensor<0xf32>) -> tensor<0xf32>
  %1 = qgraph.concat %0, %x along %axis : (tensor<0xf32>, !t, tensor<i32>) -> !t
  return %1 : !t
}
