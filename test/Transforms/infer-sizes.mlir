// RUN: quant-opt %s --infer-sizes | FileCheck %s
// RUN: quant-opt %s --infer-sizes --bound-sizes | FileCheck %s --check-prefix=BOUND

// CHECK-DAG: #[[$SUM:.*]] = affine_map<()[s0, s1, s2] -> (s0 + s1)>
// CHECK-DAG: #[[$SHAPE:.*]] = affine_map<()[s0] -> (s0 * 2, 3)>
// BOUND-DAG: #[[$ROWS:.*]] = affine_map<()[s0] -> (s0, 6)>
// BOUND-DAG: #[[$HALVES:.*]] = affine_map<()[s0] -> (s0 * 2, 3)>

// CHECK-LABEL: @holds_a_size_to_a_sum
// CHECK-SAME: #qgraph.dim<"c", 1, 9, equals #[[$SUM]]>
!v = tensor<?xf32>
func.func @holds_a_size_to_a_sum(%a: !v {qgraph.dim_names = ["a"]}, %b: !v {qgraph.dim_names = ["b"]},
                                 %c: !v {qgraph.dim_names = ["c"]}) -> !v
    attributes {qgraph.dims = [#qgraph.dim<"a", 0, 4>, #qgraph.dim<"b", 1, 2>, #qgraph.dim<"c", 1, 9>]} {
  %axis = qgraph.constant dense<0> : tensor<i64>
  %0 = qgraph.concat %a, %b along %axis : (!v, !v, tensor<i64>) -> !v
  %1 = qgraph.add %0, %c : (!v, !v) -> !v
  return %1 : !v
}

// CHECK-LABEL: @spells_out_a_reshape
// CHECK: %[[SIZES:.*]] = qgraph.sizes #[[$SHAPE]]
// CHECK: qgraph.reshape %arg0, %[[SIZES]]
// BOUND-LABEL: @spells_out_a_reshape
// BOUND: qgraph.reshape {{.*}}(tensor<4x6xf32, #[[$ROWS]]>, tensor<2xi64>) -> tensor<8x3xf32, #[[$HALVES]]>
func.func @spells_out_a_reshape(%x: tensor<?x6xf32> {qgraph.dim_names = ["n", ""]}) -> tensor<?x3xf32>
    attributes {qgraph.dims = [#qgraph.dim<"n", 1, 4>]} {
  %shape = qgraph.constant dense<[-1, 3]> : tensor<2xi64>
  %0 = qgraph.reshape %x, %shape : (tensor<?x6xf32>, tensor<2xi64>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @keeps_a_graph_without_ranges
// CHECK: qgraph.shape
func.func @keeps_a_graph_without_ranges(%x: !v) -> tensor<1xi64> {
  %0 = qgraph.shape %x : (!v) -> tensor<1xi64>
  return %0 : tensor<1xi64>
}
