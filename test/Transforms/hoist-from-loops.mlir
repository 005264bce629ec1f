// RUN: quant-opt %s --hoist-from-loops | FileCheck %s
// RUN: quant-run %s --input=3x1x2xf32=1,2,3,4,5,6 --input=i32=0 | FileCheck %s --check-prefix=VALUES

!i = tensor<i32>
!row = tensor<1x2xf32>
!rows = tensor<3x1x2xf32>
!weights = tensor<2x2xf32>

// CHECK:      %[[DOUBLED:.*]] = qgraph.add
// CHECK:      %[[ALL:.*]] = qgraph.matmul %arg0, %[[DOUBLED]] {{.*}} -> tensor<3x1x2xf32>
// CHECK-NEXT: scf.while
// CHECK:      qgraph.gather %[[ALL]]
// The index may be wrong, which is no error if the loop makes no trip.
// CHECK:      qgraph.gather %arg0, %arg1
// CHECK-NOT:  qgraph.matmul

// VALUES: 1x2xf32=27,24
func.func @main(%x: !rows, %index: !i) -> !row {
  %zero = qgraph.constant dense<0> : !i
  %three = qgraph.constant dense<3> : !i
  %swap = qgraph.constant dense<[[0.0, 1.0], [1.0, 0.0]]> : !weights
  %zeros = qgraph.constant dense<0.0> : !row
  %last:2 = scf.while (%n = %zero, %total = %zeros) : (!i, !row) -> (!i, !row) {
    %below = qgraph.compare <lt> %n, %three : (!i, !i) -> tensor<i1>
    %more = tensor.extract %below[] : tensor<i1>
    scf.condition(%more) %n, %total : !i, !row
  } do {
  ^bb0(%n: !i, %total: !row):
    %doubled = qgraph.add %swap, %swap : (!weights, !weights) -> !weights
    %row = qgraph.gather %x, %n along %zero : (!rows, !i, !i) -> !row
    %product = qgraph.matmul %row, %doubled : (!row, !weights) -> !row
    %picked = qgraph.gather %x, %index along %zero : (!rows, !i, !i) -> !row
    %both = qgraph.add %product, %picked : (!row, !row) -> !row
    %sum = qgraph.add %total, %both : (!row, !row) -> !row
    %next = qgraph.map %n : (!i) -> !i {
    ^bb0(%value: i32):
      %one = arith.constant 1 : i32
      %after = arith.addi %value, %one : i32
      qgraph.yield %after : i32
    }
    scf.yield %next, %sum : !i, !row
  }
  return %last#1 : !row
}
