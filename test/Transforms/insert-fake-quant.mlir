// RUN: quant-opt %s --insert-fake-quant | FileCheck %s
// RUN: quant-opt %s --insert-fake-quant="keep-float=first keep-int16=second" | FileCheck %s --check-prefix=KEPT
// RUN: not quant-opt %s --insert-fake-quant="keep-float=third" 2>&1 | grep "is named 'third'"

!t = tensor<1x4x4x2xf32>
!w = tensor<2x1x1x2xf32>

// A bias goes into the layer before it. A sum needs both operands on integers, and a pool that
// only moves elements shares them. The result stays as exact as it can be.
// CHECK:      %[[X:.*]] = qgraph.fake_quant %arg0
// CHECK:      qgraph.constant dense<[2.000000e+00, 4.000000e+00]>
// CHECK:      %[[W:.*]] = qgraph.fake_quant_scaled
// CHECK-NEXT: qgraph.conv2d %[[X]], %[[W]]
// CHECK-NEXT: qgraph.add
// CHECK:      %[[A:.*]] = qgraph.fake_quant %
// CHECK-NEXT: qgraph.add %[[A]], %[[X]]
// CHECK:      %[[S:.*]] = qgraph.fake_quant %
// CHECK-NEXT: %[[P:.*]] = qgraph.max_pool %[[S]]
// CHECK:      %[[Y:.*]] = qgraph.conv2d %[[P]]
// CHECK-NEXT: return %[[Y]]

// KEPT-NOT:  qgraph.fake_quant_scaled
// KEPT:      qgraph.conv2d
// KEPT:      qgraph.fake_quant_scaled {{.*}}num_bits = 16
// KEPT-NEXT: qgraph.max_pool
func.func @main(%x: !t) -> !t {
  %w = qgraph.constant dense<[[[[1.0, -2.0]]], [[[4.0, 3.0]]]]> : !w
  %bias = qgraph.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %a = qgraph.conv2d %x, %w : (!t, !w) -> !t loc("first")
  %b = qgraph.add %a, %bias : (!t, tensor<2xf32>) -> !t
  %sum = qgraph.add %b, %x : (!t, !t) -> !t
  %pool = qgraph.max_pool %sum window [2, 2] same_padding : (!t) -> !t
  %y = qgraph.conv2d %pool, %w : (!t, !w) -> !t loc("second")
  return %y : !t
}
