// RUN: quant-opt %s --resolve-tensor-arrays --canonicalize | FileCheck %s --implicit-check-not=qgraph.array
// CHECK: scf.while {{.*}}tensor<3x2xf32>
// CHECK: qgraph.put

// The loop writes the output where it lies.
// RUN: quant-compile %s --emit=schedule | FileCheck %s --check-prefix=SCHEDULE
// SCHEDULE:      ins(%out0, %in0, %{{.*}}) outs(%out0)
// SCHEDULE-NEXT: ^bb0
// SCHEDULE-NEXT: qgraph.put

// RUN: quant-run %s --input=2xf32=1,2 --input=i32=1 | FileCheck %s --check-prefix=VALUES
// VALUES: 3x2xf32=0,0,1,2,1,2
// RUN: not quant-run %s --input=2xf32=1,2 --input=i32=-9 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: error: {{.*}}index is out of range

// RUN: sed 's/{element_type/{dynamic_size, element_type/' %s | not quant-opt --resolve-tensor-arrays 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GROWS
// GROWS: error: an array that may grow is unsupported in a branch or a loop

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
!any = tensor<*xf32>

func.func @main(%x: tensor<2xf32>, %first: !i) -> !any {
  %three = qgraph.constant dense<3> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %three, %open {element_type = f32} : (!i, !i) -> (!h, !f)
  %last:2 = scf.while (%n = %first, %flow = %h#1) : (!i, !f) -> (!i, !f) {
    %below = qgraph.compare <lt> %n, %three : (!i, !i) -> tensor<i1>
    %more = tensor.extract %below[] : tensor<i1>
    scf.condition(%more) %n, %flow : !i, !f
  } do {
  ^bb0(%n: !i, %flow: !f):
    %written = qgraph.array_write %h#0, %n, %x, %flow : (!h, !i, tensor<2xf32>, !f) -> !f
    %next = qgraph.map %n : (!i) -> !i {
    ^bb0(%value: i32):
      %one = arith.constant 1 : i32
      %after = arith.addi %value, %one : i32
      qgraph.yield %after : i32
    }
    scf.yield %next, %written : !i, !f
  }
  %all = qgraph.array_pack %h#0, %last#1, %open : (!h, !f, !i) -> !any
  return %all : !any
}
