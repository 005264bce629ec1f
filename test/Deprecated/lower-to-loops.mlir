// RUN: quant-opt %s --lower-to-loops | FileCheck %s
// RUN: quant-opt %s --lower-to-loops --lower-to-llvm | FileCheck %s --check-prefix=LLVM --implicit-check-not=memref. --implicit-check-not=malloc

!q = !quant.uniform<i8:f32, 0.5:-3>
!t = tensor<100x!q>

// CHECK: func.func private @add_loops_0(
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel"]

// Three intermediates overwrite each other, the view takes no space, and the
// last layer writes the output.
// CHECK-LABEL: func.func @chain(%arg0: memref<100xi8>, %arg1: memref<100xi8>, %arg2: memref<100xi8>, %arg3: index,
// CHECK-SAME: qgraph.num_inputs = 1 : i64, {{.*}} qgraph.workspace_size = 100 : i64}
// CHECK-NEXT: scf.index_switch %arg3
// CHECK: %[[A:.*]] = memref.view %arg2[%c0]
// CHECK-NEXT: call @add_loops_0(%arg0, %arg0, %[[A]])
// CHECK: %[[B:.*]] = memref.view %arg2[%c0]
// CHECK-NEXT: call @add_loops_1(%arg0, %[[B]])
// CHECK: %[[C:.*]] = memref.view %arg2[%c0]
// CHECK-NEXT: call @add_loops_2(%arg0, %[[C]])
// CHECK: call @mul_loops_3({{.*}}, %arg1)

// The two sums that work in place share their code.
// LLVM: llvm.func @add_loops_1(
// LLVM-NOT: llvm.func @add
// LLVM: llvm.func @chain(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: i64,
// LLVM: llvm.call @add_loops_1(
// LLVM-NOT: llvm.call @add_loops_2(
func.func @chain(%x: !t) -> tensor<10x10x!q> {
  %shape = qgraph.constant dense<10> : tensor<2xi32>
  %0 = qgraph.add %x, %x rescale <two_step, f64> : (!t, !t) -> !t
  %1 = qgraph.add %0, %x rescale <two_step, f64> : (!t, !t) -> !t
  %2 = qgraph.add %1, %x rescale <two_step, f64> : (!t, !t) -> !t
  %3 = qgraph.reshape %2, %shape : (!t, tensor<2xi32>) -> tensor<10x10x!q>
  %4 = qgraph.mul %3, %3 rescale <two_step, f32> : (tensor<10x10x!q>, tensor<10x10x!q>) -> tensor<10x10x!q>
  return %4 : tensor<10x10x!q>
}

// CHECK-LABEL: func.func private @conv2d_loops_0(
// CHECK: iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]
func.func @convolution(%x: tensor<1x4x4x2xf32>, %w: tensor<3x2x2x2xf32>) -> tensor<1x3x3x3xf32> {
  %0 = qgraph.conv2d %x, %w : (tensor<1x4x4x2xf32>, tensor<3x2x2x2xf32>) -> tensor<1x3x3x3xf32>
  return %0 : tensor<1x3x3x3xf32>
}
