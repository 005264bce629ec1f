// RUN: quant-opt %s --infer-shapes | quant-opt | FileCheck %s

// CHECK-LABEL: @dequantize_unknown(
// CHECK: qgraph.range_dequantize {{.*}} -> tensor<*xf32>{{$}}
func.func @dequantize_unknown(%a0: tensor<*xui8>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  %r = qgraph.range_dequantize %a0, %a1, %a2 {mode = #qgraph.range_mode<min_combined>}
      : (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @dequantize_unchanged(
// CHECK: qgraph.range_dequantize {{.*}} -> tensor<1x?x3xf32>{{$}}
func.func @dequantize_unchanged(%a0: tensor<1x?x3xui8>, %a1: tensor<f32>, %a2: tensor<f32>) {
  %r = qgraph.range_dequantize %a0, %a1, %a2 {mode = #qgraph.range_mode<min_combined>}
      : (tensor<1x?x3xui8>, tensor<f32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @fake_quant_unknown(
// CHECK: qgraph.fake_quant {{.*}} -> tensor<*xf32>{{$}}
func.func @fake_quant_unknown(%a0: tensor<*xf32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<vars>, num_bits = 8}
      : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @fake_quant_unchanged(
// CHECK: qgraph.fake_quant {{.*}} -> tensor<1x?x3xf32>{{$}}
func.func @fake_quant_unchanged(%a0: tensor<1x?x3xf32>, %a1: tensor<f32>, %a2: tensor<f32>) {
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<vars>, num_bits = 8}
      : (tensor<1x?x3xf32>, tensor<f32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @fake_quant_args(
// CHECK: qgraph.fake_quant {{.*}} -> tensor<2x?xf32>{{$}}
func.func @fake_quant_args(%a0: tensor<2x?xf32>, %a1: tensor<f32>, %a2: tensor<f32>) {
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<args>, num_bits = 8}
      : (tensor<2x?xf32>, tensor<f32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @per_channel_0(
// CHECK: qgraph.fake_quant {{.*}} -> tensor<*xf32>{{$}}
func.func @per_channel_0(%a0: tensor<*xf32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @per_channel_1(
// CHECK: qgraph.fake_quant {{.*}} -> tensor<?xf32>{{$}}
func.func @per_channel_1(%a0: tensor<?xf32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<?xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @per_channel_2(
// CHECK: qgraph.fake_quant {{.*}} -> tensor<1x?x3xf32>{{$}}
func.func @per_channel_2(%a0: tensor<1x?x3xf32>, %a1: tensor<3xf32>, %a2: tensor<3xf32>) {
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<1x?x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @per_channel_3(
// CHECK: qgraph.fake_quant {{.*}} -> tensor<3xf32>{{$}}
func.func @per_channel_3(%a0: tensor<3xf32>, %a1: tensor<3xf32>, %a2: tensor<3xf32>) {
  %r = qgraph.fake_quant %a0, %a1, %a2 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @grad(
// CHECK: qgraph.fake_quant_grad {{.*}} -> (tensor<2x3xf32>, tensor<f32>, tensor<f32>){{$}}
func.func @grad(%a0: tensor<2x?xf32>, %a1: tensor<?x3xf32>, %a2: tensor<f32>, %a3: tensor<f32>) {
  %r:3 = qgraph.fake_quant_grad %a0, %a1, %a2, %a3 {form = #qgraph.fake_quant_form<vars>, num_bits = 8}
      : (tensor<2x?xf32>, tensor<?x3xf32>, tensor<f32>, tensor<f32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @grad_per_channel(
// CHECK: qgraph.fake_quant_grad {{.*}} -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>){{$}}
func.func @grad_per_channel(%a0: tensor<2x3xf32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>, %a3: tensor<*xf32>) {
  %r:3 = qgraph.fake_quant_grad %a0, %a1, %a2, %a3 {form = #qgraph.fake_quant_form<per_channel>, num_bits = 8}
      : (tensor<2x3xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @scaled(
// CHECK: qgraph.fake_quant_scaled {{.*}} -> tensor<2x3xf32>{{$}}
func.func @scaled(%a0: tensor<2x3xf32>, %a1: tensor<2xf32>, %a2: tensor<*xf32>) {
  %r = qgraph.fake_quant_scaled %a0, %a1, %a2 {axis = 0, num_bits = 8}
      : (tensor<2x3xf32>, tensor<2xf32>, tensor<*xf32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @quantize_axis(
// CHECK: qgraph.range_quantize {{.*}} -> (tensor<2x3xui8>, tensor<3xf32>, tensor<3xf32>){{$}}
func.func @quantize_axis(%a0: tensor<2x3xf32>, %a1: tensor<*xf32>, %a2: tensor<3xf32>) {
  %r:3 = qgraph.range_quantize %a0, %a1, %a2 {axis = 1, minimum_range = 0.01 : f32, mode = #qgraph.range_mode<scaled>}
      : (tensor<2x3xf32>, tensor<*xf32>, tensor<3xf32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @shrink(
// CHECK: qgraph.range_shrink {{.*}} -> (tensor<2x?xui8>, tensor<f32>, tensor<f32>){{$}}
func.func @shrink(%a0: tensor<2x?xi32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  %r:3 = qgraph.range_shrink %a0, %a1, %a2
      : (tensor<2x?xi32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @used(
// CHECK: qgraph.range_used {{.*}} -> (tensor<f32>, tensor<f32>){{$}}
func.func @used(%a0: tensor<2xi32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  %r:2 = qgraph.range_used %a0, %a1, %a2
      : (tensor<2xi32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @requantize(
// CHECK: qgraph.range_requantize {{.*}} -> (tensor<2xui8>, tensor<f32>, tensor<f32>){{$}}
func.func @requantize(%a0: tensor<2xi32>, %a1: tensor<*xf32>, %a2: tensor<*xf32>, %a3: tensor<*xf32>, %a4: tensor<*xf32>) {
  %r:3 = qgraph.range_requantize %a0, %a1, %a2, %a3, %a4
      : (tensor<2xi32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @batch_norm(
// CHECK: qgraph.range_batch_norm {{.*}} -> (tensor<1x2x2x5xi32>, tensor<f32>, tensor<f32>){{$}}
func.func @batch_norm(%a0: tensor<1x2x2x?xui8>, %a1: tensor<f32>, %a2: tensor<f32>, %a3: tensor<?xui8>, %a4: tensor<f32>, %a5: tensor<f32>, %a6: tensor<*xui8>, %a7: tensor<f32>, %a8: tensor<f32>, %a9: tensor<5xui8>, %a10: tensor<f32>, %a11: tensor<f32>, %a12: tensor<*xui8>, %a13: tensor<f32>, %a14: tensor<f32>) {
  %r:3 = qgraph.range_batch_norm %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14 {epsilon = 0.001 : f32}
      : (tensor<1x2x2x?xui8>, tensor<f32>, tensor<f32>, tensor<?xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>, tensor<5xui8>, tensor<f32>, tensor<f32>, tensor<*xui8>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @reshape(
// CHECK: qgraph.range_reshape {{.*}} -> (tensor<4x3xi32>, tensor<f32>, tensor<f32>){{$}}
func.func @reshape(%a0: tensor<2x6xi32>, %a2: tensor<f32>, %a3: tensor<f32>) {
  %a1 = qgraph.constant dense<[-1, 3]> : tensor<2xi32>
  %r:3 = qgraph.range_reshape %a0, %a1, %a2, %a3
      : (tensor<2x6xi32>, tensor<2xi32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @reshape_empty(
// CHECK: qgraph.range_reshape {{.*}} -> (tensor<0x2x3xui8>, tensor<f32>, tensor<f32>){{$}}
func.func @reshape_empty(%a0: tensor<0x6xui8>, %a2: tensor<f32>, %a3: tensor<f32>) {
  %a1 = qgraph.constant dense<[0, -1, 3]> : tensor<3xi32>
  %r:3 = qgraph.range_reshape %a0, %a1, %a2, %a3
      : (tensor<0x6xui8>, tensor<3xi32>, tensor<f32>, tensor<f32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @conv(
// CHECK: qgraph.range_conv2d {{.*}} -> (tensor<?x4x4x8xi32>, tensor<f32>, tensor<f32>){{$}}
func.func @conv(%a0: tensor<?x9x9x3xui8>, %a1: tensor<3x3x3x8xui8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  %r:3 = qgraph.range_conv2d %a0, %a1, %a2, %a3, %a4, %a5 {strides = array<i64: 2, 2>}
      : (tensor<?x9x9x3xui8>, tensor<3x3x3x8xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @matmul(
// CHECK: qgraph.range_matmul {{.*}} -> (tensor<2x5xi32>, tensor<f32>, tensor<f32>){{$}}
func.func @matmul(%a0: tensor<3x2xui8>, %a1: tensor<3x5xui8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  %r:3 = qgraph.range_matmul %a0, %a1, %a2, %a3, %a4, %a5 {transpose_lhs}
      : (tensor<3x2xui8>, tensor<3x5xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @bias_add(
// CHECK: qgraph.range_bias_add {{.*}} -> (tensor<2x5xi32>, tensor<f32>, tensor<f32>){{$}}
func.func @bias_add(%a0: tensor<2x?xi8>, %a1: tensor<5xi8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  %r:3 = qgraph.range_bias_add %a0, %a1, %a2, %a3, %a4, %a5
      : (tensor<2x?xi8>, tensor<5xi8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @add(
// CHECK: qgraph.range_add {{.*}} -> (tensor<?x5xi32>, tensor<f32>, tensor<f32>){{$}}
func.func @add(%a0: tensor<?x1xui8>, %a1: tensor<5xui8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  %r:3 = qgraph.range_add %a0, %a1, %a2, %a3, %a4, %a5
      : (tensor<?x1xui8>, tensor<5xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @mul(
// CHECK: qgraph.range_mul {{.*}} -> (tensor<?x5xi32>, tensor<f32>, tensor<f32>){{$}}
func.func @mul(%a0: tensor<?x1xui8>, %a1: tensor<5xui8>, %a2: tensor<f32>, %a3: tensor<f32>, %a4: tensor<f32>, %a5: tensor<f32>) {
  %r:3 = qgraph.range_mul %a0, %a1, %a2, %a3, %a4, %a5
      : (tensor<?x1xui8>, tensor<5xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xi32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @relu(
// CHECK: qgraph.range_relu {{.*}} -> (tensor<2x?xui8>, tensor<f32>, tensor<f32>){{$}}
func.func @relu(%a0: tensor<2x?xui8>, %a1: tensor<*xf32>, %a2: tensor<*xf32>) {
  %r:3 = qgraph.range_relu %a0, %a1, %a2
      : (tensor<2x?xui8>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @pool(
// CHECK: qgraph.range_pool {{.*}} -> (tensor<1x3x?x2xui8>, tensor<f32>, tensor<f32>){{$}}
func.func @pool(%a0: tensor<1x7x?x2xui8>, %a1: tensor<f32>, %a2: tensor<f32>) {
  %r:3 = qgraph.range_pool %a0, %a1, %a2 {strides = array<i64: 2, 2>, window = array<i64: 3, 3>}
      : (tensor<1x7x?x2xui8>, tensor<f32>, tensor<f32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @range_concat(
// CHECK: qgraph.range_concat {{.*}} -> (tensor<5x4xui8>, tensor<f32>, tensor<f32>){{$}}
func.func @range_concat(%a: tensor<2x?xui8>, %b: tensor<3x4xui8>, %c: tensor<f32>, %d: tensor<f32>, %e: tensor<f32>, %f: tensor<f32>) {
  %n = qgraph.constant dense<0> : tensor<i32>
  %r:3 = qgraph.range_concat %n [%a, %b] [%c, %d] [%e, %f]
      : (tensor<i32>, tensor<2x?xui8>, tensor<3x4xui8>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<*xui8>, tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @create(
// CHECK: qgraph.array_create {{.*}} -> (tensor<2x!qgraph.handle>, tensor<f32>){{$}}
func.func @create(%a0: tensor<i32>, %a1: tensor<i32>) {
  %r:2 = qgraph.array_create %a0, %a1 {element_type = f32}
      : (tensor<i32>, tensor<i32>) -> (tensor<*x!qgraph.handle>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @array_grad(
// CHECK: qgraph.array_grad {{.*}} -> (tensor<2x!qgraph.handle>, tensor<f32>){{$}}
func.func @array_grad(%a0: tensor<*x!qgraph.string>, %a1: tensor<f32>) {
  %r:2 = qgraph.array_grad %a0, %a1 {source = "g"}
      : (tensor<*x!qgraph.string>, tensor<f32>) -> (tensor<*x!qgraph.handle>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @size(
// CHECK: qgraph.array_size {{.*}} -> tensor<i32>{{$}}
func.func @size(%a0: tensor<2x!qgraph.handle>, %a1: tensor<f32>) {
  %r = qgraph.array_size %a0, %a1
      : (tensor<2x!qgraph.handle>, tensor<f32>) -> (tensor<*xi32>)
  return
}

// CHECK-LABEL: @read(
// CHECK: qgraph.array_read {{.*}} -> tensor<*xf32>{{$}}
func.func @read(%a0: tensor<2x!qgraph.handle>, %a1: tensor<i32>, %a2: tensor<f32>, %a3: tensor<i32>) {
  %r = qgraph.array_read %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<i32>, tensor<f32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @write(
// CHECK: qgraph.array_write {{.*}} -> tensor<f32>{{$}}
func.func @write(%a0: tensor<2x!qgraph.handle>, %a1: tensor<i32>, %a2: tensor<*xf32>, %a3: tensor<f32>) {
  %r = qgraph.array_write %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<i32>, tensor<*xf32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @array_gather(
// CHECK: qgraph.array_gather {{.*}} -> tensor<7x5x?xf32>{{$}}
func.func @array_gather(%a0: tensor<2x!qgraph.handle>, %a1: tensor<7xi32>, %a2: tensor<f32>) {
  %a3 = qgraph.constant dense<[5, -1]> : tensor<2xi32>
  %r = qgraph.array_gather %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<7xi32>, tensor<f32>, tensor<2xi32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @scatter(
// CHECK: qgraph.array_scatter {{.*}} -> tensor<f32>{{$}}
func.func @scatter(%a0: tensor<2x!qgraph.handle>, %a1: tensor<2xi32>, %a2: tensor<2x3xf32>, %a3: tensor<f32>) {
  %r = qgraph.array_scatter %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<2xi32>, tensor<2x3xf32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @array_pack(
// CHECK: qgraph.array_pack {{.*}} -> tensor<*xf32>{{$}}
func.func @array_pack(%a0: tensor<2x!qgraph.handle>, %a1: tensor<f32>, %a2: tensor<i32>) {
  %r = qgraph.array_pack %a0, %a1, %a2
      : (tensor<2x!qgraph.handle>, tensor<f32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @array_unpack(
// CHECK: qgraph.array_unpack {{.*}} -> tensor<f32>{{$}}
func.func @array_unpack(%a0: tensor<2x!qgraph.handle>, %a1: tensor<*xf32>, %a2: tensor<f32>) {
  %r = qgraph.array_unpack %a0, %a1, %a2
      : (tensor<2x!qgraph.handle>, tensor<*xf32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @array_concat(
// CHECK: qgraph.array_concat {{.*}} -> (tensor<*xf32>, tensor<?xi64>){{$}}
func.func @array_concat(%a0: tensor<2x!qgraph.handle>, %a1: tensor<f32>, %a2: tensor<i32>) {
  %r:2 = qgraph.array_concat %a0, %a1, %a2
      : (tensor<2x!qgraph.handle>, tensor<f32>, tensor<i32>) -> (tensor<*xf32>, tensor<*xi64>)
  return
}

// CHECK-LABEL: @split(
// CHECK: qgraph.array_split {{.*}} -> tensor<f32>{{$}}
func.func @split(%a0: tensor<2x!qgraph.handle>, %a1: tensor<*xf32>, %a2: tensor<2xi64>, %a3: tensor<f32>) {
  %r = qgraph.array_split %a0, %a1, %a2, %a3
      : (tensor<2x!qgraph.handle>, tensor<*xf32>, tensor<2xi64>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @decode(
// CHECK: qgraph.decode_image {{.*}} -> tensor<?x?x?xui8>{{$}}
func.func @decode(%a0: tensor<!qgraph.string>) {
  %r = qgraph.decode_image %a0 {channels = 0 : si64}
      : (tensor<!qgraph.string>) -> (tensor<*xui8>)
  return
}

// CHECK-LABEL: @string_split(
// CHECK: qgraph.string_split {{.*}} -> (tensor<?x2xi64>, tensor<?x!qgraph.string>, tensor<2xi64>){{$}}
func.func @string_split(%a0: tensor<*x!qgraph.string>, %a1: tensor<!qgraph.string>) {
  %r:3 = qgraph.string_split %a0, %a1
      : (tensor<*x!qgraph.string>, tensor<!qgraph.string>) -> (tensor<*xi64>, tensor<*x!qgraph.string>, tensor<*xi64>)
  return
}

// CHECK-LABEL: @to_dense(
// CHECK: qgraph.sparse_to_dense {{.*}} -> tensor<3x4xf32>{{$}}
func.func @to_dense(%a0: tensor<*xi64>, %a2: tensor<*xf32>, %a3: tensor<f32>) {
  %a1 = qgraph.constant dense<[3, 4]> : tensor<2xi64>
  %r = qgraph.sparse_to_dense %a0, %a1, %a2, %a3
      : (tensor<*xi64>, tensor<2xi64>, tensor<*xf32>, tensor<f32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @reorder(
// CHECK: qgraph.sparse_reorder {{.*}} -> (tensor<5x2xi64>, tensor<?xf32>){{$}}
func.func @reorder(%a0: tensor<5x2xi64>, %a1: tensor<*xf32>, %a2: tensor<*xi64>) {
  %r:2 = qgraph.sparse_reorder %a0, %a1, %a2
      : (tensor<5x2xi64>, tensor<*xf32>, tensor<*xi64>) -> (tensor<*xi64>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @concat_open_axis(
// CHECK: qgraph.concat {{.*}} -> tensor<?x?xf32>{{$}}
func.func @concat_open_axis(%a: tensor<2x3xf32>, %b: tensor<*xf32>, %n: tensor<i32>) {
  %r = qgraph.concat %a, %b along %n
      : (tensor<2x3xf32>, tensor<*xf32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @unpack(
// CHECK: qgraph.unpack {{.*}} -> (tensor<3xf32>, tensor<3xf32>){{$}}
func.func @unpack(%a: tensor<3x?xf32>) {
  %r:2 = qgraph.unpack %a axis -1 count 2
      : (tensor<3x?xf32>) -> (tensor<*xf32>, tensor<*xf32>)
  return
}

// CHECK-LABEL: @gather(
// CHECK: qgraph.gather {{.*}} -> tensor<2x4x7x6xf32>{{$}}
func.func @gather(%a: tensor<?x4x5x6xf32>, %b: tensor<2x7xi32>) {
  %n = qgraph.constant dense<-2> : tensor<i32>
  %r = qgraph.gather %a, %b along %n batch_dims 1
      : (tensor<?x4x5x6xf32>, tensor<2x7xi32>, tensor<i32>) -> (tensor<*xf32>)
  return
}

// CHECK-LABEL: @compare(
// CHECK: qgraph.compare {{.*}} -> tensor<2x3xi1>{{$}}
func.func @compare(%a: tensor<2x1xf32>, %b: tensor<3xf32>) {
  %r = qgraph.compare <eq> %a, %b
      : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<*xi1>)
  return
}
