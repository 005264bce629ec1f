// RUN: quant-opt %s --lower-to-loops | FileCheck %s
// RUN: quant-run %s --entry=keeps_what_is_read_later --input=4xf32=1,2,3,4 | FileCheck %s --check-prefix=KEPT

!t = tensor<1024xf32>

// CHECK-LABEL: func.func @works_in_place(
// CHECK-SAME: qgraph.workspace_size = 4096
func.func @works_in_place(%x: !t) -> !t {
  %0 = qgraph.add %x, %x : (!t, !t) -> !t
  %1 = qgraph.mul %0, %0 : (!t, !t) -> !t
  %2 = qgraph.sub %x, %1 : (!t, !t) -> !t
  %3 = qgraph.add %2, %x : (!t, !t) -> !t
  return %3 : !t
}

!s = tensor<4xf32>

// CHECK-LABEL: func.func @keeps_what_is_read_later(
// CHECK-SAME: qgraph.workspace_size = 80
// KEPT: 4xf32=2,12,30,56
func.func @keeps_what_is_read_later(%x: !s) -> !s {
  %0 = qgraph.add %x, %x : (!s, !s) -> !s
  %1 = qgraph.mul %0, %0 : (!s, !s) -> !s
  %2 = qgraph.sub %1, %0 : (!s, !s) -> !s
  return %2 : !s
}
