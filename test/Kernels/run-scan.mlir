// DEFINE: %{run} = quant-run %s --input=2x3xi32=3,1,4,-1,5,2
// RUN: %{run} | FileCheck %s
// RUN: %{run} --kernels=loops | FileCheck %s
// RUN: %{run} --shape=1..4x1..40 | FileCheck %s

// CHECK: 2x3xi32=3,4,8,-1,4,6
// CHECK-NEXT: 2x3xi32=-1,5,2,1,1,1
// CHECK-NEXT: 2x3xi32=4,4,4,5,5,2
func.func @main(%x: tensor<?x?xi32>) -> (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) {
  %sums = qgraph.scan <sum> %x axis 1 : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %products = qgraph.scan <product> %x axis 0 exclusive reverse : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %largest = qgraph.scan <max> %x axis 1 reverse : (tensor<?x?xi32>) -> tensor<?x?xi32>
  return %sums, %products, %largest : tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>
}
