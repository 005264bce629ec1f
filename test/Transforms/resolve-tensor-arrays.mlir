// RUN: quant-opt %s --resolve-tensor-arrays --canonicalize | FileCheck %s --implicit-check-not=qgraph.array
// RUN: quant-run %s --input=2x2xf32=1,2,3,4 | FileCheck %s --check-prefix=VALUES --match-full-lines

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
!any = tensor<*xf32>

// CHECK: @main({{.*}}) -> (tensor<2xf32>, tensor<2x2xf32>, tensor<6xf32>, tensor<3xi64>, tensor<i32>)
func.func @main(%x: tensor<2x2xf32>) -> (!any, !any, !any, tensor<?xi64>, !i) {
  %zero = qgraph.constant dense<0> : !i
  %two = qgraph.constant dense<2> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %two, %open {dynamic_size, element_type = f32} : (!i, !i) -> (!h, !f)
  %f0 = qgraph.array_unpack %h#0, %x, %h#1 : (!h, tensor<2x2xf32>, !f) -> !f
  // VALUES: 2xf32=1,2
  %first = qgraph.array_read %h#0, %zero, %f0, %open : (!h, !i, !f, !i) -> !any

  // A gradient's writes add up, and its other slots are zeros.
  // VALUES: 2x2xf32=2,4,0,0
  %g:2 = qgraph.array_grad %h#0, %f0 {source = "g"} : (!h, !f) -> (!h, !f)
  %f1 = qgraph.array_write %g#0, %zero, %first, %g#1 : (!h, !i, !any, !f) -> !f
  %f2 = qgraph.array_write %g#0, %zero, %first, %f1 : (!h, !i, !any, !f) -> !f
  %sums = qgraph.array_pack %g#0, %f2, %open : (!h, !f, !i) -> !any

  // A copy grows, and the original does not.
  // VALUES: 6xf32=1,2,3,4,1,2
  // VALUES: 3xi64=2,2,2
  // VALUES: i32=2
  %copy = qgraph.array_copy %h#0 {dynamic_size} : (!h) -> !h
  %f3 = qgraph.array_write %copy, %two, %first, %f2 : (!h, !i, !any, !f) -> !f
  %all:2 = qgraph.array_concat %copy, %f3, %open : (!h, !f, !i) -> (!any, tensor<?xi64>)
  %size = qgraph.array_size %h#0, %f3 : (!h, !f) -> !i
  qgraph.array_close %h#0 : (!h) -> ()
  return %first, %sums, %all#0, %all#1, %size : !any, !any, !any, tensor<?xi64>, !i
}
