// RUN: quant-run %s --entry=copies --input=2x3xi32=1,2,3,4,5,6 --input=i32=9 | FileCheck %s --match-full-lines
// RUN: quant-run %s --entry=edges --input=2xi8=1,2 | FileCheck %s --check-prefix=EDGES --match-full-lines
// RUN: quant-run %s --entry=empty --input=2x0xi8= | FileCheck %s --check-prefix=EMPTY --match-full-lines

func.func @copies(%x: tensor<2x3xi32>, %value: tensor<i32>) -> (tensor<*xi32>, tensor<*xi32>, tensor<*xi32>, tensor<*xi64>) {
  // CHECK: 3x4xi32=9,9,9,9,1,2,3,9,4,5,6,9
  %paddings = qgraph.constant dense<[[1, 0], [0, 1]]> : tensor<2x2xi64>
  %0 = qgraph.pad %x, %paddings, %value : (tensor<2x3xi32>, tensor<2x2xi64>, tensor<i32>) -> tensor<*xi32>
  // CHECK: 2xi32=6,4
  %last = qgraph.constant dense<-1> : tensor<2xi32>
  %strides = qgraph.constant dense<[1, -2]> : tensor<2xi32>
  %1 = qgraph.strided_slice %x, %last, %last, %strides end_mask 2 shrink_mask 1
      : (tensor<2x3xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<*xi32>
  // CHECK: 2x2xi32=6,1,4,-2
  %2 = qgraph.pack %1, %strides axis -1 : (tensor<*xi32>, tensor<2xi32>) -> tensor<*xi32>
  // CHECK: 2xi64=3,4
  %3 = qgraph.shape %0 : (tensor<*xi32>) -> tensor<*xi64>
  return %0, %1, %2, %3 : tensor<*xi32>, tensor<*xi32>, tensor<*xi32>, tensor<*xi64>
}

!q = !quant.uniform<i8:f32, 1.0:5>
!t = tensor<2x!q>

// Outputs that are an input, a constant, each other, and read by a later layer.
// EDGES: 2xi8=1,2
// EDGES: 3xi1=1,0,1
// EDGES: 2xi8=-3,-1
// EDGES: 2xi8=-3,-1
// EDGES: 2xi8=-7,-4
func.func @edges(%x: !t) -> (!t, tensor<3xi1>, !t, !t, !t) {
  %flags = qgraph.constant dense<[true, false, true]> : tensor<3xi1>
  %0 = qgraph.add %x, %x rescale <two_step, f64> : (!t, !t) -> !t
  %1 = qgraph.add %0, %x rescale <two_step, f64> : (!t, !t) -> !t
  return %x, %flags, %0, %0, %1 : !t, tensor<3xi1>, !t, !t, !t
}

// EMPTY: 2x0xi8=
// EMPTY: 2xi8=5,5
// EMPTY: 2x1xi8=5,5
// EMPTY: 2x2xi8=6,7,6,7
func.func @empty(%x: tensor<2x0x!q>) -> (tensor<*x!q>, tensor<*x!q>, tensor<*x!q>, tensor<*x!q>) {
  %axes = qgraph.constant dense<1> : tensor<1xi32>
  %paddings = qgraph.constant dense<[[0, 0], [0, 1]]> : tensor<2x2xi32>
  %bias = qgraph.constant dense<[1, 2]> : tensor<2xi32>
  %0 = qgraph.add %x, %x rescale <two_step, f64> : (tensor<2x0x!q>, tensor<2x0x!q>) -> tensor<*x!q>
  %1 = qgraph.mean %0, %axes rescale <two_step, f64> : (tensor<*x!q>, tensor<1xi32>) -> tensor<*x!q>
  %2 = qgraph.pad %0, %paddings : (tensor<*x!q>, tensor<2x2xi32>) -> tensor<*x!q>
  %3 = qgraph.matmul %x, %x, %bias transpose_weights rescale <two_step, f64> : (tensor<2x0x!q>, tensor<2x0x!q>, tensor<2xi32>) -> tensor<*x!q>
  return %0, %1, %2, %3 : tensor<*x!q>, tensor<*x!q>, tensor<*x!q>, tensor<*x!q>
}
