// RUN: quant-opt %s --lower-fake-quant | FileCheck %s --check-prefix=IR --implicit-check-not=qgraph.fake_quant
// DEFINE: %{run} = quant-run %s --input=5xf32=-2,-0.5,0.5,1.25,9
// RUN: %{run} --input=f32=-1.25 --input=f32=1.75 | FileCheck %s --match-full-lines
// RUN: %{run} --input=f32=-1.25 --input=f32=1.75 --kernels=loops | FileCheck %s --match-full-lines
// RUN: not %{run} --input=f32=1 --input=f32=0 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: a quantization range is reversed
// IR: qgraph.map

!t = tensor<5xf32>
!s = tensor<f32>

// Two bits nudge [-1.25, 1.75] to the levels -1, 0, 1 and 2.
func.func @main(%x: !t, %min: !s, %max: !s) -> (!t, !t, !t, !s, !s, !t) {
  // CHECK: 5xf32=-1,0,1,1,2
  %0 = qgraph.fake_quant %x, %min, %max {form = #qgraph.fake_quant_form<vars>, num_bits = 2} : (!t, !s, !s) -> !t
  // A range that was never set gives zeros.
  // CHECK: 5xf32=0,0,0,0,0
  %zero = qgraph.constant dense<0.0> : !s
  %1 = qgraph.fake_quant %x, %zero, %zero {form = #qgraph.fake_quant_form<vars>, num_bits = 8} : (!t, !s, !s) -> !t
  // CHECK: 5xf32=-0,-0.5,0.5,1.25,0
  // CHECK: f32=-2
  // CHECK: f32=9
  %2:3 = qgraph.fake_quant_grad %x, %x, %min, %max {form = #qgraph.fake_quant_form<vars>, num_bits = 2} : (!t, !t, !s, !s) -> (!t, !s, !s)
  // The codes -2 to 1 reach 1.75 with a step of 1.75.
  // CHECK: 5xf32=-1.75,{{-?0}},0,1.75,1.75
  %3 = qgraph.fake_quant_scaled %x, %min, %max {num_bits = 2, range_given, signed_input} : (!t, !s, !s) -> !t
  return %0, %1, %2#0, %2#1, %2#2, %3 : !t, !t, !t, !s, !s, !t
}
