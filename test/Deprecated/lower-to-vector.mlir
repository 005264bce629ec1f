// RUN: quant-opt %s --lower-to-vector | FileCheck %s -DTARGET=portable --implicit-check-not=call_intrinsic
// RUN: quant-opt %s --lower-to-vector=cpu=haswell | FileCheck %s -DTARGET=avx2 --check-prefixes=CHECK,AVX2
// RUN: quant-opt %s --lower-to-vector="cpu=haswell features=+avxvnni" | FileCheck %s -DTARGET=avxvnni --check-prefixes=CHECK,VNNI
// RUN: quant-opt %s --lower-to-vector=cpu=skylake-avx512 | FileCheck %s -DTARGET=avx512
// RUN: quant-opt %s --lower-to-vector=cpu=cascadelake | FileCheck %s -DTARGET=avx512vnni --check-prefixes=CHECK,VNNI
// RUN: quant-opt %s --lower-to-vector=cpu=znver4 | FileCheck %s -DTARGET=avx512vbmi --check-prefixes=CHECK,VNNI,VBMI
// RUN: quant-opt %s --lower-to-vector="triple=aarch64-linux-gnu cpu=generic" | FileCheck %s -DTARGET=neon
// RUN: not quant-opt %s --lower-to-vector=cpu=z80 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not quant-opt %s --lower-to-vector=features=avx2 2>&1 | FileCheck %s --check-prefix=FEATURE

// CPU: error: unknown CPU 'z80'
// FEATURE: error: unknown CPU feature 'avx2'; expected one such as +avx2

!q = !quant.uniform<i8:f32, 0.05:-3>
!w = !quant.uniform<i8:f32, 0.01>
!t = tensor<1x8x8x32x!q>

// CHECK: func.func private @conv2d_[[TARGET]]_0(
// AVX2: llvm.call_intrinsic "llvm.x86.avx2.pmadd.wd"
// VNNI: llvm.call_intrinsic "llvm.x86.avx512.vpdpbusd.
// VBMI: llvm.call_intrinsic "llvm.x86.avx512.vpermi2var.qi.512"

// CHECK-LABEL: func.func @main(
// CHECK: call @conv2d_[[TARGET]]_0(
// CHECK: call @depthwise_conv2d_[[TARGET]]_1(
// CHECK: call @linear_add_[[TARGET]]_2(
// CHECK: call @mul_[[TARGET]]_3(
// CHECK: call @lookup_[[TARGET]]_4(
// CHECK: call @max_pool_[[TARGET]]_5(
// CHECK: call @average_pool_[[TARGET]]_6(
// CHECK: call @mean_[[TARGET]]_7(
// CHECK: call @matmul_[[TARGET]]_8(
// CHECK: call @matmul_[[TARGET]]_9(
// CHECK: call @dequantize_[[TARGET]]_10(
func.func @main(%x: !t, %late: tensor<32x4x!w>) -> tensor<1x4xf32> {
  %conv = qgraph.constant dense<1> : tensor<32x2x2x32xi8> as tensor<32x2x2x32x!w>
  %depthwise = qgraph.constant dense<1> : tensor<1x3x3x32xi8> as tensor<1x3x3x32x!w>
  %dense = qgraph.constant dense<1> : tensor<32x32xi8> as tensor<32x32x!w>
  %table = qgraph.constant dense<1> : tensor<256xi8> as tensor<256x!q>
  %axes = qgraph.constant dense<[1, 2]> : tensor<2xi32>
  %0 = qgraph.conv2d %x, %conv same_padding rescale <two_step, f64> : (!t, tensor<32x2x2x32x!w>) -> !t
  %1 = qgraph.depthwise_conv2d %0, %depthwise same_padding rescale <two_step, f64> : (!t, tensor<1x3x3x32x!w>) -> !t
  %2 = qgraph.add %1, %x rescale <two_step, f64> : (!t, !t) -> !t
  %3 = qgraph.mul %2, %x rescale <two_step, f32> : (!t, !t) -> !t
  %4 = qgraph.lookup %3, %table : (!t, tensor<256x!q>) -> !t
  %5 = qgraph.max_pool %4 window [2, 2] same_padding : (!t) -> !t
  %6 = qgraph.average_pool %5 window [2, 2] same_padding : (!t) -> !t
  %7 = qgraph.mean %6, %axes rescale <two_step, f64> : (!t, tensor<2xi32>) -> tensor<1x32x!q>
  %8 = qgraph.matmul %7, %dense rescale <two_step, f64> : (tensor<1x32x!q>, tensor<32x32x!w>) -> tensor<1x32x!q>
  %9 = qgraph.matmul %8, %late rescale <two_step, f64> : (tensor<1x32x!q>, tensor<32x4x!w>) -> tensor<1x4x!q>
  %10 = qgraph.dequantize %9 : (tensor<1x4x!q>) -> tensor<1x4xf32>
  return %10 : tensor<1x4xf32>
}
