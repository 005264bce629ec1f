// DEFINE: %{run} = quant-run %s --input=2x3xi32=1,2,3,4,5,6
// RUN: %{run} --input=2x1xi16=2,0 | FileCheck %s --match-full-lines
// RUN: %{run} --input=2x1xi16=2,0 --kernels=loops | FileCheck %s --match-full-lines
// RUN: not %{run} --input=2x1xi16=3,0 2>&1 | FileCheck %s --check-prefix=INDEX
// RUN: not %{run} --input=2x1xi16=0,-1 2>&1 | FileCheck %s --check-prefix=INDEX
// INDEX: error: a gather index is out of range

!t = tensor<2x3xi32>
!any = tensor<*xi32>

func.func @main(%x: !t, %indices: tensor<2x1xi16>) -> (!any, !any, !any, !any, !any, !any, tensor<*xi1>, !any) {
  %last = qgraph.constant dense<-1> : tensor<i32>
  %two = qgraph.constant dense<2> : tensor<1xi32>
  %one = qgraph.constant dense<1> : tensor<1xi32>
  // CHECK: 2x1xi32=3,4
  %0 = qgraph.gather %x, %indices along %last batch_dims 1 : (!t, tensor<2x1xi16>, tensor<i32>) -> !any
  // CHECK: 2x2x1xi32=3,1,6,4
  %1 = qgraph.gather %x, %indices along %last : (!t, tensor<2x1xi16>, tensor<i32>) -> !any
  // CHECK: 2x4xi32=3,1,2,3,4,4,5,6
  %2 = qgraph.concat %0, %x along %last : (!any, !t, tensor<i32>) -> !any
  // CHECK: 2xi32=2,5
  %3:3 = qgraph.unpack %x axis 1 count 3 : (!t) -> (!any, !any, !any)
  // CHECK: 3x2xi32=1,4,2,5,3,6
  %4 = qgraph.transpose %x [1, 0] : (!t) -> !any
  // CHECK: 2x2xi32=1,4,2,5
  %5 = qgraph.strided_slice %4, %two, %two, %one begin_mask 1 : (!any, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> !any
  // CHECK: 2x3xi1=1,1,1,1,0,0
  %6 = qgraph.compare <le> %x, %0 : (!t, !any) -> tensor<*xi1>
  // CHECK: 2xi32=6,15
  %7 = qgraph.reduce <sum> %x, %one : (!t, tensor<1xi32>) -> !any
  return %0, %1, %2, %3#1, %4, %5, %6, %7 : !any, !any, !any, !any, !any, !any, tensor<*xi1>, !any
}
