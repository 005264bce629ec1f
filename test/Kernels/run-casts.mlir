// DEFINE: %{run} = quant-run %s --input=9xf32=0.25,-0.25,0.75,1.25,-1.25,0.24999999,1e30,-inf,nan
// RUN: %{run} --kernels=loops | FileCheck %s --match-full-lines
// RUN: %{run} --kernels=vector | FileCheck %s --match-full-lines

!q = !quant.uniform<i8:f32, 0.5:1>
!narrow = !quant.uniform<i8<-127:127>:f32, 0.3>
!per_axis = !quant.uniform<u8:f32:1, {0.25:10, 0.5:20, 1.0:30}>

func.func @main(%x: tensor<9xf32>) -> (tensor<9x!q>, tensor<9x!q>, tensor<9xf32>, tensor<2x!narrow>, tensor<3x3x!per_axis>, tensor<3x3xf32>) {
  // CHECK: 9xi8=2,0,3,4,-2,1,127,-128,1
  %away = qgraph.quantize %x rounding <ties_away> : (tensor<9xf32>) -> tensor<9x!q>
  // CHECK: 9xi8=1,1,3,3,-1,1,127,-128,1
  %even = qgraph.quantize %x rounding <ties_even> : (tensor<9xf32>) -> tensor<9x!q>
  // CHECK: 9xf32=0.5,-0.5,1,1.5,-1.5,0,63,-64.5,0
  %real = qgraph.dequantize %away : (tensor<9x!q>) -> tensor<9xf32>

  // Multiplying by the reciprocal would give 8.
  // CHECK: 2xi8=7,-127
  %c = qgraph.constant dense<[2.25, -100.0]> : tensor<2xf32>
  %divided = qgraph.quantize %c rounding <ties_away> : (tensor<2xf32>) -> tensor<2x!narrow>

  // CHECK: 3x3xui8=11,19,31,15,17,30,255,0,30
  // CHECK: 3x3xf32=0.25,-0.5,1,1.25,-1.5,0,61.25,-10,0
  %shape = qgraph.constant dense<3> : tensor<2xi32>
  %square = qgraph.reshape %x, %shape : (tensor<9xf32>, tensor<2xi32>) -> tensor<3x3xf32>
  %columns = qgraph.quantize %square rounding <ties_away> : (tensor<3x3xf32>) -> tensor<3x3x!per_axis>
  %back = qgraph.dequantize %columns : (tensor<3x3x!per_axis>) -> tensor<3x3xf32>
  return %away, %even, %real, %divided, %columns, %back
      : tensor<9x!q>, tensor<9x!q>, tensor<9xf32>, tensor<2x!narrow>, tensor<3x3x!per_axis>, tensor<3x3xf32>
}
