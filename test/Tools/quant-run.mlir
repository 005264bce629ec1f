// RUN: rm -rf %t && mkdir %t && cd %t

// CHECK: 2x3xi16=1,2,3,4,5,-6
// CHECK-NEXT: f32=0.1
// DEFINE: %{a} = 2x3xi16=1,2,3,4,5,-6
// RUN: quant-run %s --input=%{a} --input=f32=0.1 | FileCheck %s
// RUN: quant-run %s --input=b=f32=0.1 --input='2x3xi16=1, 2, 3, 4, +5, -6' | FileCheck %s
// RUN: quant-opt %s --emit-bytecode | quant-run - --input=%{a} --input=f32=0.1 | FileCheck %s

// What it writes, it reads. An existing file wins over the inline form.
// RUN: quant-run %s --input=%{a} --input=f32=0.1 --output-dir=new/out | count 0
// RUN: cp new/out/out1.npy f32=7
// RUN: quant-run %s --input=a=new/out/out0.npy --input=f32=7 | FileCheck %s

// Version 2, big-endian, Fortran order.
// RUN: printf '\223NUMPY\002\000\067\000\000\000{"descr": ">i2", "fortran_order": True, "shape": (2,3)}\000\001\000\004\000\002\000\005\000\003\377\372' > other.npy
// RUN: quant-run %s --input=other.npy --input=f32=0.1 | FileCheck %s

// Text as Windows saves it.
// RUN: printf '\357\273\277' > 'my model.MLIR' && sed 's/$/\r/' %s >> 'my model.MLIR'
// RUN: quant-run 'my model.MLIR' --input=%{a} --input=f32=0.1 | FileCheck %s

// RUN: quant-run %s --benchmark | FileCheck %s --check-prefix=TIME --implicit-check-not=i16
// TIME: median latency: {{[0-9.]+}} us over {{[0-9]+}} runs

// DEFINE: %{refuse} = not quant-run 2>> errors
// RUN: %{refuse} missing.tflite
// ERROR: error: missing.tflite: cannot read the model: No such file
// RUN: touch empty.tflite && %{refuse} empty.tflite
// ERROR-NEXT: error: empty.tflite: the file is empty; expected a .tflite, .onnx, .pb, .pbtxt or .mlir model
// RUN: head -c 9000 %root/examples/digits.tflite > cut.tflite && %{refuse} cut.tflite
// ERROR-NEXT: error: cut.tflite: expected a whole .tflite flatbuffer; the file is cut off or damaged
// RUN: echo 'no model at all' > foreign.tflite && %{refuse} foreign.tflite
// ERROR-NEXT: error: foreign.tflite: expected a .tflite model, with 'TFL3' at byte 4
// RUN: %{refuse} other.npy
// ERROR-NEXT: error: other.npy: expected a .tflite, .onnx, .pb, .pbtxt or .mlir model
// RUN: echo 'qgraph.nothing' > bad.mlir && %{refuse} bad.mlir
// ERROR-NEXT: error: bad.mlir:1:1: custom op 'qgraph.nothing' is unknown

// RUN: %{refuse} %s --input=%{a}
// ERROR-NEXT: quant-run.mlir: input 'b': expected f32, got none; give it with --input
// RUN: %{refuse} %s --input=%{a} --input=f32=1 --input=f32=1
// ERROR-NEXT: expected 2 inputs, got 3
// RUN: %{refuse} %s --input=c=f32=1
// ERROR-NEXT: no input is named 'c'; expected 'a' or 'b'
// RUN: %{refuse} %s --input=b=f32=1 --input=b=f32=1
// ERROR-NEXT: input 'b' is given twice
// RUN: %{refuse} %s --input=other.npy --input=other.npy
// ERROR-NEXT: input 'b': expected f32, got 2x3xi16 from other.npy
// RUN: %{refuse} %s --input=%{a} --input=1xf32=1
// ERROR-NEXT: quant-run.mlir: input 'b': expected f32, got 1xf32
// RUN: %{refuse} %s --input=2x3xi16=1,2
// ERROR-NEXT: expected 6 values for 2x3xi16, got 2
// RUN: %{refuse} %s --input=i16=32768
// ERROR-NEXT: expected a value of type i16, got '32768'
// RUN: %{refuse} %s --input=2xint=1,2
// ERROR-NEXT: expected a type such as 2x2xi8
// RUN: %{refuse} %s --input=a=missing.npy
// ERROR-NEXT: error: missing.npy: cannot read the input
// RUN: %{refuse} %s --input=bad.mlir
// ERROR-NEXT: error: bad.mlir: expected a .npy file
// RUN: head -c 30 other.npy > cut.npy && %{refuse} %s --input=cut.npy
// ERROR-NEXT: error: cut.npy: expected the .npy header of a plain array
// RUN: head -c -1 other.npy > cut.npy && %{refuse} %s --input=cut.npy
// ERROR-NEXT: error: cut.npy: expected 12 bytes for 2x3xi16, found 11
// RUN: sed s/i2/f8/ other.npy > double.npy && %{refuse} %s --input=double.npy
// ERROR-NEXT: error: double.npy: expected 48 bytes for its float64 elements, found 12
// RUN: FileCheck %s --check-prefix=ERROR --implicit-check-not=unsupported < errors

// No CPU has both of these.
// RUN: %if x86_64 %{ not quant-run %s --benchmark --features=+xop,+avx512f 2>&1 | FileCheck %s --check-prefix=CPU %}
// CPU: error: cannot run code for '{{.*}}' here: this CPU lacks

func.func @main(%a: tensor<2x3xi16> {qgraph.name = "a"}, %b: tensor<f32> {qgraph.name = "b"}) -> (tensor<2x3xi16>, tensor<f32>) {
  return %a, %b : tensor<2x3xi16>, tensor<f32>
}
