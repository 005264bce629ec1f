// RUN: quant-opt %s --infer-sizes --split-input-file --verify-diagnostics

// expected-error @below {{input 0 has an open size with no range}}
func.func @no_range(%x: tensor<?xf32>) attributes {qgraph.dims = [#qgraph.dim<"n", 1, 4>]} {
  return
}

// -----

func.func @remainder(%x: tensor<?xf32> {qgraph.dim_names = ["n"]}) -> tensor<?x2xf32>
    attributes {qgraph.dims = [#qgraph.dim<"n", 1, 4>]} {
  %shape = qgraph.constant dense<[-1, 2]> : tensor<2xi64>
  // expected-error @below {{is unsupported, as n elements may not be divisible by 2}}
  %0 = qgraph.reshape %x, %shape : (tensor<?xf32>, tensor<2xi64>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

!image = tensor<1x?x4x1xf32>
func.func @ranged_image(%x: !image {qgraph.dim_names = ["", "n", "", ""]}) -> !image
    attributes {qgraph.dims = [#qgraph.dim<"n", 1, 4>]} {
  %w = qgraph.constant dense<1.0> : tensor<1x3x3x1xf32>
  // expected-error @below {{is unsupported with a size that arrives at run time on axis 1 of operand 0}}
  %0 = qgraph.conv2d %x, %w same_padding : (!image, tensor<1x3x3x1xf32>) -> !image
  return %0 : !image
}
