// RUN: quant-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{blocks need 4 or 8 bits and a positive size, have 3 and 32}}
!b = !qgraph.blocks<3, 32>

// -----

func.func @bytes_of_blocks() {
  // expected-error @below {{value must be a 'tensor<2x21xi8>', is a 'tensor<2x16xi8>'}}
  %0 = qgraph.constant dense<0> : tensor<2x16xi8> as tensor<2x32x!qgraph.blocks<4, 32>>
  return
}

// -----

!w = tensor<2x64x!qgraph.blocks<4, 32>>
func.func @whole_input(%x: tensor<1x64xf32>) {
  %w = qgraph.constant dense<0> : tensor<2x42xi8> as !w
  // expected-error @below {{needs one block for each row of weights, not 2}}
  %0 = qgraph.block_matmul %x, %w quantize <whole> : (tensor<1x64xf32>, !w) -> tensor<*xf32>
  return
}

// -----

func.func @shared_heads(%q: tensor<1x3x1x4xf32>, %k: tensor<1x2x5x4xf32>) {
  // expected-error @below {{3 heads of queries cannot share 2 of keys}}
  %0 = qgraph.attention %q, %k, %k scale 1.0 heads_last [false, false, false, false]
      : (tensor<1x3x1x4xf32>, tensor<1x2x5x4xf32>, tensor<1x2x5x4xf32>) -> tensor<*xf32>
  return
}

// -----

!k = tensor<1x2x5x4xf32>
func.func @mask(%k: !k, %m: tensor<4xf32>) {
  // expected-error @below {{a mask of shape [4] must broadcast to [1, 2, 5, 5]}}
  %0 = qgraph.attention %k, %k, %k mask %m scale 1.0 heads_last [false, false, false, false]
      : (!k, !k, !k, tensor<4xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @row(%x: tensor<2x12xf32>) {
  // expected-error @below {{needs a last axis that is a multiple of 8, input has shape [2, 12]}}
  %0 = qgraph.row_sum %x : (tensor<2x12xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @resource_with_another_reader() {
  // expected-error @below {{value must be dense}}
  %0 = qgraph.constant dense_resource<large> : tensor<1xf32>
  %1 = qgraph.add %0, %0 : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  return
}

// -----

// expected-error @below {{the range of 'n' is 4..1}}
#n = #qgraph.dim<"n", 4, 1>

// -----

// expected-error @below {{has two ranges for 'n'}}
func.func private @twice() attributes {qgraph.dims = [#qgraph.dim<"n", 1, 4>, #qgraph.dim<"n", 1, 5>]}

// -----

func.func @quotient() attributes {qgraph.dims = [#qgraph.dim<"n", 1, 4>]} {
  // expected-error @below {{needs a sum of products of symbols for each element}}
  %0 = qgraph.sizes affine_map<()[s0] -> (s0 floordiv 2)> : () -> tensor<1xi64>
  return
}

// -----

// expected-error @below {{"qgraph.float16" needs elements of ui16}}
func.func private @half(tensor<2xf32> {qgraph.float16})
