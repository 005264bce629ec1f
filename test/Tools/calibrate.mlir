// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{npy} = %python %S/Inputs/npy.py
// DEFINE: %{zip} = > x.npy && %python -m zipfile -c samples.npz x.npy
// DEFINE: %{calibrate} = quant-translate --import %s --calibrate=samples.npz

// The input's steps are then 1/8, so these samples are exact.
// RUN: %{npy} '<f4' 2,1,2 0,31.875,1,2 %{zip}
// RUN: %{calibrate} --calibrate-ranges=min-max -o int8.mlir
// RUN: quant-compile int8.mlir --emit=graph | FileCheck %s
// CHECK: qgraph.quantize {{.*}}<u8:f32, 1.250000e-01>
// RUN: quant-run int8.mlir --input=1x2xf32=1,2.01 --expect=1x2xf32=-127,254 --tolerance=0.001
// RUN: quant-compile %s --calibrate=samples.npz -o net.o --report=report.html
// RUN: grep -A 4 'Quantization error' report.html | grep '<td>dense'

// RUN: not %{calibrate} --keep-float=dense 2> errors
// RUN: not quant-translate --import %s --keep-int16=dense 2>> errors
// RUN: not quant-translate --import %s --calibrate=none.npz 2>> errors
// RUN: not quant-translate --import %s --calibrate=x.npy 2>> errors
// RUN: %{npy} '<f4' 2,1,2 0,1,nan,2 %{zip} && not %{calibrate} 2>> errors
// RUN: %{npy} '<f4' 1,3 0,1,2 %{zip} && not %{calibrate} 2>> errors
// RUN: echo text %{zip} && not %{calibrate} 2>> errors
// RUN: FileCheck %s --check-prefix=ERRORS < errors
// ERRORS:      there is nothing to quantize
// ERRORS-NEXT: need --calibrate
// ERRORS-NEXT: none.npz: cannot read the samples
// ERRORS-NEXT: x.npy: expected a .npz file
// ERRORS-NEXT: the samples of input 'x' are not finite: see sample 1
// ERRORS-NEXT: the samples of input 'x' are 1x3xf32; expected any number of 1x2xf32
// ERRORS-NEXT: samples.npz: 'x': expected a .npy file

func.func @main(%x: tensor<1x2xf32> {qgraph.name = "x"}) -> tensor<1x2xf32> {
  %w = qgraph.constant dense<[[127.0, 0.0], [-127.0, 127.0]]> : tensor<2x2xf32>
  %y = qgraph.matmul %x, %w : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32> loc("dense")
  return %y : tensor<1x2xf32>
}
