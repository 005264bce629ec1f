// RUN: quant-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{value must be a 'tensor<3xi8>', is a 'tensor<2xi8>'}}
qgraph.variable @v = dense<0> : tensor<2xi8> as tensor<3x!quant.uniform<i8:f32, 0.5>>

// -----

func.func @main() {
  // expected-error @+1 {{names @main, which is no variable}}
  %0 = qgraph.read @main : tensor<2xf32>
  return
}

// -----

qgraph.variable @v = dense<0.0> : tensor<2xf32>
func.func @main() {
  // expected-error @+1 {{gives a 'tensor<3xf32>', but @v is a 'tensor<2xf32>'}}
  %0 = qgraph.read @v : tensor<3xf32>
  return
}

// -----

qgraph.variable @v = dense<0.0> : tensor<2xf32>
func.func @main(%x: tensor<2xi32>) {
  // expected-error @+1 {{would change @v from a 'tensor<2xf32>' to a 'tensor<2xi32>', which is unsupported}}
  qgraph.assign @v, %x : tensor<2xi32>
  return
}
