// RUN: quant-opt %s --split-input-file --verify-diagnostics

func.func @dequantize_min(%a0: tensor<1x?x3xui8>, %a1: tensor<1xf32>, %a2: tensor<f32>) {
  // expected-error @+1 {{min must be rank 0, has shape [1]}}
  %r = qgraph.range_dequantize %a0, %a1, %a2 {mode = #qgraph.range_mode<min_combined>}
      : (tensor<1x?x3xui8>, tensor<1xf32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @dequantize_max(%a0: tensor<1x?x3xui8>, %a1: tensor<f32>, %a2: tensor<1xf32>) {
  // expected-error @+1 {{max must be rank 0, has shape [1]}}
  %r = qgraph.range_dequantize %a0, %a1, %a2 {mode = #qgraph.range_mode<min_combined>}
      : (tensor<1x?x3xui8>, tensor<f32>, tensor<1xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @fake_quant_min(%a0: tensor<1x?x3xf32>, %a1: tensor<1xf32>, %a2: tensor<f32>) {
  // expected-error @+1 {{min must be rank 0, has shape [1]}}
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<vars>, num_bits = 8}
      : (tensor<1x?x3xf32>, tensor<1xf32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @fake_quant_max(%a0: tensor<1x?x3xf32>, %a1: tensor<f32>, %a2: tensor<1xf32>) {
  // expected-error @+1 {{max must be rank 0, has shape [1]}}
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<vars>, num_bits = 8}
      : (tensor<1x?x3xf32>, tensor<f32>, tensor<1xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @per_channel_4(%a0: tensor<1x?x3xf32>, %a1: tensor<1xf32>, %a2: tensor<f32>) {
  // expected-error @+1 {{max must be rank 1}}
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<1x?x3xf32>, tensor<1xf32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @per_channel_5(%a0: tensor<1x?x3xf32>, %a1: tensor<f32>, %a2: tensor<1xf32>) {
  // expected-error @+1 {{min must be rank 1}}
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<1x?x3xf32>, tensor<f32>, tensor<1xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @per_channel_6(%a0: tensor<1x?x3xf32>, %a1: tensor<2xf32>, %a2: tensor<?xf32>) {
  // expected-error @+1 {{must be equal, are 2 and 3}}
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<1x?x3xf32>, tensor<2xf32>, tensor<?xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @per_channel_7(%a0: tensor<1x?x3xf32>, %a1: tensor<?xf32>, %a2: tensor<2xf32>) {
  // expected-error @+1 {{must be equal, are 2 and 3}}
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<1x?x3xf32>, tensor<?xf32>, tensor<2xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @per_channel_8(%a0: tensor<1x?x?xf32>, %a1: tensor<1xf32>, %a2: tensor<2xf32>) {
  // expected-error @+1 {{must be equal, are 1 and 2}}
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<1x?x?xf32>, tensor<1xf32>, tensor<2xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @per_channel_9(%a0: tensor<5xf32>, %a1: tensor<4xf32>, %a2: tensor<?xf32>) {
  // expected-error @+1 {{must be equal, are 4 and 5}}
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<5xf32>, tensor<4xf32>, tensor<?xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @per_channel_10(%a0: tensor<f32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  // expected-error @+1 {{at least rank 1}}
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<f32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @grad_shapes(%a0: tensor<2xf32>, %a1: tensor<3xf32>, %a2: tensor<f32>, %a3: tensor<f32>) {
  // expected-error @+1 {{must be equal, are [2] and [3]}}
  %r:3 = qgraph.fake_quant_grad %a0, %a1, %a2, %a3 {form = #qgraph.fake_quant_form<vars>, num_bits = 8}
      : (tensor<2xf32>, tensor<3xf32>, tensor<f32>, tensor<f32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @grad_rank(%a0: tensor<1x1x1x1x1xf32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>, %a3: tensor<*xf32>) {
  // expected-error @+1 {{at most rank 4}}
  %r:3 = qgraph.fake_quant_grad %a0, %a1, %a2, %a3 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<1x1x1x1x1xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @scaled_axis(%a0: tensor<2x3xf32>, %a1: tensor<3xf32>, %a2: tensor<*xf32>) {
  // expected-error @+1 {{must be equal, are 3 and 2}}
  %r = qgraph.fake_quant_scaled %a0, %a1, %a2 {axis = 0, num_bits = 8}
      : (tensor<2x3xf32>, tensor<3xf32>, tensor<*xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @min_first_axis(%a0: tensor<*xf32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  // expected-error @+1 {{min_first takes no axis}}
  %r:3 = qgraph.range_quantize %a0, %a1, %a2 {axis = 1, minimum_range = 0.01 : f32, mode = #qgraph.range_mode<min_first>}
      : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @ties(%a0: tensor<*xf32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  // expected-error @+1 {{ties_even needs the mode scaled}}
  %r:3 = qgraph.range_quantize %a0, %a1, %a2 {axis = 1, minimum_range = 0.01 : f32, mode = #qgraph.range_mode<min_combined>, ties_even}
      : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @shrink_range(%a0: tensor<2xi32>, %a1: tensor<f32>, %a2: tensor<1xf32>) {
  // expected-error @+1 {{operand 2 must be rank 0}}
  %r:3 = qgraph.range_shrink %a0, %a1, %a2
      : (tensor<2xi32>, tensor<f32>, tensor<1xf32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @used_range(%a0: tensor<2xi32>, %a1: tensor<1xf32>, %a2: tensor<f32>) {
  // expected-error @+1 {{operand 1 must be rank 0}}
  %r:2 = qgraph.range_used %a0, %a1, %a2
      : (tensor<2xi32>, tensor<1xf32>, tensor<f32>) -> (tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @requantize_range(%a0: tensor<2xi32>, %a1: tensor<f32>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<1xf32>) {
  // expected-error @+1 {{operand 4 must be rank 0}}
  %r:3 = qgraph.range_requantize %a0, %a1, %a2, %a3, %a4
      : (tensor<2xi32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<1xf32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @batch_norm_rank(%a0: tensor<2x5xui8>, %a1: tensor<f32>, %a2: tensor<f32>, %a3: tensor<*xui8>, %a4: tensor<f32>, %a5: tensor<f32>, %a6: tensor<*xui8>, %a7: tensor<f32>, %a8: tensor<f32>, %a9: tensor<*xui8>, %a10: tensor<f32>, %a11: tensor<f32>, %a12: tensor<*xui8>, %a13: tensor<f32>, %a14: tensor<f32>) {
  // expected-error @+1 {{input must be rank 4}}
  %r:3 = qgraph.range_batch_norm %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14 {epsilon = 0.001 : f32}
      : (tensor<2x5xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @batch_norm_vector(%a0: tensor<*xui8>, %a1: tensor<f32>, %a2: tensor<f32>, %a3: tensor<1x5xui8>, %a4: tensor<f32>, %a5: tensor<f32>, %a6: tensor<*xui8>, %a7: tensor<f32>, %a8: tensor<f32>, %a9: tensor<*xui8>, %a10: tensor<f32>, %a11: tensor<f32>, %a12: tensor<*xui8>, %a13: tensor<f32>, %a14: tensor<f32>) {
  // expected-error @+1 {{mean must be rank 1}}
  %r:3 = qgraph.range_batch_norm %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14 {epsilon = 0.001 : f32}
      : (tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<1x5xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @batch_norm_length(%a0: tensor<*xui8>, %a1: tensor<f32>, %a2: tensor<f32>, %a3: tensor<5xui8>, %a4: tensor<f32>, %a5: tensor<f32>, %a6: tensor<*xui8>, %a7: tensor<f32>, %a8: tensor<f32>, %a9: tensor<*xui8>, %a10: tensor<f32>, %a11: tensor<f32>, %a12: tensor<4xui8>, %a13: tensor<f32>, %a14: tensor<f32>) {
  // expected-error @+1 {{gamma must be equal, are 5 and 4}}
  %r:3 = qgraph.range_batch_norm %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14 {epsilon = 0.001 : f32}
      : (tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<5xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<4xui8>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @reshape_count(%a0: tensor<2x6xi32>, %a2: tensor<f32>, %a3: tensor<f32>) {
  %a1 = qgraph.constant dense<5> : tensor<1xi32>
  // expected-error @+1 {{cannot reshape the 12 elements}}
  %r:3 = qgraph.range_reshape %a0, %a1, %a2, %a3
      : (tensor<2x6xi32>, tensor<1xi32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @conv_channels(%a0: tensor<1x9x9x2xui8>, %a1: tensor<3x3x3x8xui8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  // expected-error @+1 {{channels must be equal, are 2 and 3}}
  %r:3 = qgraph.range_conv2d %a0, %a1, %a2, %a3, %a4, %a5 {strides = array<i64: 2, 2>}
      : (tensor<1x9x9x2xui8>, tensor<3x3x3x8xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @matmul_depth(%a0: tensor<3x2xui8>, %a1: tensor<3x5xui8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  // expected-error @+1 {{inner sizes must be equal, are 2 and 3}}
  %r:3 = qgraph.range_matmul %a0, %a1, %a2, %a3, %a4, %a5
      : (tensor<3x2xui8>, tensor<3x5xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @bias_add_rank(%a0: tensor<5xi8>, %a1: tensor<5xi8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  // expected-error @+1 {{at least rank 2}}
  %r:3 = qgraph.range_bias_add %a0, %a1, %a2, %a3, %a4, %a5
      : (tensor<5xi8>, tensor<5xi8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @add_shapes(%a0: tensor<4xui8>, %a1: tensor<5xui8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  // expected-error @+1 {{do not broadcast}}
  %r:3 = qgraph.range_add %a0, %a1, %a2, %a3, %a4, %a5
      : (tensor<4xui8>, tensor<5xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @mul_shapes(%a0: tensor<4xui8>, %a1: tensor<5xui8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  // expected-error @+1 {{do not broadcast}}
  %r:3 = qgraph.range_mul %a0, %a1, %a2, %a3, %a4, %a5
      : (tensor<4xui8>, tensor<5xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @relu_range(%a0: tensor<2xui8>, %a1: tensor<1xf32>, %a2: tensor<f32>) {
  // expected-error @+1 {{must be rank 0}}
  %r:3 = qgraph.range_relu %a0, %a1, %a2
      : (tensor<2xui8>, tensor<1xf32>, tensor<f32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @pool_window(%a0: tensor<1x2x2x2xui8>, %a1: tensor<f32>, %a2: tensor<f32>) {
  // expected-error @+1 {{negative dimension}}
  %r:3 = qgraph.range_pool %a0, %a1, %a2 {strides = array<i64: 2, 2>, window = array<i64: 3, 3>}
      : (tensor<1x2x2x2xui8>, tensor<f32>, tensor<f32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @range_concat_sizes(%a: tensor<2x3xui8>, %b: tensor<3x4xui8>, %c: tensor<f32>, %d: tensor<f32>, %e: tensor<f32>, %f: tensor<f32>) {
  %n = qgraph.constant dense<0> : tensor<i32>
  // expected-error @+1 {{must be equal, are 3 and 4}}
  %r:3 = qgraph.range_concat %n [%a, %b] [%c, %d] [%e, %f]
      : (tensor<i32>, tensor<2x3xui8>, tensor<3x4xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @create_size(%a0: tensor<1xi32>, %a1: tensor<i32>) {
  // expected-error @+1 {{size must be rank 0}}
  %r:2 = qgraph.array_create %a0, %a1 {element_type = f32}
      : (tensor<1xi32>, tensor<i32>) -> (tensor<*x!qgraph.handle>, tensor<*xf32>)
  return
}

// -----

func.func @handle_length(%a0: tensor<3x!qgraph.string>) {
  // expected-error @+1 {{length must be 2, is 3}}
  qgraph.array_close %a0
      : (tensor<3x!qgraph.string>) -> ()
  return
}

// -----

func.func @handle_rank(%a0: tensor<!qgraph.string>, %a1: tensor<f32>) {
  // expected-error @+1 {{handle must be rank 1}}
  %r = qgraph.array_size %a0, %a1
      : (tensor<!qgraph.string>, tensor<f32>) -> (tensor<*xi32>)
  return
}

// -----

func.func @read_index(%a0: tensor<2x!qgraph.handle>, %a1: tensor<1xi32>, %a2: tensor<f32>, %a3: tensor<i32>) {
  // expected-error @+1 {{index must be rank 0}}
  %r = qgraph.array_read %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<1xi32>, tensor<f32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @write_flow(%a0: tensor<2x!qgraph.handle>, %a1: tensor<i32>, %a2: tensor<*xf32>, %a3: tensor<1xf32>) {
  // expected-error @+1 {{flow must be rank 0}}
  %r = qgraph.array_write %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<i32>, tensor<*xf32>, tensor<1xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @gather_indices(%a0: tensor<2x!qgraph.handle>, %a1: tensor<i32>, %a2: tensor<f32>, %a3: tensor<i32>) {
  // expected-error @+1 {{indices must be rank 1}}
  %r = qgraph.array_gather %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<i32>, tensor<f32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @scatter_rows(%a0: tensor<2x!qgraph.handle>, %a1: tensor<5xi32>, %a2: tensor<2x3xf32>, %a3: tensor<f32>) {
  // expected-error @+1 {{must be equal, are 5 and 2}}
  %r = qgraph.array_scatter %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<5xi32>, tensor<2x3xf32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @split_lengths(%a0: tensor<2x!qgraph.handle>, %a1: tensor<*xf32>, %a2: tensor<i32>, %a3: tensor<f32>) {
  // expected-error @+1 {{lengths must be rank 1}}
  %r = qgraph.array_split %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<*xf32>, tensor<i32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @decode_channels(%a0: tensor<!qgraph.string>) {
  // expected-error @+1 {{must be non-negative}}
  %r = qgraph.decode_image %a0 {channels = -1 : si64}
      : (tensor<!qgraph.string>) -> (tensor<*xui8>)
  return
}

// -----

func.func @decode_many(%a0: tensor<2x!qgraph.string>) {
  // expected-error @+1 {{contents must be rank 0}}
  %r = qgraph.decode_image %a0 {channels = 3 : si64}
      : (tensor<2x!qgraph.string>) -> (tensor<*xui8>)
  return
}

// -----

func.func @string_rank(%a0: tensor<!qgraph.string>, %a1: tensor<!qgraph.string>) {
  // expected-error @+1 {{input must be rank 1}}
  %r:3 = qgraph.string_split %a0, %a1
      : (tensor<!qgraph.string>, tensor<!qgraph.string>) -> (tensor<*xi64>, tensor<*x!qgraph.string>, tensor<*xi64>)
  return
}

// -----

func.func @to_dense_shape(%a0: tensor<*xi64>, %a1: tensor<i32>, %a2: tensor<*xf32>, %a3: tensor<f32>) {
  // expected-error @+1 {{shape must be rank 1}}
  %r = qgraph.sparse_to_dense %a0, %a1, %a2, %a3
      : (tensor<*xi64>, tensor<i32>, tensor<*xf32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @reorder_rank(%a0: tensor<5xi64>, %a1: tensor<*xf32>, %a2: tensor<*xi64>) {
  // expected-error @+1 {{indices must be rank 2}}
  %r:2 = qgraph.sparse_reorder %a0, %a1, %a2
      : (tensor<5xi64>, tensor<*xf32>, tensor<*xi64>) -> (tensor<*xi64>, tensor<*xf32>)
  return
}

// -----

func.func @concat_rank(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %n: tensor<i32>) {
  // expected-error @+1 {{each input must be rank 2}}
  %r = qgraph.concat %a, %b along %n
      : (tensor<2x3xf32>, tensor<3xf32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @concat_types(%a: tensor<2xi32>, %b: tensor<2xf32>, %n: tensor<i32>) {
  // expected-error @+1 {{inputs must have the result's element type}}
  %r = qgraph.concat %a, %b along %n
      : (tensor<2xi32>, tensor<2xf32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @unpack_count(%a: tensor<3xf32>) {
  // expected-error @+1 {{axis 0 must be 2, is 3}}
  %r:2 = qgraph.unpack %a axis 0 count 2
      : (tensor<3xf32>) -> (tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @unpack_results(%a: tensor<2xf32>) {
  // expected-error @+1 {{must have 2 results, has 1}}
  %r = qgraph.unpack %a axis 0 count 2
      : (tensor<2xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @gather_axis(%a: tensor<2x4xf32>, %b: tensor<2xi32>) {
  %n = qgraph.constant dense<2> : tensor<i32>
  // expected-error @+1 {{at least rank 3}}
  %r = qgraph.gather %a, %b along %n batch_dims 1
      : (tensor<2x4xf32>, tensor<2xi32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @gather_batch(%a: tensor<2x4xf32>, %b: tensor<3xi32>) {
  %n = qgraph.constant dense<1> : tensor<i32>
  // expected-error @+1 {{batch sizes must be equal, are 2 and 3}}
  %r = qgraph.gather %a, %b along %n batch_dims 1
      : (tensor<2x4xf32>, tensor<3xi32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @gather_batch_dims(%a: tensor<2x4xf32>, %b: tensor<2xi32>) {
  %n = qgraph.constant dense<0> : tensor<i32>
  // expected-error @+1 {{batch_dims 1 must fit}}
  %r = qgraph.gather %a, %b along %n batch_dims 1
      : (tensor<2x4xf32>, tensor<2xi32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @compare_types(%a: tensor<2xf32>, %b: tensor<2xi32>) {
  // expected-error @+1 {{both quantized or of one type}}
  %r = qgraph.compare <eq> %a, %b
      : (tensor<2xf32>, tensor<2xi32>) -> (tensor<*xi1>)
  return
}

// -----

func.func @compare_rescale(%a: tensor<*xf32>, %b: tensor<*xf32>) {
  // expected-error @+1 {{if, and only if, it is quantized}}
  %r = qgraph.compare <eq> %a, %b rescale <two_step, f64>
      : (tensor<*xf32>, tensor<*xf32>) -> (tensor<*xi1>)
  return
}

// -----

func.func @permutation(%a: tensor<*xf32>) {
  // expected-error @+1 {{[0, 0] is not a permutation}}
  %r = qgraph.transpose %a [0, 0]
      : (tensor<*xf32>) -> (tensor<*xf32>)
  return
}

// -----

func.func @raw_float(%a: tensor<*xf32>, %b: tensor<*xf32>) {
  // expected-error @+1 {{raw sums take quantized operands}}
  %r = qgraph.matmul %a, %b
      : (tensor<*xf32>, tensor<*xf32>) -> (tensor<*xi32>)
  return
}

// -----

func.func @map_arguments(%x: tensor<2xi32>) {
  // expected-error @+1 {{body must take a signless element of each input}}
  %r = qgraph.map %x : (tensor<2xi32>) -> tensor<2xf32> {
  ^element(%e: f32):
    qgraph.yield %e : f32
  }
  return
}

// -----

func.func @map_result(%x: tensor<2xi32>) {
  // expected-error @+1 {{body must yield a 'f32'}}
  %r = qgraph.map %x : (tensor<2xi32>) -> tensor<2xf32> {
  ^element(%e: i32):
    qgraph.yield %e : i32
  }
  return
}

// -----

func.func @map_may_trap(%x: tensor<2xi32>) {
  %r = qgraph.map %x : (tensor<2xi32>) -> tensor<2xf32> {
  ^element(%e: i32):
    // expected-error @+1 {{is not allowed in a qgraph.map}}
    %0 = arith.divsi %e, %e : i32
    %1 = arith.sitofp %0 : i32 to f32
    qgraph.yield %1 : f32
  }
  return
}
