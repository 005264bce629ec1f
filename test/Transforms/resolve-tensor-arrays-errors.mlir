// RUN: quant-opt %s --resolve-tensor-arrays --split-input-file --verify-diagnostics

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
func.func @outside(%x: tensor<3xf32>, %y: !f, %late: !i) {
  %two = qgraph.constant dense<2> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %two, %open {clear_after_read, element_type = f32} : (!i, !i) -> (!h, !f)
  // expected-error @+1 {{slot 2 is outside an array of size 2}}
  qgraph.array_write %h#0, %two, %x, %h#1 : (!h, !i, tensor<3xf32>, !f) -> !f
  return
}

// -----

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
func.func @written_twice(%x: tensor<3xf32>, %y: !f, %late: !i) {
  %zero = qgraph.constant dense<0> : !i
  %two = qgraph.constant dense<2> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %two, %open {clear_after_read, element_type = f32} : (!i, !i) -> (!h, !f)
  qgraph.array_write %h#0, %zero, %x, %h#1 : (!h, !i, tensor<3xf32>, !f) -> !f
  // expected-error @+1 {{slot 0 is written twice}}
  qgraph.array_write %h#0, %zero, %x, %h#1 : (!h, !i, tensor<3xf32>, !f) -> !f
  return
}

// -----

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
func.func @read_twice(%x: tensor<3xf32>, %y: !f, %late: !i) {
  %zero = qgraph.constant dense<0> : !i
  %two = qgraph.constant dense<2> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %two, %open {clear_after_read, element_type = f32} : (!i, !i) -> (!h, !f)
  qgraph.array_write %h#0, %zero, %x, %h#1 : (!h, !i, tensor<3xf32>, !f) -> !f
  qgraph.array_read %h#0, %zero, %h#1, %open : (!h, !i, !f, !i) -> tensor<*xf32>
  // expected-error @+1 {{slot 0 is read twice}}
  qgraph.array_read %h#0, %zero, %h#1, %open : (!h, !i, !f, !i) -> tensor<*xf32>
  return
}

// -----

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
func.func @unwritten(%x: tensor<3xf32>, %y: !f, %late: !i) {
  %zero = qgraph.constant dense<0> : !i
  %two = qgraph.constant dense<2> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %two, %open {clear_after_read, element_type = f32} : (!i, !i) -> (!h, !f)
  // expected-error @+1 {{slot 0 is read before it is written}}
  qgraph.array_read %h#0, %zero, %h#1, %open : (!h, !i, !f, !i) -> tensor<*xf32>
  return
}

// -----

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
func.func @closed(%x: tensor<3xf32>, %y: !f, %late: !i) {
  %zero = qgraph.constant dense<0> : !i
  %two = qgraph.constant dense<2> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %two, %open {clear_after_read, element_type = f32} : (!i, !i) -> (!h, !f)
  qgraph.array_close %h#0 : (!h) -> ()
  // expected-error @+1 {{uses an array after it was closed}}
  qgraph.array_write %h#0, %zero, %x, %h#1 : (!h, !i, tensor<3xf32>, !f) -> !f
  return
}

// -----

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
func.func @late_index(%x: tensor<3xf32>, %y: !f, %late: !i) {
  %two = qgraph.constant dense<2> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %two, %open {clear_after_read, element_type = f32} : (!i, !i) -> (!h, !f)
  // expected-error @+1 {{fix the input behind it with --bind}}
  qgraph.array_write %h#0, %late, %x, %h#1 : (!h, !i, tensor<3xf32>, !f) -> !f
  return
}

// -----

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
func.func @ragged(%x: tensor<3xf32>, %y: !f, %late: !i) {
  %zero = qgraph.constant dense<0> : !i
  %one = qgraph.constant dense<1> : !i
  %two = qgraph.constant dense<2> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %two, %open {clear_after_read, element_type = f32} : (!i, !i) -> (!h, !f)
  qgraph.array_write %h#0, %zero, %x, %h#1 : (!h, !i, tensor<3xf32>, !f) -> !f
  qgraph.array_write %h#0, %one, %y, %h#1 : (!h, !i, !f, !f) -> !f
  // expected-error @+1 {{shapes must be equal, are [3] and []}}
  qgraph.array_pack %h#0, %h#1, %open : (!h, !f, !i) -> tensor<*xf32>
  return
}

// -----

!h = tensor<2x!qgraph.handle>
!i = tensor<i32>
!f = tensor<f32>
func.func @rows(%x: tensor<3xf32>, %y: !f, %late: !i) {
  %two = qgraph.constant dense<2> : !i
  %open = qgraph.constant dense<-1> : !i
  %h:2 = qgraph.array_create %two, %open {clear_after_read, element_type = f32} : (!i, !i) -> (!h, !f)
  // expected-error @+1 {{the value has 3 rows, the array 2 slots}}
  qgraph.array_unpack %h#0, %x, %h#1 : (!h, tensor<3xf32>, !f) -> !f
  return
}
