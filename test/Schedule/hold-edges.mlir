// RUN: quant-opt %s --form-dispatches --hold-edges | FileCheck %s
// CHECK: %in0 = qexec.buffer input 0 bytes 16384 held
// CHECK: qexec.dispatch ins(%in0) outs(%held_in0)
// CHECK: %out0 = qexec.buffer output 0 bytes 256 held
// CHECK: qexec.dispatch ins(%held_in0) outs(%t0)
// CHECK: qexec.dispatch ins(%held_out0) outs(%out0)

// The first result takes the place of the input, which is four times its size.
// RUN: quant-opt %s --schedule="edges-in-workspace least-workspace" | quant-opt --schedule | FileCheck %s --check-prefix=LEAST
// LEAST: workspace {{1[67][0-9][0-9][0-9]}} budget
// LEAST: qexec.dispatch ins(%held_in0) outs(%t0) {{.*}} overwrites 0 plan #qexec.chain

// An input that nothing reads gets no place.
// RUN: quant-compile %s --edges-in-workspace -o %t.o --name=m && FileCheck %s --check-prefix=HEADER < %t.h
// HEADER: #define m_INPUT0_OFFSET {{[0-9]+$}}
// HEADER-NOT: m_INPUT1_OFFSET
// HEADER: #define m_OUTPUT0_OFFSET {{[0-9]+$}}

!q = !quant.uniform<i8:f32, 0.5>
!half = tensor<1x16x16x16x!q>
func.func @main(%x: tensor<1x32x32x16x!q>, %unused: tensor<f32>) -> tensor<1x4x4x16x!q> {
  %0 = qgraph.max_pool %x window [2, 2] strides [2, 2] : (tensor<1x32x32x16x!q>) -> !half
  %1 = qgraph.transpose %0 [0, 2, 1, 3] : (!half) -> !half
  %2 = qgraph.max_pool %1 window [4, 4] strides [4, 4] : (!half) -> tensor<1x4x4x16x!q>
  return %2 : tensor<1x4x4x16x!q>
}
