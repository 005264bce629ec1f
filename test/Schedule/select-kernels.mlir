// DEFINE: %{options} =
// DEFINE: %{select} = quant-opt %s --form-dispatches --select-target="%{options}" --place-tensors --select-kernels

// RUN: %{select} | FileCheck %s -DKERNELS=portable -DBYTES=pairs -DLANES=pairs -DWORDS=pairs
// REDEFINE: %{options} = cpu=haswell
// RUN: %{select} | FileCheck %s -DKERNELS=avx2 -DBYTES=vpmaddwd -DLANES=vpmaddwd -DWORDS=vpmaddwd
// REDEFINE: %{options} = cpu=haswell features=+avxvnni
// RUN: %{select} | FileCheck %s -DKERNELS=avxvnni -DBYTES=vpdpbusd -DLANES=vpdpbusd -DWORDS=vpdpwssd
// RUN: %{select} | grep 'cpu = "haswell", features = "+avxvnni"'
// REDEFINE: %{options} = cpu=cascadelake
// RUN: %{select} | FileCheck %s -DKERNELS=avx512vnni -DBYTES=vpdpbusd -DLANES=vpdpbusd -DWORDS=vpdpwssd
// REDEFINE: %{options} = triple=aarch64-linux-gnu cpu=cortex-a53
// RUN: %{select} | FileCheck %s -DKERNELS=neon -DBYTES=smlal -DLANES=words -DWORDS=words
// REDEFINE: %{options} = triple=aarch64-linux-gnu cpu=neoverse-n1
// RUN: %{select} | FileCheck %s -DKERNELS=neondot -DBYTES=sdot -DLANES=sdot -DWORDS=words
// REDEFINE: %{options} = triple=aarch64-linux-gnu cpu=neoverse-v1
// RUN: %{select} | FileCheck %s -DKERNELS=i8mm -DBYTES=smmla -DLANES=sdot -DWORDS=words

// CHECK: kernels = "[[KERNELS]]"
// CHECK: plan #qexec.conv<microkernel = "[[BYTES]]"
// CHECK: plan #qexec.depthwise<microkernel = "[[LANES]]"
// CHECK: plan #qexec.elementwise<linear_offset =
// CHECK: plan #qexec.elementwise<{{(float_scale = true)?}}>
// CHECK-COUNT-4: plan #qexec.vector
// CHECK: plan #qexec.conv<{{.*}} pixels = 1,
// CHECK: plan #qexec.product<microkernel = "[[WORDS]]", rows = 1>
// CHECK: plan #qexec.vector

// Work is divided as far as it is worth it.
// REDEFINE: %{options} =
// RUN: %{select}=cycles-per-part=1000 | FileCheck %s --check-prefix=PARTS
// PARTS: outs(%t0) parts 34 plan #qexec.conv
// PARTS: outs(%out0) plan

// A plan that is there stays, unless loops are asked for.
// RUN: %{select} --select-target=cpu=haswell --select-kernels | FileCheck %s -DKERNELS=portable -DBYTES=pairs -DLANES=pairs -DWORDS=pairs
// RUN: %{select} --place-scratch --pack-weights --select-target=loops | FileCheck %s --check-prefix=LOOPS
// LOOPS-COUNT-11: outs(%{{[a-z0-9]*}}) plan #qexec.loops

!q = !quant.uniform<i8:f32, 0.05:-3>
!w = !quant.uniform<i8:f32, 0.01>
!t = tensor<1x8x8x32x!q>

func.func @main(%x: !t, %late: tensor<32x4x!w>) -> tensor<1x4xf32> {
  %conv = qgraph.constant dense<100> : tensor<32x2x2x32xi8> as tensor<32x2x2x32x!w>
  %depthwise = qgraph.constant dense<100> : tensor<1x3x3x32xi8> as tensor<1x3x3x32x!w>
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
