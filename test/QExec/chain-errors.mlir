// RUN: quant-opt %s --split-input-file --verify-diagnostics

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: !t):
    // expected-error @+1 {{does not work row by row, and so needs a dispatch of its own}}
    %p = qgraph.transpose %x [0, 2, 1, 3] : (!t) -> !t
    %r = qgraph.mul %p, %p : (!t, !t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: !t):
    // expected-error @+1 {{must be read row by row, by later ops of its dispatch}}
    %unread = qgraph.mul %x, %x : (!t, !t) -> !t
    %r = qgraph.mul %x, %x : (!t, !t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: !t):
    // expected-error @+1 {{must be read row by row, by later ops of its dispatch}}
    %weights = qgraph.mul %x, %x : (!t, !t) -> !t
    %r = qgraph.conv2d %x, %weights same_padding : (!t, !t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{holds several ops, and so must run as a chain or as loops}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.vector {
  ^bb0(%x: !t):
    %p = qgraph.max_pool %x window [3, 3] same_padding : (!t) -> !t
    %r = qgraph.mul %p, %p : (!t, !t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{needs rows and a stage for each of its 2 ops}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.chain<rows = [1], stages = [#qexec.vector, #qexec.vector]> {
  ^bb0(%x: !t):
    %p = qgraph.max_pool %x window [3, 3] same_padding : (!t) -> !t
    %r = qgraph.mul %p, %p : (!t, !t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{rows is 5; expected 1 to 4}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.chain<rows = [1, 5], stages = [#qexec.vector, #qexec.vector]> {
  ^bb0(%x: !t):
    %p = qgraph.max_pool %x window [3, 3] same_padding : (!t) -> !t
    %r = qgraph.mul %p, %p : (!t, !t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{#qexec.loops cannot be a stage}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.chain<rows = [1, 1], stages = [#qexec.vector, #qexec.loops]> {
  ^bb0(%x: !t):
    %p = qgraph.max_pool %x window [3, 3] same_padding : (!t) -> !t
    %r = qgraph.mul %p, %p : (!t, !t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{"fast" is no plan for one op}}
  qexec.dispatch ins(%in) outs(%out) plan #qexec.chain<rows = [1, 1], stages = [#qexec.vector, "fast"]> {
  ^bb0(%x: !t):
    %p = qgraph.max_pool %x window [3, 3] same_padding : (!t) -> !t
    %r = qgraph.mul %p, %p : (!t, !t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %a = qexec.buffer workspace bytes 64
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: !t):
    qexec.yield %x : !t
  }
  // expected-error @+1 {{cannot work in place on %a}}
  qexec.dispatch ins(%a) outs(%a) plan #qexec.vector {
  ^bb0(%x: !t):
    %r = qgraph.max_pool %x window [3, 3] same_padding : (!t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
qexec.program version 1 @main(!t) -> !t {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %a = qexec.buffer workspace bytes 64
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: !t):
    qexec.yield %x : !t
  }
  // expected-error @+1 {{has 2 parts, but chain_portable cannot be divided}}
  qexec.dispatch ins(%a) outs(%a) parts 2 plan #qexec.chain<rows = [1, 1], stages = [#qexec.vector, #qexec.vector]> {
  ^bb0(%x: !t):
    %p = qgraph.max_pool %x window [3, 3] same_padding : (!t) -> !t
    %r = qgraph.mul %p, %p : (!t, !t) -> !t
    qexec.yield %r : !t
  }
}

// -----

!t = tensor<1x4x4x1xf32>
!small = tensor<1x2x2x1xf32>
qexec.program version 1 @main(!t) -> !small workspace 128 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 16
  %a = qexec.buffer workspace bytes 64 at 0
  %b = qexec.buffer workspace bytes 16 at 0
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: !t):
    qexec.yield %x : !t
  }
  // expected-error @+1 {{must overwrite one of its ins by one result}}
  qexec.dispatch ins(%a) outs(%b) overwrites 1 {
  ^bb0(%x: !t):
    %r = qgraph.max_pool %x window [2, 2] strides [2, 2] : (!t) -> !small
    qexec.yield %r : !small
  }
  qexec.dispatch ins(%b) outs(%out) {
  ^bb0(%x: !small):
    qexec.yield %x : !small
  }
}

// -----

!t = tensor<1x4x4x1xf32>
!small = tensor<1x2x2x1xf32>
qexec.program version 1 @main(!t) -> !small workspace 128 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 16
  %a = qexec.buffer workspace bytes 64 at 0
  %b = qexec.buffer workspace bytes 16 at 64
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: !t):
    qexec.yield %x : !t
  }
  // expected-error @+1 {{needs %b to be smaller than %a, and at its offset}}
  qexec.dispatch ins(%a) outs(%b) overwrites 0 {
  ^bb0(%x: !t):
    %r = qgraph.max_pool %x window [2, 2] strides [2, 2] : (!t) -> !small
    qexec.yield %r : !small
  }
  qexec.dispatch ins(%b) outs(%out) {
  ^bb0(%x: !small):
    qexec.yield %x : !small
  }
}

// -----

!t = tensor<1x4x4x1xf32>
!small = tensor<1x2x2x1xf32>
qexec.program version 1 @main(!t) -> !small workspace 128 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 16
  %a = qexec.buffer workspace bytes 64 at 0
  // expected-error @+1 {{overlap while both are live}}
  %b = qexec.buffer workspace bytes 16 at 0
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: !t):
    qexec.yield %x : !t
  }
  qexec.dispatch ins(%a) outs(%b) overwrites 0 {
  ^bb0(%x: !t):
    %r = qgraph.max_pool %x window [2, 2] strides [2, 2] : (!t) -> !small
    qexec.yield %r : !small
  }
  qexec.dispatch ins(%b, %a) outs(%out) {
  ^bb0(%x: !small, %again: !t):
    qexec.yield %x : !small
  }
}
