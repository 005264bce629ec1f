// RUN: quant-opt %s --form-dispatches --form-views | FileCheck %s

// RUN: quant-run %s --entry=join --input=1x2xf32=1,2 | FileCheck %s --check-prefix=JOIN
// JOIN: 4x2xf32=1,4,1,2,2,4,7,7
// CHECK-LABEL: @join
// CHECK: qexec.dispatch ins(%in0) outs(%out0) slices [0, 0]
// CHECK: qgraph.mul
// CHECK: qexec.dispatch ins(%in0) outs(%out0) slices [0, 16]
// CHECK: qgraph.add
// CHECK: qexec.dispatch ins(%in0) outs(%out0) slices [0, 8]
// CHECK-NOT: qgraph.concat
!row = tensor<1x2xf32>
func.func @join(%x: !row) -> tensor<4x2xf32> {
  %axis = qgraph.constant dense<0> : tensor<i64>
  %c = qgraph.constant dense<7.0> : !row
  %a = qgraph.mul %x, %x : (!row, !row) -> !row
  %b = qgraph.add %x, %x : (!row, !row) -> !row
  %y = qgraph.concat %a, %x, %b, %c along %axis : (!row, !row, !row, !row, tensor<i64>) -> tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// RUN: quant-run %s --entry=split --input=4xf32=1,2,3,4 | FileCheck %s --check-prefix=SPLIT
// SPLIT: 2xf32=-8,-12
// CHECK-LABEL: @split
// CHECK-NOT: qgraph.strided_slice
// CHECK: qexec.dispatch ins(%t0, %t0) outs(%out0) slices [0, 8, 0]
!i = tensor<1xi64>
func.func @split(%x: tensor<4xf32>) -> tensor<2xf32> {
  %0 = qgraph.constant dense<0> : !i
  %1 = qgraph.constant dense<1> : !i
  %2 = qgraph.constant dense<2> : !i
  %4 = qgraph.constant dense<4> : !i
  %s = qgraph.mul %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %a = qgraph.strided_slice %s, %0, %2, %1 : (tensor<4xf32>, !i, !i, !i) -> tensor<2xf32>
  %b = qgraph.strided_slice %s, %2, %4, %1 : (tensor<4xf32>, !i, !i, !i) -> tensor<2xf32>
  %y = qgraph.sub %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @keeps_a_concat_of_columns
// CHECK: qgraph.concat
!m = tensor<2x2xf32>
func.func @keeps_a_concat_of_columns(%x: !m) -> tensor<2x4xf32> {
  %axis = qgraph.constant dense<1> : tensor<i64>
  %a = qgraph.mul %x, %x : (!m, !m) -> !m
  %b = qgraph.add %x, %x : (!m, !m) -> !m
  %y = qgraph.concat %a, %b along %axis : (!m, !m, tensor<i64>) -> tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// The first of the two large tensors would have to outlive the second.
// CHECK-LABEL: @keeps_a_slice_that_frees_memory
// CHECK: qgraph.strided_slice
!big = tensor<64xf32>
func.func @keeps_a_slice_that_frees_memory(%x: !big) -> tensor<2xf32> {
  %0 = qgraph.constant dense<0> : !i
  %1 = qgraph.constant dense<1> : !i
  %2 = qgraph.constant dense<2> : !i
  %s = qgraph.mul %x, %x : (!big, !big) -> !big
  %a = qgraph.strided_slice %s, %0, %2, %1 : (!big, !i, !i, !i) -> tensor<2xf32>
  %t = qgraph.add %x, %x : (!big, !big) -> !big
  %m = qgraph.reduce <max> %t, %0 : (!big, !i) -> tensor<f32>
  %y = qgraph.sub %a, %m : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
