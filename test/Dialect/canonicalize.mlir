// RUN: quant-opt %s --canonicalize | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5:-3>
!u = !quant.uniform<u8:f32, 0.25:7>

// CHECK-LABEL: @same_padding_becomes_explicit
func.func @same_padding_becomes_explicit(%x: tensor<1x8x7x1xf32>, %w: tensor<1x3x3x1xf32>)
    -> (tensor<1x4x4x1xf32>, tensor<1x8x7x1xf32>, tensor<1x8x7x1xf32>, tensor<1x8x7x1xf32>) {
  // CHECK: conv2d %arg0, %arg1 strides [2, 2] padding [0, 1, 1, 1] :
  %0 = qgraph.conv2d %x, %w strides [2, 2] same_padding : (tensor<1x8x7x1xf32>, tensor<1x3x3x1xf32>) -> tensor<1x4x4x1xf32>
  // CHECK: depthwise_conv2d %arg0, %arg1 padding [2, 2, 1, 1] dilations [2, 1] :
  %1 = qgraph.depthwise_conv2d %x, %w dilations [2, 1] same_padding : (tensor<1x8x7x1xf32>, tensor<1x3x3x1xf32>) -> tensor<1x8x7x1xf32>
  // CHECK: max_pool %arg0 window [2, 2] padding [0, 1, 0, 1] :
  %2 = qgraph.max_pool %x window [2, 2] same_padding : (tensor<1x8x7x1xf32>) -> tensor<1x8x7x1xf32>
  // CHECK: average_pool %arg0 window [1, 1] :
  %3 = qgraph.average_pool %x window [1, 1] same_padding : (tensor<1x8x7x1xf32>) -> tensor<1x8x7x1xf32>
  return %0, %1, %2, %3 : tensor<1x4x4x1xf32>, tensor<1x8x7x1xf32>, tensor<1x8x7x1xf32>, tensor<1x8x7x1xf32>
}

// CHECK-LABEL: @keeps_same_padding_of_open_sizes
// CHECK: same_padding
func.func @keeps_same_padding_of_open_sizes(%x: tensor<1x?x7x1xf32>) -> tensor<1x?x7x1xf32> {
  %0 = qgraph.max_pool %x window [2, 2] same_padding : (tensor<1x?x7x1xf32>) -> tensor<1x?x7x1xf32>
  return %0 : tensor<1x?x7x1xf32>
}

// CHECK-LABEL: @views_merge
// CHECK-NEXT: %[[SHAPE:.*]] = qgraph.constant dense<[6, 1]>
// CHECK-NEXT: %[[Y:.*]] = qgraph.reshape %arg0, %[[SHAPE]]
// CHECK-NEXT: return %[[Y]]
func.func @views_merge(%x: tensor<1x2x3x!q>) -> tensor<6x1x!q> {
  %flat = qgraph.constant dense<-1> : tensor<1xi32>
  %0 = qgraph.squeeze %x axes [] : (tensor<1x2x3x!q>) -> tensor<2x3x!q>
  %1 = qgraph.reshape %0, %flat : (tensor<2x3x!q>, tensor<1xi32>) -> tensor<6x!q>
  %2 = qgraph.expand_dims %1, %flat : (tensor<6x!q>, tensor<1xi32>) -> tensor<6x1x!q>
  return %2 : tensor<6x1x!q>
}

// CHECK-LABEL: @identities_vanish
// CHECK-NEXT: return %arg0
func.func @identities_vanish(%x: tensor<4x!q>) -> tensor<4x!q> {
  %shape = qgraph.constant dense<4> : tensor<1xi32>
  %none = qgraph.constant dense<0> : tensor<1x2xi32>
  %0 = qgraph.reshape %x, %shape : (tensor<4x!q>, tensor<1xi32>) -> tensor<4x!q>
  %1 = qgraph.pad %0, %none : (tensor<4x!q>, tensor<1x2xi32>) -> tensor<4x!q>
  %2 = qgraph.requantize %1 rescale <two_step, f32> : (tensor<4x!q>) -> tensor<4x!q>
  %3 = qgraph.reinterpret %2 : (tensor<4x!q>) -> tensor<4x!u>
  %4 = qgraph.reinterpret %3 : (tensor<4x!u>) -> tensor<4x!q>
  return %4 : tensor<4x!q>
}

// CHECK-LABEL: @keeps_relu
// CHECK: qgraph.requantize
func.func @keeps_relu(%x: tensor<4x!q>) -> tensor<4x!q> {
  %0 = qgraph.requantize %x clamp [-3, 127] rescale <two_step, f32> : (tensor<4x!q>) -> tensor<4x!q>
  return %0 : tensor<4x!q>
}

// CHECK-LABEL: @constants_move
// CHECK-NEXT: qgraph.constant dense<{{\[}}[3, 3], [255, 255]]> : tensor<2x2xui8> as tensor<2x2x!quant.uniform<u8
// CHECK-NEXT: return
func.func @constants_move() -> tensor<2x2x!u> {
  %x = qgraph.constant dense<[-1, 2, 3]> : tensor<3xi8> as tensor<3x!q>
  %back = qgraph.constant dense<-2> : tensor<1xi32>
  %0 = qgraph.reinterpret %x : (tensor<3x!q>) -> tensor<3x!u>
  %1 = qgraph.strided_slice %0, %back, %back, %back begin_mask 1 end_mask 1
      : (tensor<3x!u>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2x!u>
  %2 = qgraph.pack %1, %1 axis 1 : (tensor<2x!u>, tensor<2x!u>) -> tensor<2x2x!u>
  return %2 : tensor<2x2x!u>
}

// The first table gives -127, the second entry of the next.
// CHECK-LABEL: @tables_compose
// CHECK-NEXT: %[[TABLE:.*]] = qgraph.constant dense<9> : tensor<256xui8>
// CHECK-NEXT: %[[Y:.*]] = qgraph.lookup %arg0, %[[TABLE]]
// CHECK-NEXT: return %[[Y]]
func.func @tables_compose(%x: tensor<4x!u>) -> tensor<4x!u> {
  %first = qgraph.constant dense<-127> : tensor<256xi8> as tensor<256x!q>
  %even = qgraph.constant dense<5> : tensor<128xui8> as tensor<128x!u>
  %odd = qgraph.constant dense<9> : tensor<128xui8> as tensor<128x!u>
  %flat = qgraph.constant dense<-1> : tensor<1xi32>
  %pairs = qgraph.pack %even, %odd axis 1 : (tensor<128x!u>, tensor<128x!u>) -> tensor<128x2x!u>
  %second = qgraph.reshape %pairs, %flat : (tensor<128x2x!u>, tensor<1xi32>) -> tensor<256x!u>
  %0 = qgraph.lookup %x, %first : (tensor<4x!u>, tensor<256x!q>) -> tensor<4x!q>
  %1 = qgraph.lookup %0, %second : (tensor<4x!q>, tensor<256x!u>) -> tensor<4x!u>
  return %1 : tensor<4x!u>
}
