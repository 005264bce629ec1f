// RUN: quant-opt %s --form-dispatches --split-input-file --verify-diagnostics
// RUN: quant-opt %s --lower-to-vector --split-input-file --verify-diagnostics

// expected-error @+1 {{input 0 needs a static shape to be compiled, has [?, 2]}}
func.func @open_shape(%x: tensor<?x2xf32>) {
  return
}

// -----

// expected-error @+1 {{input 0 has the unsupported type 'tensor<2xf64>'}}
func.func @other_type(%x: tensor<2xf64>) {
  return
}

// -----

func.func @other_dialect(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{unsupported op 'arith.addf'}}
  %0 = arith.addf %x, %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// expected-error @+1 {{control flow is unsupported}}
func.func @branch() {
  cf.br ^end
^end:
  return
}

// -----

func.func @axes_at_run_time(%x: tensor<2xf32>, %axes: tensor<1xi32>) -> tensor<f32> {
  // expected-error @+1 {{arrives at run time is unsupported}}
  %0 = qgraph.mean %x, %axes : (tensor<2xf32>, tensor<1xi32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @shape_at_run_time(%x: tensor<2xf32>, %shape: tensor<2xi32>) -> tensor<?x?xf32> {
  // expected-error @+1 {{fix the input behind it with --bind}}
  %0 = qgraph.reshape %x, %shape : (tensor<2xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

func.func @view_grows(%x: tensor<2xf32>, %shape: tensor<2xi32>) -> tensor<3x1xf32> {
  // expected-error @+1 {{changes the number of elements}}
  %0 = qgraph.reshape %x, %shape : (tensor<2xf32>, tensor<2xi32>) -> tensor<3x1xf32>
  return %0 : tensor<3x1xf32>
}
