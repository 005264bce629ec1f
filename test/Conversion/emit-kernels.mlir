// RUN: quant-opt %s --schedule=kernels=loops --emit-kernels | FileCheck %s
// RUN: quant-opt %s --schedule=kernels=loops --emit-kernels --lower-to-llvm --add-c-interface=name=net | FileCheck %s --check-prefix=LLVM --implicit-check-not=memref. --implicit-check-not=malloc --implicit-check-not=unrealized
// RUN: quant-opt %s --compile="name=net kernels=loops" | FileCheck %s --check-prefix=LLVM

!t = tensor<100xf32>

// What is overwritten is read through the output.
// CHECK: func.func private @add_loops_0(%arg0: memref<400xi8>, %arg1: memref<400xi8>, %arg2: memref<400xi8> {llvm.noalias})
// CHECK: func.func private @add_loops_1(%arg0: memref<400xi8>, %arg1: memref<400xi8> {llvm.noalias})

// CHECK-LABEL: func.func @main(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: memref<400xi8>, %arg3: index,
// CHECK-SAME: qgraph.max_parts = array<i64: 1, 1, 1, 1>, qgraph.workspace_size = 400
// CHECK-NEXT: scf.index_switch %arg3

// Each step loads the pointers that it needs, and equal steps share their code.
// CHECK: case 1
// CHECK-NEXT: llvm.getelementptr %arg0[1]
// CHECK-NOT: llvm.getelementptr
// CHECK: call @add_loops_1(
// CHECK: case 2
// CHECK: call @add_loops_1(
// CHECK: case 3
// CHECK: llvm.getelementptr %arg1[0]
// CHECK: call @mul_loops_3(

// LLVM: llvm.func internal @net.graph(
// LLVM: llvm.func @net_workspace_size() -> i64
// LLVM: llvm.func @net_run(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32
// LLVM: llvm.func @net_run_parallel(
// LLVM: llvm.func @net_error_text(%arg0: i32) -> !llvm.ptr
func.func @main(%x: !t, %y: !t) -> !t {
  %0 = qgraph.add %x, %y : (!t, !t) -> !t
  %1 = qgraph.add %0, %y : (!t, !t) -> !t
  %2 = qgraph.add %1, %x : (!t, !t) -> !t
  %3 = qgraph.mul %2, %2 : (!t, !t) -> !t
  return %3 : !t
}
