// RUN: quant-opt %s --grow-caches --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @main
// CHECK-SAME: (%[[NEW:[^:]*]]: tensor<1x2x1x4xf32>) -> tensor<1x2x1x4xf32>
// CHECK: %[[OLD:.*]] = qgraph.read @present
// CHECK: %[[ALL:.*]] = qgraph.put %[[OLD]], %[[NEW]]
// CHECK: qgraph.assign {{.*}}%[[ALL]]
// CHECK: qgraph.attention %[[NEW]], %[[ALL]], %[[ALL]] length
// CHECK: qgraph.variable @present {{.*}}tensor<1x2x8x4xf32>
!new = tensor<1x2x1x4xf32>
!cache = tensor<1x2x?x4xf32>
func.func @main(%past: !cache {qgraph.dim_names = ["", "", "past", ""]}, %new: !new)
    -> (!new, !cache {qgraph.name = "present"}) attributes {qgraph.dims = [#qgraph.dim<"past", 0, 7>]} {
  %axis = qgraph.constant dense<2> : tensor<i64>
  %all = qgraph.concat %past, %new along %axis : (!cache, !new, tensor<i64>) -> !cache
  %y = qgraph.attention %new, %all, %all scale 1.0 heads_last [false, false, false, false]
      : (!new, !cache, !cache) -> !new
  return %y, %all : !new, !cache
}

// -----

// expected-error @below {{there is no cache}}
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
