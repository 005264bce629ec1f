// RUN: quant-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{version 2 needs a later release of quant-opt}}
qexec.program version 2 @main(with a syntax of its own)

// -----

// expected-error @+1 {{has version 0; this release reads version 1}}
qexec.program version 0 @main() -> () {
  %a = qexec.buffer workspace bytes 1
}

// -----

// expected-error @+1 {{an input or output needs a static shape to be compiled}}
qexec.program version 1 @main(tensor<?xf32>) -> () workspace 1024 {
  %a = qexec.buffer workspace bytes 1
}

// -----

// expected-error @+1 {{the workspace is past the limit of 17179869184 bytes}}
qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 17179869185 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{must be inside a dispatch}}
  %c = arith.constant 1 : i32
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{must follow its buffers and tables in the program}}
  qexec.dispatch ins(%in) outs(%late) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  %late = qexec.buffer workspace bytes 64
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{writes the input %in}}
  qexec.dispatch ins(%in) outs(%in) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{needs its scratch and status in the workspace}}
  qexec.dispatch ins(%in) outs(%out) scratch(%out) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %s = qexec.buffer workspace bytes 64
  // expected-error @+1 {{shares its scratch %s}}
  qexec.dispatch ins(%in) outs(%s) scratch(%s) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %s = qexec.buffer workspace bytes 64
  // expected-error @+1 {{needs a status of 1 byte}}
  qexec.dispatch ins(%in) outs(%out) status(%s) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{has 65 parts; expected 1 to 64}}
  qexec.dispatch ins(%in) outs(%out) parts 65 {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %s = qexec.buffer workspace bytes 64 at 0
  // expected-error @+1 {{needs a plan to have status, tables or placed scratch}}
  qexec.dispatch ins(%in) outs(%out) scratch(%s) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{has 2 ins for 1 tensors}}
  qexec.dispatch ins(%in, %in) outs(%out) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %a = qexec.buffer workspace bytes 32 at 0
  // expected-error @+1 {{takes %a, of 32 bytes, as 'tensor<16xf32>'}}
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{is a copy, and so must yield one tensor}}
  qexec.dispatch {
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{must hold no constant or view}}
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: tensor<16xf32>):
    %c = qgraph.constant dense<1.0> : tensor<16xf32>
    %r = qgraph.mul %x, %c : (tensor<16xf32>, tensor<16xf32>) -> tensor<16xf32>
    qexec.yield %r : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  // expected-error @+1 {{must yield the results of its last op}}
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: tensor<16xf32>):
    %r = qgraph.mul %x, %x : (tensor<16xf32>, tensor<16xf32>) -> tensor<16xf32>
    qexec.yield %x : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %a = qexec.buffer workspace bytes 64
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  // expected-error @+1 {{cannot work in place on %a}}
  qexec.dispatch ins(%a) outs(%a) {
  ^bb0(%x: tensor<16xf32>):
    %r = qgraph.softmax %x beta 1.0 : (tensor<16xf32>) -> tensor<16xf32>
    qexec.yield %r : tensor<16xf32>
  }
}

// -----

qexec.program version 1 @main(tensor<16xf32>) -> tensor<16xf32> workspace 1024 {
  %in = qexec.buffer input 0 bytes 64
  %out = qexec.buffer output 0 bytes 64
  %one = qexec.buffer workspace bytes 1
  %two = qexec.buffer workspace bytes 1
  qexec.dispatch ins(%in) outs(%out) status(%one) plan #qexec.loops {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
  // expected-error @+1 {{must share the status %one}}
  qexec.dispatch ins(%in) outs(%out) status(%two) plan #qexec.loops {
  ^bb0(%x: tensor<16xf32>):
    qexec.yield %x : tensor<16xf32>
  }
}
