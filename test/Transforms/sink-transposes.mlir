// RUN: quant-opt %s --sink-transposes | FileCheck %s --implicit-check-not=qgraph.transpose

!last = tensor<?x4x5x3xf32>
!first = tensor<?x3x4x5xf32>

// CHECK-LABEL: @cancels_across_a_block
// CHECK: %[[SUM:.*]] = qgraph.add %arg0, {{.*}} tensor<1x1x1x3xf32>)
// CHECK: %[[BOTH:.*]] = qgraph.concat %[[SUM]], %arg0
// CHECK: return %[[BOTH]]
func.func @cancels_across_a_block(%x: !last) -> tensor<?x4x5x6xf32> {
  %bias = qgraph.constant dense<[[[1.0]], [[2.0]], [[3.0]]]> : tensor<3x1x1xf32>
  %axis = qgraph.constant dense<1> : tensor<i64>
  %0 = qgraph.transpose %x [0, 3, 1, 2] : (!last) -> !first
  %1 = qgraph.add %0, %bias : (!first, tensor<3x1x1xf32>) -> !first
  %2 = qgraph.concat %1, %0 along %axis : (!first, !first, tensor<i64>) -> tensor<?x6x4x5xf32>
  %3 = qgraph.transpose %2 [0, 2, 3, 1] : (tensor<?x6x4x5xf32>) -> tensor<?x4x5x6xf32>
  return %3 : tensor<?x4x5x6xf32>
}

// CHECK-LABEL: @ends_in_a_mean
// CHECK: qgraph.mean %arg0
func.func @ends_in_a_mean(%x: !last) -> tensor<?x3xf32> {
  %axes = qgraph.constant dense<[2, 3]> : tensor<2xi64>
  %0 = qgraph.transpose %x [0, 3, 1, 2] : (!last) -> !first
  %1 = qgraph.mean %0, %axes : (!first, tensor<2xi64>) -> tensor<?x3xf32>
  return %1 : tensor<?x3xf32>
}

// CHECK-LABEL: @keeps_the_order_of_a_float_sum
// CHECK: qgraph.transpose
func.func @keeps_the_order_of_a_float_sum(%x: !last) -> tensor<?x5xf32> {
  %axes = qgraph.constant dense<[1, 2]> : tensor<2xi64>
  %0 = qgraph.transpose %x [0, 3, 1, 2] : (!last) -> !first
  %1 = qgraph.mean %0, %axes : (!first, tensor<2xi64>) -> tensor<?x5xf32>
  return %1 : tensor<?x5xf32>
}
