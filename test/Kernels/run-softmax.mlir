// RUN: quant-run %s --input=2x3xi8=0,1,2,127,-128,127 | FileCheck %s --match-full-lines

!q = !quant.uniform<i8:f32, 0.5>
!p = !quant.uniform<u8:f32, 0.00390625>

func.func @main(%x: tensor<2x3x!q>) -> (tensor<2x3x!p>, tensor<2x3xf32>, tensor<!p>, tensor<!p>) {
  // 256 * softmax(0, 1, 2) is 23.05, 62.65, 170.30.
  // CHECK: 2x3xui8=23,63,170,128,0,128
  %0 = qgraph.softmax %x beta 2.0 : (tensor<2x3x!q>) -> tensor<2x3x!p>
  // CHECK: 2x3xf32=0.09003{{[0-9]*}},0.24472{{[0-9]*}},0.66524{{[0-9]*}},0.5,0,0.5
  %real = qgraph.dequantize %x : (tensor<2x3x!q>) -> tensor<2x3xf32>
  %1 = qgraph.softmax %real beta 2.0 : (tensor<2x3xf32>) -> tensor<2x3xf32>

  // Equal logits: the reference's shift passes 31 from 512 of them on, and its
  // sum overflows from 4096 on.
  // CHECK: ui8=1
  // CHECK: ui8=0
  %one = qgraph.constant dense<1> : tensor<1xi32>
  %few = qgraph.constant dense<5> : tensor<300xi8> as tensor<300x!q>
  %many = qgraph.constant dense<5> : tensor<8200xi8> as tensor<8200x!q>
  %a = qgraph.softmax %few beta 1.0 : (tensor<300x!q>) -> tensor<300x!p>
  %b = qgraph.softmax %many beta 1.0 : (tensor<8200x!q>) -> tensor<8200x!p>
  %2 = qgraph.strided_slice %a, %one, %one, %one shrink_mask 1 : (tensor<300x!p>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<!p>
  %3 = qgraph.strided_slice %b, %one, %one, %one shrink_mask 1 : (tensor<8200x!p>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<!p>
  return %0, %1, %2, %3 : tensor<2x3x!p>, tensor<2x3xf32>, tensor<!p>, tensor<!p>
}
