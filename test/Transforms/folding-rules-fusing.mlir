// The counter-examples of docs/folding.md that fusing must respect.

// RUN: quant-opt %s --fuse-qdq --explain-folds --mlir-disable-threading 2> %t | FileCheck %s
// RUN: grep 'refused [fc]' %t | FileCheck %s --check-prefix=WHY
// DEFINE: %{run} = quant-run %s --fold=integer

!one = !quant.uniform<i8:f32, 1.0>
!half = !quant.uniform<i8:f32, 0.5>
!quarter = !quant.uniform<i8:f32, 0.25>
!f = tensor<1x1xf32>
!row = tensor<1x2xf32>
!column = tensor<2x1xf32>

// RUN: %{run} --entry=second_reader --input=1xi8=1 --input=1xi8=0 | xargs | grep -x '1xi8=1 1xf32=0.3'
// WHY: 'read_twice': refused fuse: the float result has another reader
!fine = !quant.uniform<i8:f32, 0.3>
func.func @second_reader(%x: tensor<1x!fine>, %y: tensor<1x!fine>) -> (tensor<1x!half>, tensor<1xf32>) {
  %0 = qgraph.dequantize %x : (tensor<1x!fine>) -> tensor<1xf32>
  %1 = qgraph.dequantize %y : (tensor<1x!fine>) -> tensor<1xf32>
  %2 = qgraph.add %0, %1 : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32> loc("read_twice")
  %3 = qgraph.quantize %2 rounding <ties_even> : (tensor<1xf32>) -> tensor<1x!half>
  return %3, %2 : tensor<1x!half>, tensor<1xf32>
}

// RUN: %{run} --entry=scales_along_the_sum --input=1x2xi8=1,1 | grep -x 1x1xi8=11
// WHY: 'along_sum': refused fuse: the weights' scales vary along a summed axis
!rows = !quant.uniform<i8:f32:0, {1.0, 10.0}>
func.func @scales_along_the_sum(%x: tensor<1x2x!one>) -> tensor<1x1x!one> {
  %w = qgraph.constant dense<1> : tensor<2x1xi8> as tensor<2x1x!rows>
  %0 = qgraph.dequantize %x : (tensor<1x2x!one>) -> !row
  %1 = qgraph.dequantize %w : (tensor<2x1x!rows>) -> !column
  %2 = qgraph.matmul %0, %1 : (!row, !column) -> !f loc("along_sum")
  %3 = qgraph.quantize %2 rounding <ties_even> : (!f) -> tensor<1x1x!one>
  return %3 : tensor<1x1x!one>
}

// The bias is 100 at the scale 0.5.
// RUN: %{run} --entry=bias_is_rescaled --input=1x1xi8=0 | grep -x 1x1xi8=50
// CHECK-LABEL: @bias_is_rescaled
// CHECK: qgraph.constant dense<200> : tensor<1xi32>
// CHECK: qgraph.matmul %arg0, {{.*}} rescale <float, f32>
func.func @bias_is_rescaled(%x: tensor<1x1x!half>) -> tensor<1x1x!one> {
  %w = qgraph.constant dense<1> : tensor<1x1xi8> as tensor<1x1x!half>
  %b = qgraph.constant dense<100> : tensor<1xi8> as tensor<1x!half>
  %0 = qgraph.dequantize %x : (tensor<1x1x!half>) -> !f
  %1 = qgraph.dequantize %w : (tensor<1x1x!half>) -> !f
  %2 = qgraph.dequantize %b : (tensor<1x!half>) -> tensor<1xf32>
  %3 = qgraph.matmul %0, %1, %2 : (!f, !f, tensor<1xf32>) -> !f
  %4 = qgraph.quantize %3 rounding <ties_even> : (!f) -> tensor<1x1x!one>
  return %4 : tensor<1x1x!one>
}

// RUN: %{run} --entry=bias_too_fine --input=1x1xi8=1 | grep -x 1x1xi8=6
// WHY: 'fine_bias': refused fuse: rounding the bias would cost more than half a step in channel 0
func.func @bias_too_fine(%x: tensor<1x1x!one>) -> tensor<1x1x!quarter> {
  %w = qgraph.constant dense<1> : tensor<1x1xi8> as tensor<1x1x!one>
  %b = qgraph.constant dense<0.4> : tensor<1xf32>
  %0 = qgraph.dequantize %x : (tensor<1x1x!one>) -> !f
  %1 = qgraph.dequantize %w : (tensor<1x1x!one>) -> !f
  %2 = qgraph.matmul %0, %1, %b : (!f, !f, tensor<1xf32>) -> !f loc("fine_bias")
  %3 = qgraph.quantize %2 rounding <ties_even> : (!f) -> tensor<1x1x!quarter>
  return %3 : tensor<1x1x!quarter>
}

// Constant weights take a larger scale. Others cannot.
// RUN: %{run} --entry=bias_beyond_int32 --input=1x1xi8=9 --input=1x1xi8=9 | xargs | grep -x '1x1xi8=20 1x1xi8=20'
// CHECK-LABEL: @bias_beyond_int32
// CHECK: qgraph.matmul %arg0, {{.*}} rescale <float, f32>
// WHY: 'large_bias': refused fuse: the sum could overflow int32 in channel 0
!tiny = !quant.uniform<i8:f32, 1.0e-9>
func.func @bias_beyond_int32(%x: tensor<1x1x!half>, %late: tensor<1x1x!tiny>) -> (tensor<1x1x!quarter>, tensor<1x1x!quarter>) {
  %w = qgraph.constant dense<100> : tensor<1x1xi8> as tensor<1x1x!tiny>
  %b = qgraph.constant dense<5.0> : tensor<1xf32>
  %0 = qgraph.dequantize %x : (tensor<1x1x!half>) -> !f
  %1 = qgraph.dequantize %w : (tensor<1x1x!tiny>) -> !f
  %2 = qgraph.matmul %0, %1, %b : (!f, !f, tensor<1xf32>) -> !f
  %3 = qgraph.quantize %2 rounding <ties_even> : (!f) -> tensor<1x1x!quarter>
  %4 = qgraph.dequantize %late : (tensor<1x1x!tiny>) -> !f
  %5 = qgraph.matmul %0, %4, %b : (!f, !f, tensor<1xf32>) -> !f loc("large_bias")
  %6 = qgraph.quantize %5 rounding <ties_even> : (!f) -> tensor<1x1x!quarter>
  return %3, %6 : tensor<1x1x!quarter>, tensor<1x1x!quarter>
}

// 65793 terms of 255 * 128 fit, and one more does not.
// CHECK-LABEL: @sum_fits
// CHECK: qgraph.matmul %arg0, {{.*}} rescale <float, f32>
!bytes = !quant.uniform<u8:f32, 1.0>
func.func @sum_fits(%x: tensor<1x65793x!bytes>) -> tensor<1x1x!one> {
  %w = qgraph.constant dense<-128> : tensor<65793x1xi8> as tensor<65793x1x!one>
  %0 = qgraph.dequantize %x : (tensor<1x65793x!bytes>) -> tensor<1x65793xf32>
  %1 = qgraph.dequantize %w : (tensor<65793x1x!one>) -> tensor<65793x1xf32>
  %2 = qgraph.matmul %0, %1 : (tensor<1x65793xf32>, tensor<65793x1xf32>) -> !f
  %3 = qgraph.quantize %2 rounding <ties_even> : (!f) -> tensor<1x1x!one>
  return %3 : tensor<1x1x!one>
}

// WHY: 'long_sum': refused fuse: the sum could overflow int32 in channel 0
func.func @sum_overflows(%x: tensor<1x65794x!bytes>) -> tensor<1x1x!one> {
  %w = qgraph.constant dense<-128> : tensor<65794x1xi8> as tensor<65794x1x!one>
  %0 = qgraph.dequantize %x : (tensor<1x65794x!bytes>) -> tensor<1x65794xf32>
  %1 = qgraph.dequantize %w : (tensor<65794x1x!one>) -> tensor<65794x1xf32>
  %2 = qgraph.matmul %0, %1 : (tensor<1x65794xf32>, tensor<65794x1xf32>) -> !f loc("long_sum")
  %3 = qgraph.quantize %2 rounding <ties_even> : (!f) -> tensor<1x1x!one>
  return %3 : tensor<1x1x!one>
}

// RUN: %{run} --entry=pairs_do_not_saturate --input=1x2xui8=255,255 | grep -x 1x1xi8=65
// CHECK-LABEL: @pairs_do_not_saturate
// CHECK: qgraph.matmul %arg0, {{.*}} rescale <float, f32>
!thousand = !quant.uniform<i8:f32, 1000.0>
func.func @pairs_do_not_saturate(%x: tensor<1x2x!bytes>) -> tensor<1x1x!thousand> {
  %w = qgraph.constant dense<127> : tensor<2x1xi8> as tensor<2x1x!one>
  %0 = qgraph.dequantize %x : (tensor<1x2x!bytes>) -> !row
  %1 = qgraph.dequantize %w : (tensor<2x1x!one>) -> !column
  %2 = qgraph.matmul %0, %1 : (!row, !column) -> !f
  %3 = qgraph.quantize %2 rounding <ties_even> : (!f) -> tensor<1x1x!thousand>
  return %3 : tensor<1x1x!thousand>
}

// RUN: %{run} --entry=add_rounds_once --input=i8=1 --input=i8=1 | grep -x i8=1
// CHECK-LABEL: @add_rounds_once
// CHECK-NEXT: qgraph.add %arg0, %arg1 rescale <float, f32>
!addend = !quant.uniform<i8:f32, 0.4>
func.func @add_rounds_once(%x: tensor<!addend>, %y: tensor<!addend>) -> tensor<!one> {
  %0 = qgraph.dequantize %x : (tensor<!addend>) -> tensor<f32>
  %1 = qgraph.dequantize %y : (tensor<!addend>) -> tensor<f32>
  %2 = qgraph.add %0, %1 : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %3 = qgraph.quantize %2 rounding <ties_even> : (tensor<f32>) -> tensor<!one>
  return %3 : tensor<!one>
}

// In float the sum is 16777216 + 1 - 16777216.
// RUN: %{run} --entry=float_is_no_oracle --input=1x2xi8=1,-1 | grep -x 1x1xi8=0
// RUN: %{run} --entry=float_is_no_oracle --input=1x2xi8=1,0 | grep -x 1x1xi8=1
// RUN: quant-run %s --fold=exact --entry=float_is_no_oracle --input=1x2xi8=1,0 | grep -x 1x1xi8=0
func.func @float_is_no_oracle(%x: tensor<1x2x!one>) -> tensor<1x1x!one> {
  %w = qgraph.constant dense<1> : tensor<2x1xi8> as tensor<2x1x!one>
  %b = qgraph.constant dense<16777216.0> : tensor<1xf32>
  %0 = qgraph.dequantize %x : (tensor<1x2x!one>) -> !row
  %1 = qgraph.dequantize %w : (tensor<2x1x!one>) -> !column
  %2 = qgraph.matmul %0, %1, %b : (!row, !column, tensor<1xf32>) -> !f
  %3 = qgraph.sub %2, %b : (!f, tensor<1xf32>) -> !f
  %4 = qgraph.quantize %3 rounding <ties_even> : (!f) -> tensor<1x1x!one>
  return %4 : tensor<1x1x!one>
}

!s = tensor<f32>

// CHECK-LABEL: @fake_quant_range_is_nudged
// CHECK: qgraph.quantize {{.*}}!quant.uniform<u8:f32, 0.00784313{{[0-9]*}}:127>
// CHECK: qgraph.quantize {{.*}}!quant.uniform<u8<0:15>:f32, 0.2000000{{[0-9]*}}:3>
// CHECK: qgraph.quantize {{.*}}!quant.uniform<u8:f32, 0.4352941{{[0-9]*}}>
// CHECK: qgraph.fake_quant
// WHY: 'unset': refused cast-fake-quant: the range is empty or reversed
func.func @fake_quant_range_is_nudged(%x: !f) -> (!f, !f, !f, !f) {
  %a = qgraph.constant dense<-1.0> : !s
  %b = qgraph.constant dense<1.0> : !s
  %c = qgraph.constant dense<-0.5> : !s
  %d = qgraph.constant dense<2.5> : !s
  %e = qgraph.constant dense<12.0> : !s
  %g = qgraph.constant dense<123.0> : !s
  %zero = qgraph.constant dense<0.0> : !s
  %0 = qgraph.fake_quant %x, %a, %b {form = #qgraph.fake_quant_form<args>, num_bits = 8} : (!f, !s, !s) -> !f
  %1 = qgraph.fake_quant %x, %c, %d {form = #qgraph.fake_quant_form<args>, num_bits = 4} : (!f, !s, !s) -> !f
  %2 = qgraph.fake_quant %x, %e, %g {form = #qgraph.fake_quant_form<args>, num_bits = 8} : (!f, !s, !s) -> !f
  %3 = qgraph.fake_quant %x, %zero, %zero {form = #qgraph.fake_quant_form<vars>, num_bits = 8} : (!f, !s, !s) -> !f loc("unset")
  return %0, %1, %2, %3 : !f, !f, !f, !f
}

// RUN: %{run} --entry=fake_quant_levels_become_storage_range --input=1x2xf32=-200,100 | xargs | grep -x '1x2xf32=-127,100 1x2xf32=0,15'
// RUN: quant-opt %s --fold-qdq | FileCheck %s --check-prefix=EXACT
// EXACT-LABEL: @fake_quant_levels_become_storage_range
// EXACT-COUNT-2: qgraph.fake_quant
// CHECK-LABEL: @fake_quant_levels_become_storage_range
// CHECK: qgraph.quantize {{.*}}<ties_up>{{.*}}u8<1:255>
// CHECK: qgraph.quantize {{.*}}<ties_up>{{.*}}u8<0:15>
func.func @fake_quant_levels_become_storage_range(%x: !row) -> (!row, !row) {
  %a = qgraph.constant dense<-127.0> : !s
  %b = qgraph.constant dense<127.0> : !s
  %c = qgraph.constant dense<0.0> : !s
  %d = qgraph.constant dense<15.0> : !s
  %0 = qgraph.fake_quant %x, %a, %b {form = #qgraph.fake_quant_form<args>, narrow_range, num_bits = 8} : (!row, !s, !s) -> !row
  %1 = qgraph.fake_quant %x, %c, %d {form = #qgraph.fake_quant_form<args>, num_bits = 4} : (!row, !s, !s) -> !row
  return %0, %1 : !row, !row
}
