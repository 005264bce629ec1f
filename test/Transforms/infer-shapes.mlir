// RUN: quant-opt %s --infer-shapes | FileCheck %s

// CHECK-LABEL: @windows
// CHECK-SAME: -> (tensor<?x4x?x16xf32>, tensor<?x2x?x32xf32>, tensor<?x1x?x32xf32>)
func.func @windows(%x: tensor<?x9x?x3xf32>, %w: tensor<?x3x3x3xf32>, %b: tensor<16xf32>, %d: tensor<1x3x3x32xf32>)
    -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
  %0 = qgraph.conv2d %x, %w, %b strides [2, 2] : (tensor<?x9x?x3xf32>, tensor<?x3x3x3xf32>, tensor<16xf32>) -> tensor<*xf32>
  %1 = qgraph.depthwise_conv2d %0, %d strides [3, 1] same_padding : (tensor<*xf32>, tensor<1x3x3x32xf32>) -> tensor<*xf32>
  %2 = qgraph.max_pool %1 window [2, 2] : (tensor<*xf32>) -> tensor<*xf32>
  return %0, %1, %2 : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
}

// CHECK-LABEL: @merges_with_the_declared_type
// CHECK-SAME: -> (tensor<5x4x3xf32>, tensor<?x?x?x?xf32>)
func.func @merges_with_the_declared_type(%a: tensor<?x1x3xf32>, %b: tensor<4x?xf32>, %c: tensor<*xf32>)
    -> (tensor<5x?x?xf32>, tensor<*xf32>) {
  %0 = qgraph.add %a, %b : (tensor<?x1x3xf32>, tensor<4x?xf32>) -> tensor<5x?x?xf32>
  %1 = qgraph.average_pool %c window [2, 2] : (tensor<*xf32>) -> tensor<*xf32>
  return %0, %1 : tensor<5x?x?xf32>, tensor<*xf32>
}

// CHECK-LABEL: @constant_operands
// CHECK-SAME: -> (tensor<5x?x4xf32>, tensor<5x1x?x4xf32>, tensor<5x?xf32>)
func.func @constant_operands(%x: tensor<2x?x4xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
  %paddings = qgraph.constant dense<[[1, 2], [3, 3], [0, 0]]> : tensor<3x2xi32>
  %axis = qgraph.constant dense<-3> : tensor<i32>
  %axes = qgraph.constant dense<[1, -1, 3]> : tensor<3xi64>
  %0 = qgraph.pad %x, %paddings : (tensor<2x?x4xf32>, tensor<3x2xi32>) -> tensor<*xf32>
  %1 = qgraph.expand_dims %0, %axis : (tensor<*xf32>, tensor<i32>) -> tensor<*xf32>
  %2 = qgraph.mean %1, %axes : (tensor<*xf32>, tensor<3xi64>) -> tensor<*xf32>
  return %0, %1, %2 : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
}

// CHECK-LABEL: @flatten
// CHECK-SAME: -> tensor<3x10xf32>
// CHECK: %[[SHAPE:.*]] = qgraph.constant dense<[3, -1]>
// CHECK-NOT: qgraph.{{shape|strided_slice|pack}}
// CHECK: qgraph.reshape %arg0, %[[SHAPE]] : {{.*}} -> tensor<3x8xf32>
func.func @flatten(%x: tensor<3x2x4xf32>, %w: tensor<8x10xf32>) -> tensor<*xf32> {
  %zero = qgraph.constant dense<0> : tensor<1xi32>
  %one = qgraph.constant dense<1> : tensor<1xi32>
  %rest = qgraph.constant dense<-1> : tensor<i32>
  %shape = qgraph.shape %x : (tensor<3x2x4xf32>) -> tensor<*xi32>
  %batch = qgraph.strided_slice %shape, %zero, %one, %one shrink_mask 1
      : (tensor<*xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<*xi32>
  %flat = qgraph.pack %batch, %rest axis 0 : (tensor<*xi32>, tensor<i32>) -> tensor<*xi32>
  %0 = qgraph.reshape %x, %flat : (tensor<3x2x4xf32>, tensor<*xi32>) -> tensor<*xf32>
  %1 = qgraph.matmul %0, %w : (tensor<*xf32>, tensor<8x10xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}

// x[1, None, ..., 5:0:-2]
// CHECK-LABEL: @slice_masks
// CHECK-SAME: -> tensor<1x?x4x3xf32>
func.func @slice_masks(%x: tensor<2x?x4x9xf32>) -> tensor<*xf32> {
  %begin = qgraph.constant dense<[1, 0, 0, 5]> : tensor<4xi32>
  %end = qgraph.constant dense<0> : tensor<4xi32>
  %strides = qgraph.constant dense<[1, 1, 1, -2]> : tensor<4xi32>
  %0 = qgraph.strided_slice %x, %begin, %end, %strides shrink_mask 1 new_axis_mask 2 ellipsis_mask 4
      : (tensor<2x?x4x9xf32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @keeps_a_callee_signature
// CHECK-SAME: -> tensor<*xf32>
func.func @keeps_a_callee_signature(%x: tensor<4xf32>) -> tensor<*xf32> {
  %0 = qgraph.softmax %x beta 1.0 : (tensor<4xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

func.func @caller(%x: tensor<4xf32>) -> tensor<*xf32> {
  %0 = call @keeps_a_callee_signature(%x) : (tensor<4xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
