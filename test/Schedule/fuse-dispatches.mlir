// DEFINE: %{fuse} = quant-opt --form-dispatches --select-target=cpu=haswell --fuse-dispatches

// Wide tensors that would leave the cache become rings.
// RUN: %{fuse} %S/Inputs/bottleneck.mlir | FileCheck %s --check-prefix=FAST
// FAST-NOT: bytes 393216
// FAST: qexec.dispatch ins(%in0) outs({{.*}}) scratch(%scratch0) parts
// FAST-NEXT: ^bb0
// FAST-NEXT: qgraph.conv2d
// FAST-NEXT: qgraph.depthwise_conv2d
// FAST-NEXT: qgraph.conv2d

// Small ones stay as they are, and so does whatever has a plan.
// RUN: %{fuse} %s | FileCheck %s --check-prefix=APART
// RUN: quant-opt %s --form-dispatches --select-target=loops --fuse-dispatches=least-workspace | FileCheck %s --check-prefix=APART
// APART-COUNT-5: qexec.dispatch

// A transpose ends a chain. The three pools between two of them keep one image.
// RUN: %{fuse}=least-workspace %s | FileCheck %s --check-prefix=LEAST
// LEAST: budget {{[0-9]+}} {
// LEAST: qgraph.transpose
// LEAST: qexec.dispatch ins(%t0) outs(%t0) scratch(
// LEAST: qgraph.max_pool
// LEAST: qexec.dispatch ins(%t0) outs(%out0)
// LEAST-NEXT: ^bb0
// LEAST-NEXT: qgraph.transpose

// A limit that is met as things stand only becomes the budget.
// RUN: %{fuse}=max-workspace=1000000 %s | FileCheck %s --check-prefix=ROOMY
// ROOMY: budget 1000000 {
// ROOMY-NOT: ins(%t0) outs(%t0)

// RUN: not %{fuse}=max-workspace=16384 %s 2>&1 | FileCheck %s --check-prefix=TIGHT
// TIGHT: error: no schedule fits a workspace of 16384 bytes; the smallest takes {{1[6-9][0-9][0-9][0-9]$}}

!t = tensor<1x32x32x16x!quant.uniform<i8:f32, 0.5>>
func.func @main(%x: !t) -> !t {
  %0 = qgraph.transpose %x [0, 2, 1, 3] : (!t) -> !t
  %1 = qgraph.max_pool %0 window [3, 3] same_padding : (!t) -> !t
  %2 = qgraph.average_pool %1 window [3, 3] same_padding : (!t) -> !t
  %3 = qgraph.max_pool %2 window [2, 2] same_padding : (!t) -> !t
  %4 = qgraph.transpose %3 [0, 2, 1, 3] : (!t) -> !t
  return %4 : !t
}
