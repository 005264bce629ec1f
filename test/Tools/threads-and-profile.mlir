// DEFINE: %{run} = quant-run %s --input=%t/in/out0.npy --entry=main
// RUN: rm -rf %t && quant-run %s --entry=image --output-dir=%t/in

// Both layers are divided, and the bytes do not depend on it.
// RUN: quant-compile %s --emit=loops | FileCheck %s --check-prefix=PARTS
// PARTS: qgraph.max_parts = array<i64: {{([2-9]|[1-9][0-9])}}, {{([2-9]|[1-9][0-9])}}>
// RUN: %{run} --kernels=loops --output-dir=%t/loops
// RUN: %{run} --threads=2 --output-dir=%t/2 && cmp %t/loops/out0.npy %t/2/out0.npy
// RUN: %{run} --threads=7 --output-dir=%t/7 && cmp %t/loops/out0.npy %t/7/out0.npy
// RUN: not %{run} --threads=0 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: error: --threads: expected a number from 1 to 1024, got 0

// RUN: quant-run %s --profile | FileCheck %s --check-prefix=TABLE
// TABLE: layer time, us share GMAC/s kernel shapes name
// TABLE-NEXT: 0 {{.*}}% {{.*}} conv2d_{{.*}} 1x96x96x16, 32x2x2x16 -> 1x96x96x32 first
// TABLE-NEXT: 1 {{.*}}% transpose_{{.*}} 1x96x96x32 -> 1x96x96x32 second\n
// TABLE-NEXT: total

// RUN: %{run} --profile=json --threads=2 --output-dir=%t/timed | %python -m json.tool | FileCheck %s --check-prefix=JSON
// RUN: cmp %t/loops/out0.npy %t/timed/out0.npy
// JSON: "multiply_adds": 18874368,
// JSON-NEXT: "name": "first",
// JSON: "name": "second\n",
// JSON: "total_us":

// RUN: quant-compile %s --target=aarch64-linux-gnu --features=+dotprod --emit=asm | grep sdot
// RUN: not quant-compile %s --target=i686-linux-gnu -o %t/x.o 2>&1 | grep 'is unsupported: it must be little-endian'

!q = !quant.uniform<i8:f32, 0.5:-3>
!w = !quant.uniform<i8:f32, 0.01>

func.func @main(%x: tensor<1x96x96x16x!q>) -> tensor<1x96x96x32x!q> {
  %w = qgraph.constant dense<3> : tensor<32x2x2x16xi8> as tensor<32x2x2x16x!w>
  %0 = qgraph.conv2d %x, %w same_padding rescale <two_step, f64> : (tensor<1x96x96x16x!q>, tensor<32x2x2x16x!w>) -> tensor<1x96x96x32x!q> loc("first")
  %1 = qgraph.transpose %0 [0, 2, 1, 3] : (tensor<1x96x96x32x!q>) -> tensor<1x96x96x32x!q> loc("second\n")
  return %1 : tensor<1x96x96x32x!q>
}

func.func @image() -> tensor<1x96x96x16xi8> {
  %zero = qgraph.constant dense<0> : tensor<i64>
  %one = qgraph.constant dense<1> : tensor<i64>
  %count = qgraph.constant dense<147456> : tensor<i64>
  %shape = qgraph.constant dense<[1, 96, 96, 16]> : tensor<4xi64>
  %0 = qgraph.sequence %zero, %count, %one : (tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<147456xi64>
  %1 = qgraph.map %0 : (tensor<147456xi64>) -> tensor<147456xi8> {
  ^element(%i: i64):
    %prime = arith.constant 251 : i64
    %square = arith.muli %i, %i : i64
    %rest = arith.remui %square, %prime : i64
    %byte = arith.trunci %rest : i64 to i8
    qgraph.yield %byte : i8
  }
  %2 = qgraph.reshape %1, %shape : (tensor<147456xi8>, tensor<4xi64>) -> tensor<1x96x96x16xi8>
  return %2 : tensor<1x96x96x16xi8>
}
