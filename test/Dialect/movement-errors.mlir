// RUN: quant-opt %s --split-input-file --verify-diagnostics

func.func @two_open(%x: tensor<*xf32>) {
  %shape = qgraph.constant dense<-1> : tensor<2xi32>
  // expected-error @+1 {{shape [-1, -1] may have one -1 and no other negative size}}
  %0 = qgraph.reshape %x, %shape : (tensor<*xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @count(%x: tensor<2x3xf32>) {
  %shape = qgraph.constant dense<[4, -1]> : tensor<2xi32>
  // expected-error @+1 {{the 6 elements of [2, 3] are not divisible into shape [4, -1]}}
  %0 = qgraph.reshape %x, %shape : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @shape_rank(%x: tensor<*xf32>, %shape: tensor<i32>) {
  // expected-error @+1 {{shape must be rank 1, has shape []}}
  %0 = qgraph.reshape %x, %shape : (tensor<*xf32>, tensor<i32>) -> tensor<*xf32>
  return
}

// -----

!w = !quant.uniform<i8:f32:1, {0.5, 0.25}>
func.func @moves_scales(%x: tensor<*x!w>, %shape: tensor<1xi32>) {
  // expected-error @+1 {{must be tensor of 8-bit per-tensor quantized or 16-bit per-tensor quantized or float or integer}}
  %0 = qgraph.reshape %x, %shape : (tensor<*x!w>, tensor<1xi32>) -> tensor<*x!w>
  return
}

// -----

func.func @squeeze(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{axis 1 must have size 1, has 3}}
  %0 = qgraph.squeeze %x axes [-1] : (tensor<1x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @expand_axis(%x: tensor<3xf32>) {
  %axis = qgraph.constant dense<2> : tensor<i32>
  // expected-error @+1 {{invalid axis 2: it needs at least rank 3}}
  %0 = qgraph.expand_dims %x, %axis : (tensor<3xf32>, tensor<i32>) -> tensor<*xf32>
  return
}

// -----

func.func @expand_many(%x: tensor<3xf32>, %axis: tensor<2xi32>) {
  // expected-error @+1 {{axis must have one element, has shape [2]}}
  %0 = qgraph.expand_dims %x, %axis : (tensor<3xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @shape_length(%x: tensor<3xf32>) {
  // expected-error @+1 {{result has shape [3], operands give [1]}}
  %0 = qgraph.shape %x : (tensor<3xf32>) -> tensor<3xi32>
  return
}

// -----

func.func @paddings_shape(%x: tensor<3xf32>, %paddings: tensor<2x2xi32>) {
  // expected-error @+1 {{paddings must have shape [1, 2], have [2, 2]}}
  %0 = qgraph.pad %x, %paddings : (tensor<3xf32>, tensor<2x2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @negative_padding(%x: tensor<3xf32>) {
  %paddings = qgraph.constant dense<-1> : tensor<1x2xi32>
  // expected-error @+1 {{padding -1 is outside [0, 2147483647]}}
  %0 = qgraph.pad %x, %paddings : (tensor<3xf32>, tensor<1x2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @value_size(%x: tensor<3xf32>, %paddings: tensor<1x2xi32>, %value: tensor<2xf32>) {
  // expected-error @+1 {{value must have one element, has shape [2]}}
  %0 = qgraph.pad %x, %paddings, %value : (tensor<3xf32>, tensor<1x2xi32>, tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @value_type(%x: tensor<3xf32>, %paddings: tensor<1x2xi32>, %value: tensor<i32>) {
  // expected-error @+1 {{value must have the input's element type}}
  %0 = qgraph.pad %x, %paddings, %value : (tensor<3xf32>, tensor<1x2xi32>, tensor<i32>) -> tensor<*xf32>
  return
}

// -----

func.func @slice_lengths(%x: tensor<*xf32>, %a: tensor<1xi32>, %b: tensor<2xi32>) {
  // expected-error @+1 {{begin, end and strides must be vectors of one length}}
  %0 = qgraph.strided_slice %x, %a, %a, %b : (tensor<*xf32>, tensor<1xi32>, tensor<1xi32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @slice_ellipses(%x: tensor<3xf32>) {
  %i = qgraph.constant dense<1> : tensor<2xi32>
  // expected-error @+1 {{may have only one ellipsis}}
  %0 = qgraph.strided_slice %x, %i, %i, %i ellipsis_mask 3 : (tensor<3xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @slice_rank(%x: tensor<3xf32>) {
  %i = qgraph.constant dense<1> : tensor<2xi32>
  // expected-error @+1 {{indexes 2 axes, input has shape [3]}}
  %0 = qgraph.strided_slice %x, %i, %i, %i : (tensor<3xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @slice_stride(%x: tensor<3xf32>) {
  %i = qgraph.constant dense<0> : tensor<1xi32>
  // expected-error @+1 {{stride 0 is zero}}
  %0 = qgraph.strided_slice %x, %i, %i, %i : (tensor<3xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @slice_index(%x: tensor<3xf32>) {
  %i = qgraph.constant dense<3> : tensor<1xi32>
  // expected-error @+1 {{index 3 is outside an axis of size 3}}
  %0 = qgraph.strided_slice %x, %i, %i, %i shrink_mask 1 : (tensor<3xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @pack_shapes(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{the inputs' shapes must be equal, are [2] and [3]}}
  %0 = qgraph.pack %a, %b axis 0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @pack_axis(%a: tensor<2xf32>) {
  // expected-error @+1 {{invalid axis 2: it needs at least rank 3}}
  %0 = qgraph.pack %a axis 2 : (tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @pack_types(%a: tensor<2xf32>, %b: tensor<2xi32>) {
  // expected-error @+1 {{requires the same element type}}
  %0 = qgraph.pack %a, %b axis 0 : (tensor<2xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @put_shape(%x: tensor<4x2xf32>, %row: tensor<4xf32>, %i: tensor<i32>) {
  // expected-error @+1 {{[4] and [2]}}
  %0 = qgraph.put %x, %row, %i axis 0 : (tensor<4x2xf32>, tensor<4xf32>, tensor<i32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @put_index(%x: tensor<4x2xf32>, %row: tensor<2xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{index must be rank 0, has shape [1]}}
  %0 = qgraph.put %x, %row, %i axis 0 : (tensor<4x2xf32>, tensor<2xf32>, tensor<1xi32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @top_k_count(%x: tensor<4x2xf32>) {
  // expected-error @+1 {{takes 3 of 2 values}}
  %0 = qgraph.top_k <max> %x count 3 : (tensor<4x2xf32>) -> tensor<4x3xi32>
  return
}

// -----

func.func @top_k_kind(%x: tensor<4xf32>) {
  // expected-error @+1 {{finds the min or the max, not the sum}}
  %0 = qgraph.top_k <sum> %x count 3 : (tensor<4xf32>) -> tensor<3xi32>
  return
}

// -----

func.func @scan_past_the_rank(%x: tensor<2x3xf32>) {
  // expected-error @below {{axis 2}}
  %0 = qgraph.scan <sum> %x axis 2 : (tensor<2x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @place_of_a_product(%x: tensor<2x3xf32>) {
  // expected-error @below {{finds the min or the max, not the product}}
  %0 = qgraph.arg_reduce <product> %x axis 0 : (tensor<2x3xf32>) -> tensor<3xi32>
  return
}
