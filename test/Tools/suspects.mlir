// RUN: quant-compile %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning

// CHECK: warning: {{.*}}node 'lifted' and 1 more: a quantization range leaves out zero
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %below = qgraph.constant dense<-1.0> : tensor<f32>
  %low = qgraph.constant dense<1.0> : tensor<f32>
  %high = qgraph.constant dense<2.0> : tensor<f32>
  %0 = qgraph.fake_quant %x, %below, %high {form = #qgraph.fake_quant_form<vars>, num_bits = 8}
      : (tensor<2xf32>, tensor<f32>, tensor<f32>) -> tensor<2xf32> loc("sound")
  %1 = qgraph.fake_quant %0, %low, %high {form = #qgraph.fake_quant_form<vars>, num_bits = 8}
      : (tensor<2xf32>, tensor<f32>, tensor<f32>) -> tensor<2xf32> loc("lifted")
  %2 = qgraph.fake_quant %1, %low, %high {form = #qgraph.fake_quant_form<vars>, num_bits = 4}
      : (tensor<2xf32>, tensor<f32>, tensor<f32>) -> tensor<2xf32> loc("lifted again")
  return %2 : tensor<2xf32>
}
