// RUN: quant-opt %s --fuse-attention | FileCheck %s

!last = tensor<1x3x2x4xf32>
!first = tensor<1x2x3x4xf32>
!columns = tensor<1x2x4x3xf32>
!scores = tensor<1x2x3x3xf32>

// CHECK-LABEL: @takes_in_transposes_a_factor_and_a_mask
// CHECK-NOT: qgraph.transpose
// CHECK: qgraph.attention %arg0, %arg1, %arg2 mask %arg3 scale 5.000000e-01 heads_last [true, true, false, true]
// CHECK-NEXT: return
func.func @takes_in_transposes_a_factor_and_a_mask(%q: !last, %k: !last, %v: !first, %m: tensor<3xf32>) -> !last {
  %half = qgraph.constant dense<0.5> : tensor<f32>
  %0 = qgraph.transpose %q [0, 2, 1, 3] : (!last) -> !first
  %1 = qgraph.transpose %k [0, 2, 3, 1] : (!last) -> !columns
  %2 = qgraph.batch_matmul %0, %1 : (!first, !columns) -> !scores
  %3 = qgraph.mul %2, %half : (!scores, tensor<f32>) -> !scores
  %4 = qgraph.add %3, %m : (!scores, tensor<3xf32>) -> !scores
  %5 = qgraph.softmax %4 beta 1.0 : (!scores) -> !scores
  %6 = qgraph.batch_matmul %5, %v : (!scores, !first) -> !first
  %7 = qgraph.transpose %6 [0, 2, 1, 3] : (!first) -> !last
  return %7 : !last
}

// CHECK-LABEL: @reads_grouped_heads_where_they_lie
// CHECK: qgraph.attention %arg0, %arg1, %arg1
!one = tensor<1x1x3x4xf32>
func.func @reads_grouped_heads_where_they_lie(%q: !first, %k: !one) -> !first {
  %axis = qgraph.constant dense<2> : tensor<i64>
  %times = qgraph.constant dense<[1, 1, 2, 1, 1]> : tensor<5xi64>
  %shape = qgraph.constant dense<[1, 2, 3, 4]> : tensor<4xi64>
  %0 = qgraph.expand_dims %k, %axis : (!one, tensor<i64>) -> tensor<1x1x1x3x4xf32>
  %1 = qgraph.broadcast %0, %times : (tensor<1x1x1x3x4xf32>, tensor<5xi64>) -> tensor<1x1x2x3x4xf32>
  %2 = qgraph.reshape %1, %shape : (tensor<1x1x2x3x4xf32>, tensor<4xi64>) -> !first
  %3 = qgraph.transpose %2 [0, 1, 3, 2] : (!first) -> !columns
  %4 = qgraph.batch_matmul %q, %3 : (!first, !columns) -> !scores
  %5 = qgraph.softmax %4 beta 1.0 : (!scores) -> !scores
  %6 = qgraph.batch_matmul %5, %2 : (!scores, !first) -> !first
  return %6 : !first
}

// CHECK-LABEL: @keeps_scores_that_are_read_elsewhere
// CHECK-NOT: qgraph.attention
func.func @keeps_scores_that_are_read_elsewhere(%q: !first, %k: !columns) -> (!first, !scores) {
  %0 = qgraph.batch_matmul %q, %k : (!first, !columns) -> !scores
  %1 = qgraph.softmax %0 beta 1.0 : (!scores) -> !scores
  %2 = qgraph.batch_matmul %1, %q : (!scores, !first) -> !first
  return %2, %0 : !first, !scores
}
