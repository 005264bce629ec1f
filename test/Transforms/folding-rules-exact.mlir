// The counter-examples of docs/folding.md that exact folds must respect. Each
// is folded and run.

// RUN: quant-opt %s --fold-qdq | FileCheck %s
// DEFINE: %{run} = quant-run %s --fold=exact

!one = !quant.uniform<i8:f32, 1.0>
!half = !quant.uniform<i8:f32, 0.5>
!two = !quant.uniform<i8:f32, 2.0>
!four = !quant.uniform<i8:f32, 4.0>
!tenth = !quant.uniform<i8:f32, 0.1>
!shifted = !quant.uniform<i8:f32, 0.5:3>
!narrow = !quant.uniform<i8<-127:127>:f32, 0.5>
!unsigned = !quant.uniform<u8:f32, 0.5:128>
!low = !quant.uniform<i8:f32, 0.1:-128>
!rows = !quant.uniform<i8:f32:0, {1.0, 10.0}>
!f = tensor<2xf32>

// RUN: %{run} --entry=pair_rounds --input=2xf32=0.3,100 | grep -x 2xf32=0.5,63.5
// CHECK-LABEL: @pair_rounds
// CHECK-NEXT: qgraph.quantize
// CHECK-NEXT: qgraph.dequantize
func.func @pair_rounds(%x: !f) -> !f {
  %0 = qgraph.quantize %x rounding <ties_even> : (!f) -> tensor<2x!half>
  %1 = qgraph.dequantize %0 : (tensor<2x!half>) -> !f
  return %1 : !f
}

// RUN: %{run} --entry=types_differ --input=2xi8=10,-128 | xargs | grep -x '2xi8=10,-128 2xi8=5,-64 2xi8=13,-125 2xi8=10,-127'
// CHECK-LABEL: @types_differ
// CHECK-NOT: quantize
// CHECK: return %arg0,
func.func @types_differ(%x: tensor<2x!half>) -> (tensor<2x!half>, tensor<2x!one>, tensor<2x!shifted>, tensor<2x!narrow>) {
  %0 = qgraph.dequantize %x : (tensor<2x!half>) -> !f
  %1 = qgraph.quantize %0 rounding <ties_even> : (!f) -> tensor<2x!half>
  %2 = qgraph.quantize %0 rounding <ties_even> : (!f) -> tensor<2x!one>
  %3 = qgraph.quantize %0 rounding <ties_even> : (!f) -> tensor<2x!shifted>
  %4 = qgraph.quantize %0 rounding <ties_even> : (!f) -> tensor<2x!narrow>
  return %1, %2, %3, %4 : tensor<2x!half>, tensor<2x!one>, tensor<2x!shifted>, tensor<2x!narrow>
}

!huge = !quant.uniform<i8:f32, 3.0e36>

// RUN: %{run} --entry=lossy_trip --input=2xi8=5,120 --input=i32=16777217 | xargs | grep -x '2xi8=5,127 i32=16777216'
func.func @lossy_trip(%x: tensor<2x!huge>, %wide: tensor<i32>) -> (tensor<2x!huge>, tensor<i32>) {
  %0 = qgraph.dequantize %x : (tensor<2x!huge>) -> !f
  %1 = qgraph.quantize %0 rounding <ties_even> : (!f) -> tensor<2x!huge>
  %s = qgraph.constant dense<1.0> : tensor<f32>
  %z = qgraph.constant dense<0> : tensor<i32>
  %2 = qgraph.linear_dequantize %wide, %s, %z : (tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<f32>
  %3 = qgraph.linear_quantize %2, %s, %z : (tensor<f32>, tensor<f32>, tensor<i32>) -> tensor<i32>
  return %1, %3 : tensor<2x!huge>, tensor<i32>
}

// RUN: %{run} --entry=each_cast_has_own_parameters --input=2xf32=3,-1 | grep -x 2xf32=6,-2
func.func @each_cast_has_own_parameters(%x: !f) -> !f {
  %0 = qgraph.quantize %x rounding <ties_even> : (!f) -> tensor<2x!one>
  %1 = qgraph.reinterpret %0 : (tensor<2x!one>) -> tensor<2x!two>
  %2 = qgraph.dequantize %1 : (tensor<2x!two>) -> !f
  return %2 : !f
}

// RUN: %{run} --entry=two_roundings --input=2xf32=1.4,100 | grep -x 2xi8=2,64
// CHECK-LABEL: @two_roundings
// CHECK: qgraph.quantize
// CHECK-NEXT: qgraph.lookup
func.func @two_roundings(%x: !f) -> tensor<2x!one> {
  %0 = qgraph.quantize %x rounding <ties_even> : (!f) -> tensor<2x!half>
  %1 = qgraph.dequantize %0 : (tensor<2x!half>) -> !f
  %2 = qgraph.quantize %1 rounding <ties_even> : (!f) -> tensor<2x!one>
  return %2 : tensor<2x!one>
}

// RUN: %{run} --entry=signedness_changes_bytes --input=2xui8=200,0 --input=1x1x2x1xui8=125,126 | xargs | grep -x '2xi8=72,-128 1x1x1x1xui8=126'
func.func @signedness_changes_bytes(%x: tensor<2x!unsigned>, %y: tensor<1x1x2x1x!unsigned>) -> (tensor<2x!half>, tensor<1x1x1x1x!unsigned>) {
  %0 = qgraph.dequantize %x : (tensor<2x!unsigned>) -> !f
  %1 = qgraph.quantize %0 rounding <ties_even> : (!f) -> tensor<2x!half>
  %2 = qgraph.average_pool %y window [1, 2] : (tensor<1x1x2x1x!unsigned>) -> tensor<1x1x1x1x!unsigned>
  return %1, %2 : tensor<2x!half>, tensor<1x1x1x1x!unsigned>
}

// RUN: %{run} --entry=negative_scale --input=1x1x2x1xi8=1,5 | grep -x 1x1x1x1xi8=1
func.func @negative_scale(%x: tensor<1x1x2x1xi8>) -> tensor<1x1x1x1xi8> {
  %s = qgraph.constant dense<-1.0> : tensor<f32>
  %z = qgraph.constant dense<0> : tensor<i8>
  %0 = qgraph.linear_dequantize %x, %s, %z : (tensor<1x1x2x1xi8>, tensor<f32>, tensor<i8>) -> tensor<1x1x2x1xf32>
  %1 = qgraph.max_pool %0 window [1, 2] : (tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32>
  %2 = qgraph.linear_quantize %1, %s, %z : (tensor<1x1x1x1xf32>, tensor<f32>, tensor<i8>) -> tensor<1x1x1x1xi8>
  return %2 : tensor<1x1x1x1xi8>
}

// RUN: %{run} --entry=shared_cast --input=2xi8=4,1 | xargs | grep -x '2xi8=6,2 2xf32=2,0.5'
func.func @shared_cast(%x: tensor<2x!half>) -> (tensor<2x!one>, !f) {
  %three = qgraph.constant dense<3.0> : tensor<f32>
  %0 = qgraph.dequantize %x : (tensor<2x!half>) -> !f
  %1 = qgraph.mul %0, %three : (!f, tensor<f32>) -> !f
  %2 = qgraph.quantize %1 rounding <ties_even> : (!f) -> tensor<2x!one>
  return %2, %0 : tensor<2x!one>, !f
}

// RUN: %{run} --entry=factor_is_no_scale --input=2xi8=7,0 | grep -x 2xf32=2.1,0
// CHECK-LABEL: @factor_is_no_scale
// CHECK: qgraph.dequantize %arg0
// CHECK-NEXT: qgraph.mul
func.func @factor_is_no_scale(%x: tensor<2x!tenth>) -> !f {
  %three = qgraph.constant dense<3.0> : tensor<f32>
  %0 = qgraph.dequantize %x : (tensor<2x!tenth>) -> !f
  %1 = qgraph.mul %0, %three : (!f, tensor<f32>) -> !f
  return %1 : !f
}

// RUN: %{run} --entry=clamp_joins_quantize --input=2xf32=-3,10 | xargs | grep -x '2xi8=0,10 2xi8=-128,-68 2xi8=-128,-28'
// CHECK-LABEL: @clamp_joins_quantize
// CHECK-NEXT: qgraph.quantize %arg0 rounding <ties_even> clamp [0, 127]
// CHECK-NEXT: qgraph.quantize %arg0 rounding <ties_even> clamp [-128, -68]
// CHECK-NEXT: qgraph.quantize %arg0 rounding <ties_even> :
func.func @clamp_joins_quantize(%x: !f) -> (tensor<2x!one>, tensor<2x!low>, tensor<2x!low>) {
  %relu = qgraph.clamp %x [0.0, 0x7FF0000000000000 : f64] : (!f) -> !f
  %relu6 = qgraph.clamp %x [0.0, 6.0] : (!f) -> !f
  %0 = qgraph.quantize %relu rounding <ties_even> : (!f) -> tensor<2x!one>
  %1 = qgraph.quantize %relu6 rounding <ties_even> : (!f) -> tensor<2x!low>
  %2 = qgraph.quantize %relu rounding <ties_even> : (!f) -> tensor<2x!low>
  return %0, %1, %2 : tensor<2x!one>, tensor<2x!low>, tensor<2x!low>
}

// CHECK-LABEL: @bounds_round_alike
// CHECK-NEXT: <ties_even> clamp [0, 2]
// CHECK-NEXT: <ties_away> clamp [0, 3]
func.func @bounds_round_alike(%x: !f) -> (tensor<2x!two>, tensor<2x!two>) {
  %0 = qgraph.clamp %x [0.0, 5.0] : (!f) -> !f
  %1 = qgraph.quantize %0 rounding <ties_even> : (!f) -> tensor<2x!two>
  %2 = qgraph.quantize %0 rounding <ties_away> : (!f) -> tensor<2x!two>
  return %1, %2 : tensor<2x!two>, tensor<2x!two>
}

// RUN: %{run} --entry=only_selections_pass_casts --input=2xf32=0.1,0.3 --input=2xi8=0,1 | xargs | grep -x 'i64=1 i64=0 f32=0.5'
// CHECK-LABEL: @only_selections_pass_casts
// CHECK: %[[CODES:.*]] = qgraph.quantize
// CHECK: qgraph.arg_reduce <max> %arg0
// CHECK: qgraph.arg_reduce <max> %[[CODES]]
// CHECK: qgraph.dequantize %arg1
func.func @only_selections_pass_casts(%x: !f, %y: tensor<2x!one>) -> (tensor<i64>, tensor<i64>, tensor<f32>) {
  %0 = qgraph.quantize %x rounding <ties_even> : (!f) -> tensor<2x!one>
  %1 = qgraph.dequantize %0 : (tensor<2x!one>) -> !f
  %2 = qgraph.arg_reduce <max> %x axis 0 : (!f) -> tensor<i64>
  %3 = qgraph.arg_reduce <max> %1 axis 0 : (!f) -> tensor<i64>
  %axes = qgraph.constant dense<0> : tensor<1xi64>
  %4 = qgraph.dequantize %y : (tensor<2x!one>) -> !f
  %5 = qgraph.mean %4, %axes : (!f, tensor<1xi64>) -> tensor<f32>
  return %2, %3, %5 : tensor<i64>, tensor<i64>, tensor<f32>
}

// RUN: %{run} --entry=concat_requantizes_parts --input=2xi8=10,-4 --input=2xi8=10,-4 | grep -x 4xi8=5,-2,10,-4
// CHECK-LABEL: @concat_requantizes_parts
// CHECK: %[[FIRST:.*]] = qgraph.lookup %arg0
// CHECK-NEXT: qgraph.concat %[[FIRST]], %arg1
func.func @concat_requantizes_parts(%x: tensor<2x!one>, %y: tensor<2x!two>) -> tensor<4x!two> {
  %axis = qgraph.constant dense<0> : tensor<i64>
  %0 = qgraph.dequantize %x : (tensor<2x!one>) -> !f
  %1 = qgraph.dequantize %y : (tensor<2x!two>) -> !f
  %2 = qgraph.concat %0, %1 along %axis : (!f, !f, tensor<i64>) -> tensor<4xf32>
  %3 = qgraph.quantize %2 rounding <ties_even> : (tensor<4xf32>) -> tensor<4x!two>
  return %3 : tensor<4x!two>
}

// RUN: %{run} --entry=padding_is_real_zero --input=1x1x1x1xi8=-118 | xargs | grep -x '1x1x2x1xi8=-128,-118 1x1x1x1xf32=1'
// CHECK-LABEL: @padding_is_real_zero
// CHECK: qgraph.pad %arg0
// CHECK: qgraph.conv2d {{.*}} padding [0, 0, 1, 0]
func.func @padding_is_real_zero(%x: tensor<1x1x1x1x!low>) -> (tensor<1x1x2x1x!low>, tensor<1x1x1x1xf32>) {
  %cells = qgraph.constant dense<[[0, 0], [0, 0], [1, 0], [0, 0]]> : tensor<4x2xi64>
  %w = qgraph.constant dense<1> : tensor<1x1x2x1xi8> as tensor<1x1x2x1x!one>
  %0 = qgraph.dequantize %x : (tensor<1x1x1x1x!low>) -> tensor<1x1x1x1xf32>
  %1 = qgraph.pad %0, %cells : (tensor<1x1x1x1xf32>, tensor<4x2xi64>) -> tensor<1x1x2x1xf32>
  %2 = qgraph.quantize %1 rounding <ties_even> : (tensor<1x1x2x1xf32>) -> tensor<1x1x2x1x!low>
  %3 = qgraph.conv2d %2, %w rescale <float, f32> : (tensor<1x1x2x1x!low>, tensor<1x1x2x1x!one>) -> tensor<1x1x1x1x!one>
  %4 = qgraph.dequantize %3 : (tensor<1x1x1x1x!one>) -> tensor<1x1x1x1xf32>
  return %2, %4 : tensor<1x1x2x1x!low>, tensor<1x1x1x1xf32>
}

// RUN: %{run} --entry=pools_keep_their_pad --input=1x1x1x1xf32=-4 | xargs | grep -x '1x1x1x1xf32=0 1x1x1x1xf32=-2'
func.func @pools_keep_their_pad(%x: tensor<1x1x1x1xf32>) -> (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>) {
  %cells = qgraph.constant dense<[[0, 0], [0, 0], [1, 0], [0, 0]]> : tensor<4x2xi64>
  %0 = qgraph.pad %x, %cells : (tensor<1x1x1x1xf32>, tensor<4x2xi64>) -> tensor<1x1x2x1xf32>
  %1 = qgraph.max_pool %0 window [1, 2] : (tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32>
  %2 = qgraph.average_pool %0 window [1, 2] : (tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32>
  return %1, %2 : tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>
}

// RUN: %{run} --entry=inner_pair_becomes_table --input=2xi8=1,7 | grep -x 2xi8=0,8
// CHECK-LABEL: @inner_pair_becomes_table
// CHECK-NEXT: qgraph.constant
// CHECK-NEXT: qgraph.lookup %arg0
// CHECK-NEXT: return
func.func @inner_pair_becomes_table(%x: tensor<2x!one>) -> tensor<2x!one> {
  %0 = qgraph.dequantize %x : (tensor<2x!one>) -> !f
  %1 = qgraph.quantize %0 rounding <ties_even> : (!f) -> tensor<2x!four>
  %2 = qgraph.dequantize %1 : (tensor<2x!four>) -> !f
  %3 = qgraph.quantize %2 rounding <ties_even> : (!f) -> tensor<2x!one>
  return %3 : tensor<2x!one>
}

// RUN: %{run} --entry=swish_becomes_table --input=2xi8=4,-2 | grep -x 2xi8=18,-3
// CHECK-LABEL: @swish_becomes_table
// CHECK-NEXT: qgraph.constant
// CHECK-NEXT: qgraph.lookup %arg0
// CHECK-NEXT: return
func.func @swish_becomes_table(%x: tensor<2x!half>) -> tensor<2x!tenth> {
  %0 = qgraph.dequantize %x : (tensor<2x!half>) -> !f
  %1 = qgraph.map %0 : (!f) -> !f {
  ^element(%e: f32):
    %one = arith.constant 1.0 : f32
    %a = arith.negf %e : f32
    %b = math.exp %a : f32
    %c = arith.addf %one, %b : f32
    %d = arith.divf %one, %c : f32
    qgraph.yield %d : f32
  }
  %2 = qgraph.mul %0, %1 : (!f, !f) -> !f
  %3 = qgraph.quantize %2 rounding <ties_even> : (!f) -> tensor<2x!tenth>
  return %3 : tensor<2x!tenth>
}

// RUN: %{run} --entry=transpose_moves_scale_axis --input=2x1x2xi8=1,1,1,1 | grep -x 1x2x2xf32=1,10,1,10
// CHECK-LABEL: @transpose_moves_scale_axis
// CHECK: qgraph.dequantize {{.*}}i8:f32:2,
func.func @transpose_moves_scale_axis(%x: tensor<2x1x2x!rows>) -> tensor<1x2x2xf32> {
  %0 = qgraph.dequantize %x : (tensor<2x1x2x!rows>) -> tensor<2x1x2xf32>
  %1 = qgraph.transpose %0 [1, 2, 0] : (tensor<2x1x2xf32>) -> tensor<1x2x2xf32>
  return %1 : tensor<1x2x2xf32>
}

// RUN: %{run} --entry=reshape_moves_scale_axis --input=2x3xi8=1,1,1,1,1,1 | xargs | grep -x '3x2xf32=1,1,1,10,10,10 1x2x3xf32=1,1,1,10,10,10 6xf32=1,1,1,10,10,10 1x3xf32=10,10,10'
// CHECK-LABEL: @reshape_moves_scale_axis
// CHECK: qgraph.reshape {{.*}} -> tensor<3x2xf32>
// CHECK: qgraph.dequantize {{.*}}tensor<1x2x3x!quant.uniform<i8:f32:1,
// CHECK: qgraph.dequantize {{.*}}tensor<6x!quant.uniform<i8:f32:0,
// CHECK: qgraph.dequantize {{.*}}tensor<1x3x!quant.uniform<i8:f32:0, {1.000000e+01}
func.func @reshape_moves_scale_axis(%x: tensor<2x3x!rows>) -> (tensor<3x2xf32>, tensor<1x2x3xf32>, tensor<6xf32>, tensor<1x3xf32>) {
  %split = qgraph.constant dense<[3, 2]> : tensor<2xi64>
  %flat = qgraph.constant dense<6> : tensor<1xi64>
  %axis = qgraph.constant dense<0> : tensor<i64>
  %second = qgraph.constant dense<1> : tensor<1xi64>
  %0 = qgraph.dequantize %x : (tensor<2x3x!rows>) -> tensor<2x3xf32>
  %1 = qgraph.reshape %0, %split : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<3x2xf32>
  %2 = qgraph.expand_dims %0, %axis : (tensor<2x3xf32>, tensor<i64>) -> tensor<1x2x3xf32>
  %3 = qgraph.reshape %0, %flat : (tensor<2x3xf32>, tensor<1xi64>) -> tensor<6xf32>
  %4 = qgraph.gather %0, %second along %axis : (tensor<2x3xf32>, tensor<1xi64>, tensor<i64>) -> tensor<1x3xf32>
  return %1, %2, %3, %4 : tensor<3x2xf32>, tensor<1x2x3xf32>, tensor<6xf32>, tensor<1x3xf32>
}

!odd = !quant.uniform<i8:f32, 1.0:1>

// RUN: %{run} --entry=each_rounding_of_ties --input=2xf32=2.5,-2.5 | xargs | grep -x '2xi8=2,-2 2xi8=3,-3 2xi8=3,-2 2xi8=3,-1'
func.func @each_rounding_of_ties(%x: !f) -> (tensor<2x!one>, tensor<2x!one>, tensor<2x!one>, tensor<2x!odd>) {
  %0 = qgraph.quantize %x rounding <ties_even> : (!f) -> tensor<2x!one>
  %1 = qgraph.quantize %x rounding <ties_away> : (!f) -> tensor<2x!one>
  %2 = qgraph.quantize %x rounding <ties_up> : (!f) -> tensor<2x!one>
  %3 = qgraph.quantize %x rounding <ties_even> : (!f) -> tensor<2x!odd>
  return %0, %1, %2, %3 : tensor<2x!one>, tensor<2x!one>, tensor<2x!one>, tensor<2x!odd>
}

// RUN: %{run} --entry=rescale_methods_differ --input=3xi8=5,-10,10 | xargs | grep -x '3xi8=2,-3,3 3xi8=1,-2,2'
// RUN: %{run} --entry=rescale_methods_differ --input=3xi8=5,-10,10 --kernels=loops | xargs | grep -x '3xi8=2,-3,3 3xi8=1,-2,2'
func.func @rescale_methods_differ(%x: tensor<3x!one>) -> (tensor<3x!four>, tensor<3x!four>) {
  %0 = qgraph.requantize %x rescale <two_step, f32> : (tensor<3x!one>) -> tensor<3x!four>
  %1 = qgraph.requantize %x rescale <float, f32> : (tensor<3x!one>) -> tensor<3x!four>
  return %0, %1 : tensor<3x!four>, tensor<3x!four>
}

!w = !quant.uniform<i8:f32, 0.3>
!y = !quant.uniform<i8:f32, 0.7>

// RUN: quant-compile %s --entry=precision_changes_mantissa --kernels=loops --emit=loops | FileCheck %s --check-prefix=MANTISSA
// MANTISSA-DAG: 1472560321
// MANTISSA-DAG: 1472560299
func.func @precision_changes_mantissa(%a: tensor<2x!tenth>, %b: tensor<2x!w>) -> (tensor<2x!y>, tensor<2x!y>) {
  %0 = qgraph.mul %a, %b rescale <two_step, f64> : (tensor<2x!tenth>, tensor<2x!w>) -> tensor<2x!y>
  %1 = qgraph.mul %a, %b rescale <two_step, f32_product> : (tensor<2x!tenth>, tensor<2x!w>) -> tensor<2x!y>
  return %0, %1 : tensor<2x!y>, tensor<2x!y>
}

// The same at run time, and folded.
// RUN: %{run} --entry=folded_steps_equal_run_steps --input=f32=2.25 --input=f32=0.35 --input=f32=0.1 | xargs | grep -x 'i8=7 i8=4 f32=0'
// RUN: quant-compile %s --entry=folded_steps_equal_run_steps --bind=f32=2.25 --bind=f32=0.35 --bind=f32=0.1 --emit=graph | FileCheck %s --check-prefix=FOLDED
// FOLDED-DAG: dense<7> : tensor<i8>
// FOLDED-DAG: dense<4> : tensor<i8>
// FOLDED-DAG: dense<0.000000e+00> : tensor<f32>
func.func @folded_steps_equal_run_steps(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>) -> (tensor<!w>, tensor<!tenth>, tensor<f32>) {
  %ten = qgraph.constant dense<10.0> : tensor<f32>
  %one = qgraph.constant dense<1.0> : tensor<f32>
  %0 = qgraph.quantize %a rounding <ties_even> : (tensor<f32>) -> tensor<!w>
  %1 = qgraph.quantize %b rounding <ties_even> : (tensor<f32>) -> tensor<!tenth>
  %2 = qgraph.mul %c, %ten : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %3 = qgraph.sub %2, %one : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0, %1, %3 : tensor<!w>, tensor<!tenth>, tensor<f32>
}

// RUN: %{run} --entry=range_pair_folds_only_if_equal --input=2xui8=64,255 | xargs | grep -x '2xf32=0.00392[0-9]*,3 2xui8=64,255 2xui8=32,128'
// CHECK-LABEL: @range_pair_folds_only_if_equal
// CHECK-NOT: range_quantize
// CHECK: qgraph.lookup
// CHECK: return %{{.*}}, %arg0,
func.func @range_pair_folds_only_if_equal(%x: tensor<2xui8>) -> (!f, tensor<2xui8>, tensor<2xui8>) {
  %low = qgraph.constant dense<-1.0> : tensor<f32>
  %high = qgraph.constant dense<3.0> : tensor<f32>
  %higher = qgraph.constant dense<6.99> : tensor<f32>
  %0 = qgraph.range_dequantize %x, %low, %high {mode = #qgraph.range_mode<min_combined>} : (tensor<2xui8>, tensor<f32>, tensor<f32>) -> !f
  %1 = qgraph.range_dequantize %x, %low, %high {mode = #qgraph.range_mode<min_combined>} : (tensor<2xui8>, tensor<f32>, tensor<f32>) -> !f
  %2:3 = qgraph.range_quantize %0, %low, %high {minimum_range = 0.01 : f32, mode = #qgraph.range_mode<min_combined>} : (!f, tensor<f32>, tensor<f32>) -> (tensor<2xui8>, tensor<f32>, tensor<f32>)
  %3:3 = qgraph.range_quantize %1, %low, %higher {minimum_range = 0.01 : f32, mode = #qgraph.range_mode<min_combined>} : (!f, tensor<f32>, tensor<f32>) -> (tensor<2xui8>, tensor<f32>, tensor<f32>)
  return %0, %2#0, %3#0 : !f, tensor<2xui8>, tensor<2xui8>
}

// RUN: %{run} --entry=ops_keep_their_own_casts --input=2xf32=0.9,1000 | grep -x 2xf32=1,63.5
// RUN: quant-opt %s --canonicalize --cse | FileCheck %s --check-prefix=UPSTREAM
// UPSTREAM-LABEL: @ops_keep_their_own_casts
// UPSTREAM-NEXT: qgraph.quantize
// UPSTREAM-NEXT: qgraph.dequantize
func.func @ops_keep_their_own_casts(%x: !f) -> !f {
  %0 = qgraph.quantize %x rounding <ties_even> : (!f) -> tensor<2x!half>
  %1 = qgraph.dequantize %0 : (tensor<2x!half>) -> !f
  return %1 : !f
}
