// RUN: quant-opt %s --infer-shapes --verify-diagnostics

func.func @conflict_appears_later(%x: tensor<4xf32>, %y: tensor<5xf32>) -> tensor<*xf32> {
  %0 = qgraph.softmax %x beta 1.0 : (tensor<4xf32>) -> tensor<*xf32>
  // expected-error @+1 {{'qgraph.add' op shapes [4] and [5] do not broadcast}}
  %1 = qgraph.add %0, %y : (tensor<*xf32>, tensor<5xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}
