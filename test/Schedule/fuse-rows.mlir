// RUN: quant-opt %s --form-dispatches --fuse-rows | FileCheck %s

!rows = tensor<2x8xf32>
!sums = tensor<2x1xf32>

// CHECK-LABEL: @joins_a_norm
// CHECK: qexec.dispatch
// CHECK-NEXT: ^bb0
// CHECK-NEXT: qgraph.mul
// CHECK-NEXT: qgraph.row_sum
// CHECK-NEXT: qgraph.sub
func.func @joins_a_norm(%x: !rows) -> !rows {
  %0 = qgraph.mul %x, %x : (!rows, !rows) -> !rows
  %1 = qgraph.row_sum %0 : (!rows) -> !sums
  %2 = qgraph.sub %x, %1 : (!rows, !sums) -> !rows
  return %2 : !rows
}

// CHECK-LABEL: @keeps_a_result_that_is_read_elsewhere
// CHECK: qgraph.row_sum
// CHECK-NEXT: qexec.yield
func.func @keeps_a_result_that_is_read_elsewhere(%x: !rows) -> (!rows, !sums) {
  %0 = qgraph.row_sum %x : (!rows) -> !sums
  %1 = qgraph.sub %x, %0 : (!rows, !sums) -> !rows
  return %1, %0 : !rows, !sums
}

// CHECK-LABEL: @joins_what_follows_a_product
// CHECK: qgraph.block_matmul
// CHECK-NEXT: qgraph.add
!w = tensor<8x8x!qgraph.blocks<8, 8>>
func.func @joins_what_follows_a_product(%x: !rows) -> !rows {
  %w = qgraph.constant dense<0> : tensor<8x13xi8> as !w
  %0 = qgraph.block_matmul %x, %w quantize <blocks> : (!rows, !w) -> !rows
  %1 = qgraph.add %0, %x : (!rows, !rows) -> !rows
  return %1 : !rows
}
