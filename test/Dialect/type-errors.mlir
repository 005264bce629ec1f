// RUN: quant-opt %s --split-input-file --verify-diagnostics

!wide = !quant.uniform<i32:f32, 0.5>
func.func @thirty_two_bits(%x: tensor<2x!wide>) {
  // expected-error @+1 {{must be tensor of 8-bit per-tensor quantized}}
  %0 = qgraph.dequantize %x : (tensor<2x!wide>) -> tensor<2xf32>
  return
}

// -----

!w = !quant.uniform<i8:f32:1, {0.5, 0.25}>
func.func @scale_count(%x: tensor<2x3x!w>) {
  // expected-error @+1 {{2 scales along axis 1 do not fit shape [2, 3]}}
  %0 = qgraph.dequantize %x : (tensor<2x3x!w>) -> tensor<*xf32>
  return
}

// -----

!w = !quant.uniform<i8:f32:1, {0.5, 0.25}>
func.func @scale_axis(%x: tensor<2xf32>) {
  // expected-error @+1 {{2 scales along axis 1 do not fit shape [2]}}
  %0 = qgraph.quantize %x rounding <ties_away> : (tensor<2xf32>) -> tensor<*x!w>
  return
}

// -----

!far = !quant.uniform<i8:f32, 0.5:200>
func.func @zero_point(%x: tensor<2x!far>) {
  // expected-error @+1 {{zero point 200 is outside [-128, 127]}}
  %0 = qgraph.dequantize %x : (tensor<2x!far>) -> tensor<2xf32>
  return
}

// -----

!nan = !quant.uniform<i8:f32, 0x7FF8000000000000>
func.func @scale(%x: tensor<2x!nan>) {
  // expected-error @+1 {{must be finite and positive}}
  %0 = qgraph.dequantize %x : (tensor<2x!nan>) -> tensor<2xf32>
  return
}

// -----

func.func @elements(%a: tensor<65536x1xf32>, %b: tensor<65536xf32>) {
  // expected-error @+1 {{shape [65536, 65536] is past the limit of 2147483647 elements}}
  %0 = qgraph.add %a, %b : (tensor<65536x1xf32>, tensor<65536xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @rank(%x: tensor<*xf32>, %shape: tensor<17xi32>) {
  // expected-error @+1 {{rank 17 is past the limit of 16}}
  %0 = qgraph.reshape %x, %shape : (tensor<*xf32>, tensor<17xi32>) -> tensor<*xf32>
  return
}

// -----

// expected-error @+1 {{has the unknown attribute "qgraph.nmae"}}
func.func private @typo(tensor<2xf32> {qgraph.nmae = "x"})

// -----

// expected-error @+1 {{"qgraph.name" must be a string}}
func.func private @number() -> (tensor<2xf32> {qgraph.name = 1})

// -----

// expected-error @+1 {{"qgraph.default_shape" must be a shape that argument 0 can take}}
func.func private @default_shape(tensor<?x2xf32> {qgraph.default_shape = array<i64: 1, 3>})

// -----

func.func @storage() {
  // expected-error @+1 {{value must be a 'tensor<2xui8>', is a 'tensor<2xi8>'}}
  %0 = qgraph.constant dense<1> : tensor<2xi8> as tensor<2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @open_constant() {
  // expected-error @+1 {{result must have a static shape}}
  %0 = qgraph.constant dense<1> : tensor<2xi8> as tensor<?xi8>
  return
}

// -----

func.func @sparse() {
  // expected-error @+1 {{value must be dense}}
  %0 = qgraph.constant sparse<0, 1> : tensor<2xi8>
  return
}
