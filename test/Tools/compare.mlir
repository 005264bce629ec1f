// DEFINE: %{exits-3} = %python -c "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]) != 3)"
// DEFINE: %{input} = --input=1x2xi8=10,100
// RUN: rm -rf %t && mkdir %t && cd %t

// RUN: quant-run %s %{input} --dump-tensors=before | FileCheck %s --check-prefix=OUTPUT
// RUN: FileCheck %s --check-prefix=INDEX < before/index.json
// OUTPUT: 1x2xf32=100,127{{$}}
// OUTPUT-NOT: =
// INDEX:      {"file":"0000.npy","name":"../a/b","scales":[1],"zero_points":[0]}
// INDEX-NEXT: {"file":"0001.npy","name":"middle",
// INDEX-NEXT: {"file":"0002.npy","name":"../a/b",
// INDEX-NEXT: {"file":"0003.npy","name":"last"}

// RUN: quant-run %s %{input} --compare=before --kernels=loops | FileCheck %s --check-prefix=SAME
// SAME: no difference

// RUN: sed 's/\[3, 0\]/[6, 0]/' %s > changed.mlir
// RUN: %{exits-3} quant-run changed.mlir %{input} --compare=before | FileCheck %s --check-prefix=CHANGED
// CHANGED:      0 0 of 2 0 steps inf 50.0% ../a/b
// CHANGED-NEXT: 1 1 of 2 60 steps 7.4 50.0% middle
// CHANGED:      first difference: tensor 1, 'middle'

// Another runtime's folder needs only names and files, and may hold real values.
// RUN: mkdir other && echo '[{"file": "x.npy", "name": "middle"}]' > other/index.json
// RUN: %python %S/Inputs/npy.py '<f4' 1,2 60.5,127 > other/x.npy
// RUN: %{exits-3} quant-run %s %{input} --compare=other | FileCheck %s --check-prefix=OTHER
// OTHER: 1 1 of 2 0.5 steps
// OTHER: without a counterpart: 3 of this run, 0 of the other
// RUN: echo '[{"file": "x.npy", "name": "unknown"}]' > other/index.json
// RUN: not quant-run %s %{input} --compare=other 2>&1 | grep "error: no tensor to compare with"

// RUN: quant-run %s %{input} --expect=before/0003.npy
// RUN: %{exits-3} quant-run changed.mlir %{input} --expect=before/0003.npy
// RUN: %{exits-3} quant-run %s %{input} --expect=2xf32=100,127
// RUN: %{exits-3} quant-run %s %{input} --expect=1x2xf32=100.25,127
// RUN: quant-run %s %{input} --expect=1x2xf32=100.25,127 --tolerance=0.25

!q = !quant.uniform<i8:f32, 1.0>
!t = tensor<1x2x!q>
func.func @main(%x: !t) -> tensor<1x2xf32> {
  %w = qgraph.constant dense<[[3, 0], [0, 1]]> : tensor<2x2xi8> as tensor<2x2x!q>
  %0 = qgraph.add %x, %x rescale <two_step, f64> : (!t, !t) -> !t loc("../a/b")
  %1 = qgraph.matmul %0, %w rescale <two_step, f64> : (!t, tensor<2x2x!q>) -> !t loc("middle")
  %2 = qgraph.requantize %1 clamp [100, 127] rescale <two_step, f64> : (!t) -> !t loc("../a/b")
  %3 = qgraph.dequantize %2 : (!t) -> tensor<1x2xf32> loc("last")
  return %3 : tensor<1x2xf32>
}
