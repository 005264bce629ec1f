// RUN: quant-opt %s --schedule=cpu=haswell | FileCheck %s
// RUN: quant-opt %s --schedule=cpu=haswell | quant-opt --pack-weights | FileCheck %s

!row = tensor<1x2x!quant.uniform<i8:f32, 1.0:1>>
!sums = tensor<1x2xi32>
!weights = tensor<2x2x!quant.uniform<i8:f32, 1.0>>

// Equal tables are stored once.
// CHECK: %table0 = qexec.table dense_resource<table0> : tensor<64xi8>
// CHECK: tables(%table0) plan #qexec.conv<microkernel = "vpmaddwd", pixels = 1, vectors = 1, band_rows = 1, narrow_weights = true>
// CHECK-NOT: qexec.table
// CHECK: tables(%table0)

// A constant that a kernel reads as it is becomes a table too.
// CHECK: %table1 = qexec.table dense_resource<table1> : tensor<8xi8>
// CHECK: tables(%table1)
// CHECK-NEXT: ^bb0
// CHECK-NEXT: qgraph.add

// After the alignment come eight biases, which take the input's zero point times
// the sum of the weights, and then two weights for each lane.
// CHECK: table0: "0x01000000FCFFFFFF{{(9AFFFFFF)+}}01030264{{(0264)+0+}}"
// CHECK: table1: "0x010000000000803F00000040"
func.func @main(%a: !row, %b: !row, %c: tensor<2xf32>) -> (!sums, !sums, tensor<2xf32>) {
  %w = qgraph.constant dense<[[1, 2], [3, 100]]> : tensor<2x2xi8> as !weights
  %terms = qgraph.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = qgraph.matmul %a, %w : (!row, !weights) -> !sums
  %1 = qgraph.matmul %b, %w : (!row, !weights) -> !sums
  %2 = qgraph.add %c, %terms : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0, %1, %2 : !sums, !sums, tensor<2xf32>
}
