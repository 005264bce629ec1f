// RUN: quant-opt %s --lower-to-loops --lower-to-llvm --add-c-interface=name=net | FileCheck %s
// RUN: quant-opt %s --compile="name=net kernels=loops" | FileCheck %s
// RUN: not quant-opt %s --add-c-interface 2>&1 | FileCheck %s --check-prefix=EARLY

// CHECK: llvm.func internal @net.graph(
// CHECK: llvm.func @net_workspace_size() -> i64
// CHECK: llvm.func internal @net_task(
// CHECK: llvm.call @net.graph(
// CHECK: llvm.func internal @net_run_steps(
// CHECK: llvm.func @net_run(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32
// CHECK: llvm.func @net_run_parallel(
// CHECK: llvm.func @net_error_text(%arg0: i32) -> !llvm.ptr

// EARLY: error: expected one graph in the LLVM dialect, found 0
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
