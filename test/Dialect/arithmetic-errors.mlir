// RUN: quant-opt %s --split-input-file --verify-diagnostics

func.func @broadcast(%a: tensor<2x3xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{shapes [2, 3] and [2] do not broadcast}}
  %0 = qgraph.add %a, %b : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
func.func @mixed(%a: tensor<*xf32>, %b: tensor<*x!q>) {
  // expected-error @+1 {{must be all quantized or all float}}
  %0 = qgraph.sub %a, %b : (tensor<*xf32>, tensor<*x!q>) -> tensor<*xf32>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
func.func @no_rescale(%a: tensor<*x!q>, %b: tensor<*x!q>) {
  // expected-error @+1 {{is quantized, so needs a rescale clause}}
  %0 = qgraph.mul %a, %b : (tensor<*x!q>, tensor<*x!q>) -> tensor<*x!q>
  return
}

// -----

func.func @float_rescale(%a: tensor<*xf32>, %b: tensor<*xf32>) {
  // expected-error @+1 {{is float, so takes no rescale clause}}
  %0 = qgraph.add %a, %b rescale <two_step, f64> : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @clamp_size(%a: tensor<*xf32>, %b: tensor<*xf32>) {
  // expected-error @+1 {{clamp must be [low, high], is [1]}}
  %0 = qgraph.add %a, %b clamp [1] : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @float_clamp(%a: tensor<*xf32>, %b: tensor<*xf32>) {
  // expected-error @+1 {{clamp must be two floats in order}}
  %0 = qgraph.add %a, %b clamp [1.0, 0.0] : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
func.func @stored_clamp(%x: tensor<*x!q>) {
  // expected-error @+1 {{clamp must be two integers in order within [-128, 127], is [0, 255]}}
  %0 = qgraph.requantize %x clamp [0, 255] rescale <two_step, f64> : (tensor<*x!q>) -> tensor<*x!q>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
func.func @table_size(%x: tensor<*x!q>, %table: tensor<255x!q>) {
  // expected-error @+1 {{table must have shape [256], has [255]}}
  %0 = qgraph.lookup %x, %table : (tensor<*x!q>, tensor<255x!q>) -> tensor<*x!q>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
func.func @width(%x: tensor<*x!q>) {
  // expected-error @+1 {{elements must keep their width, go from 8 to 32 bits}}
  %0 = qgraph.reinterpret %x : (tensor<*x!q>) -> tensor<*xf32>
  return
}

// -----

func.func @pool_padding(%x: tensor<*xf32>) {
  // expected-error @+1 {{padding 2 must be less than the window's 2}}
  %0 = qgraph.max_pool %x window [3, 2] padding [0, 0, 2, 0] : (tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @pool_empty(%x: tensor<1x0x4x1xf32>) {
  // expected-error @+1 {{input [1, 0, 4, 1] has no pixels}}
  %0 = qgraph.average_pool %x window [2, 2] padding [1, 1, 0, 0] : (tensor<1x0x4x1xf32>) -> tensor<*xf32>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
func.func @pool_type(%x: tensor<*x!q>) {
  // expected-error @+1 {{have same element type}}
  %0 = qgraph.max_pool %x window [2, 2] : (tensor<*x!q>) -> tensor<*xf32>
  return
}

// -----

func.func @mean_axis(%x: tensor<2x2xf32>) {
  %axes = qgraph.constant dense<-3> : tensor<1xi32>
  // expected-error @+1 {{invalid axis -3: it needs at least rank 3, the rank is 2}}
  %0 = qgraph.mean %x, %axes : (tensor<2x2xf32>, tensor<1xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @softmax_scalar(%x: tensor<f32>) {
  // expected-error @+1 {{input must have rank 1 or more}}
  %0 = qgraph.softmax %x beta 1.0 : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @softmax_beta(%x: tensor<*xf32>) {
  // expected-error @+1 {{beta must be finite and not negative}}
  %0 = qgraph.softmax %x beta -1.0 : (tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

!q = !quant.uniform<i8:f32, 0.5>
func.func @softmax_scale(%x: tensor<*x!q>) {
  // expected-error @+1 {{result must have scale 1/256 and zero point -128}}
  %0 = qgraph.softmax %x beta 1.0 : (tensor<*x!q>) -> tensor<*x!q>
  return
}
