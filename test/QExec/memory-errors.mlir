// RUN: quant-opt %s --split-input-file --verify-diagnostics

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %a = qexec.buffer workspace bytes 64 at 0
  // expected-error @+1 {{buffers %a (64 bytes at 0) and %b (64 bytes at 0) overlap while both are live}}
  %b = qexec.buffer workspace bytes 64 at 0
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  qexec.dispatch ins(%in) outs(%b) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  qexec.dispatch ins(%a, %b) outs(%out) {
  ^bb0(%x: tensor<16xf32>, %y: tensor<16xf32>):
    %r = qgraph.add %x, %y : (tensor<16xf32>, tensor<16xf32>) -> tensor<16xf32>
    qexec.yield %r : tensor<16xf32>
  }
}

// -----

// A buffer that is read at a step is live while that step writes.
qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %a = qexec.buffer workspace bytes 64 at 64
  // expected-error @+1 {{buffers %a (64 bytes at 64) and %s (192 bytes at 0) overlap while both are live}}
  %s = qexec.buffer workspace bytes 192 at 0
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  qexec.dispatch ins(%a) outs(%out) scratch(%s) plan #qexec.loops {
  ^bb0(%x: tensor<16xf32>):
    %r = qgraph.softmax %x beta 1.0 : (tensor<16xf32>) -> tensor<16xf32>
    qexec.yield %r : tensor<16xf32>
  }
}

// -----

// The status is live from the first step.
qexec.program version 1 @main(tensor<16xf32>, tensor<i1>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %valid = qexec.buffer input 1 bytes 1
  %a = qexec.buffer workspace bytes 64 at 0
  // expected-error @+1 {{buffers %a (64 bytes at 0) and %status (1 bytes at 63) overlap while both are live}}
  %status = qexec.buffer workspace bytes 1 at 63
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  qexec.dispatch ins(%a) outs(%out) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  qexec.dispatch ins(%valid) status(%status) plan #qexec.loops {
  ^bb0(%x: tensor<i1>):
    qgraph.check_range %x : (tensor<i1>) -> ()
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1087 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{%a, of 64 bytes at 1024, ends outside the workspace of 1087}}
  %a = qexec.buffer workspace bytes 64 at 1024
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{%a, of 64 bytes at 9223372036854775744, ends outside the workspace of 1024}}
  %a = qexec.buffer workspace bytes 64 at 9223372036854775744
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{%a is at 32, which is no multiple of 64}}
  %a = qexec.buffer workspace bytes 64 at 32
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{is past the workspace's limit of 17179869184 bytes}}
  %a = qexec.buffer workspace bytes 17179869185
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{is in the workspace, and so takes no number}}
  %a = qexec.buffer workspace 0 bytes 64
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{needs the number of its input, and no offset}}
  %a = qexec.buffer input 0 bytes 64 at 64
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{is output 1, but the program has 1}}
  %a = qexec.buffer output 1 bytes 64
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{has 128 bytes, but input 0 has 64}}
  %a = qexec.buffer input 0 bytes 128
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{buffers %out and %again are both output 0}}
  %again = qexec.buffer output 0 bytes 64
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %a = qexec.buffer workspace bytes 64 at 0
  // expected-error @+1 {{reads %a before it is written}}
  qexec.dispatch ins(%a) outs(%out) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

// expected-error @+1 {{never writes output 0}}
qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{must be a resource of bytes, or dense and empty}}
  %t = qexec.table dense<1> : tensor<4xi8>
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{has 4 bytes, but its resource has 2}}
  %t = qexec.table dense_resource<short> : tensor<4xi8>
}
{-# dialect_resources: { builtin: { short: "0x010000000102" } } #-}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> {
  // expected-error @+1 {{is held, and so must be an input or an output whose one use is a copy}}
  %in = qexec.buffer input 0 bytes 64 held
  %out = qexec.buffer output 0 bytes 64
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{needs a slice for each of its ins and outs}}
  qexec.dispatch ins(%in) outs(%out) slices [0] {
  ^bb0(%x: tensor<8xf32>):
    qexec.yield %x : tensor<8xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{takes 32 bytes at 40 of %in; expected a multiple of 8 that leaves them within its 64}}
  qexec.dispatch ins(%in) outs(%out) slices [40, 0] {
  ^bb0(%x: tensor<8xf32>):
    qexec.yield %x : tensor<8xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{takes 32 bytes at 4 of %out}}
  qexec.dispatch ins(%in) outs(%out) slices [0, 4] {
  ^bb0(%x: tensor<8xf32>):
    qexec.yield %x : tensor<8xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{has slices, and so cannot work in place on %out}}
  qexec.dispatch ins(%out) outs(%out) slices [0, 32] {
  ^bb0(%x: tensor<8xf32>):
    qexec.yield %x : tensor<8xf32>
  }
}

// -----

// expected-error @+1 {{never writes output 0}}
qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  qexec.dispatch ins(%in) outs(%out) slices [0, 32] {
  ^bb0(%x: tensor<8xf32>):
    qexec.yield %x : tensor<8xf32>
  }
}
