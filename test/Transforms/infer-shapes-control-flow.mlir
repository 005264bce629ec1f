// RUN: quant-opt %s --infer-shapes --split-input-file --verify-diagnostics | FileCheck %s

!any = tensor<*xf32>

// CHECK-LABEL: @through_both({{.*}}) -> tensor<3x2xf32>
// CHECK: scf.if {{.*}} -> (tensor<2x3xf32>)
// CHECK: scf.while {{.*}} : (tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK-NOT: tensor<*
func.func @through_both(%x: tensor<2x3xf32>, %flag: tensor<i1>) -> !any {
  %holds = tensor.extract %flag[] : tensor<i1>
  %chosen = scf.if %holds -> !any {
    %sum = qgraph.add %x, %x : (tensor<2x3xf32>, tensor<2x3xf32>) -> !any
    scf.yield %sum : !any
  } else {
    %product = qgraph.mul %x, %x : (tensor<2x3xf32>, tensor<2x3xf32>) -> !any
    scf.yield %product : !any
  }
  %last = scf.while (%a = %chosen) : (!any) -> !any {
    scf.condition(%holds) %a : !any
  } do {
  ^bb0(%a: !any):
    %next = qgraph.add %a, %a : (!any, !any) -> !any
    scf.yield %next : !any
  }
  %result = qgraph.transpose %last [1, 0] : (!any) -> !any
  return %result : !any
}

// -----

!any = tensor<*xf32>
func.func @grows(%x: tensor<2xf32>, %flag: tensor<i1>) -> !any {
  %axis = qgraph.constant dense<0> : tensor<i32>
  %holds = tensor.extract %flag[] : tensor<i1>
  %first = qgraph.add %x, %x : (tensor<2xf32>, tensor<2xf32>) -> !any
  // expected-error @+1 {{a shape that changes in a loop is unsupported}}
  %last = scf.while (%a = %first) : (!any) -> !any {
    scf.condition(%holds) %a : !any
  } do {
  ^bb0(%a: !any):
    %next = qgraph.concat %a, %a along %axis : (!any, !any, tensor<i32>) -> !any
    scf.yield %next : !any
  }
  return %last : !any
}

// -----

!any = tensor<*xf32>
func.func @differs(%x: tensor<2x3xf32>, %flag: tensor<i1>) -> !any {
  %holds = tensor.extract %flag[] : tensor<i1>
  // expected-error @+1 {{a shape that differs between branches is unsupported}}
  %chosen = scf.if %holds -> !any {
    %sum = qgraph.add %x, %x : (tensor<2x3xf32>, tensor<2x3xf32>) -> !any
    scf.yield %sum : !any
  } else {
    %turned = qgraph.transpose %x [1, 0] : (tensor<2x3xf32>) -> !any
    scf.yield %turned : !any
  }
  return %chosen : !any
}
