// RUN: quant-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{never writes output 0 on some path}}
qexec.program version 1 @main(tensor<i1>) -> tensor<i1> workspace 256 {
  %in = qexec.buffer input 0 bytes 1
  %out = qexec.buffer output 0 bytes 1
  %flag = qexec.buffer workspace bytes 1 at 0
  qexec.dispatch ins(%in) outs(%flag) {
  ^bb0(%x: tensor<i1>):
    qexec.yield %x : tensor<i1>
  }
  %holds = qexec.test %flag
  scf.if %holds {
    qexec.dispatch ins(%in) outs(%out) {
    ^bb0(%x: tensor<i1>):
      qexec.yield %x : tensor<i1>
    }
  }
}

// -----

qexec.program version 1 @main(tensor<i1>) -> tensor<i1> workspace 256 {
  %in = qexec.buffer input 0 bytes 1
  %out = qexec.buffer output 0 bytes 1
  %flag = qexec.buffer workspace bytes 1 at 0
  %a = qexec.buffer workspace bytes 1 at 64
  qexec.dispatch ins(%in) outs(%flag) {
  ^bb0(%x: tensor<i1>):
    qexec.yield %x : tensor<i1>
  }
  %holds = qexec.test %flag
  scf.if %holds {
    qexec.dispatch ins(%in) outs(%a) {
    ^bb0(%x: tensor<i1>):
      qexec.yield %x : tensor<i1>
    }
  }
  // expected-error @+1 {{reads %a before it is written}}
  qexec.dispatch ins(%a) outs(%out) {
  ^bb0(%x: tensor<i1>):
    qexec.yield %x : tensor<i1>
  }
}

// -----

qexec.program version 1 @main(tensor<i1>) -> tensor<i1> workspace 256 {
  %in = qexec.buffer input 0 bytes 1
  %out = qexec.buffer output 0 bytes 1
  %flag = qexec.buffer workspace bytes 1 at 0
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: tensor<i1>):
    qexec.yield %x : tensor<i1>
  }
  // expected-error @+1 {{needs an earlier buffer of 1 byte in the workspace}}
  %holds = qexec.test %in
  scf.if %holds {
  }
}

// -----

qexec.program version 1 @main(tensor<i1>) -> tensor<i1> workspace 256 {
  %in = qexec.buffer input 0 bytes 1
  %out = qexec.buffer output 0 bytes 1
  %flag = qexec.buffer workspace bytes 1 at 0
  qexec.dispatch ins(%in) outs(%flag) {
  ^bb0(%x: tensor<i1>):
    qexec.yield %x : tensor<i1>
  }
  %holds = qexec.test %flag
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: tensor<i1>):
    qexec.yield %x : tensor<i1>
  }
  // expected-error @+1 {{must come right after the qexec.test of its condition}}
  scf.if %holds {
  }
}

// -----

// The next trip reads %a again.
qexec.program version 1 @main(tensor<i1>) -> tensor<i1> workspace 256 {
  %in = qexec.buffer input 0 bytes 1
  %out = qexec.buffer output 0 bytes 1
  %flag = qexec.buffer workspace bytes 1 at 0
  %a = qexec.buffer workspace bytes 1 at 64
  // expected-error @+1 {{overlap while both are live}}
  %b = qexec.buffer workspace bytes 1 at 64
  qexec.dispatch ins(%in) outs(%a) {
  ^bb0(%x: tensor<i1>):
    qexec.yield %x : tensor<i1>
  }
  qexec.dispatch ins(%in) outs(%out) {
  ^bb0(%x: tensor<i1>):
    qexec.yield %x : tensor<i1>
  }
  scf.while : () -> () {
    qexec.dispatch ins(%a) outs(%flag) {
    ^bb0(%x: tensor<i1>):
      qexec.yield %x : tensor<i1>
    }
    %holds = qexec.test %flag
    scf.condition(%holds)
  } do {
    qexec.dispatch ins(%in) outs(%b) {
    ^bb0(%x: tensor<i1>):
      qexec.yield %x : tensor<i1>
    }
    qexec.dispatch ins(%b) outs(%out) {
    ^bb0(%x: tensor<i1>):
      qexec.yield %x : tensor<i1>
    }
    scf.yield
  }
}

// -----

qexec.program version 1 @main() {
  // expected-error @+1 {{names @missing, which is no variable}}
  %s = qexec.buffer state @missing bytes 4
}

// -----

qgraph.variable @v = dense<0.0> : tensor<2xf32>
qexec.program version 1 @main() {
  // expected-error @+1 {{has 4 bytes, but @v has 8}}
  %s = qexec.buffer state @v bytes 4
}
